//! Computes on a device and compares with the CPU.
//!
//! **This crate is internal.** It does the work of `rock verify`, and its API may change in any release.
//!
//! A suite is a module with a `run`, and a variant of [`Suite`]. `diagnosis` reads their results.

mod blas;
mod culprit;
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
pub mod speed;

use anyhow::Result;
use clap::ValueEnum;
use rock_hip::{Device, Stream};
use serde::Serialize;

pub use self::report::Report;

/// The groups of checks, in the order in which they run: each relies on those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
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
    /// Its name in `--only` and in the report.
    pub fn name(self) -> String {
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

/// Runs `suites` on a device. `show` is given each row of the table as soon as it is known.
pub fn verify(
    device: rock_hip::Result<Device>,
    suites: impl Iterator<Item = Suite>,
    show: fn(&str) -> Result<()>,
) -> Result<Report> {
    let mut report = Report::new(show);
    match device.and_then(Device::stream) {
        Ok(stream) => {
            report.start(stream.device());
            for suite in suites {
                report.suite(suite, |report| suite.run(&stream, report));
            }
            report.diagnosis = diagnosis::of(&report, stream.device());
        }
        Err(error) => report.diagnosis = vec![diagnosis::no_device(&error)],
    }
    report.finish()
}
