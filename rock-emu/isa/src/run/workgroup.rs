//! Runs the waves of one workgroup in turn, each up to its next barrier.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::dispatch::Dispatch;
use super::routine::Position;
use super::startup::{self, Seat};
use crate::machine::memory::{Context, Watch};
use crate::machine::step::Flow;
use crate::machine::wave::{BANK, FIRST_VGPR, LANES, PooledWave, Wave};
use crate::semantics::emitter::Flavor;
use crate::{Error, Fault, FaultKind, POISON};

/// How many branches a wave may take before the others get a turn.
const SLICE: u32 = 4096;

/// How many rounds may pass with nothing to show before states are compared.
const UNWATCHED_ROUNDS: u64 = 4;

/// States are compared at only one barrier in so many: a comparison costs as much as the work
/// between two barriers of a busy kernel, and a cycle shows in any regular sample of its states.
const BARRIERS_A_SAMPLE: u64 = 256;

const POISON_PAIR: u64 = POISON as u64 * 0x1_0000_0001;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Working,
    /// The workgroup has come back to an earlier state, so only others can get it further.
    Spinning {
        watches_memory: bool,
    },
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum State {
    Ready,
    Waiting,
    Ended,
}

#[derive(Debug)]
struct Member {
    wave: PooledWave,
    scratch: Vec<u64>,
    position: Position,
    state: State,
    /// How many barriers the wave has left behind.
    departures: u64,
}

/// Finds a cycle in the workgroup's states by Brent's method.
#[derive(Debug, Default)]
struct CycleWatch {
    rounds: u64,
    landmark: Option<u64>,
    since_landmark: u64,
    /// The rounds that the cycle takes, for as long as it keeps repeating.
    period: Option<u64>,
    global_accesses: u64,
    global_changes: u64,
}

/// The storage of a workgroup, which the next one reuses.
#[derive(Debug, Default)]
pub(super) struct Workgroup {
    id: [u32; 3],
    members: Vec<Member>,
    lds: Vec<u64>,
    watch: CycleWatch,
    /// It is lent to the context while the workgroup runs.
    pub(super) observers: Watch,
    /// How many rounds have ended with a barrier released.
    releases: u64,
}

impl Workgroup {
    pub(super) fn start(
        &mut self,
        dispatch: &Dispatch<'_>,
        context: &mut Context<'_>,
        id: [u32; 3],
    ) {
        let extent = dispatch.launch.extent(id);
        let size = dispatch.descriptor.wave_size();
        let waves = extent.iter().product::<u32>().div_ceil(size);
        context.statistics.waves += u64::from(waves);
        (self.id, self.releases) = (id, 0);
        self.watch = CycleWatch::default();
        poison(&mut self.lds, dispatch.lds.div_ceil(8) as usize);
        self.members.resize_with(waves as usize, || Member {
            wave: PooledWave::take(),
            scratch: Vec::new(),
            position: dispatch.entry.clone(),
            state: State::Ready,
            departures: 0,
        });
        for (member, index) in self.members.iter_mut().zip(0..) {
            startup::start(&mut member.wave, dispatch, Seat { workgroup: id, extent, index });
            poison(&mut member.scratch, dispatch.scratch.div_ceil(8) as usize * size as usize);
            member.position = dispatch.entry.clone();
            (member.state, member.departures) = (State::Ready, 0);
        }
    }

    /// Gives every wave that can run one turn.
    pub(super) fn advance(
        &mut self,
        dispatch: &Dispatch<'_>,
        context: &mut Context<'_>,
    ) -> Result<Progress, Error> {
        std::mem::swap(&mut self.observers, &mut context.watch);
        let progress = self.run_round(dispatch, context);
        std::mem::swap(&mut self.observers, &mut context.watch);
        progress
    }

    fn run_round(
        &mut self,
        dispatch: &Dispatch<'_>,
        context: &mut Context<'_>,
    ) -> Result<Progress, Error> {
        context.refresh();
        context.lds = self.lds.as_mut_ptr() as u64;
        let before = (context.global_accesses, context.global_changes);
        let waves = self.members.len();
        for turn in 0..waves {
            let index = if dispatch.launch.reversed { waves - 1 - turn } else { turn };
            if self.members[index].state == State::Ready {
                context.watch.wave = index as u8;
                if let Some(recorder) = &mut context.watch.recorder {
                    recorder.wave = index;
                }
                self.members[index].take_turn(dispatch, context)?;
                if let Some(kind) = context.fault.take() {
                    return Err(self.fault(dispatch, index, kind));
                }
            }
        }

        // As on hardware, a wave that has ended no longer counts towards a barrier.
        let Some(completed) = self.running().map(|member| member.wave.arrivals).min() else {
            return Ok(Progress::Done);
        };
        let mut released = false;
        for member in &mut self.members {
            if member.state == State::Waiting && member.departures < completed {
                member.state = State::Ready;
                member.departures += 1;
                member.position.step += 1;
                released = true;
            }
        }
        if self.running().all(|member| member.state == State::Waiting) {
            return Err(self.deadlock(dispatch));
        }
        self.watch.global_accesses += context.global_accesses - before.0;
        self.watch.global_changes += context.global_changes - before.1;
        self.releases += u64::from(released);
        if self.watch.global_changes > 0 {
            self.watch = CycleWatch::default();
        } else if !released || self.releases.is_multiple_of(BARRIERS_A_SAMPLE) {
            self.look_for_cycle(dispatch);
        }
        Ok(match self.watch.period {
            Some(_) => Progress::Spinning { watches_memory: self.watch.global_accesses > 0 },
            None => Progress::Working,
        })
    }

