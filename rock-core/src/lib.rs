//! What every rock crate shares: AMD GPU targets, code objects, and loading and auditing ROCm.
//!
//! | feature | adds |
//! |---|---|
//! | `inspect` | `elf`, `fatbin` and `code_object`: readers of host libraries and their device code |
//! | `audit` | `audit` and `manifest`: checks of a dist, a ROCm tree or one library |
//! | `loader` | `loader` and `tensile`: finding and loading ROCm's libraries at run time |
//!
//! What this documentation does not show serves rock's other crates, and may change in any release.

#[cfg(feature = "audit")]
pub mod audit;
pub mod cache;
#[cfg(feature = "inspect")]
pub mod code_object;
mod data_type;
#[cfg(feature = "inspect")]
pub mod elf;
#[cfg(feature = "inspect")]
pub mod fatbin;
#[cfg(feature = "inspect")]
mod format;
#[doc(hidden)]
pub mod kfd;
#[cfg(feature = "loader")]
pub mod loader;
#[doc(hidden)]
pub mod machine;
#[cfg(feature = "audit")]
pub mod manifest;
#[cfg(feature = "retry")]
#[doc(hidden)]
pub mod retry;
mod target;
#[cfg(any(feature = "audit", feature = "loader"))]
pub mod tensile;
#[doc(hidden)]
pub mod typed;
#[doc(hidden)]
pub mod visible;

pub use data_type::DataType;
#[cfg(feature = "inspect")]
pub use format::FormatError;
pub use target::{
    Feature, Fit, Generation, GpuClass, MatrixInstructions, Mismatch, Target, TargetError,
    TargetId, TargetSet,
};
