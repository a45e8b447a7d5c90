//! Notes what one workgroup does, and simulates its share of the vector cache on the way.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use crate::card::Card;
use crate::instruction::Block;
use crate::occupancy::Resources;
use crate::profile::{Access, ITERATIONS, Profile, Region, Sample, Trace};

const VECTOR_CACHE: u32 = 16 << 10;
/// The unit in which traffic to L2 is counted.
pub(crate) const PIECE: u64 = 64;

/// The indices, in order, of the workgroups that stand for a grid.
pub fn sampled_workgroups(count: u64) -> Vec<u64> {
    // The golden ratio falls in step with no grid's width.
    let spread = [0.0, 0.382, 0.764].map(|share| (share * count as f64) as u64);
    BTreeSet::from_iter(spread.into_iter().chain(count.checked_sub(1))).into_iter().collect()
}

/// Addresses, and the bytes among them that missed the vector cache: in all, and for the first time.
#[derive(Clone, Debug)]
struct Reads(Range<u64>, u64, u64);

impl Reads {
    fn merge(&mut self, other: &Self) {
        *self = Self(hull(self.0.clone(), other.0.clone()), self.1 + other.1, self.2 + other.2);
    }
}

fn hull(a: Range<u64>, b: Range<u64>) -> Range<u64> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// Follows one workgroup.
#[derive(Debug)]
pub struct Recorder {
    line: u64,
    wave_size: u32,
    waves: Vec<Trace>,
    /// The wave that runs.
    pub wave: usize,
    /// Of the current instruction: its LDS cycles, its bytes, and the pieces that it touches.
    lds: u32,
    bytes: u32,
    pieces: Vec<u64>,
    is_write: bool,
    /// For each line, how many misses there had been when it was fetched.
    fetched: HashMap<u64, u64>,
    misses: u64,
    capacity: u64,
    /// What each load has read, by its address in the code.
    loads: HashMap<u32, Reads>,
    /// The bytes that it has written, and the addresses that they lie among.
    written: u64,
    written_span: Option<Range<u64>>,
}

impl Recorder {
    /// For one of `workgroups`.
    pub fn new(card: &Card, resources: Resources, workgroups: u64) -> Self {
        let architecture = card.architecture;
        let sharers = workgroups.div_ceil(card.units.into()).min(resources.resident(card).0.into());
        let lines = VECTOR_CACHE * architecture.halves as u32 / architecture.line;
        Self {
            line: architecture.line.into(),
            wave_size: resources.wave_size,
            waves: vec![Trace::default(); resources.waves as usize],
            wave: 0,
            lds: 0,
            bytes: 0,
            pieces: Vec::new(),
            is_write: false,
            fetched: HashMap::new(),
            misses: 0,
            capacity: u64::from(lines) / sharers.max(1),
            loads: HashMap::new(),
            written: 0,
            written_span: None,
        }
    }

    /// The wave enters the block that has this number in the code object.
    pub fn enter(&mut self, block: u32) {
        self.waves[self.wave].blocks.push(block);
    }

    /// The current instruction keeps LDS's banks busy for so many more cycles.
    pub fn lds(&mut self, cycles: u32) {
        self.lds += cycles;
    }

    /// A lane of it accesses global memory.
    pub fn global(&mut self, address: u64, size: u8, is_write: bool) {
        self.bytes += u32::from(size);
        self.is_write = is_write;
        for piece in address / PIECE..=(address + u64::from(size) - 1) / PIECE {
            if self.pieces.last() != Some(&piece) {
                self.pieces.push(piece);
            }
        }
    }

    /// A lane of it accesses scratch, where neighbouring lanes have neighbouring words.
    pub fn scratch(&mut self, size: u8) {
        self.bytes += u32::from(size);
    }

    /// The wave empties the vector cache.
    pub fn invalidate(&mut self) {
        self.misses += self.capacity + 1;
    }

    /// The instruction at `site`, which [accesses memory](crate::accesses_memory), is complete.
    pub fn close(&mut self, site: u32) {
        let access = match self.lds {
            0 => self.pass_cache(site),
            cycles => Access::Lds(cycles as u16),
        };
        self.waves[self.wave].accesses.push(access);
        (self.lds, self.bytes) = (0, 0);
        self.pieces.clear();
    }

    fn pass_cache(&mut self, site: u32) -> Access {
        self.pieces.sort_unstable();
        self.pieces.dedup();
        let (per_line, mut lines, mut missed, mut new) = (self.line / PIECE, 0, 0, 0);
        for pieces in self.pieces.chunk_by(|a, b| a / per_line == b / per_line) {
            lines += 1;
            let line = pieces[0] / per_line;
            let is_there = |since: &u64| self.misses - since <= self.capacity;
            // The cache writes through.
            if self.is_write {
                missed += pieces.len() as u64;
            } else if !self.fetched.get(&line).is_some_and(is_there) {
                new += u64::from(self.fetched.insert(line, self.misses).is_none());
                self.misses += 1;
                missed += per_line;
            }
        }
        let ends = self.pieces.first().zip(self.pieces.last());
        let span = ends.map(|(first, last)| first * PIECE..(last + 1) * PIECE);
        if self.is_write {
            self.written += u64::from(self.bytes);
            self.written_span = self.written_span.take().into_iter().chain(span).reduce(hull);
        } else if let Some(span) = span {
            let reads = Reads(span, missed * PIECE, new * self.line);
            self.loads.entry(site).and_modify(|all| all.merge(&reads)).or_insert(reads);
        }
        // Addresses pass at a line's worth of words in a cycle, data at a line, and tags one by one.
        let cycles = (4 * self.wave_size).max(self.bytes).div_ceil(self.line as u32).max(lines);
        Access::Global(cycles as u16, missed as u16)
    }
}

