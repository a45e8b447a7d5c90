//! Level 3: matrices.

mod elementwise;
mod gemm;
mod matmul;
mod symmetric;
mod triangular;

pub use matmul::{ArrayRank, Factor, MatrixRank, Product};
pub(crate) use triangular::solve_by_halves;

use crate::call::Call;
use crate::operand::Operand;
use crate::scalar::Number;
use crate::{AsMatrix, AsMatrixMut, Element, Result, Scalar, Side};

/// The operands of `C = alpha A B + beta C` and its kin.
struct Terms<'a> {
    alpha: Number<'a>,
    a: Operand<'a>,
    b: Operand<'a>,
    beta: Number<'a>,
    c: Operand<'a>,
}

impl<'a> Terms<'a> {
    #[inline(always)]
    fn new<'s: 'a, Alpha: Element, Beta: Element, I: Element, O: Element>(
        alpha: impl Into<Scalar<'s, Alpha>>,
        a: &'a impl AsMatrix<I>,
        b: &'a impl AsMatrix<I>,
        beta: impl Into<Scalar<'s, Beta>>,
        c: &'a mut impl AsMatrixMut<O>,
    ) -> Self {
        let (a, b) = (Operand::matrix('A', a), Operand::matrix('B', b));
        let c = Operand::matrix_out('C', c);
        Self { alpha: Number::new(alpha), a, b, beta: Number::new(beta), c }
    }

    /// Transposes the whole of `C = A B`, unless `C` is column-major. Returns whether it did.
    #[inline(always)]
    fn orient_product(&mut self) -> bool {
        let is_turned = self.orient();
        if is_turned {
            std::mem::swap(&mut self.a, &mut self.b);
        }
        is_turned
    }

    /// Transposes each matrix, unless `C` is column-major. Returns whether it did.
    #[inline(always)]
    fn orient(&mut self) -> bool {
        let is_turned = !self.c.is_column_major();
        if is_turned {
            self.a.transpose();
            self.b.transpose();
            self.c.transpose();
        }
        is_turned
    }

    /// Checks the scalars, and brings them to one place.
    #[inline(always)]
    fn prepare_scalars(&mut self, call: &mut Call<'a>) -> Result<()> {
        call.scalars(&mut self.alpha, &mut self.beta)
    }

    /// Fails unless `C` has the shape of `A B`.
    #[inline(always)]
    fn check_product(&self, call: &Call<'_>) -> Result<()> {
        let Self { a, b, c, .. } = self;
        call.require(a.cols() == b.rows(), "A needs a column for each row of B", &[a, b])?;
        let fits = c.rows() == a.rows() && c.cols() == b.cols();
        call.require(fits, "C needs the rows of A and the columns of B", &[a, b, c])
    }
}

#[inline(always)]
fn check_same_shape(call: &Call<'_>, one: &Operand<'_>, other: &Operand<'_>) -> Result<()> {
    let same = one.rows() == other.rows() && one.cols() == other.cols();
    call.require(same, "their shapes must be equal", &[one, other])
}

#[inline(always)]
fn check_square(call: &Call<'_>, a: &Operand<'_>) -> Result<()> {
    call.require(a.rows() == a.cols(), "it must be square", &[a])
}

/// Fails unless the square `a` can multiply `b` from `side`.
#[inline(always)]
fn check_side(call: &Call<'_>, side: Side, a: &Operand<'_>, b: &Operand<'_>) -> Result<()> {
    let (order, rule) = match side {
        Side::Left => (b.rows(), "on the left, A must be square with the rows of B"),
        Side::Right => (b.cols(), "on the right, A must be square with the columns of B"),
    };
    call.require(a.rows() == order && a.cols() == order, rule, &[a, b])
}
