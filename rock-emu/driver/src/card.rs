//! The cards that can be emulated, and the sizes that the driver derives from a card's shape.

use rock_core::{Feature, TargetId};
use rock_emu_isa::Options;

use crate::memory::PAGE;

/// `AMDGPU_FAMILY_*`.
mod family {
    pub(super) const VI: u32 = 130;
    pub(super) const AI: u32 = 141;
    pub(super) const RV: u32 = 142;
    pub(super) const NV: u32 = 143;
    pub(super) const VGH: u32 = 144;
    pub(super) const GC_11_0_0: u32 = 145;
    pub(super) const YC: u32 = 146;
    pub(super) const GC_11_0_1: u32 = 148;
    pub(super) const GC_10_3_6: u32 = 149;
    pub(super) const GC_11_5_0: u32 = 150;
    pub(super) const GC_12_0_0: u32 = 152;
}

/// For each target: the PCI device ID of one product, its family, the register GB_ADDR_CONFIG, and
/// the KiB of vector registers in a compute unit.
const MODELS: &[(&str, u32, u32, u32, u64)] = &[
    ("gfx803", 0x67df, family::VI, 0x2201_1003, 256),
    ("gfx900", 0x687f, family::AI, 0x2a11_4042, 256),
    ("gfx906", 0x66af, family::AI, 0x2a11_4042, 256),
    ("gfx908", 0x738c, family::AI, 0x2a11_4042, 512),
    ("gfx90a", 0x740f, family::AI, 0x2a11_4042, 512),
    ("gfx90c", 0x1638, family::RV, 0x2400_0042, 256),
    ("gfx942", 0x74a1, family::AI, 0x2a11_4042, 512),
    ("gfx950", 0x75a0, family::AI, 0x2a11_4042, 512),
    ("gfx1010", 0x731f, family::NV, 0x0010_0044, 256),
    ("gfx1011", 0x7360, family::NV, 0x0010_0044, 256),
    ("gfx1012", 0x7340, family::NV, 0x43, 256),
    ("gfx1030", 0x73bf, family::NV, 0x444, 256),
    ("gfx1031", 0x73df, family::NV, 0x444, 256),
    ("gfx1032", 0x73ff, family::NV, 0x343, 256),
    ("gfx1033", 0x163f, family::VGH, 0x142, 256),
    ("gfx1034", 0x743f, family::NV, 0x242, 256),
    ("gfx1035", 0x1681, family::YC, 0x242, 256),
    ("gfx1036", 0x164e, family::GC_10_3_6, 0x42, 256),
    ("gfx1100", 0x744c, family::GC_11_0_0, 0x545, 384),
    ("gfx1101", 0x747e, family::GC_11_0_0, 0x545, 384),
    ("gfx1102", 0x7480, family::GC_11_0_0, 0x343, 256),
    ("gfx1103", 0x15bf, family::GC_11_0_1, 0x242, 256),
    ("gfx1150", 0x150e, family::GC_11_5_0, 0x242, 256),
    ("gfx1151", 0x1586, family::GC_11_5_0, 0x343, 384),
    ("gfx1152", 0x1114, family::GC_11_5_0, 0x242, 256),
    ("gfx1153", 0x1902, family::GC_11_5_0, 0x242, 256),
    ("gfx1200", 0x7590, family::GC_12_0_0, 0x0820_0545, 384),
    ("gfx1201", 0x7550, family::GC_12_0_0, 0x0820_0545, 384),
];

/// What HIP counts as multiprocessors. The HIP-level emulator has as many.
const MULTIPROCESSORS: u32 = 16;
pub(crate) const SHADER_ENGINES: u32 = 2;
pub(crate) const LDS_BYTES: u64 = 64 << 10;
pub(crate) const CLOCK_MHZ: u32 = 1000;
/// The frequency of the counter that timestamps are read from.
pub(crate) const COUNTER_HZ: u64 = 100_000_000;

/// One emulated GPU.
#[derive(Clone, Debug)]
pub(crate) struct Card {
    /// Its place in `ROCK_EMULATE`.
    pub(crate) index: usize,
    pub(crate) target: TargetId,
    /// Major, minor and stepping.
    pub(crate) version: (u32, u32, u32),
    pub(crate) device_id: u32,
    pub(crate) family: u32,
    pub(crate) address_config: u32,
    pub(crate) vram: u64,
    pub(crate) unique_id: u64,
    /// Whether the CPU can map all of its VRAM.
    pub(crate) large_bar: bool,
    can_be_peer: bool,
    register_bytes: u64,
}

