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

pub(crate) mod fit;
pub(crate) mod measure;
mod store;

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use rock_hip::Device;

use crate::DataType;
use crate::catalog::Table;
pub use measure::{Fit, time};
pub use store::{StoreError, Tuning};

/// Whether `rock tune` timed this crate's kernels as faster than the installed rocBLAS, on such a
/// device and with such inputs. `None` if it never compared them.
pub fn measured_faster(device: Device, input: DataType) -> Option<bool> {
    stored(device).speed_over_rocblas(input).map(|ratio| ratio > 1.0)
}

/// Gives `table` the costs that were stored for `device`, if there are any.
pub(crate) fn apply_stored(device: Device, table: &mut Table) {
    stored(device).apply(table);
}

/// What was stored when this process first asked. A damaged file is reported then, and only then.
fn stored(device: Device) -> &'static Tuning {
    static ALL: Mutex<Vec<(Device, &'static Tuning)>> = Mutex::new(Vec::new());
    let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, tuning)) = all.iter().find(|(other, _)| *other == device) {
        return tuning;
    }
    let read = Tuning::path(device).map_or(Ok(Tuning::default()), |path| Tuning::read(&path));
    let tuning = Box::leak(Box::new(read.unwrap_or_else(|error| {
        let remedy = "The built-in costs are used; `rock tune` rewrites the table";
        let _ = writeln!(io::stderr(), "rock: {error}. {remedy}.");
        Tuning::default()
    })));
    all.push((device, tuning));
    tuning
}
