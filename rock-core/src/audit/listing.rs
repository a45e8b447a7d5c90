//! Comparing a dist with what its manifest lists.

use std::cmp::Reverse;
use std::io;
use std::path::Path;

use super::report::counted;
use super::{Finding, Verdict, parallel};
use crate::manifest::{self, Contents, File, Manifest};

pub(super) fn check(root: &Path, manifest: &Manifest) -> Vec<Finding> {
    let manifest_path = root.join(manifest::PATH);
    let mut findings = Vec::new();
    for component in manifest.components.iter().filter(|component| component.line != manifest.line)
    {
        let message = format!(
            "component {} is of line {}, but the dist is of line {}; two lines never mix",
            component.name, component.line, manifest.line
        );
        findings.push(Verdict::Failed.of(&manifest_path, message));
    }

    // The largest first, so that no thread starts on LLVM when the others are nearly done.
    let mut files: Vec<_> = manifest.files.iter().collect();
    files.sort_by_key(|file| match file.contents {
        Contents::Regular { size, .. } => Reverse(size),
        Contents::Link { .. } => Reverse(0),
    });
    let problems = parallel::map(&files, |file| {
        Some(Verdict::Failed.of(&root.join(&file.path), problem(root, file)?))
    });
    findings.extend(problems.into_iter().flatten());

    if findings.is_empty() {
        let count = counted(files.len(), "file is", "files are");
        findings.push(Verdict::Passed.of(&manifest_path, format!("{count} as listed")));
    }
    findings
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
    match path.canonicalize() {
        Ok(real) if real.starts_with(root) => None,
        Ok(real) => Some(format!("leads outside the dist, to {}", real.display())),
        Err(_) => Some(format!("is {}, which is missing", describe(&found))),
    }
}

fn describe(contents: &Contents) -> String {
    match contents {
        Contents::Regular { sha256, size } => format!("{size} bytes with sha256 {sha256:.12}"),
        Contents::Link { link } => format!("a link to {}", link.display()),
    }
}
