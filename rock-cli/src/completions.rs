//! `rock completions`: the script with which a shell completes `rock`'s arguments.

use std::process::ExitCode;

use anyhow::Result;
use clap_complete::Shell;

use rock_dist::terminal;

/// Print a script that completes rock's arguments in a shell
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell that will read it
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(crate) fn run(args: &Args, mut commands: clap::Command) -> Result<ExitCode> {
    // Into memory, since the generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut commands, "rock", &mut script);
    terminal::print(String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
