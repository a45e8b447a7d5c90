//! The order in which a device serves its streams.

use std::ffi::c_int;
use std::hash::Hash;

/// Which stream's work a device starts first, when several have some.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Priority {
    /// After the others. NVIDIA has no such level, and gives a normal stream.
    Low,
    /// That of [`Device::stream`](crate::Device::stream).
    #[default]
    Normal,
    /// Before the others.
    High,
}

impl Priority {
    /// Both runtimes count downwards, and clamp a level to their range.
    pub(crate) fn level(self) -> c_int {
        match self {
            Self::Low => 1,
            Self::Normal => 0,
            Self::High => -1,
        }
    }
}
