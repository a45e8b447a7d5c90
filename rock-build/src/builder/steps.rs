//! The steps from a recipe's sources to an audited prefix, in a work folder.

use std::path::{Path, PathBuf};

use rock_core::TargetSet;
use rock_core::manifest::{self, Download};

use super::Builder;
use crate::cache::Workshop;
use crate::cmake::CMake;
use crate::component::{self, Component};
use crate::error::Result;
use crate::launcher::Launcher;
use crate::patch::Outcome;
use crate::recipe::Recipe;
use crate::source::Source;
use crate::toolchain::Toolchain;
use crate::{archive, closure, incremental, tree};

/// One build of one component.
pub(crate) struct Steps<'a> {
    pub(crate) builder: &'a Builder,
    pub(crate) recipe: &'a Recipe,
    pub(crate) targets: &'a TargetSet,
    pub(crate) dependencies: &'a [Component],
    pub(crate) workshop: &'a Workshop<'a>,
    /// Whether the work folder may hold a build of other sources or on other dependencies.
    pub(crate) is_incremental: bool,
}

impl Steps<'_> {
    /// Returns the finished prefix.
    pub(crate) fn run(&self, key: String) -> Result<PathBuf> {
        let Self { builder, recipe, targets, dependencies, workshop, .. } = *self;
        builder.check(recipe)?;
        let toolchain = &builder.toolchain()?;
        let launcher = builder.launcher()?;
        launcher.iter().try_for_each(|launcher| launcher.start(toolchain, workshop))?;

        let (sources, prefix) = (&workshop.folder.join("sources"), &workshop.folder.join("prefix"));
        // The prefix is made anew in each run, so nothing that a killed one left there is cached.
        // Links and installed files keep their times, so this recompiles nothing.
        tree::reset(prefix)?;
        if self.is_incremental {
            let staged = &workshop.folder.join("staged");
            self.prepare(staged)?;
            incremental::update_sources(recipe, staged, sources)?;
            incremental::lend(dependencies, prefix)?;
        } else {
            workshop.once("prepared", b"", || self.prepare(sources))?;
            dependencies.iter().try_for_each(|dependency| dependency.lend_to(prefix))?;
        }
        self.compile(toolchain.prefix(), launcher.as_ref(), sources, prefix)?;

        workshop.log.step("auditing");
        recipe.result.remove.iter().try_for_each(|path| tree::remove(&prefix.join(path)))?;
        closure::complete(prefix, &recipe.result.opens, toolchain)?;
        component::write_manifest_and_audit(
            prefix,
            recipe,
            self.origin(key),
            targets,
            dependencies,
        )?;
        Ok(prefix.clone())
    }

    fn compile(
        &self,
        toolchain: &Path,
        launcher: Option<&Launcher>,
        sources: &Path,
        prefix: &Path,
    ) -> Result<()> {
        let Self { builder, recipe, targets, workshop, .. } = *self;
        let alias = builder.alias()?;
        let cmake = CMake {
            series: &builder.series,
            recipe,
            targets,
            toolchain: &Toolchain::at(&alias.of(toolchain)),
            jobs: &builder.jobs,
            launcher,
            workshop: &Workshop { folder: &alias.of(workshop.folder), ..*workshop },
            sources: &alias.of(sources),
            prefix: &alias.of(prefix),
            link: alias.link(),
        };
        recipe.projects.iter().try_for_each(|project| cmake.build(project))
    }

    /// Fills `folder` with the sources, the recipe's files and its patches.
    fn prepare(&self, folder: &Path) -> Result<()> {
        let (recipe, log) = (self.recipe, self.workshop.log);
        tree::reset(folder)?;
        for source in &recipe.sources {
            match &source.checkout {
                Some(checkout) => {
                    log.step(&format!("copying {}", checkout.folder().display()));
                    checkout.copy_to(&folder.join(&source.name))?;
                }
                None => unpack(self.builder, source, folder, self.workshop)?,
            }
        }
        recipe.files.iter().try_for_each(|(path, text)| tree::write(&folder.join(path), text))?;
        for patch in recipe.patches_for(self.targets) {
            let (component, name) = (&recipe.name, &patch.name);
            log.step(&format!("applying {name}"));
            let outcome = patch.apply(folder, &recipe.sources).map_err(|error| {
                error.advising(format!("fix it, or add --without-patch {component}/{name}"))
            })?;
            match outcome {
                Outcome::Applied => {}
                Outcome::Present => log.step(&format!("{name} is in the checkout already")),
                Outcome::Skipped => log.step(&format!("{name} changes nothing that is built")),
            }
        }
        Ok(())
    }

    /// What a manifest says of where the component came from.
    fn origin(&self, key: String) -> manifest::Component {
        let Self { recipe, targets, .. } = *self;
        let mut origin = manifest::Component::new(&recipe.name, &recipe.version, &recipe.line);
        origin.cache_key = Some(key);
        let download = |source: &Source| match &source.checkout {
            Some(checkout) => {
                Download::new(format!("checkout of {}", source.name), checkout.sha256())
            }
            None => Download::new(&source.pin.file, &source.pin.sha256),
        };
        origin.sources = recipe.sources.iter().map(download).collect();
        origin.patches = recipe
            .patches_for(targets)
            .map(|patch| manifest::Patch::new(&patch.name, &patch.marker, patch.sha256()))
            .collect();
        origin.options =
            recipe.projects.iter().flat_map(|project| project.options.clone()).collect();
        let alterations = recipe.alterations(targets).into_iter();
        origin.options.extend(alterations.map(|(option, value)| (option.to_owned(), value)));
        origin
    }
}

/// Builds comgr and the device libraries into the unpacked toolchain at `prefix`.
pub(crate) fn complete_toolchain(
    builder: &Builder,
    prefix: &Path,
    workshop: &Workshop<'_>,
) -> Result<()> {
    let recipe = &builder.series.own;
    builder.check(recipe)?;
    // The result serves every target, and its recipe names none.
    let targets = &TargetSet::resolve("gfx803").expect("a known target");
    let steps =
        Steps { builder, recipe, targets, dependencies: &[], workshop, is_incremental: false };
    let sources = &workshop.folder.join("sources");
    workshop.once("prepared", b"", || steps.prepare(sources))?;
    steps.compile(prefix, None, sources, prefix)
}

/// Unpacks a source as it is pinned, under its name in `folder`.
pub(crate) fn unpack(
    builder: &Builder,
    source: &Source,
    folder: &Path,
    workshop: &Workshop<'_>,
) -> Result<()> {
    let archive = builder.fetch(&source.pin)?;
    workshop.log.step(&format!("unpacking {}", source.pin.file));
    archive::unpack_source(&archive, &folder.join(&source.name), &source.skip)
}
