//! What a running wave sees besides its registers.

use rock_emu_timing::Recorder;

use super::banks::Banks;
use super::barriers::GridBarriers;
use crate::race::{Knowledge, Shadow};
use crate::{Apertures, FaultKind, Launch, Memory, Statistics, Window};

/// Where a buffer for `printf` or `malloc` that the launch lacks is said to be, to recognise its use.
pub(crate) const SERVICE_APERTURE: u32 = 0x3000_0000;

/// What watches one workgroup.
#[derive(Debug, Default)]
pub(crate) struct Watch {
    /// Its index in the grid, and that of its wave that runs.
    pub workgroup: u64,
    pub wave: u8,
    /// If it is one of the timing model's samples.
    pub recorder: Option<Box<Recorder>>,
    pub knowledge: Knowledge,
}

/// The state that one thread's waves share.
#[derive(Debug)]
pub(crate) struct Context<'a> {
    pub launch: &'a Launch,
    pub apertures: Apertures,
    pub grid_barriers: &'a GridBarriers,
    pub(crate) memory: &'a dyn Memory,
    /// Windows found lately. The first is the launch's own, and is never replaced.
    pub(crate) windows: [Window; 8],
    pub(crate) oldest: usize,
    pub(crate) generation: u64,
    /// The host address of the current workgroup's LDS.
    pub lds: u64,
    pub lds_size: u32,
    /// The bytes of scratch that each lane has.
    pub scratch_size: u32,
    /// Instructions that looked at global memory, which others may change.
    pub global_accesses: u64,
    /// Instructions that may have changed global memory.
    pub global_changes: u64,
    /// How often each block of the code ran, when counting.
    pub block_counts: Vec<u64>,
    pub banks: Banks,
    /// That of the current workgroup.
    pub watch: Watch,
    /// When looking for races: the accesses to global memory, and how many of any kind there have been.
    pub shadow: Shadow,
    pub time: u32,
    pub statistics: Statistics,
    pub fault: Option<FaultKind>,
}

impl<'a> Context<'a> {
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
}
