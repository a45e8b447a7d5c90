//! What a miss in the vector cache costs, given how much of the launch's data each level holds.
//!
//! Caches are taken to be warm, as when a launch is repeated: data that fits a level is found there.

use crate::card::Card;
use crate::profile::Profile;
use crate::recorder::PIECE;

/// The way from a unit to L2 and beyond, in cycles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub latency: f64,
    /// For each piece, when all units that have work ask at once.
    pub per_piece: f64,
    /// Whether it is the memory behind L2 that sets that.
    pub is_memory_bound: bool,
}

impl Link {
    /// `resident` is the number of workgroups on the whole card.
    pub(crate) fn new(card: &Card, profile: &Profile, resident: u64) -> Self {
        let all = beyond(profile, 0, resident).0.max(1.0);
        let share =
            |bytes: u32, unit: u64| beyond(profile, u64::from(bytes) * unit, resident).1 / all;
        let [l2, infinity_cache] =
            [share(card.l2[0], 1 << 10), share(card.infinity_cache[0], 1 << 20)];
        let units = profile.workgroups.min(card.units.into()) as f64;
        let per_byte = |share: f64, rate: u32| match rate {
            0 => 0.0,
            _ => units * share * card.clock() / (f64::from(rate) * card.fit.memory_bandwidth),
        };
        let near = (units / (f64::from(card.l2[1]) * card.fit.l2_bandwidth))
            .max(1.0 / (PIECE as f64 * card.architecture.halves as f64));
        let far =
            per_byte(l2, card.infinity_cache[1]).max(per_byte(l2.min(infinity_cache), card.memory));
        // Workgroups that share a line ask for it at about the same time, so all of them wait.
        let latency = card.fit.l2_latency + if l2 > 0.0 { card.fit.memory_latency } else { 0.0 };
        Self { latency, per_piece: PIECE as f64 * near.max(far), is_memory_bound: far > near }
    }
}

/// The bytes that the grid asks of L2, and those that a cache of `size` passes on.
fn beyond(profile: &Profile, size: u64, resident: u64) -> (f64, f64) {
    let written = profile.writes.distinct.min(profile.writes.span) as f64;
    // The workgroups that run together are taken to be a square of the grid, and to share along its sides.
    let passes = (profile.workgroups as f64 / resident as f64).max(1.0).sqrt();
    let (mut asked, mut distinct, mut fetched) = (profile.writes.missed as f64, written, written);
    for region in &profile.reads {
        let (unshared, span) = (region.distinct as f64, region.span as f64);
        asked += region.missed as f64;
        distinct += unshared.min(span);
        fetched += unshared.min(if 2 * region.span <= size { span } else { span * passes });
    }
    (asked, if distinct <= size as f64 { 0.0 } else { fetched })
}
