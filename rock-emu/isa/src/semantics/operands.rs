//! The steps around a lane-wise operation: selecting and widening its sources, narrowing and
//! merging its result.

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::emitter::{Emitter, Target, constant_bits};
use super::lanes::{Immediate, Kind, LaneOp, binary, ternary, unary};
use super::mode;
use crate::decode::Refusal;
use crate::decode::syntax::{Instruction, Operand, Value};
use crate::machine::memory::Context;
use crate::machine::step::{Flow, Step};
use crate::machine::wave::{LANES, Wave};

/// Some of a register's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Field {
    pub offset: u32,
    pub width: u32,
}

impl Field {
    pub(super) const WHOLE: Self = Self { offset: 0, width: 32 };

    pub(super) fn half(high: bool) -> Self {
        Self { offset: 16 * u32::from(high), width: 16 }
    }

    /// The field that an SDWA selector such as `src0_sel:BYTE_1` names.
    pub(super) fn selected(
        instruction: &Instruction<'_>,
        name: &str,
    ) -> Result<Option<Self>, Refusal> {
        let Some(selector) = instruction.modifier(name) else { return Ok(None) };
        let (width, index) = match selector.split_once('_') {
            Some(("BYTE", index)) => (8, index.parse().ok()),
            Some(("WORD", index)) => (16, index.parse().ok()),
            _ => (32, (selector == "DWORD").then_some(0u32)),
        };
        let index = index.filter(|index| *index < 32 / width);
        let index = index.ok_or_else(|| format!("unknown modifier `{name}:{selector}`"))?;
        Ok(Some(Self { offset: index * width, width }))
    }

    /// The left and right shifts that extract it.
    fn shifts(self) -> u32 {
        (32 - self.offset - self.width) | (32 - self.width) << 8
    }
}

/// What becomes of the bits outside the field that a result is written to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rest {
    Zero,
    Sign,
    Keep,
}

pub(super) fn extract(e: &mut Emitter<'_>, target: Target, row: u16, field: Field, signed: bool) {
    let op = if signed {
        binary(|x: i32, Immediate(by)| (x << (by & 31)) >> (by >> 8 & 31))
    } else {
        binary(|x: u32, Immediate(by)| (x << (by & 31)) >> (by >> 8 & 31))
    };
    e.map_into(op, target, &[row], field.shifts());
}

pub(super) fn extracted(e: &mut Emitter<'_>, row: u16, field: Field, signed: bool) -> u16 {
    let result = e.temporary(1);
    extract(e, Target::whole(result), row, field, signed);
    result
}

/// Writes the low bits of `row` to a field of `target`.
pub(super) fn insert(e: &mut Emitter<'_>, target: Target, row: u16, field: Field, rest: Rest) {
    let bits = u32::MAX >> (32 - field.width) << field.offset;
    let (row, bits) = match rest {
        Rest::Sign => {
            (extracted(e, row, Field { offset: 0, ..field }, true), u32::MAX << field.offset)
        }
        Rest::Zero | Rest::Keep => (row, bits),
    };
    let op = if rest == Rest::Keep {
        ternary(|x: u32, old: u32, Immediate(m)| x << (m.trailing_zeros() & 31) & m | old & !m)
    } else {
        binary(|x: u32, Immediate(m)| x << (m.trailing_zeros() & 31) & m)
    };
    e.map_into(op, target, &[row, target.row], bits);
}

/// Clears, then flips, the sign bits in `abs` and `neg`.
pub(super) fn signs(e: &mut Emitter<'_>, row: u16, rows: u16, abs: u32, neg: u32) -> u16 {
    const SIGNS: u32 = 0x8000_8000;
    if abs | neg == 0 {
        return row;
    }
    let result = e.temporary(rows);
    if rows == 2 {
        e.copy(Target::whole(result), row);
    }
    let op = binary(|x: u32, Immediate(bits)| x & !(bits & SIGNS) ^ (bits << 1 & SIGNS));
    e.map_into(op, Target::whole(result + rows - 1), &[row + rows - 1], abs | neg >> 1);
    result
}

/// Emits what it takes to read `field` of `operand` as a `kind`, and says where the value is.
pub(super) fn prepare(
    e: &mut Emitter<'_>,
    operand: Operand,
    kind: Kind,
    field: Field,
) -> Result<u16, Refusal> {
    if kind == Kind::Mask {
        return e.scalar(operand.value, Kind::U64).map(u16::from);
    }
    let mut row = e.rows(operand.value, kind);
    let mut high = field.offset == 16;
    if field.width == 8 || field.width == 16 && !kind.is_narrow() {
        row = extracted(e, row, field, operand.sext);
        high = false;
    }
    row = match kind {
        Kind::F16 => e.map(widen(), &[row], Field::half(high).offset),
        _ if kind.is_narrow() => extracted(e, row, Field::half(high), kind == Kind::I16),
        _ => row,
    };
    let sign = if kind.is_narrow() && kind != Kind::F16 { 1 << 15 } else { 1 << 31 };
    Ok(signs(e, row, kind.rows(), u32::from(operand.abs) * sign, u32::from(operand.neg) * sign))
}

/// One of the two f32 in a 64-bit packed operand. A constant fills only the first.
pub(super) fn word_of(mut operand: Operand, high: bool) -> Operand {
    operand.value = match operand.value {
        Value::Vector { row, .. } => Value::Vector { row: row + u16::from(high), count: 1 },
        Value::Scalar(index) => Value::Scalar(index + u8::from(high)),
        value => {
            let bits = constant_bits(value, Kind::F32) >> (32 * u32::from(high));
            Value::Literal((bits as u32).into())
        }
    };
    operand
}

/// From f32 to the bits of an f16.
pub(super) fn narrowed(e: &mut Emitter<'_>, row: u16) -> u16 {
    fn run(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
        let mut halves = [f16::ZERO; LANES];
        halves.convert_from_f32_slice(&wave.row(step.src[0]).map(f32::from_bits));
        *wave.row_mut(step.dst) = halves.map(|x| x.to_bits().into());
        Flow::Next
    }
    let result = e.map(LaneOp { tiers: [run; 3], ..unary(|x: u32| x) }, &[row], 0);
    mode::redo_narrowing(e, result, row);
    result
}

/// From the f16 that starts at bit `imm` to f32, which holds every f16 exactly.
fn widen() -> LaneOp {
    fn run(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
        let halves = wave.row(step.src[0]).map(|x| f16::from_bits((x >> step.imm) as u16));
        let mut singles = [0.0; LANES];
        halves.convert_to_f32_slice(&mut singles);
        *wave.row_mut(step.dst) = singles.map(f32::to_bits);
        Flow::Next
    }
    LaneOp { tiers: [run; 3], ..unary(|x: u32| x) }
}
