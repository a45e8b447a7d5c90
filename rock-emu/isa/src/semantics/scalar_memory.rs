//! Loads into scalar registers.

use super::emitter::Emitter;
use super::lanes::Kind;
use super::memory::CACHE_POLICIES;
use super::{Outcome, Table};
use crate::POISON;
use crate::decode::syntax::{Instruction, Value};
use crate::machine::memory::Context;
use crate::machine::step::{Flow, Step};
use crate::machine::wave::{Wave, sgpr};

pub(super) fn define(table: &mut Table) {
    for (suffixes, size, signed) in [
        ("u8", 1, false),
        ("i8", 1, true),
        ("u16", 2, false),
        ("i16", 2, true),
        ("dword b32", 4, false),
        ("dwordx2 b64", 8, false),
        ("b96", 12, false),
        ("dwordx4 b128", 16, false),
        ("dwordx8 b256", 32, false),
        ("dwordx16 b512", 64, false),
    ] {
        for suffix in suffixes.split(' ') {
            table.add(&format!("s_load_{suffix}"), move |e, it| translate(e, it, size, signed));
        }
    }
}

fn translate(e: &mut Emitter<'_>, it: &Instruction<'_>, size: u8, signed: bool) -> Outcome {
    CACHE_POLICIES.iter().for_each(|policy| _ = it.flag(policy));
    let (register, constant) = match it.operand(2)?.value {
        Value::Integer(offset) | Value::Literal(offset) => (sgpr::ZERO, offset),
        value => (e.scalar(value, Kind::U32)?, 0),
    };
    let imm = (constant + it.number("offset")?.unwrap_or(0)) as u32;
    let src = [e.scalar(it.operand(1)?.value, Kind::U64)?.into(), register.into(), signed.into()];
    let run = if e.is_exact_load { load::<false> } else { load::<true> };
    e.push(Step { dst: it.operand(0)?.scalar_target()?.into(), src, size, imm, ..Step::new(run) });
    Ok(())
}

fn load<const MAY_BE_WIDENED: bool>(
    wave: &mut Wave,
    context: &mut Context<'_>,
    step: &Step,
) -> Flow {
    let size = u64::from(step.size);
    let offset = u64::from(wave.scalar(step.src[1])).wrapping_add(step.imm as i32 as u64);
    let address = wave.pair(step.src[0]).wrapping_add(offset) & !(size.min(4) - 1);
    context.global_accesses += 1;

    // LLVM widens a load of bytes to a word, and one of three words to four, where alignment keeps
    // the excess on the same page. That excess is not an error, but it reads as poison.
    let (host, room) = context.locate(address, false);
    let widened = size == 4 && room > 0 || size == 16 && room >= 12 && address.is_multiple_of(8);
    if !(MAY_BE_WIDENED && widened)
        && room < size
        && let Err(fault) = context.global(address, step)
    {
        return context.stop(fault);
    }
    let words = &mut wave.scalars[step.dst.into()..][..size.div_ceil(4) as usize];
    if room < size {
        words.fill(POISON);
    }
    // SAFETY: `room` bytes are allocated at `host`, and `words` holds at least `size`.
    unsafe { (host as *const u8).copy_to(words.as_mut_ptr().cast(), size.min(room) as usize) };
    if size < 4 {
        let spare = 32 - 8 * u32::from(step.size);
        let top = words[0] << spare;
        words[0] = if step.src[2] != 0 { (top as i32 >> spare) as u32 } else { top >> spare };
    }
    Flow::Next
}
