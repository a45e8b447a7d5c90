//! The option that chooses a GPU.

use anyhow::{Context, Result};
use rock_hip::Device;

#[derive(clap::Args)]
pub(crate) struct Choice {
    /// The GPU's number [default: the best one]
    #[arg(long = "device", value_name = "N")]
    pub(crate) number: Option<usize>,
}

impl Choice {
    /// The outer error is bad usage, and the inner one a machine with no GPU.
    pub(crate) fn device(&self) -> Result<rock_hip::Result<Device>> {
        let (Some(number), Ok(all)) = (self.number, Device::list()) else {
            return Ok(Device::best());
        };
        all.get(number).copied().map(Ok).with_context(|| {
            format!("--device {number}: the GPUs here are numbered 0 to {}", all.len() - 1)
        })
    }
}
