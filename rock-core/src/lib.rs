//! What every rock crate shares: AMD GPU targets, code objects and library loading.

pub mod cache;
