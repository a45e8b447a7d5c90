//! What needs a device or the emulator, and our rocBLAS for it.

mod gemm;
mod handles;
mod level1;
mod level2;
mod level3;
mod matmul;
mod stock;
mod stub;
mod views;
