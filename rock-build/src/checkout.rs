//! A user's folder of sources. It is only ever read: a build works on a copy.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::{Cause, IoContext, Result};
use crate::{digest, tree};

/// What version control, editors and Python keep among the sources.
const NOT_SOURCES: [&str; 8] =
    [".git", ".hg", ".jj", ".svn", ".cache", ".idea", ".vscode", "__pycache__"];
/// A folder that holds one of these is a build's, a cache or a Python environment.
const SIGNS_OF_OUTPUT: [&str; 3] = ["CMakeCache.txt", "CACHEDIR.TAG", "pyvenv.cfg"];

/// What a folder held at one moment.
#[derive(Clone, Debug)]
pub(crate) struct Checkout {
    folder: PathBuf,
    files: BTreeMap<PathBuf, Item>,
}

#[derive(Clone, Debug)]
enum Item {
    File {
        sha256: String,
        mode: u32,
    },
    /// A link that stays inside. Any other is followed, so that the hash covers what it leads to.
    Link(PathBuf),
}

impl Checkout {
    /// Reads `folder` in place of a pinned source, without the paths that `skips` accepts.
    pub(crate) fn read(folder: &Path, skips: impl Fn(&Path) -> bool) -> Result<Self> {
        let folder = folder.canonicalize().at("read", folder)?;
        if !folder.is_dir() {
            return Err(Cause::invalid(&folder, "is not a folder"));
        }
        let mut files = BTreeMap::new();
        let mut walk = WalkDir::new(&folder).min_depth(1).follow_links(true).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                // A link that leads nowhere or in a circle, or a file that has just gone.
                Err(error) if error.io_error().is_none_or(|e| e.kind() == ErrorKind::NotFound) => {
                    continue;
                }
                Err(error) => {
                    let path = error.path().unwrap_or(&folder).to_owned();
                    return Err(Cause::io("read", &path, error.into()));
                }
            };
            let path = entry.path().strip_prefix(&folder).expect("the walk began there");
            let is_wanted = !skips(path) && is_source(&entry);
            let link = fs::read_link(entry.path()).ok().filter(|to| stays_inside(path, to));
            if entry.file_type().is_dir() && (!is_wanted || link.is_some()) {
                walk.skip_current_dir();
            }
            let item = match link {
                _ if !is_wanted => continue,
                Some(target) => Item::Link(target),
                None if entry.file_type().is_file() => {
                    let mode = entry.path().metadata().at("read", entry.path())?.permissions();
                    let mode = if mode.mode() & 0o100 == 0 { 0o644 } else { 0o755 };
                    Item::File { sha256: digest::sha256_file(entry.path())?, mode }
                }
                None => continue,
            };
            files.insert(path.to_owned(), item);
        }
        Ok(Self { folder, files })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The hash of its paths and contents. It covers neither its own place nor any time.
    pub(crate) fn sha256(&self) -> String {
        let mut bytes = Vec::new();
        for (path, item) in &self.files {
            let contents = match item {
                Item::File { sha256, mode } => format!("{mode:o} {sha256}").into_bytes(),
                Item::Link(target) => [b"link ", target.as_os_str().as_bytes()].concat(),
            };
            bytes.extend([path.as_os_str().as_bytes(), b"\0", &contents, b"\0"].concat());
        }
        digest::sha256(&bytes)
    }

    /// Fills `copy` with exactly the files that were read, or fails.
    pub(crate) fn copy_to(&self, copy: &Path) -> Result<()> {
        for (path, item) in &self.files {
            let (from, to) = (self.folder.join(path), copy.join(path));
            tree::create_parent(&to)?;
            match item {
                Item::Link(target) => symlink(target, &to),
                Item::File { sha256, mode } => {
                    let bytes = fs::read(&from).at("read", &from)?;
                    if digest::sha256(&bytes) != *sha256 {
                        return Err(Cause::invalid(&from, "changed as the build began; run again"));
                    }
                    fs::write(&to, bytes)
                        .and_then(|()| fs::set_permissions(&to, Permissions::from_mode(*mode)))
                }
            }
            .at("write", &to)?;
        }
        Ok(())
    }
}

fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_editors = name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || (name.starts_with('.') && (name.ends_with(".swp") || name.ends_with(".swo")));
    let is_output = entry.file_type().is_dir()
        && SIGNS_OF_OUTPUT.iter().any(|sign| entry.path().join(sign).exists());
    !(is_editors || is_output || NOT_SOURCES.contains(&&*name))
}

/// Whether a link at `path` leads to `target` without leaving the folder that `path` starts from.
fn stays_inside(path: &Path, target: &Path) -> bool {
    let step = |depth: usize, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    target.components().try_fold(path.components().count() - 1, step).is_some()
}
