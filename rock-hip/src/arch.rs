//! What code is compiled for: an AMD target or an NVIDIA compute capability.

use std::fmt;
use std::str::FromStr;

use rock_core::TargetId;

use crate::{Error, ErrorKind, Result};

/// The runtime that drives a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Platform {
    /// AMD's HIP.
    Hip,
    /// NVIDIA's CUDA driver. Its devices are listed only with the feature `nvidia`.
    Cuda,
}

/// A GPU's instruction set, such as `gfx1036`, `gfx90a:xnack-` or `sm_90`.
///
/// ```
/// use rock_hip::Arch;
///
/// assert_eq!("gfx1036".parse::<Arch>()?.target_id().unwrap().target().wave_size(), 32);
/// assert_eq!("sm_90".parse::<Arch>()?.sm(), Some(90));
/// # Ok::<(), rock_hip::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arch(Kind);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Amd(TargetId),
    /// A device that is newer than the table of targets. Its own compiler may still know it.
    AmdUnlisted(Box<str>),
    Nvidia(u32),
}

impl Arch {
    pub(crate) fn reported_by_hip(name: &str) -> Self {
        Self(name.parse().map_or_else(|_| Kind::AmdUnlisted(name.into()), Kind::Amd))
    }

    pub(crate) fn from_sm(sm: u32) -> Self {
        Self(Kind::Nvidia(sm))
    }

    /// The runtime that loads code of this kind.
    #[inline]
    pub fn platform(&self) -> Platform {
        match self.0 {
            Kind::Amd(_) | Kind::AmdUnlisted(_) => Platform::Hip,
            Kind::Nvidia(_) => Platform::Cuda,
        }
    }

    /// The AMD target; `None` for NVIDIA, and for an AMD device that is newer than this crate.
    pub fn target_id(&self) -> Option<TargetId> {
        match self.0 {
            Kind::Amd(id) => Some(id),
            _ => None,
        }
    }

    /// NVIDIA's compute capability, as in `sm_90`.
    pub fn sm(&self) -> Option<u32> {
        match self.0 {
            Kind::Nvidia(sm) => Some(sm),
            _ => None,
        }
    }
}

impl From<TargetId> for Arch {
    fn from(id: TargetId) -> Self {
        Self(Kind::Amd(id))
    }
}

impl FromStr for Arch {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unknown = |message: String| Error::new(ErrorKind::UnknownTarget, message);
        match text.trim().to_ascii_lowercase().strip_prefix("sm") {
            Some(sm) => sm.trim_start_matches('_').parse().map(Self::from_sm).map_err(|_| {
                unknown(format!("`{text}` is not a compute capability; write one like `sm_90`"))
            }),
            None => text.parse::<TargetId>().map(Self::from).map_err(|e| unknown(e.to_string())),
        }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Amd(id) => id.fmt(f),
            Kind::AmdUnlisted(name) => name.fmt(f),
            Kind::Nvidia(sm) => write!(f, "sm_{sm}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_parse_as_people_type_them() {
        for (typed, name) in [(" SM_90", "sm_90"), ("sm120", "sm_120"), ("GFX803 ", "gfx803")] {
            assert_eq!(typed.parse::<Arch>().unwrap().to_string(), name);
        }
        for typed in ["", "sm_", "sm_9.0", "gfx9999", "gfx1036:xnack+"] {
            assert_eq!(typed.parse::<Arch>().unwrap_err().kind(), ErrorKind::UnknownTarget);
        }
    }
}
