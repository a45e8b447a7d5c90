//! The first step of a memory instruction: from each lane's operands to a checked host pointer.
//!
//! Each handler here fills [`Wave::pointers`] for the active lanes of one half of the wave, with
//! addresses at which `size` bytes may be accessed, or else stops the wave.

use super::lanes::spread;
use crate::machine::memory::Context;
use crate::machine::step::{Action, Flow, Step};
use crate::machine::wave::{LANES, Wave, active, join};
use crate::{FaultKind, POISON};

/// In a buffer's last word: each lane has a part of its own, which is how scratch is described.
const ADD_TID: u32 = 1 << 23;
/// The buffer that kernels are given for scratch. Its base is an offset, in bytes for a whole wave.
pub(crate) const SCRATCH_BUFFER: [u32; 4] = [0, 1 << 31, u32::MAX, ADD_TID];

fn each_lane(
    wave: &mut Wave,
    context: &mut Context<'_>,
    step: &Step,
    locate: impl Fn(&Wave, &mut Context<'_>, usize) -> Result<u64, FaultKind>,
) -> Flow {
    for lane in active(wave.scalar(step.mask)) {
        match locate(wave, context, lane) {
            Ok(pointer) => wave.pointers[lane] = pointer,
            Err(fault) => return context.stop(fault),
        }
    }
    Flow::Next
}

/// Checks and translates the addresses in `pointers`, usually all at once. With `flat` they may be
/// in apertures.
#[inline(always)]
fn check(wave: &mut Wave, context: &mut Context<'_>, step: &Step, flat: bool) -> Flow {
    let mask = wave.scalar(step.mask);
    let (mut lowest, mut highest) = (u64::MAX, 0);
    for lane in 0..LANES {
        let on = spread(mask, lane) as i32 as u64;
        lowest = lowest.min(wave.pointers[lane] | !on);
        highest = highest.max(wave.pointers[lane] & on);
    }
    context.global_accesses += 1;
    if mask == 0 {
        return Flow::Next;
    }
    let (host, room) = context.locate(lowest, step.write);
    if room < (highest - lowest).saturating_add(step.size.into()) {
        return check_each(wave, context, step, flat);
    }
    if host != lowest {
        let shift = host.wrapping_sub(lowest);
        wave.pointers.iter_mut().for_each(|pointer| *pointer = pointer.wrapping_add(shift));
    }
    Flow::Next
}

#[inline(never)]
fn check_each(wave: &mut Wave, context: &mut Context<'_>, step: &Step, flat: bool) -> Flow {
    each_lane(wave, context, step, |wave, context, lane| {
        let address = wave.pointers[lane];
        match (address >> 32) as u32 {
            high if flat && high == context.apertures.shared => context.local(address as u32, step),
            high if flat && high == context.apertures.private => {
                context.private(wave, step.first_lane() + lane, address as u32, step)
            }
            _ => context.global(address, step),
        }
    })
}

/// A 64-bit address in `src[0]`, plus `imm`.
pub(super) struct Absolute<const FLAT: bool>;

impl<const FLAT: bool> Action for Absolute<FLAT> {
    #[inline(always)]
    fn run(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        let (low, high) = (*wave.row(step.src[0]), *wave.row(step.src[0] + 1));
        for lane in 0..LANES {
            wave.pointers[lane] = join(low[lane], high[lane]).wrapping_add(step.imm as i32 as u64);
        }
        check(wave, context, step, FLAT)
    }
}

/// A base in the scalar pair `src[1]`, plus an unsigned offset in `src[0]`, plus `imm`.
pub(super) struct Relative;

impl Action for Relative {
    #[inline(always)]
    fn run(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        let base = wave.pair(step.src[1]).wrapping_add(step.imm as i32 as u64);
        let offsets = *wave.row(step.src[0]);
        for (pointer, offset) in wave.pointers.iter_mut().zip(offsets) {
            *pointer = base.wrapping_add(offset.into());
        }
        check(wave, context, step, false)
    }
}

/// An offset into LDS in `src[0]`, plus `imm`.
pub(super) struct Local;

impl Action for Local {
    #[inline(always)]
    fn run(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        let (mask, offsets, base) = (wave.scalar(step.mask), *wave.row(step.src[0]), context.lds);
        let mut highest = 0;
        for (lane, offset) in offsets.into_iter().enumerate() {
            let offset = offset.wrapping_add(step.imm);
            highest = highest.max(offset & spread(mask, lane));
            wave.pointers[lane] = base + u64::from(offset);
        }
        if mask == 0 || highest.saturating_add(step.size.into()) <= context.lds_size {
            return Flow::Next;
        }
        beyond_local(wave, context, step)
    }
}

/// Hardware defines a read past the end of LDS, and rocFFT lets its idle threads make one. So that
/// is no fault, but gives poison, which shows if the value is used.
#[cold]
fn beyond_local(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
    static WIDEST_READ: [u32; 4] = [POISON; 4];
    each_lane(wave, context, step, |wave, context, lane| {
        match context.local(wave.row(step.src[0])[lane].wrapping_add(step.imm), step) {
            Err(_) if !step.write => Ok(WIDEST_READ.as_ptr() as u64),
            located => located,
        }
    })
}

fn private_at(wave: &mut Wave, context: &mut Context<'_>, step: &Step, base: u32) -> Flow {
    each_lane(wave, context, step, |wave, context, lane| {
        let offset = wave.row(step.src[0])[lane].wrapping_add(base).wrapping_add(step.imm);
        context.private(wave, step.first_lane() + lane, offset, step)
    })
}

/// An offset into scratch in `src[0]`, plus the scalar `src[1]`, plus `imm`.
pub(super) fn private(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
    private_at(wave, context, step, wave.scalar(step.src[1]))
}

/// An offset in `src[0]` plus `imm`, into the buffer that `src[1]` describes, plus the scalar `src[2]`.
///
/// A buffer defines what happens beyond its end: loads give zero, and stores are dropped. So this
/// sets `flags` to the lanes that are in range.
pub(super) fn buffer(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
    let [low, high, length, format] = [0, 1, 2, 3].map(|word| wave.scalar(step.src[1] + word));
    let (mask, shift) = (wave.scalar(step.mask), wave.scalar(step.src[2]));
    if format & ADD_TID != 0 {
        wave.set_scalar(step.flags, mask);
        let base = low.wrapping_add(shift) as i32 >> wave.size.ilog2();
        return private_at(wave, context, step, base as u32);
    }
    if high >> 16 != 0 {
        let reason = "buffers with a stride are not implemented".into();
        return context.stop(FaultKind::Unsupported { reason });
    }
    let mut in_range = 0;
    for lane in active(mask) {
        let offset = wave.row(step.src[0])[lane].wrapping_add(step.imm);
        in_range |= u32::from(offset.saturating_add(step.size.into()) <= length) << lane;
        wave.pointers[lane] = join(low, high) + u64::from(shift) + u64::from(offset);
    }
    wave.set_scalar(step.flags, in_range);
    let narrowed =
        Step { mask: step.flags, size: step.size, write: step.write, ..Step::new(step.run) };
    check(wave, context, &narrowed, false)
}
