//! The output folder. The result is made in a hidden folder inside it, and moves up once it is
//! accepted. A failure or a signal removes all that was made, and nothing else.

use std::collections::BTreeMap;
use std::fs::{self, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::oci::Image;
use anyhow::{Context, Result, bail, ensure};
use rock_core::typed;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::binary::File;

const HIDDEN: &str = ".rock-import";
/// A fresh file system has this, and counts as empty.
const LOST: &str = "lost+found";

pub(super) struct Staging {
    out: PathBuf,
    folder: PathBuf,
    made: Arc<Mutex<Made>>,
    /// Keeps a second import out of the folder.
    lock: Option<fs::File>,
}

/// What there is to undo.
#[derive(Default)]
struct Made {
    /// Ours, with all that they hold.
    trees: Vec<PathBuf>,
    /// The output folder and those above it, innermost first. They go only if they are empty.
    folders: Vec<PathBuf>,
}

impl Staging {
    pub(super) fn claim(out: &Path) -> Result<Self> {
        let cannot = || format!("cannot make the folder {}", out.display());
        let out = path::absolute(typed::path(out)).with_context(cannot)?;
        ensure!(
            !out.to_string_lossy().contains([':', ';']),
            "--out {} has a `:` or `;`, which would split a library path",
            out.display()
        );
        let absent = out.ancestors().take_while(|path| path.symlink_metadata().is_err());
        let made = Made { trees: Vec::new(), folders: absent.map(Path::to_owned).collect() };
        let made = Arc::new(Mutex::new(made));
        let mut staging = Self { folder: out.join(HIDDEN), out, made, lock: None };
        staging.undo_on_signal()?;

        fs::create_dir_all(&staging.out).with_context(cannot)?;
        let lock = fs::File::open(&staging.out).with_context(cannot)?;
        // Some network file systems cannot lock a folder.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another import is writing to {}", staging.out.display());
        }
        staging.lock = Some(lock);
        staging.require_empty()?;
        // An import that was killed outright has left this.
        remove(&staging.folder);
        let mut made = hold(&staging.made);
        fs::create_dir(&staging.folder).with_context(cannot)?;
        made.trees.push(staging.folder.clone());
        drop(made);
        Ok(staging)
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Writes files of the image at these paths. No link may have been made yet.
    pub(super) fn extract(&self, image: &Image, files: &BTreeMap<PathBuf, &File>) -> Result<()> {
        let mut places = BTreeMap::<_, (_, Vec<_>)>::new();
        for (path, file) in files {
            let mode = if file.is_executable { 0o755 } else { 0o644 };
            places.entry(file.place).or_insert((mode, Vec::new())).1.push(path);
        }
        Ok(image.extract(places.keys().copied(), |place, contents| {
            let (mode, paths) = &places[&place];
            let open = |path: &Path| {
                fs::File::options().write(true).create_new(true).mode(*mode).open(path)
            };
            let mut file = BufWriter::with_capacity(1 << 18, self.make(paths[0], open)?);
            io::copy(contents, &mut file).and_then(|_| file.flush()).map_err(|error| {
                let is_images =
                    error.get_ref().is_some_and(|inner| inner.is::<crate::oci::Error>());
                if is_images { error } else { self.unwritable(paths[0], error) }
            })?;
            let first = self.folder.join(paths[0]);
            paths[1..].iter().try_for_each(|twin| {
                self.make(twin, |it| {
                    fs::hard_link(&first, it).or_else(|_| fs::copy(&first, it).map(drop))
                })
            })
        })?)
    }

    pub(super) fn link(&self, path: &Path, target: &Path) -> Result<()> {
        Ok(self.make(path, |path| symlink(target, path))?)
    }

    /// Moves the result into the output folder, `share/` and so the manifest last.
    pub(super) fn finish(self) -> Result<()> {
        self.require_empty()?;
        let entries = fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.file_name()));
        let mut names = entries.collect::<io::Result<Vec<_>>>()?;
        names.sort_by_key(|name| name == "share");
        let mut made = hold(&self.made);
        for name in names {
            let to = self.out.join(&name);
            fs::rename(self.folder.join(&name), &to)
                .map_err(|it| self.unwritable(name.as_ref(), it))?;
            made.trees.push(to);
        }
        fs::remove_dir(&self.folder)?;
        *made = Made::default();
        Ok(())
    }

    /// Has `create` make an entry, and makes the folders above it. Nothing is undone meanwhile.
    fn make<T>(&self, path: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<T> {
        let _made = hold(&self.made);
        let full = self.folder.join(path);
        fs::create_dir_all(full.parent().unwrap_or(&full))
            .and_then(|()| create(&full))
            .map_err(|error| self.unwritable(path, error))
    }

    fn unwritable(&self, path: &Path, error: io::Error) -> io::Error {
        io::Error::other(format!("cannot write {}: {error}", self.out.join(path).display()))
    }

    fn require_empty(&self) -> Result<()> {
        let out = self.out.display();
        for entry in fs::read_dir(&self.out).with_context(|| format!("cannot list {out}"))? {
            let name = entry?.file_name();
            ensure!(
                name == HIDDEN || name == LOST,
                "{out} already holds {}, and an import replaces nothing; name a new or empty folder",
                name.display()
            );
        }
        Ok(())
    }

    fn undo_on_signal(&self) -> Result<()> {
        let mut signals =
            Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM].iter().filter(|it| !is_ignored(**it)))?;
        let made = Arc::clone(&self.made);
        thread::Builder::new().spawn(move || {
            if let Some(signal) = signals.forever().next() {
                // It stays locked until the process ends.
                let mut made = hold(&made);
                made.undo();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        })?;
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        hold(&self.made).undo();
    }
}

impl Made {
    fn undo(&mut self) {
        self.trees.drain(..).for_each(|tree| remove(&tree));
        self.folders.drain(..).for_each(|folder| _ = fs::remove_dir(folder));
    }
}

/// `nohup` has a program ignore hang-ups, and a shell has its background jobs ignore interrupts.
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

fn hold(made: &Mutex<Made>) -> MutexGuard<'_, Made> {
    made.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A link is removed, never followed.
fn remove(path: &Path) {
    if fs::remove_dir_all(path).is_err_and(|error| error.kind() == ErrorKind::NotADirectory) {
        let _ = fs::remove_file(path);
    }
}
