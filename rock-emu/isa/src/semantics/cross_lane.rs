//! Instructions that move values between lanes, or between lanes and scalar registers.

use super::emitter::{Emitter, Target};
use super::lanes::Kind;
use super::{Outcome, Table};
use crate::decode::Refusal;
use crate::decode::syntax::{Instruction, Value};
use crate::machine::memory::Context;
use crate::machine::step::{Detail, Flow, Handler, Step};
use crate::machine::wave::{Wave, active, sgpr};

/// In a table of lanes: there is no lane to read.
const NOWHERE: u8 = 0xfe;
/// In a table of lanes: this lane is left alone.
const MASKED: u8 = 0xff;

// The bits of `imm` in steps that gather lanes.
/// A lane with nothing to read gets zero, rather than being left alone.
const ZERO_FILL: u32 = 1;
/// Inactive lanes may be read.
const READ_INACTIVE: u32 = 2;
/// Each row of 16 lanes reads from its neighbour.
const OTHER_ROW: u32 = 4;
/// Each lane has its own selector, in a vector register.
const VARIABLE: u32 = 8;

pub(super) fn define(t: &mut Table) {
    t.add("v_readfirstlane_b32", |e, it| {
        let (dst, row) = (it.operand(0)?.scalar_target()?, e.rows(it.operand(1)?.value, Kind::U32));
        e.push(Step { dst: dst.into(), src: [row, 0, 0], ..Step::new(read_first_lane) });
        Ok(())
    });
    t.add("v_readlane_b32", |e, it| {
        let lane = e.scalar(it.operand(2)?.value, Kind::U32)?;
        e.push(read_lane(it.operand(0)?.scalar_target()?, it.operand(1)?.row()?, lane));
        Ok(())
    });
    t.add("v_writelane_b32", |e, it| {
        let value = e.scalar(it.operand(1)?.value, Kind::U32)?.into();
        let lane = e.scalar(it.operand(2)?.value, Kind::U32)?.into();
        e.push(Step { dst: it.operand(0)?.row()?, src: [value, lane, 0], ..Step::new(write_lane) });
        Ok(())
    });
    t.add("v_swap_b32", |e, it| {
        let (a, b, saved) = (it.operand(0)?.row()?, it.operand(1)?.row()?, e.temporary(1));
        [(saved, a), (a, b), (b, saved)]
            .into_iter()
            .for_each(|(to, from)| e.copy(Target::active(to), from));
        Ok(())
    });

    t.add("v_permlane16_b32", |e, it| permute_rows(e, it, 0));
    t.add("v_permlanex16_b32", |e, it| permute_rows(e, it, OTHER_ROW));
    t.add("v_permlane16_var_b32", |e, it| permute_rows(e, it, VARIABLE));
    t.add("v_permlanex16_var_b32", |e, it| permute_rows(e, it, VARIABLE | OTHER_ROW));
    t.add("v_permlane16_swap_b32", |e, it| swap_lanes(e, it, 16));
    t.add("v_permlane32_swap_b32", |e, it| swap_lanes(e, it, 32));
    t.add("v_permlane64_b32", |e, it| match e.flavor.halves {
        1 => Ok(()),
        _ => shuffle(e, it, std::array::from_fn(|lane| lane as u8 ^ 32), READ_INACTIVE),
    });
    t.add("ds_swizzle_b32", |e, it| {
        it.modifier("offset");
        shuffle(e, it, swizzle(it.simm16)?, ZERO_FILL)
    });
    t.add("ds_bpermute_b32", |e, it| permute(e, it, pull));
    t.add("ds_permute_b32", |e, it| permute(e, it, push));
}

fn read_first_lane(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
    let lane = active(wave.mask(sgpr::EXEC)).next().unwrap_or(0);
    wave.set_scalar(step.dst, wave.lane(step.src[0], lane));
    Flow::Next
}

pub(super) fn read_lane(target: u8, row: u16, lane: u8) -> Step {
    fn run(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
        let lane = wave.scalar(step.src[1]) as usize & (wave.size - 1);
        wave.set_scalar(step.dst, wave.lane(step.src[0], lane));
        Flow::Next
    }
    Step { dst: target.into(), src: [row, lane.into(), 0], ..Step::new(run) }
}

fn write_lane(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
    let lane = wave.scalar(step.src[1]) as usize & (wave.size - 1);
    *wave.lane_mut(step.dst, lane) = wave.scalar(step.src[0]);
    Flow::Next
}

