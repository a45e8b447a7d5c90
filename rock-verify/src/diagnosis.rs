//! What a pattern of failures points to, and what would help.

use std::env;

use rock_hip::Device;

use crate::culprit::{Culprit, Diagnosis};
use crate::report::{Report, Verdict, WHOLE_SUITE};
use crate::{Suite, nn, solver};

const HARDWARE: &str = "Run `rock doctor`, and unset any override that it names. Return the card to \
                        stock clocks, turn PCIe ASPM off, and try another ROCm release.";

pub(crate) fn no_device(error: &rock_hip::Error) -> Diagnosis {
    let remedy = match env::var_os("ROCK_EMULATE").is_some() {
        true => "Correct or unset the variable that is named above.",
        false => "`rock doctor` says what this machine lacks; `--emulate gfx1036` needs no GPU.",
    };
    Diagnosis { blames: Culprit::NoDevice, message: error.to_string(), remedy: remedy.to_owned() }
}

pub(crate) fn of(report: &Report, device: Device) -> Vec<Diagnosis> {
    let failed = |suite| report.verdict(suite) == Verdict::Failed;
    let arch = device.arch().to_string();
    let target = arch.split(':').next().unwrap_or(&arch);
    let dist = format!("`cargo xtask dist --gfx {target}`");
    let blame = |blames, message: String, remedy: String| Diagnosis { blames, message, remedy };

    // Below every library, so nothing else that failed tells against its own code.
    let underlying = if report.failures(Suite::Memory).any(|name| name != WHOLE_SUITE) {
        Some("Data does not arrive as it was written, so the runtime or the card is at fault.")
    } else if failed(Suite::Gemm) && failed(Suite::Engine) {
        Some("Two unrelated GEMMs both fail, so the runtime or the card is at fault.")
    } else {
        None
    };
    if let Some(message) = underlying {
        return vec![blame(Culprit::RuntimeOrCard, message.to_owned(), HARDWARE.to_owned())];
    }

    let mut diagnosis = Vec::new();
    if report.lacked_memory() {
        let message = "The device had too little free memory for some checks.".to_owned();
        let remedy = "Stop the other programs that use it, and run this again.".to_owned();
        diagnosis.push(blame(Culprit::NoMemory, message, remedy));
    }
    if let hindered @ [_, ..] = &report.hindered()[..] {
        let names: Vec<_> = hindered.iter().map(|suite| suite.name()).collect();
        diagnosis.push(blame(
            Culprit::Install,
            format!("This ROCm cannot run these suites on {target}, for the reasons above: {}.", names.join(", ")),
            format!("`rock doctor` and `rock audit` name what it lacks. Install it again, or use {dist}."),
        ));
    }
    if failed(Suite::Gemm) {
        let ours = match report.verdict(Suite::Engine) {
            Verdict::Passed => ", where rock's own is right",
            _ => "; `rock verify --only engine` tells whether rock's own is right",
        };
        diagnosis.push(blame(
            Culprit::RocblasGemm,
            format!("This rocBLAS's GEMM is wrong on {target}{ours}."),
            format!(
                "Use the shim, which serves any target: build it with {dist}, and start programs \
                 with `rock run --shim --` or LD_PRELOAD=librock_shim.so. That dist's rocBLAS uses \
                 rock's GEMM inside its other routines too."
            ),
        ));
    }
    // A routine that rock helps to compute tells against rocSOLVER only if others fail too.
    let in_solver = |routine| report.failures(Suite::Solver).any(|name| name.ends_with(routine));
    let is_ours = |name: &str| name.ends_with(solver::BY_ENGINE) || name.ends_with(solver::BY_ROCK);
    let only_ours = report.failures(Suite::Solver).all(is_ours);
    let is_explained = !only_ours || failed(Suite::Blas) || failed(Suite::Gemm);
    if in_solver(solver::BY_ROCK) && !is_explained {
        let message = format!("rock-solver's own LDL factorisation is wrong on {target}.");
        let remedy = "Report this table as a bug of rock. Until it is fixed, use `lu`.".to_owned();
        diagnosis.push(blame(Culprit::RockSolver, message, remedy));
    }
    let only_with_hook =
        failed(Suite::Hook) && ![Suite::Gemm, Suite::Blas, Suite::Solver].into_iter().any(failed);
    if failed(Suite::Engine) || only_with_hook || (in_solver(solver::BY_ENGINE) && !is_explained) {
        diagnosis.push(blame(
            Culprit::RockGemm,
            format!("rock's own GEMM is wrong on {target}."),
            "Report this table as a bug of rock. Until it is fixed, set ROCK_SHIM=off, and in Rust \
             choose GemmBackend::Rocblas."
                .to_owned(),
        ));
    }
    // Their routines multiply matrices, and rocSOLVER's call rocBLAS: blame the lowest that fails.
    let libraries = [
        (Suite::Blas, Culprit::Rocblas, "rocBLAS"),
        (Suite::Solver, Culprit::Rocsolver, "rocSOLVER"),
    ];
    let is_wrong = |suite| failed(suite) && !(suite == Suite::Solver && only_ours);
    let lowest = libraries.into_iter().find(|(suite, ..)| is_wrong(*suite));
    if let Some((_, culprit, name)) = lowest.filter(|_| !failed(Suite::Gemm)) {
        diagnosis.push(blame(
            culprit,
            format!(
                "This {name}'s routines are wrong on {target}, as when it is built for another \
                 target or wave size."
            ),
            format!("Unset HSA_OVERRIDE_GFX_VERSION, and use a {name} built for the card: {dist}."),
        ));
    }
    // These two rest on the runtime alone.
    for (suite, culprit, name) in
        [(Suite::Fft, Culprit::Rocfft, "rocFFT"), (Suite::Rand, Culprit::Rocrand, "rocRAND")]
    {
        if failed(suite) {
            let remedy = format!(
                "Unset HSA_OVERRIDE_GFX_VERSION, and use a {name} built for the card: \
                 `cargo xtask dist --gfx {target} --only all`."
            );
            diagnosis.push(blame(culprit, format!("This {name} fails on {target}."), remedy));
        }
    }
    if failed(Suite::Nn) {
        diagnosis.push(blame(
            Culprit::RockNn,
            format!("rock's own kernels for neural networks are wrong on {target}."),
            "Report this table as a bug of rock. Until it is fixed, choose Engine::Miopen in \
             rock-miopen, if `rock verify --only miopen` passes."
                .to_owned(),
        ));
    }
    // Some of its convolutions are rocBLAS's GEMM, which has its own diagnosis.
    let is_own = |name: &str| !(failed(Suite::Gemm) && name.contains(nn::CONVOLUTION));
    if report.failures(Suite::Miopen).any(is_own) {
        diagnosis.push(blame(
            Culprit::Miopen,
            format!("This MIOpen fails on {target}."),
            "Unset HSA_OVERRIDE_GFX_VERSION, and try another ROCm release. In rock-miopen, \
             Engine::Kernels has every forward operation; `rock verify --only nn` checks it."
                .to_owned(),
        ));
    }
    diagnosis
}
