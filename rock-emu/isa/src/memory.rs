//! How a running kernel finds the host bytes behind a device address.

use std::fmt::Debug;
use std::ops::Range;

use crate::BadAccess;

/// Device addresses whose bytes are contiguous on the host.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Window {
    /// The device addresses.
    pub range: Range<u64>,
    /// The host address of the first of them.
    pub host: u64,
    /// Whether kernels may write here.
    pub writable: bool,
}

impl Window {
    /// Writable memory whose device addresses are its host addresses.
    pub fn identity(range: Range<u64>) -> Self {
        Self { host: range.start, range, writable: true }
    }

    /// The host address of a device address in the window.
    #[inline]
    pub fn host_address(&self, address: u64) -> u64 {
        self.host.wrapping_add(address.wrapping_sub(self.range.start))
    }
}

/// The global memory of one dispatch.
///
/// # Safety
///
/// The host bytes of each window returned must stay readable, and writable if it says so, until the
/// dispatch ends. No Rust reference to them may be in use meanwhile.
pub unsafe trait Memory: Debug + Sync {
    /// The window that holds `address`, if the device may access it.
    fn window(&self, address: u64) -> Option<Window>;

    /// Describes an access that was refused.
    fn describe(&self, address: u64, size: u64) -> BadAccess;

    /// A number that changes when an address may have come to mean other memory. The dispatch then
    /// forgets the windows that it has found.
    fn generation(&self) -> u64 {
        0
    }
}
