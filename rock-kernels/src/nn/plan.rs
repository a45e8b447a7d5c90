//! An operation whose kernels are chosen and loaded.

use rock_hip::{Argument, Function, Grid, Result, Stream};

use super::kernel::{Kernel, THREADS};
use super::launches::{Launches, Task};
use super::{Operands, Operation, Problem, convolution, gradient};

/// `Operands` of operands.h.
pub(super) type Addresses = [u64; 7];

/// How one [`Problem`] is computed on one stream.
#[derive(Debug)]
pub struct Plan(Way);

#[derive(Debug)]
enum Way {
    Launches { stream: Stream, function: Function, launches: Launches },
    Convolution(convolution::Plan),
    Gradient(Box<gradient::Plan>),
}

impl Plan {
    /// Chooses, compiles and loads the kernels.
    pub fn new(stream: &Stream, problem: &Problem) -> Result<Self> {
        let gradient = |it, of_filter| gradient::Plan::new(stream, problem, it, of_filter);
        Ok(Self(match problem.operation {
            Operation::Convolution(it, activation) => {
                Way::Convolution(convolution::Plan::new(stream, problem, it, activation)?)
            }
            Operation::InputGradient(it) => Way::Gradient(gradient(it, false)?.into()),
            Operation::FilterGradient(it) => Way::Gradient(gradient(it, true)?.into()),
            _ => {
                let (device, data) = (stream.device(), problem.data);
                let launches = Launches::new(problem, device.compute_units());
                let launches = launches.expect("it is no convolution");
                let function = Kernel::unit(data).function(device, &launches.kernel.name(data))?;
                Way::Launches { stream: stream.clone(), function, launches }
            }
        }))
    }

    /// For tuning: each plan that [`Plan::new`] weighs for a convolution, and the nanoseconds that
    /// it expects of that one. Other operations have none.
    pub fn candidates(stream: &Stream, problem: &Problem) -> Result<Vec<(Self, f32)>> {
        let Operation::Convolution(convolution, activation) = problem.operation else {
            return Ok(Vec::new());
        };
        let all = convolution::Plan::candidates(stream, problem, convolution, activation)?;
        Ok(all.into_iter().map(|(plan, time)| (Self(Way::Convolution(plan)), time)).collect())
    }

    /// The size of [`Operands::workspace`].
    pub fn workspace_bytes(&self) -> usize {
        match &self.0 {
            Way::Launches { launches, .. } => launches.workspace_bytes,
            Way::Convolution(plan) => plan.workspace_bytes(),
            Way::Gradient(plan) => plan.workspace_bytes(),
        }
    }

    /// The name of its kernel, for people.
    pub fn algorithm(&self) -> &str {
        match &self.0 {
            Way::Launches { function, .. } => function.name(),
            Way::Convolution(plan) => plan.algorithm(),
            Way::Gradient(plan) => plan.algorithm(),
        }
    }

    /// Queues the operation on the plan's stream. It allocates nothing and waits for nothing, so a
    /// graph can capture it, and the same operands always give the same bits.
    ///
    /// # Safety
    ///
    /// The problem was checked as [`Problem`] says. Each operand that the operation uses is device
    /// memory of the size that it says, which lives and is left alone by other streams and the host
    /// until the work has run. What is written overlaps no other operand, unless the operation
    /// allows it.
    pub unsafe fn queue(&self, operands: &Operands) -> Result<()> {
        let (stream, function, launches) = match &self.0 {
            Way::Launches { stream, function, launches } => (stream, function, launches),
            // SAFETY: the caller's promises are the same.
            Way::Convolution(plan) => return unsafe { plan.queue(operands) },
            // SAFETY: likewise.
            Way::Gradient(plan) => return unsafe { plan.queue(operands) },
        };
        let Operands { input, output, scale, bias, mean, variance, workspace, .. } = *operands;
        let addresses: Addresses =
            [input, output, scale, bias, mean, variance, workspace].map(|at| at as u64);
        launches.steps.iter().try_for_each(|(groups, task)| {
            let task: &dyn Argument = match task {
                Task::Elementwise(task) => task,
                Task::Pooling(task) => task,
                Task::OverSets(task) => task,
            };
            // SAFETY: the grid and the task were made together from the problem, so the kernel
            // stays inside the operands and each element has one writer. The caller vouches for
            // the memory.
            unsafe { function.launch(stream, Grid::new(*groups, THREADS), [&addresses, task]) }
        })
    }
}
