//! A queue of work on one device.

use std::ffi::c_void;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::backend::Handle;
use crate::{Device, Error, ErrorKind, Event, Result};

/// A queue of work that one device runs in order. A clone is the same queue.
#[derive(Clone, Debug)]
pub struct Stream {
    device: Device,
    pub(crate) handle: Handle,
    /// `None` for a borrowed stream.
    _owner: Option<Arc<Owner>>,
}

#[derive(Debug)]
struct Owner {
    device: Device,
    handle: Handle,
}

impl Stream {
    pub(crate) fn new(device: Device) -> Result<Self> {
        // SAFETY: the device is current.
        let handle = device.call(|backend| unsafe { backend.create_stream() })?;
        Ok(Self { device, handle, _owner: Some(Arc::new(Owner { device, handle })) })
    }

    /// Borrows another library's `hipStream_t`. The null stream is that of the current device.
    ///
    /// This neither waits nor, after the first time, allocates, and it never calls
    /// `hipGetLastError`.
    ///
    /// # Safety
    ///
    /// `raw` is a stream that outlives the result, its clones and its buffers. If it is
    /// `hipStreamPerThread`, all of those stay on this thread.
    pub unsafe fn borrow_hip(raw: *mut c_void) -> Result<Self> {
        let handle = Handle(raw);
        // SAFETY: the caller's promise.
        Ok(Self { device: unsafe { Device::of_hip_stream(handle)? }, handle, _owner: None })
    }

    /// The device that runs its work.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The `hipStream_t` or `CUstream`, by the device's platform. It lives as long as any clone.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.0
    }

    /// Waits for the work queued so far, and reports a failure of it.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.device.call(|backend| unsafe { backend.synchronize_stream(self.handle) })
    }

    /// Whether its work is being recorded into a graph instead of run.
    pub fn is_capturing(&self) -> Result<bool> {
        // SAFETY: the stream is alive.
        self.device.call(|backend| unsafe { backend.is_capturing(self.handle) })
    }

    /// An event that completes with the work queued so far.
    pub fn record(&self) -> Result<Event> {
        Event::new(self)
    }

    /// Makes later work on this stream wait for `event`. The host does not wait.
    pub fn wait(&self, event: &Event) -> Result<()> {
        let (here, there) = (self.device, event.device());
        if here.platform() != there.platform() {
            let message = format!("a stream of {here} cannot wait for an event of {there}");
            return Err(Error::new(ErrorKind::WrongOwner, message));
        }
        // SAFETY: both are alive, and of one platform.
        here.call(|backend| unsafe { backend.wait_event(self.handle, event.handle) })
    }

    /// Fails unless `owner`, the stream of `what`, is this stream.
    #[inline]
    pub(crate) fn check_owns(&self, owner: &Stream, what: impl std::fmt::Display) -> Result<()> {
        if self == owner {
            return Ok(());
        }
        let message = format_args!(
            "{what} belongs to another stream, on {}; hand it over with `Buffer::move_to`",
            owner.device
        );
        Err(Error::new(ErrorKind::WrongOwner, message))
    }

    /// Fails during capture, when a graph would keep what `action` only borrows.
    pub(crate) fn check_can_wait(&self, action: &str) -> Result<()> {
        if self.is_capturing()? {
            let message = format!("cannot {action} while the stream is captured into a graph");
            return Err(Error::new(ErrorKind::Capturing, message));
        }
        Ok(())
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: this was the last user. The runtime lets queued work finish.
        let _ = self.device.call(|backend| unsafe { backend.destroy_stream(self.handle) });
    }
}

impl PartialEq for Stream {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (self.device, self.handle) == (other.device, other.handle)
    }
}

impl Eq for Stream {}

impl Hash for Stream {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.device, self.handle).hash(state);
    }
}
