//! Level 1: vectors.

mod reduce;
mod rotate;
mod update;

pub use rotate::{Givens, ModifiedGivens};

use crate::ElementKind;

const SAME_LENGTH: &str = "their lengths must be equal";

/// The type in which sums of `kind` are kept.
fn accumulator(kind: ElementKind) -> ElementKind {
    if matches!(kind, ElementKind::F16 | ElementKind::Bf16) { ElementKind::F32 } else { kind }
}
