//! The one error type of this crate.

use std::fmt;

use rock_rand_sys::LoadError;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong: match on [`kind`](Self::kind), and show the message.
#[derive(Clone)]
pub struct Error(Box<(ErrorKind, String)>);

/// The classes of [`Error`] that a program may treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A parameter of a distribution or an engine is outside its range.
    Parameter,
    /// The values asked for are no whole number of Sobol points, or run past the sequence's end.
    Length,
    /// A buffer belongs to another stream than the generator.
    WrongStream,
    /// The engine cannot give this type, or cannot run on this device.
    Unsupported,
    /// rocRAND reported a failure.
    Library,
    /// Loading, allocating or copying failed, or the call cannot be made during capture.
    Device(rock_hip::ErrorKind),
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl From<rock_hip::Error> for Error {
    fn from(error: rock_hip::Error) -> Self {
        Self::new(ErrorKind::Device(error.kind()), error)
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        let advice = "a dist has rocRAND only if its `--only` names `rand` or says `all`";
        let kind = ErrorKind::Device(rock_hip::ErrorKind::NotInstalled);
        Self::new(kind, format_args!("{error}\n{advice}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

/// Reads as the message does, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}
