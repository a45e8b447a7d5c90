//! A module's variables, as buffers.

use std::fmt;

use crate::allocation::Allocation;
use crate::module::{Loaded, Module, symbol};
use crate::{Buffer, Error, ErrorKind, Pod, Result, Stream, lock};

impl Module {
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
}
