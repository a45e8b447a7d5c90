//! rock-blas against a plain reference, and against stand-ins for other rocBLASes.

mod case;
mod child;
mod coverage;
mod reference;
mod with_gpu;
