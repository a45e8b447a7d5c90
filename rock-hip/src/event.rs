//! A point in a stream's work, to wait for or to time.

use std::ffi::c_void;
use std::time::Duration;

use crate::backend::Handle;
use crate::{Device, Error, ErrorKind, Result, Stream};

/// A point in a stream's work, made by [`Stream::record`]. It keeps that stream alive.
///
/// ```
/// # let stream = rock_hip::Device::best()?.stream()?;
/// let start = stream.record()?;
/// // Queue some work.
/// let time = stream.record()?.since(&start)?;
/// # Ok::<(), rock_hip::Error>(())
/// ```
#[derive(Debug)]
pub struct Event {
    /// The one it was last recorded on. HIP 6.4 reads that stream whenever the event is asked.
    stream: Stream,
    pub(crate) handle: Handle,
}

impl Event {
    /// An event after the work that `stream` runs, whether or not it is also being recorded.
    pub(crate) fn new(stream: &Stream, is_timed: bool) -> Result<Self> {
        let device = stream.device();
        // SAFETY: the device is current.
        let handle = device.call(|backend| unsafe { backend.create_event(is_timed) })?;
        let event = Self { stream: stream.clone(), handle };
        event.place(stream).map(|()| event)
    }

    /// Moves the event to the end of the work queued on `stream`, which saves making a new one.
    pub fn record(&mut self, stream: &Stream) -> Result<()> {
        self.check_device(stream.device())?;
        stream.check_not_recording("record an event")?;
        self.place(stream)?;
        self.stream.clone_from(stream);
        Ok(())
    }

    fn place(&self, stream: &Stream) -> Result<()> {
        // SAFETY: both are alive, and of one device.
        self.device().call(|backend| unsafe { backend.record_event(self.handle, stream.handle) })
    }

    /// Whether the work before the event is done. This does not wait.
    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: the event is alive.
        self.device().call(|backend| unsafe { backend.is_done(self.handle) })
    }

    /// Waits until the work before the event is done.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the event is alive.
        self.device().call(|backend| unsafe { backend.synchronize_event(self.handle) })
    }

    /// The device's time from `start` to this event, or zero if `start` came later. Waits for both.
    pub fn since(&self, start: &Event) -> Result<Duration> {
        self.check_device(start.device())?;
        start.synchronize()?;
        self.synchronize()?;
        // SAFETY: both are alive, complete and of one device.
        let ms = self
            .device()
            .call(|backend| unsafe { backend.elapsed_ms(start.handle, self.handle) })?;
        Ok(Duration::try_from_secs_f64(f64::from(ms) / 1e3).unwrap_or_default())
    }

    /// The device of its stream.
    pub fn device(&self) -> Device {
        self.stream.device()
    }

    /// The `hipEvent_t` or `CUevent`, by the device's platform.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.0
    }

    fn check_device(&self, other: Device) -> Result<()> {
        if self.device() == other {
            return Ok(());
        }
        let message = format!("an event of {} cannot be used with {other}", self.device());
        Err(Error::new(ErrorKind::WrongStream, message))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this is its only owner. The runtime keeps it until pending waits are over.
        let _ = self.device().call(|backend| unsafe { backend.destroy_event(self.handle) });
    }
}

impl Stream {
    /// An event that completes with the work queued so far.
    pub fn record(&self) -> Result<Event> {
        self.check_not_recording("record an event")?;
        Event::new(self, true)
    }

    /// Makes later work on this stream wait for `event`. The host does not wait.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.check_not_recording("wait for an event")?;
        self.queue_wait(event)
    }

    pub(crate) fn queue_wait(&self, event: &Event) -> Result<()> {
        let (here, there) = (self.device, event.device());
        if here.platform() != there.platform() {
            let message = format!("a stream of {here} cannot wait for an event of {there}");
            return Err(Error::new(ErrorKind::WrongStream, message));
        }
        // SAFETY: both are alive, and of one platform.
        here.call(|backend| unsafe { backend.wait_event(self.handle, event.handle) })
    }

    /// Makes later work on this stream wait for the work queued so far on `other`.
    pub(crate) fn follow(&self, other: &Stream) -> Result<()> {
        self.queue_wait(&Event::new(other, false)?)
    }
}