/// Sets each active lane of `dst` from the lane of `src[0]` that `source` names, and records in
/// `flags` which lanes were set.
fn gather(wave: &mut Wave, step: &Step, source: impl Fn(&Wave, usize) -> u8) -> Flow {
    let exec = wave.mask(sgpr::EXEC);
    let readable = if step.imm & READ_INACTIVE != 0 { wave.mask(sgpr::ONES) } else { exec };
    let (mut values, mut written) = ([0; 64], 0u64);
    for lane in active(exec) {
        let source = source(wave, lane);
        let valid = source < 64 && readable >> source & 1 != 0;
        if valid {
            values[lane] = wave.lane(step.src[0], source.into());
        }
        written |= u64::from(valid || source != MASKED && step.imm & ZERO_FILL != 0) << lane;
    }
    active(written).for_each(|lane| *wave.lane_mut(step.dst, lane) = values[lane]);
    wave.set_pair(step.flags, written);
    Flow::Next
}

fn by_table(dst: u16, row: u16, table: [u8; 64], imm: u32) -> Step {
    fn run(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
        let Some(Detail::Lanes(table)) = step.detail.as_deref() else { unreachable!("set below") };
        gather(wave, step, |_, lane| table[lane])
    }
    Step { dst, src: [row, 0, 0], imm, ..Step::with_detail(run, Detail::Lanes(table)) }
}

fn shuffle(
    e: &mut Emitter<'_>,
    instruction: &Instruction<'_>,
    table: [u8; 64],
    imm: u32,
) -> Outcome {
    e.push(by_table(instruction.operand(0)?.row()?, instruction.operand(1)?.row()?, table, imm));
    Ok(())
}

/// Swaps the first register's odd groups of `width` lanes with the second's even ones.
fn swap_lanes(e: &mut Emitter<'_>, instruction: &Instruction<'_>, width: u8) -> Outcome {
    let (a, b) = (instruction.operand(0)?.row()?, instruction.operand(1)?.row()?);
    let imm = (u32::from(instruction.flag("fi")) * READ_INACTIVE)
        | (u32::from(instruction.flag("bound_ctrl")) * ZERO_FILL);
    let saved = e.temporary(1);
    e.copy(Target::whole(saved), a);
    for (to, from, group) in [(a, b, width), (b, saved, 0)] {
        let source = |lane: u8| if lane & width == group { lane ^ width } else { MASKED };
        e.push(by_table(to, from, std::array::from_fn(|lane| source(lane as u8)), imm));
    }
    Ok(())
}

fn swizzle(pattern: u16) -> Result<[u8; 64], Refusal> {
    let field = |shift: usize, mask: u16| usize::from(pattern >> shift & mask);
    if pattern >= 0xe000 {
        return Err("the FFT swizzle is not implemented".into());
    }
    Ok(std::array::from_fn(|lane| {
        let source = match pattern {
            ..0x8000 => (lane & field(0, 31) | field(5, 31)) ^ field(10, 31),
            0x8000..0xc000 => lane & !3 | field(lane % 4 * 2, 3),
            _ => {
                let (fixed, by) = (field(0, 31), field(5, 31));
                let rotated = if field(10, 1) == 0 { lane + by } else { lane + 32 - by };
                lane & fixed | rotated & !fixed
            }
        };
        (lane & 32 | source & 31) as u8
    }))
}

/// If the instruction has a DPP control, gathers its first source. Returns the gathered value, and
/// the scalar register that says which lanes the instruction then writes.
pub(super) fn dpp(
    e: &mut Emitter<'_>,
    instruction: &Instruction<'_>,
    source: Value,
    kind: Kind,
) -> Result<Option<(Value, u8)>, Refusal> {
    let mut imm = if instruction.flag("fi") { READ_INACTIVE } else { 0 };
    let table = if let Some(selectors) = instruction.list("dpp8")? {
        imm |= ZERO_FILL;
        std::array::from_fn(|lane| lane as u8 & !7 | selectors[lane % 8])
    } else if let Some(rows) = instruction.number("row_mask")? {
        let banks = instruction.number("bank_mask")?.unwrap_or(0xf);
        imm |= if instruction.flag("bound_ctrl") { ZERO_FILL } else { 0 };
        let control = dpp_control(instruction)?;
        std::array::from_fn(|lane| match control(lane as i64) {
            _ if rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 == 0 => MASKED,
            Some(source @ 0..64) => source as u8,
            _ => NOWHERE,
        })
    } else {
        return Ok(None);
    };
    let (from, row, flags) = (e.rows(source, kind), e.temporary(kind.rows()), e.temporary_pair());
    for word in 0..kind.rows() {
        e.push(Step { flags, ..by_table(row + word, from + word, table, imm) });
    }
    Ok(Some((Value::Vector { row, count: kind.rows() }, flags)))
}

