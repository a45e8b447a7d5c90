//! A seeded sample of ggml's `test-backend-ops`, which compares each operation with the CPU's.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::machine::Machine;
use super::packages::Packages;
use crate::gtest::{Case, Verdict};
use crate::process::finish;
use crate::{BATCH, PATIENCE};

const PROGRAM: &str = "usr/libexec/x86_64-linux-gnu/ggml/test-backend-ops";
const DEVICE: &str = "ROCm0";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ops {
    seed: u64,
}

/// A line of the program's listing.
#[derive(Deserialize)]
struct Listed {
    op_name: String,
    op_params: String,
    supported: u8,
}

impl Ops {
    pub(super) fn run(&self, machine: &Machine<'_>, packages: &Packages) -> Result<Vec<Case>> {
        let chosen = |case: &str| machine.chosen(&format!("ops.{case}"));
        // A machine none of whose cases is chosen is not started.
        if list(packages.on_cpu(PROGRAM)?, "CPU")?.iter().all(|case| chosen(case).is_none()) {
            return Ok(Vec::new());
        }
        let mut names = match list(packages.on(machine, PROGRAM)?, DEVICE) {
            Ok(names) => names,
            Err(error) => {
                let name = format!("{}.ops", machine.name());
                return Ok(vec![Case {
                    name,
                    verdict: Verdict::Failed,
                    output: format!("{error:#}"),
                }]);
            }
        };
        names.retain(|case| chosen(case).is_some());
        let names = sample(&names, self.seed, machine.session.arguments.sample);

        let mut cases = Vec::new();
        for batch in names.chunks(BATCH) {
            machine.step(&format!(
                "{}.ops, {} of {} cases",
                machine.name(),
                cases.len(),
                names.len()
            ));
            cases.extend(judge(&|| packages.on(machine, PROGRAM), batch)?);
        }
        cases.iter_mut().for_each(|case| case.name = chosen(&case.name).unwrap_or_default());
        Ok(cases)
    }
}

/// The cases that `device` supports, each as `OPERATION(parameters)`, in the order that they run.
fn list(mut command: Command, device: &str) -> Result<Vec<String>> {
    let run = finish(command.args(["support", "--output", "csv", "-b", device]), PATIENCE)?;
    ensure!(run.succeeded(), "cannot list the cases:\n{run}");
    let (mut names, mut seen) = (Vec::new(), BTreeSet::new());
    for listed in csv::Reader::from_reader(run.stdout.as_bytes()).deserialize() {
        let Listed { op_name, op_params, supported } = listed.context("cannot read the cases")?;
        let name = format!("{op_name}({op_params})");
        names.extend((supported == 1 && seen.insert(name.clone())).then_some(name));
    }
    ensure!(!names.is_empty(), "ggml has no device {device}:\n{run}");
    Ok(names)
}

/// Takes `each` cases of every operation, or else the square root of their number. They come from
/// its smaller half, since the largest take the emulator hours.
fn sample(names: &[String], seed: u64, each: Option<NonZeroUsize>) -> Vec<&str> {
    let mut operations = BTreeMap::<_, Vec<_>>::new();
    for name in names {
        operations.entry(name.split('(').next()).or_default().push(name);
    }
    let mut taken = BTreeSet::new();
    for mut cases in operations.into_values() {
        cases.sort_by(|a, b| size(a).total_cmp(&size(b)));
        cases.truncate(cases.len().div_ceil(2));
        // Unlike a shuffle, a hash keeps most of the sample when a device lacks a few cases.
        cases.sort_by_cached_key(|name| md5::compute(format!("{seed} {name}")).0);
        let count = each.map_or(cases.len().isqrt(), NonZeroUsize::get);
        taken.extend(cases.into_iter().take(count));
    }
    names.iter().filter(|name| taken.contains(name)).map(String::as_str).collect()
}

/// The product of a case's positive integers, which ranks the cases of one operation by their work.
fn size(case: &str) -> f64 {
    let integers = case.split(['=', ',', '[', ']', ')']).filter_map(|it| it.parse::<u64>().ok());
    integers.map(|integer| integer.max(1) as f64).product()
}

