//! Which chips run another chip's code.
//!
//! The table holds what differs between the chips of one generation in LLVM's `AMDGPU.td`. Code
//! is valid on a sibling that has all of its instructions and at least its registers, and whose
//! every hardware bug it works around. Tests hold the table to the compiler, and the list in the
//! runtime's patch to the table.

use super::Target;

/// What the compiler assumes of a chip, beyond what its whole generation has.
struct Traits {
    chips: &'static [&'static str],
    /// LLVM's names for optional instructions.
    instructions: &'static [&'static str],
    /// LLVM's names for the hardware bugs that it works around.
    bugs: &'static [&'static str],
    /// Whether it has LLVM's `allocate1_5xvgprs`: half as many vector registers again.
    more_registers: bool,
}

const PLAIN: Traits = Traits { chips: &[], instructions: &[], bugs: &[], more_registers: false };
const SGPR_INIT: &[&str] = &["user-sgpr-init16-bug"];
const POINT_SAMPLE: &[&str] = &["point-sample-accel"];

/// A chip that is not listed has nothing beyond its generation.
const TRAITS: [Traits; 9] = [
    Traits { chips: &["gfx900", "gfx90c"], instructions: &["mad-mix-insts"], ..PLAIN },
    Traits { chips: &["gfx906"], instructions: &["dot1-insts", "fma-mix-insts"], ..PLAIN },
    Traits { chips: &["gfx940", "gfx941"], bugs: &["force-store-sc0-sc1"], ..PLAIN },
    Traits { chips: &["gfx1011", "gfx1012"], instructions: &["dot1-insts"], ..PLAIN },
    Traits { chips: &["gfx1100"], bugs: SGPR_INIT, more_registers: true, ..PLAIN },
    Traits { chips: &["gfx1101"], more_registers: true, ..PLAIN },
    Traits { chips: &["gfx1102"], bugs: SGPR_INIT, ..PLAIN },
    Traits { chips: &["gfx1150", "gfx1152"], bugs: POINT_SAMPLE, ..PLAIN },
    Traits { chips: &["gfx1151"], bugs: POINT_SAMPLE, more_registers: true, ..PLAIN },
];

/// How code suits a device that can run it. The better fit is the smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Fit {
    /// It was compiled for the device's own chip.
    Exact,
    /// It was compiled for the chip's generic target.
    Generic,
    /// It was compiled for one of the chip's [siblings](Target::siblings). A dist's runtime loads
    /// it. A stock runtime does so only under `HSA_OVERRIDE_GFX_VERSION`.
    Sibling,
}

/// Why one target's code is not valid on a chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum Mismatch {
    /// They are of different generations, or the chip is no member of the generic target.
    #[error(
        "{code} is {} and {chip} is {}, so its code can compute wrongly or hang the GPU",
        code.generation(), chip.generation()
    )]
    #[non_exhaustive]
    Generation { code: &'static Target, chip: &'static Target },

    /// The code may need more vector registers than the chip has.
    #[error(
        "{code} has half as many vector registers (VGPRs) again as {chip}, so a kernel that needs \
         them can hang the GPU"
    )]
    #[non_exhaustive]
    Registers { code: &'static Target, chip: &'static Target },

    /// The code may hold instructions that the chip lacks.
    #[error(
        "{code} has instructions that {chip} lacks (LLVM's `{feature}`), so its code can compute \
         wrongly or fault"
    )]
    #[non_exhaustive]
    Instructions { code: &'static Target, chip: &'static Target, feature: &'static str },

    /// The code does not work around one of the chip's hardware bugs.
    #[error(
        "code for {code} lacks a hardware workaround that {chip} needs (LLVM's `{feature}`), so it \
         can compute wrongly or hang the GPU"
    )]
    #[non_exhaustive]
    Workaround { code: &'static Target, chip: &'static Target, feature: &'static str },
}

impl Target {
    /// How code compiled for `code` suits this chip, or why it is not valid here.
    ///
    /// `HSA_OVERRIDE_GFX_VERSION` is safe on a card exactly if this accepts the chip that it names.
    ///
    /// ```
    /// use rock_core::{Fit, Target};
    ///
    /// let chip = |name| Target::named(name).unwrap();
    /// assert_eq!(chip("gfx1036").fit(chip("gfx1030")), Ok(Fit::Sibling));
    /// let reason = chip("gfx1103").fit(chip("gfx1100")).unwrap_err();
    /// assert!(reason.to_string().contains("registers"));
    /// ```
    pub fn fit(&'static self, code: &'static Target) -> Result<Fit, Mismatch> {
        let chip = self;
        if chip == code {
            return Ok(Fit::Exact);
        }
        if chip.generic() == Some(code) {
            return Ok(Fit::Generic);
        }
        if chip.generation != code.generation || chip.is_generic() || code.is_generic() {
            return Err(Mismatch::Generation { code, chip });
        }
        let (has, assumed) = (chip.traits(), code.traits());
        if assumed.more_registers && !has.more_registers {
            Err(Mismatch::Registers { code, chip })
        } else if let Some(feature) = first_not_in(assumed.instructions, has.instructions) {
            Err(Mismatch::Instructions { code, chip, feature })
        } else if let Some(feature) = first_not_in(has.bugs, assumed.bugs) {
            Err(Mismatch::Workaround { code, chip, feature })
        } else {
            Ok(Fit::Sibling)
        }
    }

    /// The other chips whose code is valid on this one, best first: those that use the most of
    /// its registers and instructions, and then the oldest.
    pub fn siblings(&'static self) -> Vec<&'static Target> {
        let is_sibling = |code: &&'static Target| self.fit(code) == Ok(Fit::Sibling);
        let mut siblings: Vec<_> = Target::all().iter().filter(is_sibling).collect();
        siblings.sort_by_key(|code| {
            std::cmp::Reverse((code.traits().more_registers, code.traits().instructions.len()))
        });
        siblings
    }

    fn traits(&self) -> &'static Traits {
        TRAITS.iter().find(|traits| traits.chips.contains(&self.name)).unwrap_or(&PLAIN)
    }
}

fn first_not_in(features: &[&'static str], others: &[&str]) -> Option<&'static str> {
    features.iter().copied().find(|feature| !others.contains(feature))
}
