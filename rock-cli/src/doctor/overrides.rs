//! Environment variables that disguise a GPU, hide it, or lead to the wrong ROCm.

use rock_core::kfd::Gpu;
use rock_core::machine::Machine;
use rock_core::{Generation, Target, tensile};

use super::installs::{Code, Install};
use super::replace_install;
use super::report::{Area, Finding, Verdict};

const GFX_VERSION: &str = "HSA_OVERRIDE_GFX_VERSION";

/// The chips that the runtime of ROCm 6.4 knows, and rock's table lacks.
const UNLISTED: [&str; 13] = [
    "gfx700", "gfx701", "gfx702", "gfx801", "gfx802", "gfx805", "gfx810", "gfx902", "gfx904",
    "gfx909", "gfx940", "gfx941", "gfx1013",
];

pub(super) fn examine(machine: &Machine, gpus: &[Gpu], installs: &[Install]) -> Vec<Finding> {
    let (hiding, visible) = visibility(machine, gpus);
    // A malformed value stops the runtime even if it is for a hidden GPU.
    let is_malformed = |gpu| override_of(machine, gpu).is_some_and(|it| target_of(&it.1).is_none());
    let judged = gpus.iter().filter(|gpu| visible.contains(gpu) || is_malformed(gpu));
    let mut findings: Vec<_> = judged.filter_map(|gpu| disguise(machine, gpu, installs)).collect();
    if let Some(value) = value(machine, GFX_VERSION).filter(|_| gpus.is_empty()) {
        let problem = format!("{GFX_VERSION}={value} will disguise any GPU, and hide its own code");
        findings.push(Area::Overrides.problem(Verdict::Warning, problem, unset(GFX_VERSION)));
    }
    findings.extend(hiding);
    findings.extend(paths(machine, installs));
    if findings.is_empty() {
        findings.push(Area::Overrides.fine("no variable disguises or hides a GPU"));
    }
    findings
}

/// The other target that the runtime will take a GPU for.
pub(super) fn posing_as(machine: &Machine, gpu: &Gpu) -> Option<String> {
    target_of(&override_of(machine, gpu)?.1).filter(|target| *target != gpu.target_name())
}

/// How to give a GPU its own target back.
pub(super) fn undo(machine: &Machine, gpu: &Gpu) -> Option<String> {
    Some(unset(&override_of(machine, gpu)?.0))
}

fn value(machine: &Machine, name: &str) -> Option<String> {
    Some(machine.variable(name)?.to_string_lossy().into_owned())
}

fn unset(name: &str) -> String {
    format!("Run `unset {name}`, and remove it from wherever it is set.")
}

/// The variable that applies to a GPU, and its value. One for its node comes first.
fn override_of(machine: &Machine, gpu: &Gpu) -> Option<(String, String)> {
    let names = [format!("{GFX_VERSION}_{}", gpu.node), GFX_VERSION.to_owned()];
    names.into_iter().find_map(|name| value(machine, &name).map(|value| (name, value)))
}

/// As strict as the runtime, which takes blanks before a number and nothing after the last.
fn target_of(version: &str) -> Option<String> {
    let numbers = version.split('.').map(|number| number.trim_start().parse::<u8>().ok());
    match numbers.collect::<Option<Vec<_>>>()?[..] {
        [major @ ..64, minor, stepping] => Some(format!("gfx{major}{minor:x}{stepping:x}")),
        _ => None,
    }
}

