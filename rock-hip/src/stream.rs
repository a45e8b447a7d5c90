//! A queue of work on one device.

use std::ffi::c_void;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use crate::backend::{Backend, Handle};
use crate::priority::Priority;
use crate::recorder::Recorder;
use crate::{Device, Error, ErrorKind, Result, lock};

/// A queue of work that one device runs in order. A clone is the same queue.
///
/// A reference to it can be awaited; see [`Completion`](crate::Completion).
#[derive(Clone)]
pub struct Stream {
    pub(crate) device: Device,
    /// The queue that runs work. What a capture should record goes through [`Self::queue`].
    pub(crate) handle: Handle,
    /// `None` for a borrowed stream.
    pub(crate) owner: Option<Arc<Owner>>,
}

/// What the clones of a stream that we made share.
pub(crate) struct Owner {
    device: Device,
    handle: Handle,
    pub(crate) recorder: Recorder,
    /// Held to replay a graph, the one way to write memory without borrowing it.
    replay: Mutex<()>,
    /// Set as the stream ends, to whether it was seen to finish its work.
    pub(crate) drained: Arc<OnceLock<bool>>,
}

impl Stream {
    pub(crate) fn new(device: Device, priority: Priority) -> Result<Self> {
        // SAFETY: the device is current.
        let handle = device.call(|backend| unsafe { backend.create_stream(priority) })?;
        let (recorder, replay, drained) = Default::default();
        Ok(Self::of(Arc::new(Owner { device, handle, recorder, replay, drained })))
    }

    pub(crate) fn of(owner: Arc<Owner>) -> Self {
        Self { device: owner.device, handle: owner.handle, owner: Some(owner) }
    }

    /// Borrows another library's `hipStream_t`. The null stream is that of the current device.
    ///
    /// This neither waits nor, after the first time, allocates, and it never calls
    /// `hipGetLastError`.
    ///
    /// # Safety
    ///
    /// `raw` is a stream that outlives the result, its clones, its buffers and the host's waits for
    /// its events. If it is `hipStreamPerThread`, all of those stay on this thread.
    pub unsafe fn borrow_hip(raw: *mut c_void) -> Result<Self> {
        // `hipStreamLegacy` names the null stream, and HIP 6.4 crashes on an event recorded under it.
        let handle = Handle(if raw.addr() == 1 { std::ptr::null_mut() } else { raw });
        // SAFETY: the caller's promise.
        Ok(Self { device: unsafe { Device::of_hip_stream(handle)? }, handle, owner: None })
    }

    /// The device that runs its work.
    #[inline]
    pub fn device(&self) -> Device {
        self.device
    }

