//! What every rock crate shares: AMD GPU targets, code objects and library loading.
//!
//! | feature | adds |
//! |---|---|
//! | `inspect` | `elf`, `fatbin` and `code_object`: readers of host libraries and their device code |
//! | `loader` | `loader` and `c_functions!`: finding and loading ROCm's libraries at run time |

pub mod cache;
#[cfg(feature = "inspect")]
pub mod code_object;
#[cfg(feature = "inspect")]
pub mod elf;
#[cfg(feature = "inspect")]
pub mod fatbin;
#[cfg(feature = "inspect")]
mod format;
pub mod kfd;
#[cfg(feature = "loader")]
pub mod loader;
mod target;

#[cfg(feature = "inspect")]
pub use format::FormatError;
pub use target::{
    Feature, Generation, GpuClass, MatrixInstructions, Target, TargetError, TargetId, TargetSet,
};
