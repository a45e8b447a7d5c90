//! What a GPU's virtual addresses mean.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use parking_lot::RwLock;
use rangemap::RangeMap;
use rock_emu_isa::{Allocation, BadAccess};

use super::{Buffer, Placement};
use crate::refusal::{Result, require};

#[derive(Clone, Debug)]
pub(crate) struct Mapping {
    /// `None` for shared virtual memory: the process's own pages, at their own addresses.
    pub(crate) buffer: Option<Arc<Buffer>>,
    /// Added to a GPU address, gives the host address.
    pub(crate) shift: u64,
    pub(crate) writable: bool,
}

impl Mapping {
    /// The bytes of `buffer` from `offset` on, at `address`.
    pub(crate) fn of(buffer: &Arc<Buffer>, offset: u64, address: u64, writable: bool) -> Self {
        let shift = (buffer.host() + offset).wrapping_sub(address);
        Self { buffer: Some(buffer.clone()), shift, writable }
    }

    pub(crate) fn shared(writable: bool) -> Self {
        Self { buffer: None, shift: 0, writable }
    }

    fn label(&self) -> &'static str {
        match self.buffer.as_ref().map(|buffer| buffer.placement) {
            None => "shared virtual memory",
            Some(placement) if placement.has(Placement::VRAM) => "a buffer in VRAM",
            Some(_) => "a buffer in host memory",
        }
    }
}

impl PartialEq for Mapping {
    fn eq(&self, other: &Self) -> bool {
        let key = |it: &Self| (it.buffer.as_ref().map(Arc::as_ptr), it.shift, it.writable);
        key(self) == key(other)
    }
}

impl Eq for Mapping {}

#[derive(Debug, Default)]
pub(crate) struct PageTable {
    mappings: RwLock<RangeMap<u64, Mapping>>,
    /// Grows whenever an address loses its meaning.
    generation: AtomicU64,
}

impl PageTable {
    /// Shared virtual memory gives way: the real driver hears of `munmap`, and this one does not.
    pub(crate) fn map(&self, range: Range<u64>, mapping: Mapping) -> Result {
        let mut mappings = self.mappings.write();
        let is_free = mappings.overlapping(&range).all(|(_, it)| it.buffer.is_none());
        require(is_free, "a buffer is mapped at these addresses already")?;
        if mappings.overlaps(&range) {
            self.generation.fetch_add(1, SeqCst);
        }
        mappings.insert(range, mapping);
        Ok(())
    }

    pub(crate) fn unmap(&self, range: Range<u64>) {
        self.mappings.write().remove(range);
        self.generation.fetch_add(1, SeqCst);
    }

    pub(crate) fn has_buffer_in(&self, range: &Range<u64>) -> bool {
        self.mappings.read().overlapping(range).any(|(_, it)| it.buffer.is_some())
    }

    pub(crate) fn find(&self, address: u64) -> Option<(Range<u64>, Mapping)> {
        self.mappings.read().get_key_value(&address).map(|(range, it)| (range.clone(), it.clone()))
    }

    pub(crate) fn generation(&self) -> u64 {
        self.generation.load(SeqCst)
    }

    pub(crate) fn describe(&self, address: u64, size: u64) -> BadAccess {
        let allocation = |(range, mapping): (&Range<u64>, &Mapping)| Allocation {
            address: range.start,
            size: range.end - range.start,
            label: mapping.label().into(),
            freed: false,
        };
        BadAccess::near(address, size, self.mappings.read().iter().map(allocation))
    }
}
