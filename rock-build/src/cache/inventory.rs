//! What the cache holds, and how an entry leaves it while other processes build.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rock_core::manifest::Manifest;
use walkdir::WalkDir;

use super::{Cache, Entry, Shelf};
use crate::error::{IoContext, Result};
use crate::tree;

/// An entry is given this before its name while it is deleted, so that nobody takes it for whole.
const DOOMED: &str = "trimmed.";

/// One entry of the cache, or one work folder.
#[derive(Debug)]
pub struct Stored {
    pub(crate) shelf: Shelf,
    key: String,
    entry: Entry,
    last_used: SystemTime,
    own_bytes: u64,
    /// The sizes of its files that have other names too, by device and inode.
    shared: BTreeMap<(u64, u64), u64>,
}

impl Cache {
    /// What the cache holds, shelf by shelf. Whatever rock did not put there is left out.
    pub(crate) fn stored(&self) -> Result<Vec<Stored>> {
        let mut stored = Vec::new();
        for shelf in Shelf::ALL {
            let folder = self.root.join(shelf.folder());
            let listed: io::Result<Vec<_>> = match fs::read_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                listed => listed.and_then(Iterator::collect),
            };
            let names = listed.at("list", &folder)?.into_iter().map(|entry| entry.file_name());
            let names: BTreeSet<String> = names.flat_map(|name| name.into_string()).collect();
            stored.extend(names.iter().filter_map(|id| Stored::read(self, shelf, id)));
        }
        Ok(stored)
    }
}

impl Stored {
    fn read(cache: &Cache, shelf: Shelf, id: &str) -> Option<Self> {
        let is_key = |key: &str| key.len() == 32 && key.bytes().all(|b| b.is_ascii_hexdigit());
        let (name, key) = id.rsplit_once('-').filter(|(_, key)| is_key(key))?;
        let entry = cache.entry(shelf, name, key);
        let times = [&entry.path, &entry.stamp, &entry.log]
            .map(|path| path.symlink_metadata().and_then(|found| found.modified()).ok());
        let (mut own_bytes, mut shared) = (0, BTreeMap::new());
        let walk = WalkDir::new(&entry.path).follow_root_links(false).into_iter().flatten();
        for file in walk.flat_map(|file| file.metadata()).filter(fs::Metadata::is_file) {
            match file.nlink() {
                1 => own_bytes += file.len(),
                _ => drop(shared.insert((file.dev(), file.ino()), file.len())),
            }
        }
        let last_used = times[1].max(times[2]).or(times[0])?;
        // What an interrupted trim left has a key that nothing names.
        let key = if name.starts_with(DOOMED) { "-".repeat(key.len()) } else { key.to_owned() };
        Some(Self { shelf, key, entry, last_used, own_bytes, shared })
    }

    /// Its folder in the cache: `toolchains`, `downloads`, `sources`, `components` or `work`.
    pub fn shelf(&self) -> &'static str {
        self.shelf.folder()
    }

    /// Whether it is the folder of an unfinished or an incremental build.
    pub fn is_work(&self) -> bool {
        self.shelf == Shelf::Work
    }

    /// The name of its component or file.
    pub fn name(&self) -> &str {
        &self.entry.name
    }

    /// The hash of what it was made from.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// When a build last asked for it.
    pub fn last_used(&self) -> SystemTime {
        self.last_used
    }

    /// The checkouts that have used it and still exist, if it has a record of them.
    pub fn users(&self) -> Option<Vec<PathBuf>> {
        self.entry.users.all()
    }

    /// Records that `checkout` no longer needs it.
    pub fn release(&self, checkout: &Path) -> Result<()> {
        self.entry.users.remove(checkout)
    }

    /// Whether an interrupted trim left it.
    pub fn is_half_deleted(&self) -> bool {
        self.entry.name.starts_with(DOOMED)
    }

    /// Its manifest, if it is a component.
    pub fn manifest(&self) -> Option<Manifest> {
        (self.shelf == Shelf::Components).then(|| Manifest::read(&self.entry.path).ok())?
    }

    /// The bytes that these entries take together. A file that they share counts once.
    pub fn size<'a>(entries: impl IntoIterator<Item = &'a Self>) -> u64 {
        let (mut own, mut shared) = (0, BTreeMap::<_, &u64>::new());
        for stored in entries {
            own += stored.own_bytes;
            shared.extend(&stored.shared);
        }
        own + shared.into_values().sum::<u64>()
    }

    /// Whether a running process makes it or reads it.
    pub fn is_in_use(&self) -> bool {
        is_held(&self.entry.lock) || is_held(&self.entry.path)
    }

    /// Deletes it with its log, unless it is in use. Returns whether it is gone.
    pub fn remove(&self) -> Result<bool> {
        let entry = &self.entry;
        // The first lock keeps makers away and the second readers.
        let (making, reading) = (entry.open_lock()?, File::open(&entry.path).ok());
        if [Some(&making), reading.as_ref()].into_iter().flatten().any(is_taken) {
            return Ok(false);
        }
        let mut doomed: PathBuf = entry.path.clone();
        if !self.is_half_deleted() {
            doomed.set_file_name(format!("{DOOMED}{}-{}", entry.name, self.key));
            tree::remove(&doomed)?;
            match fs::rename(&entry.path, &doomed) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
                renamed => renamed.at("remove", &entry.path)?,
            }
        }
        drop(reading);
        [&doomed, &entry.log, &entry.users.0].iter().try_for_each(|path| tree::remove(path))?;
        Ok(true)
    }
}

fn is_held(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| is_taken(&file))
}

/// Locks the file, unless another holds it.
fn is_taken(file: &File) -> bool {
    matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}
