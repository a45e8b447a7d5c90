//! Takes a recipe through the cache to an audited component.

mod steps;
mod users_patches;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

use rock_core::TargetSet;

use self::steps::Steps;
use crate::cache::{Alias, Cache, Entry, Shelf, Stored};
use crate::checkout::Checkout;
use crate::component::Component;
use crate::error::{Cause, Result};
use crate::fetch::{Fetcher, Pin, Places};
use crate::jobs::Jobs;
use crate::launcher::Launcher;
use crate::preflight::{self, Needs};
use crate::progress::{Event, Observer};
use crate::recipe::Recipe;
use crate::series::Series;
use crate::settings::Settings;
use crate::toolchain::{self, Toolchain};
use crate::{alter, archive, cmake, digest, incremental, tree};

/// Downloads and builds into one cache. Any number of builders may share that cache at once.
pub struct Builder {
    settings: Settings,
    observer: Box<Observer>,
    pub(crate) cache: Cache,
    pub(crate) series: Series,
    pub(crate) places: Places,
    /// Where the link to a cache with a space in its path may go.
    pub(crate) alias_places: Vec<PathBuf>,
    pub(crate) jobs: Jobs,
    /// The caller's variables, for the launcher alone.
    pub(crate) environment: Vec<(OsString, OsString)>,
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

    /// The hash of all that the component is made from.
    pub fn key(&self) -> &str {
        &self.key
    }
}

impl Builder {
    /// A builder that reports to nobody. It touches nothing until it is asked for something.
    pub fn new(series: Series, settings: Settings) -> Self {
        Self {
            cache: Cache::new(&settings.cache),
            observer: Box::new(|_| {}),
            series,
            places: Places::of_this_machine(settings.mirror.clone()),
            alias_places: Alias::places(),
            jobs: Jobs::choose(settings.jobs),
            environment: std::env::vars_os().collect(),
            settings,
        }
    }

    /// Has `observer` told of each [`Event`].
    #[must_use]
    pub fn with_observer(mut self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.observer = Box::new(observer);
        self
    }

    /// The release series that it builds.
    pub fn series(&self) -> &Series {
        &self.series
    }

    /// The pinned file, in the cache, with its hash checked.
    pub fn fetch(&self, pin: &Pin) -> Result<PathBuf> {
        self.fetcher().fetch(pin)
    }

    /// Whether the pinned file is in the cache.
    pub fn has_fetched(&self, pin: &Pin) -> bool {
        pin.check().is_ok() && self.fetcher().entry(pin).is_filled()
    }

    /// Whether the series' toolchain is unpacked in the cache.
    pub fn has_toolchain(&self) -> bool {
        Toolchain::entry(&self.series, &self.cache).is_filled()
    }

    /// The series' toolchain, in the cache. The first call downloads it, and builds its comgr.
    pub fn toolchain(&self) -> Result<Toolchain> {
        Alias::check(&self.settings.cache)?;
        let entry = Toolchain::entry(&self.series, &self.cache);
        entry.fill(&self.observer, |workshop| {
            let prefix = toolchain::unpack(&self.series, &self.fetcher(), workshop, entry.path())?;
            steps::complete_toolchain(self, &prefix, workshop).map(|()| prefix)
        })?;
        Ok(Toolchain::at(entry.path()))
    }

    /// A folder in the cache with each of the recipe's pinned sources under its name, not patched.
    pub fn sources(&self, recipe: &Recipe) -> Result<PathBuf> {
        let name = format!("{}-sources", recipe.name);
        let entry = self.cache.entry(Shelf::Sources, &name, &digest::key(&recipe.sources));
        entry.fill(&self.observer, |workshop| {
            let folder = workshop.folder.join("sources");
            tree::reset(&folder)?;
            let unpack = |source| steps::unpack(self, source, &folder, workshop);
            recipe.sources.iter().try_for_each(unpack).map(|()| folder)
        })?;
        Ok(entry.path().to_owned())
    }

    /// A folder in the cache with the contents of a pinned archive.
    pub fn unpacked(&self, name: &str, pin: &Pin) -> Result<PathBuf> {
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
        self.alias()?;
        self.launcher()?;
        self.check_apart(recipe)?;
        tree::create(&self.settings.cache)?;
        let (tools, cost) = (&self.series.system_tools, &recipe.cost);
        let needs = Needs { tools, disk_mb: cost.disk_mb, memory_mb: cost.memory_mb };
        preflight::check(&recipe.name, &self.settings.cache, &needs)
    }

