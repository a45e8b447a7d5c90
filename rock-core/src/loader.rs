//! Loads ROCm's shared libraries at run time, and their symbols on first use.
//!
//! Each `-sys` crate has a [`Library`] as a static. Nothing is opened before the first call, nothing
//! is ever closed, and whatever is missing is a [`LoadError`].
//!
//! A library is taken from the first of these places that has it:
//!
//! 1. the process, if a copy is already loaded;
//! 2. the prefix that the feature `source` built, for which only a dist of that same build may
//!    stand in;
//! 3. `ROCM_PATH`, then `HIP_PATH`;
//! 4. the dist that holds the running program;
//! 5. each folder of `LD_LIBRARY_PATH`;
//! 6. the folder that pkg-config gave when the program was built, then the system's library path;
//! 7. `/opt/rocm`, then the versioned folders in and beside it, newest first;
//! 8. `VIRTUAL_ENV` and `CONDA_PREFIX`, then the user's and the system's Python packages.
//!
//! Releases never mix: after the first two places, a library that belongs to a runtime is taken
//! only from that runtime's install. If the runtime was in the process already, as the emulator
//! is, the search starts beside it and ends at the first install that has a runtime of its own.

mod dependencies;
mod error;
mod length;
mod process;
mod symbol;

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::NonNull;
use std::{io, iter};

use libloading::os::unix as dl;
use once_cell::sync::OnceCell;

use error::Attempt;
pub use error::LoadError;
pub use length::damage;
pub use symbol::Symbol;

use crate::machine::{Install, Machine, Place};

/// A shared library that is found and opened on first use.
#[derive(Debug)]
pub struct Library {
    name: &'static str,
    sonames: &'static [&'static str],
    built_prefix: Option<&'static str>,
    hint: Option<&'static str>,
    runtime: Option<&'static Library>,
    inside: Option<(&'static Library, &'static CStr)>,
    remedy: Option<&'static str>,
    is_outside_rocm: bool,
    opened: OnceCell<Opened>,
}

#[derive(Debug)]
struct Opened {
    handle: dl::Library,
    path: PathBuf,
    /// Where the libraries that belong to it must come from; `None` if it was in the process.
    home: Option<Install>,
}

