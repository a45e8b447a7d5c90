//! Scales the replay of one unit to a whole launch.

use std::fmt;

use crate::card::Card;
use crate::issue;
use crate::occupancy::SIMDS;
use crate::profile::{ITERATIONS, Profile, Sample};
use crate::traffic::Link;
use crate::unit::{Setting, Usage, replay};

/// A part of the unit that is busy for less of the time than this does not bound it.
const SATURATED: f64 = 0.6;

/// What a launch spends most of its time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bound {
    /// Vector instructions.
    Alu,
    /// LDS's bandwidth, with its bank conflicts.
    Lds,
    /// The vector cache's bandwidth, which scattered accesses waste.
    VectorCache,
    /// L2's bandwidth.
    L2,
    /// The bandwidth of the memory behind L2.
    Memory,
    /// Waiting, with too few waves to hide it.
    Latency,
    /// The launch itself.
    Launch,
}

/// The modelled time of one launch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// With the launch's own cost.
    pub nanoseconds: f64,
    /// What takes most of that.
    pub bound: Bound,
    /// The share of the kernel's time for which the busiest unit's vector ALUs, LDS, vector cache
    /// and link to L2 work.
    pub busy: [f64; 4],
    /// Waves on each SIMD.
    pub occupancy: f64,
    /// What admits no more.
    pub occupancy_limit: &'static str,
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = match self.bound {
            Bound::Alu => "the vector ALU",
            Bound::Lds => "LDS",
            Bound::VectorCache => "the vector cache",
            Bound::L2 => "L2's bandwidth",
            Bound::Memory => "memory bandwidth",
            Bound::Latency => "latency",
            Bound::Launch => "the launch's overhead",
        };
        let [alu, lds, cache, link] = self.busy.map(|share| 100.0 * share);
        write!(
            f,
            "bound by {bound}; busy: ALU {alu:.0}%, LDS {lds:.0}%, vector cache {cache:.0}%, \
             L2 and memory {link:.0}%; {} waves a SIMD, limited by {}",
            self.occupancy, self.occupancy_limit
        )
    }
}

impl Usage {
    /// The usage that lies `times` as far beyond this one as this one does beyond `less`.
    fn extended(self, less: Self, times: f64) -> Self {
        let extend = |own: f64, less: f64| own + (own - less).max(0.0) * times;
        let busy = std::array::from_fn(|at| extend(self.busy[at], less.busy[at]));
        Self { cycles: extend(self.cycles, less.cycles), busy }
    }
}

impl Profile {
    /// Its modelled time on `card`, which must be the one that it was recorded for, but for its fit.
    pub fn estimate(&self, card: &Card) -> Estimate {
        let (room, limit) = self.resources.resident(card);
        let count = self.workgroups.div_ceil(card.units.into());
        let resident = count.min(room.into());
        let steps = |block| issue::steps(card, self.resources.wave_size, block);
        let setting = Setting {
            card,
            resources: self.resources,
            resident: resident as usize,
            blocks: self
                .blocks
                .iter()
                .map(|(number, block)| (*number, steps(block), block.instructions().len()))
                .collect(),
            link: Link::new(card, self, resident * u64::from(card.units)),
        };
        let Usage { cycles, busy } = self.with_whole_loops(&setting, count);

        let (kernel, busy) = (cycles / card.clock(), busy.map(|it| (it / cycles).min(1.0)));
        let link = if setting.link.is_memory_bound { Bound::Memory } else { Bound::L2 };
        let parts = [Bound::Alu, Bound::Lds, Bound::VectorCache, link].into_iter().zip(busy);
        let busiest = parts.filter(|it| it.1 >= SATURATED).max_by(|a, b| a.1.total_cmp(&b.1));
        let bound = busiest.map_or(Bound::Latency, |it| it.0);
        Estimate {
            nanoseconds: card.fit.launch + kernel,
            bound: if card.fit.launch > kernel { Bound::Launch } else { bound },
            busy,
            occupancy: (resident * u64::from(self.resources.waves)) as f64 / SIMDS as f64,
            occupancy_limit: if count < room.into() { "the grid" } else { limit },
        }
    }

