//! What every rock crate shares: AMD GPU targets, code objects and library loading.

pub mod cache;
pub mod kfd;
mod target;

pub use target::{
    Feature, Generation, GpuClass, MatrixInstructions, Target, TargetError, TargetId, TargetSet,
};
