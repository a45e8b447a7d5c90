//! What a GPU's caches hold: decoded kernels, and lines that are stale on request.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::{ptr, slice};

use parking_lot::Mutex;
use rock_emu_isa::PlacedKernel;

use crate::memory::Buffer;

/// By the address of their descriptors.
#[derive(Debug, Default)]
pub(crate) struct Kernels(pub(crate) Mutex<BTreeMap<u64, Arc<PlacedKernel>>>);

impl Kernels {
    pub(crate) fn forget(&self, range: Range<u64>) {
        self.0.lock().extract_if(range, |_, _| true).for_each(drop);
    }
}

const LINE: usize = 64;

/// Bytes of VRAM, as they were at some time.
#[derive(Debug)]
pub(crate) struct Snapshot {
    /// Keeps `host` valid.
    pub(crate) buffer: Arc<Buffer>,
    pub(crate) address: u64,
    pub(crate) host: u64,
    pub(crate) bytes: Vec<u8>,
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
    /// Takes back the last line that has changed in each snapshot.
    pub(crate) fn hold(&self, snapshots: &[Snapshot]) {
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
    pub(crate) fn flush(&self, range: &Range<u64>) {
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
