//! The MODE register: flushing f32 denormals, and rounding other than to nearest.
//!
//! Steps compute in the default mode. Code that may run in another gets further steps, which look
//! at the register and correct the result, so the host's own mode is never touched.

use half::f16;

use super::emitter::{Emitter, Target};
use super::lanes::{Kind, LaneOp, Mode, binary, rare2};
use super::vector_op::{Denormals, Rounding, VectorOp};
use super::{Outcome, Table, float_math};
use crate::FaultKind;
use crate::decode::syntax::{Instruction, Value};
use crate::machine::memory::Context;
use crate::machine::step::{Flow, Step};
use crate::machine::wave::{Wave, sgpr};

const ROUND_F32: u32 = 0x3;
const ROUND_F16_F64: u32 = 0xc;
const KEEP_F32_INPUTS: u32 = 0x10;
const KEEP_F32_OUTPUTS: u32 = 0x20;
const KEEP_F16_F64: u32 = 0xc0;

const HW_REG_MODE: u16 = 1;
/// A fault stops the kernel at once, so no code ever finds one noted here.
const HW_REG_TRAPSTS: u16 = 3;
const HW_REG_SH_MEM_BASES: u16 = 15;
const HW_REG_FLAT_SCR: [u16; 2] = [20, 21];
const HW_REG_SHADER_CYCLES: u16 = 29;
const HW_REG_SHADER_CYCLES_HI: u16 = 30;
/// HW_ID, XCC_ID, HW_ID1 and HW_ID2, which say where on the chip a wave runs.
const HW_REG_IDS: [u16; 4] = [4, 20, 23, 24];

pub(super) fn define(table: &mut Table) {
    table.add("s_round_mode", |e, it| set_field(e, 0, 4, Value::Literal(it.simm16.into())));
    table.add("s_denorm_mode", |e, it| set_field(e, 4, 4, Value::Literal(it.simm16.into())));
    table.add("s_setreg_b32", set_register);
    table.add("s_setreg_imm32_b32", set_register);
    table.add("s_getreg_b32", get_register);
}

/// The register, offset and width that a `hwreg` operand names.
fn hardware_register(instruction: &Instruction<'_>) -> (u16, u32, u32) {
    let bits = u32::from(instruction.simm16);
    (instruction.simm16 & 63, bits >> 6 & 31, (bits >> 11) + 1)
}

fn field_mask(offset: u32, width: u32) -> u32 {
    u32::MAX >> (32 - width) << offset
}

fn set_register(e: &mut Emitter<'_>, instruction: &Instruction<'_>) -> Outcome {
    match hardware_register(instruction) {
        (HW_REG_MODE, offset, width) => set_field(e, offset, width, instruction.operand(1)?.value),
        (HW_REG_TRAPSTS, ..) if e.chip.generation < 12 => Ok(()),
        // Scratch is addressed by offset, so its base is not needed.
        (id, ..) if HW_REG_FLAT_SCR.contains(&id) => Ok(()),
        _ => Err(format!("unknown register `{}`", instruction.operand_text(0)?)),
    }
}

fn set_field(e: &mut Emitter<'_>, offset: u32, width: u32, value: Value) -> Outcome {
    fn run(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
        let value = wave.scalar(step.src[0]) << step.imm.trailing_zeros();
        wave.set_scalar(sgpr::MODE, wave.scalar(sgpr::MODE) & !step.imm | value & step.imm);
        Flow::Next
    }
    let src = [e.scalar(value, Kind::U32)?.into(), 0, 0];
    e.push(Step { src, imm: field_mask(offset, width), ..Step::new(run) });
    Ok(())
}

fn get_register(e: &mut Emitter<'_>, instruction: &Instruction<'_>) -> Outcome {
    fn run(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
        wave.set_scalar(
            step.dst,
            (wave.scalar(step.src[0]) & step.imm) >> step.imm.trailing_zeros(),
        );
        Flow::Next
    }
    let (id, offset, width) = hardware_register(instruction);
    let mut source = e.temporary_pair();
    match id {
        HW_REG_MODE => source = sgpr::MODE,
        HW_REG_TRAPSTS if e.chip.generation < 12 => source = sgpr::ZERO,
        HW_REG_SH_MEM_BASES => {
            let apertures = e.chip.apertures;
            e.push(super::emitter::set_pair(
                source,
                (apertures.shared | apertures.private >> 16).into(),
            ));
        }
        HW_REG_SHADER_CYCLES => e.push(super::control::clock(source)),
        HW_REG_SHADER_CYCLES_HI if e.chip.generation >= 12 => {
            e.push(super::control::clock(source));
            source += 1;
        }
        _ if HW_REG_IDS.contains(&id) => source = sgpr::ZERO,
        _ => return Err(format!("unknown register `{}`", instruction.operand_text(1)?)),
    }
    let (dst, src) = (instruction.operand(0)?.scalar_target()?.into(), [source.into(), 0, 0]);
    e.push(Step { dst, src, imm: field_mask(offset, width), ..Step::new(run) });
    Ok(())
}

