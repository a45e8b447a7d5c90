//! What the doctor found, as JSON and as text.

use std::fmt;

use rock_core::kfd::Gpu;
use serde::Serialize;

use super::finding::{Area, Finding, Verdict};
use super::installs::Install;
use crate::terminal::one_line;

/// The version of the JSON. Fields may be added without raising it.
const FORMAT: u32 = 1;

/// What the doctor found.
#[derive(Debug, Serialize)]
pub struct Report {
    format: u32,
    /// Whether no check failed.
    pub passed: bool,
    container: bool,
    gpus: Vec<GpuRow>,
    installs: Vec<Install>,
    findings: Vec<Finding>,
    dist_command: Option<String>,
}

#[derive(Debug, Serialize)]
pub(super) struct GpuRow {
    node: u32,
    /// What HIP calls it, unless programs do not see it.
    device: Option<usize>,
    target: String,
    integrated: Option<bool>,
    #[serde(skip)]
    description: String,
}

impl GpuRow {
    pub(super) fn new(gpu: &Gpu, device: Option<usize>) -> Self {
        let integrated = gpu.target().map(|target| target.is_integrated());
        let description = gpu.target().map_or(String::new(), |target| {
            let class = if target.is_integrated() { "integrated" } else { "discrete" };
            let product = target.products().first().map(|name| format!(", as in {name}"));
            format!(" ({}, {class}{})", target.generation(), product.unwrap_or_default())
        });
        Self { node: gpu.node, device, target: gpu.target_name(), integrated, description }
    }
}

impl Report {
    pub(super) fn new(
        container: bool,
        gpus: Vec<GpuRow>,
        installs: Vec<Install>,
        all: Vec<Finding>,
        dist_command: Option<String>,
    ) -> Self {
        // Eight cards of one kind have the same things said of them.
        let mut findings = Vec::new();
        for finding in all {
            if !findings.contains(&finding) {
                findings.push(finding);
            }
        }
        let passed = findings.iter().all(|finding| finding.verdict != Verdict::Failed);
        Self { format: FORMAT, passed, container, gpus, installs, findings, dist_command }
    }

    /// The lines that come before an area's findings.
    fn inventory(&self, area: Area) -> Vec<String> {
        let gpu = |it: &GpuRow| {
            let device =
                it.device.map_or("hidden from HIP".into(), |it| format!("HIP's device {it}"));
            format!("node {}: {}{}; {device}", it.node, it.target, it.description)
        };
        match area {
            Area::Gpus if self.gpus.is_empty() => vec!["no AMD GPU was found".to_owned()],
            Area::Gpus => self.gpus.iter().map(gpu).collect(),
            Area::Installs => self.installs.iter().map(ToString::to_string).collect(),
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (area, heading) in [
            (Area::Gpus, "GPUs"),
            (Area::Access, "Access"),
            (Area::Installs, "Installs"),
            (Area::Overrides, "Overrides"),
            (Area::Gfx803, "gfx803"),
        ] {
            let inventory = self.inventory(area);
            let findings: Vec<_> = self.findings.iter().filter(|it| it.area == area).collect();
            if inventory.is_empty() && findings.is_empty() {
                continue;
            }
            writeln!(f, "{heading}")?;
            inventory.iter().try_for_each(|line| writeln!(f, "  {}", one_line(line)))?;
            for Finding { verdict, message, remedy, .. } in findings {
                let verdict = match verdict {
                    Verdict::Ok => "ok",
                    Verdict::NotChecked => "not checked",
                    Verdict::Warning => "warning",
                    Verdict::Failed => "FAILED",
                };
                writeln!(f, "  {verdict:<12} {}", one_line(message))?;
                remedy.iter().try_for_each(|it| writeln!(f, "  {:<12} {}", "", one_line(it)))?;
            }
            writeln!(f)?;
        }
        match &self.dist_command {
            Some(command) => writeln!(f, "To build a dist for this machine:\n  {command}"),
            None => writeln!(
                f,
                "To build a dist for another machine or the emulator, name one of `rock targets`:\n  \
                 cargo xtask dist --gfx TARGET"
            ),
        }
    }
}
