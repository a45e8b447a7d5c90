//! `cargo xtask controls`: shows that each patch is needed, by cases that pass with it and fail
//! without it, on the emulator.

use std::fs;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rock_build::{Control, Recipe, Settings};
use rock_core::{TargetId, TargetSet};

use super::gtest::{Case, Program, Verdict};
use super::own::OwnSuite;
use super::report::Report;
use super::suite::Suite;
use super::{PATIENCE, TOOLCHAIN, choose, needs};
use rock_dist::display::Display;
use rock_dist::workspace::Workspace;
use rock_dist::{Usage, make};

/// The options of `cargo xtask controls`.
#[derive(clap::Args, Debug)]
pub struct Arguments {
    /// The component whose patches to try
    component: String,
    /// The patches to try [default: every one that has a `Control:`]
    patches: Vec<String>,
    /// The target to build for and emulate
    #[arg(long, env = "ROCK_GFX", default_value = "gfx1036", value_name = "TARGET")]
    gfx: String,
    /// Leave all of them out of one build: quicker, but a case may then fail for another's sake
    #[arg(long)]
    together: bool,
    /// Send upstream's compiles through sccache, given by name or by path
    #[arg(long, value_name = "sccache")]
    launcher: Option<PathBuf>,
}

/// Runs the controls, and fails unless each shows that its patch is needed.
pub fn run(workspace: &Workspace, arguments: &Arguments) -> Result<()> {
    let (recipe, file) = choose(workspace, Some(&arguments.component))?.remove(0);
    let asked = TargetSet::resolve(&arguments.gfx).map_err(|error| Usage(error.to_string()))?;
    let targets = workspace.series.buildable(&asked)?;
    let [target] = targets.iter().collect::<Vec<_>>()[..] else {
        return Err(Usage(format!("--gfx: controls take one target, not {targets}")).into());
    };
    let controls = chosen(recipe.controls(&targets), &arguments.patches)?;
    let folder = workspace.target.join("conformance");
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let suite = Suite::load(&file, None)?;
    let only = needs(recipe.name(), OwnSuite::load(&file)?.as_ref(), suite.as_ref());
    let build = |out: &str, without: &[Control]| {
        let mut wanted = make::Arguments::for_targets(&arguments.gfx, folder.join(out));
        wanted.launcher.clone_from(&arguments.launcher);
        wanted.only.clone_from(&only);
        let names = without.iter().map(|control| format!("{}/{}", recipe.name(), control.patch));
        wanted.alterations.without_patch = names.collect();
        make::run(workspace, &wanted)
    };

    let root = tempfile::tempdir_in(&folder)?;
    let trial = Trial::new(workspace, recipe, suite, root.path(), target)?;
    let (patched, mut text, mut shown) = (build("patched", &[])?, String::new(), 0);
    for group in controls.chunks(if arguments.together { controls.len() } else { 1 }) {
        let unpatched = build("unpatched", group)?;
        for control in group {
            let (with, without) = (trial.run(control, &patched)?, trial.run(control, &unpatched)?);
            for (cases, state) in [(&with, "with"), (&without, "without")] {
                let log = folder.join(format!("{}-{state}-{}.log", recipe.name(), control.patch));
                Report::default().add("", cases, &log)?;
            }
            let (holds, finding) = judge(&with, &without);
            shown += usize::from(holds);
            text += &format!("{}/{}: {finding}\n", recipe.name(), control.patch);
        }
    }
    let failed = controls.len() - shown;
    // The exit status still tells the result to a caller that has stopped reading.
    let _ = writeln!(std::io::stdout(), "{text}{shown} passed, {failed} failed, 0 skipped");
    ensure!(failed == 0, "some controls failed; their output is in {}", folder.display());
    Ok(())
}

fn chosen(mut controls: Vec<Control>, names: &[String]) -> Result<Vec<Control>, Usage> {
    let known: Vec<String> = controls.iter().map(|control| control.patch.clone()).collect();
    let names: Vec<&str> = names.iter().map(|name| name.trim_end_matches(".patch")).collect();
    if let Some(name) = names.iter().find(|&&name| !known.iter().any(|known| known == name)) {
        return Err(Usage(format!("`{name}` is no patch with a control; there are {known:?}")));
    }
    controls.retain(|control| names.is_empty() || names.contains(&control.patch.as_str()));
    match controls.is_empty() {
        true => Err(Usage("no patch of this component has a control for that target".into())),
        false => Ok(controls),
    }
}

