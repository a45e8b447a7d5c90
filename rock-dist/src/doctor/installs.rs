//! Each ROCm on the machine: its version, and whether it has code for the GPUs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use rock_core::kfd::Gpu;
use rock_core::machine::{self, Machine};
use rock_core::tensile::{self, Status};
use rock_core::{audit, loader, stock};
use serde::Serialize;

use super::devices::Devices;
use super::dist::Dist;
use super::finding::{Area, Finding, Verdict};
use super::{replace_install, variables};

const RUNTIME: &str = "libamdhip64";

#[derive(Debug, Serialize)]
pub(super) struct Install {
    pub(super) path: String,
    pub(super) found_by: Vec<&'static str>,
    /// Whether the crates would load this one.
    pub(super) default: bool,
    dist: bool,
    rocm_version: Option<String>,
    hip_version: Option<String>,
    /// By the target of each GPU.
    pub(super) code: BTreeMap<String, Code>,
    /// The real file of its runtime, or else of another library: what makes it this install.
    #[serde(skip)]
    identity: PathBuf,
    #[serde(skip)]
    has_runtime: bool,
    #[serde(skip)]
    libraries: Vec<PathBuf>,
    #[serde(skip)]
    listing: Option<Dist>,
}

/// What an install has for a target, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Code {
    /// It has no library that holds kernels.
    NotNeeded,
    Present,
    NotChecked,
    Missing,
}

pub(super) fn examine(
    machine: &Machine,
    gpus: &[Gpu],
    devices: &Devices<'_>,
    findings: &mut Vec<Finding>,
) -> Vec<Install> {
    let mut installs: Vec<Install> = Vec::new();
    for install in machine.installs().iter().filter_map(|found| Install::read(machine, found)) {
        match installs.iter_mut().find(|known| known.identity == install.identity) {
            Some(known) if install.found_by.iter().all(|it| known.found_by.contains(it)) => {}
            Some(known) => known.found_by.extend(install.found_by),
            None => installs.push(install),
        }
    }
    match installs.iter_mut().find(|install| install.has_runtime) {
        Some(first) => first.default = true,
        None => findings.push(Area::Installs.problem(
            Verdict::Warning,
            "no ROCm with a HIP runtime was found",
            "Build a dist with the command below, or install ROCm; then set ROCM_PATH to it.",
        )),
    }
    for install in &mut installs {
        findings.extend(install.check_files(machine));
        findings.extend(install.check(machine, gpus, devices));
    }
    installs
}

impl Install {
    fn read(machine: &Machine, found: &machine::Install) -> Option<Self> {
        let runtime = machine.library(found, RUNTIME);
        let libraries: Vec<_> =
            stock::with_kernels().filter_map(|stem| machine.library(found, stem)).collect();
        let identity = machine.canonical(runtime.iter().chain(&libraries).next()?).ok()?;
        let dist = identity.ancestors().skip(2).take(2).find_map(|top| Dist::at(machine, top));
        Some(Self {
            path: found.prefix.to_string_lossy().into_owned(),
            found_by: found.origin.into_iter().collect(),
            default: false,
            dist: dist.is_some(),
            rocm_version: (dist.as_ref().map(|dist| dist.line.clone()))
                .or_else(|| rocm_version(machine, &identity)),
            hip_version: runtime
                .as_ref()
                .and_then(|name| so_version(&identity).or(so_version(name))),
            code: BTreeMap::new(),
            has_runtime: runtime.is_some(),
            identity,
            libraries,
            listing: dist,
        })
    }

    /// Whether its runtime is of ROCm 7 or later.
    pub(super) fn is_after_6(&self) -> bool {
        let major = |version: &String| version.split('.').next()?.parse::<u32>().ok();
        let known = self.hip_version.iter().chain(&self.rocm_version).find_map(major);
        self.has_runtime && known.is_some_and(|major| major >= 7)
    }

    /// Whether its runtime falls back to a sibling's code, and sees through an override.
    pub(super) fn loads_siblings(&self) -> bool {
        self.listing.as_ref().is_some_and(|dist| dist.has_patch("clr-sibling-code"))
    }

