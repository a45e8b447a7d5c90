//! A machine as its files and variables show it: this one, or another's file tree.

pub mod kfd;
mod obstacle;
mod places;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{self, Component, Path, PathBuf};
use std::{env, fs, io};

pub use obstacle::{Obstacle, ObstacleKind};
pub use places::Install;
#[cfg(feature = "loader")]
pub(crate) use places::Place;

/// As many links as Linux follows in one path.
const LINK_LIMIT: usize = 40;
/// The most bytes that [`Machine::text`] reads.
const TEXT_LIMIT: u64 = 1 << 20;

/// A file tree and an environment. Nothing in the tree is ever run or loaded.
///
/// Its methods take paths as a program on that machine would write them, and follow links as that
/// machine would: an absolute link, or one with too many `..`, stays inside the tree.
///
/// ```
/// use rock_core::machine::Machine;
///
/// match Machine::this().obstacle() {
///     Some(obstacle) => println!("{obstacle}"),
///     None => println!("the driver offers a GPU"),
/// }
/// ```
#[derive(Clone)]
pub struct Machine {
    /// `None` for the machine that this process runs on.
    root: Option<PathBuf>,
    variables: BTreeMap<OsString, OsString>,
    /// The running program, if it is one of this machine's.
    pub(crate) program: Option<PathBuf>,
}

impl Machine {
    /// The machine that this process runs on, with this process's environment.
    pub fn this() -> Self {
        Self { root: None, variables: env::vars_os().collect(), program: env::current_exe().ok() }
    }

    /// The machine whose `/` is the folder `root`, with this process's environment.
    pub fn at(root: &Path) -> io::Result<Self> {
        let root = root.canonicalize()?;
        root.read_dir()?;
        Ok(match root.parent() {
            Some(_) => Self { root: Some(root), program: None, ..Self::this() },
            None => Self::this(),
        })
    }

    /// Replaces its environment.
    #[must_use]
    pub fn with_variables<K: Into<OsString>, V: Into<OsString>>(
        self,
        variables: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self { variables: variables.collect(), ..self }
    }

    /// The folder that stands for its `/`, unless it is the machine that this process runs on.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// The value of an environment variable, which may be empty.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(OsStr::new(name)).map(OsString::as_os_str)
    }

    /// The path with every link followed, as that machine would write it. It must exist.
    pub fn canonical(&self, path: impl AsRef<Path>) -> io::Result<PathBuf> {
        let Some(root) = &self.root else { return path.as_ref().canonicalize() };
        let mut done = PathBuf::new();
        let mut rest = path.as_ref().to_owned();
        let mut links = 0;
        loop {
            let mut components = rest.components();
            let Some(component) = components.next() else { return Ok(Path::new("/").join(done)) };
            let mut after = components.as_path().to_owned();
            match component {
                Component::RootDir | Component::Prefix(_) => done.clear(),
                Component::CurDir => {}
                Component::ParentDir => _ = done.pop(),
                Component::Normal(name) => {
                    let file = root.join(&done).join(name);
                    if file.symlink_metadata()?.is_symlink() {
                        links += 1;
                        if links > LINK_LIMIT {
                            return Err(io::Error::other("too many levels of symbolic links"));
                        }
                        after = file.read_link()?.join(after);
                    } else {
                        done.push(name);
                    }
                }
            }
            rest = after;
        }
    }

    /// The path by which this process reaches that machine's file. It must exist.
    pub fn locate(&self, path: impl AsRef<Path>) -> io::Result<PathBuf> {
        Ok(self.outer(&self.canonical(path)?))
    }

    /// An absolute path, with the tree's folder put before it. No link is followed.
    pub(crate) fn outer(&self, path: &Path) -> PathBuf {
        match (&self.root, path.strip_prefix("/")) {
            (Some(root), Ok(relative)) => root.join(relative),
            _ => path.to_owned(),
        }
    }

    /// Whether the path leads to anything.
    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.canonical(path).is_ok()
    }

    /// The sorted names in a folder, less any that are not UTF-8.
    pub fn names(&self, folder: impl AsRef<Path>) -> io::Result<Vec<String>> {
        let entries = self.locate(folder)?.read_dir()?.flatten();
        let mut names: Vec<_> = entries.flat_map(|entry| entry.file_name().into_string()).collect();
        names.sort_unstable();
        Ok(names)
    }

    /// The text of a regular file, up to 1 MiB of it.
    pub fn text(&self, path: impl AsRef<Path>) -> io::Result<String> {
        let mut bytes = Vec::new();
        self.open(path.as_ref())?.take(TEXT_LIMIT).read_to_end(&mut bytes)?;
        Ok(crate::typed::text(&bytes))
    }

    /// Opens a regular file only: a pipe would block, and a device might act.
    pub(crate) fn open(&self, path: &Path) -> io::Result<fs::File> {
        let file = self.locate(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        fs::File::open(file)
    }

    /// The machine's own name for a path that a user gave, which may lead into the tree from
    /// outside it.
    pub(crate) fn own_path(&self, given: &Path) -> PathBuf {
        let absolute = path::absolute(given).unwrap_or_else(|_| given.to_owned());
        let Some(root) = &self.root else { return absolute };
        let is_root = |folder: &&Path| folder.canonicalize().is_ok_and(|real| real == *root);
        let inside = absolute.ancestors().find(is_root).and_then(|r| absolute.strip_prefix(r).ok());
        Path::new("/").join(inside.unwrap_or(given))
    }
}

// The environment may hold secrets.
impl std::fmt::Debug for Machine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Machine").field("root", &self.root).finish_non_exhaustive()
    }
}
