//! `rock audit`: whether a dist, a ROCm tree or a library holds what it should.

use std::borrow::Cow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rock_core::TargetSet;
use rock_core::audit::{self, Check, Report, Verdict};
use serde::Serialize;

use rock_dist::terminal;

/// The version of the JSON. Fields and checks may be added without raising it.
const FORMAT: u32 = 1;

/// Check the device code and needed libraries of a dist, a ROCm tree or one library
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A dist, any folder of ROCm, or one library or code object
    path: PathBuf,

    /// The targets that it must have code for; may be repeated [default: the manifest's]
    #[arg(long, value_name = "SPEC")]
    gfx: Vec<String>,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Json<'a> {
    format: u32,
    passed: bool,
    targets: Vec<String>,
    binaries: usize,
    findings: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    verdict: Verdict,
    check: Check,
    path: Cow<'a, str>,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<String>,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let spec = (!args.gfx.is_empty()).then(|| args.gfx.join(" "));
    let targets = spec.as_deref().map(TargetSet::resolve).transpose()?;
    let report = audit::check(&args.path, targets.as_ref())?;
    if args.json {
        terminal::print_json(&json(&report))?;
    } else {
        terminal::print(&report)?;
    }
    Ok(if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn json(report: &Report) -> Json<'_> {
    let findings = report.findings().iter().map(|finding| JsonFinding {
        verdict: finding.verdict,
        check: finding.check,
        path: finding.path.to_string_lossy(),
        message: &finding.message,
        remedy: finding.remedy(report.targets()),
    });
    Json {
        format: FORMAT,
        passed: report.passed(),
        targets: report.targets().into_iter().flatten().map(ToString::to_string).collect(),
        binaries: report.binaries(),
        findings: findings.collect(),
    }
}
