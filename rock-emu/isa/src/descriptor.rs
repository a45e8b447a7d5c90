//! The 64 bytes that tell the hardware how to start a kernel.
//!
//! The layout is the "Kernel Descriptor" of LLVM's AMDGPU usage guide.

use crate::chip::Chip;

/// A value that a kernel may ask to find in its first scalar registers, in the order they come.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Preload {
    ScratchBuffer,
    Packet,
    Queue,
    Arguments,
    DispatchId,
    FlatScratch,
    ScratchSize,
}

#[derive(Clone, Debug)]
pub(crate) struct Descriptor {
    pub lds: u32,
    pub scratch: u32,
    /// From the descriptor to the first instruction.
    pub entry: i64,
    resources: [u32; 2],
    properties: u32,
}

impl Descriptor {
    pub(crate) const SIZE: usize = 64;

    pub(crate) fn parse(bytes: &[u8; Self::SIZE]) -> Self {
        let word = |at: usize| u32::from_le_bytes(bytes.as_chunks().0[at / 4]);
        let mut descriptor = Self {
            lds: word(0),
            scratch: word(4),
            entry: i64::from_le_bytes(bytes.as_chunks().0[2]),
            resources: [word(48), word(52)],
            properties: word(56),
        };
        // Firmware that preloads arguments skips a prologue meant for firmware that does not.
        if !descriptor.preloaded_arguments().is_empty() {
            descriptor.entry = descriptor.entry.wrapping_add(256);
        }
        descriptor
    }

    pub(crate) fn wave_size(&self) -> u32 {
        if self.properties & 1 << 10 != 0 { 32 } else { 64 }
    }

    pub(crate) fn has_dynamic_stack(&self) -> bool {
        self.properties & 1 << 11 != 0
    }

    pub(crate) fn vector_registers(&self, chip: &Chip) -> u32 {
        let granule = if chip.unified_registers || self.wave_size() == 32 { 8 } else { 4 };
        ((self.resources[0] & 0x3f) + 1) * granule
    }

    /// Whether a workgroup keeps to one compute unit, as all do before gfx10.
    pub(crate) fn is_in_cu_mode(&self) -> bool {
        self.resources[0] & 1 << 29 == 0
    }

    /// The rounding and denormal fields of the MODE register.
    pub(crate) fn float_mode(&self) -> u32 {
        self.resources[0] >> 12 & 0xff
    }

    pub(crate) fn preloads(&self) -> impl Iterator<Item = Preload> {
        use Preload::*;
        [ScratchBuffer, Packet, Queue, Arguments, DispatchId, FlatScratch, ScratchSize]
            .into_iter()
            .filter(|&preload| self.properties >> preload as u32 & 1 != 0)
    }

    /// The words of the argument segment that follow the [`Preload`]s.
    pub(crate) fn preloaded_arguments(&self) -> std::ops::Range<usize> {
        let first = (self.properties >> 23) as usize;
        first..first + (self.properties >> 16 & 0x7f).min(32) as usize
    }

    /// The register in which the workgroup's position starts.
    pub(crate) fn user_registers(&self) -> usize {
        (self.resources[1] >> 1 & 0x1f) as usize
    }

    pub(crate) fn wants_workgroup_id(&self, axis: usize) -> bool {
        self.resources[1] >> (7 + axis) & 1 != 0
    }

    pub(crate) fn wants_workgroup_info(&self) -> bool {
        self.resources[1] & 1 << 10 != 0
    }

    pub(crate) fn wants_scratch(&self) -> bool {
        self.resources[1] & 1 != 0
    }

    /// How many axes of the work-item's position the kernel reads.
    pub(crate) fn work_item_axes(&self) -> usize {
        ((self.resources[1] >> 11 & 3) as usize + 1).min(3)
    }
}
