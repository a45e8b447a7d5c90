//! The `rock` program. Each subcommand is a module with an `Args` and a `run`.
//!
//! `run` returns the exit status: success, or failure if a check failed. An error means that the
//! command could not be carried out as given, and exits with 2, as bad usage does.

mod audit;
mod doctor;
mod import;
mod output;
mod run;
mod targets;
mod tune;
mod verify;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

const BAD_INPUT: u8 = 2;

/// ROCm for Rust
#[derive(Parser)]
#[command(name = "rock", version)]
#[command(after_help = "Exit status: 0 fine, 1 a check failed, 2 bad usage or input.")]
enum Command {
    Targets(targets::Args),
    Doctor(doctor::Args),
    Audit(audit::Args),
    Verify(verify::Args),
    Tune(tune::Args),
    Run(run::Args),
    Import(import::Args),
    #[command(hide = true)]
    ImportTrial(import::trial::Args),
}

fn main() -> ExitCode {
    let status = match Command::parse() {
        Command::Targets(args) => targets::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Tune(args) => tune::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Import(args) => import::run(&args),
        Command::ImportTrial(args) => import::trial::run(&args),
    };
    status.unwrap_or_else(|error| {
        // If stderr is closed too, the status is all that is left to tell.
        let _ = writeln!(io::stderr(), "error: {error:#}");
        ExitCode::from(BAD_INPUT)
    })
}
