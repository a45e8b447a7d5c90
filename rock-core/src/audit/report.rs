//! The result of an audit, and how it is printed.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::AuditError;
use crate::{Target, TargetSet};

/// Everything that an audit found. It prints as one line for each finding, then the remedies
/// and a summary.
#[derive(Clone, Debug)]
#[must_use = "a report may hold failures"]
pub struct Report {
    findings: Vec<Finding>,
    binaries: usize,
    targets: Option<TargetSet>,
}

/// One statement about one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// How it bears on the audit.
    pub verdict: Verdict,
    /// The check that made it.
    pub check: Check,
    /// The file, relative to the folder if a folder was audited.
    pub path: PathBuf,
    /// What was found. It is for people to read, and its wording may change.
    pub message: String,
    /// If a target's own code is what is missing: the sibling whose code a dist's runtime takes.
    pub sibling: Option<&'static Target>,
}

/// How a finding bears on the audit. Only [`Failed`](Self::Failed) fails it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Checked, and sound.
    #[serde(rename = "ok")]
    Passed,
    /// Neither known to be sound, nor known not to be.
    NotChecked,
    /// Usable, with a catch.
    Warning,
    /// Checked, and wrong.
    Failed,
}

/// A question that the audit asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Check {
    /// Does each library hold sound code for each target?
    DeviceCode,
    /// Are the kernels that a library keeps in files there, and sound?
    Tensile,
    /// Are any of those of a kind that miscomputes on gfx803?
    Gfx803,
    /// Does each file find the libraries that it needs?
    Closure,
    /// Do those libraries, and the system's, have the symbol versions that it needs?
    SymbolVersions,
    /// Does each link lead somewhere?
    Links,
    /// Is any program or library an empty file?
    EmptyFiles,
    /// Does any file name a folder of the machine that built it?
    BuildPaths,
    /// Are the files those that the manifest lists?
    Manifest,
    /// Was each component built with the patches that it needs?
    Patches,
    /// Does the shim take over every GEMM symbol?
    Shim,
    /// Is everything of one release series of ROCm?
    Line,
}

impl Check {
    pub(super) fn finds(self, verdict: Verdict, path: &Path, text: impl fmt::Display) -> Finding {
        let (path, message) = (path.to_owned(), text.to_string());
        Finding { verdict, check: self, path, message, sibling: None }
    }

    pub(super) fn passed(self, path: &Path, message: impl fmt::Display) -> Finding {
        self.finds(Verdict::Passed, path, message)
    }

    pub(super) fn not_checked(self, path: &Path, message: impl fmt::Display) -> Finding {
        self.finds(Verdict::NotChecked, path, message)
    }

    pub(super) fn warning(self, path: &Path, message: impl fmt::Display) -> Finding {
        self.finds(Verdict::Warning, path, message)
    }

    pub(super) fn failed(self, path: &Path, message: impl fmt::Display) -> Finding {
        self.finds(Verdict::Failed, path, message)
    }
}

impl Report {
    pub(super) fn new(
        mut findings: Vec<Finding>,
        binaries: usize,
        targets: Option<&TargetSet>,
    ) -> Self {
        // The worst come last, where a terminal leaves them in view.
        findings.sort_by(|a, b| (a.verdict, &a.path).cmp(&(b.verdict, &b.path)));
        findings.dedup();
        Self { findings, binaries, targets: targets.cloned() }
    }

    /// For files that come without a runtime, and so may run on a dist's.
    pub(super) fn allow_siblings(mut self) -> Self {
        let served = self.findings.iter_mut().filter(|finding| finding.sibling.is_some());
        served.for_each(|finding| finding.verdict = Verdict::Warning);
        Self::new(self.findings, self.binaries, self.targets.as_ref())
    }

    /// Whether nothing failed.
    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
    }

    /// The targets that were asked for, or else the manifest's.
    pub fn targets(&self) -> Option<&TargetSet> {
        self.targets.as_ref()
    }

    /// How many libraries and programs were read.
    pub fn binaries(&self) -> usize {
        self.binaries
    }

    /// Every finding, by verdict and then by path.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The findings that fail the audit.
    pub fn failures(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.verdict == Verdict::Failed)
    }

    /// The report if it passed, else [`AuditError::Failed`].
    pub fn into_result(self) -> Result<Self, AuditError> {
        if self.passed() { Ok(self) } else { Err(AuditError::Failed(self)) }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in &self.findings {
            writeln!(f, "{:<12} {finding}", finding.verdict)?;
        }
        let mut remedies = Vec::new();
        for remedy in self.findings.iter().rev().filter_map(|it| it.remedy(self.targets())) {
            if !remedies.contains(&remedy) {
                writeln!(f, "{:<12} {remedy}", "remedy")?;
                remedies.push(remedy);
            }
        }
        let outcome = if self.passed() { "passed" } else { "failed" };
        write!(f, "audit {outcome}: {}", counted(self.binaries, "binary", "binaries"))?;
        match &self.targets {
            Some(targets) => write!(f, " for {targets}")?,
            None => write!(f, " for no target in particular")?,
        }
        for (verdict, one, many) in [
            (Verdict::Failed, "failure", "failures"),
            (Verdict::Warning, "warning", "warnings"),
            (Verdict::NotChecked, "not checked", "not checked"),
        ] {
            let count = self.findings.iter().filter(|finding| finding.verdict == verdict).count();
            if count > 0 {
                write!(f, "; {}", counted(count, one, many))?;
            }
        }
        writeln!(f)
    }
}

/// The path and the message, on one line whatever the audited files hold.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = format!("{}: {}", self.path.display(), self.message);
        f.write_str(&line.replace(char::is_control, "\u{fffd}"))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "ok",
            Self::NotChecked => "not checked",
            Self::Warning => "warning",
            Self::Failed => "FAILED",
        })
    }
}

pub(super) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The first item, and a count of the others: `a`, `a and 2 others`.
pub(super) fn first_and_others(items: &[impl fmt::Display]) -> Option<String> {
    Some(match items.split_first()? {
        (first, []) => first.to_string(),
        (first, others) => format!("{first} and {}", counted(others.len(), "other", "others")),
    })
}

pub(super) fn joined(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
