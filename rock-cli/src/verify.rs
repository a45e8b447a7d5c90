//! `rock verify`: computes on a device and compares with the CPU.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::EnumValueParser;
use rock_dist::terminal;
use rock_verify::Suite;

use crate::device;
use crate::only::{self, ListOf, Only};
use crate::run::Emulation;

/// Compute on the GPU, and compare with the CPU
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    emulation: Emulation,

    #[command(flatten)]
    device: device::Choice,

    /// Run only these suites
    #[arg(long, value_name = "SUITE", ignore_case = true)]
    #[arg(value_parser = ListOf(EnumValueParser::<Suite>::new()))]
    only: Vec<Only<Suite>>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    fn suites(&self) -> impl Iterator<Item = Suite> {
        Suite::value_variants().iter().copied().filter(|suite| only::wants(&self.only, suite))
    }
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    if args.emulation.options().next().is_some() {
        return Err(restart_on_emulator(args));
    }
    let show: fn(&str) -> Result<()> =
        if args.json { |_| Ok(()) } else { |text| terminal::print(text) };
    let report = rock_verify::verify(args.device.device()?, args.suites(), show)?;
    if args.json {
        terminal::print_json(&report)?;
    }
    Ok(if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The emulator must be in the process from its start, so this one is replaced through `rock run`.
fn restart_on_emulator(args: &Args) -> anyhow::Error {
    let rock = match env::current_exe() {
        Ok(rock) => rock,
        Err(error) => return anyhow::Error::new(error).context("cannot find this program's file"),
    };
    let mut command = Command::new(&rock);
    command.arg("run").args(args.emulation.options()).arg("--").arg(&rock).arg("verify");
    command.args(args.device.number.map(|number| format!("--device={number}")));
    command.args(args.suites().map(|suite| format!("--only={}", suite.name())));
    command.args(args.json.then_some("--json"));
    anyhow::Error::new(command.exec()).context("cannot start on the emulator")
}
