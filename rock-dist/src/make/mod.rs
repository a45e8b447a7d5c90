//! `cargo xtask dist`: builds the chosen components, gathers them in one folder and audits it.

mod alter;
mod arguments;
mod assemble;
mod choice;
mod contents;
mod crates;
mod description;
mod parts;
mod plan;
mod summary;
mod works;

use std::fs::{self, File};
use std::io::Write;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use rock_build::{Builder, Component, Recipe, Settings};
use rock_core::{TargetSet, typed};

pub use self::arguments::Arguments;
use self::assemble::Assembly;
use self::choice::Choice;
pub(crate) use self::plan::plans;
use self::summary::{Stopwatch, Summary};
use crate::Usage;
use crate::display::Display;
use crate::pack::Packer;
use crate::workspace::Workspace;

/// Makes the dist, and returns its folder.
pub fn run(workspace: &Workspace, arguments: &Arguments) -> Result<PathBuf> {
    let asked = TargetSet::resolve(&arguments.gfx).map_err(|error| Usage(error.to_string()))?;
    let targets = workspace.series.buildable(&asked)?;
    for left_out in asked.iter().filter(|id| !targets.contains(id)) {
        eprintln!(
            "note: {left_out} is left out; ROCm {} cannot be built for it",
            workspace.series.name()
        );
    }
    let choice = Choice::new(workspace, &arguments.only, arguments.dev)?;
    let mut settings = Settings::from_env()?;
    settings.jobs = arguments.jobs;
    settings.launcher = arguments.launcher.as_ref().map(typed::path);
    settings.offline |= arguments.offline;
    let out = arguments.out.as_ref().map_or_else(|| workspace.target.join("dist"), typed::path);
    let dist =
        path::absolute(out).context("--out is no path")?.join(format!("rock-{}", asked.slug()));

    let packer = Packer::new(&arguments.packing, settings.offline || arguments.fetch)?;
    let display = Display::default();
    let builder = display.builder(workspace, settings.clone());
    let recipes = workspace.components.iter().map(|sys| sys.recipe.clone()).collect();
    let mut job = Job { workspace, targets, choice, recipes, settings, builder, display, dist };
    let outcome = job.alter(arguments).and_then(|()| match arguments {
        Arguments { dry_run: true, .. } => job.describe(&packer),
        Arguments { fetch: true, .. } => job.fetch(),
        _ => job.make(&packer),
    });
    job.display.clear();
    // A reader that has gone away, such as `head`, takes nothing from the dist.
    let _ = std::io::stdout().write_all(outcome?.as_bytes());
    Ok(job.dist)
}

struct Job<'a> {
    workspace: &'a Workspace,
    targets: TargetSet,
    choice: Choice,
    /// The recipe of each of the workspace's components, as the options have altered it.
    recipes: Vec<Recipe>,
    settings: Settings,
    builder: Builder,
    display: Display,
    dist: PathBuf,
}

impl Job<'_> {
    fn alter(&mut self, arguments: &Arguments) -> Result<()> {
        let chosen = self.recipes.iter_mut().enumerate();
        let chosen = chosen.filter(|(index, _)| self.choice.components.contains(index));
        let mut chosen: Vec<&mut Recipe> = chosen.map(|(_, recipe)| recipe).collect();
        // Placing a patch may take a look at the sources, and a dry run downloads nothing.
        let mut settings = self.settings.clone();
        settings.offline |= arguments.dry_run;
        arguments.alterations.apply(&mut chosen, &self.display.builder(self.workspace, settings))
    }

    fn make(&self, packer: &Packer) -> Result<String> {
        // All that can be known to fail is tried before the first long build.
        let plans = self.plans();
        let out = self.dist.parent().context("a dist lies in a folder")?;
        fs::create_dir_all(out)
            .map_err(|error| Usage(format!("cannot create {}: {error}", out.display())))?;
        assemble::check_replaceable(&self.dist, self.workspace.series.name())?;
        for &index in self.choice.components.iter().filter(|&&index| !plans[index].is_cached()) {
            let recipe = &self.recipes[index];
            self.builder.check(recipe)?;
            if self.is_untried(index, &plans) {
                eprintln!("note: {}'s recipe has never been built, and may fail", recipe.name());
                recipe.pins_in_use().try_for_each(|pin| self.builder.fetch(pin).map(drop))?;
            }
        }
        for (index, recipe) in self.recipes.iter().enumerate() {
            if let Some(how) = self.altered(index) {
                eprintln!("note: {} is not the pinned build; it is made with {how}", recipe.name());
            }
        }
        let toolchain = self.builder.toolchain()?;
        for pin in contents::downloads(&self.workspace.series, &self.choice) {
            self.builder.fetch(pin)?;
        }

        let mut summary = Summary::default();
        let mut assembly = Assembly::new(&self.workspace.series, &self.targets);
        let mut built: Vec<Option<Component>> = vec![None; plans.len()];
        for &index in &self.choice.components {
            let (sys, stopwatch) = (&self.workspace.components[index], Stopwatch::start());
            let needs: Vec<Component> =
                sys.needs.iter().filter_map(|&need| built[need].clone()).collect();
            let component = self.builder.build(&self.recipes[index], &self.targets, &needs)?;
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
                part.build(self.workspace, &self.settings, &self.targets, &self.builder, &log)?;
            summary.record(part.name, Some((stopwatch.stop(), log)));
            assembly.add_part(part, &file, &toolchain)?;
            if part.completes {
                contents::completions::add(&mut assembly, part.name, &file.file)?;
            }
        }
        self.display.step("assembling and auditing");
        contents::complete(&mut assembly, self.workspace, &self.choice, &self.builder)?;
        let (manifest, report) = assembly.place(&self.dist)?;
        let packed = packer.pack(self.workspace, &self.dist, &self.display)?;
        Ok(format!("{}{report}{packed}", summary.render(&self.dist, &manifest)))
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
