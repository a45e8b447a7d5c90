//! What all ioctls share: copying arguments to and from the caller.

use std::ffi::c_void;
use std::io;

use bytemuck::Pod;
use libc::iovec;

use crate::memory::is_mapped;
use crate::refusal::{Refusal, Result};

/// The memory of whoever made the request.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caller(());

impl Caller {
    pub(crate) fn read<T: Pod>(self, address: u64, count: usize) -> Result<Vec<T>> {
        let bytes = count.saturating_mul(size_of::<T>());
        // Before a wild count is allocated.
        is_mapped(address, bytes as u64).then_some(()).ok_or_else(|| fault(address, bytes))?;
        let mut values = vec![T::zeroed(); count];
        transfer(libc::process_vm_readv, values.as_mut_ptr().cast(), address, bytes)
            .map(|()| values)
    }

    pub(crate) fn write<T: Pod>(self, address: u64, values: &[T]) -> Result {
        transfer(
            libc::process_vm_writev,
            values.as_ptr().cast_mut().cast(),
            address,
            size_of_val(values),
        )
    }
}

type Transfer =
    unsafe extern "C" fn(libc::pid_t, *const iovec, u64, *const iovec, u64, u64) -> isize;

/// Copies through the kernel, so that a bad address is an error and no crash.
fn transfer(copy: Transfer, ours: *mut c_void, address: u64, bytes: usize) -> Result {
    let [ours, theirs] =
        [ours, address as *mut c_void].map(|iov_base| iovec { iov_base, iov_len: bytes });
    // SAFETY: `ours` has these bytes, and whoever made the `Call` vouches for its addresses.
    let done = unsafe { copy(libc::getpid(), &raw const ours, 1, &raw const theirs, 1, 0) };
    let error = io::Error::last_os_error();
    match done {
        _ if done == bytes as isize => Ok(()),
        -1 if error.raw_os_error() != Some(libc::EFAULT) => {
            Err(Refusal::unsupported(libc::EFAULT, format!("the use of process_vm_readv: {error}")))
        }
        _ => Err(fault(address, bytes)),
    }
}

fn fault(address: u64, bytes: usize) -> Refusal {
    Refusal::new(libc::EFAULT, format!("{bytes} bytes at {address:#x} cannot be accessed"))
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
