//! Counts of what a dispatch executed.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use rock_emu_timing::{Card, Estimate, Profile};

/// What one or more dispatches executed. All but `waves` stay empty unless
/// [`Launch::statistics`](crate::Launch::statistics) asks for them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    /// Waves started.
    pub waves: u64,
    /// Instructions issued, each counted once for its wave.
    pub instructions: u64,
    /// The same, by mnemonic.
    pub by_mnemonic: BTreeMap<String, u64>,
    /// Cycles that LDS would need with no conflicts: one for each 128 bytes' worth of lanes.
    pub lds_accesses: u64,
    /// Further cycles, because lanes wanted different words from one of the 32 banks.
    pub lds_bank_conflicts: u64,
    /// Of the longest dispatch, if [`Launch::card`](crate::Launch::card) names a card.
    pub modelled: Option<Modelled>,
}

/// What the timing model says of a dispatch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Modelled {
    /// The card that it is for.
    pub card: &'static Card,
    /// Its time, and what bounds that.
    pub estimate: Estimate,
    /// What that is made from.
    pub profile: Arc<Profile>,
}

impl Statistics {
    /// Adds `other`'s counts to these.
    pub fn merge(&mut self, other: &Self) {
        self.waves += other.waves;
        self.lds_accesses += other.lds_accesses;
        self.lds_bank_conflicts += other.lds_bank_conflicts;
        for (mnemonic, count) in &other.by_mnemonic {
            self.count(mnemonic, *count);
        }
        if other.nanoseconds() > self.nanoseconds() {
            self.modelled.clone_from(&other.modelled);
        }
    }

    /// The modelled time, or 0.
    pub fn nanoseconds(&self) -> f64 {
        self.modelled.as_ref().map_or(0.0, |it| it.estimate.nanoseconds)
    }

    pub(crate) fn count(&mut self, mnemonic: &str, count: u64) {
        self.instructions += count;
        match self.by_mnemonic.get_mut(mnemonic) {
            Some(total) => *total += count,
            None => drop(self.by_mnemonic.insert(mnemonic.to_owned(), count)),
        }
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} waves, {} instructions, {} LDS accesses, {} bank conflicts",
            self.waves, self.instructions, self.lds_accesses, self.lds_bank_conflicts
        )?;
        let mut rows: Vec<_> = self.by_mnemonic.iter().collect();
        rows.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        rows.iter().try_for_each(|(mnemonic, count)| write!(f, "\n{count:>14}  {mnemonic}"))
    }
}

/// The launches and statistics of a whole program, by kernel.
#[derive(Debug, Default)]
pub struct Tally(BTreeMap<String, (u64, f64, Statistics)>);

impl Tally {
    /// Counts one launch.
    pub fn add(&mut self, kernel: &str, statistics: &Statistics) {
        let (launches, nanoseconds, sum) = self.0.entry(kernel.to_owned()).or_default();
        *launches += 1;
        *nanoseconds += statistics.nanoseconds();
        sum.merge(statistics);
    }

    /// A paragraph on each kernel.
    pub fn reports(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(name, (launches, nanoseconds, sum))| {
            let time = sum.modelled.as_ref().map(|Modelled { card, estimate, .. }| {
                let (time, card) = (nanoseconds / 1e3, card.name);
                format!(
                    "{time:.1} us in all, modelled for {card}; the longest launch is {estimate}\n"
                )
            });
            format!(
                "statistics of {name}, over {launches} launch(es):\n{}{sum}",
                time.unwrap_or_default()
            )
        })
    }
}
