//! Allocations and refused accesses, as reports describe them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A registered range of memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// Its first byte.
    pub address: u64,
    /// Its length in bytes.
    pub size: u64,
    /// What reports call it.
    pub label: Arc<str>,
    /// Whether it has been retired.
    pub freed: bool,
}

impl Allocation {
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let (first, second) =
            if self.address <= other.address { (self, other) } else { (other, self) };
        first.address == second.address || first.range().end > second.address
    }

    pub(crate) fn range(&self) -> Range<u64> {
        self.address..self.address.saturating_add(self.size)
    }

    /// Zero inside, and one for the bytes just before and just after.
    pub(crate) fn distance(&self, address: u64) -> u64 {
        match address.checked_sub(self.range().end) {
            Some(past) => past.saturating_add(1),
            None => self.address.saturating_sub(address),
        }
    }
}

impl fmt::Display for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let freed = if self.freed { ", freed" } else { "" };
        write!(f, "{} ({} bytes at {:#x}{freed})", self.label, self.size, self.address)
    }
}

/// An access that no live allocation holds whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadAccess {
    /// Its first byte.
    pub address: u64,
    /// Its length in bytes.
    pub size: u64,
    /// The closest allocation, live or freed.
    pub nearest: Option<Allocation>,
}

impl BadAccess {
    /// An access, placed relative to the closest of `candidates`.
    pub fn near(address: u64, size: u64, candidates: impl Iterator<Item = Allocation>) -> Self {
        Self { address, size, nearest: candidates.min_by_key(|it| it.distance(address)) }
    }
}

impl fmt::Display for BadAccess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes at {:#x}, ", self.size, self.address)?;
        let Some(nearest) = &self.nearest else {
            return f.write_str("with nothing allocated");
        };
        let Range { start, end } = nearest.range();
        if self.address < start {
            write!(f, "{} bytes before {nearest}", start - self.address)
        } else if self.address >= end {
            write!(f, "{} bytes after the end of {nearest}", self.address - end)
        } else if nearest.freed {
            write!(f, "{} bytes into {nearest}", self.address - start)
        } else if self.size <= end - self.address {
            write!(f, "{} bytes into {nearest}, which is read-only", self.address - start)
        } else {
            let excess = self.size.saturating_sub(end - self.address);
            write!(f, "of which {excess} lie after the end of {nearest}")
        }
    }
}

impl std::error::Error for BadAccess {}
