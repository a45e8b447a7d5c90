//! How many workgroups a unit holds at once.

use serde::{Deserialize, Serialize};

use crate::card::Card;

pub(crate) const SIMDS: usize = 4;
/// For each compute unit.
const LDS: u32 = 64 << 10;
const BARRIERS: u32 = 16;

/// What a workgroup takes.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Resources {
    /// 32 or 64.
    pub wave_size: u32,
    /// Its number of waves.
    pub waves: u32,
    /// For each lane.
    pub vector_registers: u32,
    /// Bytes.
    pub lds: u32,
    /// Whether it must lie within one compute unit of a WGP.
    pub cu_mode: bool,
}

impl Resources {
    /// The workgroups that fit in a unit, and the resource that admits no more.
    pub(crate) fn resident(&self, card: &Card) -> (u32, &'static str) {
        let architecture = card.architecture;
        let halves = architecture.halves as u32;
        let file = card.registers * 256 / self.wave_size;
        let by_registers = file / self.vector_registers.max(1).next_multiple_of(file / 64);
        let parts = if self.cu_mode { halves } else { 1 };
        let fitting = |waves: u32| waves * SIMDS as u32 / parts / self.waves * parts;
        let by_lds = LDS.checked_div(self.lds.next_multiple_of(512)).map(|it| it * halves);
        let limits = [
            (fitting(architecture.waves_per_simd), "wave slots"),
            (fitting(by_registers), "registers"),
            (by_lds.unwrap_or(u32::MAX), "LDS"),
            (if self.waves > 1 { BARRIERS * halves } else { u32::MAX }, "barriers"),
        ];
        let (count, limit) = limits.into_iter().min_by_key(|it| it.0).expect("there are four");
        (count.max(1), limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scarcest_resource_sets_the_count() {
        for (card, wave_size, waves, vector_registers, lds, expected) in [
            ("rx-580", 64, 4, 24, 0, (10, "wave slots")),
            ("rx-580", 64, 4, 85, 0, (2, "registers")),
            ("rx-580", 64, 4, 84, 0, (3, "registers")),
            ("rx-580", 64, 2, 24, 0, (16, "barriers")),
            ("rx-6900-xt", 32, 8, 128, 0, (4, "registers")),
            ("rx-6900-xt", 32, 8, 128, 33_000, (2, "LDS")),
            ("rx-7900-xtx", 32, 4, 128, 0, (10, "registers")),
        ] {
            let resources = Resources { wave_size, waves, vector_registers, lds, cu_mode: false };
            assert_eq!(resources.resident(Card::named(card).unwrap()), expected, "{resources:?}");
        }
    }
}