impl Profile {
    /// From the recorders of the [`sampled_workgroups`], in order. `block` finds one by its number.
    pub fn new(
        kernel: &str,
        workgroups: u64,
        resources: Resources,
        recorders: Vec<Recorder>,
        block: impl Fn(u32) -> Arc<Block>,
    ) -> Self {
        let waves = recorders.iter().flat_map(|it| &it.waves);
        let mut used = Vec::new();
        for &number in waves.flat_map(|wave| &wave.blocks) {
            used.resize(used.len().max(number as usize + 1), None);
            used[number as usize] = Some(0);
        }
        let mut blocks = Vec::new();
        for (number, index) in (0..).zip(&mut used).filter(|(_, index)| index.is_some()) {
            *index = Some(blocks.len() as u32);
            blocks.push((number, block(number)));
        }
        let (kernel, samples) = (kernel.to_owned(), Vec::new());
        let (reads, writes) = (reads(&recorders, workgroups), writes(&recorders, workgroups));
        let mut profile = Self { kernel, workgroups, resources, blocks, samples, reads, writes };
        for Recorder { mut waves, .. } in recorders {
            let numbers = waves.iter_mut().flat_map(|wave| &mut wave.blocks);
            numbers.for_each(|number| *number = used[*number as usize].unwrap_or_default());
            let mut sample = Sample { waves, instructions: 0 };
            sample.instructions = profile.length(&sample);
            profile.samples.push(profile.shortened(&sample, ITERATIONS).unwrap_or(sample));
        }
        profile
    }
}

/// How many of the `recorders` stand for the grid. Its last workgroup is often an edge, and then
/// only shows where the arrays end.
fn usual(recorders: &[Recorder], workgroups: u64) -> usize {
    recorders.len() - usize::from(workgroups > recorders.len() as u64)
}

/// Even the usual samples may all be edges, so the grid is taken to write as much as the busiest,
/// as far as there is room for that.
fn writes(recorders: &[Recorder], workgroups: u64) -> Region {
    let span = recorders.iter().filter_map(|it| it.written_span.clone()).reduce(hull);
    let (each, usual) = (recorders.iter().map(|it| it.written), usual(recorders, workgroups));
    // An idle last workgroup does not show where the array ends.
    let span = span.filter(|_| recorders.last().is_some_and(|last| last.written > 0));
    let missed = each.clone().take(usual).sum::<u64>().saturating_mul(workgroups) / usual as u64;
    Region {
        span: span.map_or(missed, |span| span.end - span.start),
        missed,
        distinct: each.max().unwrap_or(0).saturating_mul(workgroups),
    }
}

/// Each load reads one array, and loads whose addresses overlap read the same.
fn reads(recorders: &[Recorder], workgroups: u64) -> Vec<Region> {
    let (mut loads, usual) = (HashMap::<u32, Reads>::new(), usual(recorders, workgroups));
    for (at, recorder) in recorders.iter().enumerate() {
        for (site, reads) in &recorder.loads {
            let reads = if at < usual { reads.clone() } else { Reads(reads.0.clone(), 0, 0) };
            loads.entry(*site).and_modify(|all| all.merge(&reads)).or_insert(reads);
        }
    }
    let mut loads: Vec<_> = loads.into_values().collect();
    loads.sort_by_key(|reads| reads.0.start);
    loads.dedup_by(|next, all| (next.0.start < all.0.end).then(|| all.merge(next)).is_some());
    let padding = padding(recorders);
    let region = |Reads(span, missed, distinct)| {
        let gaps = padding.iter().filter(|gap| span.start <= gap.start && gap.end <= span.end);
        let unused: u64 = gaps.map(|gap| gap.end - gap.start).sum();
        let [missed, distinct] =
            [missed, distinct].map(|bytes: u64| bytes.saturating_mul(workgroups) / usual as u64);
        Region { span: span.end - span.start - unused, missed, distinct }
    };
    let mut regions: Vec<_> = loads.into_iter().map(region).collect();
    regions.sort_by_key(|it| (it.span, it.missed));
    regions
}

/// The gaps that lead from what the grid's last workgroup read to what its first did. In a matrix,
/// they lie between the end of one line and the start of the next, so no workgroup reads them.
fn padding(recorders: &[Recorder]) -> Vec<Range<u64>> {
    let (Some(first), Some(last)) = (recorders.first(), recorders.last()) else {
        return Vec::new();
    };
    let mut lines: Vec<u64> = first.fetched.keys().chain(last.fetched.keys()).copied().collect();
    lines.sort_unstable();
    let gaps = lines.windows(2).filter(|pair| pair[0] + 1 < pair[1]);
    let gaps = gaps
        .filter(|pair| last.fetched.contains_key(&pair[0]) && first.fetched.contains_key(&pair[1]));
    gaps.map(|pair| (pair[0] + 1) * first.line..pair[1] * first.line).collect()
}
