//! The basic blocks of the code that is counted, and the modelled times of its launches.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rock_emu_timing::{Block, Card, Estimate, Profile};

use crate::Statistics;

#[derive(Debug, Default)]
pub(crate) struct Ledger(Mutex<Entries>);

#[derive(Debug, Default)]
struct Entries {
    /// Each with the counts of its mnemonics.
    blocks: Vec<(Arc<Block>, BTreeMap<String, u64>)>,
    /// By the hash of a profile. Most launches repeat an earlier one.
    estimates: HashMap<u64, Estimate>,
}

impl Ledger {
    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the new block's number.
    pub(super) fn add<'a>(
        &self,
        lines: Vec<String>,
        mnemonics: impl Iterator<Item = &'a str>,
    ) -> usize {
        let mut counts = BTreeMap::new();
        mnemonics.for_each(|mnemonic| *counts.entry(mnemonic.to_owned()).or_default() += 1);
        let blocks = &mut self.lock().blocks;
        blocks.push((Arc::new(Block::new(lines)), counts));
        blocks.len() - 1
    }

    pub(super) fn block(&self, number: u32) -> Arc<Block> {
        self.lock().blocks[number as usize].0.clone()
    }

    /// Adds the instructions of blocks that ran so many times each.
    pub(super) fn count(&self, runs: &[u64], statistics: &mut Statistics) {
        let entries = self.lock();
        for ((_, counts), runs) in entries.blocks.iter().zip(runs).filter(|it| *it.1 > 0) {
            for (mnemonic, count) in counts {
                statistics.count(mnemonic, runs * count);
            }
        }
    }

    pub(super) fn estimate(&self, profile: &Profile, card: &Card) -> Estimate {
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one((card.name, profile));
        *self.lock().estimates.entry(key).or_insert_with(|| profile.estimate(card))
    }
}
