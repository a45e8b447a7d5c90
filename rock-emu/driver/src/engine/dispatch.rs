//! A kernel dispatch packet.

use std::sync::atomic::Ordering::SeqCst;

use rock_emu_isa::{Error, FaultKind, Launch, Packet};

use super::stop::{Exception, INACTIVE_SIGNAL, Result, Stop};
use super::{Context, aql};
use crate::card::LDS_BYTES;
use crate::ioctl::layouts;
use crate::memory::{Miss, View};

/// Hardware hands LDS out in blocks of this size, and kernels may use all of the last.
const LDS_BLOCK: u32 = 512;
/// In `amd_queue_t::queue_properties`: the runtime wants its scratch back after one dispatch.
const USE_SCRATCH_ONCE: u32 = 1 << 4;

/// What a queue tells its runtime through `queue_inactive_signal`.
const NEEDS_SCRATCH_WAVE64: u64 = 1;
const NEEDS_SCRATCH_WAVE32: u64 = 0x401;
const SCRATCH_IS_FREE: u64 = 512;

layouts! {
    /// `hsa_kernel_dispatch_packet_t`.
    Dispatch {
        header: u16, dimensions: u16, block: [u16; 3], reserved: u16, work_items: [u32; 3],
        scratch: u32, lds: u32, kernel: u64, arguments: u64, correlation: u64, completion: u64,
    }
}

impl Dispatch {
    fn check(&self) -> Result {
        let block = self.block.iter().map(|&side| u64::from(side)).product::<u64>();
        if self.dimensions & 3 == 0 {
            Err(Exception::Dimensions.because("a dispatch packet has no dimensions"))
        } else if !(1..=1024).contains(&block) {
            Err(Exception::WorkgroupSize
                .because(format!("a dispatch has blocks of {:?}", self.block)))
        } else if u64::from(self.lds) > LDS_BYTES {
            Err(Exception::GroupSegment
                .because(format!("a dispatch wants {} bytes of LDS", self.lds)))
        } else if self.kernel == 0 {
            Err(Exception::Code.because("a dispatch packet has no kernel"))
        } else {
            Ok(())
        }
    }
}

impl Context<'_> {
    pub(super) fn dispatch(&self, view: &View<'_>, it: Dispatch, address: u64, id: u64) -> Result {
        it.check()?;
        if it.work_items.contains(&0) {
            return Ok(());
        }
        let kernel = self.gpu.kernels.at(self, view, it.kernel)?;
        self.acquire_scratch(view, it.scratch, kernel.wave_size())?;
        let (process, settings) = (self.process.clone(), &self.process.machine.settings);
        let launch = Launch::new([1; 3], it.block.map(u32::from), &[])
            .work_items(it.work_items)
            .cooperative(self.queue.cooperative.load(SeqCst))
            .on_interrupt(move |_| process.events.interrupt())
            .cancel_on(self.queue.stopped.clone());
        let packet = Packet {
            address,
            queue: self.descriptor(),
            arguments: it.arguments,
            id,
            lds: it.lds.next_multiple_of(LDS_BLOCK),
            scratch: it.scratch,
        };
        let is_cached = settings.stale_cache && kernel.symbol().is_some();
        let before = is_cached.then(|| self.gpu.stale.watch(self, view, &it)).transpose()?;
        let statistics = kernel.dispatch(
            &settings.options.apply(launch, self.gpu.card.target.target()),
            &packet,
            view,
        )?;
        before.inspect(|before| self.gpu.stale.hold(before));
        if settings.options.statistics {
            self.process.tally.lock().add(&kernel.name(), &statistics);
        }
        if it.scratch != 0 { self.release_scratch(view) } else { Ok(()) }
    }

    /// Asks the runtime for more scratch until the queue has enough for each wave.
    fn acquire_scratch(&self, view: &View<'_>, bytes: u32, lanes: u32) -> Result {
        let unit = if self.gpu.card.generation() < 11 { 1024 } else { 256 };
        let register = view.atomic32(self.descriptor() + aql::SCRATCH_SIZE)?;
        while u64::from(register.load(SeqCst) >> 12) * unit < u64::from(bytes) * u64::from(lanes) {
            self.ask(view, if lanes == 32 { NEEDS_SCRATCH_WAVE32 } else { NEEDS_SCRATCH_WAVE64 })?;
        }
        Ok(())
    }

    fn release_scratch(&self, view: &View<'_>) -> Result {
        let properties = view.atomic32(self.descriptor() + aql::PROPERTIES)?;
        let is_lent = || properties.load(SeqCst) & USE_SCRATCH_ONCE != 0;
        if is_lent() {
            self.ask(view, SCRATCH_IS_FREE)?;
        }
        // ROCr clears the flag after it has answered.
        self.wait_until(|| Ok(!is_lent()))
    }

    /// Stops the queue until the runtime has dealt with `request`.
    fn ask(&self, view: &View<'_>, request: u64) -> Result {
        let signal: u64 = view.read(self.descriptor() + INACTIVE_SIGNAL)?;
        let value = view.atomic64(signal.wrapping_add(aql::VALUE))?;
        self.signal(view, signal, |value| value.store(request, SeqCst))?;
        self.wait_until(|| Ok(value.load(SeqCst) == 0))
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        let exception = match &error {
            Error::Cancelled => return Self::Destroyed,
            Error::Fault(fault) => match &fault.kind {
                FaultKind::Memory { write, access } => {
                    let miss = Miss { address: access.address, size: access.size, write: *write };
                    return Self::PageFault(miss, Some(error.to_string()));
                }
                FaultKind::Unsupported { .. } | FaultKind::Jump { .. } => {
                    Exception::IllegalInstruction
                }
                _ => Exception::Trap,
            },
            _ => Exception::Code,
        };
        exception.because(error)
    }
}
