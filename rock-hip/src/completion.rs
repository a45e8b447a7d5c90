//! Awaiting a stream, with any executor.
//!
//! The runtime calls back when the stream gets to a mark. Nothing that runs there may call the
//! runtime, and a waker can run anything, so wakers are passed to a thread of our own.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Context, Poll, Waker};
use std::thread;

use once_cell::sync::OnceCell;

use crate::{Error, ErrorKind, Result, Stream, backend, lock};

/// A future for the work that a stream held when the future was made. It needs no particular
/// executor, and no thread polls or spins for it.
///
/// ```
/// async fn clear(buffer: &mut rock_hip::Buffer<u8>) -> rock_hip::Result<()> {
///     buffer.as_slice_mut().zero()?;
///     buffer.stream().await
/// }
/// ```
#[derive(Debug)]
#[must_use = "a future does nothing unless it is awaited"]
pub struct Completion {
    signal: Result<Arc<Signal>>,
    /// Destroying a stream would wait for it.
    _stream: Stream,
}

#[derive(Debug)]
struct Signal {
    status: OnceLock<u32>,
    waker: Mutex<Option<Waker>>,
    wakers: &'static Sender<Waker>,
}

impl Completion {
    pub(crate) fn new(stream: &Stream) -> Result<Self> {
        Ok(Self { signal: Ok(Signal::queue(stream)?), _stream: stream.clone() })
    }

    pub(crate) fn block(&self) -> Result<()> {
        outcome(*self.signal.as_ref().map_err(Error::clone)?.status.wait())
    }
}

impl Signal {
    fn queue(stream: &Stream) -> Result<Arc<Self>> {
        stream.check_runs("await work")?;
        let signal =
            Arc::new(Self { status: OnceLock::new(), waker: Mutex::new(None), wakers: wakers()? });
        // If queueing fails this count leaks, which is safe whether or not the callback comes.
        let data = Arc::into_raw(signal.clone()).cast_mut().cast();
        // SAFETY: the stream is alive, and `reached` is given the count that it takes.
        stream.device().call(|b| unsafe { b.call_back(stream.handle, reached, data) })?;
        Ok(signal)
    }
}

/// # Safety
///
/// `data` is one count of an `Arc<Signal>`.
unsafe extern "C" fn reached(_stream: *mut c_void, status: u32, data: *mut c_void) {
    // SAFETY: the caller's promise.
    let signal = unsafe { Arc::from_raw(data.cast_const().cast::<Signal>()) };
    let mut waker = lock(&signal.waker);
    let _ = signal.status.set(status);
    if let Some(waker) = waker.take() {
        // The receiver never ends.
        let _ = signal.wakers.send(waker);
    }
}

/// The way to the thread that wakes tasks, which starts at the first use.
fn wakers() -> Result<&'static Sender<Waker>> {
    static WAKERS: OnceCell<Sender<Waker>> = OnceCell::new();
    WAKERS.get_or_try_init(|| {
        let (sender, wakers) = mpsc::channel::<Waker>();
        let wake = |waker: Waker| drop(catch_unwind(AssertUnwindSafe(|| waker.wake())));
        let thread = thread::Builder::new().name("rock-hip waker".into());
        match thread.spawn(move || wakers.into_iter().for_each(wake)) {
            Ok(_) => Ok(sender),
            Err(error) => {
                let message = format!("cannot start the thread that wakes futures: {error}");
                Err(Error::new(ErrorKind::Runtime, message))
            }
        }
    })
}

fn outcome(status: u32) -> Result<()> {
    match status {
        0 => Ok(()),
        _ => Err(backend::failure("the stream's work", status, Some(c"an error"))),
    }
}

impl Future for Completion {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        let signal = self.signal.as_ref().map_err(Error::clone)?;
        // Wakers are cloned and dropped outside the lock, which the callback needs.
        let mut waker = Some(context.waker().clone());
        let mut slot = lock(&signal.waker);
        if let Some(&status) = signal.status.get() {
            return Poll::Ready(outcome(status));
        }
        std::mem::swap(&mut *slot, &mut waker);
        Poll::Pending
    }
}

impl IntoFuture for &Stream {
    type Output = Result<()>;
    type IntoFuture = Completion;

    fn into_future(self) -> Completion {
        let signal = self.check_not_recording("await work").and_then(|()| Signal::queue(self));
        Completion { signal, _stream: self.clone() }
    }
}
