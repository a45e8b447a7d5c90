//! The choices that a BLAS routine takes beside its operands.

/// The half of a square matrix that a routine uses, with the diagonal.
///
/// It refers to the view as passed: the upper triangle of `a.t()` is the lower one of `a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Triangle {
    /// The elements whose row is at most their column.
    Upper,
    /// The elements whose row is at least their column.
    Lower,
}

impl Triangle {
    /// The same elements, in the transposed matrix.
    pub(crate) fn t(self) -> Self {
        match self {
            Self::Upper => Self::Lower,
            Self::Lower => Self::Upper,
        }
    }
}

/// Whether the symmetric, triangular or diagonal matrix is on the left or the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// `A B`.
    Left,
    /// `B A`.
    Right,
}

impl Side {
    /// Its side in the transposed product.
    pub(crate) fn t(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// What the diagonal of a triangular matrix holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Diagonal {
    /// The stored elements.
    NonUnit,
    /// Ones, whatever is stored.
    Unit,
}

/// What is done to a banded or packed matrix before use. A full matrix has views for this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `A`.
    None,
    /// `Aᵀ`.
    Transpose,
    /// `Aᴴ`, the conjugate transpose.
    Adjoint,
}
