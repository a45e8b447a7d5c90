//! The one error type of this crate.

use std::fmt;

use rock_blas_sys::LoadError;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong: match on [`kind`](Self::kind), and show the message.
#[derive(Clone)]
pub struct Error(Box<(ErrorKind, String)>);

/// The classes of [`Error`] that a program may treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Shapes do not agree, or a view leaves its memory or overlaps itself.
    Shape,
    /// A size needs a 64-bit entry point that this rocBLAS lacks, or exceeds any memory.
    TooLarge,
    /// An operand belongs to another stream than the handle.
    WrongStream,
    /// This device, or the installed rocBLAS, cannot run the routine.
    Unsupported,
    /// The library reported a failure.
    Library,
    /// Loading, allocating, copying or launching failed, or cannot be done during capture.
    Device(rock_hip::ErrorKind),
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    #[cold]
    pub(crate) fn shape(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Shape, message)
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
        rock_hip::Error::from(error).into()
    }
}

impl From<rock_kernels::Error> for Error {
    fn from(error: rock_kernels::Error) -> Self {
        let kind = match &error {
            rock_kernels::Error::Shape(_) => ErrorKind::Shape,
            rock_kernels::Error::TooLarge(_) => ErrorKind::TooLarge,
            rock_kernels::Error::WrongStream(_) => ErrorKind::WrongStream,
            rock_kernels::Error::Device(error) => ErrorKind::Device(error.kind()),
            _ => ErrorKind::Unsupported,
        };
        Self::new(kind, error)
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

/// Room on the host for `len` elements. A batch that repeats one item may ask for any number.
pub(crate) fn host_room<T>(len: usize) -> Result<Vec<T>> {
    let mut room = Vec::new();
    room.try_reserve_exact(len).map_err(|_| {
        Error::new(ErrorKind::TooLarge, format!("the host has no room for {len} results"))
    })?;
    Ok(room)
}
