//! The parts of the benchmarks that need no GPU: reading shapes, and checking results.

pub mod shapes;
pub mod verify;
