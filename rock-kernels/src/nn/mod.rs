//! The operations of neural networks.
//!
//! This module serves rock-miopen, which checks every shape and buffer, and is no public API.
//! But rock-miopen exports `Layout`, `Over`, `Reduction` and `Shape` as its own.

#![allow(missing_docs, reason = "fields and variants that their names explain")]

pub mod attention;
mod convolution;
mod gradient;
mod kernel;
mod launches;
mod loaded;
mod plan;
mod pooling;
mod problem;
mod sets;
#[cfg(test)]
mod with_toolchain;

pub use crate::Activation;
pub use plan::Plan;
pub use problem::{
    Convolution, Layout, Operands, Operation, Over, Pool, Problem, Reduction, Shape, Window,
};
