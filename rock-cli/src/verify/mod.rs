//! `rock verify`: computes on a device and compares with the CPU.
//!
//! A suite is a module with a `run`, and a variant of [`Suite`]. `diagnosis` reads their results.

mod blas;
mod diagnosis;
mod fft;
mod gemm;
mod host;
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
use rock_core::audit;
use rock_core::loader::Library;
use rock_hip::{Device, Stream};
use rock_kernels::hook;
use serde::Serialize;

use self::report::{Report, Unavailable};
use crate::device;
use crate::only::{self, ListOf, Only};

/// Compute on the GPU, and compare with the CPU
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Use an emulated GPU of this target
    #[arg(long, value_name = "GFX")]
    emulate: Option<String>,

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
        // Each library answers for its own code, so rock's GEMM stays out of the installed ones.
        hook::bypass(|| match self {
            Self::Memory => memory::run(stream, report),
            Self::Engine => gemm::run_engine(stream, report),
            Self::Gemm => gemm::run_rocblas(stream, report),
            Self::Blas => blas::run(stream, report),
            Self::Solver => solver::run(stream, report),
            Self::Fft => fft::run(stream, report),
            Self::Rand => rand::run(stream, report),
            Self::Nn => nn::run_kernels(stream, report),
            Self::Miopen => nn::run_miopen(stream, report),
        })
    }
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    if let Some(target) = &args.emulate {
        return Err(restart_on_emulator(args, target));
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
fn restart_on_emulator(args: &Args, target: &str) -> anyhow::Error {
    let rock = match env::current_exe() {
        Ok(rock) => rock,
        Err(error) => return anyhow::Error::new(error).context("cannot find this program's file"),
    };
    let mut command = Command::new(&rock);
    command.args(["run", &format!("--emulate={target}"), "--"]).arg(&rock).arg("verify");
    command.args(args.device.number.map(|number| format!("--device={number}")));
    command.args(args.suites().map(|suite| format!("--only={}", suite.name())));
    command.args(args.json.then_some("--json"));
    anyhow::Error::new(command.exec()).context("cannot start on the emulator")
}

/// Loads a library whose absence is usual and so takes few words.
fn optional(library: &Library, absence: &str) -> Result<()> {
    let Err(error) = library.load() else { return Ok(()) };
    let mut reason = absence.to_owned();
    // Of the places that were tried, those where a file was found and would not load.
    let error = error.to_string();
    reason.extend(error.lines().skip(1).filter(|it| it.contains(".so")).flat_map(|it| ["\n", it]));
    Err(Unavailable(reason).into())
}

/// Why a `component` that no default dist has may be absent.
fn left_out(component: &str) -> String {
    let name = component.to_uppercase();
    format!(
        "roc{name} is absent; a dist has it only if its `--only` names `{component}` or says `all`"
    )
}

/// Loads a library, unless it lacks code for the device: HIP may abort at such a launch.
fn require(library: &Library, device: Device) -> Result<()> {
    let file = library.load().map_err(rock_hip::Error::from)?;
    let targets = device.arch().to_string().parse().ok();
    let sample = targets.and_then(|targets| audit::sample(file, &targets).ok());
    match sample.as_ref().and_then(|report| report.failures().next()) {
        Some(failure) => Err(Unavailable(failure.to_string()).into()),
        None => Ok(()),
    }
}
