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
        let halve = |sample: &Sample| {
            let was_cut = self.length(sample) < sample.instructions;
            was_cut.then(|| self.shortened(sample, ITERATIONS / 2)).flatten()
        };
        let shorter: Vec<_> =
            self.samples.iter().map(|it| halve(it).unwrap_or(it.clone())).collect();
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
    if count <= 3 * resident {
        return run(count);
    }
    let first = resident + count % resident;
    let rounds = (count - first) / resident - 2;
    run(first + 2 * resident).extended(run(first), rounds as f64 / 2.0)
}
