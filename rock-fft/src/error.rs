//! The one error type of this crate.

use std::fmt;

use rock_fft_sys::LoadError;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong: match on [`kind`](Self::kind), and show the message.
#[derive(Clone)]
pub struct Error(Box<(ErrorKind, String)>);

/// The classes of [`Error`] that a program may treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A length is zero, strides overlap, or a buffer or an array does not fit the transform.
    Shape,
    /// The transform needs indices past the 32 bits of rocFFT's kernels.
    TooLarge,
    /// A buffer belongs to another stream than the plan.
    WrongStream,
    /// The device is not AMD's, or rocFFT cannot use this layout.
    Unsupported,
    /// rocFFT reported a failure.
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
        let advice = "a dist has rocFFT only if its `--only` names `fft` or says `all`";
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
