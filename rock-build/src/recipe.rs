//! A component's `recipe.toml` and `patches/`: what to download, change, build and expect.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use rock_core::{TargetSet, typed};
use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;
use crate::error::{Cause, IoContext, Result};
use crate::fetch::Pin;
use crate::patch::Patch;
use crate::source::Source;
use crate::{template, tree};

const FORMAT: u32 = 1;
/// The size limit of a recipe and of a patch.
const MAX_BYTES: u64 = 4 << 20;
/// The size limit of an option's value.
const MAX_OPTION_BYTES: usize = 16 << 10;

/// How one ROCm component is built. docs/building.md describes the file.
///
/// What is serialized enters the cache key; costs and comments do not.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    format: u32,
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) line: String,
    #[serde(skip_serializing)]
    pub(crate) cost: Cost,
    #[serde(rename = "source")]
    pub(crate) sources: Vec<Source>,
    /// Files to write among the sources, by path.
    #[serde(default)]
    pub(crate) files: BTreeMap<String, String>,
    #[serde(rename = "project")]
    pub(crate) projects: Vec<Project>,
    pub(crate) result: Expected,
    #[serde(skip)]
    pub(crate) patches: Vec<Patch>,
    /// Whether it had groups, and has lost them.
    #[serde(skip)]
    pub(crate) is_plain: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cost {
    pub(crate) disk_mb: u64,
    /// The most that one compiler takes.
    pub(crate) memory_mb: u64,
}

/// One CMake project, configured, built and installed into the component's prefix.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Project {
    pub(crate) source: String,
    #[serde(default)]
    pub(crate) options: BTreeMap<String, String>,
    pub(crate) group: Option<Group>,
}

/// Compiles the files of one CMake target in units of many files, so that the headers and
/// templates they share are parsed and instantiated once.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Group {
    pub(crate) target: String,
    /// Macros that files define for themselves, undefined after each.
    #[serde(default)]
    pub(crate) undefine: Vec<String>,
    /// Compiled in this order. A file joins the first that matches it, or else is compiled alone.
    pub(crate) units: Vec<Unit>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Unit {
    pub(crate) name: String,
    /// A CMake regular expression over the target's source paths.
    pub(crate) files: String,
    /// The files hold no kernels, so the device pass is left out. If one does, the link fails.
    #[serde(default)]
    pub(crate) host_only: bool,
    /// Its rough compile time, for the estimate of the time left.
    #[serde(skip_serializing)]
    pub(crate) seconds: u32,
}

/// What the prefix must hold in the end, by paths inside it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Expected {
    /// Libraries that must exist.
    pub(crate) libraries: Vec<String>,
    /// Libraries that must hold device code for every target.
    pub(crate) device_code: Vec<String>,
    /// Sonames of the toolchain that are opened at run time, which no DT_NEEDED entry shows.
    pub(crate) opens: Vec<String>,
    /// What upstream installs and nobody should get.
    pub(crate) remove: Vec<String>,
}