fn disguise(machine: &Machine, gpu: &Gpu, installs: &[Install]) -> Option<Finding> {
    let (name, value) = override_of(machine, gpu)?;
    let own = gpu.target_name();
    let problem =
        |verdict, text: String, remedy| Some(Area::Overrides.problem(verdict, text, remedy));
    let Some(other) = target_of(&value) else {
        let text =
            format!("{name} is {value:?}, not three numbers such as 10.3.0, so HIP will not start");
        return problem(Verdict::Failed, text, unset(&name));
    };
    if other == own {
        return Some(Area::Overrides.fine(format!("{name}={value} names {own} itself")));
    }
    let posing = format!("{name}={value} makes {own} pose as {other}");
    let Some(posed) = Target::named(&other) else {
        let may_exist = gpu.target().is_none() || UNLISTED.contains(&other.as_str());
        let verdict = if may_exist { Verdict::Warning } else { Verdict::Failed };
        let text = format!("{posing}, which rock does not know; HIP drops a GPU that it does not");
        return problem(verdict, text, unset(&name));
    };
    if gpu.target().is_some_and(|own| instructions(own) != instructions(posed)) {
        let text = format!("{posing}, whose instructions differ: kernels may fault or miscompute");
        return problem(
            Verdict::Failed,
            text,
            format!("{} {}", unset(&name), replace_install(gpu)),
        );
    }
    match installs.iter().find(|install| install.code.get(&own) == Some(&Code::Present)) {
        Some(install) => {
            let text =
                format!("{posing}: the override hides the card's own code in {}", install.path);
            problem(Verdict::Warning, text, unset(&name))
        }
        None => {
            let text = format!("{posing}: the override hides any code that is the card's own");
            problem(Verdict::Warning, text, format!("{} Then unset {name}.", replace_install(gpu)))
        }
    }
}

/// The generation whose code a target runs.
fn instructions(target: &Target) -> Generation {
    match target.generation() {
        Generation::Rdna3_5 => Generation::Rdna3,
        other => other,
    }
}

/// What the lists of devices do, and the GPUs that they may leave. ROCr's chooses among the
/// driver's GPUs, and then HIP's among those.
pub(super) fn visibility<'a>(machine: &Machine, gpus: &'a [Gpu]) -> (Vec<Finding>, Vec<&'a Gpu>) {
    let hips = ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];
    let hips = hips.into_iter().find(|name| machine.variable(name).is_some());
    let (mut findings, mut left) = (Vec::new(), Vec::from_iter(gpus));
    for name in ["ROCR_VISIBLE_DEVICES"].into_iter().chain(hips) {
        let Some(list) = value(machine, name).filter(|_| !left.is_empty()) else { continue };
        if list.contains("GPU-") {
            findings.push(Area::Overrides.fine(format!("{name}={list} selects by UUID")));
            continue;
        }
        // A list ends at its first entry that names no device.
        let mut chosen = Vec::new();
        for &gpu in list.split(',').map_while(|it| left.get(it.trim().parse::<usize>().ok()?)) {
            if !chosen.contains(&gpu) {
                chosen.push(gpu);
            }
        }
        let (setting, all) = (format!("{name}={list}"), left.len());
        let remedy = format!("Unset {name}, or list numbers from 0 to {}.", all - 1);
        findings.push(match chosen.len() {
            0 => Area::Overrides.problem(Verdict::Failed, setting + " hides every GPU", remedy),
            count => Area::Overrides.fine(format!("{setting} selects {count} of {all}")),
        });
        left = chosen;
    }
    (findings, left)
}

fn paths(machine: &Machine, installs: &[Install]) -> Vec<Finding> {
    let warning = |problem: String, remedy: String| {
        Area::Overrides.problem(Verdict::Warning, problem, remedy)
    };
    let default = installs.iter().find(|install| install.default);
    let mut findings = Vec::new();
    for name in ["ROCM_PATH", "HIP_PATH", "LD_LIBRARY_PATH"] {
        let Some(value) = value(machine, name).filter(|value| !value.is_empty()) else { continue };
        match (installs.iter().find(|install| install.found_by.contains(&name)), default) {
            (None, _) if name != "LD_LIBRARY_PATH" => findings.push(warning(
                format!("{name}={value} holds no ROCm"),
                format!("Set {name} to the folder that holds lib/libamdhip64.so, or unset it."),
            )),
            (Some(other), Some(default)) if !other.default => findings.push(warning(
                format!(
                    "{name} leads to {}, but the crates load {}; two releases in one process crash",
                    other.path, default.path
                ),
                format!("Make {name} lead to {}, or unset it.", default.path),
            )),
            _ => {}
        }
    }
    if let Some(folder) = value(machine, tensile::VARIABLE) {
        let name = tensile::VARIABLE;
        findings.push(warning(
            format!(
                "{name}={folder} replaces the kernels of every stock rocBLAS, whatever its release"
            ),
            format!("Unset {name}, unless those files were built for the rocBLAS that you load."),
        ));
    }
    findings
}
