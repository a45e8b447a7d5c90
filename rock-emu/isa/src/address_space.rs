//! The memory that kernels may touch. Device addresses are host addresses.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use crate::allocation::{Allocation, BadAccess};
use crate::{Error, Memory, Window};

/// How many retired allocations are remembered, to name them when one is used after its free.
const REMEMBERED: usize = 4096;

/// The allocations that kernels may read and write. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct AddressSpace(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    allocations: RwLock<Allocations>,
    /// Read-locked by each running dispatch, which may therefore cache the ranges it has found.
    running: RwLock<()>,
}

#[derive(Debug, Default)]
struct Allocations {
    live: BTreeMap<u64, Allocation>,
    /// Oldest first. Some may have been used again since.
    freed: VecDeque<Allocation>,
}

impl Allocations {
    fn at_or_before(&self, address: u64) -> Option<&Allocation> {
        self.live.range(..=address).next_back().map(|(_, allocation)| allocation)
    }

    fn live_in(&self, other: &Allocation) -> Option<&Allocation> {
        let last = other.address.saturating_add(other.size.saturating_sub(1));
        self.at_or_before(last).filter(|live| live.overlaps(other))
    }

    /// The closest freed allocation, of those whose addresses have not been used again.
    fn nearest_freed(&self, address: u64) -> Option<&Allocation> {
        let mut all: Vec<_> = self.freed.iter().enumerate().collect();
        all.sort_by_key(|(_, freed)| freed.distance(address));
        let is_last_use = |&(index, freed): &(usize, &Allocation)| {
            self.live_in(freed).is_none()
                && !self.freed.range(index + 1..).any(|later| later.overlaps(freed))
        };
        all.into_iter().find(is_last_use).map(|(_, freed)| freed)
    }
}

impl AddressSpace {
    /// A space with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets kernels use `size` bytes at `address`.
    ///
    /// Leave a gap between allocations: an overrun that lands in a neighbour is a valid access.
    ///
    /// # Safety
    ///
    /// The range must be valid for reads and writes until [`retire`](Self::retire) returns, and no
    /// reference to it may be in use while a kernel runs.
    pub unsafe fn register(
        &self,
        address: u64,
        size: u64,
        label: impl Into<Arc<str>>,
    ) -> Result<(), Error> {
        let mut all = self.0.allocations.write().unwrap_or_else(PoisonError::into_inner);
        let new = Allocation { address, size, label: label.into(), freed: false };
        if let Some(other) = all.live_in(&new) {
            return Err(Error::Overlap { address, size, other: other.clone() });
        }
        all.live.insert(address, new);
        Ok(())
    }

    /// Withdraws the allocation that starts at `address`, once running dispatches have ended.
    pub fn retire(&self, address: u64) -> Option<Allocation> {
        let _idle = self.0.running.write().unwrap_or_else(PoisonError::into_inner);
        let mut all = self.0.allocations.write().unwrap_or_else(PoisonError::into_inner);
        let allocation = Allocation { freed: true, ..all.live.remove(&address)? };
        if all.freed.len() == REMEMBERED {
            all.freed.pop_front();
        }
        all.freed.push_back(allocation.clone());
        Some(allocation)
    }

    /// The live allocation that holds `address`.
    pub fn find(&self, address: u64) -> Option<Allocation> {
        self.read().at_or_before(address).filter(|found| found.range().contains(&address)).cloned()
    }

    /// Checks that one live allocation holds all `size` bytes at `address`.
    pub fn check(&self, address: u64, size: u64) -> Result<(), BadAccess> {
        match self.range_at(address) {
            Some(range) if size <= range.end - address => Ok(()),
            _ if size == 0 => Ok(()),
            _ => Err(self.describe(address, size)),
        }
    }

    fn range_at(&self, address: u64) -> Option<Range<u64>> {
        self.read().at_or_before(address).map(Allocation::range).filter(|it| it.contains(&address))
    }

    /// Keeps every allocation live for as long as the guard is held.
    pub(crate) fn pin(&self) -> RwLockReadGuard<'_, ()> {
        self.0.running.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self) -> RwLockReadGuard<'_, Allocations> {
        self.0.allocations.read().unwrap_or_else(PoisonError::into_inner)
    }
}

// SAFETY: `register`'s caller vouches for a range until it is retired, which waits for dispatches.
unsafe impl Memory for AddressSpace {
    fn window(&self, address: u64) -> Option<Window> {
        self.range_at(address).map(Window::identity)
    }

    fn describe(&self, address: u64, size: u64) -> BadAccess {
        let all = self.read();
        let after = all.live.range(address..).next().map(|(_, allocation)| allocation);
        let candidates =
            all.at_or_before(address).into_iter().chain(after).chain(all.nearest_freed(address));
        BadAccess::near(address, size, candidates.cloned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn space(ranges: &[(u64, u64)]) -> AddressSpace {
        let space = AddressSpace::new();
        for &(address, size) in ranges {
            // SAFETY: no kernel runs in this space, so the range is never touched.
            unsafe { space.register(address, size, "buffer") }.unwrap();
        }
        space
    }

    #[test]
    fn reports_place_an_access_relative_to_the_nearest_allocation() {
        let space = space(&[(0x1000, 16), (0x2000, 16)]);
        let report = |address, size| space.check(address, size).unwrap_err().to_string();
        assert_eq!(space.check(0x100c, 4), Ok(()));
        assert!(
            report(0x1010, 4).ends_with("0 bytes after the end of buffer (16 bytes at 0x1000)")
        );
        assert!(report(0x100e, 4).contains("of which 2 lie after the end"));
        assert!(report(0x1ffc, 4).ends_with("4 bytes before buffer (16 bytes at 0x2000)"));
        assert!(report(0x1000, u64::MAX).contains("lie after the end"));
        space.retire(0x2000);
        assert!(report(0x2004, 4).ends_with("4 bytes into buffer (16 bytes at 0x2000, freed)"));
    }

    #[test]
    fn a_freed_allocation_is_not_named_once_its_addresses_are_used_again() {
        let space = space(&[(0x1000, 0x100)]);
        let nearest = || space.check(0x1080, 4).unwrap_err().nearest.unwrap().size;
        space.retire(0x1000);
        assert_eq!(nearest(), 0x100);
        // SAFETY: as above.
        unsafe { space.register(0x1010, 16, "later") }.unwrap();
        assert_eq!(nearest(), 16);
        space.retire(0x1010);
        assert_eq!(nearest(), 16);
    }

    #[test]
    fn only_overlapping_ranges_are_refused() {
        let space = space(&[(0x1000, 16), (0x1010, 16), (0xff0, 16)]);
        for (address, size) in [(0x101f, 4), (0xf00, 0x1000), (0x1000, 0), (0xfef, 2)] {
            // SAFETY: as above.
            let result = unsafe { space.register(address, size, "other") };
            assert!(matches!(result, Err(Error::Overlap { .. })), "{address:#x}");
        }
    }
}
