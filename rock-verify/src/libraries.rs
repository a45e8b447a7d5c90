//! Whether a library is there to be checked. One that is absent is not run; one that is there and
//! cannot serve the device is a failure.

use anyhow::{Result, ensure};
use rock_core::loader::Library;
use rock_core::manifest::Manifest;
use rock_hip::{Device, Platform};

use crate::report::{Unavailable, Unusable};

/// Loads the library of a dist's `component`. `absence` says why it may be missing.
pub(crate) fn load(library: &Library, component: &str, absence: &str) -> Result<()> {
    let Err(error) = library.load() else { return Ok(()) };
    Err(match error.broken_file() {
        Some(reason) => Unusable(format!("it will not load: {reason}")).into(),
        None if is_listed(component) => {
            Unusable(format!("the dist has lost its `{component}`\n{error}")).into()
        }
        None => Unavailable(absence.to_owned()).into(),
    })
}

/// Loads a library that holds kernels, and asks whether they can be launched.
pub(crate) fn load_for(
    device: Device,
    library: &'static Library,
    component: &str,
    absence: &str,
) -> Result<()> {
    let is_amd = device.platform() == Platform::Hip;
    ensure!(is_amd, Unavailable("ROCm's libraries run only on AMD's GPUs".to_owned()));
    load(library, component, absence)?;
    rock_hip::library::obstacle(library, device)?.map_or(Ok(()), |it| Err(Unusable(it).into()))
}

pub(crate) fn rocblas(device: Device) -> Result<()> {
    load_for(device, &rock_blas_sys::LIBRARY, "blas", "this ROCm has no rocBLAS")
}

pub(crate) fn rocsolver(device: Device) -> Result<()> {
    rocblas(device)?;
    load_for(device, &rock_solver_sys::LIBRARY, "solver", "this ROCm has no rocSOLVER")
}

/// Why a `component` that no default dist has may be absent.
pub(crate) fn left_out(component: &str) -> String {
    let name = component.to_uppercase();
    format!(
        "roc{name} is absent; a dist has it only if its `--only` names `{component}` or says `all`"
    )
}

/// Whether the runtime lies in a dist whose manifest lists `component`.
fn is_listed(component: &str) -> bool {
    let runtime = rock_hip_sys::RUNTIME.loaded();
    let manifest = runtime.and_then(|file| file.ancestors().find_map(|it| Manifest::read(it).ok()));
    manifest.is_some_and(|manifest| manifest.components.iter().any(|it| it.name == component))
}