#[inline(always)]
fn flush_unless(x: f32, keep: bool) -> f32 {
    if keep { x } else { float_math::flush(x) }
}

pub(super) fn flush_sources(e: &mut Emitter<'_>, op: &VectorOp, rows: &mut [u16; 3]) {
    let flush = binary(|x: f32, Mode(mode)| flush_unless(x, mode & KEEP_F32_INPUTS != 0));
    for (row, kind) in rows.iter_mut().zip(op.op.sources) {
        if e.flavor.modal && op.denormals == Denormals::ByMode && kind == Kind::F32 {
            *row = e.map(flush, &[*row], 0);
        }
    }
}

pub(super) fn result_flush(e: &Emitter<'_>, op: &VectorOp) -> Option<LaneOp> {
    (e.flavor.modal && op.denormals != Denormals::Flushed && op.op.result == Kind::F32)
        .then(|| binary(|x: f32, Mode(mode)| flush_unless(x, mode & KEEP_F32_OUTPUTS != 0)))
}

/// Stops the wave if `op` is about to run in a mode that is not implemented for it.
pub(super) fn guard(e: &mut Emitter<'_>, op: &VectorOp) {
    fn run(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        let mode = wave.scalar(sgpr::MODE);
        if (mode ^ KEEP_F16_F64) & step.imm == 0 {
            return Flow::Next;
        }
        let reason = format!("float mode {:#04x} is not implemented for it", mode & 0xff);
        context.stop(FaultKind::Unsupported { reason })
    }
    let imm = match (op.op.result, op.rounding) {
        (Kind::F32, Rounding::NearestOnly) => ROUND_F32,
        (Kind::F64, Rounding::NearestOnly) => ROUND_F16_F64 | KEEP_F16_F64,
        (Kind::F16 | Kind::F64, _) => KEEP_F16_F64,
        _ => return,
    };
    if e.flavor.modal {
        e.push(Step { imm, ..Step::new(run) });
    }
}

/// Emits `op` so that it runs only if the mode has one of the bits in `field` set.
fn when_directed(e: &mut Emitter<'_>, field: u32, op: LaneOp, target: Target, sources: &[u16]) {
    fn run(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
        if wave.scalar(sgpr::MODE) & u32::from(step.size) == 0 { Flow::Skip } else { Flow::Next }
    }
    if e.flavor.modal {
        e.push(Step { size: field as u8, imm: e.flavor.halves.into(), ..Step::new(run) });
        e.map_into(op, target, sources, 0);
    }
}

pub(super) fn redo(e: &mut Emitter<'_>, op: &VectorOp, target: Target, sources: &[u16]) {
    if let Rounding::Directed(directed) = op.rounding {
        when_directed(e, ROUND_F32, directed, target, sources);
    }
}

pub(super) fn redo_narrowing(e: &mut Emitter<'_>, result: u16, source: u16) {
    let op = rare2(|x: f32, Mode(mode)| u32::from(to_f16(x, mode >> 2 & 3)));
    when_directed(e, ROUND_F16_F64, op, Target::whole(result), &[source]);
}

/// Rounding mode 3.
pub(super) const TOWARD_ZERO: u32 = 3;

/// What to add to the bits of the nearest float to round `exact` as `mode` says instead.
fn correction(nearest: f64, exact: f64, mode: u32) -> i32 {
    let outward = match mode & 3 {
        0 => return 0,
        1 => exact > 0.0,
        2 => exact < 0.0,
        _ => false,
    };
    let (nearest, exact) = (nearest.abs(), exact.abs());
    if outward { i32::from(nearest < exact) } else { -i32::from(nearest > exact) }
}

pub(super) fn to_f16(x: f32, mode: u32) -> u16 {
    let nearest = f16::from_f32(x);
    nearest.to_bits().wrapping_add_signed(correction(nearest.into(), x.into(), mode) as i16)
}

pub(super) fn to_f32(x: f64, Mode(mode): Mode) -> f32 {
    let nearest = x as f32;
    f32::from_bits(nearest.to_bits().wrapping_add_signed(correction(nearest.into(), x, mode)))
}

/// `a * b + c`, rounded once as the mode says.
pub(super) fn fma_f32(a: f32, b: f32, c: f32, mode: Mode) -> f32 {
    let (product, c) = (f64::from(a) * f64::from(b), f64::from(c));
    // Rounding down is the one mode in which opposite numbers add up to minus zero.
    let sum = match mode.0 & 3 {
        2 => -float_math::sum_to_odd(-product, -c),
        _ => float_math::sum_to_odd(product, c),
    };
    to_f32(sum, mode)
}
