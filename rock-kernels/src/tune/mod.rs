//! Timing the kernels on a device, so that later runs choose among them by what was measured.

mod store;

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use rock_hip::Device;

use crate::DataType;
use crate::catalog::Table;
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
        let remedy = "The built-in costs are used; `rock tune` writes the table anew";
        let _ = writeln!(io::stderr(), "rock: {error}. {remedy}.");
        Tuning::default()
    })));
    all.push((device, tuning));
    tuning
}
