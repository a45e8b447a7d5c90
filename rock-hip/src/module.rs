//! Code loaded on a device, and the kernels in it.

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::fmt;
use std::sync::Arc;

use rock_core::code_object::{CodeObject, Kernel};
use rock_core::fatbin::{self, Bundle};

use crate::backend::{Backend, Handle};
use crate::{Device, Error, ErrorKind, Result};

/// Code that is loaded on one device. It stays loaded while a clone or a [`Function`] lives.
#[derive(Clone)]
pub struct Module(Arc<Loaded>);

struct Loaded {
    device: Device,
    handle: Handle,
    /// HIP reads the image again after loading it. A NUL follows, which PTX needs.
    image: Vec<u8>,
    signatures: Signatures,
}

/// The size of each parameter, by kernel.
type Signatures = HashMap<String, Arc<[usize]>>;

/// A kernel, ready to [`launch`](Self::launch).
#[derive(Clone, Debug)]
pub struct Function {
    module: Module,
    name: Arc<str>,
    pub(crate) handle: Handle,
    /// The size of each parameter, where the code states them.
    pub(crate) parameters: Option<Arc<[usize]>>,
}

/// What one kernel takes from the device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// Vector registers for each thread.
    pub registers: u32,
    /// Bytes of scratch (local) memory for each thread.
    pub scratch: usize,
    /// Bytes of static shared memory for each block.
    pub shared_memory: usize,
    /// The most threads that a block of it may have.
    pub threads_per_block: u32,
}

impl Module {
    /// Loads a code object or an offload bundle; on NVIDIA, a cubin or PTX.
    ///
    /// # Safety
    ///
    /// `image` is a compiler's whole and undamaged output, since the runtime parses it without
    /// knowing its length. Any initialisers of its device variables are sound to run.
    pub unsafe fn load(device: Device, image: &[u8]) -> Result<Self> {
        let signatures = signatures(device, image).unwrap_or_default();
        let image = [image, &[0]].concat();
        // SAFETY: the caller vouches for the image, and it outlives the module.
        let handle = device.call(|backend| unsafe { backend.load_module(&image) })?;
        Ok(Self(Arc::new(Loaded { device, handle, image, signatures })))
    }

    /// The kernel of this symbol name, which is its own name if it is `extern "C"`.
    pub fn function(&self, name: &str) -> Result<Function> {
        let Loaded { device, handle, .. } = *self.0;
        let missing = || {
            let message = format!("the module has no kernel {name:?}; is it `extern \"C\"`?");
            Error::new(ErrorKind::InvalidInput, message)
        };
        let symbol = CString::new(name).map_err(|_| missing())?;
        // SAFETY: the module is loaded.
        let found = device.call(|b| unsafe { b.function(handle, &symbol, device.limits()) })?;
        let handle = found.ok_or_else(missing)?;
        let parameters = match self.0.signatures.get(name) {
            Some(sizes) => Some(sizes.clone()),
            // SAFETY: the function has just been found.
            None => device.call(|backend| unsafe { backend.parameters(handle) })?.map(Arc::from),
        };
        Ok(Function { module: self.clone(), name: name.into(), handle, parameters })
    }

    /// The device that it is loaded on.
    pub fn device(&self) -> Device {
        self.0.device
    }
}

/// Reads the metadata of the code that `device` will run, which HIP has no call for.
/// `None` for a format that only the runtime knows: its launches go unchecked, not refused.
fn signatures(device: Device, image: &[u8]) -> Option<Signatures> {
    if let Some(kernels) = crate::cubin::signatures(image) {
        return Some(kernels.into_iter().map(|(name, sizes)| (name, sizes.into())).collect());
    }
    let bundle;
    let code = if fatbin::is_bundle(image) {
        bundle = Bundle::parse(image).ok()?.unpack().ok()?;
        bundle.best_for(&device.arch().target_id()?)?.data
    } else {
        image
    };
    let kernels = CodeObject::parse(code).ok()?.kernels().ok()?;
    let signature = |kernel: Kernel| {
        let sizes = kernel.explicit_arguments().map(|argument| argument.size as usize).collect();
        (kernel.name, sizes)
    };
    Some(kernels.into_iter().map(signature).collect())
}

impl Function {
    /// Its symbol name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The device that it is loaded on.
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
        let limits = self.device().limits();
        let fits =
            threads <= limits.threads_per_block && shared_memory <= limits.shared_memory_per_block;
        if threads == 0 || !fits {
            return Ok(0);
        }
        // SAFETY: its module is loaded.
        self.device().call(|b| unsafe { b.resident_blocks(self.handle, threads, shared_memory) })
    }

    /// The `hipFunction_t` or `CUfunction`, by the device's platform.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.0
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // Its kernels may be queued on any stream. If they cannot be waited for, the code stays.
        // SAFETY: no `Function` is left, and the device is idle.
        let unload = |backend: &dyn Backend| unsafe {
            backend.synchronize_device()?;
            backend.unload_module(self.handle)
        };
        if self.device.call(unload).is_err() {
            std::mem::take(&mut self.image).leak();
        }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("device", &self.0.device).finish_non_exhaustive()
    }
}
