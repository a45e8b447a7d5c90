//! A card, as one process uses it.

use std::ops::Range;
use std::sync::Arc;

use super::caches::{Kernels, StaleLines};
use super::objects::Objects;
use crate::card::Card;
use crate::memory::{Heap, PageTable};

/// A card, as one process uses it.
#[derive(Debug)]
pub(crate) struct Gpu {
    pub(crate) card: Card,
    pub(crate) table: PageTable,
    pub(crate) vram: Arc<Heap>,
    pub(crate) kernels: Kernels,
    pub(crate) stale: StaleLines,
    pub(crate) gem: Objects,
}

impl Gpu {
    pub(crate) fn unmap(&self, range: Range<u64>) {
        self.table.unmap(range.clone());
        self.stale.forget(&range);
        self.kernels.forget(range);
    }
}