/// Runs the cases in one process, and again in smaller groups where that leaves a doubt. A crash
/// names no case, and after a fault a device fails every case, so one fails only when run alone.
fn judge(command: &dyn Fn() -> Result<Command>, names: &[&str]) -> Result<Vec<Case>> {
    let run = finish(command()?.args(["test", "-b", DEVICE, "-o", &names.join(",")]), PATIENCE)?;
    let case = |name: &str, verdict, output| Case { name: name.to_owned(), verdict, output };
    let (mut passed, mut others): (Vec<&str>, Vec<&str>) =
        names.iter().partition(|name| verdict(&run.stdout, name) == Verdict::Passed);
    if others.is_empty() && !run.succeeded() {
        // One of them has broken the program's exit.
        others = std::mem::take(&mut passed);
    }
    let mut cases: Vec<_> =
        passed.iter().map(|it| case(it, Verdict::Passed, String::new())).collect();
    match (names, &others[..]) {
        (_, []) => {}
        ([name], _) if run.succeeded() && verdict(&run.stdout, name) == Verdict::Skipped => {
            cases.push(case(name, Verdict::Skipped, "ggml does not support a part of it".into()));
        }
        ([name], _) => cases.push(case(name, Verdict::Failed, run.to_string())),
        _ => {
            let (first, rest) = others.split_at(others.len().div_ceil(2));
            for group in [first, rest].into_iter().filter(|group| !group.is_empty()) {
                cases.extend(judge(command, group)?);
            }
        }
    }
    Ok(cases)
}

/// What the program said of a case. It runs some more than once.
fn verdict(output: &str, name: &str) -> Verdict {
    let label = format!("  {name}: ");
    let results: Vec<_> =
        output.lines().filter_map(|line| Some(line.split_once(&label)?.1)).collect();
    let all = |word| !results.is_empty() && results.iter().all(|result| result.contains(word));
    match (all("OK"), all("not supported")) {
        (true, _) => Verdict::Passed,
        (_, true) => Verdict::Skipped,
        _ => Verdict::Failed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Acts as its cases are named. After `fault`, every case of the process fails.
    const IMITATION: &str = r#"
        for name in $(echo "$5" | tr , ' '); do
            case $broken$name in
                pass*) echo "  $name: OK" ;;
                skip) echo "  $name: not supported [ROCm0]" ;;
                crash) kill -SEGV $$ ;;
                silent) ;;
                exit) echo "  $name: OK"; status=134 ;;
                *) broken=yes status=1; echo "[ADD] ERR = 1 > 0.1   $name: FAIL" ;;
            esac
        done
        exit ${status:-0}
    "#;

    fn not_passed(names: &str) -> Vec<(String, Verdict)> {
        let command = || {
            let mut sh = Command::new("sh");
            sh.args(["-c", IMITATION, "sh"]);
            Ok(sh)
        };
        let names: Vec<_> = names.split(' ').collect();
        let cases = judge(&command, &names).unwrap();
        assert_eq!(cases.len(), names.len());
        let others = cases.into_iter().filter(|case| case.verdict != Verdict::Passed);
        others.map(|case| (case.name, case.verdict)).collect()
    }

    #[test]
    fn a_crash_a_fault_or_a_bad_exit_fails_only_its_own_case() {
        for culprit in ["crash", "fault", "silent", "exit"] {
            let found = not_passed(&format!("pass1 {culprit} pass2"));
            assert_eq!(found, [(culprit.to_owned(), Verdict::Failed)]);
        }
        assert_eq!(not_passed("pass skip"), [("skip".to_owned(), Verdict::Skipped)]);
    }

    #[test]
    fn the_seed_chooses_among_the_smaller_cases_of_every_operation() {
        let cases =
            |op: &'static str, count| (1..=count).map(move |n| format!("{op}(t=f16,ne=[{n},0,2])"));
        let names: Vec<_> = cases("ADD", 200).rev().chain(cases("SUM", 1)).collect();
        let taken = sample(&names, 1, None);
        assert_eq!((taken.len(), taken[10]), (11, "SUM(t=f16,ne=[1,0,2])"));
        assert!(taken.iter().all(|name| size(name) <= 200.0), "{taken:?}");
        assert_ne!(taken, sample(&names, 2, None));
        assert_eq!(sample(&names, 1, NonZeroUsize::new(3)).len(), 4);
    }
}
