//! The table of checks. Its rows are printed as they come, so a hang or a crash shows where it was.

use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow};
use rock_hip::{Device, ErrorKind};
use serde::Serialize;

use crate::Suite;
use crate::culprit::Diagnosis;

/// The version of the JSON. Fields, suites and checks may be added without raising it.
const FORMAT: u32 = 1;
/// The name of the one row of a suite that could not start.
pub(crate) const WHOLE_SUITE: &str = "all";

/// Every check of a run, and the diagnosis.
#[derive(Debug, Serialize)]
pub struct Report {
    format: u32,
    passed: bool,
    device: Option<String>,
    target: Option<String>,
    checks: Vec<Check>,
    pub(crate) diagnosis: Vec<Diagnosis>,
    #[serde(skip)]
    state: State,
}

#[derive(Debug)]
struct State {
    show: fn(&str) -> Result<()>,
    device: Option<Device>,
    suite: Suite,
    /// The device has stopped working, so nothing more can be learnt.
    has_faulted: bool,
    lacked_memory: bool,
    /// The first failure to print.
    printed: Result<()>,
}

#[derive(Debug, Serialize)]
struct Check {
    suite: Suite,
    name: String,
    verdict: Verdict,
    /// JSON has no infinity, so a result that is no number has `null` here, and a note.
    error: Option<f64>,
    limit: Option<f64>,
    note: Option<String>,
    /// Whether it failed before anything was computed.
    #[serde(skip)]
    is_hindered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    NotRun,
    Passed,
    Failed,
}

/// The reason why a check does not apply here, which is no failure.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Unavailable(pub(crate) String);

/// The reason why a library that is there cannot serve the device.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Unusable(pub(crate) String);

impl Report {
    pub(crate) fn new(show: fn(&str) -> Result<()>) -> Self {
        let state = State {
            show,
            device: None,
            suite: Suite::Memory,
            has_faulted: false,
            lacked_memory: false,
            printed: Ok(()),
        };
        let (checks, diagnosis) = (Vec::new(), Vec::new());
        Self { format: FORMAT, passed: false, device: None, target: None, checks, diagnosis, state }
    }

    pub(crate) fn start(&mut self, device: Device) {
        (self.device, self.target) =
            (Some(device.name().to_owned()), Some(device.arch().to_string()));
        self.state.device = Some(device);
        self.print(format!("{device}\n\n{}", row(["SUITE", "CHECK", "ERROR", "LIMIT", "RESULT"])));
    }

    /// Runs a suite. One that cannot start has a single row, which says why.
    pub(crate) fn suite(&mut self, suite: Suite, run: impl FnOnce(&mut Self) -> Result<()>) {
        self.state.suite = suite;
        let started = match self.state.has_faulted {
            true => Err(Unavailable("the device has faulted".to_owned()).into()),
            false => run(self),
        };
        if let Err(error) = started {
            self.record(WHOLE_SUITE.to_owned(), None, Err(error));
        }
    }

    /// `measure` returns an error, which passes if it is at most `limit`.
    pub(crate) fn check(
        &mut self,
        name: String,
        limit: f64,
        measure: &mut dyn FnMut() -> Result<f64>,
    ) {
        if !self.state.has_faulted {
            // The libraries trust the indices that a device returns, and this device may be faulty.
            let measured = panic::catch_unwind(AssertUnwindSafe(measure));
            let stopped = |_| Err(anyhow!("the check panicked on what the device returned"));
            self.record(name, Some(limit), measured.unwrap_or_else(stopped));
        }
    }

    /// The suites that failed before they computed anything.
    pub(crate) fn hindered(&self) -> Vec<Suite> {
        let mut suites: Vec<_> =
            self.checks.iter().filter(|it| it.is_hindered).map(|it| it.suite).collect();
        suites.dedup();
        suites
    }

    /// The worst that a suite's arithmetic came to.
    pub(crate) fn verdict(&self, suite: Suite) -> Verdict {
        let own = self.checks.iter().filter(|check| check.suite == suite && !check.is_hindered);
        own.map(|check| check.verdict).max().unwrap_or(Verdict::NotRun)
    }

    /// The names of a suite's checks that computed wrongly.
    pub(crate) fn failures(&self, suite: Suite) -> impl Iterator<Item = &str> {
        let failed = move |check: &&Check| check.suite == suite && check.verdict == Verdict::Failed;
        self.checks
            .iter()
            .filter(failed)
            .filter(|check| !check.is_hindered)
            .map(|check| &*check.name)
    }

