//! Comparing a dist with what its manifest lists.

use std::cmp::Reverse;
use std::io;
use std::path::Path;

use super::report::counted;
use super::{Check, Finding, parallel};
use crate::manifest::{self, Contents, File, Manifest, Part};

pub(super) fn check(root: &Path, manifest: &Manifest) -> Vec<Finding> {
    let manifest_path = root.join(manifest::PATH);
    let is_absent = |file: &File| {
        let found = root.join(&file.path).symlink_metadata();
        found.is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    };
    // Every other part is unpacked over the run-time one, or left out.
    let (absent, mut files): (Vec<_>, Vec<_>) =
        manifest.files.iter().partition(|file| file.part != Part::Runtime && is_absent(file));
    let mut findings = Vec::new();
    for (part, name) in [(Part::Headers, "headers"), (Part::Compiler, "compiler")] {
        let absent: Vec<_> = absent.iter().filter(|file| file.part == part).collect();
        let Some(first) = absent.first() else { continue };
        let listed = manifest.files.iter().filter(|file| file.part == part).count();
        findings.push(if absent.len() == listed {
            Check::Manifest
                .not_checked(&manifest_path, format!("the {name} part is not unpacked here"))
        } else {
            let message = format!(
                "is missing; the {name} part lacks {} of its {listed} files, so unpack it again",
                absent.len()
            );
            Check::Manifest.failed(&root.join(&first.path), message)
        });
    }

    // The largest first, so that no thread starts on LLVM when the others are nearly done.
    files.sort_by_key(|file| match file.contents {
        Contents::Regular { size, .. } => Reverse(size),
        Contents::Link { .. } => Reverse(0),
    });
    let problems = parallel::map(&files, |file| {
        Some(Check::Manifest.failed(&root.join(&file.path), problem(root, file)?))
    });
    if problems.iter().all(Option::is_none) {
        let count = counted(files.len(), "file is", "files are");
        findings.push(Check::Manifest.passed(&manifest_path, format!("{count} as listed")));
    }
    findings.extend(problems.into_iter().flatten());
    findings
}

/// A dist below the audited folder, if `path` is its manifest, is audited only as any tree is.
pub(super) fn inner_dist(root: &Path, path: &Path) -> Option<Finding> {
    let dist = path.ancestors().nth(Path::new(manifest::PATH).iter().count())?;
    (path.ends_with(manifest::PATH) && dist != root && dist.starts_with(root)).then(|| {
        let message = "is a dist; to hold it to its manifest and targets, audit it by this path";
        Check::Manifest.not_checked(dist, message)
    })
}

pub(super) fn problem(root: &Path, file: &File) -> Option<String> {
    let path = root.join(&file.path);
    let found = match Contents::of(&path) {
        Ok(found) => found,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Some(format!(
                "is missing; the manifest lists it as part of {}",
                file.component
            ));
        }
        Err(error) => return Some(format!("cannot be read: {error}")),
    };
    if found != file.contents {
        return Some(format!(
            "is {}, but the manifest lists {}",
            describe(&found),
            describe(&file.contents)
        ));
    }
    // A link that leads nowhere is another check's finding.
    let outside = path.canonicalize().ok().filter(|real| !real.starts_with(root))?;
    Some(format!("leads outside the dist, to {}", outside.display()))
}

fn describe(contents: &Contents) -> String {
    match contents {
        Contents::Regular { sha256, size } => format!("{size} bytes with sha256 {sha256:.12}"),
        Contents::Link { link } => format!("a link to {}", link.display()),
    }
}
