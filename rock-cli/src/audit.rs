//! `rock audit`: whether a dist, a ROCm tree or a library holds what it should.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rock_core::{TargetSet, audit};

use crate::output;

/// Check the device code and needed libraries of a dist, a ROCm tree or one library
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A dist, any folder of ROCm, or one library or code object
    path: PathBuf,

    /// The targets that it must have code for; may be repeated [default: the manifest's]
    #[arg(long, value_name = "SPEC")]
    gfx: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let spec = (!args.gfx.is_empty()).then(|| args.gfx.join(" "));
    let targets = spec.as_deref().map(TargetSet::resolve).transpose()?;
    let report = audit::check(&args.path, targets.as_ref())?;
    output::print(&report)?;
    Ok(if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
