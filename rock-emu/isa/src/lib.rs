//! Runs AMDGPU machine code on the CPU, and checks every access that it makes.
//!
//! **This crate is internal.** It serves rock-emu, and its API may change in any release.
//!
//! A [`Program`] is a code object loaded into an [`AddressSpace`]. Its [`Kernel`]s run when given
//! a [`Launch`], and end with [`Statistics`] or a [`Fault`]. A [`PlacedKernel`] is one that a real
//! runtime has loaded, and runs in any [`Memory`].
//!
//! ```no_run
//! use rock_emu_isa::{AddressSpace, Disassembler, Launch, Program};
//!
//! let space = AddressSpace::new();
//! let program = Program::load(&std::fs::read("scale.co")?, &space, &Disassembler::search([]))?;
//!
//! let mut data = vec![1.0f32; 256];
//! let address = data.as_mut_ptr() as u64;
//! // SAFETY: `data` is left alone until it is retired.
//! unsafe { space.register(address, 1024, "data")? };
//! let launch = Launch::new([4, 1, 1], [64, 1, 1], &address.to_le_bytes());
//! program.kernel("scale")?.dispatch(&launch)?;
//! space.retire(address);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # How it works
//!
//! `decode` has LLVM's disassembler print each reachable instruction once. `semantics` finds the
//! mnemonic in one table for all generations, and turns the instruction into *steps*: small
//! operations on 32 lanes at a time, with every operand and modifier already resolved. `run`
//! executes the steps on a `machine`, a wave at a time, and spreads workgroups over threads.

mod address_space;
mod allocation;
mod chip;
mod debug_info;
mod decode;
mod descriptor;
mod error;
mod float_mode;
mod image;
mod launch;
mod machine;
mod memory;
mod options;
mod placed;
mod process_exit;
mod program;
mod race;
mod run;
mod semantics;
mod statistics;
mod thread_exit;

pub use address_space::AddressSpace;
pub use allocation::{Allocation, BadAccess};
pub use chip::Apertures;
pub use decode::disassembler::Disassembler;
pub use error::{Error, Fault, FaultKind, Rival};
pub use image::Global;
pub use launch::Launch;
pub use memory::{Memory, Window};
pub use options::{Options, Variables};
pub use placed::{Packet, PlacedKernel};
pub use program::{Argument, Kernel, Program};
pub use rock_emu_timing::{Bound, Card, Estimate, Profile};
pub use run::routine::Coverage;
pub use statistics::{Modelled, Statistics, Tally};

/// What registers, LDS and scratch hold until they are written: a NaN in every float format, and
/// an unlikely index.
pub const POISON: u32 = 0x7ffd_7ffd;
