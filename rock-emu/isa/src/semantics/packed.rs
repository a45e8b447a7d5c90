//! Instructions on several values to a register: pairs, mixed precision and dot products.

use half::{bf16, f16};

use super::emitter::{Emitter, Target};
use super::float_math::sum_to_odd;
use super::lanes::{Immediate, Kind, rare2, rare3};
use super::operands::{self, Field, Rest};
use super::vector::{self, Finish};
use super::vector_op::VectorOp;
use super::{Outcome, Table};
use crate::decode::syntax::{Instruction, Operand};

/// The instructions that have a `v_pk_` form.
const PAIRED: &str = "add_f16 mul_f16 fma_f16 fmac_f16 min_f16 max_f16 min_num_f16 max_num_f16 \
    minimum_f16 maximum_f16 minimum3_f16 maximum3_f16 add_f32 mul_f32 fma_f32 \
    add_nc_u16 sub_nc_u16 add_nc_i16 sub_nc_i16 \
    mul_lo_u16 mad_u16 mad_i16 min_u16 max_u16 min_i16 max_i16 lshlrev_b16 lshrrev_b16 ashrrev_i16";

pub(super) fn define(t: &mut Table) {
    let entry = |t: &Table, name: &str| t.get_vector(name).expect("it is defined earlier");
    for name in PAIRED.split(' ') {
        let op = entry(t, &format!("v_{name}"));
        t.add(&format!("v_pk_{}", name.replace("_nc", "")), move |e, it| pair(e, &op, it));
    }
    t.add("v_pk_mov_b32", move_pair);

    for name in ["fma", "mad"] {
        let op = entry(t, &format!("v_{name}_f32"));
        t.add(&format!("v_{name}_mix_f32"), move |e, it| mixed(e, op, it, None));
        t.add(&format!("v_{name}_mixlo_f16"), move |e, it| mixed(e, op, it, Some(false)));
        t.add(&format!("v_{name}_mixhi_f16"), move |e, it| mixed(e, op, it, Some(true)));
    }
    dot_products(t);
}

/// Applies `op` to the low and to the high parts of its operands.
fn pair(e: &mut Emitter<'_>, op: &VectorOp, instruction: &Instruction<'_>) -> Outcome {
    let destination = instruction.operand(0)?.row()?;
    let sources = op.sources(instruction, 1)?;
    let finish = Finish { clamp: instruction.flag("clamp"), scale: None };
    let wide = op.op.result == Kind::F32;
    let results = e.temporary(2);
    for (part, select, negate) in [(0, "op_sel", "neg_lo"), (1, "op_sel_hi", "neg_hi")] {
        let (high, neg) = (instruction.bits(select, part == 1)?, instruction.bits(negate, false)?);
        let mut rows = [0; 3];
        for (index, &source) in sources.iter().enumerate() {
            let source = Operand { neg: neg[index], ..source };
            let (source, field) = match wide {
                true => (operands::word_of(source, high[index]), Field::WHOLE),
                false => (source, Field::half(high[index])),
            };
            rows[index] = operands::prepare(e, source, op.op.sources[index], field)?;
        }
        vector::compute(e, op, Target::active(results + part), rows, finish)?;
    }
    if wide {
        (0..2).for_each(|word| e.copy(Target::active(destination + word), results + word));
    } else {
        operands::insert(e, Target::whole(results), results + 1, Field::half(true), Rest::Keep);
        e.copy(Target::active(destination), results);
    }
    Ok(())
}

fn move_pair(e: &mut Emitter<'_>, instruction: &Instruction<'_>) -> Outcome {
    let (destination, high) = (instruction.operand(0)?.row()?, instruction.bits("op_sel", false)?);
    // Each source gives one word, which `op_sel` alone chooses.
    instruction.modifier("op_sel_hi");
    let words = e.temporary(2);
    for (word, &high) in high[..2].iter().enumerate() {
        let source = operands::word_of(instruction.operand(1 + word)?, high);
        e.broadcast(Target::whole(words + word as u16), source.value, Kind::U32, 0);
    }
    (0..2).for_each(|word| e.copy(Target::active(destination + word), words + word));
    Ok(())
}

/// An f32 multiply-add of which any operand may be an f16, and the result `half` of a register.
fn mixed(
    e: &mut Emitter<'_>,
    mut op: VectorOp,
    instruction: &Instruction<'_>,
    half: Option<bool>,
) -> Outcome {
    let target = Target::active(instruction.operand(0)?.row()?);
    let (narrow, high) =
        (instruction.bits("op_sel_hi", false)?, instruction.bits("op_sel", false)?);
    let mut rows = [0; 3];
    for (index, source) in op.sources(instruction, 1)?.into_iter().enumerate() {
        let (kind, field) = match narrow[index] {
            true => (Kind::F16, Field::half(high[index])),
            false => (Kind::F32, Field::WHOLE),
        };
        op.op.sources[index] = kind;
        rows[index] = operands::prepare(e, source, kind, field)?;
    }
    let finish = Finish { clamp: instruction.flag("clamp"), scale: None };
    let Some(high) = half else { return vector::compute(e, &op, target, rows, finish) };
    let result = e.temporary(1);
    op.op.result = Kind::F16;
    vector::compute(e, &op, Target::active(result), rows, finish)?;
    operands::insert(e, target, result, Field::half(high), Rest::Keep);
    Ok(())
}

