//! Runs the cases of a GoogleTest program, so that no crash, hang or fault spreads to other cases.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Passed,
    Failed,
    Skipped,
}

#[derive(Debug)]
pub(super) struct Case {
    pub(super) name: String,
    pub(super) verdict: Verdict,
    /// What it printed, and how the program ended if it did so during the case.
    pub(super) output: String,
}

pub(super) struct Program<'a> {
    pub(super) command: &'a (dyn Fn() -> Command + Sync),
    /// How long it may be silent before it is taken to hang.
    pub(super) patience: Duration,
}

impl Program<'_> {
    /// The names of the cases that a filter matches.
    pub(super) fn list(&self, filter: &str) -> Result<Vec<String>> {
        Ok(self.describe(filter)?.iter().map(|line| name(line).to_owned()).collect())
    }

    /// The same, each followed by what the listing says of its parameters.
    pub(super) fn describe(&self, filter: &str) -> Result<Vec<String>> {
        let (output, ending) = self.execute(filter, &["--gtest_list_tests"])?;
        ensure!(
            ending.is_none(),
            "cannot list the cases: {}\n{output}",
            ending.unwrap_or_default()
        );
        let (mut suite, mut names) = (None, Vec::new());
        for line in output.lines() {
            match line.strip_prefix("  ") {
                Some(case) => names.extend(suite.map(|suite| format!("{suite}{case}"))),
                None => {
                    suite =
                        Some(name(line)).filter(|line| line.ends_with('.') && !line.contains(' '))
                }
            }
        }
        Ok(names)
    }

    /// Gives each named case a verdict. A failure counts only if it is the first of its process:
    /// after a fault, a device fails every case.
    pub(super) fn run(&self, names: &[String]) -> Result<Vec<Case>> {
        let (mut batches, mut cases) = (vec![names.to_vec()], Vec::new());
        while let Some(mut batch) = batches.pop() {
            let (output, ending) = self.execute(&batch.join(":"), &[])?;
            let mut started = parse(&output, ending.as_deref());
            started.retain(|case| batch.contains(&case.name));
            let why = ending.as_deref().unwrap_or("it ran no case");
            ensure!(!started.is_empty(), "the tests did not start: {why}\n{output}");
            batch.retain(|name| started.iter().all(|case| case.name != *name));
            batches.extend((!batch.is_empty()).then_some(batch));

            let mut is_sound = true;
            for case in started {
                if is_sound || case.verdict == Verdict::Passed {
                    is_sound &= case.verdict != Verdict::Failed;
                    cases.push(case);
                } else {
                    batches.push(vec![case.name]);
                }
            }
        }
        Ok(cases)
    }

    /// Returns all that the program printed and, unless it succeeded, how it ended.
    fn execute(&self, filter: &str, arguments: &[&str]) -> Result<(String, Option<String>)> {
        let (reader, writer) = io::pipe()?;
        let mut command = (self.command)();
        command.arg(format!("--gtest_filter={filter}")).arg("--gtest_color=no").args(arguments);
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let mut child = command.spawn().context("cannot start the tests")?;
        // It holds the pipe's other end, which must close for the reading to end.
        drop(command);
        let (sender, lines) = mpsc::channel();
        let mut reader = BufReader::new(reader).split(b'\n').map_while(io::Result::ok);
        thread::spawn(move || reader.try_for_each(|line| sender.send(line)));

        let mut output = String::new();
        let silence = loop {
            match lines.recv_timeout(self.patience) {
                Ok(line) => output.extend([&String::from_utf8_lossy(&line), "\n"]),
                Err(silence) => break silence,
            }
        };
        if silence == RecvTimeoutError::Timeout {
            child.kill().and_then(|()| child.wait())?;
            return Ok((output, Some(format!("it was silent for {:?}", self.patience))));
        }
        let status = child.wait()?;
        Ok((output, (!status.success()).then(|| status.to_string())))
    }
}

/// A line of a listing, without its comment.
pub(super) fn name(line: &str) -> &str {
    line.split("  #").next().unwrap_or(line)
}

