//! The tally of a conformance run, and the log of each suite's cases.

use std::fmt::Write as _;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::gtest::{Case, Verdict};

#[derive(Default)]
pub(super) struct Report {
    /// A line for each case that did not pass, for each entry point, and for what a case wants shown.
    pub(super) text: String,
    pub(super) passed: usize,
    pub(super) failed: usize,
    pub(super) skipped: usize,
}

impl Report {
    pub(super) fn add(&mut self, title: &str, cases: &[Case], log_file: &Path) -> Result<()> {
        let mut log = String::new();
        for Case { name, verdict, output } in cases {
            write!(log, "{verdict:?}: {name}\n{output}")?;
            log.extend((!log.ends_with('\n')).then_some('\n'));
            for line in output.lines().filter_map(|line| line.split_once("shown: ")) {
                writeln!(self.text, "{title}: {}", line.1)?;
            }
            match verdict {
                Verdict::Passed => self.passed += 1,
                Verdict::Failed => {
                    self.failed += 1;
                    writeln!(self.text, "failed, {title}: {name}")?;
                }
                Verdict::Skipped => {
                    self.skipped += 1;
                    let reason = output.lines().rfind(|line| !line.trim().is_empty());
                    let reason = reason.unwrap_or("upstream's test gave no reason");
                    writeln!(self.text, "skipped, {title}: {name}: {reason}")?;
                }
            }
        }
        fs::write(log_file, log).with_context(|| format!("cannot write {}", log_file.display()))
    }

    /// An entry point that wrote nothing to the log was not there. Only bad arguments leave none served.
    pub(super) fn add_served(&mut self, title: &str, cases: &[Case], served: usize) -> Result<()> {
        let answered = cases.iter().any(|case| case.output.contains(", nothing launched"));
        ensure!(
            served > 0 || answered || cases.is_empty(),
            "{title}: no call reached rock's GEMM; either the cases make none, or the dist lacks that entry point"
        );
        let cases = cases.len();
        Ok(writeln!(self.text, "{title}: rock's kernel served {served} calls in {cases} cases")?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_case_that_did_not_pass_is_listed_and_a_skipped_one_with_its_reason() {
        let case =
            |name: &str, verdict| Case { name: name.into(), verdict, output: "why\n".into() };
        let cases =
            [case("a", Verdict::Passed), case("b", Verdict::Failed), case("c", Verdict::Skipped)];
        let (mut report, log) = (Report::default(), tempfile::NamedTempFile::new().unwrap());
        report.add("blas", &cases, log.path()).unwrap();
        assert_eq!(report.text, "failed, blas: b\nskipped, blas: c: why\n");
        assert_eq!([report.passed, report.failed, report.skipped], [1; 3]);
        assert!(fs::read_to_string(&log).unwrap().contains("Failed: b\nwhy\n"));
        let output = "test d ... shown: loaded it\nok\n".into();
        report.add("miopen", &[Case { output, ..case("d", Verdict::Passed) }], log.path()).unwrap();
        assert!(report.text.ends_with("why\nmiopen: loaded it\n"), "{}", report.text);
    }
}
