//! Translates a lane-wise instruction, in any of its encodings, around its table entry.

use super::emitter::{Emitter, Target};
use super::lanes::{Immediate, Kind, LaneOp, binary, rare1, rare2, unary};
use super::operands::{self, Field, Rest};
use super::vector_op::{Denormals, Rounding, VectorOp};
use super::{Outcome, TABLE, cross_lane, float_math, mode};
use crate::decode::Refusal;
use crate::decode::syntax::Instruction;
use crate::machine::wave::sgpr;

impl From<LaneOp> for VectorOp {
    fn from(op: LaneOp) -> Self {
        Self {
            op,
            imm: 0,
            saturating: None,
            denormals: Denormals::ByMode,
            rounding: Rounding::Exact,
            accumulates: false,
            writes_exec: false,
            keeps_half_from: if op.sources[2] == Kind::None { 10 } else { 9 },
        }
    }
}

/// The modifiers that act on a result.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Finish {
    pub clamp: bool,
    pub scale: Option<f32>,
}

impl Finish {
    pub(super) fn read(instruction: &Instruction<'_>) -> Result<Self, Refusal> {
        let times = instruction.number("mul")?.map(|factor| factor as f32);
        let over = instruction.number("div")?.map(|divisor| 1.0 / divisor as f32);
        Ok(Self { clamp: instruction.flag("clamp"), scale: times.or(over) })
    }
}

pub(super) fn translate(
    e: &mut Emitter<'_>,
    op: &VectorOp,
    instruction: &Instruction<'_>,
) -> Outcome {
    translate_to(e, op, instruction, None)
}

/// With `detour`, the result goes to that row instead of to the instruction's destination.
fn translate_to(
    e: &mut Emitter<'_>,
    op: &VectorOp,
    instruction: &Instruction<'_>,
    detour: Option<u16>,
) -> Outcome {
    let has_value = op.op.result != Kind::None;
    let names_flags = op.op.flags && !(op.writes_exec && e.chip.generation >= 10);
    let mut target = Target::active(0);
    let mut high = false;
    if has_value {
        let destination = instruction.operand(0)?;
        (target.row, high) = (detour.unwrap_or(destination.row()?), destination.high);
    }
    if names_flags {
        target.flags = instruction.operand(has_value.into())?.scalar_target()?;
    }
    let mut sources = op.sources(instruction, usize::from(has_value) + usize::from(names_flags))?;
    if let Some(gathered) = cross_lane::dpp(e, instruction, sources[0].value, op.op.sources[0])? {
        (sources[0].value, target.mask) = gathered;
    }

    // Only 16-bit operands have halves to select; on others the modifier stays unknown.
    let selects = op.op.result.is_narrow() || op.op.sources.iter().any(|kind| kind.is_narrow());
    let op_sel = if selects { instruction.bits("op_sel", false)? } else { [false; 8] };
    let mut rows = [0; 3];
    for (index, &source) in sources.iter().enumerate() {
        let kind = op.op.sources[index];
        let field = match Field::selected(instruction, ["src0_sel", "src1_sel", ""][index])? {
            Some(field) => field,
            None if kind.is_narrow() => Field::half(op_sel[index] || source.high),
            None => Field::WHOLE,
        };
        rows[index] = operands::prepare(e, source, kind, field)?;
    }

    let finish = Finish::read(instruction)?;
    high |= op_sel[sources.len()];
    match placement(e, op, instruction, high)? {
        Some((field, rest)) => {
            let row = e.temporary(1);
            compute(e, op, Target { row, ..target }, rows, finish)?;
            operands::insert(e, target, row, field, rest);
        }
        None if op.writes_exec && !names_flags => {
            compute(e, op, Target { flags: sgpr::EXEC, ..target }, rows, finish)?;
        }
        None => compute(e, op, target, rows, finish)?,
    }
    if op.writes_exec && names_flags {
        e.push(super::scalar::copy_mask(e, sgpr::EXEC, target.flags));
    }
    Ok(())
}

