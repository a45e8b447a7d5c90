//! The checks on each address that a step uses.

use super::memory::{Context, SERVICE_APERTURE};
use super::step::{Flow, Step};
use super::wave::Wave;
use crate::FaultKind;

impl Context<'_> {
    #[cold]
    pub(crate) fn stop(&mut self, fault: FaultKind) -> Flow {
        self.fault = Some(fault);
        Flow::Fault
    }

    pub(crate) fn global(&mut self, address: u64, step: &Step) -> Result<u64, FaultKind> {
        let (host, room) = self.locate(address, step.write);
        if room >= step.size.into() {
            Ok(host)
        } else if (address >> 32) as u32 == SERVICE_APERTURE {
            let reason = "the kernel needs a buffer for printf or malloc that the launch lacks; \
                          -mprintf-kind=buffered needs `rock run --driver`";
            Err(FaultKind::Trap { reason })
        } else {
            let access = self.memory.describe(address, step.size.into());
            Err(FaultKind::Memory { write: step.write, access })
        }
    }

    pub(crate) fn local(&self, offset: u32, step: &Step) -> Result<u64, FaultKind> {
        let (size, limit) = (step.size.into(), self.lds_size);
        if offset.saturating_add(size) > limit {
            return Err(FaultKind::Lds { write: step.write, offset, size, limit });
        }
        Ok(self.lds + u64::from(offset))
    }

    /// `lane` counts across both halves of the wave.
    pub(crate) fn private(
        &self,
        wave: &Wave,
        lane: usize,
        offset: u32,
        step: &Step,
    ) -> Result<u64, FaultKind> {
        let (size, limit) = (step.size.into(), self.scratch_size);
        if offset.saturating_add(size) > limit {
            return Err(FaultKind::Scratch { write: step.write, offset, size, limit });
        }
        Ok(wave.scratch + lane as u64 * u64::from(limit.next_multiple_of(8)) + u64::from(offset))
    }
}
