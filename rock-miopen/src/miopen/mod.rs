//! The engine that calls MIOpen.
//!
//! MIOpen compiles a kernel at its first use, and only then finds that it cannot. So a plan makes
//! one trial call, on memory of its own, and a plan that exists is known to work.

mod convolution;
mod elementwise;
mod handle;
mod lacks;
mod normalization;
mod pooling;
mod reduction;
mod solvers;

use std::fmt::Debug;
use std::sync::Arc;

use rock_hip::{Buffer, Platform, Stream};
use rock_kernels::nn::{Operands, Operation, Problem};

use self::handle::{Handle, Installation, Shared};
use crate::error::require;
use crate::{Error, ErrorKind, Result};

/// One way to compute a problem: its descriptors, and the calls that use them.
trait Method: Debug + Send + Sync {
    fn name(&self) -> &str;

    fn workspace_bytes(&self) -> usize {
        0
    }

    /// # Safety
    ///
    /// The handle's device is current, and the operands are all that the problem needs.
    unsafe fn queue(&self, handle: &Handle, operands: &Operands) -> Result<()>;
}

#[derive(Debug)]
pub(crate) struct Plan {
    handle: Arc<Shared>,
    method: Box<dyn Method>,
}

impl Plan {
    /// Takes the first of MIOpen's methods that is not known to be wrong and whose trial succeeds.
    pub(crate) fn new(stream: &Stream, problem: &Problem) -> Result<Self> {
        let device = stream.device();
        let is_amd = device.platform() == Platform::Hip;
        require!(is_amd, Unsupported, "MIOpen runs on AMD GPUs, and {device} is not one");
        let installation = Installation::serving(device)?;
        if let Some(lack) = lacks::of(problem, &installation) {
            return Err(Error::new(ErrorKind::Unsupported, format_args!("MIOpen {lack}")));
        }
        let shared = Shared::of(stream)?;
        let handle = shared.lock();
        let listed =
            device.outside_captures("make a plan", || methods(&handle, problem, &installation));
        let mut failure = Error::new(
            ErrorKind::Unsupported,
            format_args!("MIOpen has no solver for this convolution that can be used on {device}"),
        );
        for method in listed?? {
            match trial(&handle, &*method, problem) {
                Ok(()) => return Ok(Self { handle: shared.clone(), method }),
                Err(error) if error.kind() == ErrorKind::Library => failure = error,
                // The other engine needs no trial, so it may yet fit.
                Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                    let message = format_args!("there is no room for MIOpen's trial call: {error}");
                    failure = Error::new(ErrorKind::Unsupported, message);
                }
                Err(error) => return Err(error),
            }
        }
        Err(failure)
    }

    pub(crate) fn workspace_bytes(&self) -> usize {
        self.method.workspace_bytes()
    }

    /// The name of the solver or the function.
    pub(crate) fn algorithm(&self) -> &str {
        self.method.name()
    }

    /// Queues the operation. During a capture it fails, and leaves the capture intact.
    ///
    /// # Safety
    ///
    /// The operands are all that the problem needs, in memory of the plan's stream.
    pub(crate) unsafe fn queue(&self, operands: &Operands) -> Result<()> {
        let handle = self.handle.lock();
        let stream = handle.stream();
        // Many of MIOpen's launches end in a partial workgroup, which HIP 6.4 leaves out of a graph.
        if stream.is_capturing()? {
            let message = "a graph cannot hold MIOpen's work; make the plan with `Engine::Kernels`";
            return Err(Error::new(ErrorKind::Capturing, message));
        }
        let _current = stream.device().make_current()?;
        // SAFETY: the caller's promise, and the device is current.
        unsafe { self.method.queue(&handle, operands) }
    }
}

/// The methods for a problem that MIOpen does not lack, best first.
fn methods(
    handle: &Handle,
    problem: &Problem,
    installation: &Installation,
) -> Result<Vec<Box<dyn Method>>> {
    let Problem { data, input, .. } = *problem;
    let only: Box<dyn Method> = match problem.operation {
        Operation::Convolution(convolution, _)
        | Operation::InputGradient(convolution)
        | Operation::FilterGradient(convolution) => {
            return convolution::methods(handle, problem, convolution, installation);
        }
        Operation::Pooling(pool, window) => Box::new(pooling::Pooling::new(problem, pool, window)?),
        Operation::Activation(it) => Box::new(elementwise::Activate::new(data, input, it)?),
        Operation::Softmax { over, log } => {
            Box::new(normalization::Softmax::new(data, input, over, log)?)
        }
        Operation::BatchNorm { epsilon, momentum } => {
            Box::new(normalization::BatchNorm::new(data, input, epsilon, momentum)?)
        }
        Operation::LayerNorm { over, epsilon } => {
            Box::new(normalization::LayerNorm::new(data, input, over, epsilon)?)
        }
        Operation::RmsNorm { .. } => return Ok(Vec::new()),
        Operation::Reduction(it) => Box::new(reduction::Reduce::new(handle, problem, it)?),
    };
    Ok(vec![only])
}

/// Queues `method` once, on zeros, with every operand that a later call may have.
fn trial(handle: &Handle, method: &dyn Method, problem: &Problem) -> Result<()> {
    let (stream, size) = (handle.stream(), problem.data.size());
    let [input, output] = [problem.input, problem.output].map(|shape| shape.elements() * size);
    let (filter, list) = match problem.operation {
        Operation::Convolution(it, _)
        | Operation::InputGradient(it)
        | Operation::FilterGradient(it) => {
            (it.filter.elements() * size, problem.output.dims()[1] * size)
        }
        Operation::BatchNorm { .. } => (0, problem.input.dims()[1] * size_of::<f32>()),
        Operation::LayerNorm { .. } => (0, input / problem.input.dims()[0]),
        _ => (0, 0),
    };
    let sizes = [input, output, filter, list, list, method.workspace_bytes()];
    let [input, output, filter, read, written, workspace] =
        sizes.map(|bytes| Buffer::<u8>::zeroed(stream, bytes));
    let mut buffers = [input?, output?, filter?, read?, written?, workspace?];
    let [input, output, filter, read, written, workspace] =
        buffers.each_mut().map(|buffer| buffer.as_mut_ptr().cast());
    let (scale, bias, mean, variance, residual) = (read, read, written, written, output);
    let operands =
        Operands { input, output, filter, scale, bias, residual, mean, variance, workspace };
    // SAFETY: each operand is as large as the problem needs, and is freed in the stream's order.
    // Some share memory, which changes only values: no kernel takes an index from one.
    let queue = || unsafe { method.queue(handle, &operands) };
    stream.device().outside_captures("make a plan", queue)?
}
