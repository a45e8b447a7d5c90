//! The stale caches that have been reported of gfx803, made on request.
//!
//! Its command processor ignores the fences of AQL packets. Here, one line of each buffer that a
//! kernel changes keeps its old bytes for all readers, until a PM4 packet flushes the L2 cache.

use super::Context;
use super::dispatch::Dispatch;
use super::stop::Result;
use crate::memory::{Placement, View};
use crate::process::caches::{Snapshot, StaleLines};

/// Where a kernel descriptor has the size of the kernel's arguments.
const ARGUMENT_BYTES: u64 = 8;

impl StaleLines {
    /// Copies the VRAM that a kernel's arguments point into.
    pub(super) fn watch(
        &self,
        context: &Context<'_>,
        view: &View<'_>,
        it: &Dispatch,
    ) -> Result<Vec<Snapshot>> {
        let size: u32 = view.read(it.kernel + ARGUMENT_BYTES)?;
        let mut words = vec![0u64; size.min(4096) as usize / 8];
        view.read_into(it.arguments, bytemuck::cast_slice_mut(&mut words))?;
        let mut snapshots = Vec::<Snapshot>::new();
        for (range, mapping) in words.into_iter().filter_map(|word| context.gpu.table.find(word)) {
            let buffer = mapping.buffer.filter(|buffer| buffer.placement.has(Placement::VRAM));
            if let Some(buffer) =
                buffer.filter(|_| snapshots.iter().all(|it| it.address != range.start))
            {
                let mut bytes = vec![0; (range.end - range.start) as usize];
                view.read_into(range.start, &mut bytes)?;
                let host = range.start.wrapping_add(mapping.shift);
                snapshots.push(Snapshot { buffer, address: range.start, host, bytes });
            }
        }
        Ok(snapshots)
    }
}