    fn running(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.state != State::Ended)
    }

    fn look_for_cycle(&mut self, dispatch: &Dispatch<'_>) {
        self.watch.rounds += 1;
        if self.watch.rounds < UNWATCHED_ROUNDS {
            return;
        }
        let state = Some(self.fingerprint(dispatch));
        let watch = &mut self.watch;
        watch.since_landmark += 1;
        if state == watch.landmark {
            watch.period = Some(std::mem::take(&mut watch.since_landmark));
        } else if watch.period == Some(watch.since_landmark) {
            *watch = CycleWatch::default();
        } else if watch.period.is_none() && watch.rounds.is_power_of_two() {
            *watch = CycleWatch { rounds: watch.rounds, landmark: state, ..CycleWatch::default() };
        }
    }

    fn fingerprint(&self, dispatch: &Dispatch<'_>) -> u64 {
        let registers = dispatch.descriptor.vector_registers(&dispatch.code.chip) as usize;
        let mut hasher = DefaultHasher::new();
        self.lds.hash(&mut hasher);
        for Member { wave, scratch, position, state, .. } in &self.members {
            (state, position.step, &wave.scalars, scratch).hash(&mut hasher);
            for half in 0..(wave.size / LANES) as u16 {
                let rows = &wave.rows[usize::from(FIRST_VGPR + half * BANK)..][..registers];
                rows.iter().for_each(|row| row.0.hash(&mut hasher));
            }
        }
        hasher.finish()
    }

    /// The report for a workgroup that will never get further.
    pub(super) fn deadlock(&self, dispatch: &Dispatch<'_>) -> Error {
        let first = |state| self.members.iter().position(|member| member.state == state);
        let Some(index) = first(State::Waiting) else {
            return self.fault(dispatch, first(State::Ready).unwrap_or(0), FaultKind::Stalled);
        };
        let waiting = self.running().filter(|member| member.state == State::Waiting).count() as u32;
        let waves = self.running().count() as u32;
        self.fault(dispatch, index, FaultKind::Barrier { waiting, waves })
    }

    fn fault(&self, dispatch: &Dispatch<'_>, wave: usize, mut kind: FaultKind) -> Error {
        if let FaultKind::Race { other, .. } = &mut kind {
            other.instruction =
                dispatch.code.line(other.offset).map(|it| it.text).unwrap_or_default();
            other.lines = dispatch.code.image.debug_info.lines(other.offset);
        }
        let line = self.members[wave].position.line();
        Error::Fault(Box::new(Fault {
            kernel: dispatch.name.to_owned(),
            instruction: line.text.clone(),
            offset: line.offset,
            lines: dispatch.code.image.debug_info.lines(line.offset),
            workgroup: self.id,
            wave: wave as u32,
            kind,
        }))
    }
}

impl Member {
    fn take_turn(
        &mut self,
        dispatch: &Dispatch<'_>,
        context: &mut Context<'_>,
    ) -> Result<(), Error> {
        self.wave.scratch = self.scratch.as_mut_ptr() as u64;
        let mut budget = SLICE;
        loop {
            let flow = run(&mut self.wave, context, &mut self.position, &mut budget);
            match flow {
                Flow::Jump => {
                    let address = self.wave.target;
                    let flavor = Flavor { modal: !self.wave.has_default_mode(), ..dispatch.flavor };
                    let Some(position) = dispatch.enter(address, flavor) else {
                        context.stop(FaultKind::Jump { address });
                        return Ok(());
                    };
                    self.position = position?;
                    budget -= 1;
                    if budget > 0 {
                        continue;
                    }
                }
                Flow::Wait => self.state = State::Waiting,
                Flow::End => self.state = State::Ended,
                Flow::Yield => self.position.step += 1,
                Flow::Next | Flow::Skip | Flow::Branch | Flow::Fault => {}
            }
            return Ok(());
        }
    }
}

/// The interpreter's loop. It leaves `position` at the step that stopped it or, when the budget
/// is spent, at the next to run.
fn run(
    wave: &mut Wave,
    context: &mut Context<'_>,
    position: &mut Position,
    budget: &mut u32,
) -> Flow {
    let steps = &position.routine.steps[..];
    let mut next = position.step;
    let flow = loop {
        let step = &steps[next];
        // SAFETY: the steps were emitted for a tier that was detected, and branches and entries
        // lead only to the first step of an instruction.
        let flow = unsafe { (step.run)(wave, context, step) };
        if flow == Flow::Next {
            next += 1;
            continue;
        }
        if flow == Flow::Skip {
            next += 1 + step.imm as usize;
            continue;
        }
        if flow != Flow::Branch {
            break flow;
        }
        next = step.imm as usize;
        *budget -= 1;
        if *budget == 0 {
            break flow;
        }
    };
    position.step = next;
    flow
}

fn poison(memory: &mut Vec<u64>, length: usize) {
    memory.clear();
    memory.resize(length, POISON_PAIR);
}
