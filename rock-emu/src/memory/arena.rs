//! The address range that every allocation comes from.
//!
//! Blocks are handed out in rising order with a gap after each, and an address returns only when
//! the whole range has been gone through. So an overrun or a stale pointer hits no other block.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::{Arc, Mutex, OnceLock};
use std::{iter, ptr, slice};

use rock_emu_isa::POISON;

use crate::lock;

const PAGE: usize = 4096;
/// What one page table maps.
const TABLE: usize = 2 << 20;
/// A block of this size or more is poisoned by mapping, which costs nothing until it is touched.
const LARGE: usize = 256 << 10;
const POISON_FILE_BYTES: usize = 4 << 20;
const READ_WRITE: i32 = libc::PROT_READ | libc::PROT_WRITE;
const ANONYMOUS: i32 = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;

pub(super) struct Arena {
    start: usize,
    size: usize,
    ledger: Mutex<Ledger>,
    poison: OnceLock<Option<File>>,
}

#[derive(Default)]
struct Ledger {
    /// The offset where the search for room goes on.
    next: usize,
    /// The start and end of each block, with its gap.
    taken: BTreeMap<usize, usize>,
}

impl Ledger {
    fn take(&mut self, length: usize, arena: usize) -> Option<usize> {
        let start =
            [self.next, PAGE].into_iter().find_map(|from| self.room(from, length, arena))?;
        self.next = start + length;
        self.taken.insert(start, self.next);
        Some(start)
    }

    /// Frees a block. Returns all the free room around it, as offsets.
    fn give_back(&mut self, start: usize, arena: usize) -> Range<usize> {
        self.taken.remove(&start);
        let before = self.taken.range(..start).next_back().map_or(0, |(_, &end)| end);
        before..self.taken.range(start..).next().map_or(arena, |(&next, _)| next)
    }

    fn room(&self, from: usize, length: usize, arena: usize) -> Option<usize> {
        let mut start = from.max(PAGE);
        for (&taken, &end) in self.taken.range(start..) {
            if taken - start >= length {
                break;
            }
            start = end;
        }
        (arena - start >= length).then_some(start)
    }
}

impl Arena {
    /// Reserves 256 GiB of addresses, or as many as the process's limits allow.
    pub(super) fn reserve() -> Option<Arc<Self>> {
        iter::successors(Some(256 << 30), |size| Some(size / 4))
            .take_while(|&size| size >= 64 << 20)
            .find_map(Self::of_size)
    }

    fn of_size(size: usize) -> Option<Arc<Self>> {
        // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), size, READ_WRITE, ANONYMOUS, -1, 0) };
        if start == libc::MAP_FAILED {
            return None;
        }
        // SAFETY: the advice only keeps the range out of core files.
        unsafe { libc::madvise(start, size, libc::MADV_DONTDUMP) };
        let (ledger, poison) = Default::default();
        Some(Arc::new(Self { start: start as usize, size, ledger, poison }))
    }

    pub(super) fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.start) < self.size
    }

    pub(super) fn allocate(self: &Arc<Self>, size: usize) -> Option<Block> {
        let pages = size.checked_next_multiple_of(PAGE)?;
        let offset = lock(&self.ledger).take(pages.checked_add(PAGE)?, self.size)?;
        Some(Block { arena: Arc::clone(self), start: self.start + offset, size: pages })
    }

    fn poison_file(&self) -> Option<&File> {
        let create = || {
            // SAFETY: the name is a C string.
            let fd = unsafe { libc::memfd_create(c"rock-emu poison".as_ptr(), libc::MFD_CLOEXEC) };
            // SAFETY: the descriptor is new, and nothing else owns it.
            let mut file = (fd >= 0).then(|| unsafe { File::from_raw_fd(fd) })?;
            file.write_all(&POISON.to_ne_bytes().repeat(POISON_FILE_BYTES / 4)).ok()?;
            Some(file)
        };
        self.poison.get_or_init(create).as_ref()
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: the mapping is this arena's, and every block holds the arena alive.
        unsafe { libc::munmap(self.start as *mut _, self.size) };
    }
}

/// Whole pages of the arena, reserved until this is dropped.
pub(crate) struct Block {
    arena: Arc<Arena>,
    pub(super) start: usize,
    size: usize,
}

impl Block {
    /// Fills the block with a pattern that is a NaN in every floating-point type.
    pub(super) fn poison(&self) {
        let file = if self.size >= LARGE { self.arena.poison_file() } else { None };
        for offset in (0..self.size).step_by(POISON_FILE_BYTES) {
            let (start, size) = (self.start + offset, POISON_FILE_BYTES.min(self.size - offset));
            let flags = libc::MAP_PRIVATE | libc::MAP_FIXED | libc::MAP_NORESERVE;
            let map = |file: &File| {
                // SAFETY: it replaces pages of this block, which no reference points into.
                unsafe { libc::mmap(start as *mut _, size, READ_WRITE, flags, file.as_raw_fd(), 0) }
            };
            if file.map(map).is_none_or(|mapped| mapped == libc::MAP_FAILED) {
                // SAFETY: the pages are mapped and aligned, and not yet visible to any device.
                unsafe { slice::from_raw_parts_mut(start as *mut u32, size / 4) }.fill(POISON);
            }
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let (arena, mut ledger) = (&self.arena, lock(&self.arena.ledger));
        let free = ledger.give_back(self.start - arena.start, arena.size);
        // Linux frees a page table only when all that it maps is replaced at once. Addresses keep
        // rising, so those left behind would add up to 512 MiB.
        let start = (self.start / TABLE * TABLE).max(arena.start + free.start);
        let end = (self.start + self.size).next_multiple_of(TABLE).min(arena.start + free.end);
        let (start, size) = (start as *mut libc::c_void, end - start);
        // SAFETY: fresh pages replace this block's own, which gives the memory back to the system,
        // and some that no block has or can get while the ledger is locked.
        unsafe {
            libc::mmap(start, size, READ_WRITE, ANONYMOUS | libc::MAP_FIXED, -1, 0);
            // The same advice as the neighbours have lets the kernel merge the mappings again.
            libc::madvise(start, size, libc::MADV_DONTDUMP);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_freed_address_returns_only_after_all_others() {
        let arena = Arena::of_size(9 * PAGE).unwrap();
        let starts: Vec<_> =
            (0..5).map(|_| (arena.allocate(1).unwrap().start - arena.start) / PAGE).collect();
        assert_eq!(starts, [1, 3, 5, 7, 1]);
        assert!(arena.allocate(8 * PAGE).is_none() && arena.allocate(usize::MAX).is_none());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::with_cases(64)
        })]

        #[test]
        fn live_blocks_never_touch(steps in prop::collection::vec((1..9 * PAGE, 0..12usize), 80)) {
            let arena = Arena::of_size(64 * PAGE).unwrap();
            let mut live = Vec::<Block>::new();
            for (size, victim) in steps {
                if victim < live.len() {
                    live.swap_remove(victim);
                }
                let Some(new) = arena.allocate(size) else { continue };
                prop_assert!(new.size >= size && arena.contains(new.start + new.size));
                for old in &live {
                    prop_assert!(old.start + old.size < new.start || new.start + new.size < old.start);
                }
                new.poison();
                live.push(new);
                for block in &live {
                    // SAFETY: both words lie in a live block.
                    let ends = [block.start, block.start + block.size - 4].map(|at| unsafe { *(at as *const u32) });
                    prop_assert_eq!(ends, [POISON; 2]);
                }
            }
        }
    }
}
