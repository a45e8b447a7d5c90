//! Code loaded on a device, and finding the kernels and variables in it.

mod image;
mod names;

use std::collections::HashSet;
use std::ffi::CString;
use std::fmt;
use std::sync::{Arc, Mutex};

use self::image::Signatures;
use crate::allocation::Allocation;
use crate::backend::Handle;
use crate::function::Parameter;
use crate::launch::Bounds;
use crate::{Buffer, Device, Error, ErrorKind, Function, Pod, Result, Stream, lock};

/// With this many dropped modules and buffers parked on a device, loading waits to release them.
const MOST_PARKED: usize = 32;

/// Code that is loaded on one device. It stays loaded while a clone or a [`Function`] lives.
///
/// Dropping it waits for nothing. Its kernels may be queued on any stream, so the code is unloaded
/// when the whole device is next waited for: by [`Device::synchronize`], when memory runs out, or
/// by a [`load`](Self::load) after dozens have been dropped.
#[derive(Clone)]
pub struct Module(Arc<Loaded>);

struct Loaded {
    device: Device,
    handle: Handle,
    /// HIP reads the image again after loading it. A NUL follows, which PTX needs.
    image: Vec<u8>,
    signatures: Signatures,
    /// The addresses of the variables that have a buffer.
    lent: Mutex<HashSet<u64>>,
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

    /// A `__device__` or `__constant__` variable, as a buffer of `stream` that keeps the module
    /// loaded. A variable has one buffer at a time, and dropping that waits for its stream.
    ///
    /// ```
    /// # fn f(module: rock_hip::Module, stream: rock_hip::Stream) -> rock_hip::Result<()> {
    /// // __constant__ float weights[3];
    /// module.global::<f32>(&stream, "weights")?.copy_from_host(&[0.25, 0.5, 0.25])?;
    /// # Ok(()) }
    /// ```
    pub fn global<T: Pod>(&self, stream: &Stream, name: &str) -> Result<Buffer<T>> {
        let (memory, len) = self.lend(stream, name, size_of::<T>(), align_of::<T>())?;
        Ok(Buffer::from_allocation(memory, len))
    }

    fn lend(
        &self,
        stream: &Stream,
        name: &str,
        size: usize,
        align: usize,
    ) -> Result<(Allocation, usize)> {
        let Loaded { device, handle, .. } = *self.0;
        let refusal = |kind, reason: &dyn fmt::Display| {
            Error::new(kind, format!("cannot use the variable {name:?} on {device}: {reason}"))
        };
        if stream.device() != device {
            let reason = format_args!("the stream belongs to {}", stream.device());
            return Err(refusal(ErrorKind::WrongStream, &reason));
        }
        let missing = || refusal(ErrorKind::InvalidInput, &"the module has none of that name");
        let symbol = symbol(name).ok_or_else(missing)?;
        // SAFETY: the module is loaded.
        let found = device.call(|backend| unsafe { backend.global(handle, &symbol) })?;
        let (address, bytes) = found.ok_or_else(missing)?;
        if bytes.checked_rem(size) != Some(0) || !address.is_multiple_of(align as u64) {
            let reason = format_args!(
                "its {bytes} bytes at {address:#x} are not an array of {size}-byte elements"
            );
            return Err(refusal(ErrorKind::InvalidInput, &reason));
        }
        if !lock(&self.0.lent).insert(address) {
            return Err(refusal(ErrorKind::InUse, &"drop the buffer or graph that has it"));
        }
        Ok((Allocation::of_variable(stream, self.clone(), address), bytes / size))
    }

    /// Lets the variable at `address` have a buffer again.
    pub(crate) fn take_back(&self, address: u64) {
        lock(&self.0.lent).remove(&address);
    }

    /// Equal for clones.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// The device that it is loaded on.
    #[inline]
    pub fn device(&self) -> Device {
        self.0.device
    }
}

/// `None` for a name that no module has, and that a runtime would call an invalid value.
fn symbol(name: &str) -> Option<CString> {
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
