//! The unit of execution, and how its handler is compiled for each width of host vector.

use std::any::Any;

use super::memory::Context;
use super::wave::{LANES, Wave, sgpr};
use crate::FaultKind;

/// Runs a step.
///
/// # Safety
///
/// The host must have the features of the [`Tier`] that the handler was picked for, and the steps
/// of an instruction must run in the order they were emitted: one that moves data trusts the
/// pointers that the step before it checked.
pub(crate) type Handler = unsafe fn(&mut Wave, &mut Context<'_>, &Step) -> Flow;

/// One handler for each [`Tier`].
pub(crate) type Tiers = [Handler; 3];

/// A handler and its operands. What each field means is up to the handler.
#[derive(Debug)]
pub(crate) struct Step {
    pub run: Handler,
    pub dst: u16,
    pub src: [u16; 3],
    /// The scalar register that says which lanes take part.
    pub mask: u8,
    /// The scalar register that receives a bit for each lane.
    pub flags: u8,
    /// How many bytes each lane moves.
    pub size: u8,
    /// Whether an access changes memory.
    pub write: bool,
    pub imm: u32,
    pub detail: Option<Box<Detail>>,
}

// Two steps to a cache line.
const _: () = assert!(size_of::<Step>() <= 32);

/// Operands that are too large for a step.
#[derive(Debug)]
pub(crate) enum Detail {
    /// For each lane, the lane that it reads.
    Lanes([u8; 64]),
    /// Those of a matrix instruction.
    Product(Box<dyn Any + Send + Sync>),
    Fault(FaultKind),
}

impl Step {
    pub(crate) fn new(run: Handler) -> Self {
        let (mask, flags) = (sgpr::EXEC, sgpr::SINK);
        Self { run, dst: 0, src: [0; 3], mask, flags, size: 0, write: false, imm: 0, detail: None }
    }

    /// 0, or 32 for the upper half of a wave64. Masks are even-numbered pairs, so `mask` tells.
    #[inline(always)]
    pub(crate) fn first_lane(&self) -> usize {
        usize::from(self.mask % 2) * LANES
    }

    pub(crate) fn with_detail(run: Handler, detail: Detail) -> Self {
        Self { detail: Some(Box::new(detail)), ..Self::new(run) }
    }
}

/// What happens after a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    /// Leave out the next `imm` steps, which belong to the same instruction.
    Skip,
    /// Go to the step that `imm` names.
    Branch,
    /// Go to the address in [`Wave::target`].
    Jump,
    /// Wait at the barrier.
    Wait,
    /// Let other waves run.
    Yield,
    End,
    /// Stop the dispatch, for the reason in [`Context::fault`].
    Fault,
}

/// The host's vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tier {
    Baseline,
    Avx2,
    Avx512,
}

impl Tier {
    /// The best that the host has, with vectors of at most `bits`.
    pub(crate) fn detect(bits: u32) -> Self {
        #[cfg(target_arch = "x86_64")]
        if bits >= 256 && is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            let wide = is_x86_feature_detected!("avx512f")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("avx512vl");
            return if bits >= 512 && wide { Self::Avx512 } else { Self::Avx2 };
        }
        Self::Baseline
    }
}

/// A handler that is worth compiling once for each tier. Mark `run` `#[inline(always)]`.
pub(crate) trait Action {
    fn run(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow;
}

#[cfg(target_arch = "x86_64")]
pub(crate) fn tiers<A: Action>() -> Tiers {
    #[target_feature(enable = "avx2,fma")]
    fn avx2<A: Action>(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        A::run(wave, context, step)
    }

    #[target_feature(enable = "avx2,fma,avx512f,avx512dq,avx512bw,avx512vl")]
    fn avx512<A: Action>(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        A::run(wave, context, step)
    }

    [A::run, avx2::<A>, avx512::<A>]
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn tiers<A: Action>() -> Tiers {
    [A::run; 3]
}

/// A closure that captures nothing, from its type alone. This lets a table entry be written as a
/// closure and still become a plain function pointer, with the closure inlined into its loop.
#[inline(always)]
pub(crate) fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: `F` has no bytes, and every caller was handed an `F`, which may be copied.
    unsafe { std::mem::zeroed() }
}
