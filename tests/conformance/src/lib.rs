//! `cargo xtask conformance`: upstream's own tests, or ours, run on our libraries on the emulator.
//!
//! A component takes part by having a `conformance.toml` in its folder, or in that of its safe crate. A suite that
//! belongs to no one component is a function, listed in `NAMED`.

mod apps;
mod borrowed;
pub mod control;
mod driver;
mod entry_point;
mod gtest;
pub mod model;
mod netlib;
mod own;
mod process;
mod report;
mod sample;
mod stock;
mod suite;
mod sweep;
mod upstream;

use std::fs;
use std::io::Write as _;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rock_build::{Builder, Recipe, Settings};
use rock_core::{TargetSet, manifest};

use self::entry_point::EntryPoint;
use self::own::OwnSuite;
use self::report::Report;
use self::suite::Suite;
use rock_dist::display::Display;
use rock_dist::workspace::{Component, Workspace};
use rock_dist::{Usage, make};

/// The cases that one process is given. Their names must fit in one argument.
const BATCH: usize = 100;
const PATIENCE: Duration = Duration::from_secs(15 * 60);
/// Where our tests look for clang.
const TOOLCHAIN: &str = "ROCK_TEST_TOOLCHAIN";

/// The suites that belong to no one component. Each runs only when it is named.
const NAMED: &[(&str, Run)] = &[
    ("apps", apps::run),
    ("driver", driver::run),
    ("netlib", netlib::run),
    ("stock", stock::run),
    ("sweep", sweep::run),
];

/// Runs a suite's cases, and adds their verdicts to the report.
type Run = fn(&Session<'_>, &mut Report) -> Result<()>;

/// The options of `cargo xtask conformance`.
#[derive(clap::Args, Debug, Default)]
pub struct Arguments {
    /// The component or suite to run [default: every component that has a suite]
    component: Option<String>,
    /// The targets to build for and emulate, one after another
    #[arg(long, env = "ROCK_GFX", default_value = "gfx1036", value_name = "SPEC")]
    gfx: String,
    /// Run only the cases that match, such as '*gemm*-*batched*'
    #[arg(long, allow_hyphen_values = true, value_name = "GTEST_FILTER")]
    filter: Option<String>,
    /// Take only this many cases of each test [default: all, or the suite's own sample]
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Preload the shim too
    #[arg(long)]
    shim: bool,
    /// Run this set of the component's cases, such as gemm for blas, instead of the usual ones
    #[arg(long, requires = "component", value_name = "NAME")]
    set: Option<String>,
    /// Send every GEMM through this entry point, and fail a case unless rock's kernel served it
    #[arg(long = "door", value_delimiter = ',', ignore_case = true, conflicts_with = "shim")]
    entry_point: Vec<EntryPoint>,
    /// Test this dist as it is, instead of building one
    #[arg(long, value_name = "DIR")]
    dist: Option<PathBuf>,
}

/// What every suite is given.
struct Session<'a> {
    workspace: &'a Workspace,
    arguments: &'a Arguments,
    display: Display,
    builder: Builder,
    /// `target/conformance`, which exists. It takes the logs.
    folder: PathBuf,
}

impl<'a> Session<'a> {
    fn new(workspace: &'a Workspace, arguments: &'a Arguments) -> Result<Self> {
        let folder = workspace.target.join("conformance");
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let display = Display::default();
        let builder = display.builder(workspace, Settings::from_env()?);
        Ok(Self { workspace, arguments, display, builder, folder })
    }

    fn usual_dist(&self) -> make::Arguments {
        make::Arguments::for_targets(&self.arguments.gfx, self.folder.clone())
    }

    /// The dist that `--dist` names, or else a new one.
    fn dist(&self, wanted: &make::Arguments) -> Result<PathBuf> {
        match &self.arguments.dist {
            Some(dist) => Ok(existing_dist(dist)?),
            None => make::run(self.workspace, wanted),
        }
    }
}

/// Runs the chosen cases, and fails if one does.
pub fn run(workspace: &Workspace, arguments: &Arguments) -> Result<()> {
    let session = Session::new(workspace, arguments)?;
    let asked = arguments.component.as_deref().unwrap_or_default();
    let named = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(asked));
    let mut report = Report::default();
    let outcome = named.map_or(run_components as Run, |(_, run)| *run)(&session, &mut report);
    session.display.clear();
    outcome?;

    let Report { text, passed, failed, skipped } = report;
    // The exit status still tells the result to a caller that has stopped reading.
    let _ =
        writeln!(std::io::stdout(), "{text}{passed} passed, {failed} failed, {skipped} skipped");
    let filter = arguments.filter.as_deref().unwrap_or("*");
    ensure!(passed + failed > 0, "no case was run; the filter was `{filter}`");
    ensure!(failed == 0, "some cases failed; their output is in {}", session.folder.display());
    Ok(())
}

