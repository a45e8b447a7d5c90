//! Replays workgroups through one unit, event by event. Times are in cycles.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::card::{Architecture, Card};
use crate::issue::Step;
use crate::occupancy::{Resources, SIMDS};
use crate::profile::{Access, Sample, Trace};
use crate::traffic::Link;

/// From a free slot to a workgroup's first instruction, and from the last arrival at a barrier to its end.
const START: f64 = 100.0;
const BARRIER: f64 = 20.0;
/// More than any counter of accesses in flight can hold.
const RING: usize = 64;

/// Something that serves requests in the order they come.
#[derive(Clone, Copy, Debug, Default)]
struct Pipe {
    free: f64,
    busy: f64,
}

impl Pipe {
    /// When a request that comes `now` has been served.
    fn serve(&mut self, now: f64, cycles: f64) -> f64 {
        self.busy += cycles;
        self.free = self.free.max(now) + cycles;
        self.free
    }
}

/// When a wave's accesses of one kind complete, which they do in order.
#[derive(Clone, Debug)]
struct Counter {
    times: [f64; RING],
    issued: usize,
}

impl Counter {
    fn push(&mut self, time: f64) {
        self.times[self.issued % RING] = time.max(self.until(0));
        self.issued += 1;
    }

    /// The time at which at most `count` are in flight.
    fn until(&self, count: u8) -> f64 {
        let index = self.issued.checked_sub(usize::from(count) + 1);
        index.filter(|_| usize::from(count) < RING).map_or(0.0, |it| self.times[it % RING])
    }
}

struct Wave<'a> {
    trace: &'a Trace,
    /// The next block, the rest of the current one, and the next access.
    block: usize,
    steps: &'a [Step],
    access: usize,
    slot: usize,
    simd: usize,
    now: f64,
    /// In the order of [`Counts`](crate::instruction::Counts).
    counters: [Counter; 3],
}

/// The place of one workgroup.
#[derive(Default)]
struct Slot {
    running: usize,
    waiting: Vec<usize>,
    latest: f64,
}

/// The cycles that a replay took, and those for which each part of the unit was busy.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub cycles: f64,
    /// The vector ALU, LDS, the vector cache and the link.
    pub busy: [f64; 4],
}

/// What every replay of a launch shares.
pub(crate) struct Setting<'a> {
    pub card: &'a Card,
    pub resources: Resources,
    pub resident: usize,
    /// For each block: its number in the code object, its steps, and how many instructions it has.
    pub blocks: Vec<(u32, Vec<Step>, usize)>,
    pub link: Link,
}

struct Unit<'a> {
    setting: &'a Setting<'a>,
    architecture: &'a Architecture,
    waves: Vec<Wave<'a>>,
    slots: Vec<Slot>,
    /// By time, and then by age. The bits of positive floats sort as the floats do.
    ready: BinaryHeap<Reverse<(u64, usize)>>,
    /// When each block is in the instruction cache, which starts empty.
    fetched: Vec<Option<f64>>,
    load: [usize; SIMDS],
    simds: [Pipe; SIMDS],
    lds: [Pipe; 2],
    caches: [Pipe; 2],
    link: Pipe,
}

/// Why a wave stopped.
enum Pause {
    Barrier,
    End,
}

/// Starts each of `queue` as soon as there is room.
pub(crate) fn replay<'a>(
    setting: &'a Setting<'a>,
    mut queue: impl Iterator<Item = &'a Sample>,
) -> Usage {
    let architecture = setting.card.architecture;
    let mut unit = Unit {
        setting,
        architecture,
        waves: Vec::new(),
        slots: Vec::new(),
        ready: BinaryHeap::new(),
        fetched: vec![None; setting.blocks.len()],
        load: [0; SIMDS],
        simds: Default::default(),
        lds: Default::default(),
        caches: Default::default(),
        link: Pipe::default(),
    };
    for (slot, sample) in (0..setting.resident).zip(&mut queue) {
        unit.slots.push(Slot::default());
        unit.admit(slot, sample, 0.0);
    }
    let mut cycles = 0.0f64;
    while let Some(Reverse((_, mut index))) = unit.ready.pop() {
        // Changing places with the earliest wave takes half the time of a push and a pop.
        let pause = loop {
            if let Some(pause) = unit.run(index) {
                break pause;
            }
            let own = Reverse((unit.waves[index].now.to_bits(), index));
            let mut earliest = unit.ready.peek_mut().expect("a wave yields only to another");
            Reverse((_, index)) = std::mem::replace(&mut *earliest, own);
        };
        let Wave { slot: at, simd, now, .. } = unit.waves[index];
        let slot = &mut unit.slots[at];
        match pause {
            Pause::Barrier => slot.waiting.push(index),
            Pause::End => {
                slot.running -= 1;
                unit.load[simd] -= 1;
            }
        }
        slot.latest = slot.latest.max(now);
        let latest = slot.latest;
        cycles = cycles.max(latest);
        if slot.running == 0 {
            queue.next().inspect(|sample| unit.admit(at, sample, latest));
        } else if slot.waiting.len() == slot.running {
            for index in slot.waiting.drain(..) {
                unit.waves[index].now = latest + BARRIER;
                unit.ready.push(Reverse(((latest + BARRIER).to_bits(), index)));
            }
        }
    }
    let mean =
        |pipes: &[Pipe], count: usize| pipes.iter().map(|it| it.busy).sum::<f64>() / count as f64;
    let halves = architecture.halves;
    let busy = [
        mean(&unit.simds, SIMDS),
        mean(&unit.lds, halves),
        mean(&unit.caches, halves),
        unit.link.busy,
    ];
    Usage { cycles, busy }
}

