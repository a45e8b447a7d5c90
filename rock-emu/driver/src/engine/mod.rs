//! What stands for the hardware behind a queue: a thread that reads its packets.

mod aql;
mod bell;
mod dispatch;
mod kernels;
mod pm4;
mod sdma;
mod stale;
mod stop;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Instant;
use std::{io, mem, ptr};

pub(crate) use bell::Bell;
pub(crate) use kernels::Kernels;
pub(crate) use stale::StaleLines;
use stop::{Result, Stop};

use crate::memory::{Buffer, View};
use crate::process::{Gpu, Process};

/// What a doorbell's low word holds until it is rung. No runtime writes this but once in 2³² packets,
/// and then the next ring makes up for it.
const SILENT: u32 = u32::MAX;
/// LLVM's disassembler runs on an engine's stack.
const STACK_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Aql,
    Sdma,
}

/// A ring of packets. All addresses are the GPU's.
#[derive(Debug)]
pub(crate) struct Queue {
    /// The index of its GPU.
    pub(crate) gpu: usize,
    pub(crate) format: Format,
    pub(crate) ring: u64,
    pub(crate) ring_size: u64,
    pub(crate) read_pointer: u64,
    pub(crate) write_pointer: u64,
    pub(crate) save_area: u64,
    pub(crate) doorbells: Arc<Buffer>,
    /// The offset of its own in `doorbells`.
    pub(crate) doorbell: u64,
    pub(crate) paused: AtomicBool,
    /// Whether it holds the global wave sync, and so runs cooperative launches.
    pub(crate) cooperative: AtomicBool,
    /// Whether it is working on a packet, and not waiting.
    pub(crate) busy: AtomicBool,
    pub(crate) stopped: Arc<AtomicBool>,
}

impl Queue {
    fn doorbell(&self) -> &AtomicU32 {
        // SAFETY: the offset is aligned, and lies in the buffer, which `self` holds.
        unsafe { AtomicU32::from_ptr((self.doorbells.host() + self.doorbell) as *mut u32) }
    }
}

#[derive(Debug)]
pub(crate) struct Engine {
    pub(crate) queue: Arc<Queue>,
    thread: JoinHandle<()>,
}

impl Engine {
    pub(crate) fn start(process: &Arc<Process>, queue: Queue) -> io::Result<Self> {
        process.disassembler.prepare();
        crate::exit::drain_first(process);
        queue.doorbell().store(SILENT, SeqCst);
        let queue = Arc::new(queue);
        let (process, own) = (process.clone(), queue.clone());
        let builder = thread::Builder::new().name("rock-emu queue".into()).stack_size(STACK_BYTES);
        let thread = without_signals(|| {
            builder.spawn(move || {
                let context =
                    Context { process: &process, gpu: &process.gpus[own.gpu], queue: &own };
                let Err(stop) = context.serve();
                own.busy.store(false, SeqCst);
                context.announce(stop);
            })
        })?;
        Ok(Self { queue, thread })
    }

    /// Ends the kernel that is running, if one is.
    pub(crate) fn stop(self, process: &Process) {
        self.queue.stopped.store(true, SeqCst);
        process.bell.ring();
        // A panic has been printed already.
        let _ = self.thread.join();
    }
}

/// A thread inherits the mask, and the program's handlers must not run on one that it never made.
fn without_signals<T>(spawn: impl FnOnce() -> T) -> T {
    // SAFETY: both sets are valid to write, and are filled before they are read.
    unsafe {
        let (mut all, mut before) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&raw mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const all, &raw mut before);
        let outcome = spawn();
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const before, ptr::null_mut());
        outcome
    }
}

/// What an engine works with.
#[derive(Clone, Copy)]
struct Context<'a> {
    process: &'a Arc<Process>,
    gpu: &'a Gpu,
    queue: &'a Queue,
}

impl Context<'_> {
    fn view(&self) -> View<'_> {
        View::new(&self.gpu.table)
    }

    fn serve(&self) -> Result<std::convert::Infallible> {
        let mut read = self.view().atomic64(self.queue.read_pointer)?.load(SeqCst);
        let doorbell = self.queue.doorbell();
        loop {
            // Threads that share a queue ring out of order, so the doorbell's value says nothing.
            self.wait_until(|| Ok(doorbell.load(SeqCst) != SILENT))?;
            doorbell.store(SILENT, SeqCst);
            let written = self.view().atomic64(self.queue.write_pointer)?.load(SeqCst);
            while read < written {
                self.wait_until(|| Ok(true))?;
                read = match self.queue.format {
                    Format::Aql => self.run_aql(read)?,
                    Format::Sdma => self.run_sdma(read)?,
                };
            }
        }
    }

    /// Polls until `holds`, while the queue is not paused.
    fn wait_until(&self, mut holds: impl FnMut() -> Result<bool>) -> Result {
        let started = Instant::now();
        loop {
            let rings = self.process.bell.rings();
            if self.queue.stopped.load(SeqCst) {
                return Err(Stop::Destroyed);
            }
            let is_ready = !self.queue.paused.load(SeqCst) && holds()?;
            self.queue.busy.store(is_ready, SeqCst);
            if is_ready {
                return Ok(());
            }
            self.process.bell.doze(rings, started.elapsed());
        }
    }

    fn interrupt(&self) {
        self.process.events.interrupt();
        self.process.bell.ring();
    }
}
