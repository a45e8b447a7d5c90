//! Code loaded on a device, and finding the kernels and variables in it.

pub(crate) mod image;
pub(crate) mod names;

use std::collections::HashSet;
use std::ffi::CString;
use std::fmt;
use std::sync::{Arc, Mutex};

use self::image::Signatures;
use crate::backend::Handle;
use crate::{Device, Result, lock};

/// With this many dropped modules and buffers parked on a device, loading waits to release them.
const MOST_PARKED: usize = 32;

/// Code that is loaded on one device. It stays loaded while a clone or a [`Function`](crate::Function) lives.
///
/// Dropping it waits for nothing. Its kernels may be queued on any stream, so the code is unloaded
/// when the whole device is next waited for: by [`Device::synchronize`], when memory runs out, or
/// by a [`load`](Self::load) after dozens have been dropped.
#[derive(Clone)]
pub struct Module(pub(crate) Arc<Loaded>);

pub(crate) struct Loaded {
    pub(crate) device: Device,
    pub(crate) handle: Handle,
    /// HIP reads the image again after loading it. A NUL follows, which PTX needs.
    image: Vec<u8>,
    pub(crate) signatures: Signatures,
    /// The addresses of the variables that have a buffer.
    pub(crate) lent: Mutex<HashSet<u64>>,
}

impl Module {
    /// Loads a code object or an offload bundle; on NVIDIA, a cubin or PTX.
    ///
    /// Of a bundle, which may be compressed, the code that fits the device best is loaded. If none
    /// fits, the error names the targets that it has.
    ///
    /// # Safety
    ///
    /// `image` is a compiler's whole and undamaged output, since the runtime parses it without
    /// knowing its length. Any initialisers of its device variables are sound to run.
    pub unsafe fn load(device: Device, image: &[u8]) -> Result<Self> {
        let mut image = image::code_for(device, image)?;
        let signatures = image::signatures(&image).unwrap_or_default();
        image.push(0);
        if device.parking().len() >= MOST_PARKED {
            // During a capture they stay for the next time.
            device.try_to_drain();
        }
        // SAFETY: the caller vouches for the image, and it outlives the module.
        let handle = device.call(|backend| unsafe { backend.load_module(&image) })?;
        Ok(Self(Arc::new(Loaded { device, handle, image, signatures, lent: Mutex::default() })))
    }

    /// Lets the variable at `address` have a buffer again.
    pub(crate) fn take_back(&self, address: u64) {
        lock(&self.0.lent).remove(&address);
    }

    /// The device that it is loaded on.
    #[inline]
    pub fn device(&self) -> Device {
        self.0.device
    }
}

/// `None` for a name that no module has, and that a runtime would call an invalid value.
pub(crate) fn symbol(name: &str) -> Option<CString> {
    CString::new(name).ok().filter(|symbol| !symbol.is_empty())
}

impl Drop for Loaded {
    fn drop(&mut self) {
        let (handle, image) = (self.handle, std::mem::take(&mut self.image));
        self.device.parking().park(None, move |backend| {
            // SAFETY: no `Function` or graph is left, and the device has run their work.
            if unsafe { backend.unload_module(handle) }.is_err() {
                image.leak();
            }
        });
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("device", &self.0.device).finish_non_exhaustive()
    }
}
