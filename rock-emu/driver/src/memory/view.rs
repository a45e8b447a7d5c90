//! Memory as an engine sees it while it works on one packet.

use std::collections::HashMap;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst, fence};

use bytemuck::Pod;
use parking_lot::Mutex;
use rock_emu_isa::{BadAccess, Memory, Window};

use super::{Buffer, PAGE, PageTable, is_mapped};

/// An access that the page table does not allow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Miss {
    pub(crate) address: u64,
    pub(crate) size: u64,
    pub(crate) write: bool,
}

type Result<T = ()> = std::result::Result<T, Miss>;

/// Keeps each buffer that it has touched alive, whatever the process frees meanwhile.
#[derive(Debug)]
pub(crate) struct View<'a> {
    table: &'a PageTable,
    held: Mutex<HashMap<usize, Arc<Buffer>>>,
}

// SAFETY: a window is a buffer, which is held, or pages of the process, which were mapped when the
// window was made. To unmap those while the GPU uses them is the process's own error.
unsafe impl Memory for View<'_> {
    fn window(&self, address: u64) -> Option<Window> {
        let (mut range, mapping) = self.table.find(address)?;
        if let Some(buffer) = mapping.buffer {
            self.held.lock().insert(Arc::as_ptr(&buffer) as usize, buffer);
        } else {
            // The process may have unmapped a part since. Halve the range until it is whole.
            while !is_mapped(range.start, range.end - range.start) {
                let middle = range.start + (range.end - range.start) / PAGE / 2 * PAGE;
                if middle == range.start {
                    return None;
                }
                *(if address < middle { &mut range.end } else { &mut range.start }) = middle;
            }
        }
        let host = range.start.wrapping_add(mapping.shift);
        Some(Window { range, host, writable: mapping.writable })
    }

    fn describe(&self, address: u64, size: u64) -> BadAccess {
        self.table.describe(address, size)
    }

    fn generation(&self) -> u64 {
        self.table.generation()
    }
}

impl<'a> View<'a> {
    pub(crate) fn new(table: &'a PageTable) -> Self {
        Self { table, held: Mutex::default() }
    }

    /// The host address of `address`, and how many of the `size` bytes from there are contiguous.
    fn run(&self, address: u64, size: u64, write: bool) -> Result<(*mut u8, u64)> {
        let window = self.window(address).filter(|window| window.writable || !write);
        let window = window.ok_or(Miss { address, size, write })?;
        Ok((window.host_address(address) as *mut u8, size.min(window.range.end - address)))
    }

    /// Calls `visit` with the host address, the offset and the length of each contiguous part.
    fn parts(
        &self,
        address: u64,
        size: u64,
        write: bool,
        mut visit: impl FnMut(*mut u8, u64, u64) -> Result,
    ) -> Result {
        let mut done = 0;
        while done < size {
            let (host, length) = self.run(address.wrapping_add(done), size - done, write)?;
            visit(host, done, length)?;
            done += length;
        }
        fence(SeqCst);
        Ok(())
    }

    pub(crate) fn read_into(&self, address: u64, bytes: &mut [u8]) -> Result {
        self.parts(address, bytes.len() as u64, false, |host, at, length| {
            // SAFETY: both have `length` bytes from there on.
            unsafe { ptr::copy(host, bytes.as_mut_ptr().add(at as usize), length as usize) };
            Ok(())
        })
    }

    pub(crate) fn read<T: Pod>(&self, address: u64) -> Result<T> {
        let mut value = T::zeroed();
        self.read_into(address, bytemuck::bytes_of_mut(&mut value)).map(|()| value)
    }

    pub(crate) fn write(&self, address: u64, bytes: &[u8]) -> Result {
        self.parts(address, bytes.len() as u64, true, |host, at, length| {
            // SAFETY: both have `length` bytes from there on.
            unsafe { ptr::copy(bytes.as_ptr().add(at as usize), host, length as usize) };
            Ok(())
        })
    }

    pub(crate) fn copy(&self, from: u64, to: u64, size: u64) -> Result {
        self.parts(from, size, false, |source, outer, length| {
            self.parts(to.wrapping_add(outer), length, true, |target, inner, length| {
                // SAFETY: both have `length` bytes from there on.
                unsafe { ptr::copy(source.add(inner as usize), target, length as usize) };
                Ok(())
            })
        })
    }

    /// As in hardware, the low bits of the address are ignored.
    fn aligned<T>(&self, address: u64) -> Result<*mut T> {
        let size = size_of::<T>() as u64;
        Ok(self.run(address - address % size, size, true)?.0.cast())
    }

    pub(crate) fn atomic16(&self, address: u64) -> Result<&AtomicU16> {
        // SAFETY: the address is aligned, so its page holds the value, and `self` holds the page.
        Ok(unsafe { AtomicU16::from_ptr(self.aligned(address)?) })
    }

    pub(crate) fn atomic32(&self, address: u64) -> Result<&AtomicU32> {
        // SAFETY: as in `atomic16`.
        Ok(unsafe { AtomicU32::from_ptr(self.aligned(address)?) })
    }

    pub(crate) fn atomic64(&self, address: u64) -> Result<&AtomicU64> {
        // SAFETY: as in `atomic16`.
        Ok(unsafe { AtomicU64::from_ptr(self.aligned(address)?) })
    }
}
