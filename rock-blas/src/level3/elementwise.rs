//! Sums, copies and scalings of matrices, which take no inner products.

use super::{Terms, check_same_shape};
use crate::call::Call;
use crate::operand::Operand;
use crate::scalar::Place;
use crate::symbols::rocblas;
use crate::{
    AsMatrix, AsMatrixMut, AsVector, Blas, Element, Field, Matrix, Order, Result, Scalar, Side,
};

impl Blas {
    /// `C = alpha A + beta B`.
    #[doc(alias("rocblas_sgeam", "rocblas_dgeam", "rocblas_cgeam", "rocblas_zgeam"))]
    pub fn geam<'s, T: Field>(
        &self,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T>>,
        b: impl AsMatrix<T>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        geam(self, Terms::new(alpha, &a, &b, beta, &mut c))
    }

    /// `C = diag(x) A`, or `A diag(x)`: scales each row, or each column.
    #[doc(alias("rocblas_sdgmm", "rocblas_ddgmm", "rocblas_cdgmm", "rocblas_zdgmm"))]
    pub fn dgmm<T: Field>(
        &self,
        side: Side,
        a: impl AsMatrix<T>,
        x: impl AsVector<T>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let (a, x) = (Operand::matrix('A', &a), Operand::vector('x', &x));
        dgmm(self, side, a, x, Operand::matrix_out('C', &mut c))
    }

    /// `C = A`, bit for bit, whatever their orders.
    pub fn copy_matrix<T: Element>(
        &self,
        a: impl AsMatrix<T>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let (a, mut c) = (a.as_matrix().into_items(), c.as_matrix_mut().into_items());
        self.check_stream("copy_matrix", 'C', c.stream())?;
        if a.shape()[1..] != c.shape()[1..] {
            let (a, c) = (Operand::of('A', a), Operand::of('C', c.view()));
            return check_same_shape(&Call::new(self, "copy_matrix"), &a, &c);
        }
        c.assign(a)
    }

    /// `a` as a dense column-major matrix: itself if it is an owned one that no graph can still
    /// write, and otherwise a copy.
    pub fn to_column_major<T: Element, A: AsMatrix<T>>(&self, a: A) -> Result<Matrix<T, A::Batch>> {
        self.check_stream("to_column_major", 'A', a.as_matrix().stream())?;
        let a = if a.as_matrix().order() == Order::ColumnMajor { a.into_owned() } else { Err(a) };
        a.or_else(|a| a.as_matrix().to_order(Order::ColumnMajor))
    }
}

fn geam<'a>(blas: &'a Blas, mut terms: Terms<'a>) -> Result<()> {
    let Terms { a, b, c, .. } = &terms;
    let mut call = Call::new(blas, "geam");
    call.writes(c)?.reads(a)?.reads(b)?;
    check_same_shape(&call, a, c)?;
    check_same_shape(&call, b, c)?;
    terms.orient();
    terms.prepare_scalars(&mut call)?;
    let Terms { alpha, a, b, beta, c } = &terms;
    let (a, b) = (call.flagged(a)?, call.flagged(b)?);
    call.add_matrices(alpha, a, beta, b, c)
}

fn dgmm(
    blas: &Blas,
    mut side: Side,
    mut a: Operand<'_>,
    x: Operand<'_>,
    mut c: Operand<'_>,
) -> Result<()> {
    let mut call = Call::new(blas, "dgmm");
    call.writes(&c)?.reads(&a)?.reads(&x)?;
    check_same_shape(&call, &a, &c)?;
    let (len, rule) = match side {
        Side::Left => (a.rows(), "on the left, x needs an element for each row of A"),
        Side::Right => (a.cols(), "on the right, x needs an element for each column of A"),
    };
    call.require(x.rows() == len, rule, &[&a, &x])?;
    if !c.is_column_major() {
        side = side.t();
        a.transpose();
        c.transpose();
    }
    let (a, x) = (call.column_major(&a)?, call.unconjugated(&x)?);
    let (m, n, kind, c) = (c.rows(), c.cols(), c.kind, c.raw_matrix());
    // SAFETY: the shapes agree, and C is an output.
    unsafe {
        rocblas!(call, Place::Host, kind, [F32: sdgmm, F64: ddgmm, C32: cdgmm, C64: zdgmm], (
            side, m, n, a.at, a.step, a.stride, x.at, x.step, x.stride,
            c.at, c.step, c.stride, call.count
        ))
    }
}
