//! A seeded sweep of rocBLAS's and rocSOLVER's C functions, for what Netlib's programs cannot reach:
//! hard matrices at sizes past each change of algorithm, in every form of a routine, with scalars in
//! either place, a workspace full of NaN, and the GEMM hook on and off.
//!
//! It runs a slice, unless `ROCK_TEST_SWEEP` is `whole`, as under `cargo xtask conformance sweep`.

mod array;
mod case;
mod gpu;
mod matrix;
mod with_gpu;
mod with_memory;
