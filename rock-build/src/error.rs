//! What can go wrong in a build, and how it is told.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// A failed download or build: its cause and, where one was written, its log.
pub struct Error {
    cause: Box<Cause>,
    log: Option<PathBuf>,
}

impl Error {
    /// Whether the fault lies in what was asked for (a target, a variable), not in the build.
    #[doc(hidden)]
    pub fn is_usage(&self) -> bool {
        matches!(*self.cause, Cause::Usage(_))
    }

    /// The log of the work that failed.
    pub fn log(&self) -> Option<&Path> {
        self.log.as_deref()
    }

    pub(crate) fn is_offline(&self) -> bool {
        matches!(*self.cause, Cause::Offline { .. })
    }

    /// The same message, for a fault in a file or folder that the user named.
    pub(crate) fn into_usage(self) -> Self {
        Cause::Usage(self.to_string()).into()
    }

    /// Adds what to do about a patch that failed.
    pub(crate) fn advising(mut self, advice: String) -> Self {
        if let Cause::Patch { reason, .. } = &mut *self.cause {
            *reason += &format!("; {advice}");
        }
        self
    }

    /// Names `log`, unless the error comes from an inner job with a log of its own.
    pub(crate) fn logged_in(mut self, log: &Path) -> Self {
        self.log.get_or_insert_with(|| log.to_owned());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)?;
        self.log.iter().try_for_each(|log| write!(f, "\nlog: {}", log.display()))
    }
}

/// The same as `Display`, because a build script's `main` prints its error with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self { cause: Box::new(cause), log: None }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{0}")]
    Usage(String),
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error(
        "the disk that holds {} is full. Free some space, or set ROCK_CACHE to a folder on \
         another disk, and run again",
        .0.display()
    )]
    DiskFull(PathBuf),
    #[error("{}: {reason}", path.display())]
    Invalid { path: PathBuf, reason: String },
    #[error("{file} is not in the cache, and downloads are off (--offline or CARGO_NET_OFFLINE)")]
    Offline { file: String },
    #[error(
        "cannot download {file}:{attempts}\nRun again, or set ROCK_MIRROR to a folder or address \
         that has this file"
    )]
    Download { file: String, attempts: String },
    #[error("patch {patch} {reason}")]
    Patch { patch: String, reason: String },
    #[error("cannot build {component}: {lack}")]
    Preflight { component: String, lack: String },
    #[error("{step} failed: {diagnosis}")]
    Command { step: String, diagnosis: String },
    #[error("{component} built with no error, but its result is wrong:\n{findings}")]
    Audit { component: String, findings: String },
    #[error(
        "{component} is of ROCm {line}, but {other} in {} is of ROCm {other_line}; \
         release series must not be mixed",
        prefix.display()
    )]
    MixedLines {
        component: String,
        line: String,
        other: String,
        other_line: String,
        prefix: PathBuf,
    },
}

impl Cause {
    pub(crate) fn io(action: &'static str, path: &Path, source: io::Error) -> Error {
        let path = path.to_owned();
        match source.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Self::DiskFull(path).into()
            }
            _ => Self::Io { action, path, source }.into(),
        }
    }

    pub(crate) fn invalid(path: &Path, reason: impl ToString) -> Error {
        Self::Invalid { path: path.to_owned(), reason: reason.to_string() }.into()
    }
}

/// Gives an I/O error the action and the path that it lacks.
pub(crate) trait IoContext<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|source| Cause::io(action, path, source))
    }
}
