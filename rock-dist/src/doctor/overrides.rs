//! Environment variables that disguise a GPU, hide it, or lead to the wrong ROCm.

use rock_core::machine::Machine;
use rock_core::{Target, tensile};

use super::devices::Devices;
use super::finding::{Area, Finding, Verdict};
use super::installs::{Code, Install};
use super::replace_install;
use super::variables::{GFX_VERSION, Opened, UNLISTED, override_of, target_of, unset, value};

const HIGHEST_NODE: u32 = 128;

pub(super) fn examine(
    machine: &Machine,
    devices: &Devices<'_>,
    installs: &[Install],
) -> Vec<Finding> {
    // A malformed value stops the runtime even if it is for a hidden GPU.
    let is_malformed = |gpu| override_of(machine, gpu).is_some_and(|it| target_of(&it.1).is_none());
    let judged = devices.opened.iter().enumerate();
    let judged = judged.filter(|(at, gpu)| !devices.is_masked(*at) || is_malformed(gpu));
    let mut findings: Vec<_> =
        judged.filter_map(|(_, gpu)| disguise(machine, gpu, installs)).collect();
    if let Some(value) = value(machine, GFX_VERSION).filter(|_| devices.opened.is_empty()) {
        let problem = format!("{GFX_VERSION}={value} will disguise any GPU, and hide its own code");
        findings.push(Area::Overrides.problem(Verdict::Warning, problem, unset(GFX_VERSION)));
    }
    findings.extend(idle_overrides(machine, devices));
    findings.extend(devices.findings());
    findings.extend(paths(machine, installs));
    if findings.is_empty() {
        findings.push(Area::Overrides.fine("no variable disguises or hides a GPU"));
    }
    findings
}

/// Those for a node that is no GPU. People take the suffix for HIP's number, but node 0 is the CPU.
fn idle_overrides(machine: &Machine, devices: &Devices<'_>) -> Vec<Finding> {
    let name = |node| format!("{GFX_VERSION}_{node}");
    let usable = devices
        .opened
        .iter()
        .map(|it| format!("{} is for {}", name(it.node), it.gpu.target_name()));
    let usable: String = usable.map(|it| format!(" {it}.")).collect();
    let idle = (0..=HIGHEST_NODE).filter(|&node| devices.opened.iter().all(|it| it.node != node));
    let finding = |name: String| {
        let problem = format!("{name} does nothing, because its suffix is the node of no GPU");
        Area::Overrides.problem(Verdict::Warning, problem, unset(&name) + &usable)
    };
    idle.map(name).filter(|name| machine.variable(name).is_some()).map(finding).collect()
}

fn disguise(machine: &Machine, opened: &Opened<'_>, installs: &[Install]) -> Option<Finding> {
    let ((name, value), gpu) = (override_of(machine, opened)?, opened.gpu);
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
    if let Some(Err(mismatch)) = gpu.target().map(|own| own.fit(posed)) {
        let text = format!("{posing}: {mismatch}");
        return problem(
            Verdict::Failed,
            text,
            format!("{} {}", unset(&name), replace_install(gpu)),
        );
    }
    if gpu.target().is_some() && installs.iter().any(|it| it.default && it.loads_siblings()) {
        let text = format!(
            "{posing}, a valid sibling; this dist runs the code of both, with or without it"
        );
        return Some(Area::Overrides.fine(text));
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
