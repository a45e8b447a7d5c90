//! What stands for the hardware behind a queue: a thread that reads its packets.

mod aql;
mod dispatch;
mod kernels;
mod pm4;
mod sdma;
mod stale;
mod stop;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self};
use std::time::Instant;
use std::{io, mem, ptr};

use self::stop::{Result, Stop};
use crate::memory::View;
use crate::process::Process;
use crate::process::gpu::Gpu;
use crate::process::queues::{Engine, Format, Queue};

/// What a doorbell's low word holds until it is rung. No runtime writes this but once in 2³² packets,
/// and then the next ring makes up for it.
const SILENT: u32 = u32::MAX;
/// LLVM's disassembler runs on an engine's stack.
const STACK_BYTES: usize = 8 << 20;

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
