//! The steps that only watch: for statistics, for the timing model, and for races.

use super::lanes::spread;
use crate::FaultKind;
use crate::machine::banks::Pattern;
use crate::machine::memory::Context;
use crate::machine::step::{Action, Flow, Step};
use crate::machine::wave::{LANES, Wave, active};
use crate::race::{Mark, Use};

/// By the number that a step has in `dst`.
const USES: [Use; 4] = [Use::Read, Use::Write, Use::Atomic, Use::CoherentRead];

/// Counts one execution of the block that has this number.
pub(crate) fn enter(block: usize) -> Step {
    fn run(_: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        let (counts, block) = (&mut context.block_counts, step.imm as usize);
        counts.resize(counts.len().max(block + 1), 0);
        counts[block] += 1;
        if let Some(recorder) = &mut context.watch.recorder {
            recorder.enter(step.imm);
        }
        Flow::Next
    }
    Step { imm: block as u32, ..Step::new(run) }
}

/// Ends the memory instruction at `site`.
pub(crate) fn close(site: u32) -> Step {
    fn run(_: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        if let Some(recorder) = &mut context.watch.recorder {
            recorder.close(step.imm);
        }
        Flow::Next
    }
    Step { imm: site, ..Step::new(run) }
}

/// Tells the recorder that the vector cache is emptied.
pub(super) fn invalidate(_: &mut Wave, context: &mut Context<'_>, _: &Step) -> Flow {
    if let Some(recorder) = &mut context.watch.recorder {
        recorder.invalidate();
    }
    Flow::Next
}

/// Orders the workgroup after all accesses so far.
pub(super) fn acquire(_: &mut Wave, context: &mut Context<'_>, _: &Step) -> Flow {
    context.watch.knowledge.horizon = context.time;
    Flow::Next
}

/// Tells the recorder of the accesses of a global, flat or scratch instruction.
pub(super) fn record(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
    let Some(recorder) = &mut context.watch.recorder else { return Flow::Next };
    let scratch = wave.size as u64 * u64::from(context.scratch_size.next_multiple_of(8));
    let mut has_lds = false;
    for pointer in active(wave.scalar(step.mask)).map(|lane| wave.pointers[lane]) {
        if pointer.wrapping_sub(context.lds) < context.lds_size.into() {
            has_lds = true;
        } else if pointer.wrapping_sub(wave.scratch) < scratch {
            recorder.scratch(step.size);
        } else {
            recorder.global(pointer, step.size, step.write);
        }
    }
    if has_lds {
        recorder.lds(step.size.div_ceil(4).into());
    }
    Flow::Next
}

/// Counts the cycles of an LDS instruction's accesses.
pub(super) struct CountConflicts;

impl Action for CountConflicts {
    #[inline(always)]
    fn run(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        let mask = wave.scalar(step.mask);
        let first = wave.pointers[mask.trailing_zeros() as usize % LANES] as u32 & !3;
        let offset =
            |lane: usize| (wave.pointers[lane] as u32).wrapping_sub(first) & spread(mask, lane);
        let pattern = Pattern { mask, size: step.size, offsets: std::array::from_fn(offset) };
        let (rounds, cycles) = context.banks.cycles(&pattern);
        context.statistics.lds_accesses += u64::from(rounds);
        context.statistics.lds_bank_conflicts += u64::from(cycles - rounds);
        if let Some(recorder) = &mut context.watch.recorder {
            recorder.lds(cycles);
        }
        Flow::Next
    }
}

/// Checks the accesses of the instruction at `site` for races. `step` has their mask and size, and
/// in `src[0]` what a store will write.
pub(super) fn check_races(step: Step, what: Use, site: u32) -> Step {
    fn run(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        let scratch = wave.size as u64 * u64::from(context.scratch_size.next_multiple_of(8));
        for lane in active(wave.scalar(step.mask)) {
            let (pointer, mut what) = (wave.pointers[lane], USES[usize::from(step.dst)]);
            if pointer.wrapping_sub(wave.scratch) < scratch {
                continue;
            }
            if what == Use::Write {
                // SAFETY: the step before this one checked the pointer, and one thread runs the kernel.
                let old =
                    unsafe { std::slice::from_raw_parts(pointer as *const u8, step.size.into()) };
                let is_same =
                    |(old, row): (&[u8], u16)| wave.row(row)[lane].to_le_bytes().starts_with(old);
                what =
                    if old.chunks(4).zip(step.src[0]..).all(is_same) { Use::Rewrite } else { what };
            }
            if let Err(race) = access(wave, context, pointer, step.size, what, step.imm) {
                return context.stop(race);
            }
        }
        Flow::Next
    }
    let dst = USES.iter().position(|it| *it == what).unwrap_or_default() as u16;
    Step { run, dst, imm: site, ..step }
}

fn access(
    wave: &Wave,
    context: &mut Context<'_>,
    pointer: u64,
    size: u8,
    what: Use,
    site: u32,
) -> Result<(), FaultKind> {
    context.time += 1;
    let (watch, time, epoch) = (&mut context.watch, context.time, wave.arrivals as u32);
    let mark = Mark {
        time,
        workgroup: watch.workgroup as u32,
        epoch,
        site,
        wave: watch.wave,
        bytes: 0,
        what,
    };
    let lds = Some(pointer.wrapping_sub(context.lds)).filter(|&it| it < context.lds_size.into());
    let known = &mut watch.knowledge;
    let (shadow, start, horizon) = match lds {
        Some(offset) => (&mut known.lds, offset, None),
        None => (&mut context.shadow, pointer, Some(&mut known.horizon)),
    };
    let Some(other) = shadow.access(start..start + u64::from(size), mark, horizon) else {
        return Ok(());
    };
    Err(FaultKind::Race {
        write: matches!(what, Use::Write | Use::Atomic),
        lds_offset: lds.map(|it| it as u32),
        other: Box::new(crate::Rival {
            write: matches!(other.what, Use::Write | Use::Rewrite),
            instruction: String::new(),
            offset: other.site.into(),
            lines: Vec::new(),
            workgroup: context.launch.position(other.workgroup.into()),
            wave: other.wave.into(),
        }),
    })
}
