//! AMD GPU targets: what each one is, how it is named, and which code it runs.

mod error;
mod family;
mod id;
pub(crate) mod native;
pub(crate) mod parse;
mod set;
mod sibling;
mod suggest;
mod table;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

pub use error::TargetError;
pub use id::{Feature, TargetId};
pub use set::TargetSet;
pub use sibling::{Fit, Mismatch};

/// A processor that LLVM compiles for, such as `gfx1036`: one row of the table of targets.
///
/// Targets sort as AMD numbers them, so `gfx90a` comes before `gfx1010`.
///
/// ```
/// use rock_core::{MatrixInstructions, Target};
///
/// let target = Target::named("gfx1100").unwrap();
/// assert_eq!(target.wave_size(), 32);
/// assert_eq!(target.matrix_instructions(), Some(MatrixInstructions::Wmma));
/// ```
pub struct Target {
    name: &'static str,
    elf_machine: u8,
    generation: Generation,
    /// `None` marks a generic target, which is no chip.
    class: Option<GpuClass>,
    features: &'static [Feature],
    /// The name of the generic target whose code this one also runs.
    generic: Option<&'static str>,
    products: &'static [&'static str],
}

/// An architecture: targets of one generation share their instruction encodings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Generation {
    /// gfx803: Fiji and Polaris.
    Gcn3,
    /// gfx900, gfx906 and gfx90c: Vega.
    Gcn5,
    /// gfx908.
    Cdna1,
    /// gfx90a.
    Cdna2,
    /// gfx940, gfx941 and gfx942.
    Cdna3,
    /// gfx950.
    Cdna4,
    /// gfx1250.
    Cdna5,
    /// gfx101x.
    Rdna1,
    /// gfx103x.
    Rdna2,
    /// gfx110x.
    Rdna3,
    /// gfx115x.
    Rdna3_5,
    /// gfx120x.
    Rdna4,
}

/// The kind of product that a target is sold as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GpuClass {
    /// Part of a CPU, sharing its memory: `igpu` in a family's name.
    Integrated,
    /// A graphics card: `dgpu` in a family's name.
    Discrete,
    /// A data-centre accelerator: `dcgpu` in a family's name.
    DataCenter,
}

/// A set of instructions that multiply small matrices across a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MatrixInstructions {
    /// `v_mfma_*`.
    Mfma,
    /// `v_wmma_*`.
    Wmma,
}

impl Target {
    /// Every chip in the table, in order. Generic targets are left out.
    pub fn all() -> &'static [Target] {
        &table::CHIPS
    }

    /// The chip or generic target of this name, in either case.
    pub fn named(name: &str) -> Option<&'static Target> {
        table::rows().find(|row| row.name.eq_ignore_ascii_case(name))
    }

    /// The chip or generic target that the low byte of a code object's `e_flags` stands for.
    #[cfg(feature = "inspect")]
    pub(crate) fn from_elf_machine(machine: u8) -> Option<&'static Target> {
        table::rows().find(|row| row.elf_machine == machine)
    }

    /// The chip of this [version](Self::version), as `HSA_OVERRIDE_GFX_VERSION` names one.
    pub fn with_version(version: (u32, u32, u32)) -> Option<&'static Target> {
        Target::all().iter().find(|chip| chip.version() == Some(version))
    }

    /// LLVM's name for it, in lower case.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its `EF_AMDGPU_MACH` number.
    pub fn elf_machine(&self) -> u8 {
        self.elf_machine
    }

    /// Its architecture. A generic target has that of its oldest member.
    pub fn generation(&self) -> Generation {
        self.generation
    }

    /// Major, minor and stepping: `(9, 0, 10)` for gfx90a. A generic target has none.
    pub fn version(&self) -> Option<(u32, u32, u32)> {
        let digits = u32::from_str_radix(self.name.strip_prefix("gfx")?, 16).ok()?;
        // The major version is written in decimal, the other two in hexadecimal.
        Some(((digits >> 12) * 10 + (digits >> 8 & 0xf), digits >> 4 & 0xf, digits & 0xf))
    }

    /// The number of lanes in a wave of HIP code.
    pub fn wave_size(&self) -> u32 {
        use Generation::*;
        match self.generation {
            Gcn3 | Gcn5 | Cdna1 | Cdna2 | Cdna3 | Cdna4 => 64,
            Cdna5 | Rdna1 | Rdna2 | Rdna3 | Rdna3_5 | Rdna4 => 32,
        }
    }

    /// Its matrix instructions, if it has any.
    pub fn matrix_instructions(&self) -> Option<MatrixInstructions> {
        use Generation::*;
        match self.generation {
            Gcn3 | Gcn5 | Rdna1 | Rdna2 => None,
            Cdna1 | Cdna2 | Cdna3 | Cdna4 => Some(MatrixInstructions::Mfma),
            Cdna5 | Rdna3 | Rdna3_5 | Rdna4 => Some(MatrixInstructions::Wmma),
        }
    }

    /// The features that a [`TargetId`] may set for it, in their canonical order.
    pub fn features(&self) -> &'static [Feature] {
        self.features
    }

    /// The kind of product it is. A generic target has none.
    pub fn class(&self) -> Option<GpuClass> {
        self.class
    }

    /// Whether Linux offers it the global wave sync that cooperative launches need.
    pub fn has_cooperative_launch(&self) -> bool {
        !matches!(self.generation, Generation::Gcn3 | Generation::Rdna1)
    }

    /// Whether it is part of a CPU.
    pub fn is_integrated(&self) -> bool {
        self.class == Some(GpuClass::Integrated)
    }

    /// Whether it stands for several chips, as `gfx11-generic` does.
    pub fn is_generic(&self) -> bool {
        self.class.is_none()
    }

    /// The generic target whose code this chip also runs.
    pub fn generic(&self) -> Option<&'static Target> {
        self.generic.and_then(Target::named)
    }

    /// Marketing names of well-known products that have it.
    pub fn products(&self) -> &'static [&'static str] {
        self.products
    }
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.elf_machine == other.elf_machine
    }
}

impl Eq for Target {}

impl Hash for Target {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.elf_machine.hash(state);
    }
}

impl Ord for Target {
    fn cmp(&self, other: &Self) -> Ordering {
        // Among chips, a shorter name has a smaller major version.
        (self.name.len(), self.name).cmp(&(other.name.len(), other.name))
    }
}

impl PartialOrd for Target {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gcn3 => "GCN 3",
            Self::Gcn5 => "GCN 5",
            Self::Cdna1 => "CDNA 1",
            Self::Cdna2 => "CDNA 2",
            Self::Cdna3 => "CDNA 3",
            Self::Cdna4 => "CDNA 4",
            Self::Cdna5 => "CDNA 5",
            Self::Rdna1 => "RDNA 1",
            Self::Rdna2 => "RDNA 2",
            Self::Rdna3 => "RDNA 3",
            Self::Rdna3_5 => "RDNA 3.5",
            Self::Rdna4 => "RDNA 4",
        })
    }
}

/// The class as a family's name spells it.
impl fmt::Display for GpuClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Integrated => "igpu",
            Self::Discrete => "dgpu",
            Self::DataCenter => "dcgpu",
        })
    }
}

impl fmt::Display for MatrixInstructions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Mfma => "MFMA",
            Self::Wmma => "WMMA",
        })
    }
}
