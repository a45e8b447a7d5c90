//! Applies a patch to a folder of sources, whole or not at all.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::Patch;
use super::diff::{self, Change};
use crate::error::{IoContext, Result};
use crate::source::Source;
use crate::tree;

/// What became of a patch that did not fail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Applied,
    /// A checkout holds it already.
    Present,
    /// It is a user's, and changes only what the recipe leaves out, such as tests.
    Skipped,
}

/// Each changed file's new text, or `None` if it is deleted.
type Edits = BTreeMap<String, Option<String>>;

impl Patch {
    /// Applies the patch under `root`, which holds `sources`. On an error, no file has changed.
    pub(crate) fn apply(&self, root: &Path, sources: &[Source]) -> Result<Outcome> {
        let text = self.padded_diff();
        let mut changes = diff::changes(&text, self.is_users).map_err(|why| self.error(why))?;
        if let Some(source) = sources.iter().find(|s| Some(&s.name) == self.source.as_ref()) {
            changes = within(&changes, source, &root.join(&source.name));
            for change in &mut changes {
                change.rename_paths(|path| format!("{}/{path}", source.name));
            }
            if changes.is_empty() {
                return Ok(Outcome::Skipped);
            }
        }
        let in_checkout = |path: &String| {
            sources.iter().any(|s| s.checkout.is_some() && Path::new(path).starts_with(&s.name))
        };
        let forward = self.edits(&changes, root);
        if changes.iter().flat_map(Change::paths).any(in_checkout)
            && self.is_present(&changes, root, forward.is_ok())?
        {
            return Ok(Outcome::Present);
        }
        write(&forward.map_err(|why| self.error(why))?, &changes, root)?;
        Ok(Outcome::Applied)
    }

    /// How well the patch suits `source`, which lies in `folder`: 0 if it changes a file that is
    /// not there, 2 if it or its reverse applies, else 1.
    pub(crate) fn fit(&self, source: &Source, folder: &Path) -> u8 {
        let text = self.padded_diff();
        let changes = within(&diff::changes(&text, true).unwrap_or_default(), source, folder);
        let applies = edits(&changes, folder).is_ok() || edits(&reverse(&changes), folder).is_ok();
        match (changes.is_empty(), applies) {
            (true, _) => 1,
            (false, true) => 2,
            (false, false) => finds_its_files(&changes, folder).into(),
        }
    }

    fn edits(&self, changes: &[Change<'_>], root: &Path) -> std::result::Result<Edits, String> {
        for (index, change) in changes.iter().enumerate() {
            let name = change.paths().next().map_or("", String::as_str);
            if !self.is_users && change.from != change.to {
                return Err("may only change existing text files; add files in the recipe".into());
            }
            if !self.is_users && changes[..index].iter().any(|other| other.to == change.to) {
                return Err(format!("names {name} twice; put its hunks under one header"));
            }
            if read(root, name).is_ok_and(|text| self.is_marked(&text)) {
                return Err(format!("finds its marker in {name} already, so it proves nothing"));
            }
        }
        let edits = edits(changes, root)?;
        match self.marker.is_empty() || edits.values().flatten().any(|text| self.is_marked(text)) {
            true => Ok(edits),
            false => Err(format!("left no marker `{}` in the sources", self.marker)),
        }
    }

    fn is_marked(&self, text: &str) -> bool {
        !self.marker.is_empty() && text.contains(&self.marker)
    }

    /// Whether a checkout holds the whole patch. `applies` says whether it could be applied too.
    fn is_present(&self, changes: &[Change<'_>], root: &Path, applies: bool) -> Result<bool> {
        let undoes = |changes: &[Change<'_>]| edits(&reverse(changes), root).is_ok();
        if self.marker.is_empty() {
            let adds = changes.iter().any(Change::adds);
            return match (undoes(changes), applies) {
                (true, true) if adds => {
                    Err(self.error("applies, and yet seems to be in the checkout already".into()))
                }
                (undone, _) => Ok(undone && !applies),
            };
        }
        // The marker vouches for the patch, so the lines around its own may have been edited.
        let text = |change: &Change<'_>| read(root, change.to.as_ref()?).ok();
        let holds = |change: &Change<'_>| {
            let (text, alone) = (text(change).unwrap_or_default(), std::slice::from_ref(change));
            change.added_lines().all(|line| text.contains(line.trim()))
                && (edits(alone, root).is_err() || (change.adds() && undoes(alone)))
        };
        Ok(changes.iter().filter_map(text).any(|text| self.is_marked(&text))
            && changes.iter().all(holds))
    }
}

/// The changes with paths from the top of `source`, less those to what the recipe leaves out.
///
/// A diff may have been made there, in the folder above, or in one of upstream's combined
/// repositories, which keep each library under `projects/`.
fn within<'a>(changes: &[Change<'a>], source: &Source, folder: &Path) -> Vec<Change<'a>> {
    let all_begin = |top: &str| {
        let mut tops = changes.iter().flat_map(Change::paths).map(|path| path.split_once('/'));
        tops.all(|parts| parts.is_some_and(|(first, _)| first.eq_ignore_ascii_case(top)))
    };
    let depths = [(2, all_begin("projects")), (1, all_begin(&source.name)), (0, true)];
    let mut readings = Vec::new();
    for (depth, _) in depths.into_iter().filter(|(_, possible)| *possible) {
        let mut changes = changes.to_vec();
        for change in &mut changes {
            change.rename_paths(|path| path.splitn(depth + 1, '/').last().unwrap_or(path).into());
        }
        changes.retain(|change| !change.paths().all(|path| source.skips(path.as_ref())));
        readings.push(changes);
    }
    let best = readings.iter().position(|changes| finds_its_files(changes, folder));
    readings.swap_remove(best.unwrap_or(0))
}

