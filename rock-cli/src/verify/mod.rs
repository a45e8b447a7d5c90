//! `rock verify`: computes on a device and compares with the CPU.
//!
//! A suite is a module with a `run`, and a variant of [`Suite`]. `diagnosis` reads their results.

mod blas;
mod diagnosis;
mod fft;
mod gemm;
mod hook;
mod host;
mod libraries;
mod memory;
mod nn;
mod rand;
mod report;
mod solver;

use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::EnumValueParser;
use rock_hip::{Device, Stream};
use serde::Serialize;

use self::report::Report;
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

/// In the order in which they run: each relies on those before it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Suite {
    /// Stale data between launches, across streams and in a copy to the host
    Memory,
    /// rock's own GEMM, which the shim serves
    Engine,
    /// The installed rocBLAS's own GEMM
    Gemm,
    /// Other routines of rocBLAS
    Blas,
    /// Factorisations and solvers of rocSOLVER
    Solver,
    /// Both again as programs run them, with rock's GEMM inside
    Hook,
    /// Transforms of rocFFT
    Fft,
    /// Generators of rocRAND
    Rand,
    /// Convolution, pooling and reduction by rock's own kernels
    Nn,
    /// The same by MIOpen
    Miopen,
}

impl Suite {
    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// An `Err` means that the suite could not start.
    fn run(self, stream: &Stream, report: &mut Report) -> Result<()> {
        let mut run = || match self {
            Self::Memory => memory::run(stream, report),
            Self::Engine => gemm::run_engine(stream, report),
            Self::Gemm => gemm::run_rocblas(stream, report),
            Self::Blas => blas::run(stream, report),
            Self::Solver => solver::run(stream, report),
            Self::Hook => hook::run(stream, report),
            Self::Fft => fft::run(stream, report),
            Self::Rand => rand::run(stream, report),
            Self::Nn => nn::run_kernels(stream, report),
            Self::Miopen => nn::run_miopen(stream, report),
        };
        // Each library answers for its own code, so rock's GEMM stays out of the installed ones.
        if self == Self::Hook { run() } else { rock_kernels::hook::bypass(run) }
    }
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    if args.emulation.options().next().is_some() {
        return Err(restart_on_emulator(args));
    }
    let device = args.device.device()?;
    let mut report = Report::new(args.json);
    match device.and_then(Device::stream) {
        Ok(stream) => {
            report.start(stream.device());
            for suite in args.suites() {
                report.suite(suite, |report| suite.run(&stream, report));
            }
            report.diagnosis = diagnosis::of(&report, stream.device());
        }
        Err(error) => report.diagnosis = vec![diagnosis::no_device(&error)],
    }
    report.finish()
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