impl Recipe {
    /// Reads `recipe.toml` and `patches/*.patch` in a component's folder.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let path = folder.as_ref().join("recipe.toml");
        let mut recipe =
            Self::parse(&read_text(&path)?).map_err(|why| Cause::invalid(&path, why))?;
        let patches = folder.as_ref().join("patches");
        let listed = match fs::read_dir(&patches) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            listed => listed.and_then(Iterator::collect).at("list", &patches)?,
        };
        let mut names: Vec<String> =
            listed.iter().map(|e| e.file_name().to_string_lossy().into()).collect();
        names.sort();
        for name in names.iter().filter(|name| !name.starts_with('.') && !name.ends_with('~')) {
            let path = patches.join(name);
            let Some(stem) = name.strip_suffix(".patch") else {
                return Err(Cause::invalid(
                    &path,
                    "would not be applied; a patch's name ends in .patch",
                ));
            };
            recipe.patches.push(Patch::parse(stem, &read_text(&path)?)?);
        }
        Ok(recipe)
    }

    /// The component's short name, such as `blas`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Upstream's version.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Each source's name and pin, even where a checkout takes its place.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &Pin)> {
        self.sources.iter().map(|source| (source.name.as_str(), &source.pin))
    }

    /// The pins of the sources that no checkout replaces.
    pub fn pins_in_use(&self) -> impl Iterator<Item = &Pin> {
        self.sources.iter().filter(|source| source.checkout.is_none()).map(|source| &source.pin)
    }

    /// The names of the recipe's own patches for `targets`, including any that are left out.
    pub fn required_patches(&self, targets: &TargetSet) -> Vec<String> {
        let own = self.patches.iter().filter(|patch| patch.is_for(targets) && !patch.is_users);
        own.map(|patch| patch.name.clone()).collect()
    }

    /// Whether it has a patch of this name, for any target.
    pub fn has_patch(&self, name: &str) -> bool {
        self.patches.iter().any(|patch| patch.name == name)
    }

    pub(crate) fn checkouts(&self) -> impl Iterator<Item = &Checkout> {
        self.sources.iter().filter_map(|source| source.checkout.as_ref())
    }

    pub(crate) fn patches_for(&self, targets: &TargetSet) -> impl Iterator<Item = &Patch> {
        self.patches.iter().filter(|patch| patch.is_for(targets) && !patch.is_left_out)
    }

    pub(crate) fn is_project(&self, source: &str) -> bool {
        self.projects.iter().any(|project| project.source == source)
    }

    pub(crate) fn parse(text: &str) -> std::result::Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let Header { format } = toml::from_str(text).map_err(|error| error.to_string())?;
        if format != FORMAT {
            return Err(format!(
                "format {format} is not {FORMAT}, the one this rock-build reads; update it"
            ));
        }
        let recipe: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        recipe.check().map(|()| recipe)
    }

    /// Whether the result depends on the targets. One that does not is shared among all dists.
    pub(crate) fn uses_targets(&self) -> bool {
        !self.result.device_code.is_empty()
            || self.templates().any(|text| text.contains("{targets}"))
            || self.patches.iter().any(Patch::is_for_some_targets)
    }

    fn templates(&self) -> impl Iterator<Item = &String> {
        self.projects.iter().flat_map(|project| project.options.values())
    }

    fn check(&self) -> std::result::Result<(), String> {
        let groups = || self.projects.iter().filter_map(|project| project.group.as_ref());
        let sources: Vec<&String> = self.sources.iter().map(|source| &source.name).collect();
        let units: Vec<&String> =
            groups().flat_map(|group| &group.units).map(|unit| &unit.name).collect();
        let projects: Vec<&String> = self.projects.iter().map(|project| &project.source).collect();
        let macros: Vec<&String> = groups().flat_map(|group| &group.undefine).collect();
        for names in [&vec![&self.name], &sources, &units, &projects, &macros] {
            let mut seen = BTreeSet::new();
            for name in names {
                let plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
                if name.is_empty() || !name.chars().all(plain) {
                    return Err(format!(
                        "the name `{name}` may have only letters, digits, _ and -"
                    ));
                }
                if !seen.insert(name) {
                    return Err(format!("the name `{name}` is used twice"));
                }
            }
        }
        let sources = BTreeSet::from_iter(sources);
        if let Some(unknown) = projects.iter().find(|name| !sources.contains(*name)) {
            return Err(format!(
                "a project's source is `{unknown}`, and no [[source]] has that name"
            ));
        }
        let Expected { libraries, device_code, opens, remove } = &self.result;
        let mut paths =
            [libraries, device_code, opens, remove].into_iter().flatten().chain(self.files.keys());
        if let Some(path) = paths.find(|path| !tree::stays_inside(path)) {
            return Err(format!("the path `{path}` must be relative, with no `..`"));
        }
        let mut options = self.projects.iter().flat_map(|project| &project.options);
        if let Some((name, _)) = options.find(|(_, value)| value.len() > MAX_OPTION_BYTES) {
            return Err(format!("the option {name} is longer than {MAX_OPTION_BYTES} bytes"));
        }
        self.templates().try_for_each(|text| template::check(text))?;
        self.sources.iter().try_for_each(|source| source.pin.check())
    }
}

/// A text file as Windows saves it reads like any other, so it has the same cache key too.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    typed::read(path, MAX_BYTES).at("read", path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_without_end_and_an_option_without_end_are_refused() {
        assert!(read_text("/dev/zero".as_ref()).unwrap_err().to_string().contains("4 MiB"));
        let text = format!(
            "format = 1\nname = 'a'\nversion = '1'\nline = '6.4'\nresult = {{}}\n\
             cost = {{ disk_mb = 1, memory_mb = 1 }}\n\
             source = [{{ name = 's', pin = {{ file = 'f', sha256 = '{}' }} }}]\n\
             project = [{{ source = 's', options.A = '{}' }}]",
            "a".repeat(64),
            "{".repeat(MAX_OPTION_BYTES + 1)
        );
        assert!(Recipe::parse(&text).unwrap_err().contains("the option A is longer than"));
    }
}
