//! What a running wave sees besides its registers, and the checks on each address it uses.

use std::ops::Range;

use super::step::{Flow, Step};
use super::wave::Wave;
use crate::{AddressSpace, FaultKind, Statistics};

// The upper words of flat addresses that mean something other than global memory. No host address
// is this high.
pub(crate) const SHARED_APERTURE: u32 = 0x1000_0000;
pub(crate) const PRIVATE_APERTURE: u32 = 0x2000_0000;
/// Where the buffers for device `printf` and `malloc` are said to be, so their use is recognised.
pub(crate) const SERVICE_APERTURE: u32 = 0x3000_0000;

/// The state that one thread's waves share.
#[derive(Debug)]
pub(crate) struct Context<'a> {
    space: &'a AddressSpace,
    /// Ranges found lately. The first is the launch's own segment, and is never replaced.
    ranges: [Range<u64>; 8],
    oldest: usize,
    /// The host address of the current workgroup's LDS.
    pub lds: u64,
    pub lds_size: u32,
    /// The bytes of scratch that each lane has.
    pub scratch_size: u32,
    /// Instructions that looked at global memory, which others may change.
    pub global_accesses: u64,
    /// Instructions that may have changed global memory.
    pub global_changes: u64,
    /// How often each line of the current routine ran, when counting.
    pub line_counts: Vec<u64>,
    pub statistics: Statistics,
    pub fault: Option<FaultKind>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        space: &'a AddressSpace,
        segment: Range<u64>,
        lds: u32,
        scratch: u32,
    ) -> Self {
        Self {
            space,
            ranges: std::array::from_fn(|_| segment.clone()),
            oldest: 0,
            lds: 0,
            lds_size: lds,
            scratch_size: scratch,
            global_accesses: 0,
            global_changes: 0,
            line_counts: Vec::new(),
            statistics: Statistics::default(),
            fault: None,
        }
    }

    #[cold]
    pub(crate) fn stop(&mut self, fault: FaultKind) -> Flow {
        self.fault = Some(fault);
        Flow::Fault
    }

    /// How many bytes there are from `address` to the end of its allocation; zero outside one.
    #[inline]
    pub(crate) fn room(&mut self, address: u64) -> u64 {
        match self.ranges.iter().find(|range| range.contains(&address)) {
            Some(range) => range.end - address,
            None => self.look_up(address),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, address: u64) -> u64 {
        let Some(range) = self.space.range_at(address) else { return 0 };
        self.oldest = self.oldest % (self.ranges.len() - 1) + 1;
        self.ranges[self.oldest] = range.clone();
        range.end - address
    }

    pub(crate) fn global(&mut self, address: u64, step: &Step) -> Result<u64, FaultKind> {
        if self.room(address) >= step.size.into() {
            Ok(address)
        } else if (address >> 32) as u32 == SERVICE_APERTURE {
            let reason = "the kernel failed an assert, or called printf or malloc, \
                          which the emulator does not provide";
            Err(FaultKind::Trap { reason })
        } else {
            let access = self.space.describe(address, step.size.into());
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
