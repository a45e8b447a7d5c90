//! What can go wrong with an image.

use std::io;

/// The result of reading an image.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message for people. It holds no control character, whatever a server sent.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What kind of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text names no image.
    Reference,
    /// The reference has no digest. The message gives the one to use.
    Unpinned,
    /// There is no such image, or it lacks a part.
    NotFound,
    /// The registry does not serve the image anonymously.
    Denied,
    /// The network or the registry failed, even when asked again.
    Transfer,
    /// The image is not what its digests say, or is malformed.
    Corrupt,
    /// The image is of a kind or a size that this crate does not read.
    Unsupported,
    /// A local file, or the caller's own reader or writer, failed.
    Io,
}

impl Error {
    /// Its kind.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The error inside what one of this crate's readers returned, if there is one.
    pub(crate) fn inside(error: &io::Error) -> Option<Self> {
        error.get_ref()?.downcast_ref().cloned()
    }
}

impl ErrorKind {
    pub(crate) fn because(self, message: impl AsRef<str>) -> Error {
        Error { kind: self, message: message.as_ref().replace(char::is_control, "\u{fffd}") }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

/// Gives back the error that a [`Blob`](crate::oci::Blob) or a [`Layer`](crate::oci::Layer) wrapped.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::inside(&error).unwrap_or_else(|| ErrorKind::Io.because(error.to_string()))
    }
}
