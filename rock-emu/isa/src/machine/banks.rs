//! Bank conflicts in LDS.

use super::wave::{LANES, active};

const BANKS: u32 = 32;
const REMEMBERED: usize = 64;

/// The accesses of 32 lanes. Their conflicts do not depend on where the first one lies.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pattern {
    pub mask: u32,
    pub size: u8,
    /// From the first active lane's word; 0 for a lane that is not active.
    pub offsets: [u32; LANES],
}

/// The patterns met lately, with their cycles. A kernel has few, and repeats them.
#[derive(Debug, Default)]
pub(crate) struct Banks(Vec<(Pattern, (u32, u32))>);

impl Banks {
    /// The cycles that it would take with no conflicts, and those that it takes.
    #[inline(always)]
    pub(crate) fn cycles(&mut self, pattern: &Pattern) -> (u32, u32) {
        let weighted =
            (1..).step_by(2).zip(pattern.offsets).map(|(weight, it)| it.wrapping_mul(weight));
        let hash = weighted.fold(pattern.mask ^ u32::from(pattern.size), u32::wrapping_add);
        self.0.resize_with(REMEMBERED, Default::default);
        let known = &mut self.0[(hash.wrapping_mul(0x9e37_79b1) >> 16) as usize % REMEMBERED];
        if known.0 != *pattern {
            *known = (pattern.clone(), pattern.cycles());
        }
        known.1
    }
}

impl Pattern {
    /// LDS serves 128 bytes' worth of consecutive lanes at a time, in as many cycles as the busiest
    /// bank has different words to give.
    #[inline(never)]
    fn cycles(&self) -> (u32, u32) {
        let words = u32::from(self.size.div_ceil(4));
        let together = LANES / words.next_power_of_two() as usize;
        let (mut rounds, mut cycles) = (0, 0);
        for first in (0..LANES).step_by(together) {
            let lanes = active(self.mask & u32::MAX >> (LANES - together) << first);
            let (mut wanted, mut count) = ([0; LANES], 0);
            for word in lanes.flat_map(|lane| (0..words).map(move |at| self.offsets[lane] / 4 + at))
            {
                // Sorted by bank. Offsets wrap at 2^32 bytes.
                (wanted[count], count) =
                    ((word % (1 << 30)).rotate_right(BANKS.ilog2()), count + 1);
            }
            wanted[..count].sort_unstable();
            let banks = wanted[..count].chunk_by(|a, b| (a ^ b).leading_zeros() >= BANKS.ilog2());
            let busiest = banks.map(|bank| bank.chunk_by(PartialEq::eq).count() as u32).max();
            (rounds, cycles) = (rounds + u32::from(count > 0), cycles + busiest.unwrap_or(0));
        }
        (rounds, cycles)
    }
}
