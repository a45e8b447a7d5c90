//! What a user may change in a recipe: its grouping, its patches and its sources.
//!
//! An altered recipe has a cache key of its own, and its manifest says how it was altered.

use std::collections::BTreeMap;
use std::path::Path;

use rock_core::TargetSet;

use crate::checkout::Checkout;
use crate::error::{Cause, Error, Result};
use crate::patch::{Control, Patch};
use crate::recipe::Recipe;

// The names under which alterations join a manifest's options. No CMake variable looks like them.
const PLAIN: &str = "--plain";
const WITHOUT_PATCH: &str = "--without-patch";
const PATCHES: &str = "--patches";
const SOURCE: &str = "--source";

impl Recipe {
    /// Leaves the build as upstream has it, one file at a time. A recipe that groups no files is
    /// plain already, and stays the same.
    pub fn make_plain(&mut self) {
        for project in &mut self.projects {
            self.is_plain |= project.group.take().is_some();
        }
    }

    /// Leaves out the patch whose file is `NAME.patch`.
    pub fn leave_out_patch(&mut self, name: &str) -> Result<()> {
        let name = name.strip_suffix(".patch").unwrap_or(name);
        if let Some(patch) = self.patches.iter_mut().find(|p| p.name.eq_ignore_ascii_case(name)) {
            patch.is_left_out = true;
            return Ok(());
        }
        let known: Vec<&str> = self.patches.iter().map(|patch| patch.name.as_str()).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        let component = &self.name;
        Err(Cause::Usage(format!("{component} has no patch `{name}`; it has {known}")).into())
    }

    /// The controls of the patches that a build for `targets` applies.
    pub fn controls(&self, targets: &TargetSet) -> Vec<Control> {
        self.patches_for(targets).filter_map(|patch| patch.control.clone()).collect()
    }

    /// Builds what `folder` holds in place of a pinned source, and never writes to it.
    ///
    /// `source` may be left out if the recipe has only one project.
    pub fn use_checkout(&mut self, source: Option<&str>, folder: &Path) -> Result<()> {
        let index = self.source(source)?;
        let is_project = self.is_project(&self.sources[index].name);
        let source = &mut self.sources[index];
        if source.checkout.is_some() {
            return Err(Cause::Usage(format!("{} is given two checkouts", source.name)).into());
        }
        if is_project && folder.is_dir() && !folder.join("CMakeLists.txt").is_file() {
            let reason = format!("has no CMakeLists.txt; name the top folder of {}", source.name);
            return Err(Cause::invalid(folder, reason).into_usage());
        }
        source.checkout =
            Some(Checkout::read(folder, |path| source.skips(path)).map_err(Error::into_usage)?);
        Ok(())
    }

    /// How a build for `targets` departs from the recipe as it was loaded: each of
    /// `cargo xtask dist`'s options that has an effect, with what it applies to.
    pub fn alterations(&self, targets: &TargetSet) -> BTreeMap<&'static str, String> {
        let patches = || self.patches.iter().filter(|patch| patch.is_for(targets));
        let left_out = patches().filter(|patch| patch.is_left_out && !patch.is_users);
        let checkouts = self.sources.iter().filter(|source| source.checkout.is_some());
        let lists: [(_, Vec<String>); 4] = [
            (PLAIN, self.is_plain.then(|| self.name.clone()).into_iter().collect()),
            (WITHOUT_PATCH, left_out.map(|patch| patch.name.clone()).collect()),
            (
                PATCHES,
                self.patches_for(targets).filter(|p| p.is_users).map(Patch::placed_name).collect(),
            ),
            (SOURCE, checkouts.map(|source| source.name.clone()).collect()),
        ];
        let used = lists.into_iter().filter(|(_, list)| !list.is_empty());
        used.map(|(option, list)| (option, list.join(","))).collect()
    }

    /// The recipe with its checkouts as they are now.
    pub(crate) fn refreshed(&self) -> Result<Self> {
        let mut recipe = self.clone();
        for source in &mut recipe.sources {
            if let Some(old) = source.checkout.take() {
                source.checkout = Some(Checkout::read(old.folder(), |path| source.skips(path))?);
            }
        }
        Ok(recipe)
    }

    /// The index of the source of this name, or with `None` of the only project's.
    pub(crate) fn source(&self, name: Option<&str>) -> Result<usize> {
        let only = if let [project] = &self.projects[..] { Some(&*project.source) } else { None };
        let index = self.sources.iter().position(|source| Some(&*source.name) == name.or(only));
        index.ok_or_else(|| {
            let known = self.sources.iter().map(|source| format!("{}/{}", self.name, source.name));
            let (component, known) = (&self.name, known.collect::<Vec<_>>().join(", "));
            let fault = name.map_or("several sources".into(), |name| format!("no source `{name}`"));
            Cause::Usage(format!("{component} has {fault}; name one of {known}")).into()
        })
    }
}

/// Whether an alteration of this name changes what is compiled. A user who makes one is at work on
/// the sources, and will build again.
pub(crate) fn changes_sources(option: &str) -> bool {
    [WITHOUT_PATCH, PATCHES, SOURCE].contains(&option)
}
