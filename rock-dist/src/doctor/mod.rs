//! `rock doctor`: what a machine has, what is wrong with it, and what to do. Nothing is loaded.

mod compiler;
mod devices;
mod dist;
mod finding;
mod installs;
mod overrides;
mod polaris;
mod report;
mod variables;

use rock_core::Target;
use rock_core::kfd::{self, Gpu};
use rock_core::machine::Machine;

use self::devices::Devices;
use self::finding::{Area, Finding, Verdict};
use self::report::GpuRow;
pub use self::report::Report;

/// The targets that the release series cannot build, separated by spaces.
const UNBUILDABLE: &str = env!("ROCK_UNBUILDABLE");

/// Examines a machine's GPUs, permissions, installs and variables.
pub fn examine(machine: &Machine) -> Report {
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
    gpu.target().filter(|target| UNBUILDABLE.split(' ').all(|name| name != target.name()))
}

fn unbuildable(gpu: &Gpu) -> Option<Finding> {
    let why = match (gpu.target(), buildable(gpu)) {
        (_, Some(_)) => return None,
        (Some(_), None) => "is newer than the compiler of rock's release series",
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
