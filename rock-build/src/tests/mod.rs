//! Tests of the whole builder, on small made-up components and servers on the loopback address.

mod downloads;
mod fixture;
mod kernels;
mod patches;
mod recipes;
mod server;
mod with_toolchain;
