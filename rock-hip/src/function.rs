//! A kernel of a loaded module, and what it takes from the device.

use std::ffi::c_void;
use std::sync::Arc;

use crate::backend::Handle;
use crate::bounds::Bounds;
use crate::limits::Resources;
use crate::module::image::Parameter;
use crate::module::{Loaded, names, symbol};
use crate::{Device, Error, ErrorKind, Module, Result};

/// A kernel, ready to [`launch`](Self::launch).
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) module: Module,
    pub(crate) name: Arc<str>,
    pub(crate) handle: Handle,
    /// `None` if the code does not state them.
    pub(crate) parameters: Option<Arc<[Parameter]>>,
    pub(crate) bounds: Bounds,
}

impl Function {
    /// The name that it was asked for by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The device that it is loaded on.
    #[inline]
    pub fn device(&self) -> Device {
        self.module.device()
    }

    /// Its registers and memory.
    pub fn resources(&self) -> Result<Resources> {
        // SAFETY: its module is loaded.
        self.device().call(|backend| unsafe { backend.resources(self.handle) })
    }

    /// How many blocks fit on one compute unit at once, given their threads and their bytes of
    /// dynamic shared memory.
    pub fn resident_blocks(&self, threads: u32, shared_memory: usize) -> Result<u32> {
        // HIP's answers, here and below, ignore a kernel's launch bounds.
        if !(1..=self.bounds.threads).contains(&threads)
            || shared_memory > self.bounds.shared_memory
        {
            return Ok(0);
        }
        // SAFETY: its module is loaded.
        self.device().call(|b| unsafe { b.resident_blocks(self.handle, threads, shared_memory) })
    }

    /// The threads for a block that keep most threads resident, given each block's bytes of
    /// dynamic shared memory.
    pub fn best_block_size(&self, shared_memory: usize) -> Result<u32> {
        let (name, most) = (self.name(), self.bounds.shared_memory);
        if shared_memory > most {
            let message = format!(
                "no block of {name} fits: {shared_memory} bytes of shared memory exceed the \
                 {most} that it leaves"
            );
            return Err(Error::new(ErrorKind::InvalidLaunch, message));
        }
        // SAFETY: its module is loaded.
        let best = self.device().call(|b| unsafe { b.best_block(self.handle, shared_memory) })?;
        Ok(best.min(self.bounds.threads))
    }

    /// The `hipFunction_t` or `CUfunction`, by the device's platform.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.0
    }
}

impl Module {
    /// The kernel of this name: a symbol, or a name as C++ has it, such as `scale<float>` or
    /// `nn::fill`. An overload is named with its parameters. PTX takes only symbols.
    pub fn function(&self, name: &str) -> Result<Function> {
        let Loaded { device, handle, ref signatures, .. } = *self.0;
        let invalid = |message| Error::new(ErrorKind::InvalidInput, message);
        let resolved = match signatures.is_empty() || signatures.contains_key(name) {
            true => Ok(name),
            false => names::resolve(name, signatures.keys().map(String::as_str)),
        };
        // The runtime may know a kernel whose metadata could not be read.
        let mangled = resolved.as_deref().unwrap_or(name);
        let missing = || {
            invalid(resolved.clone().err().unwrap_or(format!("the module has no kernel {name:?}")))
        };
        let symbol = symbol(mangled).ok_or_else(missing)?;
        // SAFETY: the module is loaded.
        let found = device.call(|b| unsafe { b.function(handle, &symbol, device.limits()) })?;
        let handle = found.ok_or_else(missing)?;
        let parameters = match signatures.get(mangled) {
            Some(sizes) => Some(sizes.clone()),
            // SAFETY: the function has just been found.
            None => device
                .call(|backend| unsafe { backend.parameters(handle) })?
                .map(Parameter::of_sizes),
        };
        // SAFETY: the function has just been found.
        let resources = device.call(|backend| unsafe { backend.resources(handle) }).ok();
        let bounds = Bounds::new(device, resources);
        Ok(Function { module: self.clone(), name: name.into(), handle, parameters, bounds })
    }
}
