//! How the driver turns a request down.

use std::ffi::c_int;
use std::{fmt, io};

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
