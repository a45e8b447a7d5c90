//! Tests of the whole builder, on small made-up components and servers on the loopback address.

mod alterations;
mod downloads;
mod fixture;
mod inventory;
mod kernels;
mod patches;
mod recipes;
mod server;
mod users_patches;
mod with_toolchain;
mod with_tools;