impl Library {
    /// Declares a library by the name that errors call it and its sonames, most wanted first.
    ///
    /// # Safety
    ///
    /// Opening a library runs its initialisers. That must be sound for a library of these names.
    pub const unsafe fn new(name: &'static str, sonames: &'static [&'static str]) -> Self {
        Self {
            name,
            sonames,
            built_prefix: None,
            hint: None,
            runtime: None,
            inside: None,
            remedy: None,
            is_outside_rocm: false,
            opened: OnceCell::new(),
        }
    }

    /// Prefers the install that a build script made, if there is one.
    #[must_use]
    pub const fn built_in(mut self, prefix: Option<&'static str>) -> Self {
        self.built_prefix = prefix;
        self
    }

    /// Tries `folder`, which pkg-config gave to a build script, before the system's library path.
    #[must_use]
    pub const fn hinted(mut self, folder: Option<&'static str>) -> Self {
        self.hint = folder;
        self
    }

    /// Opens `runtime` first, so that this library binds to that copy, and keeps to its install.
    #[must_use]
    pub const fn belongs_to(mut self, runtime: &'static Library) -> Self {
        self.runtime = Some(runtime);
        self
    }

    /// Falls back on `other` if that exports `symbol`, for an API that has moved between files.
    #[must_use]
    pub const fn or_inside(mut self, other: &'static Library, symbol: &'static CStr) -> Self {
        self.inside = Some((other, symbol));
        self
    }

    /// Marks a library that is no part of ROCm. Only the process and the system's library path
    /// are searched, and `remedy` ends the error.
    #[must_use]
    pub const fn outside_rocm(mut self, remedy: &'static str) -> Self {
        self.is_outside_rocm = true;
        self.with_remedy(remedy)
    }

    /// Ends the error for a missing library with `remedy`.
    #[must_use]
    pub const fn with_remedy(mut self, remedy: &'static str) -> Self {
        self.remedy = Some(remedy);
        self
    }

    /// Opens the library unless it is open, and returns its file. A failure is not remembered.
    pub fn load(&self) -> Result<&Path, LoadError> {
        Ok(&self.open()?.path)
    }

    /// The file of a copy that is already in the process. This never loads anything.
    pub fn loaded(&self) -> Option<&Path> {
        let opened = self.opened.get_or_try_init(|| self.in_process().ok_or(())).ok()?;
        Some(&opened.path)
    }

    /// Whether the library exports `symbol`. Layouts that changed are chosen by this.
    pub fn has(&self, symbol: &CStr) -> Result<bool, LoadError> {
        Ok(self.open()?.address(symbol).is_some())
    }

    /// Whether the library exports `marker`, which one of rock's patches adds and a stock build
    /// lacks. `ROCK_ASSUME_STOCK=1` hides every marker, to test the ways around the faults.
    pub fn is_patched(&self, marker: &CStr) -> Result<bool, LoadError> {
        Ok(self.has(marker)? && std::env::var_os("ROCK_ASSUME_STOCK").is_none_or(|it| it != "1"))
    }

    fn address(&self, symbol: &'static CStr) -> Result<NonNull<c_void>, LoadError> {
        let opened = self.open()?;
        opened.address(symbol).ok_or_else(|| LoadError::no_symbol(self.name, &opened.path, symbol))
    }

    fn open(&self) -> Result<&Opened, LoadError> {
        self.opened.get_or_try_init(|| self.search(&trusted_machine()))
    }

    fn search(&self, machine: &Machine) -> Result<Opened, LoadError> {
        if let Some(opened) = self.in_process() {
            return Ok(opened);
        }
        let mut attempts = vec![Attempt::new("this process", "no copy is loaded")];
        let runtime = self.runtime.and_then(|runtime| runtime.open().ok());
        let home = runtime.and_then(|runtime| runtime.home.as_ref());
        let (places, is_confined) = self.places(machine, runtime);
        for place in places {
            if let Some(built) = self.built_prefix.filter(|it| !holds_build(machine, &place, it)) {
                if !matches!(place, Place::Absent { .. }) {
                    let why = format!(
                        "not tried, since it is not the build in {built}; if that is gone, build \
                         the program again"
                    );
                    attempts.push(Attempt::new(&place, why));
                }
                continue;
            }
            match self.open_in(machine, &place) {
                Ok(opened) => {
                    let home = home.cloned().or_else(|| opened.install(machine, place));
                    return Ok(Opened { home, ..opened });
                }
                Err(attempt) => attempts.push(attempt),
            }
        }
        if is_confined {
            attempts.push(Attempt::new("other installs", "not tried, so that releases never mix"));
        }
        if let Some((other, symbol)) = self.inside {
            let reason = match other.load().map(|path| Opened::new(path.as_os_str(), 0)) {
                Ok(Ok(opened)) if opened.address(symbol).is_some() => return Ok(opened),
                Ok(_) => format!("it has no {}", symbol.to_string_lossy()),
                Err(_) => "that is missing too".to_owned(),
            };
            attempts.push(Attempt::new(format_args!("inside {}", other.name), reason));
        }
        Err(LoadError::no_library(self.name, self.sonames, attempts, self.remedy))
    }

    /// The places to try, and whether others were left out for being another install's.
    fn places(&self, machine: &Machine, runtime: Option<&Opened>) -> (Vec<Place>, bool) {
        if self.is_outside_rocm {
            return (vec![Place::System], false);
        }
        let at = |path: &Path, origin| {
            Place::Install(machine.install(&machine.own_path(path), Some(origin)))
        };
        let mut places = Vec::new();
        places.extend(self.built_prefix.map(|it| at(it.as_ref(), "built by the feature `source`")));
        places.extend(runtime.and_then(|it| Some(at(it.path.parent()?, "beside the runtime"))));
        let base = iter::successors(self.runtime, |library| library.runtime).last();
        let has_runtime = |place: &Place| {
            let files = base.filter(|_| runtime.is_some()).map(|it| it.candidates(machine, place));
            files.is_some_and(|files| files.is_ok_and(|files| !files.is_empty()))
        };
        if let Some(home) = runtime.and_then(|runtime| runtime.home.as_ref()) {
            places.push(Place::Install(home.clone()));
            // Spack, Nix and environment modules give each library of one release its own folder.
            if home.is_on_library_path {
                let others = machine.chosen_folders().into_iter().map(Place::Install);
                places.extend(others.filter(|place| !has_runtime(place)));
            }
            return (places, true);
        }
        let with_hint = |place: Place| {
            let hint = self.hint.filter(|_| matches!(place, Place::System));
            hint.map(|folder| at(folder.as_ref(), "pkg-config")).into_iter().chain([place])
        };
        for place in machine.places().into_iter().flat_map(with_hint) {
            let is_last = matches!(place, Place::Install(_)) && has_runtime(&place);
            places.push(place);
            if is_last {
                return (places, true);
            }
        }
        (places, false)
    }

    /// What to hand to `dlopen`, or why there is nothing.
    fn candidates(&self, machine: &Machine, place: &Place) -> Result<Vec<PathBuf>, String> {
        let install = match place {
            Place::System => return Ok(self.sonames.iter().map(PathBuf::from).collect()),
            Place::Absent { reason, .. } => return Err((*reason).to_owned()),
            Place::Install(install) => install,
        };
        machine.names(&install.prefix).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => "no such folder".to_owned(),
            _ => error.to_string(),
        })?;
        let folders = install.folders.iter().map(|folder| machine.outer(folder));
        let files = folders.flat_map(|folder| self.sonames.iter().map(move |s| folder.join(s)));
        // A dangling link stays a candidate, so that the error names it.
        Ok(files.filter(|file| file.symlink_metadata().is_ok()).collect())
    }

    fn in_process(&self) -> Option<Opened> {
        let resident = |name: &OsStr| Opened::new(name, libc::RTLD_NOLOAD).ok();
        self.sonames.iter().find_map(|soname| resident(soname.as_ref())).or_else(|| {
            // Python wheels rename the libraries they bundle, and later releases have new sonames.
            let stem = self.sonames.first()?.split('.').next()?;
            process::files_named(stem).iter().find_map(|file| resident(file.as_os_str()))
        })
    }

    fn open_in(&self, machine: &Machine, place: &Place) -> Result<Opened, Attempt> {
        let mut failures = Vec::new();
        for candidate in self.candidates(machine, place).map_err(|why| Attempt::new(place, why))? {
            let shortfall = dependencies::shortfall(machine, &candidate);
            match shortfall.map_or_else(|| Opened::new(candidate.as_os_str(), 0), Err) {
                Ok(opened) => return Ok(opened),
                // A soname that the system lacks is the usual case; a missing dependency is news.
                Err(reason) if is_absence(&reason, &candidate) => {}
                Err(reason) if reason.starts_with(&*candidate.to_string_lossy()) => {
                    failures.push(reason);
                }
                Err(reason) => failures.push(format!("{}: {reason}", candidate.display())),
            }
        }
        Err(match failures.is_empty() {
            true => Attempt::new(place, "not there"),
            false => Attempt::broken(place, failures.join("; ")),
        })
    }
}

