//! What the waves of one dispatch share.

use rock_emu_timing::Resources;

use super::foreign::Foreign;
use super::routine::{Code, Position};
use crate::descriptor::Descriptor;
use crate::machine::banks::Banks;
use crate::machine::barriers::GridBarriers;
use crate::machine::memory::{Context, Watch};
use crate::race::Shadow;
use crate::semantics::emitter::Flavor;
use crate::{Launch, Memory, Statistics, Window};

/// What a kernel may ask to find in its first registers. Addresses are the device's.
#[derive(Debug)]
pub(crate) struct Frame {
    pub packet: u64,
    pub queue: u64,
    pub arguments: u64,
    pub id: u64,
    /// The argument words that the descriptor asks to have preloaded.
    pub preloaded: Vec<u32>,
    /// Memory that belongs to this dispatch alone.
    pub window: Window,
}

/// Everything about a dispatch that its waves need.
#[derive(Debug)]
pub(crate) struct Dispatch<'a> {
    pub name: &'a str,
    pub code: &'a Code,
    pub foreign: Foreign,
    pub descriptor: &'a Descriptor,
    pub launch: &'a Launch,
    pub memory: &'a dyn Memory,
    pub frame: Frame,
    pub flavor: Flavor,
    pub entry: Position,
    /// Bytes for each workgroup.
    pub lds: u32,
    /// Bytes for each work-item.
    pub scratch: u32,
}

impl Dispatch<'_> {
    /// What a workgroup of this extent takes.
    pub(crate) fn resources(&self, extent: [u32; 3]) -> Resources {
        let (descriptor, wave_size) = (self.descriptor, self.descriptor.wave_size());
        Resources {
            wave_size,
            waves: extent.iter().product::<u32>().div_ceil(wave_size),
            vector_registers: descriptor.vector_registers(&self.code.chip),
            lds: self.lds,
            cu_mode: descriptor.is_in_cu_mode(),
        }
    }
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
            block_counts: Vec::new(),
            banks: Banks::default(),
            watch: Watch::default(),
            shadow: Shadow::default(),
            time: 0,
            statistics: Statistics::default(),
            fault: None,
        }
    }
}