/// From a lane, and the control's number, to the lane that it reads.
type Pattern = fn(i64, i64) -> Option<i64>;

const PATTERNS: [(&str, Pattern); 13] = [
    ("row_shl", |lane, n| (lane % 16 + n < 16).then_some(lane + n)),
    ("row_shr", |lane, n| (lane % 16 >= n).then_some(lane - n)),
    ("row_ror", |lane, n| Some(lane & !15 | (lane - n) & 15)),
    ("wave_shl", |lane, n| Some(lane + n)),
    ("wave_shr", |lane, n| Some(lane - n)),
    ("wave_rol", |lane, n| Some((lane + n) & 63)),
    ("wave_ror", |lane, n| Some((lane - n) & 63)),
    ("row_mirror", |lane, _| Some(lane ^ 15)),
    ("row_half_mirror", |lane, _| Some(lane ^ 7)),
    ("row_bcast", |lane, n| Some((lane & !n) - 1)),
    ("row_share", |lane, n| Some(lane & !15 | n)),
    ("row_newbcast", |lane, n| Some(lane & !15 | n)),
    ("row_xmask", |lane, n| Some(lane ^ n)),
];

fn dpp_control(instruction: &Instruction<'_>) -> Result<impl Fn(i64) -> Option<i64>, Refusal> {
    let (pattern, number): (Pattern, i64) = if let Some(quad) = instruction.list("quad_perm")? {
        (|lane, quad| Some(lane & !3 | quad >> (lane % 4 * 8) & 3), i64::from_le_bytes(quad))
    } else {
        let named =
            |&(name, pattern)| Some((pattern, instruction.modifier(name)?.parse().unwrap_or(0)));
        PATTERNS.iter().find_map(named).ok_or("unknown DPP control")?
    };
    Ok(move |lane| pattern(lane, number))
}

fn permute_rows(e: &mut Emitter<'_>, instruction: &Instruction<'_>, imm: u32) -> Outcome {
    fn run(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
        gather(wave, step, |wave, lane| {
            let selector = match step.imm & VARIABLE {
                0 => wave.scalar(step.src[1 + lane / 8 % 2]) >> (lane % 8 * 4),
                _ => wave.lane(step.src[1], lane),
            };
            let row = if step.imm & OTHER_ROW == 0 { lane } else { lane ^ 16 };
            row as u8 & !15 | selector as u8 & 15
        })
    }
    let [inactive, zero, ..] = instruction.bits("op_sel", false)?;
    let imm = imm | (u32::from(inactive) * READ_INACTIVE) | (u32::from(zero) * ZERO_FILL);
    let mut src = [instruction.operand(1)?.row()?, 0, 0];
    if imm & VARIABLE != 0 {
        src[1] = instruction.operand(2)?.row()?;
    } else {
        src[1] = e.scalar(instruction.operand(2)?.value, Kind::U32)?.into();
        src[2] = e.scalar(instruction.operand(3)?.value, Kind::U32)?.into();
    }
    e.push(Step { dst: instruction.operand(0)?.row()?, src, imm, ..Step::new(run) });
    Ok(())
}

fn permute(e: &mut Emitter<'_>, instruction: &Instruction<'_>, run: Handler) -> Outcome {
    let offset = instruction.number("offset")?.unwrap_or(0) as u16;
    // In gfx10 and gfx11, each half of a wave64 permutes within itself.
    let size = if matches!(e.chip.generation, 10 | 11) { 32 } else { 32 * e.flavor.halves as u8 };
    let src = [instruction.operand(2)?.row()?, instruction.operand(1)?.row()?, offset];
    e.push(Step {
        dst: instruction.operand(0)?.row()?,
        src,
        size,
        imm: ZERO_FILL,
        ..Step::new(run)
    });
    Ok(())
}

/// The lane that `lane`'s byte address names.
fn addressed(wave: &Wave, step: &Step, lane: usize) -> usize {
    let within = usize::from(step.size) - 1;
    lane & !within
        | (wave.lane(step.src[1], lane).wrapping_add(step.src[2].into()) / 4) as usize & within
}

fn pull(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
    gather(wave, step, |wave, lane| addressed(wave, step, lane) as u8)
}

/// Where lanes send to the same one, the highest wins.
fn push(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
    let mut sources = [NOWHERE; 64];
    active(wave.mask(sgpr::EXEC))
        .for_each(|lane| sources[addressed(wave, step, lane)] = lane as u8);
    gather(wave, step, |_, lane| sources[lane])
}