fn finds_its_files(changes: &[Change<'_>], root: &Path) -> bool {
    changes.iter().enumerate().all(|(index, change)| {
        change.from.as_ref().is_none_or(|path| root.join(path).is_file())
            || changes[..index].iter().any(|earlier| earlier.to == change.from)
    })
}

fn reverse<'a>(changes: &'a [Change<'_>]) -> Vec<Change<'a>> {
    changes.iter().rev().map(Change::reverse).collect()
}

fn read(root: &Path, name: &str) -> std::result::Result<String, String> {
    if !tree::stays_inside(name) || !root.join(name).is_file() {
        return Err(format!("changes {name}, which is not among the sources"));
    }
    fs::read_to_string(root.join(name)).map_err(|error| format!("cannot read {name}: {error}"))
}

fn edits(changes: &[Change<'_>], root: &Path) -> std::result::Result<Edits, String> {
    let mut edits = Edits::new();
    for change in changes {
        let current = |name: &str| match edits.get(name) {
            Some(text) => text.clone().ok_or_else(|| format!("changes {name} after deleting it")),
            None => read(root, name),
        };
        let name = change.paths().next().map_or("", String::as_str);
        let before = change.from.as_deref().map(current).transpose()?.unwrap_or_default();
        if let Some(new) = change.to.as_ref().filter(|_| change.to != change.from) {
            if !tree::stays_inside(new) {
                return Err(format!("makes {new}, which is not among the sources"));
            }
            if current(new).is_ok_and(|text| !text.is_empty()) {
                return Err(format!("makes {new}, which is there already"));
            }
        }
        if change.is_unanchored() && !before.is_empty() {
            return Err(format!("adds to {name} with no context; make the diff with -U3"));
        }
        // A patch's own line ends were made plain when it was read.
        let after = diffy::apply(&before, &change.hunks)
            .or_else(|_| diffy::apply(&before.replace("\r\n", "\n"), &change.hunks))
            .map_err(|error| format!("does not apply exactly to {name}: {error}"))?;
        if change.to.is_none() && !after.is_empty() {
            return Err(format!("deletes {name}, which holds more than the patch shows"));
        }
        edits.extend(change.from.clone().filter(|_| !change.is_copy).map(|from| (from, None)));
        edits.extend(change.to.clone().map(|to| (to, Some(after))));
    }
    Ok(edits)
}

fn write(edits: &Edits, changes: &[Change<'_>], root: &Path) -> Result<()> {
    let mut modes = BTreeMap::new();
    for change in changes {
        let mode_of = |name: &String| {
            let on_disk = || Some(root.join(name).metadata().ok()?.permissions().mode());
            modes.get(name).copied().or_else(on_disk)
        };
        let stated = change.executable.map(|executable| if executable { 0o755 } else { 0o644 });
        let mode = stated.or_else(|| mode_of(change.from.as_ref()?));
        modes.extend(change.to.as_ref().zip(mode));
    }
    for (name, text) in edits {
        let path = root.join(name);
        match text {
            Some(text) => tree::write(&path, text)?,
            None => tree::remove(&path)?,
        }
        if let (Some(_), Some(&mode)) = (text, modes.get(name)) {
            fs::set_permissions(&path, Permissions::from_mode(mode)).at("write", &path)?;
        }
    }
    Ok(())
}
