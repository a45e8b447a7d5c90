//! `rock run`: starts a program on a dist's libraries, with the emulator or the shim preloaded.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use anyhow::{Context, Result};
use rock_dist::launch;

/// Run a program on a dist's libraries; also fit to be a Cargo runner
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    emulation: Emulation,

    /// Serve rocBLAS's GEMM calls with rock's own kernels; ROCK_SHIM narrows them, and
    /// ROCK_LOG=info shows each
    #[arg(long)]
    shim: bool,

    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// The options that choose the emulator.
#[derive(clap::Args)]
pub(crate) struct Emulation {
    /// Run GPU code on the CPU, with one device for each target listed; may be repeated
    #[arg(long, value_name = "GFX[,GFX]")]
    emulate: Vec<String>,

    /// Emulate the kernel driver instead of HIP, so that the real runtime runs
    #[arg(long, requires = "emulate")]
    driver: bool,
}

impl Emulation {
    /// As `rock run` takes them.
    pub(crate) fn options(&self) -> impl Iterator<Item = String> {
        let lists = self.emulate.iter().map(|list| format!("--emulate={list}"));
        lists.chain(self.driver.then(|| "--driver".to_owned()))
    }
}

/// Returns only on failure: the program replaces this process, so the caller sees its exit status,
/// its signals and its terminal.
pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    // The hook reads ROCK_SHIM too, so it is checked without --shim.
    rock_hook::check_setting()?;
    let (program, arguments) = args.command.split_first().context("no command was given")?;
    let Emulation { emulate, driver } = &args.emulation;
    let mut command = launch::command(program, emulate, *driver, args.shim)?;
    Err(command.args(arguments).exec()).with_context(|| format!("cannot run {}", program.display()))
}
