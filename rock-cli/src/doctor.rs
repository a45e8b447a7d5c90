//! `rock doctor`: what a machine has, what is wrong with it, and what to do.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use rock_core::machine::Machine;
use rock_dist::{doctor, terminal};

/// Check this machine's GPUs, permissions, ROCm installs and overrides
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Read this file tree as the machine's `/`; nothing in it is run or loaded
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let machine = match &args.root {
        Some(root) => Machine::at(root).with_context(|| {
            format!("--root must name a folder; cannot read {}", root.display())
        })?,
        None => Machine::this(),
    };
    let report = doctor::examine(&machine);
    if args.json { terminal::print_json(&report) } else { terminal::print(&report) }?;
    Ok(if report.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
