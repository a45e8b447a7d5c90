//! The table of allocations, and which device may reach which. Device addresses are host addresses.

mod arena;
mod heap;
mod pool;
mod transfer;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use rock_emu_isa::{AddressSpace, Global, Program};

use self::arena::{Arena, Block};
pub(crate) use self::heap::Heap;
pub(crate) use self::pool::Pool;
pub(crate) use self::transfer::{Blocking, Surface, Transfer};
use crate::error::{Error, Result, Status, ensure};
use crate::handle::{Handle, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Device,
    /// Stream-ordered device memory.
    Pooled(Handle<Pool>),
    /// Stream-ordered device memory that a graph allocates each time it runs.
    Graph,
    /// A `__device__` variable, which lies in its module's image.
    Global,
    /// What a kernel's `malloc` took from the host.
    Heap,
    Pinned,
    Managed,
    /// The program's own memory.
    Registered,
}

impl Kind {
    pub(crate) fn is_on_host(self) -> bool {
        matches!(self, Self::Pinned | Self::Managed | Self::Registered)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Device => "device memory",
            Self::Pooled(_) => "stream-ordered memory",
            Self::Graph => "graph memory",
            Self::Global => "a device variable",
            Self::Heap => "memory of device malloc",
            Self::Pinned => "pinned memory",
            Self::Managed => "managed memory",
            Self::Registered => "registered memory",
        }
    }
}

/// One allocation. Its bytes stay mapped for as long as any clone exists.
#[derive(Clone)]
pub(crate) struct Region {
    pub(crate) start: usize,
    pub(crate) size: usize,
    pub(crate) kind: Kind,
    pub(crate) device: usize,
    /// The flags it was allocated with.
    pub(crate) flags: u32,
    /// Counts allocations from 1, so that a report points to the same one in every run.
    pub(crate) serial: usize,
    /// A stream will free it.
    pub(crate) doomed: bool,
    pub(crate) block: Option<Arc<Block>>,
    _image: Option<Program>,
}

impl Region {
    fn label(&self) -> String {
        format!("allocation {}, {} of device {}", self.serial, self.kind.name(), self.device)
    }

    fn takes_device_memory(&self) -> bool {
        self.block.is_some() && !self.kind.is_on_host()
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} bytes at {:#x})", self.label(), self.size, self.start)
    }
}

pub(crate) struct Memory {
    /// Reserved at the first allocation.
    arena: Option<Arc<Arena>>,
    pub(crate) regions: BTreeMap<usize, Region>,
    /// What the kernels of each device may touch.
    spaces: Vec<AddressSpace>,
    /// The first device of a pair may touch the memory of the second.
    peers: BTreeSet<(usize, usize)>,
    pub(crate) pools: Table<Pool>,
    capacity: usize,
    used: Vec<usize>,
    allocations: usize,
}

impl Memory {
    pub(crate) fn new(devices: usize, capacity: usize) -> Self {
        let mut pools = Table::new(Status::hipErrorInvalidValue);
        for device in 0..devices {
            pools.insert(Pool::default_of(device));
        }
        Self {
            arena: None,
            regions: BTreeMap::new(),
            spaces: (0..devices).map(|_| AddressSpace::new()).collect(),
            peers: BTreeSet::new(),
            pools,
            capacity,
            used: vec![0; devices],
            allocations: 0,
        }
    }

    pub(crate) fn space(&self, device: usize) -> AddressSpace {
        self.spaces[device].clone()
    }

    pub(crate) fn available(&self, device: usize) -> usize {
        self.capacity.saturating_sub(self.used[device])
    }

    /// The live allocation that holds `address`.
    pub(crate) fn find(&self, address: usize) -> Option<&Region> {
        let (_, region) = self.regions.range(..=address).next_back()?;
        (address - region.start < region.size).then_some(region)
    }

    /// The allocation that holds all of the range, or `None` if the range is the program's own.
    pub(crate) fn locate(
        &self,
        address: usize,
        size: usize,
    ) -> std::result::Result<Option<&Region>, String> {
        match self.find(address) {
            Some(region) => match size.checked_sub(region.start + region.size - address) {
                None | Some(0) => Ok(Some(region)),
                Some(excess) => Err(format!("ends {excess} bytes past {region}")),
            },
            None if self.arena.as_ref().is_some_and(|arena| arena.contains(address)) => {
                Err(format!("is in no live allocation{}", self.nearest(address)))
            }
            None => Ok(None),
        }
    }

    fn nearest(&self, address: usize) -> String {
        let address = address as u64;
        let distance = |it: &rock_emu_isa::Allocation| {
            it.address.saturating_sub(address).max(address.saturating_sub(it.address + it.size))
        };
        let candidates =
            self.spaces.iter().filter_map(|space| space.check(address, 1).err()?.nearest);
        candidates
            .min_by_key(distance)
            .map_or_else(String::new, |it| format!("; the nearest is {it}"))
    }

    fn arena(&mut self) -> Result<&Arc<Arena>> {
        self.arena = self.arena.take().or_else(Arena::reserve);
        Ok(self.arena.as_ref().ok_or(Status::hipErrorOutOfMemory)?)
    }

    /// Makes a poisoned allocation of at least one byte.
    pub(crate) fn allocate(
        &mut self,
        kind: Kind,
        device: usize,
        size: usize,
        flags: u32,
    ) -> Result<Region> {
        let fits = kind.is_on_host() || size <= self.available(device);
        ensure(fits && self.pool_has_room(kind, size), Status::hipErrorOutOfMemory)?;
        let block = self.arena()?.allocate(size).ok_or(Status::hipErrorOutOfMemory)?;
        let region = self.describe(kind, device, block.start, size);
        let region = Region { flags, block: Some(Arc::new(block)), ..region };
        self.admit(region.clone())?;
        Ok(region)
    }

