//! Reads a user's folder of patches, and finds the source that each is for.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::Builder;
use crate::error::{Cause, Error, IoContext, Result};
use crate::patch::{Patch, diff};
use crate::recipe::{Recipe, read_text};

const EXTENSIONS: [&str; 3] = ["patch", "diff", "mbox"];

/// A recipe's index, and the source of it that a patch is for; `None` if it is for several.
type Place = (usize, Option<String>);

impl Builder {
    /// Adds a user's patches, each to the one of `recipes` that it is for, after the recipe's own.
    ///
    /// `path` is a patch or a folder of them, which apply in the order of their names or of the
    /// folder's `series` file. Each is for `source` if that is given. Where a patch's paths do not
    /// say which source it is for, the sources are fetched and looked at.
    pub fn add_patches(
        &self,
        path: &Path,
        recipes: &mut [&mut Recipe],
        source: Option<&str>,
    ) -> Result<()> {
        let mut earlier: Vec<(BTreeSet<String>, Place)> = Vec::new();
        for file in files(path).map_err(Error::into_usage)? {
            let refuse = |why| Cause::invalid(&file, why).into_usage();
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            let text = read_text(&file).map_err(Error::into_usage)?;
            let mut patch = Patch::parse_users(&name, &text).map_err(refuse)?;
            let paths = patch.paths();
            // It may build on an earlier patch, and so fit no source as that is now.
            let kin = earlier.iter().rfind(|(theirs, _)| !theirs.is_disjoint(&paths));
            let places = self.places(&patch, recipes, source, kin.map(|(_, place)| place))?;
            let [(index, source)] = &places[..] else {
                return Err(refuse(perplexity(&places, recipes)));
            };
            let recipe = &mut *recipes[*index];
            if recipe.patches.iter().any(|other| other.name == patch.name) {
                return Err(refuse(format!("{} has a patch of this name already", recipe.name)));
            }
            patch.source.clone_from(source);
            recipe.patches.push(patch);
            earlier.push((paths, places[0].clone()));
        }
        Ok(())
    }

    /// The places that suit `patch` best.
    fn places(
        &self,
        patch: &Patch,
        recipes: &[&mut Recipe],
        source: Option<&str>,
        kin: Option<&Place>,
    ) -> Result<Vec<Place>> {
        let top = |path: &String| {
            let path = path.strip_prefix("projects/").unwrap_or(path);
            path.split_once('/').map_or("", |(top, _)| top).to_ascii_lowercase()
        };
        let tops: BTreeSet<String> = patch.paths().iter().map(top).collect();
        let (mut named, mut candidates) = (Vec::new(), Vec::new());
        for (index, recipe) in recipes.iter().enumerate() {
            if source.is_none() && tops.iter().all(|top| recipe.source(Some(top)).is_ok()) {
                named.push((index, tops.first().filter(|_| tops.len() == 1).cloned()));
            }
            let wanted = |name: &str| source.map_or(recipe.is_project(name), |s| s == name);
            let sources = recipe.sources.iter().filter(|source| wanted(&source.name));
            candidates.extend(sources.map(|source| (index, source)));
        }
        if !named.is_empty() {
            return Ok(named);
        }
        let mut fits = Vec::new();
        for &(index, source) in &candidates {
            let fit = match &source.checkout {
                _ if candidates.len() == 1 => 2,
                Some(checkout) => patch.fit(source, checkout.folder()),
                None => {
                    let sources =
                        self.sources(recipes[index]).map_err(|error| unplaced(patch, error))?;
                    patch.fit(source, &sources.join(&source.name))
                }
            };
            fits.push((fit, (index, Some(source.name.clone()))));
        }
        let best = fits.iter().map(|(fit, _)| *fit).max().unwrap_or(0);
        fits.retain(|(fit, _)| *fit == best && best > 0);
        Ok(match kin {
            Some(place) if best < 2 => vec![place.clone()],
            _ => fits.into_iter().map(|(_, place)| place).collect(),
        })
    }
}

impl Patch {
    fn paths(&self) -> BTreeSet<String> {
        let text = self.padded_diff();
        let changes = diff::changes(&text, self.is_users).unwrap_or_default();
        changes.iter().flat_map(diff::Change::paths).cloned().collect()
    }
}

fn unplaced(patch: &Patch, error: Error) -> Error {
    if !error.is_offline() {
        return error;
    }
    let name = &patch.name;
    Cause::Usage(format!(
        "only the sources can tell which component {name} is for, and they are not downloaded; \
         run with --fetch first, or say which, as in --patches blas=DIR"
    ))
    .into()
}

fn perplexity(places: &[Place], recipes: &[&mut Recipe]) -> String {
    let name = |(index, source): &Place| {
        source.iter().fold(recipes[*index].name.clone(), |name, source| format!("{name}/{source}"))
    };
    let names: Vec<String> = places.iter().map(name).collect();
    let Some(first) = names.first() else {
        let names: Vec<&str> = recipes.iter().map(|recipe| recipe.name()).collect();
        return format!("no source of {} has the files that it changes", names.join(", "));
    };
    format!("it could be for {}; say which, as in --patches {first}=DIR", names.join(" or "))
}

/// The patches at `path`, in order. A file that would be left out unnoticed is an error.
fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.metadata().at("read", path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    if path.join("series").is_file() {
        let series = read_text(&path.join("series"))?;
        let names = series.lines().filter_map(|line| line.split_whitespace().next());
        files.extend(names.filter(|name| !name.starts_with('#')).map(|name| path.join(name)));
    } else {
        let listed: io::Result<Vec<_>> = fs::read_dir(path).and_then(Iterator::collect);
        for file in listed.at("list", path)?.iter().map(fs::DirEntry::path) {
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            if name.starts_with(['.', '#'])
                || name.starts_with("readme")
                || name.ends_with('~')
                || name.ends_with("0000-cover-letter.patch")
            {
                continue;
            }
            if !name.rsplit_once('.').is_some_and(|(_, end)| EXTENSIONS.contains(&end)) {
                let reason = match file.is_dir() {
                    true => "would not be applied; give a folder a --patches of its own",
                    false => "would not be applied; a patch's name ends in .patch, .diff or .mbox",
                };
                return Err(Cause::invalid(&file, reason));
            }
            files.push(file);
        }
        files.sort();
    }
    if files.is_empty() { Err(Cause::invalid(path, "holds no patch")) } else { Ok(files) }
}
