//! `librock_shim.so`: rocBLAS's GEMM entry points, served by rock-kernels.
//!
//! Preloaded, it takes over the symbols in `entry_points`. A call is checked as rocBLAS would
//! check it (`call`), and then run on the handle's stream or handed to the program's own rocBLAS
//! (`dispatch`). rock's rocBLAS also opens the library by itself, for `rock_gemm_hook_v1` alone.
//!
//! A preload reaches every child process, so the library has no initialiser and links nothing
//! from ROCm: it uses the copies that the program has loaded by the time of its first GEMM.

mod call;
mod dispatch;
mod entry_points;
mod helper;
mod takeover;
