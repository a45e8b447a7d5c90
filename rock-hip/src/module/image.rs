//! Finding a device's code in an image, and reading its kernels' signatures.

use std::collections::HashMap;
use std::sync::Arc;

use rock_core::code_object::{self, CodeObject, Kernel};
use rock_core::fatbin::{self, Bundle};

use crate::{Device, Error, ErrorKind, Platform, Result};

/// The parameters, by kernel.
pub(super) type Signatures = HashMap<String, Arc<[Parameter]>>;

/// What to give the runtime.
pub(super) fn code_for(device: Device, image: &[u8]) -> Result<Vec<u8>> {
    let mut code = unbundle(device, image)?;
    if let Some(target) = device.arch().target_id() {
        code_object::adopt(&mut code, &target);
    }
    Ok(code)
}

/// A bundle is opened here, because older runtimes cannot read a compressed one, and none says
/// which targets it found.
fn unbundle(device: Device, image: &[u8]) -> Result<Vec<u8>> {
    let opened = fatbin::is_bundle(image).then(|| Bundle::parse(image)?.unpack());
    let Some(Ok(bundle)) = opened else { return Ok(image.to_vec()) };
    let target = device.arch().target_id();
    if let Some(entry) = target.and_then(|target| bundle.best_for(&target)) {
        return Ok(entry.data.to_vec());
    }
    let entries = || bundle.entries().filter(|entry| !entry.is_host());
    // A device or a kind of code that is newer than this crate is for the runtime to judge.
    let is_new = target.is_none() || entries().any(|entry| entry.target_id().is_none());
    let remedy = match device.platform() {
        Platform::Hip if is_new => return Ok(image.to_vec()),
        Platform::Hip => {
            let name = device.arch().to_string();
            format!("build it with ROCK_GFX={}", name.split(':').next().unwrap_or(&name))
        }
        Platform::Cuda => "compile its source at run time, with `Source`".to_owned(),
    };
    let names: Vec<_> = entries().filter_map(|entry| entry.target_name()).collect();
    let found = if names.is_empty() { "no target".to_owned() } else { names.join(", ") };
    let message = format!("cannot load a module on {device}: it has code for {found}; {remedy}");
    Err(Error::new(ErrorKind::InvalidInput, message))
}

/// Reads the metadata that HIP has no call for.
/// `None` for a format that only the runtime knows: its launches go unchecked, not refused.
pub(super) fn signatures(code: &[u8]) -> Option<Signatures> {
    if let Some(kernels) = crate::cubin::signatures(code) {
        return Some(
            kernels.into_iter().map(|(name, sizes)| (name, Parameter::of_sizes(sizes))).collect(),
        );
    }
    let kernels = CodeObject::parse(code).ok()?.kernels().ok()?;
    let signature = |kernel: Kernel| {
        let parameters = kernel
            .explicit_arguments()
            .map(|argument| Parameter {
                size: argument.size as usize,
                is_value: argument.kind == "by_value",
            })
            .collect();
        (kernel.name, parameters)
    };
    Some(kernels.into_iter().map(signature).collect())
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub(crate) size: usize,
    /// Whether it is known not to be a pointer. NVIDIA's code does not say.
    pub(crate) is_value: bool,
}

impl Parameter {
    pub(crate) fn of_sizes(sizes: Vec<usize>) -> Arc<[Self]> {
        sizes.into_iter().map(|size| Self { size, is_value: false }).collect()
    }
}