impl Card {
    pub(crate) fn new(index: usize, options: &Options) -> Result<Self, String> {
        let (target, vram, unique_id) =
            (options.targets[index], options.memory as u64, options.unique_id(index));
        let chip = target.target();
        let model = MODELS.iter().find(|model| model.0 == chip.name()).zip(chip.version());
        let Some((&(_, device_id, family, address_config, registers), version)) = model else {
            let names: Vec<_> = MODELS.iter().map(|model| model.0).collect();
            return Err(format!("the driver has no {target} card; it has {}", names.join(", ")));
        };
        if target.feature(Feature::Xnack) == Some(true) {
            return Err(format!("the driver cannot retry page faults, as {target} asks it to"));
        }
        let (large_bar, can_be_peer) = (options.has_large_bar(index), options.can_be_peer(index));
        let register_bytes = registers << 10;
        Ok(Self {
            index,
            target,
            version,
            device_id,
            family,
            address_config,
            vram,
            unique_id,
            large_bar,
            can_be_peer,
            register_bytes,
        })
    }

    pub(crate) fn generation(&self) -> u32 {
        self.version.0
    }

    /// What ioctls call it. The real one is a 16-bit hash, so this one is no small number either.
    pub(crate) fn gpu_id(&self) -> u32 {
        0x5100 + 0x101 * self.index as u32
    }

    /// Its node in the topology, where the CPU is 0.
    pub(crate) fn node(&self) -> usize {
        self.index + 1
    }

    pub(crate) fn render_minor(&self) -> u32 {
        128 + self.index as u32
    }

    pub(crate) fn is_integrated(&self) -> bool {
        self.target.target().is_integrated()
    }

    /// Whether it can reach the VRAM of `owner`.
    pub(crate) fn reaches(&self, owner: &Card) -> bool {
        self.index == owner.index || self.can_be_peer && owner.can_be_peer
    }

    pub(crate) fn has_svm(&self) -> bool {
        self.generation() > 8
    }

    pub(crate) fn has_sram_ecc(&self) -> bool {
        self.target.target().features().contains(&Feature::Sramecc)
            && self.target.feature(Feature::Sramecc) != Some(false)
    }

    /// From gfx10 on, HIP counts pairs of them.
    pub(crate) fn compute_units(&self) -> u32 {
        if self.generation() < 10 { MULTIPROCESSORS } else { 2 * MULTIPROCESSORS }
    }

    pub(crate) fn simds_per_unit(&self) -> u32 {
        if self.generation() < 10 { 4 } else { 2 }
    }

    pub(crate) fn waves_per_simd(&self) -> u32 {
        match self.version {
            (9, 0, 10) | (9, 4.., _) => 8,
            (..=9, ..) => 10,
            (10, 1, _) => 20,
            _ => 16,
        }
    }

    /// Cooperative launches need these.
    pub(crate) fn wave_sync_resources(&self) -> u32 {
        if self.target.target().has_cooperative_launch() { 64 } else { 0 }
    }

    pub(crate) fn doorbell_bytes(&self) -> u64 {
        if self.generation() > 8 { 8 } else { 4 }
    }

    /// The highest virtual address.
    pub(crate) fn address_limit(&self) -> u64 {
        (1 << if self.generation() > 8 { 47 } else { 40 }) - 1
    }

    /// The bytes that a compute queue must have for its control stack.
    pub(crate) fn control_stack_bytes(&self) -> u64 {
        let (units, engines) = (u64::from(self.compute_units()), u64::from(SHADER_ENGINES));
        let stacks = match self.generation() {
            ..=9 => (units * 40).min(engines * 512) * 8,
            _ => units * 32 * 12,
        };
        let bytes = (40 + stacks + 8).next_multiple_of(PAGE);
        if self.generation() == 10 { bytes.min(0x7000) } else { bytes }
    }

    /// The bytes that it must have to save its waves, the control stack included.
    pub(crate) fn save_area_bytes(&self) -> u64 {
        let (scalar_registers, hardware_registers) = (0x4000, 0x1000);
        let unit = self.register_bytes + scalar_registers + LDS_BYTES + hardware_registers;
        self.control_stack_bytes() + (u64::from(self.compute_units()) * unit).next_multiple_of(PAGE)
    }
}
