//! Page-locked host memory, and the copies that own it while they run.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::pin::Pin;
use std::ptr::{self, NonNull};
use std::sync::Mutex;
use std::task::{Context, Poll, ready};
use std::{fmt, mem, slice};

use crate::allocation::Request;
use crate::backend::{Direction, Route, Space};
use crate::copy::check_lengths;
use crate::{Completion, Device, Error, Event, Pod, Result, Slice, SliceMut, Stream, lock};

/// An array in host memory that a device can copy asynchronously (pinned memory). It is used as a slice.
///
/// Making and dropping one are slow, and may wait for the device, so reuse it.
pub struct Pinned<T: Pod> {
    device: Device,
    /// Zero when there are no bytes.
    address: u64,
    len: usize,
    element: PhantomData<fn() -> T>,
}

/// The host memory of dropped transfers, each with the end of its copy.
static ABANDONED: Mutex<Vec<(Event, Pinned<u8>)>> = Mutex::new(Vec::new());

/// Frees the host memory of dropped transfers that `device` has finished.
pub(crate) fn release_abandoned(device: Device) {
    let is_done = |(end, host): &mut (Event, Pinned<u8>)| {
        (host.device == device || end.device() == device) && end.is_done().unwrap_or(false)
    };
    let finished: Vec<_> = lock(&ABANDONED).extract_if(.., is_done).collect();
    drop(finished);
}

/// A queued copy, which owns its host memory until [`wait`](Self::wait) or `.await` returns it.
///
/// Dropping it does not wait, unless the stream is borrowed: the copy goes on, and a later
/// [`Pinned::zeroed`] or [`Device::synchronize`] frees the memory. Forgetting it, or a failure, leaks
/// the memory, which the device may be using.
///
/// ```
/// use rock_hip::{Buffer, Device, Pinned};
///
/// let device = Device::best()?;
/// let buffer = Buffer::upload(&device.stream()?, &[1u8, 2])?;
/// let transfer = buffer.as_slice().copy_to_pinned(Pinned::zeroed(device, 2)?)?;
/// // The host is free to do other work.
/// assert_eq!(*transfer.wait()?, [1, 2]);
/// # Ok::<(), rock_hip::Error>(())
/// ```
///
/// Until then the host cannot touch the memory.
#[derive(Debug)]
#[must_use = "dropping it gives up the host memory"]
pub struct Transfer<T: Pod> {
    stream: Stream,
    /// `None` once it has been returned.
    host: Option<Pinned<T>>,
    mark: Option<Completion>,
}

impl<T: Pod> Pinned<T> {
    /// `len` zeroed elements, for `device` and the others of its platform.
    pub fn zeroed(device: Device, len: usize) -> Result<Self> {
        release_abandoned(device);
        // SAFETY: the device is current.
        let allocate = |bytes| device.call(|b| unsafe { b.allocate(Space::Pinned, bytes) });
        let address = Request::of::<T>(len).serve(device, Space::Pinned, allocate)?;
        let pinned = Self { device, address, len, element: PhantomData };
        // SAFETY: the memory is new, aligned, and holds `len` elements.
        unsafe { pinned.start().write_bytes(0, len) };
        Ok(pinned)
    }

    /// A copy of `elements`.
    pub fn from_slice(device: Device, elements: &[T]) -> Result<Self> {
        let mut pinned = Self::zeroed(device, elements.len())?;
        pinned.copy_from_slice(elements);
        Ok(pinned)
    }

    fn start(&self) -> *mut T {
        let start = NonNull::new(ptr::with_exposed_provenance_mut(self.address as usize));
        start.unwrap_or(NonNull::dangling()).as_ptr()
    }
}

impl<T: Pod> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are initialised, and no copy uses them unless it owns `self`.
        unsafe { slice::from_raw_parts(self.start(), self.len) }
    }
}

impl<T: Pod> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and `self` is borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

impl<T: Pod> Drop for Pinned<T> {
    fn drop(&mut self) {
        if self.address != 0 {
            // SAFETY: the memory is ours, and no copy uses it.
            let _ = self.device.call(|b| unsafe { b.free(Space::Pinned, self.address) });
        }
    }
}

impl<T: Pod> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pinned").field("len", &self.len).finish_non_exhaustive()
    }
}

