//! rock on a bad day: damaged input, many threads for a long time, and ten times the work.

mod fuzz;
mod scale;
mod soak;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(about)]
enum Task {
    /// Gives each parser damaged input, under a cap on memory and time
    Fuzz(fuzz::Arguments),
    /// Makes mixed library calls on many threads, and fails if memory grows
    Soak(soak::Arguments),
    /// Prints the CPU time of the audit, the import and the emulator at ten times their input
    Scale(scale::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Fuzz(arguments) => fuzz::run(&arguments),
        Task::Soak(arguments) => soak::run(&arguments),
        Task::Scale(arguments) => scale::run(&arguments),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
