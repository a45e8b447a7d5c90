//! What every rock crate shares: AMD GPU targets, code objects, and loading and auditing ROCm.
//!
//! | feature | adds |
//! |---|---|
//! | `inspect` | `elf`, `fatbin` and `code_object`: readers of host libraries and their device code |
//! | `audit` | `audit` and `manifest`: checks of a dist, a ROCm tree or one library |
//! | `loader` | `loader` and `tensile`: finding and loading ROCm's libraries at run time |
//!
//! The modules `kfd`, `machine`, `retry`, `stock`, `typed` and `visible`, and the features `cache` and
//! `retry`, are internal: they serve rock's other crates, and may change in any release.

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
#[cfg(feature = "loader")]
pub mod loader;
pub mod machine;
#[cfg(feature = "audit")]
pub mod manifest;
#[cfg(feature = "retry")]
pub mod retry;
pub mod stock;
mod target;
#[cfg(any(feature = "audit", feature = "loader"))]
pub mod tensile;
pub mod typed;
pub mod visible;

pub use data_type::DataType;
#[cfg(feature = "inspect")]
pub use format::FormatError;
pub use machine::kfd;
pub use target::{
    Feature, Fit, Generation, GpuClass, MatrixInstructions, Mismatch, Target, TargetError,
    TargetId, TargetSet,
};
