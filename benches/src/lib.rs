//! The parts of the benchmarks that need no GPU: reading and drawing shapes, and checking results.

pub mod random;
pub mod shapes;
pub mod verify;
