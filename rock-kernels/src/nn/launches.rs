//! The launches that compute an operation other than convolution.

use bytemuck::{Pod, Zeroable};

use super::kernel::{Kernel, THREADS};
use super::pooling::Pooling;
use super::sets::{OverSets, Phase, Walk};
use super::{Operation, Over, Pool, Problem, Reduction};
use crate::activation::Encoded;

/// `Elementwise` of elementwise.h.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Elementwise {
    activation: Encoded,
    elements: u32,
}

/// A kernel's second argument.
#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    Elementwise(Elementwise),
    Pooling(Pooling),
    OverSets(OverSets),
}

/// One or two launches of one kernel.
#[derive(Clone, Debug)]
pub(super) struct Launches {
    pub(super) kernel: Kernel,
    /// Each has the workgroups along two sides of its grid.
    pub(super) steps: Vec<([u32; 2], Task)>,
    pub(super) workspace_bytes: usize,
}

impl Launches {
    /// For a device of so many compute `units`, or `None` for a convolution or its gradient.
    pub(super) fn new(problem: &Problem, units: u32) -> Option<Self> {
        let Problem { input, output, operation, .. } = *problem;
        let axes = |over| [false, true, over == Over::Sample, over == Over::Sample];
        let over_sets = |kernel, together, task| {
            let walk = Walk::new(input, together).split(units);
            Self::over_sets(kernel, OverSets { walk, ..task })
        };
        let plain = OverSets::zeroed();
        let reduce = |reduction| {
            let together = output.dims().map(|length| length == 1);
            over_sets(Kernel::Reduce, together, OverSets { kind: number(reduction), ..plain })
        };
        Some(match operation {
            Operation::Convolution(..)
            | Operation::InputGradient(_)
            | Operation::FilterGradient(_) => return None,
            Operation::Activation(activation) => {
                let elements = input.elements() as u32;
                let task = Elementwise { activation: activation.into(), elements };
                Self::single(Kernel::Activate, elements.div_ceil(4), Task::Elementwise(task))
            }
            // A window that is the whole picture would leave too much to a single thread.
            Operation::Pooling(pool, window)
                if window.padding == [0, 0] && window.size == input.dims()[2..] =>
            {
                reduce(if pool == Pool::Max { Reduction::Max } else { Reduction::Mean })
            }
            Operation::Pooling(pool, window) => {
                let task = Pooling::new(pool, window, input, output);
                Self::single(Kernel::Pool, task.threads, Task::Pooling(task))
            }
            Operation::Reduction(reduction) => reduce(reduction),
            Operation::Softmax { over, log } => {
                over_sets(Kernel::Softmax, axes(over), OverSets { kind: log.into(), ..plain })
            }
            Operation::LayerNorm { over, epsilon } => {
                over_sets(Kernel::LayerNorm, axes(over), OverSets { epsilon, ..plain })
            }
            Operation::RmsNorm { over, epsilon } => {
                over_sets(Kernel::LayerNorm, axes(over), OverSets { epsilon, kind: 1, ..plain })
            }
            Operation::BatchNorm { epsilon, momentum } => {
                let walk = Walk::new(input, [true, false, true, true]);
                let walk = if momentum.is_some() { walk.split(units) } else { walk.given() };
                let momentum = momentum.unwrap_or_default();
                Self::over_sets(Kernel::BatchNorm, OverSets { walk, epsilon, momentum, ..plain })
            }
        })
    }

    fn single(kernel: Kernel, threads: u32, task: Task) -> Self {
        Self { kernel, steps: vec![([threads.div_ceil(THREADS), 1], task)], workspace_bytes: 0 }
    }

    fn over_sets(kernel: Kernel, task: OverSets) -> Self {
        let walk = task.walk;
        let step =
            |walk: Walk, parts| ([walk.groups(), parts], Task::OverSets(OverSets { walk, ..task }));
        if !walk.needs_workspace() {
            return Self { kernel, steps: vec![step(walk, walk.parts)], workspace_bytes: 0 };
        }
        // The size of the kernel's `Summary`, and whether it goes on to write every part.
        let (bytes, last_parts) = match kernel {
            Kernel::Reduce => (4, 1),
            Kernel::Softmax => (8, walk.parts),
            _ => (12, walk.parts),
        };
        let steps = vec![
            step(walk.with(Phase::WriteParts), walk.parts),
            step(walk.with(Phase::ReadParts), last_parts),
        ];
        Self { kernel, steps, workspace_bytes: walk.parts as usize * walk.total as usize * bytes }
    }
}

/// Its `Kind` in reduction.h.
const fn number(reduction: Reduction) -> u32 {
    match reduction {
        Reduction::Sum => 0,
        Reduction::Mean => 1,
        Reduction::Norm1 => 2,
        Reduction::Norm2 => 3,
        Reduction::Product => 4,
        Reduction::Max => 5,
        Reduction::Min => 6,
        Reduction::AbsMax => 7,
    }
}