/// The cases that began, in order. One that never ended has failed.
fn parse(output: &str, ending: Option<&str>) -> Vec<Case> {
    let marks = BTreeMap::from([
        ("[       OK ] ", Verdict::Passed),
        ("[  FAILED  ] ", Verdict::Failed),
        ("[  SKIPPED ] ", Verdict::Skipped),
    ]);
    let (mut cases, mut open) = (Vec::new(), None::<Case>);
    for line in output.lines() {
        if let Some((_, name)) = line.split_once("[ RUN      ] ") {
            let case = Case { name: name.into(), verdict: Verdict::Failed, output: String::new() };
            cases.extend(open.replace(case));
        } else if let Some(case) = &mut open {
            match marks.iter().find(|(mark, _)| line.contains(&format!("{mark}{}", case.name))) {
                Some((_, &verdict)) => cases.extend(open.take().map(|it| Case { verdict, ..it })),
                None => case.output.extend([line, "\n"]),
            }
        }
    }
    if let Some(mut case) = open {
        case.output +=
            &format!("the program ended during this case: {}\n", ending.unwrap_or("exit 0"));
        cases.push(case);
    }
    cases
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Acts as its cases are named. After `fault`, every case of the process fails.
    const IMITATION: &str = r#"
        [ "$3" = --gtest_list_tests ] && exec printf 'Device 0.\n  banner\n_/a.\n  b/0  # N = 1\n  c\n'
        for name in $(echo "${1#*=}" | tr : ' '); do
            echo "[ RUN      ] $name"
            case $broken$name in
                pass*) echo "[       OK ] $name (1 ms)" ;;
                skip) echo "too few GPUs"; echo "[  SKIPPED ] $name (0 ms)" ;;
                crash) kill -SEGV $$ ;;
                quit) exit 0 ;;
                hang) exec sleep 600 ;;
                *) broken=yes; echo "[  FAILED  ] $name, where N = 1" ;;
            esac
        done
        echo "[  FAILED  ] pass1, in the summary"
    "#;

    fn with_script<T>(script: &str, seconds: u64, body: impl Fn(&Program<'_>) -> T) -> T {
        let command = || {
            let mut sh = Command::new("sh");
            sh.args(["-c", script, "sh"]);
            sh
        };
        body(&Program { command: &command, patience: Duration::from_secs(seconds) })
    }

    fn run(names: &str, seconds: u64) -> Vec<Case> {
        let names: Vec<_> = names.split(' ').map(String::from).collect();
        let mut cases = with_script(IMITATION, seconds, |program| program.run(&names).unwrap());
        cases.sort_by_key(|case| names.iter().position(|name| *name == case.name));
        cases
    }

    #[test]
    fn a_listing_gives_full_names_and_ignores_banners() {
        assert_eq!(with_script(IMITATION, 60, |it| it.list("*").unwrap()), ["_/a.b/0", "_/a.c"]);
    }

    #[test]
    fn a_crash_an_exit_or_a_fault_fails_only_its_own_case() {
        use Verdict::{Failed, Passed, Skipped};
        let cases = run("pass1 crash pass2 quit fault pass3 skip wrong", 60);
        let verdicts: Vec<_> = cases.iter().map(|case| case.verdict).collect();
        assert_eq!(verdicts, [Passed, Failed, Passed, Failed, Failed, Passed, Skipped, Failed]);
        assert!(cases[1].output.contains("SIGSEGV"), "{cases:?}");
        assert_eq!(cases[6].output, "too few GPUs\n");
    }

    #[test]
    fn a_hang_is_ended_and_fails() {
        let cases = run("hang", 2);
        assert!(cases[0].verdict == Verdict::Failed && cases[0].output.contains("silent"));
    }

    #[test]
    fn a_program_that_cannot_start_is_an_error_with_its_output() {
        let script = "echo cannot open libx >&2; exit 127";
        let errors =
            with_script(script, 60, |it| [it.list("*").err(), it.run(&["a".into()]).err()]);
        assert!(
            errors.iter().all(|it| format!("{it:?}").contains("cannot open libx")),
            "{errors:?}"
        );
    }
}
