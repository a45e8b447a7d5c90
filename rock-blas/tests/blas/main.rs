//! rock-blas against a plain reference, and against stubs for other rocBLASes.

mod case;
mod coverage;
mod reference;
mod with_gpu;
