//! A `conformance.toml` that lists this workspace's own tests, for a component that CI does not build.

use std::collections::BTreeSet;
use std::fs;
use std::io::BufReader;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{iter, thread};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use serde::Deserialize;

use super::borrowed::Borrowed;
use super::gtest::{Case, Verdict};
use super::process;
use rock_dist::workspace::Workspace;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct OwnSuite {
    /// Other components that the tests need in the dist.
    #[serde(default)]
    pub(super) with: Vec<String>,
    /// Debian's build of the library, if that takes the place of ours.
    pub(super) borrowed: Option<Borrowed>,
    tests: Vec<Tests>,
    #[serde(default)]
    only_on: Vec<OnlyOn>,
}

/// Cases that the library serves only on some targets. On any other, the first of those is emulated.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OnlyOn {
    /// A GoogleTest filter.
    cases: String,
    targets: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tests {
    package: String,
    /// The ignored tests whose paths hold this text are run. A line that one prints after `shown: `
    /// goes into the report.
    filter: String,
}

/// One test of one of Cargo's test programs.
pub(super) struct Test {
    package: String,
    pub(super) program: PathBuf,
    path: String,
}

impl OwnSuite {
    /// Every ignored test of one package that needs a dist, a device or a library.
    pub(super) fn of_package(package: &str) -> Self {
        Self::of_packages(&[package.to_owned()], "with_")
    }

    /// The ignored tests of these packages whose paths hold `filter`.
    pub(super) fn of_packages(packages: &[String], filter: &str) -> Self {
        let tests = |package: &String| Tests { package: package.clone(), filter: filter.into() };
        let tests = packages.iter().map(tests).collect();
        Self { with: Vec::new(), borrowed: None, tests, only_on: Vec::new() }
    }

    /// `None` if the file describes one of upstream's programs instead.
    pub(super) fn load(file: &Path) -> Result<Option<Self>> {
        let read = || {
            let mut table: toml::Table = fs::read_to_string(file)?.parse()?;
            table.remove("upstream");
            anyhow::Ok(table.contains_key("tests").then(|| table.try_into()).transpose()?)
        };
        read().with_context(|| format!("cannot read {}", file.display()))
    }

    /// The target to emulate for `test` in place of `asked`, if it needs another.
    pub(super) fn other_target(&self, test: &Test, asked: &str) -> Option<&str> {
        let rule = self.only_on.iter().find(|rule| is_chosen(&rule.cases, &test.name()))?;
        let is_served = rule.targets.iter().any(|target| target == asked);
        rule.targets.first().filter(|_| !is_served).map(String::as_str)
    }

    /// Compiles the tests, and lists those that a GoogleTest filter matches.
    pub(super) fn list(&self, workspace: &Workspace, wanted: &str) -> Result<Vec<Test>> {
        let mut cargo = workspace.cargo();
        cargo.args(["test", "--no-run", "--message-format=json-render-diagnostics"]);
        cargo.args(self.tests.iter().map(|tests| format!("--package={}", tests.package)));
        let output = cargo.stderr(Stdio::inherit()).output().context("cannot start cargo")?;
        ensure!(output.status.success(), "the tests do not compile");

        let (mut all, mut used) = (Vec::new(), BTreeSet::new());
        for message in Message::parse_stream(BufReader::new(&output.stdout[..])) {
            let Message::CompilerArtifact(artifact) = message? else { continue };
            let Some(program) = artifact.executable.filter(|_| artifact.profile.test) else {
                continue;
            };
            let manifest: toml::Table = fs::read_to_string(&artifact.manifest_path)?.parse()?;
            let package = manifest["package"]["name"].as_str();
            for tests in self.tests.iter().filter(|tests| Some(&*tests.package) == package) {
                let listed = Command::new(&program)
                    .args(["--ignored", "--list", &tests.filter])
                    .output()
                    .with_context(|| format!("cannot start {program}"))?;
                for path in String::from_utf8_lossy(&listed.stdout).lines() {
                    let Some(path) = path.strip_suffix(": test") else { continue };
                    let (package, program) = (tests.package.clone(), program.clone().into());
                    all.push(Test { package, program, path: path.to_owned() });
                    used.insert(&tests.package);
                }
            }
        }
        for Tests { package, filter } in &self.tests {
            ensure!(used.contains(package), "{package} has no ignored test with `{filter}`");
        }
        all.retain(|test| is_chosen(wanted, &test.name()));
        all.sort_by_key(Test::name);
        Ok(all)
    }
}

impl Test {
    /// Whether it is in its package's test target of this name.
    pub(super) fn is_of_target(&self, name: &str) -> bool {
        let file = self.program.file_name().unwrap_or_default().to_string_lossy();
        file.rsplit_once('-').is_some_and(|(target, _hash)| target == name)
    }

    /// The same test, in a copy of its program.
    pub(super) fn with_program(&self, program: PathBuf) -> Self {
        Self { package: self.package.clone(), program, path: self.path.clone() }
    }

