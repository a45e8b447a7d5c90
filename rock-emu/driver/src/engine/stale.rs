//! The stale caches that have been reported of gfx803, made on request.
//!
//! Its command processor ignores the fences of AQL packets. Here, one line of each buffer that a
//! kernel changes keeps its old bytes for all readers, until a PM4 packet flushes the L2 cache.

use std::ops::Range;
use std::sync::Arc;
use std::{ptr, slice};

use parking_lot::Mutex;

use super::Context;
use super::dispatch::Dispatch;
use super::stop::Result;
use crate::memory::{Buffer, Placement, View};

const LINE: usize = 64;
/// Where a kernel descriptor has the size of the kernel's arguments.
const ARGUMENT_BYTES: u64 = 8;

/// Bytes of VRAM, as they were at some time.
#[derive(Debug)]
pub(super) struct Snapshot {
    /// Keeps `host` valid.
    buffer: Arc<Buffer>,
    address: u64,
    host: u64,
    bytes: Vec<u8>,
}

impl Snapshot {
    fn now(&self) -> &[u8] {
        // SAFETY: the bytes lie in `buffer`. Work that writes them meanwhile races on a card too.
        unsafe { slice::from_raw_parts(self.host as *const u8, self.bytes.len()) }
    }

    fn write(&self, bytes: &[u8]) {
        // SAFETY: as in `now`.
        unsafe {
            ptr::copy(bytes.as_ptr(), self.host as *mut u8, bytes.len().min(self.bytes.len()))
        }
    }
}

/// Each line as it was, and what the cache holds in its place.
#[derive(Debug, Default)]
pub(crate) struct StaleLines(Mutex<Vec<(Snapshot, Vec<u8>)>>);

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

    /// Takes back the last line that has changed in each snapshot.
    pub(super) fn hold(&self, snapshots: &[Snapshot]) {
        for before in snapshots {
            let mut lines = before.bytes.chunks(LINE).zip(before.now().chunks(LINE)).enumerate();
            let Some((index, (old, new))) = lines.rfind(|(_, (old, new))| old != new) else {
                continue;
            };
            let (offset, new) = ((index * LINE) as u64, new.to_vec());
            let (address, host) = (before.address + offset, before.host + offset);
            let line =
                Snapshot { buffer: before.buffer.clone(), address, host, bytes: old.to_vec() };
            line.write(old);
            self.0.lock().push((line, new));
        }
    }

    /// Writes back the lines in `range`, unless they have been overwritten since.
    pub(super) fn flush(&self, range: &Range<u64>) {
        let lines: Vec<_> =
            self.0.lock().extract_if(.., |it| range.contains(&it.0.address)).collect();
        for (line, cached) in lines.iter().rev().filter(|(line, _)| line.now() == line.bytes) {
            line.write(cached);
        }
    }

    /// Forgets the lines of memory that is no longer mapped.
    pub(crate) fn forget(&self, range: &Range<u64>) {
        self.0.lock().retain(|it| !range.contains(&it.0.address));
    }
}
