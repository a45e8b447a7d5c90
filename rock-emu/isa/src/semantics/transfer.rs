//! The second step of a memory instruction: moving data at the pointers that the first checked.

use super::atomics::Atomic;
use super::emitter::{Emitter, Target};
use super::lanes::Kind;
use super::observe;
use super::operands::{self, Field, Rest};
use crate::decode::syntax::Value;
use crate::machine::memory::Context;
use crate::machine::step::{Flow, Handler, Step, tiers};
use crate::machine::wave::{BANK, LANES, Wave, active, sgpr};
use crate::race::Use;

/// What an instruction does at its address.
#[derive(Clone, Copy, Debug)]
pub(super) enum Access {
    /// `into` is the half of the register that a `d16` load writes.
    Load {
        size: u8,
        signed: bool,
        into: Option<bool>,
    },
    /// `high` stores from the upper half of the register.
    Store {
        size: u8,
        high: bool,
    },
    Atomic(Atomic),
}

impl Access {
    pub(super) fn load(size: u8, signed: bool) -> Self {
        Self::Load { size, signed, into: None }
    }

    pub(super) fn load_half(size: u8, signed: bool, high: bool) -> Self {
        Self::Load { size, signed, into: Some(high) }
    }

    pub(super) fn store(size: u8, high: bool) -> Self {
        Self::Store { size, high }
    }

    pub(super) fn size(self) -> u8 {
        match self {
            Self::Load { size, .. } | Self::Store { size, .. } => size,
            Self::Atomic(atomic) => atomic.size,
        }
    }
}

/// The first step of an instruction, for the lower half of the wave.
#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub run: Handler,
    /// A row, then scalar registers.
    pub src: [u16; 3],
    pub offset: u32,
    /// Where the handler puts the lanes that take part, if they may be fewer than the active ones.
    pub narrowed: Option<u8>,
    pub lds: bool,
    /// Whether a load bypasses the nearest cache.
    pub is_coherent: bool,
}

impl Address {
    pub(super) fn new(run: Handler, src: [u16; 3], offset: i64) -> Self {
        Self { run, src, offset: offset as u32, narrowed: None, lds: false, is_coherent: false }
    }
}

/// Emits a whole access. `result` is where a load or an atomic puts what it read.
pub(super) fn emit(
    e: &mut Emitter<'_>,
    access: Access,
    address: Address,
    result: Option<u16>,
    mut data: [u16; 2],
) {
    let size = access.size();
    let adjusted = matches!(access, Access::Load { signed, into, .. } if signed || into.is_some());
    // Lanes that take no part read as zero, and the result may share a register with the address.
    let direct = result.filter(|_| !adjusted && address.narrowed.is_none());
    let words = u16::from(size.div_ceil(4));
    let landing = direct.unwrap_or_else(|| e.temporary(words));
    if address.narrowed.is_some() && result.is_some() {
        let zero = Value::Null;
        (0..words).for_each(|word| e.broadcast(Target::whole(landing + word), zero, Kind::U32, 0));
    }
    let run = match access {
        Access::Load { .. } => {
            by_size(size, [load::<1>, load::<2>, load::<4>, load::<8>, load::<12>, load::<16>])
        }
        Access::Store { high, .. } => {
            if high {
                data[0] = operands::extracted(e, data[0], Field::half(true), false);
            }
            by_size(
                size,
                [store::<1>, store::<2>, store::<4>, store::<8>, store::<12>, store::<16>],
            )
        }
        Access::Atomic(atomic) => atomic.run,
    };

    let write = !matches!(access, Access::Load { .. });
    for half in 0..e.flavor.halves {
        let (bank, [row, b, c]) = (half * BANK, address.src);
        let exec = sgpr::EXEC + half as u8;
        let mask = address.narrowed.map_or(exec, |pair| pair + half as u8);
        let common = |run| Step { mask, flags: mask, size, write, ..Step::new(run) };
        e.push(Step {
            src: [row + bank, b, c],
            mask: exec,
            imm: address.offset,
            ..common(address.run)
        });
        let src = [data[0] + bank, data[1] + bank, 0];
        if e.flavor.counting {
            let count = e.pick(tiers::<observe::CountConflicts>());
            e.push(common(if address.lds { count } else { observe::record }));
        }
        if e.flavor.racing {
            let what = match access {
                Access::Load { .. } if address.is_coherent => Use::CoherentRead,
                Access::Load { .. } => Use::Read,
                Access::Store { .. } => Use::Write,
                Access::Atomic(_) => Use::Atomic,
            };
            e.push(observe::check_races(Step { src, ..common(run) }, what, e.site));
        }
        e.push(Step { dst: landing + bank, src, imm: (!address.lds).into(), ..common(run) });
    }

    let (Some(result), None) = (result, direct) else { return };
    let (target, field) = (Target::active(result), Field { offset: 0, width: 8 * u32::from(size) });
    match access {
        Access::Load { signed, into: Some(high), .. } => {
            let value = operands::extracted(e, landing, field, signed);
            operands::insert(e, target, value, Field::half(high), Rest::Keep);
        }
        Access::Load { signed: true, .. } => operands::extract(e, target, landing, field, true),
        _ => (0..words).for_each(|word| e.copy(Target::active(result + word), landing + word)),
    }
}

