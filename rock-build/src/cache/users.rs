//! Which checkouts use an entry, so that a trim in one spares what the others need.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::error::Result;
use crate::{digest, tree};

/// A folder with a link to each checkout that has asked for the entry.
#[derive(Debug)]
pub(super) struct Users(pub(super) PathBuf);

impl Users {
    /// Adds the checkout that this process runs in. A build script runs in its crate's folder.
    pub(super) fn add_ours(&self) {
        let Ok(here) = env::current_dir() else { return };
        let root = here.ancestors().find(|it| it.join("Cargo.lock").exists()).unwrap_or(&here);
        // The link may exist, and a cache that cannot be written still serves what it has.
        let _ = fs::create_dir_all(&self.0).and_then(|()| symlink(root, self.link(root)));
    }

    /// Those that still exist. `None` if the entry was made by a release that kept no record.
    pub(super) fn all(&self) -> Option<Vec<PathBuf>> {
        let links = fs::read_dir(&self.0).ok()?.flatten();
        Some(links.flat_map(|link| link.path().canonicalize()).collect())
    }

    pub(super) fn remove(&self, checkout: &Path) -> Result<()> {
        tree::remove(&self.link(checkout))
    }

    fn link(&self, checkout: &Path) -> PathBuf {
        self.0.join(&digest::sha256(checkout.as_os_str().as_bytes())[..16])
    }
}