    /// Without one of HIP's libraries no program starts, and without another only some do not.
    fn check_files(&self, machine: &Machine) -> Option<Finding> {
        let (is_hips, problem) = match &self.listing {
            Some(dist) => {
                let damaged = dist.damaged_libraries(machine);
                let of_hip = damaged.iter().find(|(file, _)| file.component == "hip");
                let (file, state) = of_hip.or(damaged.first())?;
                (of_hip.is_some(), format!("the dist has {state} {}", file.path.display()))
            }
            None => [&self.identity].into_iter().chain(&self.libraries).find_map(|file| {
                let damage = loader::damage(&machine.locate(file).ok()?)?;
                let is_runtime = self.has_runtime && *file == self.identity;
                Some((is_runtime, format!("{} is damaged: {damage}", file.display())))
            })?,
        };
        let verdict = if self.default && is_hips { Verdict::Failed } else { Verdict::Warning };
        let remedy = "Unpack or build it again; `rock audit` lists all that is missing or changed.";
        Some(Area::Installs.problem(verdict, format!("{}: {problem}", self.path), remedy))
    }

    fn check(&mut self, machine: &Machine, gpus: &[Gpu], devices: &Devices<'_>) -> Vec<Finding> {
        let (mut results, mut seen) = (Vec::new(), BTreeSet::new());
        let visible: Vec<_> = gpus.iter().filter(|gpu| devices.is_visible(gpu)).collect();
        // Of two GPUs that are alike one is judged, so those that programs see come first.
        for gpu in visible.iter().copied().chain(gpus) {
            let (own, opened) = (gpu.target_name(), devices.find(gpu));
            let posing = opened.and_then(|gpu| variables::posing_as(machine, gpu));
            if !seen.insert((own.clone(), posing.clone())) {
                continue;
            }
            let mut found = self.code_for(machine, &own);
            self.code.insert(own, found.code);
            // A stock runtime asks only for the code of the target that a GPU poses as.
            let is_served = found.code == Code::Present && self.loads_siblings();
            let mut remedy = None;
            if let Some(other) = posing.filter(|_| found.code != Code::NotNeeded && !is_served) {
                remedy = (found.code == Code::Present).then(|| variables::undo(machine, opened?));
                found = self.code_for(machine, &other);
                found.text += &format!("; the override asks for {other}");
            }
            results.push((gpu, found, remedy.flatten()));
        }
        // A spare install, or an unserved integrated GPU beside a served card, stops no program.
        let serves = |(gpu, found, _): &(&Gpu, Found, _)| {
            found.code != Code::Missing && (visible.is_empty() || visible.contains(gpu))
        };
        let is_fatal = self.default && !results.iter().any(serves);
        let finding = |(gpu, found, undo): (&Gpu, Found, Option<String>)| {
            let text = format!("{}: {}", self.path, found.text);
            let verdict = if is_fatal { Verdict::Failed } else { Verdict::Warning };
            let (verdict, remedy) = match (found.code, found.tensile) {
                (Code::Present | Code::NotNeeded, _) => return Area::Installs.fine(text),
                (Code::NotChecked, _) => {
                    (Verdict::NotChecked, "`rock verify` tries it on the GPU.".into())
                }
                (Code::Missing, _) if let Some(undo) = undo => (verdict, undo),
                (Code::Missing, None) => (verdict, replace_install(gpu)),
                (Code::Missing, Some(missing)) if missing.overridden => {
                    (verdict, format!("Unset {}, or complete that folder.", tensile::VARIABLE))
                }
                (Code::Missing, Some(_)) => {
                    (verdict, replace_install(gpu) + " Or serve GEMM with `rock run --shim`.")
                }
            };
            Area::Installs.problem(verdict, text, remedy)
        };
        results.into_iter().map(finding).collect()
    }

    /// The worst that any of its libraries has for a target.
    fn code_for(&self, machine: &Machine, target: &str) -> Found {
        let mut all: Vec<_> = self
            .libraries
            .iter()
            .map(|file| library_code(machine, file, target, self.loads_siblings()))
            .collect();
        let Some(code) = all.iter().map(|found| found.code).max() else {
            return Found::new(Code::NotNeeded, "HIP alone, which needs no code for a GPU".into());
        };
        all.retain(|found| found.code == code);
        let texts: Vec<_> = all.iter().map(|found| found.text.as_str()).collect();
        let text = match code {
            Code::Present => format!("code for {target} in {}", texts.join(", ")),
            _ => texts.join("; "),
        };
        Found { code, text, tensile: all.into_iter().find_map(|found| found.tensile) }
    }
}

