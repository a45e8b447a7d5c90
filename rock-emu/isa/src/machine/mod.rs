//! Runs decoded steps: a wave, a workgroup of waves, a grid of workgroups.

pub(crate) mod grid;
pub(crate) mod memory;
mod startup;
pub(crate) mod step;
pub(crate) mod wave;
mod workgroup;
