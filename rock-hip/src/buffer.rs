//! Owned device memory.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use crate::slice::Region;
use crate::{Error, ErrorKind, Pod, Result, Slice, SliceMut, Stream};

/// An array in device memory that belongs to one [`Stream`].
///
/// Dropping it waits for that stream, then frees it.
///
/// ```no_run
/// use rock_hip::{Buffer, Device};
///
/// let stream = Device::best()?.stream()?;
/// let mut buffer = Buffer::<u32>::zeroed(&stream, 4)?;
/// buffer.slice_mut(1..3)?.copy_from_host(&[7, 8])?;
/// assert_eq!(buffer.download()?, [0, 7, 8, 0]);
/// # Ok::<(), rock_hip::Error>(())
/// ```
///
/// A kernel may write any bits, so only plain data can be held:
///
/// ```compile_fail,E0277
/// # let stream = rock_hip::Device::best().unwrap().stream().unwrap();
/// rock_hip::Buffer::upload(&stream, &[true]);
/// ```
#[derive(Debug)]
pub struct Buffer<T: Pod> {
    stream: Stream,
    /// Zero when there are no bytes.
    address: u64,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// A buffer of `len` zeroed elements.
    pub fn zeroed(stream: &Stream, len: usize) -> Result<Self> {
        // SAFETY: every element is written before the buffer is returned.
        let mut buffer = unsafe { Self::uninit(stream, len)? };
        buffer.as_slice_mut().zero()?;
        Ok(buffer)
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
        // Both runtimes align an allocation to 256 bytes.
        const { assert!(align_of::<T>() <= 256, "device memory is aligned to 256 bytes at most") };
        let device = stream.device();
        let too_large = || {
            let (size, memory) = (size_of::<T>(), device.limits().memory);
            let message = format!(
                "cannot allocate {len} elements of {size} bytes on {device}, which has {memory} \
                 bytes in all"
            );
            Error::new(ErrorKind::OutOfMemory, message)
        };
        // Runtimes round a size up, which must not wrap.
        let address = match std::alloc::Layout::array::<T>(len).map_err(|_| too_large())?.size() {
            0 => 0,
            bytes => {
                stream.check_can_wait("allocate device memory")?;
                // SAFETY: the device is current.
                device.call(|backend| unsafe { backend.allocate(bytes) }).map_err(
                    |error| match (error.kind(), error.status()) {
                        (ErrorKind::OutOfMemory, Some(status)) => too_large().with_status(status),
                        _ => error,
                    },
                )?
            }
        };
        Ok(Self { stream: stream.clone(), address, len, element: PhantomData })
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
        &self.stream
    }

    /// Hands it to another stream of the same device, whose later work waits for the work queued
    /// so far on the old one.
    pub fn move_to(&mut self, stream: &Stream) -> Result<()> {
        let (from, to) = (self.stream.device(), stream.device());
        if from != to {
            let message = format!("a buffer on {from} cannot move to a stream of {to}; copy it");
            return Err(Error::new(ErrorKind::WrongOwner, message));
        }
        if self.stream != *stream {
            stream.wait(&self.stream.record()?)?;
            self.stream = stream.clone();
        }
        Ok(())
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

    pub(crate) fn address(&self) -> &u64 {
        &self.address
    }

    fn region(&self) -> Region<'_, T> {
        Region { stream: &self.stream, address: self.address, len: self.len, element: PhantomData }
    }
}

impl<T: Pod> Drop for Buffer<T> {
    fn drop(&mut self) {
        // If the stream cannot be waited for, its work may yet run, and leaking is the safe choice.
        if self.address != 0
            && self.stream.check_can_wait("free device memory").is_ok()
            && self.stream.synchronize().is_ok()
        {
            // SAFETY: the memory is ours, and all work on it was on the stream, which is idle.
            let _ = self.stream.device().call(|backend| unsafe { backend.free(self.address) });
        }
    }
}