    pub(super) fn name(&self) -> String {
        format!("{}.{}", self.package.replace('-', "_"), self.path.replace("::", "."))
    }

    /// Runs it in a process of its own, since a fault would fail every later test. `runner` is a
    /// command that starts the program which follows it.
    pub(super) fn run(&self, mut runner: Command, patience: Duration) -> Result<Case> {
        runner.arg(&self.program).args(["--ignored", "--exact", "--nocapture", &self.path]);
        let run = process::finish(&mut runner, patience)?;
        let has_passed = run.succeeded() && run.stdout.contains("test result: ok. 1 passed");
        let output = run.to_string();
        let verdict = if has_passed { Verdict::Passed } else { Verdict::Failed };
        Ok(Case { name: self.name(), verdict, output })
    }
}

/// At most `each` tests of each test program, at even distances.
pub(super) fn sample(tests: Vec<&Test>, each: Option<NonZeroUsize>) -> Vec<&Test> {
    let each = each.map_or(usize::MAX, NonZeroUsize::get);
    let groups = tests.chunk_by(|a, b| a.program == b.program);
    groups.flat_map(|group| group.iter().step_by(group.len().div_ceil(each))).copied().collect()
}

/// Runs as many tests at once as there are cores. `progress` is told how many have started.
pub(super) fn run_all<T: Sync>(
    tests: &[T],
    run: &(dyn Fn(&T) -> Result<Case> + Sync),
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Vec<Case>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let taken = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let taken = taken.take_while(|&at| at < tests.len()).inspect(|&at| progress(at));
        taken.map(|at| run(&tests[at])).collect::<Vec<_>>()
    };
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let mut cases = thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        let joined = threads.into_iter().map(|thread| thread.join().expect("no runner panics"));
        joined.flatten().collect::<Result<Vec<_>>>()
    })?;
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(cases)
}

/// A filter is patterns joined by `:`, and then optionally `-` and the patterns to leave out.
pub(super) fn is_chosen(filter: &str, name: &str) -> bool {
    let (wanted, unwanted) = filter.split_once('-').unwrap_or((filter, ""));
    let any =
        |patterns: &str| patterns.split(':').any(|it| matches(it.as_bytes(), name.as_bytes()));
    (wanted.is_empty() || any(wanted)) && !any(unwanted)
}

/// `*` stands for any text, and `?` for one character.
fn matches(pattern: &[u8], name: &[u8]) -> bool {
    // Whether the pattern so far matches each prefix of the name.
    let mut prefixes: Vec<bool> = (0..=name.len()).map(|len| len == 0).collect();
    for &wanted in pattern {
        let first = prefixes.iter().position(|&matched| matched);
        let extends = |len: usize| match wanted {
            b'*' => first.is_some_and(|first| first <= len),
            _ => len > 0 && prefixes[len - 1] && (wanted == b'?' || wanted == name[len - 1]),
        };
        prefixes = (0..=name.len()).map(extends).collect();
    }
    prefixes[name.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_chooses_as_googletests_does() {
        let name = "rock_fft.with_library.values.primes";
        for filter in ["*", "*prime?", "x:*values*", "-*plans*", name] {
            assert!(is_chosen(filter, name), "{filter}");
        }
        for filter in ["primes", "*prime", "*-*values*", "*primes?"] {
            assert!(!is_chosen(filter, name), "{filter}");
        }
    }

    #[test]
    fn a_case_moves_only_from_a_target_that_does_not_serve_it() {
        let text = "tests = []\nonly-on = [{ cases = '*sum*', targets = ['gfx1030', 'gfx803'] }]";
        let suite: OwnSuite = toml::from_str(text).unwrap();
        let test =
            |path: &str| Test { package: "a".into(), program: "b".into(), path: path.into() };
        assert_eq!(suite.other_target(&test("sums"), "gfx1036"), Some("gfx1030"));
        assert_eq!(suite.other_target(&test("sums"), "gfx803"), None);
        assert_eq!(suite.other_target(&test("pools"), "gfx1036"), None);
    }

    #[test]
    fn only_a_test_that_ran_and_ended_well_has_passed() {
        let passed = "echo 'test result: ok. 1 passed'";
        for (script, seconds, verdict) in [
            (passed, 600, Verdict::Passed),
            ("echo 'test result: ok. 0 passed'", 600, Verdict::Failed),
            (&format!("{passed}; kill -ABRT $$"), 600, Verdict::Failed),
            ("exec sleep 600", 0, Verdict::Failed),
        ] {
            let test =
                Test { package: "a-b".into(), program: "program".into(), path: "c::d".into() };
            let mut sh = Command::new("sh");
            sh.args(["-c", script]);
            let case = test.run(sh, Duration::from_secs(seconds)).unwrap();
            assert_eq!((&*case.name, case.verdict), ("a_b.c.d", verdict), "{script}");
        }
    }
}
