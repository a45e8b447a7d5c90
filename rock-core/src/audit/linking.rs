//! Resolving needed libraries as the dynamic loader would, without `LD_LIBRARY_PATH`.
//!
//! Any file may be the first that a process opens, so each must find its needs by its own run
//! path: it can count neither on an inherited `DT_RPATH` nor on a library being loaded already.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use super::binary::Binary;
use super::{Finding, Verdict, roles};
use crate::FormatError;
use crate::elf::{Dynamic, Elf};
use crate::manifest::Manifest;

/// One entry of a run path.
struct Folder<'a> {
    written: &'a str,
    /// Where it leads; `None` if that does not depend on where the file lies.
    place: Option<PathBuf>,
}

/// A dist must hold all that its files need, and they must run on the system that it promises.
pub(super) fn check_in_dist(
    root: &Path,
    manifest: &Manifest,
    path: &Path,
    elf: &Elf<'_>,
) -> Result<Vec<Finding>, FormatError> {
    let dynamic = elf.dynamic()?;
    let folders = run_path(path, &dynamic);
    let is_inside =
        |folder: &Folder<'_>| folder.place.as_ref().is_some_and(|place| place.starts_with(root));
    let outside = folders.iter().position(|folder| !is_inside(folder));

    let mut problems = Vec::new();
    for &name in dynamic.needed.iter().filter(|name| !roles::is_system_library(name)) {
        let problem = match (find(path, name, &folders, elf), outside) {
            (None, _) if folders.is_empty() => "but has no run path to find it by".to_owned(),
            (None, _) => {
                let searched: Vec<_> = folders.iter().map(|folder| folder.written).collect();
                format!("which is missing from its run path, {}", searched.join(":"))
            }
            (Some((_, real)), _) if !real.starts_with(root) => {
                format!("and finds it outside the dist, at {}", real.display())
            }
            (Some((at, _)), Some(outside)) if outside < at => {
                format!(
                    "and looks for it outside the dist first, in `{}`",
                    folders[outside].written
                )
            }
            _ => continue,
        };
        problems.push(format!("needs {name}, {problem}"));
    }
    for (series, floor) in [("GLIBC", &manifest.glibc_floor), ("GLIBCXX", &manifest.glibcxx_floor)]
    {
        if let (Some(needed), Some(floor)) = (elf.highest_version(series)?, floor)
            && needed > *floor
        {
            problems.push(format!("needs {series}_{needed}, but the manifest promises {floor}"));
        }
    }

    let mut findings: Vec<_> = problems.iter().map(|text| Verdict::Failed.of(path, text)).collect();
    if let Some(outside) = outside.filter(|_| findings.is_empty()) {
        let message =
            format!("its run path leads outside the dist, to `{}`", folders[outside].written);
        findings.push(Verdict::Warning.of(path, message));
    }
    Ok(findings)
}

/// The needs that neither a file's run path nor any name in its tree meets.
///
/// Other trees than dists rely on the loader's configuration, which may name any of their folders.
pub(super) fn unmet<'a>(
    names: &HashSet<&OsStr>,
    path: &Path,
    elf: &Elf<'a>,
) -> Result<Vec<&'a str>, FormatError> {
    let mut dynamic = elf.dynamic()?;
    let folders = run_path(path, &dynamic);
    dynamic.needed.retain(|name| {
        !roles::is_system_library(name)
            && !names.contains(OsStr::new(name))
            && find(path, name, &folders, elf).is_none()
    });
    Ok(dynamic.needed)
}

fn run_path<'a>(file: &Path, dynamic: &Dynamic<'a>) -> Vec<Folder<'a>> {
    let list = dynamic.runpath.or(dynamic.rpath).filter(|list| !list.is_empty());
    let entries = list.into_iter().flat_map(|list| list.split(':'));
    entries.map(|written| Folder { written, place: from_origin(file, written) }).collect()
}

/// Where text that begins with `$ORIGIN` leads from a file whose path is canonical.
fn from_origin(file: &Path, text: &str) -> Option<PathBuf> {
    let rest = text.strip_prefix("$ORIGIN").or_else(|| text.strip_prefix("${ORIGIN}"))?;
    if !rest.is_empty() && !rest.starts_with('/') {
        return None;
    }
    let path = file.parent()?.join(rest.trim_start_matches('/'));
    path.canonicalize().ok().or_else(|| {
        // The loader finds nothing through a folder that is missing, so stop at the first.
        let existing = path.ancestors().find(|folder| folder.exists())?;
        let missing = path.strip_prefix(existing).ok()?.components().next();
        Some(existing.canonicalize().ok()?.join(missing.unwrap_or(Component::CurDir)))
    })
}

/// The first library of this name that suits `user`: its place in the run path, and its real path.
fn find(
    file: &Path,
    name: &str,
    folders: &[Folder<'_>],
    user: &Elf<'_>,
) -> Option<(usize, PathBuf)> {
    let suits = |candidate: &PathBuf| {
        let Ok(Some(binary)) = Binary::open(candidate) else { return false };
        matches!(binary.host_elf(), Ok(Some(elf)) if elf.is_loadable() && elf.machine() == user.machine())
    };
    let real = |candidate: PathBuf| candidate.canonicalize().ok().filter(suits);
    // A name with a slash is opened as it stands, and no run path is searched.
    if name.contains('/') {
        return Some((0, real(from_origin(file, name)?)?));
    }
    folders
        .iter()
        .enumerate()
        .find_map(|(at, folder)| Some((at, real(folder.place.as_ref()?.join(name))?)))
}
