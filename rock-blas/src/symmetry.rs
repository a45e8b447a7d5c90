//! Matrices of which only one triangle is stored.

use crate::Triangle;
use crate::operand::Operand;

/// Whether the triangle that is not stored is the other's transpose or its conjugate transpose.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Symmetry {
    Symmetric,
    Hermitian,
}

impl Symmetry {
    /// Restates `a` as column-major, perhaps conjugated, and returns the triangle that holds it.
    #[inline(always)]
    pub(crate) fn column_major(self, triangle: Triangle, a: &mut Operand<'_>) -> Triangle {
        if a.is_column_major() {
            return triangle;
        }
        a.transpose();
        a.conjugate_if(self == Self::Hermitian);
        triangle.t()
    }
}
