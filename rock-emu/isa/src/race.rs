//! Finds data races: two waves access one byte, one of them writes, and nothing orders them.
//!
//! A barrier orders the waves of a workgroup. Workgroups are ordered by global atomics and coherent
//! loads: one that reads another's write that way is taken to follow all accesses before that
//! write, by anyone, and one that passes a device-wide fence to follow all so far. That misses some races, and reports none where kernels synchronise by flags.

use std::collections::HashMap;

const PAGE: u64 = 1024;

/// What an instruction does with memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Use {
    #[default]
    Read,
    Write,
    /// A store of what is there already. Waves may agree on a value without a race.
    Rewrite,
    Atomic,
    /// A load that bypasses the caches, as atomic and volatile ones do.
    CoherentRead,
}

/// One access to a word.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mark {
    pub time: u32,
    /// Its index in the grid.
    pub workgroup: u32,
    /// How many barriers the wave had reached.
    pub epoch: u32,
    /// The instruction's address in the code object.
    pub site: u32,
    pub wave: u8,
    /// A bit for each byte of the word. With none, this is no access.
    pub bytes: u8,
    pub what: Use,
}

/// The last write of a word, and two reads since: the last, and an earlier one that it may not follow.
#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    write: Mark,
    reads: [Mark; 2],
}

/// The accesses to one address space.
#[derive(Debug, Default)]
pub(crate) struct Shadow(HashMap<u64, Vec<Cell>>);

/// What a workgroup carries.
#[derive(Debug, Default)]
pub(crate) struct Knowledge {
    pub lds: Shadow,
    /// The time before which all global accesses are ordered before its own.
    pub horizon: u32,
}

impl Mark {
    fn precedes(&self, later: &Self, horizon: u32) -> bool {
        let is_ordered = self.wave == later.wave || self.epoch < later.epoch;
        self.time <= horizon || self.workgroup == later.workgroup && is_ordered
    }
}

impl Shadow {
    /// Notes an access, and returns an earlier one that it races with. LDS has no `horizon`.
    pub(crate) fn access(
        &mut self,
        bytes: std::ops::Range<u64>,
        mark: Mark,
        mut horizon: Option<&mut u32>,
    ) -> Option<Mark> {
        for word in bytes.start / 4..bytes.end.div_ceil(4) {
            let [from, to] =
                [bytes.start, bytes.end].map(|it| it.clamp(4 * word, 4 * word + 4) - 4 * word);
            let mark = Mark { bytes: (1 << to) - (1 << from), ..mark };
            let page =
                self.0.entry(word / PAGE).or_insert_with(|| vec![Cell::default(); PAGE as usize]);
            let raced = page[(word % PAGE) as usize].access(mark, horizon.as_deref_mut());
            if raced.is_some() {
                return raced;
            }
        }
        None
    }
}

impl Cell {
    fn access(&mut self, mark: Mark, horizon: Option<&mut u32>) -> Option<Mark> {
        let known = horizon.as_deref().copied().unwrap_or(0);
        let races =
            |earlier: &Mark| earlier.bytes & mark.bytes != 0 && !earlier.precedes(&mark, known);
        let write = Some(self.write).filter(|it| it.what == Use::Write && races(it));
        match (mark.what, horizon) {
            (Use::Atomic | Use::CoherentRead, Some(horizon)) => {
                if races(&self.write) {
                    *horizon = self.write.time;
                }
                if mark.what == Use::Atomic {
                    self.write = mark;
                }
                None
            }
            (Use::Atomic, None) => write,
            (Use::Write, _) => {
                let raced = write.or(self.reads.into_iter().find(races));
                self.write = mark;
                raced
            }
            (Use::Read | Use::CoherentRead | Use::Rewrite, _) => {
                if !self.reads[0].precedes(&mark, known) {
                    self.reads[1] = self.reads[0];
                }
                self.reads[0] = mark;
                write.filter(|_| mark.what != Use::Rewrite)
            }
        }
    }
}
