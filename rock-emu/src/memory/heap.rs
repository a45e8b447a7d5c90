//! The memory that a kernel's `malloc` asks the host for.
//!
//! A running kernel must not wait for the table of allocations, whose holder may be waiting for
//! that kernel. So the heap keeps its own list of changes, which the table takes over afterwards.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rock_emu_isa::AddressSpace;

use super::arena::{Arena, Block};
use super::{Kind, Memory, Region};
use crate::error::{Result, print};

/// The device library cuts small objects from slabs of this size, and finds an object's slab by
/// rounding its address down.
const SLAB: usize = 2 << 20;

pub(crate) struct Heap {
    device: usize,
    arena: Arc<Arena>,
    space: AddressSpace,
    /// The bytes that the device has left.
    room: usize,
    /// The size and pages of each allocation that the table does not know yet.
    granted: BTreeMap<usize, (usize, Block)>,
    /// Those of them that were freed again, by size. They stay mapped meanwhile, so they are reused.
    spare: HashMap<usize, Vec<usize>>,
    /// Addresses that were freed, and that the table should know.
    freed: Vec<usize>,
}

impl Heap {
    pub(crate) fn allocate(&mut self, size: usize) -> Option<usize> {
        if let Some(start) = self.spare.get_mut(&size).and_then(Vec::pop) {
            return Some(start);
        }
        let room = self.room.checked_sub(size).filter(|_| size > 0)?;
        let alignment = if size == SLAB { SLAB } else { 1 };
        let block = self.arena.allocate(size + alignment - 1)?;
        block.poison();
        let start = block.start.next_multiple_of(alignment);
        // SAFETY: the block is kept here, and then by the table, until its range is retired.
        unsafe { self.space.register(start as u64, size as u64, Kind::Heap.name()) }.ok()?;
        self.granted.insert(start, (size, block));
        self.room = room;
        Some(start)
    }

    pub(crate) fn free(&mut self, start: usize) {
        match self.granted.get(&start) {
            Some((size, _)) => self.spare.entry(*size).or_default().push(start),
            None => self.freed.push(start),
        }
    }
}

impl Memory {
    pub(crate) fn heap(&mut self, device: usize) -> Result<Heap> {
        let (granted, spare, freed) = Default::default();
        let (arena, space) = (Arc::clone(self.arena()?), self.space(device));
        Ok(Heap { device, arena, space, room: 0, granted, spare, freed })
    }

    /// Takes over what `heap` has allocated, and returns the addresses that it has freed.
    pub(crate) fn adopt(&mut self, heap: &mut Heap) -> Vec<usize> {
        for (start, (size, block)) in std::mem::take(&mut heap.granted) {
            let region = self.describe(Kind::Heap, heap.device, start, size);
            let region = Region { block: Some(Arc::new(block)), ..region };
            self.account(&region, usize::saturating_add);
            self.regions.insert(start, region);
        }
        heap.room = self.available(heap.device);
        heap.spare.drain().flat_map(|(_, starts)| starts).chain(heap.freed.drain(..)).collect()
    }

    pub(crate) fn release_from_heap(&mut self, start: usize) {
        if self.regions.get(&start).is_some_and(|region| region.kind == Kind::Heap) {
            self.release(start);
        } else {
            print(format_args!("a kernel freed {start:#x} twice, or its malloc never returned it"));
        }
    }
}
