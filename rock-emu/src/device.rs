//! What an emulated device is made of, and how many workgroups fit on it.

use rock_core::{Feature, Target, TargetId};

/// The same for every target, unless a card is named.
const COMPUTE_UNITS: u32 = 16;
pub(crate) const LDS_BYTES: u32 = 64 << 10;
pub(crate) const MAX_BLOCK_SIZE: u32 = 1024;
pub(crate) const MAX_GRID: [u32; 3] = [i32::MAX as u32, 1 << 16, 1 << 16];
pub(crate) const PITCH_ALIGNMENT: usize = 256;
/// Threads that one compute unit holds at once.
pub(crate) const RESIDENT_THREADS: u32 = 2048;

#[derive(Debug)]
pub(crate) struct Device {
    /// Every feature is on or off, as on a real device.
    pub(crate) id: TargetId,
    /// What it tells programs that it is.
    pub(crate) reported: TargetId,
    /// The major, minor and stepping of that.
    pub(crate) version: (u32, u32, u32),
    pub(crate) units: u32,
}

/// What a kernel takes of a compute unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub(crate) wave_size: u32,
    pub(crate) vector_registers: u32,
    /// Static and dynamic together.
    pub(crate) lds: usize,
}

impl Device {
    pub(crate) fn new(asked: TargetId, posing: Option<&'static Target>) -> Self {
        let complete = |mut id: TargetId| {
            for (feature, usual) in [(Feature::Sramecc, true), (Feature::Xnack, false)] {
                id =
                    id.with_feature(feature, asked.feature(feature).unwrap_or(usual)).unwrap_or(id);
            }
            id
        };
        let reported = complete(posing.map_or(asked, TargetId::from));
        Self {
            id: complete(asked),
            reported,
            units: COMPUTE_UNITS,
            version: reported.target().version().unwrap_or_default(),
        }
    }

    /// The vector registers in one SIMD, and the unit in which a wave gets them.
    fn register_file(&self, wave_size: u32) -> (u32, u32) {
        let (registers, unit) = match self.version {
            (11, 0, 0 | 1) | (11, 5, 1) | (12.., _, _) => (1536, 24),
            (10, 0 | 1, _) => (1024, 8),
            (10.., _, _) => (1024, 16),
            (9, 0, 10) | (9, 4.., _) => return (512, 8),
            _ => return (256, 4),
        };
        if wave_size == 64 { (registers / 2, unit / 2) } else { (registers, unit) }
    }

    /// The threads of this kernel that the registers of one compute unit can hold.
    fn resident_threads(&self, kernel: Footprint) -> u32 {
        const SIMDS: u32 = 4;
        let (registers, unit) = self.register_file(kernel.wave_size);
        let waves = registers / kernel.vector_registers.max(1).next_multiple_of(unit);
        (SIMDS * waves * kernel.wave_size).min(RESIDENT_THREADS)
    }

    /// The workgroups of `block_size` threads that one compute unit holds at once.
    pub(crate) fn resident_blocks(&self, kernel: Footprint, block_size: u32) -> u32 {
        if !(1..=MAX_BLOCK_SIZE).contains(&block_size) {
            return 0;
        }
        let by_lds = (LDS_BYTES as usize).checked_div(kernel.lds).map_or(u32::MAX, |n| n as u32);
        by_lds.min(self.resident_threads(kernel) / block_size.next_multiple_of(kernel.wave_size))
    }

    /// The largest block size up to `limit` that fits, and the grid that then fills the device.
    pub(crate) fn best_launch(&self, kernel: Footprint, limit: u32) -> (u32, u32) {
        let block_size = self.resident_threads(kernel).min(limit);
        (block_size, self.resident_blocks(kernel, block_size) * self.units)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(name: &str) -> Device {
        Device::new(name.parse().unwrap(), None)
    }

    #[test]
    fn open_features_take_their_usual_value() {
        assert_eq!(device("gfx90a").id.to_string(), "gfx90a:sramecc+:xnack-");
        assert_eq!(device("gfx900:xnack+").id.to_string(), "gfx900:xnack+");
        assert_eq!(device("gfx1036").id.to_string(), "gfx1036");
    }

    #[test]
    fn occupancy_is_bounded_by_waves_registers_and_lds() {
        let blocks = |name, wave_size, vector_registers, lds| {
            device(name).resident_blocks(Footprint { wave_size, vector_registers, lds }, 256)
        };
        assert_eq!(blocks("gfx803", 64, 16, 0), 8);
        assert_eq!(blocks("gfx803", 64, 128, 0), 2);
        assert_eq!(blocks("gfx1036", 32, 128, 0), 4);
        assert_eq!(blocks("gfx1036", 32, 16, 20_000), 3);
        assert_eq!(blocks("gfx1036", 32, 16, 70_000), 0);
    }
}
