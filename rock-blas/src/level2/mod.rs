//! Level 2: a matrix and vectors.

mod product;
mod rank;
mod triangular;

use crate::call::Call;
use crate::operand::{Operand, Raw};
use crate::{Error, ErrorKind, Result};

/// Past this order, `n (n + 1)` overflows the `int` in which rocBLAS finds a packed element.
const LARGEST_PACKED: usize = 46_340;

/// How one triangle of a square matrix is stored.
#[derive(Clone, Copy, PartialEq)]
enum Format {
    Full,
    /// A matrix with one row for each diagonal.
    Band,
    /// A vector of the triangle's columns, one after the other.
    Packed,
}

impl Format {
    /// Fails unless `a` stores a matrix whose order is the length of `x`.
    #[inline(always)]
    fn check(self, call: &Call<'_>, a: &Operand<'_>, x: &Operand<'_>) -> Result<()> {
        let n = x.rows();
        if self == Self::Packed && n > LARGEST_PACKED {
            let message = format!(
                "{}: the order is {n}, and rocBLAS indexes a packed triangle only up to \
                 {LARGEST_PACKED}; store it in full",
                call.routine
            );
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let (holds, rule) = match self {
            Self::Full => (a.rows() == n && a.cols() == n, "A must be square and of that order"),
            Self::Band => (
                a.rows() > 0 && a.cols() == n,
                "a band has a row for each diagonal and a column for each element",
            ),
            Self::Packed => (
                a.rows() as u128 == n as u128 * (n as u128 + 1) / 2,
                "a packed triangle of order n has n (n + 1) / 2 elements",
            ),
        };
        call.require(holds, rule, &[a, x])
    }

    /// The storage of a banded or packed input, which only a copy can rearrange.
    fn stored<'a>(self, call: &mut Call<'a>, a: &Operand<'a>) -> Result<Raw> {
        Ok(match self {
            Self::Packed if a.is_conj() || a.raw_vector().step != 1 => {
                call.dense_vector(*a)?.raw_vector()
            }
            Self::Packed => a.raw_vector(),
            _ => call.column_major(a)?,
        })
    }
}