/// What was found for one target, and the words for it.
struct Found {
    code: Code,
    text: String,
    tensile: Option<tensile::Missing>,
}

impl Found {
    fn new(code: Code, text: String) -> Self {
        Self { code, text, tensile: None }
    }
}

fn library_code(machine: &Machine, library: &Path, target: &str, loads_siblings: bool) -> Found {
    let name = library.file_name().unwrap_or_default().to_string_lossy();
    let because = |code, why: &dyn fmt::Display| Found::new(code, format!("{name}: {why}"));
    let Ok(targets) = target.parse() else {
        return because(Code::NotChecked, &format_args!("rock cannot recognise code for {target}"));
    };
    let sample = || anyhow::Ok(audit::sample(&machine.locate(library)?, &targets)?);
    let own = match sample().as_ref().map(|report| report.findings().last()) {
        Err(error) => because(Code::NotChecked, error),
        Ok(Some(it)) if let Some(sibling) = it.sibling.filter(|_| loads_siblings) => {
            Found::new(Code::Present, format!("{name} (as {sibling})"))
        }
        Ok(Some(it)) if it.verdict == audit::Verdict::Failed => {
            return because(Code::Missing, &it.message);
        }
        Ok(Some(it)) if it.verdict == audit::Verdict::NotChecked => {
            because(Code::NotChecked, &it.message)
        }
        Ok(_) => Found::new(Code::Present, name.to_string()),
    };
    match name.starts_with("librocblas").then(|| tensile::status_on(machine, library, target)) {
        Some(Ok(Status::Missing(missing))) => {
            Found { code: Code::Missing, text: missing.to_string(), tensile: Some(missing) }
        }
        _ => own,
    }
}

/// What AMD's packages, a folder's name, pip or conda says of the install that holds `library`.
fn rocm_version(machine: &Machine, library: &Path) -> Option<String> {
    let top = library.parent()?.parent()?;
    let after = |name: &str, marks: &[&str]| {
        marks.iter().find_map(|mark| leading_version(name.split_once(mark)?.1))
    };
    let among = |folder: &Path, marks: &[&str]| {
        machine.names(folder).ok()?.iter().find_map(|name| after(name, marks))
    };
    let wheel_mark = if top.ends_with("torch") { "+rocm" } else { "rocm_sdk_core-" };
    let is_wheel = top.ends_with("torch") || top.ends_with("_rocm_sdk_core");
    (machine.text(top.join(".info/version")).ok().and_then(|text| leading_version(text.trim())))
        .or_else(|| after(top.file_name()?.to_str()?, &["rocm-", "core-"]))
        .or_else(|| among(top.parent().filter(|_| is_wheel)?, &[wheel_mark]))
        .or_else(|| among(&top.join("conda-meta"), &["hip-runtime-amd-"]))
}

fn so_version(library: &Path) -> Option<String> {
    leading_version(library.file_name()?.to_str()?.split_once(".so.")?.1)
}

fn leading_version(text: &str) -> Option<String> {
    let version = text.split(|c: char| c != '.' && !c.is_ascii_digit()).next()?.trim_matches('.');
    (!version.is_empty()).then(|| version.to_owned())
}

impl fmt::Display for Install {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, if self.dist { "a rock dist of ROCm" } else { "ROCm" })?;
        self.rocm_version.iter().try_for_each(|version| write!(f, " {version}"))?;
        match &self.hip_version {
            Some(version) => write!(f, ", HIP {version}")?,
            None if !self.has_runtime => write!(f, ", without a HIP runtime")?,
            None if self.rocm_version.is_none() => write!(f, " of unknown version")?,
            None => {}
        }
        let mut notes = self.found_by.clone();
        notes.extend(self.default.then_some("the one that the crates load"));
        if notes.is_empty() { Ok(()) } else { write!(f, " ({})", notes.join("; ")) }
    }
}