impl<T: Pod> Slice<'_, T> {
    /// Queues a copy to `host`, which must be as long. This neither waits nor allocates.
    #[inline]
    pub fn copy_to_pinned(&self, host: Pinned<T>) -> Result<Transfer<T>> {
        let route = Route { direction: Direction::ToHost, from: self.0.address, to: host.address };
        // SAFETY: the slice is its stream's.
        unsafe { Transfer::queue(self.stream(), route, self.len(), host) }
    }
}

impl<T: Pod> SliceMut<'_, T> {
    /// Queues a copy of `host`, which must be as long. This neither waits nor allocates.
    #[inline]
    pub fn copy_from_pinned(&mut self, host: Pinned<T>) -> Result<Transfer<T>> {
        let route =
            Route { direction: Direction::ToDevice, from: host.address, to: self.0.address };
        // SAFETY: the slice is its stream's.
        unsafe { Transfer::queue(self.stream(), route, self.len(), host) }
    }
}

impl<T: Pod> Transfer<T> {
    /// # Safety
    ///
    /// One end of `route` is `host`, and the other is `len` elements of `stream`.
    #[inline]
    unsafe fn queue(stream: &Stream, route: Route, len: usize, host: Pinned<T>) -> Result<Self> {
        let [from, to] = if route.to == host.address { [len, host.len] } else { [host.len, len] };
        if from != to || stream.is_recording() {
            return Err(Self::refusal(stream, from, to, host));
        }
        let bytes = size_of_val::<[T]>(&host);
        // Made first, so that even a copy that fails part of the way is waited for.
        let transfer = Self { stream: stream.clone(), host: Some(host), mark: None };
        // SAFETY: the transfer holds the host's end until the stream has run the copy.
        unsafe { stream.copy(route, bytes)? };
        Ok(transfer)
    }

    #[cold]
    fn refusal(stream: &Stream, from: usize, to: usize, host: Pinned<T>) -> Error {
        let runs = || stream.check_not_recording("copy to or from the host");
        let checks = check_lengths(from, to).and_then(|()| runs());
        checks.expect_err("one of the two has failed").with_input(host)
    }

    /// Marks the stream here, so that waiting does not also cover the work that is queued later.
    /// A mark costs some microseconds, and is made anyway when the transfer is first polled.
    pub fn mark(&mut self) -> Result<()> {
        if self.mark.is_none() {
            self.mark = Some(Completion::new(&self.stream)?);
        }
        Ok(())
    }

    /// Waits for the stream, up to the mark if there is one, and returns the host memory.
    pub fn wait(mut self) -> Result<Pinned<T>> {
        let outcome = self.block();
        self.end(outcome)
    }

    #[cold]
    fn abandon(&mut self) {
        let mark = || self.stream.check_runs("wait").and_then(|()| Event::new(&self.stream, false));
        // A borrowed stream may be gone before its event is read.
        let Some(Ok(end)) = self.stream.owner.is_some().then(mark) else {
            let outcome = self.block();
            return drop(self.end(outcome));
        };
        let Some(host) = self.host.take().map(ManuallyDrop::new) else { return };
        let Pinned { device, address, .. } = *host;
        let memory = Pinned { device, address, len: 0, element: PhantomData };
        lock(&ABANDONED).push((end, memory));
    }

    fn block(&self) -> Result<()> {
        self.mark.as_ref().map_or_else(|| self.stream.drain(), Completion::block)
    }

    fn end(&mut self, outcome: Result<()>) -> Result<Pinned<T>> {
        let host = self.host.take().expect("a `Transfer` was polled after it had finished");
        match outcome {
            Ok(()) => Ok(host),
            Err(error) => {
                mem::forget(host);
                Err(error)
            }
        }
    }
}

// It never pins an element.
impl<T: Pod> Unpin for Transfer<T> {}

impl<T: Pod> Future for Transfer<T> {
    type Output = Result<Pinned<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let outcome = match (self.mark(), &mut self.mark) {
            (Ok(()), Some(mark)) => ready!(Pin::new(mark).poll(context)),
            (failure, _) => failure,
        };
        Poll::Ready(self.end(outcome))
    }
}

impl<T: Pod> Drop for Transfer<T> {
    #[inline]
    fn drop(&mut self) {
        if self.host.is_some() {
            self.abandon();
        }
    }
}
