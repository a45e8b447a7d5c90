//! Atomic operations, which LDS and global memory share. Lanes take their turns in order.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};

use half::{bf16, f16};

use super::float_math::{max_number, min_number};
use super::lanes::Number;
use crate::FaultKind;
use crate::machine::memory::Context;
use crate::machine::step::{Flow, Handler, Step, conjure};
use crate::machine::wave::{Wave, active, join};

#[derive(Clone, Copy, Debug)]
pub(super) struct Atomic {
    pub run: Handler,
    pub size: u8,
}

/// From a closure over the old value and two operands to the new value.
fn with_two<T: Number, F: Copy + Fn(T, T, T) -> T>(_: F) -> Atomic {
    let run: Handler = |wave, context, step| {
        let f = |old, a, b| conjure::<F>()(T::decode(old), T::decode(a), T::decode(b)).encode();
        // SAFETY: a handler runs only after the step that checked its pointers.
        unsafe { update(wave, context, step, f) }
    };
    Atomic { run, size: size_of::<T>() as u8 }
}

fn with_one<T: Number>(f: impl Copy + Fn(T, T) -> T) -> Atomic {
    with_two(move |old, operand, _| f(old, operand))
}

/// # Safety
///
/// `size` bytes must be writable at the pointer of each lane in `mask`.
#[inline(never)]
unsafe fn update(
    wave: &mut Wave,
    context: &mut Context<'_>,
    step: &Step,
    f: fn(u64, u64, u64) -> u64,
) -> Flow {
    for lane in active(wave.scalar(step.mask)) {
        let pointer = wave.pointers[lane];
        if !pointer.is_multiple_of(step.size.into()) {
            return context.stop(FaultKind::Misaligned { size: step.size.into() });
        }
        let operand = |row: u16| join(wave.row(row)[lane], wave.row(row + 1)[lane]);
        let (a, b) = (operand(step.src[0]), operand(step.src[1]));
        let changed = |old| Some(f(old, a, b)).filter(|&new| new != old);
        let outcome = if step.size == 8 {
            // SAFETY: the caller vouches for the pointer, and it is aligned.
            unsafe { AtomicU64::from_ptr(pointer as *mut u64) }.try_update(SeqCst, SeqCst, changed)
        } else {
            // SAFETY: as above.
            unsafe { AtomicU32::from_ptr(pointer as *mut u32) }
                .try_update(SeqCst, SeqCst, |old| changed(old.into()).map(|new| new as u32))
                .map(u64::from)
                .map_err(u64::from)
        };
        context.global_changes += u64::from(step.imm != 0 && outcome.is_ok());
        let (Ok(old) | Err(old)) = outcome;
        for word in 0..u16::from(step.size / 4) {
            wave.row_mut(step.dst + word)[lane] = (old >> (32 * word)) as u32;
        }
    }
    Flow::Next
}

/// Every operation, by its stem and type, as in `add` and `u32`.
pub(super) fn all() -> Vec<(&'static str, String, Atomic)> {
    let mut all = sized::<u32, i32, f32>();
    all.extend(sized::<u64, i64, f64>());
    let halves = |a: u16, b: u16| (f16::from_bits(a) + f16::from_bits(b)).to_bits();
    let brains = |a: u16, b: u16| (bf16::from_bits(a) + bf16::from_bits(b)).to_bits();
    all.extend([
        ("pk_add", "f16".into(), with_one(move |a, b| by_halves(a, b, halves))),
        ("pk_add", "bf16".into(), with_one(move |a, b| by_halves(a, b, brains))),
        ("csub", "u32".into(), with_one(u32::saturating_sub)),
        ("cond_sub", "u32".into(), with_one(|old: u32, x| old.checked_sub(x).unwrap_or(old))),
    ]);
    all
}

fn by_halves(a: u32, b: u32, f: fn(u16, u16) -> u16) -> u32 {
    u32::from(f(a as u16, b as u16)) | u32::from(f((a >> 16) as u16, (b >> 16) as u16)) << 16
}

fn sized<U, I, F>() -> Vec<(&'static str, String, Atomic)>
where
    U: Number + num_traits::PrimInt + num_traits::WrappingAdd + num_traits::WrappingSub,
    I: Number + Ord,
    F: super::float_math::Real,
{
    [
        ("swap", 'b', with_one(|_, x: U| x)),
        ("cmpswap", 'b', with_two(|old: U, new, expected| if old == expected { new } else { old })),
        ("and", 'b', with_one(|old: U, x| old & x)),
        ("or", 'b', with_one(|old: U, x| old | x)),
        ("xor", 'b', with_one(|old: U, x| old ^ x)),
        ("mskor", 'b', with_two(|old: U, mask, x| old & !mask | x)),
        ("add", 'u', with_one(|old: U, x| old.wrapping_add(&x))),
        ("sub", 'u', with_one(|old: U, x| old.wrapping_sub(&x))),
        ("rsub", 'u', with_one(|old: U, x: U| x.wrapping_sub(&old))),
        (
            "inc",
            'u',
            with_one(|old: U, limit| if old >= limit { U::zero() } else { old + U::one() }),
        ),
        (
            "dec",
            'u',
            with_one(
                |old: U, limit| if old.is_zero() || old > limit { limit } else { old - U::one() },
            ),
        ),
        ("min", 'u', with_one(U::min)),
        ("max", 'u', with_one(U::max)),
        ("min", 'i', with_one(I::min)),
        ("max", 'i', with_one(I::max)),
        ("add", 'f', with_one(|old: F, x| old + x)),
        ("min", 'f', with_one(min_number::<F>)),
        ("max", 'f', with_one(max_number::<F>)),
        ("min_num", 'f', with_one(min_number::<F>)),
        ("max_num", 'f', with_one(max_number::<F>)),
    ]
    .map(|(stem, letter, atomic)| (stem, format!("{letter}{}", 8 * size_of::<U>()), atomic))
    .into()
}
