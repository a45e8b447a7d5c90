//! Level 1: vectors.

mod modified_givens;
mod reduce;
mod rotate;
mod update;

pub use modified_givens::ModifiedGivens;
pub use rotate::Givens;

use crate::DataType;

const SAME_LENGTH: &str = "their lengths must be equal";

/// The type in which sums of `kind` are kept.
fn accumulator(kind: DataType) -> DataType {
    if matches!(kind, DataType::F16 | DataType::Bf16) { DataType::F32 } else { kind }
}
