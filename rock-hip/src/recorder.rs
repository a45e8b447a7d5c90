//! A stream's capture state, and what its recorded work uses.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::backend::Handle;
use crate::{Error, Result, lock};

/// The runtime's graphs, and what their work uses, by address.
#[derive(Debug, Default)]
pub(crate) struct Recording {
    /// One, and one more for each time that the capture was suspended.
    pub(crate) segments: Vec<Handle>,
    /// Memory, modules and other libraries' objects.
    pub(crate) kept: HashMap<usize, Arc<dyn Any + Send + Sync>>,
}

/// Never zero, and never used twice.
pub(crate) fn this_thread() -> u64 {
    static THREADS: AtomicU64 = AtomicU64::new(1);
    thread_local!(static NUMBER: u64 = THREADS.fetch_add(1, Relaxed));
    NUMBER.with(|&number| number)
}

/// A stream's capture state.
#[derive(Default)]
pub(crate) struct Recorder {
    /// The capturing thread's number, or zero.
    pub(crate) thread: AtomicU64,
    /// Held to record a call, and to suspend the capture. It has the failure that ended it, if any.
    pub(crate) gate: Mutex<Option<Error>>,
    /// Whether the capturing thread holds the gate.
    is_in_call: AtomicBool,
    /// Whether [`Stream::as_raw`] gave out the twin, which may then be used at any time.
    pub(crate) is_exposed: AtomicBool,
    /// Null until it is needed.
    pub(crate) twin: AtomicPtr<c_void>,
    /// Every twin so far. Other libraries may remember one, so all live as long as the stream.
    pub(crate) twins: Mutex<Vec<Handle>>,
    pub(crate) recording: Mutex<Recording>,
}

/// Keeps a capture from being suspended while it lives.
pub(crate) struct Call<'a> {
    pub(crate) twin: Handle,
    /// `None` in a nested call.
    gate: Option<MutexGuard<'a, Option<Error>>>,
    recorder: &'a Recorder,
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        if self.gate.is_some() {
            self.recorder.is_in_call.store(false, Relaxed);
        }
    }
}

impl Recorder {
    #[inline]
    pub(crate) fn is_ours(&self) -> bool {
        // Relaxed: only this thread writes its own number.
        let thread = self.thread.load(Relaxed);
        thread != 0 && thread == this_thread()
    }

    pub(crate) fn twin(&self) -> Handle {
        Handle(self.twin.load(Relaxed))
    }

    pub(crate) fn twins(&self) -> Vec<Handle> {
        lock(&self.twins).clone()
    }

    #[cold]
    pub(crate) fn keep<T: Any + Send + Sync>(&self, resource: &Arc<T>) {
        let key = Arc::as_ptr(resource).addr();
        lock(&self.recording).kept.entry(key).or_insert_with(|| resource.clone());
    }

    /// Begins a call that queues work on the twin. Calls may nest.
    #[cold]
    pub(crate) fn enter(&self) -> Result<Call<'_>> {
        let is_outermost = !self.is_in_call.swap(true, Relaxed);
        let gate = is_outermost.then(|| lock(&self.gate));
        let call = Call { twin: self.twin(), gate, recorder: self };
        call.gate.as_deref().cloned().flatten().map_or(Ok(call), Err)
    }

    #[cold]
    pub(crate) fn expose(&self) -> Handle {
        self.is_exposed.store(true, Relaxed);
        // This waits for a suspension that has begun already.
        self.enter().map_or_else(|_| self.twin(), |call| call.twin)
    }
}