    /// The component of `recipe` for `targets`, from the cache or built now on `dependencies`.
    ///
    /// If its sources or patches were altered, or those of a dependency, its work folder is kept,
    /// and the next such build compiles only what has changed.
    pub fn build(
        &self,
        recipe: &Recipe,
        targets: &TargetSet,
        dependencies: &[Component],
    ) -> Result<Component> {
        if recipe.line != self.series.name {
            let (name, wanted, ours) = (&recipe.name, &recipe.line, &self.series.name);
            let reason =
                format!("{name}'s recipe is for ROCm {wanted}, and this rock-build is for {ours}");
            return Err(Cause::Usage(reason).into());
        }
        dependencies.iter().try_for_each(|dependency| dependency.check_line(recipe))?;
        let targets = &self.series.buildable(targets)?;
        self.check_apart(recipe)?;
        let recipe = &recipe.refreshed()?;
        let (key, mut entry) =
            self.entry(recipe, targets, dependencies.iter().filter_map(Component::key).collect());
        let origins = dependencies.iter().flat_map(|dependency| &dependency.manifest().components);
        let is_incremental = recipe.alterations(targets).into_keys().any(alter::changes_sources)
            || origins.flat_map(|it| it.options.keys()).any(|name| alter::changes_sources(name));
        if is_incremental {
            entry = entry.made_in(self.kept_folder(recipe, targets));
        }
        entry.fill(&self.observer, |workshop| {
            Steps { builder: self, recipe, targets, dependencies, workshop, is_incremental }
                .run(key)
        })?;
        Component::open(entry.path())
    }

    /// What the cache holds. Whatever rock did not put there is left out.
    pub fn stored(&self) -> Result<Vec<Stored>> {
        self.cache.stored()
    }

    /// The keys of the toolchain, of the recipes' unpacked sources, and of the files among `stored`
    /// that have one of `hashes`, unpacked or not. A component's key is its [`Plan`](crate::Plan)'s.
    pub fn keys_of_inputs(
        &self,
        recipes: &[Recipe],
        hashes: &BTreeSet<String>,
        stored: &[Stored],
    ) -> BTreeSet<String> {
        let mut keys = BTreeSet::from([Toolchain::key(&self.series)]);
        keys.extend(recipes.iter().map(|recipe| digest::key(&recipe.sources)));
        for download in stored.iter().filter(|stored| stored.shelf == Shelf::Downloads) {
            if let Some(sha256) = hashes.iter().find(|hash| hash.starts_with(download.key())) {
                let (file, sha256) = (download.name().to_owned(), sha256.clone());
                let pin = Pin { file, sha256, debian: None, upstream: None, conda: None };
                keys.extend([download.key().to_owned(), digest::key(pin)]);
            }
        }
        keys
    }

    fn check_apart(&self, recipe: &Recipe) -> Result<()> {
        let cache = self.settings.cache.ancestors().find_map(|folder| folder.canonicalize().ok());
        let mut folders = recipe.checkouts().map(Checkout::folder);
        let reason = "holds the cache, and a checkout is never written to; move ROCK_CACHE";
        match folders.find(|folder| cache.as_ref().is_some_and(|cache| cache.starts_with(folder))) {
            Some(folder) => Err(Cause::invalid(folder, reason).into_usage()),
            None => Ok(()),
        }
    }

    pub(crate) fn alias(&self) -> Result<Alias> {
        Alias::new(&self.settings.cache, &self.alias_places)
    }

    pub(crate) fn launcher(&self) -> Result<Option<Launcher>> {
        let name = self.settings.launcher.as_ref();
        name.map(|name| Launcher::find(name, self.environment.clone())).transpose()
    }

    /// The key covers every input, and no path or setting of this machine.
    fn entry(
        &self,
        recipe: &Recipe,
        targets: &TargetSet,
        mut dependencies: Vec<&str>,
    ) -> (String, Entry) {
        dependencies.sort_unstable();
        let patches: Vec<_> = recipe
            .patches_for(targets)
            .map(|patch| (&patch.name, &patch.marker, patch.sha256()))
            .collect();
        let spec = recipe.uses_targets().then(|| targets.to_string());
        let mut key = digest::key((
            Toolchain::key(&self.series),
            recipe,
            patches,
            grouping(recipe),
            spec,
            dependencies,
        ));
        let alterations = recipe.alterations(targets);
        if !alterations.is_empty() {
            let checkouts: Vec<String> = recipe.checkouts().map(Checkout::sha256).collect();
            key = digest::key((key, alterations, checkouts));
        }
        let entry = self.cache.entry(Shelf::Components, &recipe.name, &key);
        (key, entry)
    }

    /// Its key covers what decides the commands, and leaves the files that they read to Ninja.
    /// Each checkout has a folder of its own, so that going from one to another loses nothing.
    fn kept_folder(&self, recipe: &Recipe, targets: &TargetSet) -> Entry {
        let spec = recipe.uses_targets().then(|| targets.to_string());
        let checkouts: Vec<_> =
            recipe.checkouts().map(|it| it.folder().to_string_lossy()).collect();
        let inputs = (
            incremental::FORMAT,
            Toolchain::key(&self.series),
            recipe,
            grouping(recipe),
            spec,
            checkouts,
        );
        self.cache.entry(Shelf::Work, &format!("{}-incremental", recipe.name), &digest::key(inputs))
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

/// The code that groups the recipe's files, if any does.
fn grouping(recipe: &Recipe) -> Option<&'static str> {
    recipe.projects.iter().any(|project| project.group.is_some()).then_some(cmake::UNIT_FUNCTIONS)
}