impl<'a> Unit<'a> {
    fn admit(&mut self, slot: usize, sample: &'a Sample, now: f64) {
        let width =
            SIMDS / if self.setting.resources.cu_mode { self.architecture.halves } else { 1 };
        let first = slot * width % SIMDS;
        self.slots[slot].running = sample.waves.len();
        for trace in &sample.waves {
            let simd = (first..first + width).min_by_key(|&simd| self.load[simd]).unwrap_or(first);
            self.load[simd] += 1;
            let (now, counter) = (now + START, Counter { times: [0.0; RING], issued: 0 });
            let counters = [counter.clone(), counter.clone(), counter];
            self.ready.push(Reverse((now.to_bits(), self.waves.len())));
            self.waves.push(Wave {
                trace,
                block: 0,
                steps: &[],
                access: 0,
                slot,
                simd,
                now,
                counters,
            });
        }
    }

    /// Runs a wave until it pauses or, with `None`, needs a pipe that an earlier wave may ask for first.
    fn run(&mut self, index: usize) -> Option<Pause> {
        let Self { setting, architecture, .. } = *self;
        let until = self.ready.peek().map_or(f64::MAX, |it| f64::from_bits(it.0.0));
        let wave = &mut self.waves[index];
        let (cadence, half) =
            (f64::from(architecture.cadence), wave.simd * architecture.halves / SIMDS);
        loop {
            let Some((&step, rest)) = wave.steps.split_first() else {
                let Some(&next) = wave.trace.blocks.get(wave.block) else {
                    return Some(Pause::End);
                };
                let (number, steps, length) = &setting.blocks[next as usize];
                let last = wave.block.checked_sub(1).map(|at| wave.trace.blocks[at]);
                if last.is_some_and(|last| setting.blocks[last as usize].0 + 1 != *number) {
                    wave.now += f64::from(architecture.branch);
                }
                let misses = *length as f64 / f64::from(architecture.fetched);
                let fetched = wave.now + misses * setting.card.fit.l2_latency;
                wave.now = wave.now.max(*self.fetched[next as usize].get_or_insert(fetched));
                (wave.block, wave.steps) = (wave.block + 1, steps);
                continue;
            };
            if wave.now > until && !matches!(step, Step::Wait(_) | Step::Barrier) {
                return None;
            }
            wave.steps = rest;
            let now = wave.now;
            wave.now += cadence;
            match step {
                Step::Alu { busy: 0, alone } => wave.now = now + f64::from(alone),
                Step::Alu { busy, alone } => {
                    let done = self.simds[wave.simd].serve(now, busy.into());
                    wave.now = done.max(now + f64::from(alone));
                }
                Step::Wait(counts) => {
                    let times = wave.counters.iter().zip(counts).map(|(it, count)| it.until(count));
                    wave.now = times.fold(wave.now, f64::max);
                }
                Step::Barrier => return Some(Pause::Barrier),
                Step::ScalarLoad => {
                    wave.counters[1].push(now + f64::from(architecture.hit_latency))
                }
                Step::Lds(_) | Step::Load | Step::Store => {
                    let access = wave.trace.accesses.get(wave.access).copied();
                    wave.access += 1;
                    let done = match (step, access.unwrap_or(Access::Lds(0))) {
                        (Step::Lds(_), access) | (_, access @ Access::Lds(_)) => {
                            let sending = if let Step::Lds(cycles) = step { cycles } else { 0 };
                            let banks =
                                if let Access::Lds(cycles) = access { cycles.into() } else { 0 };
                            // A workgroup's LDS lies in one half of a WGP.
                            let lds = &mut self.lds[wave.slot % architecture.halves];
                            let done = lds.serve(now, sending.max(banks).into());
                            wave.counters[1].push(done + f64::from(architecture.lds_latency));
                            done
                        }
                        (_, Access::Global(cycles, pieces)) => {
                            let mut done = self.caches[half].serve(now, cycles.into());
                            if pieces > 0 {
                                let sent = self
                                    .link
                                    .serve(now, f64::from(pieces) * setting.link.per_piece);
                                done = done.max(sent) + setting.link.latency;
                            }
                            done + f64::from(architecture.hit_latency)
                        }
                    };
                    match step {
                        Step::Store if !architecture.counts_stores => wave.counters[2].push(done),
                        Step::Load | Step::Store => wave.counters[0].push(done),
                        _ => {}
                    }
                }
            }
        }
    }
}
