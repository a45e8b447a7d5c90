//! The buffers that a process has allocated through KFD.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::gpu::Gpu;
use crate::memory::{Buffer, PAGE, Placement};
use crate::refusal::{Refusal, Result};

/// `KFD_MMAP_TYPE_*`: the top of an offset into `/dev/kfd`. The GPU's ID follows from bit 46.
const DOORBELL_OFFSET: u64 = 3 << 62;

pub(crate) const MMIO_OFFSET: u64 = 0;

#[derive(Debug)]
pub(crate) struct Allocation {
    pub(crate) buffer: Arc<Buffer>,
    /// Its GPU addresses. They start at 0 if it has none.
    pub(crate) range: Range<u64>,
    pub(crate) flags: u32,
    /// The indices of the GPUs on which it is mapped.
    pub(crate) mapped: BTreeSet<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Allocations {
    pub(crate) by_handle: BTreeMap<u64, Allocation>,
    made: u32,
    /// Doorbells and registers, by their offsets into `/dev/kfd`.
    pages: BTreeMap<u64, Arc<Buffer>>,
}

impl Allocations {
    pub(crate) fn get(&mut self, handle: u64) -> Result<&mut Allocation> {
        let allocation = self.by_handle.get_mut(&handle);
        allocation.ok_or_else(|| Refusal::invalid(format!("no buffer has the handle {handle:#x}")))
    }

    pub(crate) fn add(
        &mut self,
        gpu_id: u32,
        buffer: Arc<Buffer>,
        range: Range<u64>,
        flags: u32,
    ) -> u64 {
        self.made = self.made.wrapping_add(1);
        let handle = u64::from(gpu_id) << 32 | u64::from(self.made);
        self.by_handle.insert(handle, Allocation { buffer, range, flags, mapped: BTreeSet::new() });
        handle
    }

    pub(crate) fn buffer(&mut self, handle: u64) -> Result<Arc<Buffer>> {
        Ok(self.get(handle)?.buffer.clone())
    }

    /// The buffer that lies at `offset` in the render node of `gpu`.
    pub(crate) fn at_offset(&mut self, gpu: &Gpu, offset: u64) -> Result<Arc<Buffer>> {
        self.buffer(u64::from(gpu.card.gpu_id()) << 32 | (offset / PAGE) & 0xffff_ffff)
    }

    /// The doorbells or registers that lie at `offset` in `/dev/kfd`.
    pub(crate) fn page_at(&self, offset: u64) -> Result<Arc<Buffer>> {
        self.pages
            .get(&offset)
            .cloned()
            .ok_or_else(|| Refusal::invalid("nothing lies at this offset"))
    }

    /// The process's doorbells on `gpu`, and their offset.
    pub(crate) fn doorbells(&mut self, gpu: &Gpu) -> Result<(Arc<Buffer>, u64)> {
        self.page(gpu, DOORBELL_OFFSET, Placement::DOORBELL, 1024 * gpu.card.doorbell_bytes())
    }

    pub(crate) fn page(
        &mut self,
        gpu: &Gpu,
        kind: u64,
        flags: u32,
        size: u64,
    ) -> Result<(Arc<Buffer>, u64)> {
        let offset = kind | u64::from(gpu.card.gpu_id()) << 46;
        if let Entry::Vacant(page) = self.pages.entry(offset) {
            page.insert(Buffer::new(size, Placement { card: gpu.card.index, flags }, None)?);
        }
        Ok((self.page_at(offset)?, offset))
    }
}
