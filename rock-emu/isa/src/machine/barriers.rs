//! The state of a grid's barriers.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A dispatch's barriers, by resource number.
#[derive(Debug, Default)]
pub(crate) struct GridBarriers(Mutex<BTreeMap<u32, Barrier>>);

#[derive(Debug, Default)]
pub(crate) struct Barrier {
    pub(crate) waiting: u32,
    pub(crate) rounds: u32,
}

impl GridBarriers {
    pub(crate) fn lock(&self) -> MutexGuard<'_, BTreeMap<u32, Barrier>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
