//! The error type of all rock's safe crates.

use std::any::Any;
use std::sync::{Arc, Mutex};
use std::{error, fmt};

use rock_core::loader::LoadError;

use crate::{Failure, lock};

/// A result whose error is rock's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong: match on [`kind`](Self::kind), and show the message.
///
/// Every rock crate re-exports this type, so one `Result` and one downcast serve a whole program.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    status: Option<u32>,
    item: Option<usize>,
    source: Option<Arc<dyn error::Error + Send + Sync>>,
    /// What the failed call had taken by value.
    input: Option<Arc<Input>>,
}

type Input = Mutex<Option<Box<dyn Any + Send>>>;

/// The classes of [`Error`] that a program may treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A library, or a function of it, is missing.
    NotInstalled,
    /// The runtime is installed and finds no device.
    NoDevice,
    /// The device or the host has too little free memory. The program can go on.
    OutOfMemory,
    /// A range lies outside its buffer, or the two ends of a copy differ in length.
    OutOfBounds,
    /// Shapes or strides do not fit the operation or each other.
    Shape,
    /// A size is more than the library can index.
    TooLarge,
    /// A value belongs to another stream or device than the one it was used with.
    WrongStream,
    /// The call cannot be recorded into a graph, and this thread is capturing.
    Capturing,
    /// Something else holds the memory: a graph, the host, or another buffer.
    InUse,
    /// A launch does not fit its kernel or its device.
    InvalidLaunch,
    /// A parameter is out of its range, or a name, an option or a code object is malformed.
    InvalidInput,
    /// No such target exists, or the installed compiler does not know it.
    UnknownTarget,
    /// The source does not compile. The message holds the compiler's log.
    Compile,
    /// This device or the installed library cannot do the operation.
    Unsupported,
    /// A matrix's values allow no answer.
    Failed(Failure),
    /// A math library, such as rocBLAS, reported a failure.
    Library,
    /// The runtime reported some other failure, possibly one of earlier work.
    Runtime,
}

impl Error {
    /// An error whose message says what was attempted, what was found and what to do.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        let (status, item, source, input) = (None, None, None, None);
        Self(Box::new(Details { kind, message, status, item, source, input }))
    }

    pub(crate) fn with_status(mut self, status: u32) -> Self {
        self.0.status = Some(status);
        self
    }

    /// Sets [`source`](error::Error::source), which the message should not repeat.
    #[must_use]
    pub fn with_source(mut self, source: impl error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    /// Sets [`item`](Self::item).
    #[must_use]
    pub fn with_item(mut self, item: Option<usize>) -> Self {
        self.0.item = item;
        self
    }

    /// Keeps a value for [`take_input`](Self::take_input).
    #[must_use]
    pub fn with_input(mut self, input: impl Any + Send) -> Self {
        self.0.input = Some(Arc::new(Mutex::new(Some(Box::new(input)))));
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

    /// What is wrong with the matrix, if its values are the cause.
    pub fn failure(&self) -> Option<Failure> {
        match self.0.kind {
            ErrorKind::Failed(failure) => Some(failure),
            _ => None,
        }
    }

    /// The item of a batch that [`failure`](Self::failure) is about.
    pub fn item(&self) -> Option<usize> {
        self.0.item
    }

    /// Returns the buffer or array that a failed conversion, such as
    /// [`freeze`](crate::Buffer::freeze), took by value. Until then the error owns it.
    pub fn take_input<T: Any>(&self) -> Option<T> {
        let input = lock(self.0.input.as_ref()?).take_if(|input| (**input).is::<T>())?;
        input.downcast().ok().map(|input| *input)
    }
}

impl From<LoadError> for Error {
    #[cold]
    fn from(error: LoadError) -> Self {
        Self::new(ErrorKind::NotInstalled, error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::new(ErrorKind::Failed(failure), failure)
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
        write!(f, "{:?}: {self}", self.kind())?;
        self.0.source.iter().try_for_each(|source| write!(f, ": {source}"))
    }
}

impl error::Error for Error {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

/// `len` zeroed elements on the host. It is fallible, since a broadcast view may be larger than memory.
pub fn host_zeros<T: crate::Pod>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| {
        let message =
            format!("cannot allocate {len} elements of {} bytes on the host", size_of::<T>());
        Error::new(ErrorKind::OutOfMemory, message)
    })
}