    /// Where loops were cut, the time is taken to grow evenly with their iterations.
    fn with_whole_loops(&self, setting: &Setting<'_>, count: u64) -> Usage {
        let usage = on_unit(setting, &self.samples, count);
        let length = |samples: &[Sample]| samples.iter().map(|it| self.length(it)).sum::<u64>();
        let whole: u64 = self.samples.iter().map(|it| it.instructions).sum();
        let kept = length(&self.samples);
        if kept == whole {
            return usage;
        }
        let shorten = |sample: &Sample| {
            let was_cut = self.length(sample) < sample.instructions;
            was_cut.then(|| self.shortened(sample, ITERATIONS / 4)).flatten()
        };
        let shorter: Vec<_> =
            self.samples.iter().map(|it| shorten(it).unwrap_or(it.clone())).collect();
        match kept - length(&shorter) {
            0 => usage.extended(Usage::default(), (whole - kept) as f64 / kept as f64),
            step => usage
                .extended(on_unit(setting, &shorter, count), (whole - kept) as f64 / step as f64),
        }
    }
}

/// The usage of the unit that finishes last, which runs `count` workgroups.
fn on_unit(setting: &Setting<'_>, samples: &[Sample], count: u64) -> Usage {
    // The last sample is often an edge, so it runs only if it is the longest, and then once.
    let longest = samples.iter().max_by_key(|it| it.instructions);
    let usual = &samples[..(samples.len() - 1).max(1)];
    let run = |count: u64| {
        replay(setting, longest.into_iter().chain(usual.iter().cycle()).take(count as usize))
    };
    let resident = setting.resident as u64;
    // Workgroups drift in and out of step, so the pace of a few rounds can be a fifth off. It is
    // taken over whole turns of the usual samples.
    let span = 3 * 8u64.div_ceil(resident).max(2) * resident;
    let first = 2 * resident + count % resident;
    if count <= first + span {
        return run(count);
    }
    run(first + span).extended(run(first), (count - first - span) as f64 / span as f64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::issue::Step;
    use crate::occupancy::Resources;
    use crate::profile::{Access, Trace};

    #[test]
    fn a_large_grid_is_extrapolated_to_within_a_few_percent_of_its_replay() {
        let card = Card::named("rx-580").unwrap();
        let resources =
            Resources { wave_size: 64, waves: 4, vector_registers: 128, lds: 0, cu_mode: false };
        let step = [Step::Load, Step::Wait([0; 3]), Step::Barrier];
        let mut worst = 0.0f64;
        for (busy, per_piece) in [(8, 2.0), (64, 4.0), (128, 12.0), (256, 6.0), (256, 16.0)] {
            let work = [&step[..], &[Step::Alu { busy, alone: busy }; 8]].concat();
            let blocks = vec![(0, work, 11), (1, vec![Step::Store; 16], 16)];
            let link = Link { latency: 500.0, per_piece, is_memory_bound: true };
            let setting = Setting { card, resources, resident: 2, blocks, link };
            // Edges and misses make workgroups unequal.
            let samples = [8, 3, 6, 2].map(|steps| {
                let blocks = [vec![0; steps], vec![1]].concat();
                let trace = Trace { blocks, accesses: vec![Access::Global(16, 16); steps + 16] };
                Sample { waves: vec![trace; 4], instructions: steps as u64 }
            });
            for count in [40, 101, 600] {
                let queue = samples[..1].iter().chain(samples[..3].iter().cycle()).take(count);
                let [whole, scaled] =
                    [replay(&setting, queue), on_unit(&setting, &samples, count as u64)];
                worst = worst.max((scaled.cycles / whole.cycles - 1.0).abs());
            }
        }
        assert!(worst < 0.03, "{worst}");
    }
}
