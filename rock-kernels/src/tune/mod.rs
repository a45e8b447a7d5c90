//! Timing the kernels on a device, so that later runs choose among them by what was measured.
//!
//! `rock tune` does this for every type:
//!
//! ```
//! use rock_kernels::{DataType, tune::Tuning};
//!
//! let device = rock_hip::Device::best()?;
//! let path = Tuning::path(device)?;
//! let mut tuning = Tuning::read(&path).unwrap_or_default();
//! tuning.measure(&device.stream()?, DataType::F16)?;
//! tuning.write(&path)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A process reads a device's table once, at its first product there.

mod candidates;
pub(crate) mod fit;
pub(crate) mod measure;
mod probes;

use rock_hip::Device;

use crate::DataType;
use crate::tuning::stored;

pub use crate::tuning::{StoreError, Tuning};
pub use candidates::{Candidate, Planner};
pub use measure::{Fit, time};

/// Whether `rock tune` timed this crate's kernels as faster than the installed rocBLAS, on such a
/// device and with such inputs. `None` if it never compared them.
pub fn measured_faster(device: Device, input: DataType) -> Option<bool> {
    stored(device).speed_over_rocblas(input).map(|ratio| ratio > 1.0)
}
