//! Each ROCm on the machine: its version, and whether it has code for the GPUs.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use rock_core::kfd::Gpu;
use rock_core::machine::{self, Machine};
use rock_core::tensile::{self, Status};
use rock_core::{audit, manifest};
use serde::Serialize;

use super::report::{Area, Finding, Verdict};
use super::{overrides, replace_install};

const RUNTIME: &str = "libamdhip64";
/// The libraries that hold kernels. The others compile theirs at run time.
const WITH_KERNELS: [&str; 4] = ["librocblas", "librocsolver", "librocsparse", "librocrand"];

#[derive(Serialize)]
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
}

/// What an install has for a target, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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
        findings.extend(install.check(machine, gpus));
    }
    installs
}

impl Install {
    fn read(machine: &Machine, found: &machine::Install) -> Option<Self> {
        let runtime = machine.library(found, RUNTIME);
        let libraries: Vec<_> =
            WITH_KERNELS.iter().filter_map(|stem| machine.library(found, stem)).collect();
        let identity = machine.canonical(runtime.iter().chain(&libraries).next()?).ok()?;
        let line = identity.ancestors().skip(2).take(2).find_map(|top| dist_line(machine, top));
        Some(Self {
            path: found.prefix.to_string_lossy().into_owned(),
            found_by: found.origin.into_iter().collect(),
            default: false,
            dist: line.is_some(),
            rocm_version: line.or_else(|| rocm_version(machine, &identity)),
            hip_version: runtime
                .as_ref()
                .and_then(|name| so_version(&identity).or(so_version(name))),
            code: BTreeMap::new(),
            has_runtime: runtime.is_some(),
            identity,
            libraries,
        })
    }

    /// Whether its runtime is of ROCm 7 or later.
    pub(super) fn is_after_6(&self) -> bool {
        let major = |version: &String| version.split('.').next()?.parse::<u32>().ok();
        let known = self.hip_version.iter().chain(&self.rocm_version).find_map(major);
        self.has_runtime && known.is_some_and(|major| major >= 7)
    }

    fn check(&mut self, machine: &Machine, gpus: &[Gpu]) -> Vec<Finding> {
        let mut results = Vec::new();
        let mut seen = Vec::new();
        for gpu in gpus {
            let (own, posing) = (gpu.target_name(), overrides::posing_as(machine, gpu));
            if seen.contains(&(own.clone(), posing.clone())) {
                continue;
            }
            seen.push((own.clone(), posing.clone()));
            let (mut code, mut text) = self.code_for(machine, &own);
            self.code.insert(own, code);
            if let Some(other) = posing.filter(|_| code == Code::Missing)
                && let (Code::Present, found) = self.code_for(machine, &other)
            {
                (code, text) = (Code::Present, format!("{found}, which the override selects"));
            }
            results.push((gpu, code, format!("{}: {text}", self.path)));
        }
        // A spare install, or an unserved integrated GPU beside a served card, stops no program.
        let is_fatal = self.default && results.iter().all(|(_, code, _)| *code == Code::Missing);
        let finding = |(gpu, code, text): (&Gpu, Code, String)| match code {
            Code::Present | Code::NotNeeded => Area::Installs.fine(text),
            Code::NotChecked => Area::Installs.problem(
                Verdict::NotChecked,
                text,
                "`rock verify` tries it on the GPU.",
            ),
            Code::Missing => {
                let verdict = if is_fatal { Verdict::Failed } else { Verdict::Warning };
                let mut remedy = replace_install(gpu);
                if text.contains(tensile::VARIABLE) {
                    remedy = format!("Unset {}, or complete that folder.", tensile::VARIABLE);
                } else if text.contains("Tensile files") {
                    remedy += " Or serve GEMM with rock's shim (`rock run --shim`).";
                }
                Area::Installs.problem(verdict, text, remedy)
            }
        };
        results.into_iter().map(finding).collect()
    }

    /// The worst that any of its libraries has for a target, and the words for it.
    fn code_for(&self, machine: &Machine, target: &str) -> (Code, String) {
        let results: Vec<_> =
            self.libraries.iter().map(|file| library_code(machine, file, target)).collect();
        let Some(worst) = results.iter().map(|(code, _)| *code).max() else {
            return (Code::NotNeeded, "HIP alone, which needs no code for a GPU".to_owned());
        };
        let texts = results.into_iter().filter(|(code, _)| *code == worst).map(|(_, text)| text);
        let texts: Vec<_> = texts.collect();
        match worst {
            Code::Present => (worst, format!("code for {target} in {}", texts.join(", "))),
            _ => (worst, texts.join("; ")),
        }
    }
}

fn library_code(machine: &Machine, library: &Path, target: &str) -> (Code, String) {
    let name = library.file_name().unwrap_or_default().to_string_lossy();
    let Ok(targets) = target.parse() else {
        return (Code::NotChecked, format!("{name}: rock cannot recognise code for {target}"));
    };
    let sample = || anyhow::Ok(audit::sample(&machine.locate(library)?, &targets)?);
    let own = match sample().as_ref().map(|report| report.findings().last()) {
        Err(error) => (Code::NotChecked, format!("{name}: {error}")),
        Ok(Some(it)) if it.verdict == audit::Verdict::Failed => {
            return (Code::Missing, format!("{name}: {}", it.message));
        }
        Ok(Some(it)) if it.verdict == audit::Verdict::NotChecked => {
            (Code::NotChecked, format!("{name}: {}", it.message))
        }
        Ok(_) => (Code::Present, name.to_string()),
    };
    match name.starts_with("librocblas").then(|| tensile::status_on(machine, library, target)) {
        Some(Ok(Status::Missing(missing))) => (Code::Missing, missing.to_string()),
        _ => own,
    }
}

fn dist_line(machine: &Machine, top: &Path) -> Option<String> {
    let manifest: serde_json::Value =
        serde_json::from_str(&machine.text(top.join(manifest::PATH)).ok()?).ok()?;
    Some(manifest.get("line")?.as_str()?.to_owned())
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
