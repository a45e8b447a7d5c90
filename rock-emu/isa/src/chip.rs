//! The few ways in which processors differ for an emulator that decodes by mnemonic.

use std::ffi::CString;

use crate::Error;

/// The upper words of the flat addresses that mean LDS and scratch, as the kernel driver sets them.
/// No host address is this high.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Apertures {
    /// LDS.
    pub shared: u32,
    /// Scratch.
    pub private: u32,
}

impl Apertures {
    /// Those of a generation: 8 for gfx803, 12 for gfx1200.
    pub fn of(generation: u32) -> Self {
        match generation {
            ..=8 => Self { shared: 0x2000_0000, private: 0x2000_0001 },
            _ => Self { shared: 0x1_0000, private: 0x2_0000 },
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Chip {
    /// What comgr calls the processor.
    pub isa_name: CString,
    /// 8 for gfx803, 12 for gfx1200.
    pub generation: u32,
    /// Whether there are accumulation registers.
    pub accumulators: bool,
    /// Whether they come out of one budget with the other vector registers.
    pub unified_registers: bool,
    /// Whether all three work-item ids arrive in `v0`.
    pub packed_ids: bool,
    pub apertures: Apertures,
}

impl Chip {
    /// From a name such as `gfx90a` or `gfx10-3-generic`.
    pub(crate) fn new(processor: &str) -> Result<Self, Error> {
        let version = processor.strip_prefix("gfx").unwrap_or_default();
        let major = match version.split_once('-') {
            Some((major, _)) => Some(major),
            None => version.get(..version.len().saturating_sub(2)),
        };
        let generation = major.and_then(|it| it.parse().ok()).filter(|it| (8..=12).contains(it));
        let generation = generation.ok_or_else(|| {
            Error::code_object(format!("it is for {processor}; the emulator runs gfx8 to gfx12"))
        })?;
        let unified_registers = ["90a", "94", "95", "9-4"].iter().any(|it| version.starts_with(it));
        Ok(Self {
            isa_name: CString::new(format!("amdgcn-amd-amdhsa--{processor}"))
                .map_err(Error::code_object)?,
            generation,
            accumulators: unified_registers || version == "908",
            unified_registers,
            packed_ids: unified_registers || generation >= 11,
            apertures: Apertures::of(generation),
        })
    }
}
