//! `rock doctor`: what a machine has, what is wrong with it, and what to do. Nothing is loaded.

mod compiler;
mod devices;
mod dist;
mod installs;
mod overrides;
mod polaris;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use rock_core::Target;
use rock_core::kfd::{self, Gpu};
use rock_core::machine::Machine;

use self::devices::Devices;
use self::report::{Area, Finding, GpuRow, Report, Verdict};
use crate::output;

/// The targets that the source line's compiler predates.
const UNBUILDABLE: [&str; 3] = ["gfx950", "gfx1153", "gfx1250"];

/// Check this machine's GPUs, permissions, ROCm installs and overrides
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Read this file tree as the machine's `/`; nothing in it is run or loaded
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let machine = match &args.root {
        Some(root) => Machine::at(root).with_context(|| {
            format!("--root must name a folder; cannot read {}", root.display())
        })?,
        None => Machine::this(),
    };
    let report = examine(&machine);
    if args.json { output::print_json(&report) } else { output::print(&report) }?;
    Ok(if report.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn examine(machine: &Machine) -> Report {
    let gpus = kfd::gpus_of(machine).unwrap_or_default();
    let mut findings = access(machine, &gpus);
    findings.extend(gpus.iter().filter_map(unbuildable));
    let devices = Devices::of(machine, &gpus);
    let installs = installs::examine(machine, &gpus, &devices, &mut findings);
    findings.extend(overrides::examine(machine, &devices, &installs));
    findings.extend(compiler::examine(machine));
    findings.extend(polaris::examine(machine, &gpus, &installs));

    let mut targets: Vec<_> = gpus.iter().filter_map(buildable).collect();
    targets.sort();
    targets.dedup();
    let names: Vec<_> = targets.iter().map(|target| target.name()).collect();
    let command =
        (!names.is_empty()).then(|| format!("cargo xtask dist --gfx {}", names.join(",")));
    let gpus = gpus.iter().map(|gpu| GpuRow::new(gpu, devices.find(gpu).and_then(|it| it.device)));
    let gpus = gpus.collect();
    Report::new(machine.is_container(), gpus, installs, findings, command)
}

fn access(machine: &Machine, gpus: &[Gpu]) -> Vec<Finding> {
    let overall = machine.obstacle();
    let mut findings = vec![match &overall {
        Some(it) => Area::Access.problem(Verdict::Failed, &it.problem, &it.remedy),
        None => Area::Access.fine("/dev/kfd may be opened, and the driver offers a GPU"),
    }];
    for obstacle in gpus.iter().filter_map(|gpu| machine.gpu_obstacle(gpu)) {
        if Some(&obstacle) != overall.as_ref() {
            findings.push(Area::Access.problem(
                Verdict::Warning,
                obstacle.problem,
                obstacle.remedy,
            ));
        }
    }
    findings
}

fn buildable(gpu: &Gpu) -> Option<&'static Target> {
    gpu.target().filter(|target| !UNBUILDABLE.contains(&target.name()))
}

fn unbuildable(gpu: &Gpu) -> Option<Finding> {
    let why = match (gpu.target(), buildable(gpu)) {
        (_, Some(_)) => return None,
        (Some(_), None) => "is newer than the compiler of rock's source line",
        (None, None) => "is not in rock's table of targets",
    };
    let problem = format!("{} {why}, so rock cannot build a dist for it", gpu.target_name());
    let remedy = "Install a ROCm of AMD's that supports it; the rock crates load that.";
    Some(Area::Gpus.problem(Verdict::Warning, problem, remedy))
}

/// The remedy for an install that does not suit a GPU.
fn replace_install(gpu: &Gpu) -> String {
    match buildable(gpu) {
        Some(target) => {
            format!("Build a dist with `cargo xtask dist --gfx {target}`, and set ROCM_PATH to it.")
        }
        None => format!("Install a ROCm that supports {}.", gpu.target_name()),
    }
}
