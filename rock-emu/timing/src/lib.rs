//! Models the time that an AMD GPU would take for a kernel. Nothing here is a measurement.
//!
//! **This crate is internal.** It serves rock-emu, and its API may change in any release.
//!
//! The emulator runs a few workgroups of a launch past a [`Recorder`] each, which makes a
//! [`Profile`]. [`Profile::estimate`] replays those workgroups through one compute unit of a
//! [`Card`], and scales the result to the grid. On RDNA, a "unit" is a pair of compute units, a WGP.

mod card;
mod estimate;
mod instruction;
mod issue;
mod occupancy;
mod profile;
mod recorder;
mod traffic;
mod unit;

pub use card::{CARDS, Card, Fit};
pub use estimate::{Bound, Estimate};
pub use instruction::{Block, accesses_memory};
pub use occupancy::Resources;
pub use profile::Profile;
pub use recorder::{Recorder, sampled_workgroups};
