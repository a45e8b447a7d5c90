//! The `rock` program. Each subcommand is a module with an `Args` and a `run`.
//!
//! `run` returns the exit status: success, or failure if a check failed. An error means that the
//! command could not be carried out as given, and exits with 2, as bad usage does.

mod audit;
mod completions;
mod device;
mod doctor;
mod examples;
mod only;
mod run;
mod targets;
mod tune;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use rock_dist::{import, terminal};

const BAD_INPUT: u8 = 2;

/// ROCm for Rust
#[derive(Parser)]
#[command(name = "rock", version, after_help = examples::ROCK)]
enum Command {
    #[command(after_help = examples::TARGETS)]
    Targets(targets::Args),
    #[command(after_help = examples::DOCTOR)]
    Doctor(doctor::Args),
    #[command(after_help = examples::AUDIT)]
    Audit(audit::Args),
    #[command(after_help = examples::VERIFY)]
    Verify(verify::Args),
    #[command(after_help = examples::TUNE)]
    Tune(tune::Args),
    #[command(after_help = examples::RUN)]
    Run(run::Args),
    #[command(after_help = examples::IMPORT)]
    Import(import::Args),
    #[command(after_help = examples::COMPLETIONS)]
    Completions(completions::Args),
}

// Also what `rock` asks of itself, which shells would offer if it were among the commands.
#[derive(Parser)]
#[command(name = "rock")]
enum Invocation {
    #[command(flatten)]
    Command(Command),
    #[command(hide = true)]
    ImportTrial(import::trial::Args),
}

impl Command {
    fn run(&self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Targets(args) => targets::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Audit(args) => audit::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Tune(args) => tune::run(args),
            Self::Run(args) => run::run(args),
            Self::Import(args) => {
                // SAFETY: no other thread has started. The variable would redirect the audit.
                unsafe { std::env::remove_var(rock_core::tensile::VARIABLE) };
                import::run(args)
            }
            Self::Completions(args) => completions::run(args, Self::command()),
        }
    }
}

fn main() -> ExitCode {
    let status = match Invocation::parse() {
        Invocation::Command(command) => command.run(),
        Invocation::ImportTrial(args) => import::trial::run(&args),
    };
    status.unwrap_or_else(|error| {
        terminal::tell(format_args!("error: {error:#}"));
        ExitCode::from(BAD_INPUT)
    })
}
