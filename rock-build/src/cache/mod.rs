//! The content-addressed cache. An entry is made in a work folder under a lock, and appears whole,
//! by rename; so whatever is in its place is complete, and a reader never waits for a maker.

mod alias;
mod inventory;
mod users;

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

pub(crate) use self::alias::Alias;
pub use self::inventory::Stored;
use self::users::Users;
use crate::error::{IoContext, Result};
use crate::log::Log;
use crate::progress::{Event, Observer};
use crate::tree;

/// The folder of this layout. Another layout takes another folder.
const LAYOUT: &str = "v1";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shelf {
    Downloads,
    Toolchains,
    Sources,
    Components,
    Work,
}

impl Shelf {
    const ALL: [Self; 5] =
        [Self::Toolchains, Self::Downloads, Self::Sources, Self::Components, Self::Work];

    fn folder(self) -> &'static str {
        match self {
            Self::Downloads => "downloads",
            Self::Toolchains => "toolchains",
            Self::Sources => "sources",
            Self::Components => "components",
            Self::Work => "work",
        }
    }
}

#[derive(Debug)]
pub(crate) struct Cache {
    root: PathBuf,
    leases: Leases,
}

/// A shared lock on a finished entry, which keeps a trim away from it.
#[derive(Clone, Debug)]
pub(crate) struct Lease {
    _file: Option<Arc<File>>,
}

/// One for each entry that a builder has handed out, for as long as that builder lives.
type Leases = Arc<Mutex<BTreeMap<PathBuf, Lease>>>;

impl Lease {
    /// A file system that cannot lock a folder still serves builds.
    pub(crate) fn take(path: &Path) -> Self {
        let file = File::open(path).ok().filter(|file| file.lock_shared().is_ok());
        Self { _file: file.map(Arc::new) }
    }
}

/// One place in the cache, filled or not.
#[derive(Debug)]
pub(crate) struct Entry {
    name: String,
    path: PathBuf,
    work: PathBuf,
    lock: PathBuf,
    log: PathBuf,
    /// A file whose time is that of the entry's last use.
    stamp: PathBuf,
    users: Users,
    keeps_work: bool,
    leases: Leases,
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
    /// Runs `stage` unless an earlier run finished it, with the same `given`.
    pub(crate) fn once(
        &self,
        name: &str,
        given: &[u8],
        stage: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let stamp = self.folder.join("stamps").join(name);
        if fs::read(&stamp).is_ok_and(|found| found == given) {
            return Ok(());
        }
        tree::remove(&stamp)?;
        stage().and_then(|()| tree::replace(&stamp, given))
    }
}

impl Cache {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.join(LAYOUT), leases: Leases::default() }
    }

    pub(crate) fn entry(&self, shelf: Shelf, name: &str, key: &str) -> Entry {
        let id = format!("{name}-{key}");
        Entry {
            name: name.to_owned(),
            path: self.root.join(shelf.folder()).join(&id),
            work: self.root.join(Shelf::Work.folder()).join(&id),
            lock: self.root.join("locks").join(&id),
            log: self.root.join("logs").join(format!("{id}.log")),
            stamp: self.root.join("locks").join(&id),
            users: Users(self.root.join("users").join(&id)),
            keeps_work: false,
            leases: Arc::clone(&self.leases),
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

    /// Has the entry made in the work folder of `kept`, which then stays for the next entry.
    pub(crate) fn made_in(self, kept: Self) -> Self {
        Self { work: kept.work, lock: kept.lock, log: kept.log, keeps_work: true, ..self }
    }

    /// Whether the entry is filled. If so, it stays while its builder lives.
    pub(crate) fn hold(&self) -> bool {
        if self.is_filled() {
            self.lease(&self.path);
        }
        // A trim may have come first.
        self.is_filled()
    }

    /// `place` is where the entry lies now.
    fn lease(&self, place: &Path) {
        let lease = Lease::take(place);
        self.leases.lock().unwrap_or_else(PoisonError::into_inner).insert(self.path.clone(), lease);
        // A cache that cannot be written still serves what it has.
        let stamp = File::options().create(true).append(true).open(&self.stamp);
        let _ = stamp.and_then(|stamp| stamp.set_modified(SystemTime::now()));
        self.users.add_ours();
    }

    /// Fills the entry, unless it is filled, with the file or folder that `make` returns.
    pub(crate) fn fill(
        &self,
        observer: &Observer,
        make: impl FnOnce(&Workshop<'_>) -> Result<PathBuf>,
    ) -> Result<()> {
        if self.hold() {
            return Ok(());
        }
        let lock = self.take_lock(observer)?;
        if self.hold() {
            return Ok(());
        }
        if self.keeps_work {
            tree::remove(&self.log)?;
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

    fn open_lock(&self) -> Result<File> {
        tree::create_parent(&self.lock)?;
        File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(&self.lock)
            .at("create", &self.lock)
    }

    fn take_lock(&self, observer: &Observer) -> Result<File> {
        let file = self.open_lock()?;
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
        self.lease(made);
        match fs::rename(made, &self.path) {
            // Two checkouts with equal contents are built under two locks.
            Err(_) if self.keeps_work && self.hold() => {}
            renamed => renamed.at("create", &self.path)?,
        }
        if self.keeps_work { Ok(()) } else { tree::remove(&self.work) }
    }
}