    /// Lets devices reach the program's own memory.
    ///
    /// # Safety
    ///
    /// The range must stay valid for reads and writes until it is released.
    pub(crate) unsafe fn register(
        &mut self,
        device: usize,
        start: usize,
        size: usize,
        flags: u32,
    ) -> Result {
        let end = start.checked_add(size).ok_or(Status::hipErrorInvalidValue)?;
        let last = self.regions.range(..end).next_back();
        let overlaps = last.is_some_and(|(_, last)| last.start + last.size > start);
        ensure(!overlaps, Status::hipErrorHostMemoryAlreadyRegistered)?;
        self.locate(start, size).map_err(|why| {
            Error::new(
                Status::hipErrorInvalidValue,
                format!("cannot register {start:#x}: it {why}"),
            )
        })?;
        let region = Region { flags, ..self.describe(Kind::Registered, device, start, size) };
        self.admit(region)
    }

    /// Lets copies reach a variable of `program`, within the variable's bounds.
    pub(crate) fn expose(&mut self, device: usize, program: &Program, variable: Global) {
        let (start, size) = (variable.address as usize, variable.size as usize);
        if !self.regions.contains_key(&start) {
            let region = self.describe(Kind::Global, device, start, size);
            self.regions.insert(start, Region { _image: Some(program.clone()), ..region });
        }
    }

    fn describe(&mut self, kind: Kind, device: usize, start: usize, size: usize) -> Region {
        self.allocations += 1;
        let (serial, block, _image) = (self.allocations, None, None);
        Region { start, size, kind, device, flags: 0, serial, doomed: false, block, _image }
    }

    /// Makes an allocation live, with fresh contents if they are the runtime's.
    pub(crate) fn admit(&mut self, region: Region) -> Result {
        // A graph that never frees its memory allocates it again at each launch.
        self.release(region.start);
        if let Some(block) = &region.block {
            block.poison();
        }
        self.account(&region, usize::saturating_add);
        self.regions.insert(region.start, region.clone());
        let shown = (0..self.spaces.len()).try_for_each(|device| self.show(device, &region));
        if shown.is_err() {
            self.release(region.start);
        }
        shown
    }

    /// Ends the life of the allocation that begins at `start`, if there is one.
    pub(crate) fn release(&mut self, start: usize) {
        let Some(region) = self.regions.remove(&start) else { return };
        self.account(&region, usize::saturating_sub);
        if region.kind != Kind::Global {
            for space in &self.spaces {
                space.retire(start as u64);
            }
        }
    }

    /// Frees what the program has allocated on a device.
    pub(crate) fn reset(&mut self, device: usize) {
        let owned = |region: &&Region| region.device == device && region.takes_device_memory();
        for start in self.regions.values().filter(owned).map(|it| it.start).collect::<Vec<_>>() {
            self.release(start);
        }
    }

    fn account(&mut self, region: &Region, change: fn(usize, usize) -> usize) {
        if region.takes_device_memory() {
            self.used[region.device] = change(self.used[region.device], region.size);
        }
        if let Kind::Pooled(pool) = region.kind
            && let Ok(pool) = self.pools.get_mut(pool)
        {
            pool.used = change(pool.used, region.size);
            pool.most_used = pool.most_used.max(pool.used);
        }
    }

    fn may_reach(&self, device: usize, region: &Region) -> bool {
        match region.kind {
            Kind::Pinned | Kind::Managed | Kind::Registered => true,
            _ if region.device == device => true,
            Kind::Pooled(pool) => self.pools.get(pool).is_ok_and(|it| it.guests.contains(&device)),
            _ => self.peers.contains(&(device, region.device)),
        }
    }

    /// For an address that is neither stale nor just out of bounds, why `device` faulted on it.
    pub(crate) fn why_unreachable(&self, device: usize, address: usize) -> Option<String> {
        match self.locate(address, 0).ok()? {
            Some(region) if self.may_reach(device, region) => None,
            Some(region) => Some(format!(
                "the address is in {region}, to which device {device} has no peer access"
            )),
            None => Some("HIP did not allocate this address; is it pageable host memory?".into()),
        }
    }

    /// Brings a device's view of a live region up to date.
    fn show(&self, device: usize, region: &Region) -> Result {
        let (space, start) = (&self.spaces[device], region.start as u64);
        let is_shown = space.find(start).is_some_and(|shown| shown.address == start);
        match (region.kind, self.may_reach(device, region), is_shown) {
            // The program registered the whole image in its own device's space.
            (Kind::Global, ..) | (_, true, true) | (_, false, false) => {}
            (_, true, false) => {
                // SAFETY: the table holds the region, and so its block, until `release` has retired
                // it. For registered memory, the caller of `register` promised as much.
                unsafe { space.register(start, region.size as u64, region.label()) }?
            }
            (_, false, true) => drop(space.retire(start)),
        }
        Ok(())
    }

    fn show_all(&self, device: usize) -> Result {
        self.regions.values().try_for_each(|region| self.show(device, region))
    }

    pub(crate) fn set_peer_access(&mut self, device: usize, peer: usize, enabled: bool) -> Result {
        if enabled {
            ensure(self.peers.insert((device, peer)), Status::hipErrorPeerAccessAlreadyEnabled)?;
        } else {
            ensure(self.peers.remove(&(device, peer)), Status::hipErrorPeerAccessNotEnabled)?;
        }
        self.show_all(device)
    }
}
