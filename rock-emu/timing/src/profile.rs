//! What a few workgroups of a launch did.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::instruction::{Block, Kind};
use crate::occupancy::Resources;

/// A longer loop is cut to this many iterations.
pub(crate) const ITERATIONS: usize = 64;

/// One launch, as far as its time depends on it. Two of one code object with equal hashes take as long.
#[derive(Debug, Serialize, Deserialize)]
pub struct Profile {
    /// The kernel's symbol.
    pub kernel: String,
    pub(crate) workgroups: u64,
    pub(crate) resources: Resources,
    /// Those that ran, in the order of their addresses. Each has its number in the code object.
    pub(crate) blocks: Vec<(u32, Arc<Block>)>,
    /// The grid's last workgroup is the last.
    pub(crate) samples: Vec<Sample>,
    pub(crate) reads: Vec<Region>,
    /// All that it writes, as if that were one array.
    pub(crate) writes: Region,
}

impl Hash for Profile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.blocks.iter().for_each(|(number, _)| number.hash(state));
        (self.workgroups, self.resources, &self.samples, &self.reads, self.writes).hash(state);
    }
}

/// An array, as far as the samples' addresses show one. Its counts are scaled to the whole grid.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub(crate) struct Region {
    pub span: u64,
    /// Bytes of it that missed the vector cache.
    pub missed: u64,
    /// The same, counting each line once for each workgroup.
    pub distinct: u64,
}

/// One workgroup.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub waves: Vec<Trace>,
    /// Those that it executed, before any were cut.
    pub instructions: u64,
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Trace {
    /// Indices into [`Profile::blocks`].
    pub blocks: Vec<u32>,
    /// One for each instruction that accesses memory.
    pub accesses: Vec<Access>,
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub(crate) enum Access {
    /// The cycles that its banks take.
    Lds(u16),
    /// The cycles that the vector cache takes, and the pieces of 64 bytes that pass to or from L2.
    Global(u16, u16),
}

impl Profile {
    /// The instructions of all its waves, scaled from the samples. A dual issue counts as one.
    pub fn instructions(&self) -> f64 {
        let sampled: u64 = self.samples.iter().map(|sample| sample.instructions).sum();
        sampled as f64 * self.workgroups as f64 / self.samples.len() as f64
    }

    /// For each block, the number of its instructions that are `wanted`.
    fn count(&self, wanted: fn(Kind) -> bool) -> Vec<usize> {
        let count =
            |block: &Block| block.instructions().iter().filter(|it| wanted(it.kind)).count();
        self.blocks.iter().map(|(_, block)| count(block)).collect()
    }

    /// The instructions that `sample` now holds.
    pub(crate) fn length(&self, sample: &Sample) -> u64 {
        let blocks = sample.waves.iter().flat_map(|wave| &wave.blocks);
        blocks.map(|&at| self.blocks[at as usize].1.instructions().len() as u64).sum()
    }

    /// `sample`, with the middle of its main loop cut out so that `iterations` remain.
    pub(crate) fn shortened(&self, sample: &Sample, iterations: usize) -> Option<Sample> {
        let cuts = cuts(&sample.waves, iterations)?;
        let barriers = self.count(|kind| kind == Kind::Barrier);
        let accesses = self.count(|kind| matches!(kind, Kind::Lds(_) | Kind::Load | Kind::Store));
        let sum = |counts: &[usize], blocks: &[u32]| -> usize {
            blocks.iter().map(|&at| counts[at as usize]).sum()
        };
        let (mut waves, mut removed) = (Vec::new(), Vec::new());
        for (wave, cut) in sample.waves.iter().zip(cuts) {
            removed.push(sum(&barriers, &wave.blocks[cut.clone()]));
            let [from, to] = [cut.start, cut.end].map(|end| sum(&accesses, &wave.blocks[..end]));
            waves.push(Trace {
                blocks: [&wave.blocks[..cut.start], &wave.blocks[cut.end..]].concat(),
                accesses: [wave.accesses.get(..from)?, wave.accesses.get(to..)?].concat(),
            });
        }
        removed.iter().all(|it| *it == removed[0]).then_some(Sample { waves, ..*sample })
    }
}

/// For each wave, the blocks from one iteration of the main loop to a later one. That loop is the
/// outermost that covers most of the first wave, and that every wave runs as often.
fn cuts(waves: &[Trace], iterations: usize) -> Option<Vec<Range<usize>>> {
    let mut visits: BTreeMap<u32, (usize, Range<usize>)> = BTreeMap::new();
    for (at, &block) in waves.first()?.blocks.iter().enumerate() {
        let (count, span) = visits.entry(block).or_insert((0, at..at));
        (*count, span.end) = (*count + 1, at);
    }
    visits.retain(|_, (count, _)| *count > iterations);
    let widest = visits.values().map(|(_, span)| span.len()).max()?;
    visits.retain(|_, (_, span)| 10 * span.len() >= 9 * widest);
    let (&head, &(count, _)) = visits.iter().min_by_key(|(_, (count, _))| count)?;
    let cut = |wave: &Trace| {
        let at: Vec<_> = (0..wave.blocks.len()).filter(|&at| wave.blocks[at] == head).collect();
        (at.len() == count).then(|| at[iterations / 2]..at[count - iterations / 2])
    };
    waves.iter().map(cut).collect()
}
