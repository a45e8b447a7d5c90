//! What can go wrong: with a call, and with one matrix.

use std::fmt;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why one matrix has no answer. Indices count from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Failure {
    /// A pivot, an eigenvalue or a singular value is zero. The factors and the determinant exist,
    /// but no solution and no inverse.
    Singular {
        /// The first that is zero.
        index: usize,
    },
    /// The matrix is not positive definite.
    NotPositiveDefinite {
        /// The last row and column of the smallest leading block that is not.
        index: usize,
    },
    /// The iteration for eigenvalues or singular values ran out of steps.
    NotConverged {
        /// How many elements beside the diagonal had not yet reached zero: LAPACK's `info`.
        remaining: usize,
    },
    /// The matrix holds a NaN or an infinity. This is the first, column by column.
    NotFinite {
        /// Its row.
        row: usize,
        /// Its column.
        col: usize,
    },
    /// The matrix is finite, and a factor of it is not, or has a pivot too large to invert.
    Overflow,
}

impl Failure {
    /// Whether it leaves the matrix without factors.
    pub(crate) fn is_fatal(&self) -> bool {
        !matches!(self, Self::Singular { .. })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Singular { index } => write!(
                f,
                "the matrix is singular, with a zero at index {index} of its diagonal factor; \
                 `least_squares` and `pseudo_inverse` accept any rank"
            ),
            Self::NotPositiveDefinite { index } => write!(
                f,
                "the matrix is not positive definite at index {index}; `ldl` factors an \
                 indefinite one"
            ),
            Self::NotConverged { remaining } => write!(
                f,
                "the iteration did not converge, with {remaining} elements left beside the \
                 diagonal; try a wider element type"
            ),
            Self::NotFinite { row, col } => {
                write!(f, "the matrix holds a NaN or an infinity at row {row}, column {col}")
            }
            Self::Overflow => f.write_str(
                "a factor overflowed; scale the matrix towards 1, or use a wider element type",
            ),
        }
    }
}

impl std::error::Error for Failure {}

/// What went wrong: match on [`kind`](Self::kind), and show the message.
///
/// The errors of rock-hip and rock-blas convert into it, so one `Result` serves a whole program.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    item: Option<usize>,
    message: String,
}

/// The classes of [`Error`] that a program may treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The matrix's values allow no answer.
    Failed(Failure),
    /// The operands' shapes do not fit the operation or each other.
    Shape,
    /// A size is past what rocSOLVER's 32-bit integers can index.
    TooLarge,
    /// An operand belongs to another stream than the solver.
    WrongStream,
    /// The installed libraries cannot do this on this device.
    Unsupported,
    /// rocSOLVER or rocBLAS reported a failure.
    Library,
    /// The runtime failed or refused, or a library is missing.
    Device(rock_hip::ErrorKind),
}

impl Error {
    /// `action` completes the words "cannot".
    #[cold]
    pub(crate) fn new(kind: ErrorKind, action: &str, reason: impl fmt::Display) -> Self {
        Self::from_message(kind, format!("cannot {action}: {reason}"))
    }

    #[cold]
    pub(crate) fn failed(action: &str, failure: Failure, item: Option<usize>) -> Self {
        let place = item.map(|item| format!("in item {item}, ")).unwrap_or_default();
        let mut error = Self::new(ErrorKind::Failed(failure), action, format!("{place}{failure}"));
        error.0.item = item;
        error
    }

    fn from_message(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, item: None, message }))
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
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
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::from_message(ErrorKind::Failed(failure), failure.to_string())
    }
}

impl From<rock_hip::Error> for Error {
    #[cold]
    fn from(error: rock_hip::Error) -> Self {
        Self::from_message(ErrorKind::Device(error.kind()), error.to_string())
    }
}

impl From<rock_blas::Error> for Error {
    #[cold]
    fn from(error: rock_blas::Error) -> Self {
        use rock_blas::ErrorKind as Blas;
        let kind = match error.kind() {
            Blas::Shape => ErrorKind::Shape,
            Blas::TooLarge => ErrorKind::TooLarge,
            Blas::WrongStream => ErrorKind::WrongStream,
            Blas::Unsupported => ErrorKind::Unsupported,
            Blas::Device(kind) => ErrorKind::Device(kind),
            _ => ErrorKind::Library,
        };
        Self::from_message(kind, error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

// `unwrap` and a `main` that returns an error print this.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}
