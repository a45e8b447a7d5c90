//! The targets of this machine's GPUs.

use std::path::Path;

use super::{TargetError, TargetId};
use crate::Target;
use crate::machine::kfd::{self};

pub(crate) fn native(root: &Path) -> Result<Vec<TargetId>, TargetError> {
    // The HIP-level emulator has no topology.
    let emulated = std::env::var("ROCK_EMULATE").ok().filter(|it| !it.is_empty() && root == "/");
    if let Some(list) = emulated {
        return list.split(',').map(|name| Ok(name.parse::<TargetId>()?.target().into())).collect();
    }
    let gpus = kfd::gpus(root).map_err(|reason| TargetError::NoGpu { reason })?;
    let id = |gpu: &kfd::Gpu| {
        gpu.target()
            .map(TargetId::from)
            .ok_or_else(|| TargetError::UnknownGpu { name: gpu.target_name() })
    };
    gpus.iter().map(id).collect()
}

impl kfd::Gpu {
    /// Its row in the table of targets.
    pub fn target(&self) -> Option<&'static Target> {
        Target::named(&self.target_name())
    }
}