/// The suite of the named component, or those of all.
fn run_components(session: &Session<'_>, report: &mut Report) -> Result<()> {
    let Session { workspace, arguments, display, builder, folder } = session;
    let (mut suites, mut own, mut wanted) = (Vec::new(), Vec::new(), session.usual_dist());
    let is_for_upstreams =
        arguments.set.is_some() || arguments.sample.is_some() || !arguments.entry_point.is_empty();
    for (recipe, file) in choose(workspace, arguments.component.as_deref())? {
        let (name, ours) = (recipe.name(), OwnSuite::load(&file)?);
        let theirs = Suite::load(&file, arguments.set.as_deref())?;
        if is_for_upstreams && theirs.is_none() && arguments.component.is_some() {
            return Err(Usage(format!("{name} takes no --set, --sample or --door")).into());
        }
        wanted.only.extend(needs(name, ours.as_ref(), theirs.as_ref()));
        suites.extend(theirs.map(|suite| (recipe, suite)));
        own.extend(ours.filter(|_| !is_for_upstreams).map(|suite| (name, suite)));
    }
    wanted.only.extend(arguments.shim.then(|| "shim".to_owned()));
    let asked = TargetSet::resolve(&arguments.gfx).map_err(|error| Usage(error.to_string()))?;
    let targets = session.workspace.series.buildable(&asked)?;
    let dist = session.dist(&wanted)?;

    for (recipe, suite) in &suites {
        upstream::run(session, recipe, suite, &dist, &targets, report)?;
    }
    for (name, suite) in &own {
        let tests = suite.list(workspace, arguments.filter.as_deref().unwrap_or("*"))?;
        let loader = suite.borrowed.as_ref().map(|it| it.install(builder, &dist, folder));
        let loader = loader.transpose()?;
        targets.iter().try_for_each(|target| {
            let title = format!("{name} on {target}");
            let run = |(done, test): (usize, &own::Test)| {
                display.step(&format!("{title}: {done} of {} cases", tests.len()));
                let mut rock = Command::new(dist.join("bin/rock"));
                rock.env(TOOLCHAIN, builder.toolchain()?.prefix());
                let asked = target.to_string();
                let other = suite.other_target(test, &asked);
                rock.args(["run", &format!("--emulate={}", other.unwrap_or(&asked))]);
                rock.args(arguments.shim.then_some("--shim")).arg("--");
                loader.iter().for_each(|loader| loader.add_to(&mut rock));
                let mut case = test.run(rock, PATIENCE)?;
                case.output.extend(other.map(|it| format!("shown: {} ran on {it}\n", case.name)));
                Ok(case)
            };
            let cases: Vec<_> = tests.iter().enumerate().map(run).collect::<Result<_>>()?;
            report.add(&title, &cases, &folder.join(format!("{name}-{target}.log")))
        })?;
    }
    Ok(())
}

/// What a dist must hold for a component's suites. Upstream's run with the shim's GEMM in the hook.
fn needs(name: &str, ours: Option<&OwnSuite>, theirs: Option<&Suite>) -> Vec<String> {
    let is_built = ours.is_none_or(|suite| suite.borrowed.is_none());
    let with = ours.map(|it| &it.with).into_iter().chain(theirs.map(|it| &it.with)).flatten();
    let named = is_built.then_some(name).into_iter().chain(theirs.map(|_| "shim"));
    with.cloned().chain(named.map(String::from)).collect()
}

fn existing_dist(path: &Path) -> Result<PathBuf, Usage> {
    let dist = path.canonicalize().ok().filter(|dist| dist.join(manifest::PATH).is_file());
    dist.ok_or_else(|| Usage(format!("--dist: {} has no {}", path.display(), manifest::PATH)))
}

/// The recipe and the suite's file of the named component, or of all that have a suite.
fn choose<'a>(
    workspace: &'a Workspace,
    name: Option<&str>,
) -> Result<Vec<(&'a Recipe, PathBuf)>, Usage> {
    let file = |it: &Component| it.home().join("conformance.toml");
    let recipes = workspace.components.iter().map(|sys| (&sys.recipe, file(sys)));
    let mut suites: Vec<_> = recipes.filter(|(_, file)| file.exists()).collect();
    let components = suites.iter().map(|(recipe, _)| recipe.name());
    let known = components.chain(NAMED.iter().map(|it| it.0)).collect::<Vec<_>>().join(", ");
    suites.retain(|(recipe, _)| name.is_none_or(|name| name.eq_ignore_ascii_case(recipe.name())));
    match name {
        Some(name) if suites.is_empty() => {
            Err(Usage(format!("`{name}` has no conformance suite; choose among {known}")))
        }
        _ => Ok(suites),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_suite_loads_and_an_unknown_name_lists_them() {
        let workspace = Workspace::read().unwrap();
        for (_, file) in choose(&workspace, None).unwrap() {
            let theirs = Suite::load(&file, None).unwrap();
            assert!(OwnSuite::load(&file).unwrap().is_some() || theirs.is_some());
        }
        let blas = &choose(&workspace, Some("blas")).unwrap()[0].1;
        assert_eq!(
            Suite::load(blas, Some("GEMM")).unwrap().unwrap().entry_points,
            [EntryPoint::Shim, EntryPoint::Hook]
        );
        assert!(Suite::load(blas, Some("gem")).is_err_and(|it| it.is::<Usage>()));
        assert_eq!(choose(&workspace, Some("BLAS")).unwrap().len(), 1);
        assert!(choose(&workspace, Some("rccl")).is_err_and(|it| it.0.contains("blas, ")));
    }
}