fn by_size(size: u8, handlers: [Handler; 6]) -> Handler {
    handlers[if size < 4 { usize::from(size) - 1 } else { usize::from(size) / 4 + 1 }]
}

#[inline(always)]
fn each_active(mask: u32, mut visit: impl FnMut(usize)) {
    if mask == u32::MAX {
        (0..LANES).for_each(visit);
    } else {
        active(mask).for_each(|lane| visit(lane % LANES));
    }
}

/// # Safety
///
/// `SIZE` bytes must be readable at the pointer of each lane in `mask`.
unsafe fn load<const SIZE: usize>(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
    let mask = wave.scalar(step.mask);
    let (pointers, rows) = (&wave.pointers, &mut wave.rows[step.dst.into()..][..SIZE.div_ceil(4)]);
    each_active(mask, |lane| {
        for (word, row) in rows.iter_mut().enumerate() {
            let (source, mut bytes) = (pointers[lane] as *const u8, [0; 4]);
            // SAFETY: the caller vouches for the pointer.
            unsafe { source.add(4 * word).copy_to_nonoverlapping(bytes.as_mut_ptr(), SIZE.min(4)) };
            row.0[lane] = u32::from_le_bytes(bytes);
        }
    });
    Flow::Next
}

/// `imm` is 1 if the memory may be global.
///
/// # Safety
///
/// `SIZE` bytes must be readable and writable at the pointer of each lane in `mask`.
unsafe fn store<const SIZE: usize>(
    wave: &mut Wave,
    context: &mut Context<'_>,
    step: &Step,
) -> Flow {
    let rows = &wave.rows[step.src[0].into()..][..SIZE.div_ceil(4)];
    // A loop that stores what is there already makes no progress.
    let (is_global, mut changed) = (step.imm != 0, false);
    each_active(wave.scalar(step.mask), |lane| {
        for (word, row) in rows.iter().enumerate() {
            let (target, bytes) = (wave.pointers[lane] as *mut u8, row.0[lane].to_le_bytes());
            let mut old = bytes;
            // SAFETY: the caller vouches for the pointer.
            unsafe {
                if is_global {
                    target.add(4 * word).copy_to_nonoverlapping(old.as_mut_ptr(), SIZE.min(4));
                }
                target.add(4 * word).copy_from_nonoverlapping(bytes.as_ptr(), SIZE.min(4));
            }
            changed |= old != bytes;
        }
    });
    context.global_changes += u64::from(changed);
    Flow::Next
}
