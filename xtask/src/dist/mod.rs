//! `cargo xtask dist`: builds the chosen components, gathers them in one folder and audits it.

mod assemble;
mod choice;
mod parts;
mod summary;

use std::fs::{self, File};
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use rock_build::{Builder, Component, Line, Plan, Settings};
use rock_core::TargetSet;

use self::assemble::Assembly;
use self::choice::Choice;
use self::summary::{Stopwatch, Summary};
use crate::Usage;
use crate::display::Display;
use crate::workspace::Workspace;

#[derive(clap::Args, Default)]
pub(crate) struct Arguments {
    /// Targets: `gfx1036`, a list, a family such as `gfx110X-all`, or `native`
    #[arg(long, env = "ROCK_GFX", value_name = "SPEC")]
    pub(crate) gfx: String,
    /// Only these components, with what they need, `rock` and the emulator
    #[arg(long, value_name = "hip,blas,..")]
    pub(crate) only: Vec<String>,
    /// The folder that receives the dist; `target/dist` if left out
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The most compilers at once; one for each core if left out, as far as the memory holds them
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Use no network
    #[arg(long)]
    offline: bool,
    /// Show what would be built and what is cached, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    /// The default dist for `gfx`.
    pub(crate) fn for_targets(gfx: &str) -> Self {
        Self { gfx: gfx.to_owned(), ..Self::default() }
    }
}

/// Makes the dist, and returns its folder.
pub(crate) fn run(workspace: &Workspace, arguments: &Arguments) -> Result<PathBuf> {
    let asked = TargetSet::resolve(&arguments.gfx).map_err(|error| Usage(error.to_string()))?;
    let targets = Line::current().buildable(&asked)?;
    for left_out in asked.iter().filter(|id| !targets.contains(id)) {
        eprintln!(
            "note: {left_out} is left out; the ROCm {} line cannot build it",
            Line::current().name()
        );
    }
    let choice = Choice::new(workspace, &arguments.only)?;
    let mut settings = Settings::from_env()?;
    settings.jobs = arguments.jobs;
    settings.offline |= arguments.offline;
    let out = arguments.out.clone().unwrap_or_else(|| workspace.target.join("dist"));
    let dist =
        path::absolute(out).context("--out is no path")?.join(format!("rock-{}", asked.slug()));

    let display = Display::default();
    let builder = display.builder(settings.clone());
    let job = Job { workspace, targets, choice, settings, builder, display, dist };
    let outcome = if arguments.dry_run { Ok(job.describe()) } else { job.make() };
    job.display.clear();
    // A reader that has gone away, such as `head`, takes nothing from the dist.
    let _ = std::io::stdout().write_all(outcome?.as_bytes());
    Ok(job.dist)
}

struct Job<'a> {
    workspace: &'a Workspace,
    targets: TargetSet,
    choice: Choice,
    settings: Settings,
    builder: Builder,
    display: Display,
    dist: PathBuf,
}

impl Job<'_> {
    /// A plan for each of the workspace's components.
    fn plans(&self) -> Vec<Plan> {
        let mut plans: Vec<Plan> = Vec::new();
        for sys in &self.workspace.components {
            let needs: Vec<Plan> = sys.needs.iter().map(|&index| plans[index].clone()).collect();
            plans.push(self.builder.plan(&sys.recipe, &self.targets, &needs));
        }
        plans
    }

    fn describe(&self) -> String {
        let plans = self.plans();
        let mut text = format!("{} for {}\n", self.dist.display(), self.targets);
        for &index in &self.choice.components {
            let recipe = &self.workspace.components[index].recipe;
            let state = if plans[index].is_cached() { "cached" } else { "to build" };
            text += &format!("  {:<6} {:<7} {state}\n", recipe.name(), recipe.version());
        }
        for part in &self.choice.parts {
            text += &format!(
                "  {:<6} {:<7} from this checkout\n",
                part.name,
                env!("CARGO_PKG_VERSION")
            );
        }
        text
    }

    fn make(&self) -> Result<String> {
        // All that can be known to fail is tried before the first long build.
        let plans = self.plans();
        let out = self.dist.parent().context("a dist lies in a folder")?;
        fs::create_dir_all(out)
            .map_err(|error| Usage(format!("cannot create {}: {error}", out.display())))?;
        assemble::check_replaceable(&self.dist, Line::current().name())?;
        for &index in self.choice.components.iter().filter(|&&index| !plans[index].is_cached()) {
            self.builder.check(&self.workspace.components[index].recipe)?;
        }
        let toolchain = self.builder.toolchain()?;

        let mut summary = Summary::default();
        let mut assembly = Assembly::new(&self.targets);
        let mut built: Vec<Option<Component>> = vec![None; plans.len()];
        for &index in &self.choice.components {
            let (sys, stopwatch) = (&self.workspace.components[index], Stopwatch::start());
            let needs: Vec<Component> =
                sys.needs.iter().filter_map(|&need| built[need].clone()).collect();
            let component = self.builder.build(&sys.recipe, &self.targets, &needs)?;
            let name = sys.recipe.name();
            summary.record(name, self.display.log(name).map(|log| (stopwatch.stop(), log)));
            assembly.add_component(&component);
            built[index] = Some(component);
        }

        // Cargo writes every dist's parts to the same paths, and two checkouts may share `out`.
        let parts_folder = self.workspace.target.join("dist-parts");
        let _locks = (self.lock(&parts_folder)?, self.lock(out)?);
        for part in &self.choice.parts {
            self.display.step(&format!("compiling {}", part.package));
            let (stopwatch, log) =
                (Stopwatch::start(), parts_folder.join(format!("{}.log", part.name)));
            let file =
                part.build(self.workspace, &self.settings, &self.targets, &toolchain, &log)?;
            summary.record(part.name, Some((stopwatch.stop(), log)));
            assembly.add_part(part, &file, &toolchain)?;
        }
        self.display.step("assembling and auditing");
        let (manifest, report) = assembly.place(&self.dist)?;
        Ok(format!("{}{report}", summary.render(&self.dist, &manifest)))
    }

    fn lock(&self, folder: &Path) -> Result<File> {
        let context = || format!("cannot lock {}", folder.display());
        let file =
            fs::create_dir_all(folder).and_then(|()| File::open(folder)).with_context(context)?;
        if file.try_lock().is_err() {
            self.display
                .step(&format!("waiting for another run that is writing to {}", folder.display()));
            file.lock().with_context(context)?;
        }
        Ok(file)
    }
}