    /// The `hipStream_t` or `CUstream`, by the device's platform. It lives as long as any clone.
    ///
    /// During a [`capture`](Self::capture) this is the handle that records, so ask again before
    /// each call into another library. Prefer [`with_raw`](Self::with_raw) there: once this has
    /// been called, other threads cannot make plans or wait for a device until the capture ends.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        self.recorder().map_or(self.handle, Recorder::expose).0
    }

    /// Gives `queue` the handle on which this thread's work is run or recorded, for that call only.
    #[inline]
    pub fn with_raw<R>(&self, queue: impl FnOnce(*mut c_void) -> Result<R>) -> Result<R> {
        let call = self.recorder().map(Recorder::enter).transpose()?;
        queue(call.as_ref().map_or(self.handle, |call| call.twin).0)
    }

    /// The priority that the runtime gave it.
    pub fn priority(&self) -> Result<Priority> {
        // SAFETY: the stream is alive.
        Ok(match self.device.call(|backend| unsafe { backend.priority(self.handle) })? {
            ..0 => Priority::High,
            0 => Priority::Normal,
            1.. => Priority::Low,
        })
    }

    /// Waits for the work queued so far, and reports a failure of it.
    pub fn synchronize(&self) -> Result<()> {
        self.check_not_recording("wait")?;
        self.wait_for_queue()
    }

    /// Whether all the work queued so far is done. This does not wait.
    pub fn is_idle(&self) -> Result<bool> {
        self.check_not_recording("ask for progress")?;
        // SAFETY: the stream is alive.
        self.device.call(|backend| unsafe { backend.is_idle(self.handle) })
    }

    /// Whether this thread's work on it is being recorded into a graph instead of run.
    pub fn is_capturing(&self) -> Result<bool> {
        Ok(self.recorder().is_some() || self.is_captured_elsewhere()?)
    }

    /// Whether this thread is inside a [`capture`](Self::capture) of it. Unlike
    /// [`is_capturing`](Self::is_capturing), this does not ask the runtime about other libraries' captures.
    #[inline]
    pub fn is_recording(&self) -> bool {
        self.recorder().is_some()
    }

    /// Waits for the queue, which a capture allows.
    pub(crate) fn drain(&self) -> Result<()> {
        self.check_runs("wait")?;
        self.wait_for_queue()
    }

    fn wait_for_queue(&self) -> Result<()> {
        wait_for(self.device, self.handle)
    }

    /// The stream's recorder, if this thread is capturing it.
    #[inline]
    pub(crate) fn recorder(&self) -> Option<&Recorder> {
        self.owner.as_ref().map(|owner| &owner.recorder).filter(|recorder| recorder.is_ours())
    }

    /// Calls the back end with the handle that this thread's work goes to.
    #[inline(always)]
    pub(crate) fn queue(
        &self,
        work: impl FnOnce(&dyn Backend, Handle) -> Result<()>,
    ) -> Result<()> {
        let call = self.recorder().map(Recorder::enter).transpose()?;
        let to = call.as_ref().map_or(self.handle, |call| call.twin);
        self.device.call(|backend| work(backend, to))
    }

    /// Keeps graphs from being replayed on it. A borrowed stream has none.
    pub(crate) fn hold_replays(&self) -> Option<MutexGuard<'_, ()>> {
        self.owner.as_ref().map(|owner| lock(&owner.replay))
    }

    /// The error for using `what`, which belongs to this stream, on another.
    #[cold]
    pub(crate) fn owns(&self, what: impl fmt::Display) -> Error {
        let message = format_args!(
            "{what} belongs to another stream, on {}; move it with `Buffer::move_to`",
            self.device
        );
        Error::new(ErrorKind::WrongStream, message)
    }

    /// Fails during any capture, when a graph would keep what `action` only borrows.
    pub(crate) fn check_can_wait(&self, action: &str) -> Result<()> {
        self.check_not_recording(action)?;
        self.check_runs(action)
    }

    /// Fails while this thread is capturing the stream.
    #[inline]
    pub(crate) fn check_not_recording(&self, action: &str) -> Result<()> {
        self.recorder().map_or(Ok(()), |_| Err(captured(action)))
    }

    /// Fails while other code captures the queue itself, through its raw handle.
    pub(crate) fn check_runs(&self, action: &str) -> Result<()> {
        if self.is_captured_elsewhere()? { Err(captured(action)) } else { Ok(()) }
    }

    fn is_captured_elsewhere(&self) -> Result<bool> {
        // SAFETY: the stream is alive.
        self.device.call(|backend| unsafe { backend.is_capturing(self.handle) })
    }
}

#[cold]
fn captured(action: &str) -> Error {
    let message = format!("cannot {action} while the stream is captured into a graph");
    Error::new(ErrorKind::Capturing, message)
}

/// Waits for a live stream, and releases what was parked until then.
fn wait_for(device: Device, stream: Handle) -> Result<()> {
    device.call(|backend| {
        // SAFETY: the stream is alive.
        let wait = || unsafe { backend.synchronize_stream(stream) };
        device.parking().release(backend, Some(stream), wait)
    })
}

impl Drop for Owner {
    fn drop(&mut self) {
        let Self { device, handle, .. } = *self;
        if Arc::strong_count(&self.drained) > 1 || device.parking().awaits(handle) {
            let _ = self.drained.set(wait_for(device, handle).is_ok());
        }
        for stream in self.recorder.twins().into_iter().chain([handle]) {
            // SAFETY: this was the last user. The runtime lets queued work finish.
            let _ = device.call(|backend| unsafe { backend.destroy_stream(stream) });
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("device", &self.device).field("raw", &self.handle.0).finish()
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

impl Device {
    /// A new stream on this device, which never waits for the null stream.
    pub fn stream(self) -> Result<Stream> {
        self.stream_with(Priority::Normal)
    }

    /// A new stream whose work goes before or after that of the device's other streams.
    pub fn stream_with(self, priority: Priority) -> Result<Stream> {
        Stream::new(self, priority)
    }
}
