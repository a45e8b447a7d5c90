//! Compiles kernels with the real toolchain, runs them on the emulator, and checks the results
//! against the host.

mod device;
mod generator;
mod toolchain;
mod with_dist;
mod with_toolchain;
