//! What happens when the program exits.
//!
//! HIP waits for queued kernels in one of its last exit handlers, when the disassembler's destructors
//! have run. So the queues are drained earlier, by a handler that is registered after comgr's.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::process::Process;
use crate::report;

/// A kernel that never ends must not keep the program from ending.
const PATIENCE: Duration = Duration::from_secs(30);
/// Long enough for an engine to notice a doorbell.
const PAUSE: Duration = Duration::from_millis(5);

/// The process that has made a queue, and its ID, which differs in the child of a `fork`.
static RUNNING: Mutex<Option<(u32, Weak<Process>)>> = Mutex::new(None);

/// To be called once the disassembler is loaded.
pub(crate) fn drain_first(process: &Arc<Process>) {
    let id = std::process::id();
    if RUNNING.lock().replace((id, Arc::downgrade(process))).is_none_or(|it| it.0 != id) {
        // SAFETY: this code is never unloaded.
        unsafe { libc::atexit(drain) };
    }
}

extern "C" fn drain() {
    let running = RUNNING.lock().clone().filter(|it| it.0 == std::process::id());
    let Some(process) = running.and_then(|it| it.1.upgrade()) else { return };
    let started = Instant::now();
    loop {
        process.bell.ring();
        std::thread::sleep(PAUSE);
        if !process.kfd.queues.lock().iter().any(|queue| queue.busy.load(SeqCst)) {
            break;
        } else if started.elapsed() > PATIENCE {
            report("a kernel is still running; synchronise before the program ends");
            break;
        }
    }
    std::mem::take(&mut *process.tally.lock()).reports().for_each(report);
    if process.machine.settings.stale_cache {
        report("ROCK_EMU_FAULT is set, so results may be wrong on purpose");
    }
}
