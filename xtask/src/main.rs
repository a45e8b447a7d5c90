//! rock's own commands. This crate parses arguments and orchestrates; libraries do the work.

mod bindings;
mod test;

use std::process::ExitCode;

use clap::Parser;
use rock_conformance as conformance;
use rock_dist::{Usage, cache, make, pack};

use rock_dist::workspace::Workspace;

#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask", about = "Builds and tests rock")]
enum Task {
    /// Builds a small, audited ROCm stack for the given GPU targets
    Dist(make::Arguments),
    /// Packs a dist that exists as an archive, an image, a package or a wheel
    Pack(pack::Arguments),
    /// Lists or trims the build cache
    #[command(subcommand)]
    Cache(cache::Arguments),
    /// Runs everything that CI runs
    Test(test::Arguments),
    /// Generates the -sys crates' bindings from upstream's headers
    Bindings(bindings::Arguments),
    /// Runs upstream's own tests against our libraries, on the emulator
    Conformance(conformance::Arguments),
    /// Shows that patches are needed, by cases that fail on the emulator without them
    Controls(conformance::control::Arguments),
    /// Checks the timing model against AMD's measurements, and sets our GEMM beside Tensile on it
    Model(conformance::model::Arguments),
}

fn main() -> ExitCode {
    let task = Task::parse();
    let outcome = Workspace::read().and_then(|workspace| match task {
        Task::Dist(arguments) => make::run(&workspace, &arguments).map(drop),
        Task::Pack(arguments) => pack::run(&workspace, &arguments),
        Task::Cache(arguments) => cache::run(&workspace, &arguments),
        Task::Conformance(arguments) => conformance::run(&workspace, &arguments),
        Task::Controls(arguments) => conformance::control::run(&workspace, &arguments),
        Task::Model(arguments) => conformance::model::run(&workspace, &arguments),
        Task::Test(arguments) => test::run(&workspace, &arguments),
        Task::Bindings(arguments) => bindings::run(&workspace, &arguments),
    });
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(if Usage::caused(&error) { 2 } else { 1 })
}
