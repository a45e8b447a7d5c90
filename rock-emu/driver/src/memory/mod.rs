//! Buffers, the page tables that map them, and an engine's access through one.

mod buffer;
mod table;
mod view;

pub(crate) use buffer::{Buffer, Heap, Placement};
pub(crate) use table::{Mapping, PageTable};
pub(crate) use view::{Miss, View};

pub(crate) const PAGE: u64 = 4096;

/// Whether the process has mapped each of these bytes.
pub(crate) fn is_mapped(address: u64, bytes: u64) -> bool {
    let start = address - address % PAGE;
    bytes == 0
        || address.checked_add(bytes).is_some_and(|end| {
            // SAFETY: with this flag the call only looks the range up.
            unsafe { libc::msync(start as *mut _, (end - start) as usize, libc::MS_ASYNC) == 0 }
        })
}