/// Whether `place` is the cache's entry `built`, or a dist whose manifest has that entry's key.
fn holds_build(machine: &Machine, place: &Place, built: &str) -> bool {
    let Place::Install(Install { prefix, .. }) = place else { return false };
    let key = format!("\"{}\"", built.rsplit('-').next().unwrap_or(built));
    let manifest = || machine.text(prefix.join("share/rock/manifest.json"));
    *prefix == machine.install(&machine.own_path(built.as_ref()), None).prefix
        || manifest().is_ok_and(|text| text.contains(&key))
}

/// As with `LD_LIBRARY_PATH`, the caller of a setuid program must not choose its code.
fn trusted_machine() -> Machine {
    let mut machine = Machine::this();
    // SAFETY: `getauxval` only reads the process's auxiliary vector.
    if unsafe { libc::getauxval(libc::AT_SECURE) } != 0 {
        machine = machine.with_variables::<&str, &str>([]);
        machine.program = None;
    }
    machine
}

fn is_absence(reason: &str, candidate: &Path) -> bool {
    candidate.is_relative()
        && reason.starts_with(&format!("{}: cannot open shared object file", candidate.display()))
}

impl Opened {
    fn new(name: &OsStr, flags: c_int) -> Result<Self, String> {
        // Binding now turns a broken dependency into an error here instead of a crash later.
        let binding = if flags & libc::RTLD_NOLOAD == 0 { dl::RTLD_NOW } else { dl::RTLD_LAZY };
        // SAFETY: whoever declared the library vouched for its initialisers, and `RTLD_NODELETE`
        // keeps its finalisers from running before the process ends.
        let opened =
            unsafe { dl::Library::open(Some(name), flags | binding | libc::RTLD_NODELETE) };
        let raw = opened
            .map_err(|error| std::error::Error::source(&error).unwrap_or(&error).to_string())?
            .into_raw();
        // SAFETY: `raw` has just come from `dlopen`, and is wrapped again exactly once.
        let (path, handle) = unsafe { (process::file_of(raw), dl::Library::from_raw(raw)) };
        Ok(Self { handle, path: path.unwrap_or_else(|| name.into()), home: None })
    }

    /// The install that it came from, having been found in `place`.
    fn install(&self, machine: &Machine, place: Place) -> Option<Install> {
        match place {
            Place::Install(install) => Some(install),
            _ => Some(machine.searched_folder(self.path.parent()?, "the system's library path")),
        }
    }

    fn address(&self, symbol: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: the address is only passed on; its user states its type.
        let symbol = unsafe { self.handle.get::<*mut c_void>(symbol) }.ok()?;
        NonNull::new(symbol.into_raw())
    }
}

#[cfg(test)]
mod tests;
