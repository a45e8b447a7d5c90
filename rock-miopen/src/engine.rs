//! The two engines, and the choice between them.

use std::fmt;

use rock_hip::Stream;
use rock_kernels::nn::{self, Operands, Problem};

use crate::{Result, miopen};

/// The implementation of an operation.
///
/// [`Plan::new`](crate::Plan::new) takes our kernels, so that results do not depend on what is
/// installed.
/// [`Plan::with_engine`](crate::Plan::with_engine) takes the one that is named or fails, and
/// [`Plan::engine`](crate::Plan::engine) says which was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// The installed MIOpen, without the solvers that are known to be wrong on the device.
    /// Its plans cannot be captured in a graph, and its maxima and ReLUs do not follow PyTorch's
    /// rules for NaN and infinities.
    Miopen,
    /// Our own kernels, from rock-kernels, which have every operation.
    Kernels,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Miopen => "MIOpen",
            Self::Kernels => "rock-kernels",
        })
    }
}

/// An engine's own plan.
#[derive(Debug)]
pub(crate) enum Chosen {
    Miopen(Box<miopen::Plan>),
    Kernels(Box<nn::Plan>),
}

impl Chosen {
    pub(crate) fn new(stream: &Stream, problem: &Problem, engine: Engine) -> Result<Self> {
        Ok(match engine {
            Engine::Miopen => Self::Miopen(miopen::Plan::new(stream, problem)?.into()),
            Engine::Kernels => Self::Kernels(nn::Plan::new(stream, problem)?.into()),
        })
    }

    pub(crate) fn engine(&self) -> Engine {
        match self {
            Self::Miopen(_) => Engine::Miopen,
            Self::Kernels(_) => Engine::Kernels,
        }
    }

    pub(crate) fn algorithm(&self) -> &str {
        match self {
            Self::Miopen(plan) => plan.algorithm(),
            Self::Kernels(plan) => plan.algorithm(),
        }
    }

    pub(crate) fn workspace_bytes(&self) -> usize {
        match self {
            Self::Miopen(plan) => plan.workspace_bytes(),
            Self::Kernels(plan) => plan.workspace_bytes(),
        }
    }

    /// # Safety
    ///
    /// The operands are all that the problem needs, the workspace too, in memory of its stream.
    /// What is written overlaps nothing else.
    pub(crate) unsafe fn queue(&self, operands: &Operands) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Miopen(plan) => plan.queue(operands),
                Self::Kernels(plan) => Ok(plan.queue(operands)?),
            }
        }
    }
}
