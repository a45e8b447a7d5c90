//! Owned device memory.

use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

use crate::allocation::{Allocation, Kind, Request};
use crate::slice::Region;
use crate::{Error, ErrorKind, Frozen, Pod, Result, Slice, SliceMut, Stream};

/// An array in device memory that belongs to one [`Stream`].
///
/// It is allocated and freed in the order of that stream's work, from a pool, so neither waits for
/// the work on it. Dropping it does wait where the runtime has no pools (HIP 5), on a borrowed
/// stream, and on HIP once it has moved to another stream. HIP then waits for the whole device.
///
/// ```
/// use rock_hip::{Buffer, Device};
///
/// let stream = Device::best()?.stream()?;
/// let mut buffer = Buffer::<u32>::zeroed(&stream, 4)?;
/// buffer.slice_mut(1..3)?.copy_from_host(&[7, 8])?;
/// assert_eq!(buffer.download()?, [0, 7, 8, 0]);
/// # Ok::<(), rock_hip::Error>(())
/// ```
///
/// A kernel may write any bits, so only plain data can be held.
#[derive(Debug)]
pub struct Buffer<T: Pod> {
    /// Shared only with the graphs that use it.
    pub(crate) memory: Arc<Allocation>,
    len: usize,
    /// No `T` is on the host, so any buffer may cross threads.
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Buffer<T> {
    /// A buffer of `len` zeroed elements.
    pub fn zeroed(stream: &Stream, len: usize) -> Result<Self> {
        Self::zeroed_in(Kind::Pooled, stream, len)
    }

    /// A buffer of `len` zeroed elements that is an allocation of its own, outside the pool, as
    /// sharing with other processes and devices needs. Dropping it waits for its stream.
    pub fn unpooled(stream: &Stream, len: usize) -> Result<Self> {
        Self::zeroed_in(Kind::Plain, stream, len)
    }

    pub(crate) fn zeroed_in(kind: Kind, stream: &Stream, len: usize) -> Result<Self> {
        let memory = Allocation::new(kind, stream, Request::of::<T>(len))?;
        let mut buffer = Self::from_allocation(memory, len);
        buffer.as_slice_mut().zero()?;
        Ok(buffer)
    }

    pub(crate) fn from_allocation(memory: Allocation, len: usize) -> Self {
        Self { memory: Arc::new(memory), len, element: PhantomData }
    }

    /// A buffer that holds a copy of `host`.
    pub fn upload(stream: &Stream, host: &[T]) -> Result<Self> {
        // SAFETY: every element is written before the buffer is returned.
        let mut buffer = unsafe { Self::uninit(stream, host.len())? };
        buffer.copy_from_host(host)?;
        Ok(buffer)
    }

    /// A buffer of `len` elements with whatever the memory held before.
    ///
    /// # Safety
    ///
    /// Each element is written before it is read.
    pub unsafe fn uninit(stream: &Stream, len: usize) -> Result<Self> {
        let memory = Allocation::new(Kind::Pooled, stream, Request::of::<T>(len))?;
        Ok(Self::from_allocation(memory, len))
    }

    /// Borrows `len` elements of another library's device memory. Dropping the buffer waits for
    /// `stream`, and frees nothing.
    ///
    /// # Safety
    ///
    /// `start` is aligned, and the stream's device can read and write that many elements there.
    /// They stay allocated until the buffer, and every graph or [`Frozen`] that holds it, has been
    /// dropped and their work has run. Until then, other work on them is ordered with `stream`,
    /// and no other buffer has them.
    pub unsafe fn borrow_raw(stream: &Stream, start: *mut T, len: usize) -> Self {
        let address = start.expose_provenance() as u64;
        Self::from_allocation(Allocation::at(stream, Kind::Borrowed, address), len)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The stream that it belongs to.
    pub fn stream(&self) -> &Stream {
        &self.memory.stream
    }

    /// Moves it to another stream of the same device, whose later work waits for the work queued
    /// so far on the old one. Fails while a [`Graph`](crate::Graph) uses it.
    pub fn move_to(&mut self, stream: &Stream) -> Result<()> {
        let (from, to) = (self.stream().device(), stream.device());
        if from != to {
            let message =
                format!("a buffer on {from} cannot move to a stream of {to}; use `copy_from_peer`");
            return Err(Error::new(ErrorKind::WrongStream, message));
        }
        if self.stream() != stream {
            Allocation::exclusive(&mut self.memory, "move")?.move_to(stream)?;
        }
        Ok(())
    }

    /// Makes it read-only, so that any stream of the device may read it. Fails while a
    /// [`Graph`](crate::Graph) uses it; [`Error::take_input`] then returns the buffer.
    pub fn freeze(mut self) -> Result<Frozen<T>> {
        match Allocation::exclusive(&mut self.memory, "freeze").and_then(Allocation::share) {
            Ok(()) => Ok(Frozen::new(self.memory, self.len)),
            Err(error) => Err(error.with_input(self)),
        }
    }

    /// Whether a [`Graph`](crate::Graph) uses it, so that a replay may change it at any time.
    pub fn is_in_graph(&self) -> bool {
        Arc::strong_count(&self.memory) > 1
    }

    /// Queues a copy into a new buffer of the same stream.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::zeroed(self.stream(), self.len)?;
        copy.as_slice_mut().copy_from(self).map(|()| copy)
    }

    /// The whole buffer, to read.
    pub fn as_slice(&self) -> Slice<'_, T> {
        Slice(self.region())
    }

    /// The whole buffer, to write.
    pub fn as_slice_mut(&mut self) -> SliceMut<'_, T> {
        SliceMut(self.region())
    }

    /// A part of it, to read. Fails if `range` does not lie inside.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        self.region().part(range).map(Slice)
    }

    /// A part of it, to write. Fails if `range` does not lie inside.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.region().part(range).map(SliceMut)
    }

    /// See [`Slice::download`].
    pub fn download(&self) -> Result<Vec<T>> {
        self.as_slice().download()
    }

    /// See [`Slice::copy_to_host`].
    pub fn copy_to_host(&self, host: &mut [T]) -> Result<()> {
        self.as_slice().copy_to_host(host)
    }

    /// See [`SliceMut::copy_from_host`].
    pub fn copy_from_host(&mut self, host: &[T]) -> Result<()> {
        self.as_slice_mut().copy_from_host(host)
    }

    /// See [`Slice::as_ptr`].
    pub fn as_ptr(&self) -> *const T {
        self.as_slice().as_ptr()
    }

    /// See [`SliceMut::as_mut_ptr`].
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.as_slice_mut().as_mut_ptr()
    }

    fn region(&self) -> Region<'_, T> {
        Region::whole(self.stream(), &self.memory, self.len)
    }
}

/// # Panics
///
/// If [`try_clone`](Buffer::try_clone) fails, as it does when memory runs out.
impl<T: Pod> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        self.try_clone().expect("cannot clone a buffer")
    }
}

impl<'a, T: Pod> From<&'a Buffer<T>> for Slice<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        buffer.as_slice()
    }
}

impl<'a, T: Pod> From<&'a mut Buffer<T>> for SliceMut<'a, T> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        buffer.as_slice_mut()
    }
}