/// Whether every case passes with the patch and some fail without it, and a line that says so.
fn judge(with: &[Case], without: &[Case]) -> (bool, String) {
    let count = |cases: &[Case], verdict| cases.iter().filter(|it| it.verdict == verdict).count();
    let (all, passes, fails) =
        (with.len(), count(with, Verdict::Passed), count(without, Verdict::Failed));
    let holds = passes == all && fails > 0;
    let verdict = if holds { "needed" } else { "NOT SHOWN" };
    (holds, format!("{verdict}: of {all} cases, {passes} pass with it and {fails} fail without it"))
}

/// The means to run a control's cases on any dist.
struct Trial<'a> {
    workspace: &'a Workspace,
    /// Upstream's tests, and the folder that they are installed in.
    suite: Option<(Suite, &'a Path)>,
    emulate: String,
    toolchain: PathBuf,
}

impl<'a> Trial<'a> {
    fn new(
        workspace: &'a Workspace,
        recipe: &Recipe,
        suite: Option<Suite>,
        root: &'a Path,
        target: &TargetId,
    ) -> Result<Self> {
        let display = Display::default();
        let builder = display.builder(workspace, Settings::from_env()?);
        let installed = suite.iter().try_for_each(|suite| suite.install(&builder, recipe, root));
        let toolchain = builder.toolchain();
        display.clear();
        installed?;
        let (suite, emulate) = (suite.map(|suite| (suite, root)), format!("--emulate={target}"));
        Ok(Self { workspace, suite, emulate, toolchain: toolchain?.prefix().to_owned() })
    }

    /// A filter that begins with one of our packages names that one's tests; any other, upstream's.
    fn run(&self, control: &Control, dist: &Path) -> Result<Vec<Case>> {
        let Control { filter, settings, patch, .. } = control;
        let first = filter.split('.').next().unwrap_or_default().replace('_', "-");
        if self.workspace.packages.contains(&first) {
            let tests = OwnSuite::of_package(&first).list(self.workspace, filter)?;
            let run = |test: &super::own::Test| {
                let mut rock = Command::new(dist.join("bin/rock"));
                rock.env(TOOLCHAIN, &self.toolchain);
                rock.envs(settings.iter().cloned()).args(["run", &self.emulate, "--"]);
                test.run(rock, PATIENCE)
            };
            return tests.iter().map(run).collect();
        }
        let (suite, root) =
            self.suite.as_ref().with_context(|| format!("{patch}'s control names no package"))?;
        let mut cases = Vec::new();
        for path in suite.programs(root)? {
            let command = || {
                let mut command =
                    suite.command(root, &path, dist, std::slice::from_ref(&self.emulate));
                command.envs(settings.iter().cloned());
                command
            };
            let program = Program { command: &command, patience: PATIENCE };
            for batch in program.list(filter)?.chunks(super::BATCH) {
                cases.extend(program.run(batch)?);
            }
        }
        Ok(cases)
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Failed, Passed, Skipped};
    use super::*;

    #[test]
    fn a_control_holds_only_if_the_patch_makes_the_difference() {
        let holds = |with: &[Verdict], without: &[Verdict]| {
            let case = |&verdict| Case { name: String::new(), verdict, output: String::new() };
            let [with, without] = [with, without].map(|it| it.iter().map(case).collect::<Vec<_>>());
            judge(&with, &without).0
        };
        assert!(holds(&[Passed, Passed], &[Passed, Failed]));
        assert!(!holds(&[Passed], &[Passed]) && !holds(&[Failed], &[Failed]));
        assert!(!holds(&[Skipped], &[Failed]) && !holds(&[], &[]));
    }

    #[test]
    fn patches_are_chosen_by_name_and_an_unknown_one_lists_them() {
        let workspace = Workspace::read().unwrap();
        let (recipe, _) = choose(&workspace, Some("solver")).unwrap().remove(0);
        let choose = |name: &str| {
            chosen(recipe.controls(&TargetSet::resolve("gfx1036").unwrap()), &[name.to_owned()])
        };
        assert_eq!(choose("potf2-barrier.patch").unwrap().len(), 1);
        assert!(choose("potf2").unwrap_err().0.contains("potf2-barrier"));
    }
}
