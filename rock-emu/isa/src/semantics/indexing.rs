//! Registers as arrays: moves whose source or destination is chosen by M0.
//!
//! As on hardware, a source out of range is the first register, and a destination out of range
//! discards the write. Compilers rely on that when they index ahead of a bounds check.

use super::emitter::{Emitter, Indexing};
use super::lanes::Kind;
use super::{Outcome, Table};
use crate::decode::syntax::Instruction;
use crate::machine::memory::Context;
use crate::machine::step::{Flow, Handler, Step};
use crate::machine::wave::{FIRST_AGPR, FIRST_VGPR, Wave, active, sgpr};

impl Indexing {
    fn step(self, run: Handler, dst: u16, source: u16) -> Step {
        let src = [source, self.source.into(), self.destination.into()];
        Step { dst, src, imm: self.bits, ..Step::new(run) }
    }
}

pub(super) fn define(t: &mut Table) {
    for (name, source, destination) in [("s", true, false), ("d", false, true), ("sd", true, true)]
    {
        let indexing = Indexing { source, destination, bits: u32::MAX };
        t.add(&format!("v_movrel{name}_b32"), move |e, it| vector_move(e, it, indexing));
        for words in [1, 2] {
            t.add(&format!("s_movrel{name}_b{}", 32 * words), move |e, it| {
                let source =
                    e.scalar(it.operand(1)?.value, if words == 2 { Kind::U64 } else { Kind::U32 })?;
                let target = it.operand(0)?.scalar_target()?;
                e.push(Step {
                    size: words,
                    ..indexing.step(move_scalars, target.into(), source.into())
                });
                Ok(())
            });
        }
    }

    // gfx9 has a mode instead, which compilers hold for a few moves within one basic block.
    t.add("s_set_gpr_idx_on", |e, it| {
        let index = e.scalar(it.operand(0)?.value, Kind::U32)?;
        e.push(super::scalar::copy(sgpr::M0, index, Kind::U32));
        let operands = it.operand_text(1)?;
        let (source, destination) = (operands.contains("SRC0"), operands.contains("DST"));
        e.indexing = Some(Indexing { source, destination, bits: 0xff });
        Ok(())
    });
    t.add("s_set_gpr_idx_off", |e, _| {
        e.indexing = None;
        Ok(())
    });
}

/// Translates an instruction that gfx9's indexing mode affects. `None` for any other.
pub(super) fn in_mode(e: &mut Emitter<'_>, instruction: &Instruction<'_>) -> Option<Outcome> {
    let (indexing, mnemonic) = (e.indexing?, instruction.mnemonic);
    if mnemonic == "v_mov_b32" {
        return Some(vector_move(e, instruction, indexing));
    }
    (mnemonic.starts_with("v_") || mnemonic.contains("branch") || mnemonic.contains("pc_b64"))
        .then(|| Err("only moves are implemented while registers are indexed".into()))
}

fn vector_move(
    e: &mut Emitter<'_>,
    instruction: &Instruction<'_>,
    mut indexing: Indexing,
) -> Outcome {
    let source = instruction.operand(1)?;
    indexing.source &= source.row().is_ok();
    let source = e.rows(source.value, Kind::U32);
    e.push(indexing.step(move_vectors, instruction.operand(0)?.row()?, source));
    Ok(())
}

/// The source and the destination, each unless indexing takes it to `end` or beyond.
fn indexed(wave: &Wave, step: &Step, end: u16) -> [Option<u16>; 2] {
    let distance = wave.scalar(sgpr::M0) & step.imm;
    [(step.src[0], step.src[1]), (step.dst, step.src[2])].map(|(base, applies)| match applies {
        0 => Some(base),
        _ => u16::try_from(distance).ok()?.checked_add(base).filter(|&index| index < end),
    })
}

fn move_vectors(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
    if let [from, Some(to)] = indexed(wave, step, FIRST_AGPR) {
        for lane in active(wave.mask(sgpr::EXEC)) {
            *wave.lane_mut(to, lane) = wave.lane(from.unwrap_or(FIRST_VGPR), lane);
        }
    }
    Flow::Next
}

fn move_scalars(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
    if let [from, Some(to)] = indexed(wave, step, sgpr::VCC.into()) {
        let from = usize::from(from.unwrap_or(0));
        wave.scalars.copy_within(from..from + usize::from(step.size), to.into());
    }
    Flow::Next
}
