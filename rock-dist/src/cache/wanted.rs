//! Which entries of the cache are still wanted, by this checkout or by another.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rock_build::{Builder, Recipe, Stored};
use walkdir::{DirEntry, WalkDir};

use crate::make;
use crate::workspace::Workspace;

/// How long an unfinished or incremental build waits for its next run. An entry with no record of
/// its users is given as long, since any checkout may need it.
const IDLE_LIMIT: Duration = Duration::from_secs(14 * 86_400);

pub(super) struct Wanted {
    keys: BTreeSet<String>,
    checkout: PathBuf,
}

impl Wanted {
    pub(super) fn by(workspace: &Workspace, builder: &Builder, stored: &[Stored]) -> Self {
        let recipes: Vec<Recipe> =
            workspace.components.iter().map(|sys| sys.recipe.clone()).collect();
        let mut keys = builder.keys_of_inputs(&recipes, &hashes(&workspace.root), stored);
        // A component is wanted if today's recipe gives the same one for its targets.
        for manifest in stored.iter().filter_map(Stored::manifest) {
            let plans = make::plans(workspace, &recipes, &manifest.targets, builder);
            keys.extend(plans.iter().map(|plan| plan.key().to_owned()));
        }
        Self { keys, checkout: workspace.root.clone() }
    }

    pub(super) fn holds(&self, entry: &Stored) -> bool {
        let is_recent = super::age(entry) < IDLE_LIMIT && !entry.is_half_deleted();
        if entry.is_work() {
            return is_recent;
        }
        self.keys.contains(entry.key())
            || entry.users().map_or(is_recent, |_| !self.other_users(entry).is_empty())
    }

    pub(super) fn other_users(&self, entry: &Stored) -> Vec<PathBuf> {
        entry.users().into_iter().flatten().filter(|user| *user != self.checkout).collect()
    }

    /// Gives up this checkout's claim on what it no longer names, so that the last user's trim deletes it.
    pub(super) fn release_the_rest(&self, entries: &[&Stored]) -> rock_build::Result<()> {
        let mut rest = entries.iter().filter(|entry| !self.keys.contains(entry.key()));
        rest.try_for_each(|entry| entry.release(&self.checkout))
    }
}

/// Every SHA-256 in the checkout's TOML and Rust files. Recipes, suites, tools and tests each keep
/// their pins in their own way, and a list of those ways would fall behind.
fn hashes(root: &Path) -> BTreeSet<String> {
    let is_ours = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !(is_hidden || entry.path().join("CACHEDIR.TAG").exists())
    };
    let mut hashes = BTreeSet::new();
    for entry in WalkDir::new(root).into_iter().filter_entry(is_ours).flatten() {
        if entry.path().extension().is_some_and(|end| end == "toml" || end == "rs") {
            let text = fs::read_to_string(entry.path()).unwrap_or_default();
            let words = text.split(|c: char| !c.is_ascii_hexdigit());
            hashes.extend(words.filter(|word| word.len() == 64).map(str::to_owned));
        }
    }
    hashes
}

#[cfg(test)]
mod tests {
    use rock_build::Settings;
    use rock_core::TargetSet;
    use rock_core::manifest::Manifest;

    use super::*;

    #[test]
    fn what_todays_recipes_and_pins_name_is_wanted_for_any_target_and_so_is_what_others_use() {
        let (cache, mut settings) = (tempfile::tempdir().unwrap(), Settings::from_env().unwrap());
        settings.cache = cache.path().into();
        let (workspace, builder) =
            (Workspace::read().unwrap(), Builder::new(rock_build::Series::built_in(), settings));
        let recipes: Vec<Recipe> =
            workspace.components.iter().map(|it| it.recipe.clone()).collect();
        let targets = TargetSet::resolve("gfx803,gfx1100").unwrap();
        let plan = make::plans(&workspace, &recipes, &targets, &builder).pop().unwrap();
        let (pin, other) =
            (&workspace.series.toolchain().next().unwrap().sha256()[..32], "e1".repeat(16));
        for (shelf, name, key) in [
            ("downloads", "pinned", pin),
            ("downloads", "unpinned", &other),
            ("toolchains", "former", &other),
            ("components", "current", plan.key()),
            ("components", "outdated", &other),
            ("components", "shared", &other),
            ("components", "unrecorded", &other),
            ("components", "orphaned", &other),
            ("work", "recent", &other),
        ] {
            let folder = cache.path().join(format!("v1/{shelf}/{name}-{key}"));
            Manifest::new("6.4", targets.clone()).write(&folder).unwrap();
            let user = match name {
                "unrecorded" => continue,
                "shared" => cache.path().into(),
                "orphaned" => cache.path().join("a deleted checkout"),
                _ => workspace.root.clone(),
            };
            let record = cache.path().join(format!("v1/users/{name}-{key}"));
            fs::create_dir_all(&record).unwrap();
            std::os::unix::fs::symlink(user, record.join("0")).unwrap();
        }
        let stored = builder.stored().unwrap();
        let wanted = Wanted::by(&workspace, &builder, &stored);
        let kept = stored.iter().filter(|entry| wanted.holds(entry)).map(Stored::name);
        assert_eq!(
            kept.collect::<Vec<_>>(),
            ["pinned", "current", "shared", "unrecorded", "recent"]
        );
    }
}
