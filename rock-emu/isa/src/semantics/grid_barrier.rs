//! The barrier of the global wave sync (GWS) unit, with which gfx8 to gfx10 synchronise a grid.
//!
//! Each dispatch has barriers of its own, and takes the number of members from the barrier
//! instruction. Hardware takes the first round's from `ds_gws_init`, to which runtimes pass the same.

use super::emitter::Emitter;
use super::{Outcome, Table, control};
use crate::FaultKind;
use crate::decode::syntax::Instruction;
use crate::machine::barriers::Barrier;
use crate::machine::memory::Context;
use crate::machine::step::{Flow, Step};
use crate::machine::wave::{Wave, active, sgpr};

const RESOURCES: u32 = 64;
const NOT_COOPERATIVE: &str = "the kernel synchronises its grid, which needs a cooperative launch";

pub(super) fn define(t: &mut Table) {
    t.add("ds_gws_init", |_, instruction| operands(instruction).map(drop));
    t.add("ds_gws_barrier", barrier);
}

/// The row that holds the number of members less one, and the offset to the resource number.
fn operands(instruction: &Instruction<'_>) -> Result<(u16, u32), String> {
    instruction.flag("gds");
    Ok((instruction.operand(0)?.row()?, instruction.number("offset")?.unwrap_or(0) as u32))
}

fn barrier(e: &mut Emitter<'_>, instruction: &Instruction<'_>) -> Outcome {
    let ((members, offset), ticket) = (operands(instruction)?, e.temporary_pair().into());
    e.push(Step { dst: ticket, src: [members, 0, 0], imm: offset, ..Step::new(arrive) });
    let again = e.steps.len() as u32;
    e.push(Step { src: [ticket, 0, 0], imm: 2, ..Step::new(skip_if_released) });
    e.push(Step::new(|_, _, _| Flow::Yield));
    e.push(Step { imm: again, ..control::jump() });
    Ok(())
}

/// Leaves the resource number and the round in a pair of registers.
fn arrive(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
    // A runtime gives the GWS only to the queue that takes cooperative launches.
    if !context.launch.is_cooperative() {
        return context.stop(FaultKind::Trap { reason: NOT_COOPERATIVE });
    }
    let others = wave.lane(step.src[0], active(wave.mask(sgpr::EXEC)).next().unwrap_or(0));
    let resource = (wave.scalar(sgpr::M0) >> 16).wrapping_add(step.imm) % RESOURCES;
    context.global_changes += 1;
    let mut barriers = context.grid_barriers.lock();
    let barrier = barriers.entry(resource).or_default();
    wave.set_scalar(step.dst, resource);
    wave.set_scalar(step.dst + 1, barrier.rounds);
    if barrier.waiting < others {
        barrier.waiting += 1;
    } else {
        *barrier = Barrier { waiting: 0, rounds: barrier.rounds.wrapping_add(1) };
    }
    Flow::Next
}

fn skip_if_released(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
    let [resource, round] = [0, 1].map(|word| wave.scalar(step.src[0] + word));
    context.global_accesses += 1;
    if context.grid_barriers.lock()[&resource].rounds == round { Flow::Next } else { Flow::Skip }
}
