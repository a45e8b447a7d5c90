//! The memory operations that involve streams: what waits, what is queued, and what is captured.

use crate::error::{Error, Result, Status, ensure};
use crate::graph::Action;
use crate::handle::Handle;
use crate::memory::{Blocking, Kind, Memory, Pool, Region, Transfer};
use crate::queue::Stream;
use crate::runtime::Caller;
use crate::work::Work;

impl Memory {
    /// The allocation that freeing `address` would end.
    fn freeable(&mut self, address: usize) -> Result<&mut Region> {
        let why = match self.locate(address, 0) {
            Err(why) => why,
            Ok(None) => "was not allocated by HIP".to_owned(),
            Ok(Some(region)) if region.block.is_none() || region.kind == Kind::Heap => {
                format!("is in {region}")
            }
            Ok(Some(region)) if region.start != address => format!("is in the middle of {region}"),
            Ok(Some(region)) if region.doomed => format!("was already freed on a stream: {region}"),
            Ok(Some(_)) => {
                return Ok(self.regions.get_mut(&address).ok_or(Status::hipErrorInvalidValue)?);
            }
        };
        Err(Error::new(Status::hipErrorInvalidValue, format!("cannot free {address:#x}: it {why}")))
    }
}

impl Caller<'_> {
    /// Returns the address of new memory, which is null if `size` is 0.
    pub(crate) fn allocate(&self, kind: Kind, size: usize, flags: u32) -> Result<usize> {
        self.forbid_in_capture()?;
        if size == 0 {
            return Ok(0);
        }
        Ok(self.allocate_on(self.device(), kind, size, flags)?.start)
    }

    fn allocate_on(&self, device: usize, kind: Kind, size: usize, flags: u32) -> Result<Region> {
        let attempt = || self.runtime.memory().allocate(kind, device, size, flags);
        attempt().or_else(|_| {
            // Hardware would long since have reached the frees that are still queued here.
            let frees = self.runtime.state().queues.last_frees();
            self.runtime.wait(&frees);
            attempt()
        })
    }

    /// As in HIP, this first waits for the device that owns the memory.
    pub(crate) fn free(&self, address: usize) -> Result {
        self.forbid_in_capture()?;
        if address == 0 {
            return Ok(());
        }
        let device = self.runtime.memory().freeable(address)?.device;
        let outcome = self.runtime.drain(device);
        self.runtime.memory().release(address);
        outcome
    }

    pub(crate) fn unregister(&self, address: usize) -> Result {
        let registered =
            |region: &&Region| region.kind == Kind::Registered && region.start == address;
        let device = self.runtime.memory().find(address).filter(registered).map(|it| it.device);
        let outcome = self.runtime.drain(device.ok_or(Status::hipErrorHostMemoryNotRegistered)?);
        self.runtime.memory().release(address);
        outcome
    }

    /// Allocates from `pool`, or from the current pool of the stream's device.
    pub(crate) fn allocate_async(
        &self,
        size: usize,
        pool: Option<Handle<Pool>>,
        stream: Handle<Stream>,
    ) -> Result<usize> {
        let device = self.stream_info(stream)?.device;
        let (pool, device) = {
            let memory = self.runtime.memory();
            let pool = pool.map_or_else(|| memory.current_pool(device), Ok)?;
            (pool, memory.pools.get(pool)?.device)
        };
        if size == 0 {
            return Ok(0);
        }
        if !self.captures_stream_ordered(stream)? {
            return Ok(self.allocate_on(device, Kind::Pooled(pool), size, 0)?.start);
        }
        // It is live from now on, so that the calls captured after it pass their checks.
        let region = self.allocate_on(device, Kind::Graph, size, 0)?;
        let start = region.start;
        self.submit(stream, Action::Work(Work::Allocate(region)))?;
        Ok(start)
    }

    pub(crate) fn free_async(&self, address: usize, stream: Handle<Stream>) -> Result {
        let is_captured = self.captures_stream_ordered(stream)?;
        let mut memory = self.runtime.memory();
        let region = memory.freeable(address)?;
        if is_captured {
            ensure(region.kind == Kind::Graph, Status::hipErrorInvalidValue)?;
            memory.release(address);
        } else {
            region.doomed = true;
        }
        drop(memory);
        self.submit(stream, Action::Work(Work::Free(address))).map(drop)
    }

    pub(crate) fn transfer(
        &self,
        transfer: Option<Transfer>,
        stream: Handle<Stream>,
        blocking: Blocking,
    ) -> Result {
        let is_captured = self.capture_state(stream)?.is_some();
        if blocking == Blocking::Yes && !is_captured {
            self.forbid_in_any_capture(Status::hipErrorStreamCaptureImplicit)?;
        }
        let Some(mut transfer) = transfer else { return Ok(()) };
        // A captured copy reads and writes pageable memory whenever its graph runs.
        let waits = !is_captured && transfer.prepare(blocking);
        match self.submit(stream, Action::Work(Work::Transfer(transfer)))? {
            Some(mark) if waits => self.runtime.finish(mark.device, &[mark]),
            _ => Ok(()),
        }
    }
}
