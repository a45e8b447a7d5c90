//! What breaks on gfx803 and looks like a fault of software: its clock, its link and its runtime.

use std::path::{Path, PathBuf};

use rock_core::kfd::Gpu;
use rock_core::machine::Machine;

use super::finding::{Area, Finding, Verdict};
use super::installs::Install;
use super::replace_install;

/// What the memory of common cards is rated for.
const RATED_MHZ: u32 = 1750;
const ASPM_REMEDY: &str = "Turn it off in the firmware's setup, and boot with `pcie_aspm.policy=performance amdgpu.aspm=0`.";

pub(super) fn examine(machine: &Machine, gpus: &[Gpu], installs: &[Install]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (at, gpu) in gpus.iter().enumerate().filter(|(_, gpu)| gpu.target_name() == "gfx803") {
        let device = device_folder(machine, gpu, at, gpus.len());
        findings.push(memory_clock(machine, gpu, device.as_deref()));
        findings.push(aspm(machine, gpu, device.as_deref()));
        for install in installs.iter().filter(|install| install.is_after_6()) {
            let is_fatal = install.default && gpus.iter().all(|it| it.target() == gpu.target());
            findings.push(Area::Gfx803.problem(
                if is_fatal { Verdict::Failed } else { Verdict::Warning },
                format!(
                    "{} is too new: unless patched, ROCm 7 and later refuse gfx803 when they start",
                    install.path
                ),
                replace_install(gpu),
            ));
        }
    }
    findings
}

/// The card's folder in sysfs: by its render node, or else by its place among amdgpu's cards.
fn device_folder(machine: &Machine, gpu: &Gpu, at: usize, count: usize) -> Option<PathBuf> {
    let drm = Path::new("/sys/class/drm");
    let by_node = gpu.render_minor.map(|minor| drm.join(format!("renderD{minor}/device")));
    by_node.filter(|folder| machine.has(folder)).or_else(|| {
        let names = machine.names(drm).ok()?;
        let mut cards: Vec<u32> =
            names.iter().filter_map(|name| name.strip_prefix("card")?.parse().ok()).collect();
        cards.sort_unstable();
        let folders = cards.iter().map(|card| drm.join(format!("card{card}/device")));
        let mut folders: Vec<_> =
            folders.filter(|it| machine.has(it.join("pp_dpm_mclk"))).collect();
        (folders.len() == count).then(|| folders.swap_remove(at))
    })
}

fn memory_clock(machine: &Machine, gpu: &Gpu, device: Option<&Path>) -> Finding {
    let states = device.and_then(|device| machine.text(device.join("pp_dpm_mclk")).ok());
    // Each state is a line such as `2: 1750Mhz *`.
    let megahertz = |line: &str| {
        let line = line.split_once(':')?.1.to_ascii_lowercase();
        line.split_once("mhz")?.0.trim().parse::<u32>().ok()
    };
    let subject = format!("node {}'s memory clock", gpu.node);
    match states.unwrap_or_default().lines().filter_map(megahertz).max() {
        Some(top) if top <= RATED_MHZ => {
            Area::Gfx803.fine(format!("{subject} is at most {top} MHz"))
        }
        Some(top) => Area::Gfx803.problem(
            Verdict::Warning,
            format!(
                "{subject} reaches {top} MHz; common cards' chips are rated for {RATED_MHZ}, and \
                 above their rating they fault and hang"
            ),
            "Unless the card's chips are rated for it, lower the clock through pp_od_clk_voltage, \
             or restore the card's stock VBIOS.",
        ),
        None => Area::Gfx803.problem(
            Verdict::NotChecked,
            format!("{subject}: its pp_dpm_mclk cannot be read"),
            format!("On the host, see that it stays within its rating, commonly {RATED_MHZ} MHz."),
        ),
    }
}

fn aspm(machine: &Machine, gpu: &Gpu, device: Option<&Path>) -> Finding {
    let read = |path: &Path| machine.text(path).ok().map(|text| text.trim().to_owned());
    let states = ["link/l0s_aspm", "link/l1_aspm"].iter().filter_map(|it| read(&device?.join(it)));
    let states: Vec<_> = states.collect();
    let policy = read("/sys/module/pcie_aspm/parameters/policy".as_ref()).unwrap_or_default();
    let driver = read("/sys/module/amdgpu/parameters/aspm".as_ref()).unwrap_or_default();
    let options = read("/proc/cmdline".as_ref()).unwrap_or_default();
    // Despite its name, this option only keeps Linux from changing what the firmware set.
    let is_untouched = options.split_whitespace().any(|option| option == "pcie_aspm=off");

    // The link's own state is the best evidence, and settings that are left to the firmware none.
    let is_on = if !states.is_empty() {
        Some(states.iter().any(|state| state != "0"))
    } else if is_untouched {
        None
    } else if policy.contains("[power") || driver == "1" {
        Some(true)
    } else {
        (policy.contains("[performance]") || driver == "0").then_some(false)
    };
    let subject = format!("PCIe ASPM on node {}'s link", gpu.node);
    let (verdict, state) = match is_on {
        Some(false) => return Area::Gfx803.fine(format!("{subject} is off")),
        Some(true) => (Verdict::Warning, "is on"),
        None if policy.is_empty() && !is_untouched => (Verdict::NotChecked, "cannot be read"),
        None => (Verdict::Warning, "is left to the firmware, so it may be on"),
    };
    let problem = format!("{subject} {state}; it makes these cards fault and hang");
    Area::Gfx803.problem(verdict, problem, ASPM_REMEDY)
}
