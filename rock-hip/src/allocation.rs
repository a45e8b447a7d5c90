//! Untyped memory that belongs to a stream: getting it, and releasing it after its last work.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::backend::{Backend, Space};
use crate::readers::Readers;
use crate::{Device, Error, ErrorKind, Module, Platform, Result, Stream};

/// The memory of a buffer. All work on it is on `stream`, or on streams that `readers` lists.
#[derive(Debug)]
pub(crate) struct Allocation {
    pub(crate) stream: Stream,
    /// Zero when there are no bytes.
    pub(crate) address: u64,
    pub(crate) kind: Kind,
    /// Set once it is frozen.
    pub(crate) readers: Option<Readers>,
    /// Whether the host has borrowed it, which only managed memory allows.
    pub(crate) is_on_host: AtomicBool,
}

#[derive(Debug)]
pub(crate) enum Kind {
    /// Freed in the order of its stream.
    Pooled,
    /// Freed after a wait for its stream.
    Plain,
    Managed,
    /// Part of this module.
    Variable(Module),
    /// Another library's, which is never freed here.
    Borrowed,
}

/// A number of elements to allocate.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    len: usize,
    size: usize,
}

impl Request {
    pub(crate) fn of<T>(len: usize) -> Self {
        // Both runtimes align an allocation to 256 bytes.
        const { assert!(align_of::<T>() <= 256, "device memory is aligned to 256 bytes at most") };
        Self { len, size: size_of::<T>() }
    }

    /// Gives `allocate` the size in bytes, unless that is zero, and formats the out-of-memory error.
    pub(crate) fn serve(
        self,
        device: Device,
        space: Space,
        allocate: impl FnOnce(usize) -> Result<u64>,
    ) -> Result<u64> {
        let (Self { len, size }, memory) = (self, device.limits().memory);
        let too_large = || {
            let place = match space {
                Space::Device => format!("on {device}, which has {memory} bytes in all"),
                Space::Managed => format!("of managed memory for {device}"),
                Space::Pinned => format!("of pinned host memory for {device}"),
            };
            let message = format!("cannot allocate {len} elements of {size} bytes {place}");
            Error::new(ErrorKind::OutOfMemory, message)
        };
        // Runtimes round a size up, which must not wrap.
        match len.checked_mul(size).filter(|&bytes| bytes <= isize::MAX as usize) {
            None => Err(too_large()),
            Some(0) => Ok(0),
            Some(bytes) => allocate(bytes).map_err(|error| match (error.kind(), error.status()) {
                (ErrorKind::OutOfMemory, Some(status)) => {
                    too_large().with_status(status).with_source(error)
                }
                _ => error,
            }),
        }
    }
}

impl Allocation {
    /// Where there is no pool, pooled memory is plain.
    pub(crate) fn new(kind: Kind, stream: &Stream, request: Request) -> Result<Self> {
        let (device, is_owned) = (stream.device(), stream.owner.is_some());
        // A borrowed stream's owner expects no work on it but what it asked for.
        let pool = (matches!(kind, Kind::Pooled) && is_owned).then(|| device.pool()).flatten();
        let (kind, space) = match kind {
            Kind::Pooled if pool.is_none() => (Kind::Plain, Space::Device),
            Kind::Managed => (kind, Space::Managed),
            _ => (kind, Space::Device),
        };
        let attempt = |bytes| {
            // SAFETY: the device is current, and the pool and the stream are its own.
            device.call(|backend| unsafe {
                match pool {
                    // A pool would take all the memory there is before it gave up.
                    Some(pool) if bytes <= device.limits().memory || device.is_integrated() => {
                        backend.allocate_in_order(pool, bytes, stream.handle)
                    }
                    Some(_) => Err(crate::backend::failure("allocating", 2, None)),
                    None => backend.allocate(space, bytes),
                }
            })
        };
        let address = request.serve(device, space, |bytes| {
            stream.check_runs("allocate device memory")?;
            attempt(bytes).or_else(|error| {
                if error.kind() != ErrorKind::OutOfMemory {
                    return Err(error);
                }
                // Dropped buffers may still wait behind work, or lie in the pool in other sizes.
                if is_owned && !device.try_to_drain() {
                    stream.drain()?;
                }
                device.trim_pool();
                attempt(bytes)
            })
        })?;
        let memory = Self::at(stream, kind, address);
        if address != 0 && stream.recorder().is_some() {
            // The recorded work that fills it may never run.
            let bytes = request.len * request.size;
            // SAFETY: the bytes have just been allocated for this stream.
            device.call(|backend| unsafe { backend.zero(address, bytes, stream.handle) })?;
        }
        Ok(memory)
    }

    pub(crate) fn of_variable(stream: &Stream, module: Module, address: u64) -> Self {
        Self::at(stream, Kind::Variable(module), address)
    }

    pub(crate) fn at(stream: &Stream, kind: Kind, address: u64) -> Self {
        Self { stream: stream.clone(), address, kind, readers: None, is_on_host: false.into() }
    }

    /// A buffer's memory, unless a graph could still write it on the present stream.
    pub(crate) fn exclusive<'a>(memory: &'a mut Arc<Self>, action: &str) -> Result<&'a mut Self> {
        Arc::get_mut(memory).ok_or_else(|| {
            let message = format!(
                "cannot {action} a buffer that a graph uses; drop the graph, or copy the buffer"
            );
            Error::new(ErrorKind::InUse, message)
        })
    }

    pub(crate) fn move_to(&mut self, stream: &Stream) -> Result<()> {
        stream.follow(&self.stream)?;
        self.stream = stream.clone();
        // HIP 6.4 lets the stream that allocated a block reuse it as soon as another has queued
        // its free, so from now on the free must wait.
        if matches!(self.kind, Kind::Pooled) && stream.device().platform() == Platform::Hip {
            self.kind = Kind::Plain;
        }
        Ok(())
    }

    /// Lets other streams read it.
    pub(crate) fn share(&mut self) -> Result<()> {
        self.readers = Some(Readers::after(&self.stream)?);
        Ok(())
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let (stream, address) = (&self.stream, self.address);
        if address == 0 {
            return;
        }
        let (device, kind) = (stream.device(), mem::replace(&mut self.kind, Kind::Plain));
        let runs = stream.check_runs("free device memory").is_ok();
        // Whether all the work that is left on it comes before the end of `stream`.
        let is_ordered = self.readers.take().is_none_or(|readers| runs && readers.join(stream));
        let is_pooled = matches!(kind, Kind::Pooled);
        // SAFETY: the memory is ours, and the free is queued behind all work on it.
        let queue_free = |b: &dyn Backend| unsafe { b.free_in_order(address, stream.handle) };
        if runs && is_ordered && is_pooled && device.call(queue_free).is_ok() {
            return;
        }
        let release = move |backend: &dyn Backend| {
            let space = match kind {
                Kind::Variable(module) => return module.take_back(address),
                Kind::Borrowed => return,
                Kind::Managed => Space::Managed,
                Kind::Pooled | Kind::Plain => Space::Device,
            };
            // SAFETY: the memory is ours, and the work on it has been waited for.
            let _ = unsafe { backend.free(space, address) };
        };
        if is_ordered { stream.after_work(release) } else { device.parking().park(None, release) }
    }
}
