//! Operations on folders of files, with errors that name the path.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{IoContext, Result};

pub(crate) fn create(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).at("create", folder)
}

pub(crate) fn create_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), create)
}

pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    create_parent(path)?;
    fs::write(path, contents).at("write", path)
}

/// Writes a file whole or not at all.
pub(crate) fn replace(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let partial = path.with_added_extension("partial");
    write(&partial, contents)?;
    fs::rename(&partial, path).at("write", path)
}

/// Removes a file, a link or a whole folder. One that is absent is no error.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
    .at("remove", path)
}

/// Leaves `folder` present and empty.
pub(crate) fn reset(folder: &Path) -> Result<()> {
    remove(folder)?;
    create(folder)
}

/// Every file and link under `root`, relative to it, in a fixed order.
pub(crate) fn files(root: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name() {
        let entry = entry.map_err(Into::into).at("list", root)?;
        if !entry.file_type().is_dir() {
            found.extend(entry.path().strip_prefix(root).map(Path::to_owned));
        }
    }
    Ok(found)
}

/// Makes `from` appear at `to` too, sharing its bytes where the file system can. A link stays one.
pub(crate) fn share(from: &Path, to: &Path) -> Result<()> {
    create_parent(to)?;
    remove(to)?;
    match fs::read_link(from) {
        Ok(target) => symlink(target, to),
        Err(_) => fs::hard_link(from, to).or_else(|_| copy_with_time(from, to)),
    }
    .at("write", to)
}

fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    fs::File::open(to)?.set_modified(from.metadata()?.modified()?)
}

/// Whether joining `path` to a folder names something inside that folder.
pub(crate) fn stays_inside(path: impl AsRef<Path>) -> bool {
    let mut parts = path.as_ref().components().peekable();
    parts.peek().is_some() && parts.all(|part| matches!(part, Component::Normal(_)))
}
