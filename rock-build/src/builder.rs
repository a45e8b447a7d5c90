//! Takes a recipe through the cache to an audited component.

use std::fmt;
use std::path::{Path, PathBuf};

use rock_core::TargetSet;
use rock_core::manifest::{self, Download};

use crate::cache::{Cache, Entry, Shelf, Workshop};
use crate::cmake::{self, CMake};
use crate::component::{self, Component};
use crate::error::{Cause, Result};
use crate::fetch::{Fetcher, Pin, Places};
use crate::jobs::Jobs;
use crate::line::Line;
use crate::patch::Patch;
use crate::preflight::{self, Needs};
use crate::progress::{Event, Observer};
use crate::recipe::Recipe;
use crate::settings::Settings;
use crate::toolchain::Toolchain;
use crate::{archive, closure, digest, tree};

/// Downloads and builds into one cache. Any number of builders may share that cache at once.
pub struct Builder {
    settings: Settings,
    cache: Cache,
    observer: Box<Observer>,
    pub(crate) line: Line,
    pub(crate) places: Places,
    pub(crate) jobs: Jobs,
}

/// What a build would do.
#[derive(Clone, Debug)]
pub struct Plan {
    key: String,
    cached: bool,
}

impl Plan {
    /// Whether the component is in the cache already.
    pub fn is_cached(&self) -> bool {
        self.cached
    }
}

impl Builder {
    /// A builder that reports to nobody. It touches nothing until it is asked for something.
    pub fn new(settings: Settings) -> Self {
        Self {
            cache: Cache::new(&settings.cache),
            observer: Box::new(|_| {}),
            line: Line::current().clone(),
            places: Places::of_this_machine(settings.mirror.clone()),
            jobs: Jobs::choose(settings.jobs),
            settings,
        }
    }

    /// Has `observer` told of each [`Event`].
    #[must_use]
    pub fn with_observer(mut self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.observer = Box::new(observer);
        self
    }

    /// The pinned file, in the cache, with its hash checked.
    pub fn fetch(&self, pin: &Pin) -> Result<PathBuf> {
        self.fetcher().fetch(pin)
    }

    /// The line's toolchain, unpacked in the cache.
    pub fn toolchain(&self) -> Result<Toolchain> {
        preflight::check_cache_path(&self.settings.cache)?;
        Toolchain::ensure(&self.line, &self.fetcher())
    }

    /// A folder in the cache with each of the recipe's sources under its name, not patched.
    pub fn sources(&self, recipe: &Recipe) -> Result<PathBuf> {
        let name = format!("{}-sources", recipe.name);
        let entry = self.cache.entry(Shelf::Sources, &name, &digest::key(&recipe.sources));
        entry.fill(&self.observer, |workshop| {
            let folder = workshop.folder.join("sources");
            self.unpack_sources(recipe, &folder, workshop).map(|()| folder)
        })?;
        Ok(entry.path().to_owned())
    }

    /// A folder in the cache with the contents of a pinned archive.
    pub(crate) fn unpacked(&self, name: &str, pin: &Pin) -> Result<PathBuf> {
        let entry = self.cache.entry(Shelf::Sources, name, &digest::key(pin));
        entry.fill(&self.observer, |workshop| {
            let folder = workshop.folder.join("unpacked");
            tree::reset(&folder)?;
            archive::unpack(&self.fetch(pin)?, &folder).map(|()| folder)
        })?;
        Ok(entry.path().to_owned())
    }

    /// Looks the component up, given the plans of its dependencies, and changes nothing.
    pub fn plan(&self, recipe: &Recipe, targets: &TargetSet, dependencies: &[Plan]) -> Plan {
        let keys = dependencies.iter().map(|plan| plan.key.as_str());
        let (key, entry) = self.entry(recipe, targets, keys.collect());
        Plan { key, cached: entry.is_filled() }
    }

    /// Checks that this machine has the tools, disk and memory to build `recipe`.
    ///
    /// [`build`](Self::build) does so too. Call this for every recipe first, to fail before any.
    pub fn check(&self, recipe: &Recipe) -> Result<()> {
        preflight::check_cache_path(&self.settings.cache)?;
        tree::create(&self.settings.cache)?;
        let (tools, cost) = (&self.line.system_tools, &recipe.cost);
        let needs = Needs { tools, disk_mb: cost.disk_mb, memory_mb: cost.memory_mb };
        preflight::check(&recipe.name, &self.settings.cache, &needs)
    }

