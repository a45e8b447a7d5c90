//! What a safe wrapper around a GPU library builds on. rock-blas and its siblings share it.

mod device_code;
mod hopper;
mod registry;
mod workspace;

pub use device_code::{WithKernels, obstacle};
pub(crate) use device_code::{before_start, serve_another_better};
pub use hopper::{TensorMap, Tiling, overlapping};
pub use inventory::submit;
pub use registry::function;
pub use workspace::Workspace;

pub use crate::error::host_zeros;