    pub(crate) fn lacked_memory(&self) -> bool {
        self.state.lacked_memory
    }

    fn record(&mut self, name: String, limit: Option<f64>, measured: Result<f64>) {
        let mut is_hindered = false;
        let (verdict, error, note) = match measured {
            Ok(error) if Some(error) <= limit && error.is_finite() => {
                (Verdict::Passed, Some(error), None)
            }
            Ok(error) if error.is_finite() => (Verdict::Failed, Some(error), None),
            Ok(_) => {
                (Verdict::Failed, None, Some("the result holds a NaN or an infinity".to_owned()))
            }
            Err(error) if let Some(kind) = hindrance(&error) => {
                let lacks_memory = kind == ErrorKind::OutOfMemory;
                // MIOpen need not have every operation.
                let is_optional = self.state.suite == Suite::Miopen
                    && error.downcast_ref().map(rock_miopen::Error::kind)
                        == Some(rock_miopen::ErrorKind::Unsupported);
                self.state.lacked_memory |= lacks_memory;
                is_hindered = !(lacks_memory || is_optional || error.is::<Unavailable>());
                let verdict = if is_hindered { Verdict::Failed } else { Verdict::NotRun };
                (verdict, None, Some(error.to_string()))
            }
            Err(error) => {
                self.state.has_faulted =
                    self.state.device.is_some_and(|it| it.synchronize().is_err());
                (Verdict::Failed, None, Some(error.to_string()))
            }
        };
        let number = |number: Option<f64>| match number {
            None => "-".to_owned(),
            Some(0.0) => "0".to_owned(),
            Some(number) => format!("{number:.1e}"),
        };
        let word = ["not run", "ok", "FAILED"][verdict as usize];
        let suite = self.state.suite;
        let mut text = row([&suite.name(), &name, &number(error), &number(limit), word]);
        match &note {
            Some(_)
                if self.checks.iter().any(|it| it.note == note)
                    && (is_hindered || verdict == Verdict::NotRun) =>
            {
                text += "         for the reason above\n";
            }
            _ => text
                .extend(note.iter().flat_map(|it| it.lines()).map(|it| format!("         {it}\n"))),
        }
        self.print(text);
        self.checks.push(Check { suite, name, verdict, error, limit, note, is_hindered });
    }

    fn print(&mut self, text: String) {
        if self.state.printed.is_ok() {
            self.state.printed = (self.state.show)(&text);
        }
    }

    /// A run passes if something ran and there is nothing to diagnose.
    pub(crate) fn finish(mut self) -> Result<Self> {
        let count = |verdict| self.checks.iter().filter(|check| check.verdict == verdict).count();
        let [passed, failed, not_run] =
            [Verdict::Passed, Verdict::Failed, Verdict::NotRun].map(count);
        self.passed = failed == 0 && passed > 0 && self.diagnosis.is_empty();
        let gap = if self.checks.is_empty() { "" } else { "\n" };
        let diagnosis: String = self.diagnosis.iter().map(|it| format!("{it}\n\n")).collect();
        let outcome = if self.passed { "passed" } else { "failed" };
        self.print(format!(
            "{gap}{diagnosis}verify {outcome}: {passed} ok, {failed} failed, {not_run} not run\n"
        ));
        std::mem::replace(&mut self.state.printed, Ok(())).map(|()| self)
    }

    /// Whether something ran, and nothing failed.
    pub fn passed(&self) -> bool {
        self.passed
    }
}

fn row([suite, name, error, limit, result]: [&str; 5]) -> String {
    format!("{suite:<7}  {name:<40}  {error:>7}  {limit:>7}  {result}\n")
}

/// Why a check could not run, if the error says nothing about the device's arithmetic.
fn hindrance(error: &anyhow::Error) -> Option<ErrorKind> {
    use ErrorKind::{Compile, NotInstalled, OutOfMemory, UnknownTarget, Unsupported};

    let kind = match error.downcast_ref().map(rock_hip::Error::kind) {
        _ if error.is::<Unavailable>() || error.is::<Unusable>() => NotInstalled,
        Some(Unsupported) => NotInstalled,
        kind => kind?,
    };
    matches!(kind, Compile | NotInstalled | UnknownTarget | OutOfMemory).then_some(kind)
}
