//! What all ioctls share: copying arguments to and from the caller, and refusing.

use std::ffi::c_int;
use std::{fmt, io, ptr};

use bytemuck::Pod;

use crate::memory::is_mapped;

/// Why the driver turns a request down.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) errno: c_int,
    pub(crate) reason: String,
    /// Whether the real driver might have served it. Such a refusal is always printed.
    pub(crate) is_our_gap: bool,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Refusal>;

impl Refusal {
    pub(crate) fn new(errno: c_int, reason: impl fmt::Display) -> Self {
        Self { errno, reason: reason.to_string(), is_our_gap: false }
    }

    pub(crate) fn invalid(reason: impl fmt::Display) -> Self {
        Self::new(libc::EINVAL, reason)
    }

    pub(crate) fn unsupported(errno: c_int, what: impl fmt::Display) -> Self {
        Self { errno, reason: format!("the emulated driver lacks {what}"), is_our_gap: true }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::new(error.raw_os_error().unwrap_or(libc::EIO), error)
    }
}

/// Refuses with `EINVAL` unless `holds`.
pub(crate) fn require(holds: bool, otherwise: &str) -> Result {
    if holds { Ok(()) } else { Err(Refusal::invalid(otherwise)) }
}

/// The memory of whoever made the request.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caller(());

impl Caller {
    fn check(address: u64, bytes: usize) -> Result {
        let is_valid = is_mapped(address, bytes as u64);
        let fault =
            || Refusal::new(libc::EFAULT, format!("{bytes} bytes at {address:#x} are unmapped"));
        is_valid.then_some(()).ok_or_else(fault)
    }

    pub(crate) fn read<T: Pod>(self, address: u64, count: usize) -> Result<Vec<T>> {
        let bytes = count.saturating_mul(size_of::<T>());
        Self::check(address, bytes)?;
        let mut values = vec![T::zeroed(); count];
        // SAFETY: whoever made the `Call` vouches for the addresses in it that are mapped.
        unsafe { ptr::copy(address as *const u8, values.as_mut_ptr().cast(), bytes) };
        Ok(values)
    }

    pub(crate) fn write<T: Pod>(self, address: u64, values: &[T]) -> Result {
        Self::check(address, size_of_val(values))?;
        // SAFETY: as in `read`.
        unsafe { ptr::copy(values.as_ptr().cast(), address as *mut u8, size_of_val(values)) };
        Ok(())
    }
}

/// One ioctl.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    pub(crate) request: u32,
    pub(crate) address: u64,
    pub(crate) caller: Caller,
}

impl Call {
    /// # Safety
    ///
    /// `address`, and each address in the arguments, must be unmapped or fit for the request.
    pub(crate) unsafe fn new(request: u32, address: u64) -> Self {
        Self { request, address, caller: Caller(()) }
    }

    pub(crate) fn number(&self) -> u8 {
        self.request as u8
    }

    /// The letter of the driver for which the request is meant.
    pub(crate) fn letter(&self) -> u8 {
        (self.request >> 8) as u8
    }

    /// Runs `handler` on a copy of the arguments. As in Linux, callers may know a shorter or a longer
    /// version of the structure, and results are copied back even after a refusal.
    pub(crate) fn with<T: Pod>(&self, handler: impl FnOnce(&mut T) -> Result) -> Result {
        let bytes = ((self.request >> 16 & 0x3fff) as usize).min(size_of::<T>());
        let mut arguments = T::zeroed();
        let given = self.caller.read::<u8>(self.address, bytes)?;
        bytemuck::bytes_of_mut(&mut arguments)[..bytes].copy_from_slice(&given);
        let outcome = handler(&mut arguments);
        let has_results = self.request >> 31 == 1;
        if has_results {
            self.caller.write(self.address, &bytemuck::bytes_of(&arguments)[..bytes])?;
        }
        outcome
    }
}

/// Declares the arguments of ioctls, with C's layout.
macro_rules! layouts {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub(crate) struct $name { $(pub(crate) $field: $type),* }
    )*};
}
pub(crate) use layouts;