/// The sum of the products of `N` pairs of integers. Bits 0 and 1 of `signed` are for `a` and `b`.
#[inline(always)]
fn dot<const N: u32>(a: u32, b: u32, signed: u32) -> i64 {
    let part = |x: u32, index: u32, signed: bool| {
        let (top, spare) = (x << (index * 32 / N), 32 - 32 / N);
        if signed { i64::from(top as i32 >> spare) } else { i64::from(top >> spare) }
    };
    (0..N).map(|index| part(a, index, signed & 1 != 0) * part(b, index, signed & 2 != 0)).sum()
}

fn integer_dot<const N: u32>(t: &mut Table) {
    let wrapping = rare3(|a: u32, b: u32, (c, Immediate(signed)): (u32, Immediate)| {
        c.wrapping_add(dot::<N>(a, b, signed) as u32)
    });
    let signed = rare3(|a: u32, b: u32, (c, Immediate(signed)): (u32, Immediate)| {
        (dot::<N>(a, b, signed) + i64::from(c as i32)).clamp(i32::MIN.into(), i32::MAX.into())
            as i32
    });
    let unsigned = rare3(|a: u32, b: u32, c: u32| {
        (dot::<N>(a, b, 0) + i64::from(c)).min(u32::MAX.into()) as u32
    });
    let width = 32 / N;
    t.vector(&format!("v_dot{N}_u32_u{width}"), wrapping).saturating(unsigned);
    let op = VectorOp { imm: 3, saturating: Some(signed), ..wrapping.into() };
    t.insert_vector(&format!("v_dot{N}_i32_i{width}"), op);
    t.insert_vector(&format!("v_dot{N}c_i32_i{width}"), op).accumulates = true;
    t.add(&format!("v_dot{N}_i32_iu{width}"), move |e, instruction| {
        let [a, b, ..] = instruction.bits("neg_lo", false)?;
        vector::translate(e, &VectorOp { imm: u32::from(a) | u32::from(b) << 1, ..op }, instruction)
    });
}

/// The manuals leave the rounding of these open. Here the products are exact, as is nearly always
/// their sum, and the result is rounded once.
fn float_dot(a: u32, b: u32, c: f32, widen: fn(u16) -> f64) -> f32 {
    let product = |shift: u32| widen((a >> shift) as u16) * widen((b >> shift) as u16);
    sum_to_odd(product(0) + product(16), c.into()) as f32
}

fn dot_products(t: &mut Table) {
    integer_dot::<2>(t);
    integer_dot::<4>(t);
    integer_dot::<8>(t);

    let halves = rare3(|a: u32, b: u32, c: f32| float_dot(a, b, c, |x| f16::from_bits(x).into()));
    let brains = rare3(|a: u32, b: u32, c: f32| float_dot(a, b, c, |x| bf16::from_bits(x).into()));
    let halves = *VectorOp::from(halves).kinds(Kind::F32, &[Kind::F16Pair; 2]);
    let brains = *VectorOp::from(brains).kinds(Kind::F32, &[Kind::Bf16Pair; 2]);
    t.add("v_dot2_f32_f16", move |e, it| negatable_dot(e, &halves, it));
    t.add("v_dot2_f32_bf16", move |e, it| negatable_dot(e, &brains, it));
    t.insert_vector("v_dot2c_f32_f16", halves).accumulates = true;
    t.insert_vector("v_dot2acc_f32_bf16", brains).accumulates = true;
    t.insert_vector("v_dot2_f16_f16", halves)
        .kinds(Kind::F16, &[Kind::F16Pair, Kind::F16Pair, Kind::F16]);
}

fn negatable_dot(e: &mut Emitter<'_>, op: &VectorOp, instruction: &Instruction<'_>) -> Outcome {
    let (low, high) = (instruction.bits("neg_lo", false)?, instruction.bits("neg_hi", false)?);
    let selects = [instruction.bits("op_sel", false)?, instruction.bits("op_sel_hi", true)?];
    let mut rows = [0; 3];
    for (index, source) in op.sources(instruction, 1)?.into_iter().enumerate() {
        let mut row = e.rows(source.value, op.op.sources[index]);
        let mut neg = u32::from(low[index]) << 31;
        if index < 2 {
            neg = neg >> 16 | u32::from(high[index]) << 31;
            if let shifts @ ([16, _] | [_, 0]) = selects.map(|high| 16 * u32::from(high[index])) {
                let select = rare2(|x: u32, Immediate(by)| {
                    x >> (by & 16) & 0xffff | x >> (by >> 8 & 16) << 16
                });
                row = e.map(select, &[row], shifts[0] | shifts[1] << 8);
            }
        }
        rows[index] = operands::signs(e, row, 1, 0, neg);
    }
    let target = Target::active(instruction.operand(0)?.row()?);
    vector::compute(e, op, target, rows, Finish { clamp: instruction.flag("clamp"), scale: None })
}
