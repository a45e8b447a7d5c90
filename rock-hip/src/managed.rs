//! Memory that the host and a device both address.

use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::allocation::Kind;
use crate::{Buffer, Error, ErrorKind, Pod, Result, SliceMut, Stream};

/// A [`Buffer`] that the host can also read and write in place, once its stream is idle.
///
/// ```
/// use rock_hip::{Device, Managed};
///
/// let mut shared = Managed::<u32>::zeroed(&Device::best()?.stream()?, 3)?;
/// shared.host()?.fill(7);
/// shared.as_slice_mut().slice_mut(1..)?.zero()?;
/// assert_eq!(*shared.host()?, [7, 0, 0]);
/// # Ok::<(), rock_hip::Error>(())
/// ```
///
/// No work can be queued on it while the host has it.
#[derive(Debug)]
pub struct Managed<T: Pod>(Buffer<T>);

/// The elements of [`Managed`] memory, lent to the host.
#[derive(Debug)]
pub struct HostAccess<'a, T> {
    elements: &'a mut [T],
    is_on_host: &'a AtomicBool,
}

impl<T: Pod> Managed<T> {
    /// `len` zeroed elements that belong to `stream`. Dropping them waits for it.
    pub fn zeroed(stream: &Stream, len: usize) -> Result<Self> {
        let device = stream.device();
        if !device.has_managed() {
            let message = format!(
                "the host cannot use managed memory while {device} works; use `Pinned` memory and copy"
            );
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        Buffer::zeroed_in(Kind::Managed, stream, len).map(Self)
    }

    /// Waits for the stream, and lends the elements to the host.
    pub fn host(&mut self) -> Result<HostAccess<'_, T>> {
        let memory = &*self.0.memory;
        memory.stream.check_can_wait("use managed memory on the host")?;
        let replays = memory.stream.hold_replays();
        memory.is_on_host.store(true, Ordering::Release);
        drop(replays);
        let mut access = HostAccess { elements: &mut [], is_on_host: &memory.is_on_host };
        memory.stream.synchronize()?;
        let start = NonNull::new(ptr::with_exposed_provenance_mut(memory.address as usize));
        let elements =
            NonNull::slice_from_raw_parts(start.unwrap_or(NonNull::dangling()), self.0.len());
        // SAFETY: the elements were zeroed, and any bits are a `T`. Queued work is done, the borrow
        // of `self` bars new work, and the flag bars replays.
        access.elements = unsafe { &mut *elements.as_ptr() };
        Ok(access)
    }

    /// All of it, for the device to write.
    pub fn as_slice_mut(&mut self) -> SliceMut<'_, T> {
        self.0.as_slice_mut()
    }

    /// See [`Buffer::move_to`].
    pub fn move_to(&mut self, stream: &Stream) -> Result<()> {
        self.0.move_to(stream)
    }
}

// Not `DerefMut`, which would let device memory be swapped in.
impl<T: Pod> Deref for Managed<T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        &self.0
    }
}

impl<T> Deref for HostAccess<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.elements
    }
}

impl<T> DerefMut for HostAccess<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.elements
    }
}

impl<T> Drop for HostAccess<'_, T> {
    fn drop(&mut self) {
        self.is_on_host.store(false, Ordering::Release);
    }
}
