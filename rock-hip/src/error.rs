//! The one error type of this crate.

use std::fmt;

use rock_core::loader::LoadError;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong: match on [`kind`](Self::kind), and show the message.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    status: Option<u32>,
}

/// The classes of [`Error`] that a program may treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A library, or a function of it, is missing.
    NotInstalled,
    /// The runtime is installed and finds no device.
    NoDevice,
    /// The device has too little free memory. The program can go on.
    OutOfMemory,
    /// A range lies outside its buffer, or two lengths that must be equal differ.
    OutOfBounds,
    /// A value belongs to another stream or device than the one it was used with.
    WrongOwner,
    /// The call must wait for the stream, which is being captured into a graph.
    Capturing,
    /// A launch does not fit its kernel or its device.
    InvalidLaunch,
    /// A name, an option or a code object is malformed, or a kernel of that name is missing.
    InvalidInput,
    /// No such target exists, or the installed compiler does not know it.
    UnknownTarget,
    /// The source does not compile. The message holds the compiler's log.
    Compile,
    /// The runtime reported some other failure, possibly one of earlier work.
    Runtime,
    /// Something else holds the memory: a graph, the host, or another buffer.
    InUse,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details { kind, message: message.to_string(), status: None }))
    }

    pub(crate) fn with_status(mut self, status: u32) -> Self {
        self.0.status = Some(status);
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The `hipError_t` or `CUresult`, if the runtime returned one.
    pub fn status(&self) -> Option<u32> {
        self.0.status
    }
}

impl From<LoadError> for Error {
    #[cold]
    fn from(error: LoadError) -> Self {
        Self::new(ErrorKind::NotInstalled, error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

// `unwrap` and a `main` that returns an error print this, so a log keeps its lines.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}
