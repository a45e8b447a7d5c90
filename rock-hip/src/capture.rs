//! Recording one thread's work on a stream, so that no other work notices.
//!
//! The runtime would capture a stream for all threads at once, and so could record half of another
//! thread's call. So the capture is of a twin stream, which gets only the capturing thread's work.
//!
//! In HIP, a call that blocks on the device invalidates every capture in the process. So the thread
//! that makes one first ends each capture between two of its calls, and begins it again afterwards.

use std::any::Any;
use std::cell::Cell;
use std::mem;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, MutexGuard, PoisonError, RwLock};

use crate::recorder::{Recorder, this_thread};
use crate::{Device, Error, ErrorKind, Graph, Priority, Result, Stream, lock};

/// The streams that are being captured. It is locked before any recorder's `gate`.
static CAPTURES: RwLock<Vec<Stream>> = RwLock::new(Vec::new());

thread_local! {
    /// How many of them this thread captures.
    static OWN_CAPTURES: Cell<usize> = const { Cell::new(0) };
}

impl Recorder {
    fn begin_segment(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the device is current, and the twin is alive and not being captured.
        stream.device().call(|backend| unsafe {
            if self.twin().0.is_null() {
                // NVIDIA's kernels keep the priority of the stream that recorded them.
                let twin = backend.create_stream(stream.priority().unwrap_or(Priority::Normal))?;
                lock(&self.twins).push(twin);
                self.twin.store(twin.0, Relaxed);
            }
            backend.begin_capture(self.twin())
        })
    }

    fn end_segment(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the twin is being captured, in the mode that lets any thread end that.
        let made = stream.device().call(|backend| unsafe { backend.end_capture(self.twin()) });
        // Some releases of HIP never let a stream out of an invalidated capture.
        let segment = made.inspect_err(|_| self.twin.store(std::ptr::null_mut(), Relaxed))?;
        lock(&self.recording).segments.push(segment);
        Ok(())
    }
}

/// A capture in progress. A panic ends it too.
struct Capture<'a> {
    stream: &'a Stream,
    recorder: &'a Recorder,
}

impl<'a> Capture<'a> {
    fn begin(stream: &'a Stream) -> Result<Self> {
        let Some(recorder) = stream.owner.as_ref().map(|owner| &owner.recorder) else {
            let message = "cannot capture a borrowed stream; make one with `Device::stream`";
            return Err(Error::new(ErrorKind::InvalidInput, message));
        };
        stream.check_runs("begin a capture")?;
        // Made now, since HIP 7 refuses to during a capture.
        stream.device().pool();
        let mut captures = CAPTURES.write().unwrap_or_else(PoisonError::into_inner);
        if recorder.thread.load(Acquire) != 0 {
            let message = "cannot begin a capture: the stream has one already";
            return Err(Error::new(ErrorKind::Capturing, message));
        }
        recorder.begin_segment(stream)?;
        recorder.is_exposed.store(false, Relaxed);
        recorder.thread.store(this_thread(), Relaxed);
        captures.push(stream.clone());
        OWN_CAPTURES.set(OWN_CAPTURES.get() + 1);
        Ok(Self { stream, recorder })
    }

    fn end(&self) -> Result<Graph> {
        let Self { stream, recorder } = *self;
        let mut captures = CAPTURES.write().unwrap_or_else(PoisonError::into_inner);
        let ended = lock(&recorder.gate).take().map_or_else(|| recorder.end_segment(stream), Err);
        let graph = Graph::new(stream, mem::take(&mut *lock(&recorder.recording)));
        captures.retain(|other| other != stream);
        OWN_CAPTURES.set(OWN_CAPTURES.get() - 1);
        recorder.thread.store(0, Release);
        drop(captures);
        ended.map(|()| graph)
    }
}

impl Drop for Capture<'_> {
    fn drop(&mut self) {
        if self.recorder.is_ours() {
            drop(self.end());
        }
    }
}

impl Stream {
    /// Calls `work`, and records what it queues on this stream into a [`Graph`] instead of running it.
    ///
    /// Other threads and other streams go on as usual. Launches, device copies and zeroing are
    /// recorded, and buffers may be made and dropped; a new one holds zeros until a replay. Waits,
    /// events, and copies with the host or a peer fail with [`ErrorKind::Capturing`], and leave the
    /// capture intact. If `work` fails, the recording is discarded.
    ///
    /// Fails if the stream is borrowed, or is being captured already.
    pub fn capture(&self, work: impl FnOnce() -> Result<()>) -> Result<Graph> {
        self.capture_with(work).map(|(graph, ())| graph)
    }

    /// [`capture`](Self::capture), for work that returns a value, such as the array that it fills.
    pub fn capture_with<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<(Graph, R)> {
        let capture = Capture::begin(self)?;
        let value = work()?;
        Ok((capture.end()?, value))
    }

    /// Has the graph that this thread is recording, if any, keep what another library's work uses.
    pub fn keep_in_graph<T: Any + Send + Sync>(&self, resource: &Arc<T>) {
        if let Some(recorder) = self.recorder() {
            recorder.keep(resource);
        }
    }
}

/// Another thread's capture, which goes on when this drops.
struct Suspended<'a> {
    stream: &'a Stream,
    recorder: &'a Recorder,
    failure: MutexGuard<'a, Option<Error>>,
}

impl<'a> Suspended<'a> {
    fn new(stream: &'a Stream, action: &str) -> Result<Self> {
        let recorder = &stream.owner.as_ref().expect("a captured stream is ours").recorder;
        let mut failure = lock(&recorder.gate);
        if recorder.is_exposed.load(Relaxed) {
            let message = format!(
                "cannot {action} while another thread records through `Stream::as_raw`; use \
                 `Stream::with_raw` there"
            );
            return Err(Error::new(ErrorKind::Capturing, message));
        }
        if failure.is_none() {
            *failure = recorder.end_segment(stream).err();
        }
        Ok(Self { stream, recorder, failure })
    }
}

impl Drop for Suspended<'_> {
    fn drop(&mut self) {
        if self.failure.is_none() {
            *self.failure = self.recorder.begin_segment(self.stream).err();
        }
    }
}

/// Runs `call` unless some stream is being captured. It waits for no other thread.
pub(crate) fn unless_capturing<R>(call: impl FnOnce() -> R) -> Option<R> {
    let captures = CAPTURES.try_read().ok()?;
    captures.is_empty().then(call)
}

impl Device {
    /// Runs a call into another library that blocks on the device, as `hipMemcpy` does, with this
    /// device current. In HIP such a call would invalidate every capture in the process.
    ///
    /// So other threads' captures are suspended until `call` returns, and new ones wait. `call`
    /// must not capture, or use this method again. It fails, saying that it cannot do `action`, if
    /// this thread is capturing.
    pub fn outside_captures<R>(self, action: &str, call: impl FnOnce() -> R) -> Result<R> {
        if OWN_CAPTURES.get() > 0 {
            let message = format!("cannot {action} during a capture; do it before");
            return Err(Error::new(ErrorKind::Capturing, message));
        }
        let _current = self.make_current()?;
        let captures = CAPTURES.read().unwrap_or_else(PoisonError::into_inner);
        let suspended = captures.iter().map(|stream| Suspended::new(stream, action));
        let _suspended = suspended.collect::<Result<Vec<_>>>()?;
        Ok(call())
    }
}
