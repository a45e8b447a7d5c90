//! What a running wave sees besides its registers.

use super::barriers::GridBarriers;
use crate::{Apertures, FaultKind, Launch, Memory, Statistics, Window};

/// Where a buffer for `printf` or `malloc` that the launch lacks is said to be, to recognise its use.
pub(crate) const SERVICE_APERTURE: u32 = 0x3000_0000;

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
    /// How often each line of the current routine ran, when counting.
    pub line_counts: Vec<u64>,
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
