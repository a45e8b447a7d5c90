//! `cargo xtask conformance`: upstream's own tests, run on our libraries on the emulator.
//!
//! A component takes part by having a `conformance.toml` in its `rock-NAME` folder.

mod gtest;
mod suite;

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rock_build::{Line, Recipe, Settings};
use rock_core::TargetSet;

use self::gtest::{Case, Program, Verdict};
use self::suite::Suite;
use crate::display::Display;
use crate::workspace::Workspace;
use crate::{Usage, dist};

/// The cases that one process is given. Their names must fit in one argument.
const BATCH: usize = 100;
const PATIENCE: Duration = Duration::from_secs(15 * 60);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The component to test [default: every one that has a suite]
    component: Option<String>,
    /// The targets to build for and emulate, one after another
    #[arg(long, env = "ROCK_GFX", default_value = "gfx1036", value_name = "SPEC")]
    gfx: String,
    /// Run only the cases that match, such as '*gemm*-*batched*'
    #[arg(long, default_value = "*", allow_hyphen_values = true, value_name = "GTEST_FILTER")]
    filter: String,
    /// Preload the shim too
    #[arg(long)]
    shim: bool,
}

pub(crate) fn run(workspace: &Workspace, arguments: &Arguments) -> Result<()> {
    let suites = choose(workspace, arguments.component.as_deref())?;
    let asked = TargetSet::resolve(&arguments.gfx).map_err(|error| Usage(error.to_string()))?;
    let targets = Line::current().buildable(&asked)?;
    let dist = dist::run(workspace, &dist::Arguments::for_targets(&arguments.gfx))?;
    let folder = workspace.target.join("conformance");
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;

    let display = Display::default();
    let builder = display.builder(Settings::from_env()?);
    let mut report = Report::default();
    let outcome = suites.iter().try_for_each(|(recipe, file)| {
        let (suite, root) = (Suite::load(file)?, tempfile::tempdir_in(&folder)?);
        suite.install(&builder, recipe, root.path())?;
        targets.iter().try_for_each(|target| {
            let mut options = vec![format!("--emulate={target}")];
            options.extend(arguments.shim.then(|| "--shim".to_owned()));
            let command = || suite.command(root.path(), &dist, &options);
            let program = Program { command: &command, patience: PATIENCE };
            let title = format!("{} on {target}", recipe.name());
            let progress = |done, all| display.step(&format!("{title}: {done} of {all} cases"));
            let cases = judge(&suite, &program, &arguments.filter, &progress)?;
            report.add(&title, &cases, &folder.join(format!("{}-{target}.log", recipe.name())))
        })
    });
    display.clear();
    outcome?;

    let Report { text, passed, failed, skipped } = report;
    // The exit status still tells the result to a caller that has stopped reading.
    let _ =
        writeln!(std::io::stdout(), "{text}{passed} passed, {failed} failed, {skipped} skipped");
    ensure!(passed + failed > 0, "no case was run; the filter was `{}`", arguments.filter);
    ensure!(failed == 0, "some cases failed; their output is in {}", folder.display());
    Ok(())
}

/// The recipe and the suite's file of the named component, or of all that have a suite.
fn choose<'a>(
    workspace: &'a Workspace,
    name: Option<&str>,
) -> Result<Vec<(&'a Recipe, PathBuf)>, Usage> {
    let file = |it: &Recipe| workspace.root.join(format!("rock-{}/conformance.toml", it.name()));
    let recipes = workspace.components.iter().map(|sys| (&sys.recipe, file(&sys.recipe)));
    let mut suites: Vec<_> = recipes.filter(|(_, file)| file.exists()).collect();
    let known = suites.iter().map(|(recipe, _)| recipe.name()).collect::<Vec<_>>().join(", ");
    suites.retain(|(recipe, _)| name.is_none_or(|name| name.eq_ignore_ascii_case(recipe.name())));
    match name {
        Some(name) if suites.is_empty() => {
            Err(Usage(format!("`{name}` has no conformance suite; choose among {known}")))
        }
        _ => Ok(suites),
    }
}

/// Every case that the filter matches, run on all cores or left out.
fn judge(
    suite: &Suite,
    program: &Program<'_>,
    filter: &str,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Vec<Case>> {
    let mut names = program.list(filter)?;
    let (all, mut cases) = (names.len(), Vec::new());
    for rule in &suite.left_out {
        let matched = program.list(&rule.cases)?;
        ensure!(!matched.is_empty(), "`{}` is left out, but matches no case", rule.cases);
        let skip = |name| Case { name, verdict: Verdict::Skipped, output: rule.reason.clone() };
        cases.extend(names.extract_if(.., |name| matched.contains(name)).map(skip));
    }

    let shared = Mutex::new((names.chunks(BATCH), cases));
    let lock = || shared.lock().expect("no holder of this lock panics");
    let work = || loop {
        let mut guard = lock();
        progress(guard.1.len(), all);
        let Some(batch) = guard.0.next() else { return anyhow::Ok(()) };
        drop(guard);
        let judged = program.run(batch)?;
        lock().1.extend(judged);
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker does not panic"))
    })?;
    let mut cases = std::mem::take(&mut lock().1);
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(cases)
}

#[derive(Default)]
struct Report {
    /// A line for each case that did not pass.
    text: String,
    passed: usize,
    failed: usize,
    skipped: usize,
}

impl Report {
    fn add(&mut self, title: &str, cases: &[Case], log_file: &Path) -> Result<()> {
        let mut log = String::new();
        for Case { name, verdict, output } in cases {
            write!(log, "{verdict:?}: {name}\n{output}")?;
            log.extend((!log.ends_with('\n')).then_some('\n'));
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_suite_loads_and_an_unknown_name_lists_them() {
        let workspace = Workspace::read().unwrap();
        for (_, file) in choose(&workspace, None).unwrap() {
            Suite::load(&file).unwrap();
        }
        assert_eq!(choose(&workspace, Some("BLAS")).unwrap().len(), 1);
        assert!(choose(&workspace, Some("hip")).is_err_and(|it| it.0.contains("among blas")));
    }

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
        assert!(fs::read_to_string(log).unwrap().contains("Failed: b\nwhy\n"));
    }
}
