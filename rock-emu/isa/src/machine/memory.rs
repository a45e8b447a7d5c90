//! What a running wave sees besides its registers, and the checks on each address it uses.

use super::grid::Dispatch;
use super::step::{Flow, Step};
use super::wave::Wave;
use crate::semantics::grid_barrier::GridBarriers;
use crate::{Apertures, FaultKind, Launch, Memory, Statistics, Window};

/// Where a buffer for `printf` or `malloc` that the launch lacks is said to be, to recognise its use.
pub(crate) const SERVICE_APERTURE: u32 = 0x3000_0000;

/// The state that one thread's waves share.
#[derive(Debug)]
pub(crate) struct Context<'a> {
    pub launch: &'a Launch,
    pub apertures: Apertures,
    pub grid_barriers: &'a GridBarriers,
    memory: &'a dyn Memory,
    /// Windows found lately. The first is the launch's own, and is never replaced.
    windows: [Window; 8],
    oldest: usize,
    generation: u64,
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
    pub(crate) fn new(dispatch: &Dispatch<'a>, grid_barriers: &'a GridBarriers) -> Self {
        Self {
            launch: dispatch.launch,
            apertures: dispatch.code.chip.apertures,
            grid_barriers,
            memory: dispatch.memory,
            windows: std::array::from_fn(|_| dispatch.frame.window.clone()),
            oldest: 0,
            generation: dispatch.memory.generation(),
            lds: 0,
            lds_size: dispatch.lds,
            scratch_size: dispatch.scratch,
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

    /// Forgets the windows found so far, if the host has changed a mapping since.
    pub(crate) fn refresh(&mut self) {
        let generation = self.memory.generation();
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.windows[1..].fill(Window::default());
        }
    }

    /// The host address of `address`, and how many bytes from there on may be accessed.
    #[inline]
    pub(crate) fn locate(&mut self, address: u64, write: bool) -> (u64, u64) {
        let known = self.windows.iter().position(|window| window.range.contains(&address));
        match known.or_else(|| self.look_up(address)).map(|index| &self.windows[index]) {
            Some(window) if window.writable || !write => {
                (window.host_address(address), window.range.end - address)
            }
            _ => (0, 0),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, address: u64) -> Option<usize> {
        let window = self.memory.window(address)?;
        self.oldest = self.oldest % (self.windows.len() - 1) + 1;
        self.windows[self.oldest] = window;
        Some(self.oldest)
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