    /// The component of `recipe` for `targets`, from the cache or built now on `dependencies`.
    pub fn build(
        &self,
        recipe: &Recipe,
        targets: &TargetSet,
        dependencies: &[Component],
    ) -> Result<Component> {
        if recipe.line != self.line.name {
            let (name, wanted, ours) = (&recipe.name, &recipe.line, &self.line.name);
            let reason = format!(
                "{name}'s recipe is for ROCm line {wanted}, and this rock-build is for {ours}"
            );
            return Err(Cause::Usage(reason).into());
        }
        dependencies.iter().try_for_each(|dependency| dependency.check_line(recipe))?;
        let targets = &self.line.buildable(targets)?;
        let (key, entry) =
            self.entry(recipe, targets, dependencies.iter().filter_map(Component::key).collect());
        entry.fill(&self.observer, |workshop| {
            self.make(recipe, targets, dependencies, key, workshop)
        })?;
        Component::open(entry.path())
    }

    /// The key covers every input, and no path or setting of this machine.
    fn entry(
        &self,
        recipe: &Recipe,
        targets: &TargetSet,
        mut dependencies: Vec<&str>,
    ) -> (String, Entry) {
        dependencies.sort_unstable();
        let patches: Vec<_> = patches(recipe, targets)
            .map(|patch| (&patch.name, &patch.marker, patch.sha256()))
            .collect();
        let grouping = recipe.projects.iter().any(|project| project.group.is_some());
        let grouping = grouping.then_some(cmake::UNIT_FUNCTIONS);
        let targets = recipe.uses_targets().then(|| targets.to_string());
        let key = digest::key((&self.line, recipe, patches, grouping, targets, dependencies));
        let entry = self.cache.entry(Shelf::Components, &recipe.name, &key);
        (key, entry)
    }

    fn make(
        &self,
        recipe: &Recipe,
        targets: &TargetSet,
        dependencies: &[Component],
        key: String,
        workshop: &Workshop<'_>,
    ) -> Result<PathBuf> {
        self.check(recipe)?;
        let toolchain = &self.toolchain()?;
        let (sources, prefix) = (&workshop.folder.join("sources"), &workshop.folder.join("prefix"));
        workshop.once("prepared", || {
            self.unpack_sources(recipe, sources, workshop)?;
            recipe
                .files
                .iter()
                .try_for_each(|(path, text)| tree::write(&sources.join(path), text))?;
            for patch in patches(recipe, targets) {
                workshop.log.step(&format!("applying {}", patch.name));
                patch.apply(sources)?;
            }
            Ok(())
        })?;
        // The prefix is made anew in each run, so nothing that a killed one left there is cached.
        // Links and installed files keep their times, so this recompiles nothing.
        tree::reset(prefix)?;
        dependencies.iter().try_for_each(|dependency| dependency.lend_to(prefix))?;
        let (line, jobs) = (&self.line, &self.jobs);
        let cmake = CMake { line, recipe, targets, toolchain, jobs, workshop, sources, prefix };
        recipe.projects.iter().try_for_each(|project| cmake.build(project))?;

        workshop.log.step("auditing");
        recipe.result.remove.iter().try_for_each(|path| tree::remove(&prefix.join(path)))?;
        closure::complete(prefix, &recipe.result.opens, toolchain)?;
        component::seal(prefix, recipe, origin(recipe, targets, key), targets, dependencies)?;
        Ok(prefix.clone())
    }

    fn unpack_sources(
        &self,
        recipe: &Recipe,
        folder: &Path,
        workshop: &Workshop<'_>,
    ) -> Result<()> {
        tree::reset(folder)?;
        for source in &recipe.sources {
            let archive = self.fetch(&source.pin)?;
            workshop.log.step(&format!("unpacking {}", source.pin.file));
            archive::unpack_source(&archive, &folder.join(&source.name), &source.skip)?;
        }
        Ok(())
    }

    fn fetcher(&self) -> Fetcher<'_> {
        let (cache, places, observer) = (&self.cache, &self.places, &*self.observer);
        Fetcher { cache, places, offline: self.settings.offline, observer }
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("cache", &self.settings.cache).finish_non_exhaustive()
    }
}

fn patches<'a>(recipe: &'a Recipe, targets: &TargetSet) -> impl Iterator<Item = &'a Patch> {
    recipe.patches.iter().filter(|patch| patch.is_for(targets))
}

/// What a manifest says of where the component came from.
fn origin(recipe: &Recipe, targets: &TargetSet, key: String) -> manifest::Component {
    let mut origin = manifest::Component::new(&recipe.name, &recipe.version, &recipe.line);
    origin.cache_key = Some(key);
    let pins = recipe.sources.iter().map(|source| &source.pin);
    origin.sources = pins.map(|pin| Download::new(&pin.file, &pin.sha256)).collect();
    origin.patches = patches(recipe, targets)
        .map(|patch| manifest::Patch::new(&patch.name, &patch.marker, patch.sha256()))
        .collect();
    origin.options = recipe.projects.iter().flat_map(|project| project.options.clone()).collect();
    origin
}
