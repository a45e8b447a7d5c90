//! The content-addressed cache. An entry is made in a work folder under a lock, and appears whole,
//! by rename; so whatever is in its place is complete, and reading takes no lock.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use crate::error::{IoContext, Result};
use crate::log::Log;
use crate::progress::{Event, Observer};
use crate::tree;

/// The folder of this layout. Another layout takes another folder.
const LAYOUT: &str = "v1";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shelf {
    Downloads,
    Toolchains,
    Sources,
    Components,
}

impl Shelf {
    fn folder(self) -> &'static str {
        match self {
            Self::Downloads => "downloads",
            Self::Toolchains => "toolchains",
            Self::Sources => "sources",
            Self::Components => "components",
        }
    }
}

#[derive(Debug)]
pub(crate) struct Cache {
    root: PathBuf,
}

/// One place in the cache, filled or not.
#[derive(Debug)]
pub(crate) struct Entry {
    name: String,
    path: PathBuf,
    work: PathBuf,
    lock: PathBuf,
    log: PathBuf,
}

/// What the maker of an entry is given.
pub(crate) struct Workshop<'a> {
    /// A folder for unfinished work. It still holds what an interrupted run left.
    pub(crate) folder: &'a Path,
    /// The entry's lock. It lasts while any process has this file open.
    pub(crate) lock: &'a File,
    pub(crate) log: &'a Log<'a>,
}

impl Workshop<'_> {
    /// Runs `stage` unless an earlier run finished it.
    pub(crate) fn once(&self, name: &str, stage: impl FnOnce() -> Result<()>) -> Result<()> {
        let stamp = self.folder.join("stamps").join(name);
        if stamp.exists() {
            return Ok(());
        }
        stage().and_then(|()| tree::write(&stamp, ""))
    }
}

impl Cache {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.join(LAYOUT) }
    }

    pub(crate) fn entry(&self, shelf: Shelf, name: &str, key: &str) -> Entry {
        let id = format!("{name}-{key}");
        Entry {
            name: name.to_owned(),
            path: self.root.join(shelf.folder()).join(&id),
            work: self.root.join("work").join(&id),
            lock: self.root.join("locks").join(&id),
            log: self.root.join("logs").join(format!("{id}.log")),
        }
    }
}

impl Entry {
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn is_filled(&self) -> bool {
        self.path.exists()
    }

    /// Fills the entry, unless it is filled, with the file or folder that `make` returns.
    pub(crate) fn fill(
        &self,
        observer: &Observer,
        make: impl FnOnce(&Workshop<'_>) -> Result<PathBuf>,
    ) -> Result<()> {
        if self.is_filled() {
            return Ok(());
        }
        let lock = self.take_lock(observer)?;
        if self.is_filled() {
            return Ok(());
        }
        tree::create_parent(&self.log)?;
        let log = Log::open(&self.log, observer)?;
        log.tell(Event::Started { name: &self.name, log: &self.log });
        tree::create(&self.work)
            .and_then(|()| make(&Workshop { folder: &self.work, lock: &lock, log: &log }))
            .and_then(|made| self.publish(&made))
            .map_err(|error| {
                log.line(&format!("error: {error}"));
                error.logged_in(&self.log)
            })
    }

    fn take_lock(&self, observer: &Observer) -> Result<File> {
        tree::create_parent(&self.lock)?;
        let file = File::options().create(true).append(true).read(true).open(&self.lock);
        let file = file.at("create", &self.lock)?;
        match file.try_lock() {
            Ok(()) => Ok(()),
            Err(TryLockError::WouldBlock) => {
                observer(Event::Waiting { name: &self.name });
                file.lock()
            }
            Err(TryLockError::Error(error)) => Err(error),
        }
        .at("lock", &self.lock)?;
        Ok(file)
    }

    fn publish(&self, made: &Path) -> Result<()> {
        tree::create_parent(&self.path)?;
        // Without this a power cut could keep the rename and lose the bytes.
        let opened = File::open(made).at("read", made)?;
        match made.is_dir() {
            true => rustix::fs::syncfs(&opened).map_err(Into::into),
            false => opened.sync_all(),
        }
        .at("write", made)?;
        fs::rename(made, &self.path).at("create", &self.path)?;
        tree::remove(&self.work)
    }
}