/// The part of the destination that the result goes to, unless it is all of it.
fn placement(
    e: &Emitter<'_>,
    op: &VectorOp,
    instruction: &Instruction<'_>,
    high: bool,
) -> Result<Option<(Field, Rest)>, Refusal> {
    let narrow = op.op.result.is_narrow();
    let rest = match instruction.modifier("dst_unused") {
        Some("UNUSED_PAD") => Rest::Zero,
        Some("UNUSED_SEXT") => Rest::Sign,
        Some("UNUSED_PRESERVE") => Rest::Keep,
        Some(other) => return Err(format!("unknown modifier `dst_unused:{other}`")),
        None if high || e.chip.generation >= op.keeps_half_from => Rest::Keep,
        None => Rest::Zero,
    };
    Ok(match Field::selected(instruction, "dst_sel")? {
        Some(Field::WHOLE) => narrow.then_some((Field::half(false), Rest::Zero)),
        Some(field) => Some((field, rest)),
        None => narrow.then_some((Field::half(high), rest)),
    })
}

/// Emits the operation on prepared sources. A 16-bit result ends up in the low bits of `target`.
pub(super) fn compute(
    e: &mut Emitter<'_>,
    op: &VectorOp,
    target: Target,
    mut rows: [u16; 3],
    finish: Finish,
) -> Outcome {
    let kind = op.op.result;
    mode::flush_sources(e, op, &mut rows);
    let saturating = op.saturating.filter(|_| finish.clamp);

    let mut after: Vec<(LaneOp, u32)> = Vec::new();
    if let Some(scale) = finish.scale {
        let op = match kind {
            Kind::F16 | Kind::F32 => binary(|x: f32, Immediate(by)| x * f32::from_bits(by)),
            Kind::F64 => rare2(|x: f64, Immediate(by)| x * f64::from(f32::from_bits(by))),
            _ => return Err("an output multiplier needs a float result".into()),
        };
        after.push((op, scale.to_bits()));
    }
    if finish.clamp && saturating.is_none() {
        let op = match kind {
            Kind::F16 | Kind::F32 => unary(float_math::clamp::<f32>),
            Kind::F64 => rare1(float_math::clamp::<f64>),
            Kind::U16 => rare1(|x: i32| x.clamp(0, u16::MAX.into())),
            Kind::I16 => rare1(|x: i32| x.clamp(i16::MIN.into(), i16::MAX.into())),
            _ => return Err("unknown modifier `clamp`".into()),
        };
        after.push((op, 0));
    }
    after.extend(mode::result_flush(e, op).map(|op| (op, 0)));

    // Redoing an operation in another rounding mode needs its sources intact.
    let redone = e.flavor.modal && matches!(op.rounding, Rounding::Directed(_));
    let first = if redone { Target { row: e.temporary(kind.rows()), ..target } } else { target };
    mode::guard(e, op);
    e.map_into(saturating.unwrap_or(op.op), first, &rows, op.imm);
    mode::redo(e, op, first, &rows);

    let mut row = first.row;
    for (op, imm) in after {
        e.map_into(op, target, &[row], imm);
        row = target.row;
    }
    if kind == Kind::F16 {
        row = operands::narrowed(e, row);
    }
    if row != target.row {
        (0..kind.rows())
            .for_each(|word| e.copy(Target { row: target.row + word, ..target }, row + word));
    }
    Ok(())
}

/// Two instructions issued as one. Both read their sources before either writes.
pub(super) fn dual(e: &mut Emitter<'_>, pair: [Instruction<'_>; 2]) -> Outcome {
    let [first, second] = &pair;
    let op = |it: &Instruction<'_>| TABLE.get_vector(&it.mnemonic.replacen("dual_", "", 1));
    let written = first.operand(0)?;
    let conflict = (1..second.operand_count()).any(|index| second.operand(index) == Ok(written));
    let detour = conflict.then(|| e.temporary(1));
    translate_to(e, &op(first)?, first, detour)?;
    translate_to(e, &op(second)?, second, None)?;
    if let Some(row) = detour {
        e.copy(Target::active(written.row()?), row);
    }
    pair.iter().try_for_each(Instruction::finish)
}
