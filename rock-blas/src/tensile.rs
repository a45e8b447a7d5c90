//! Whether the loaded rocBLAS has its GEMM kernels for a device.

use std::sync::{Mutex, PoisonError};

use rock_core::tensile;
use rock_hip::Device;

use crate::Result;

/// How the loaded rocBLAS multiplies matrices on one device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Tensile {
    /// It was built without Tensile, as ours is.
    Unused,
    Ready,
    /// Its kernels return wrong numbers with a good status.
    Miscomputing,
    /// It would abort the process, for this reason.
    Missing(String),
}

impl Tensile {
    /// Reads the library's file and folder once for each device.
    pub(crate) fn on(device: Device) -> Result<Self> {
        static KNOWN: Mutex<Vec<(Device, Tensile)>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, found)) = known.iter().find(|(other, _)| *other == device) {
            return Ok(found.clone());
        }
        let library = rock_blas_sys::LIBRARY.load()?;
        let arch = device.arch().to_string();
        let miscomputes = arch.split(':').next() == Some("gfx803");
        let found = match tensile::status(library, &arch) {
            Ok(tensile::Status::Unused) => Self::Unused,
            Ok(tensile::Status::Ready(_)) if miscomputes => Self::Miscomputing,
            Ok(tensile::Status::Ready(_)) => Self::Ready,
            Ok(tensile::Status::Missing(missing)) => Self::Missing(missing.to_string()),
            Ok(other) => Self::Missing(format!("its Tensile files are {other:?}")),
            Err(error) => Self::Missing(format!("cannot examine {}: {error}", library.display())),
        };
        known.push((device, found.clone()));
        Ok(found)
    }
}
