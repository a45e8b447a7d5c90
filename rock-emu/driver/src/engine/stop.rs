//! Why an engine stops, and how the runtime hears of it.

use std::sync::atomic::Ordering::SeqCst;

use super::Context;
use crate::events::PageFault;
use crate::memory::Miss;
use crate::process::queues::Format;
use crate::report;

/// Where the header of a context save area has the address of the exception mask. The ID of the
/// event to set follows.
const EXCEPTION_MASK: u64 = 24;

/// What the command processor, or a wave's trap handler, can object to.
#[derive(Clone, Copy, Debug)]
pub(super) enum Exception {
    Trap,
    IllegalInstruction,
    Dimensions,
    GroupSegment,
    Code,
    Packet,
    WorkgroupSize,
    VendorPacket,
}

impl Exception {
    /// KFD's `EC_QUEUE_*`, and the bit that says the same in `queue_inactive_signal`.
    fn codes(self) -> (u32, u64) {
        match self {
            Self::Trap => (2, 0x8000_0000),
            Self::IllegalInstruction => (4, 0x4000_0000),
            Self::Dimensions => (16, 2),
            Self::GroupSegment => (17, 4),
            Self::Code => (18, 8),
            Self::Packet => (20, 32),
            Self::WorkgroupSize => (21, 64),
            Self::VendorPacket => (23, 256),
        }
    }

    pub(super) fn because(self, reason: impl ToString) -> Stop {
        Stop::Exception(self, reason.to_string())
    }
}

#[derive(Debug)]
pub(super) enum Stop {
    Destroyed,
    /// With the instruction core's account, if a kernel made the access.
    PageFault(Miss, Option<String>),
    Exception(Exception, String),
}

pub(super) type Result<T = ()> = std::result::Result<T, Stop>;

impl From<Miss> for Stop {
    fn from(miss: Miss) -> Self {
        Self::PageFault(miss, None)
    }
}

impl Context<'_> {
    pub(super) fn announce(&self, stop: Stop) {
        let target = self.gpu.card.target;
        match stop {
            Stop::Destroyed => {}
            Stop::PageFault(Miss { address, size, write }, account) => {
                report(account.unwrap_or_else(|| {
                    let verb = if write { "write" } else { "read" };
                    let access = self.gpu.table.describe(address, size);
                    format!("a packet on {target}: invalid {verb} of {access}")
                }));
                let is_mapped = self.gpu.table.find(address).is_some_and(|it| !it.1.writable);
                self.process.events.page_fault(PageFault {
                    not_present: (!is_mapped).into(),
                    read_only: is_mapped.into(),
                    address: address & !0xfff,
                    gpu_id: self.gpu.card.gpu_id(),
                    ..bytemuck::Zeroable::zeroed()
                });
            }
            Stop::Exception(exception, reason) => {
                report(reason);
                // Real SDMA engines hang until the driver resets the GPU.
                if self.queue.format == Format::Sdma || self.raise(exception).is_none() {
                    self.process.events.hang(self.gpu.card.gpu_id());
                }
            }
        }
    }

    fn raise(&self, exception: Exception) -> Option<()> {
        let (code, bit) = exception.codes();
        let view = self.view();
        if self.process.kfd.runtime_enabled.load(SeqCst) {
            let [mask, event] =
                view.read::<[u64; 2]>(self.queue.save_area + EXCEPTION_MASK).ok()?;
            view.atomic64(mask).ok()?.fetch_or(1 << (code - 1), SeqCst);
            self.process.events.set(event as u32).ok()
        } else {
            let signal = view.read(self.descriptor() + INACTIVE_SIGNAL).ok()?;
            self.signal(&view, signal, |value| value.store(bit, SeqCst)).ok()
        }
    }
}

/// Where a queue's descriptor has `queue_inactive_signal`.
pub(super) const INACTIVE_SIGNAL: u64 = 192;
