//! Faults that show without opening a file: a link that leads nowhere, and a program of no bytes.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use walkdir::DirEntry;

use super::{Check, Finding, roles};

pub(super) fn check(entry: &DirEntry) -> Option<Finding> {
    let path = entry.path();
    if entry.path_is_symlink() {
        // A link into a folder that we may not enter is not known to dangle.
        let error = path.metadata().err()?;
        let link = path.read_link().ok()?;
        return Some(match error.kind() {
            std::io::ErrorKind::PermissionDenied => {
                Check::Links.not_checked(path, format!("is a link to {}: {error}", link.display()))
            }
            _ => Check::Links
                .failed(path, format!("is a link to {}, which is missing", link.display())),
        });
    }
    let empty = entry.metadata().ok().filter(|file| file.is_file() && file.len() == 0)?;
    if roles::library_name(path).is_some() {
        return Some(Check::EmptyFiles.failed(path, "is an empty file, not a library"));
    }
    is_program(path, empty.permissions().mode()).then(|| {
        Check::EmptyFiles.failed(path, "is an empty program: it exits with 0, and does nothing")
    })
}

/// The mode alone proves nothing, since some file systems make every file executable.
fn is_program(path: &Path, mode: u32) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_marker = name.starts_with('.') || name == "__init__.py";
    let in_bin = path.parent().is_some_and(|folder| folder.ends_with("bin"));
    let is_named_so = path.extension().is_none_or(|end| end == "sh" || end == "pl");
    !is_marker && (in_bin || (is_named_so && mode & 0o111 != 0))
}
