//! Brings a kept work folder up to date, so that Ninja compiles only what has changed.
//!
//! Ninja goes by times, which a checkout, a patch and the cache each set in their own way: an edit
//! that is undone may well be older than the object made from it. So here a file's time moves
//! forward when its contents change, and never otherwise.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rock_core::manifest::Contents;

use crate::component::Component;
use crate::error::{Cause, IoContext, Result};
use crate::recipe::Recipe;
use crate::tree;

/// The version of the records below. It enters the name of a kept folder.
pub(crate) const FORMAT: u32 = 1;

/// Makes `sources` like `staged`, which is used up. What a build wrote among the sources stays.
pub(crate) fn update_sources(recipe: &Recipe, staged: &Path, sources: &Path) -> Result<()> {
    let record = sources.with_extension("list");
    let listed = fs::read(&record).unwrap_or_default();
    let old = listed.split(|&byte| byte == 0).filter(|path| !path.is_empty());
    let old: BTreeSet<PathBuf> = old.map(|path| std::ffi::OsStr::from_bytes(path).into()).collect();
    let new: BTreeSet<PathBuf> = tree::files(staged)?.into_iter().collect();
    if old != new {
        // A project may list its files by a pattern, so CMake must look again.
        let lists = recipe.projects.iter().map(|p| sources.join(&p.source).join("CMakeLists.txt"));
        lists
            .filter(|file| file.exists())
            .try_for_each(|file| set_time(&file, SystemTime::now()))?;
        old.difference(&new).try_for_each(|path| tree::remove(&sources.join(path)))?;
        let paths: Vec<&[u8]> = new.iter().map(|path| path.as_os_str().as_bytes()).collect();
        tree::replace(&record, paths.join(&0))?;
    }
    for path in &new {
        let (from, to) = (staged.join(path), sources.join(path));
        if contents(&to).is_none_or(|present| Some(present) != contents(&from)) {
            match from.read_link() {
                // Ninja sees the time of what a link leads to. If that is not there yet, it is new.
                Ok(target) => drop(set_time(&to.with_file_name(target), SystemTime::now())),
                Err(_) => set_time(&from, SystemTime::now())?,
            }
            tree::create_parent(&to)?;
            tree::remove(&to)?;
            fs::rename(&from, &to).at("write", &to)?;
        }
    }
    tree::remove(staged)
}

/// Makes the files of `dependencies` appear in the empty `prefix`.
pub(crate) fn lend(dependencies: &[Component], prefix: &Path) -> Result<()> {
    let record = prefix.with_extension("times");
    let mut times: BTreeMap<PathBuf, (String, SystemTime)> = match fs::read(&record) {
        Ok(json) => serde_json::from_slice(&json)
            .map_err(|error| Cause::invalid(&record, format!("{error}; delete its folder")))?,
        Err(_) => BTreeMap::new(),
    };
    for dependency in dependencies {
        for file in &dependency.manifest().files {
            let (from, to) = (dependency.prefix().join(&file.path), prefix.join(&file.path));
            tree::share(&from, &to)?;
            let Contents::Regular { sha256, .. } = &file.contents else { continue };
            let own = from.metadata().and_then(|found| found.modified()).at("read", &from)?;
            let (known, time) = times.entry(file.path.clone()).or_insert((sha256.clone(), own));
            if known != sha256 {
                (*known, *time) = (sha256.clone(), SystemTime::now());
            }
            if *time != own {
                // A hard link would share its time with the cache's entry.
                tree::remove(&to)?;
                fs::copy(&from, &to).at("write", &to)?;
                set_time(&to, *time)?;
            }
        }
    }
    tree::replace(&record, serde_json::to_vec(&times).expect("a manifest's paths are text"))
}

/// A link's target, or a file's bytes, with its mode.
fn contents(path: &Path) -> Option<(u32, Vec<u8>)> {
    let bytes = match path.read_link() {
        Ok(target) => target.as_os_str().as_bytes().to_vec(),
        Err(_) => fs::read(path).ok()?,
    };
    Some((path.symlink_metadata().ok()?.permissions().mode(), bytes))
}

fn set_time(path: &Path, time: SystemTime) -> Result<()> {
    File::open(path).and_then(|file| file.set_modified(time)).at("write", path)
}
