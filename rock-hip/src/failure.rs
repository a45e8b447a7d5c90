//! The numerical failures that an [`Error`](crate::Error) can report.

use std::fmt;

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
