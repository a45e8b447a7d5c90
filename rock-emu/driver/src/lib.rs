//! An emulated amdgpu kernel driver, in user space, on which an unmodified ROCm runtime runs.
//!
//! `rock run --emulate gfx1036 --driver -- PROGRAM` preloads this library. It has no Rust API.
//!
//! # How it works
//!
//! `c` replaces the few libc functions through which a process reaches a driver. Paths of the
//! driver lead into a folder that `topology` writes, and ioctls on its device files go to `kfd` and
//! `drm`. Each queue has a thread, an `engine`, that reads AQL or SDMA packets and runs kernels on
//! `rock-emu-isa`. Engines reach `memory` only through their GPU's page table, so an address that
//! the runtime did not map faults, as it does on a card.
//!
//! Layouts and rules are those of Linux 6.12: version 1.17 of the KFD interface.

mod c;
mod card;
mod drm;
mod engine;
mod events;
mod exit;
mod ioctl;
mod kfd;
mod machine;
mod memory;
mod process;
mod refusal;
mod settings;
#[cfg(test)]
mod tests;
mod topology;

/// Writes a line to standard error. A closed one is no reason to stop.
fn report(message: impl std::fmt::Display) {
    use std::io::Write;
    let _ = std::io::stderr().write_all(format!("rock-emu: {message}\n").as_bytes());
}
