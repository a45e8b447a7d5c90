//! `y = alpha A x + beta y`, for each way to store `A`.

use super::Format;
use crate::call::Call;
use crate::handle::Need;
use crate::operand::{Operand, Raw};
use crate::scalar::{Number, Place};
use crate::symbols::rocblas;
use crate::symmetry::Symmetry;
use crate::{
    AsMatrix, AsVector, AsVectorMut, Blas, Element, Field, Float, Op, Real, Result, Scalar,
    Triangle,
};

impl Blas {
    /// `y = alpha A x + beta y`. If `beta` is 0, `y` is not read.
    #[doc(alias("rocblas_sgemv", "rocblas_dgemv", "rocblas_cgemv", "rocblas_zgemv"))]
    #[doc(alias("rocblas_hshgemv_strided_batched", "rocblas_tstgemv_strided_batched"))]
    pub fn gemv<'s, T: Float>(
        &self,
        alpha: impl Into<Scalar<'s, T::Compute>>,
        a: impl AsMatrix<T>,
        x: impl AsVector<T>,
        beta: impl Into<Scalar<'s, T::Compute>>,
        mut y: impl AsVectorMut<T>,
    ) -> Result<()> {
        gemv(self, Operand::matrix('A', &a), Terms::new(alpha, &x, beta, &mut y))
    }

    /// [`gemv`](Self::gemv) from `f16` or `bf16` into `f32`.
    #[doc(alias("rocblas_hssgemv_strided_batched", "rocblas_tssgemv_strided_batched"))]
    pub fn gemv_mixed<'s, T: Float>(
        &self,
        alpha: impl Into<Scalar<'s, T::Compute>>,
        a: impl AsMatrix<T>,
        x: impl AsVector<T>,
        beta: impl Into<Scalar<'s, T::Compute>>,
        mut y: impl AsVectorMut<T::Compute>,
    ) -> Result<()> {
        gemv(self, Operand::matrix('A', &a), Terms::new(alpha, &x, beta, &mut y))
    }

    /// `y = alpha op(A) x + beta y`, for an `A` with `lower` diagonals below the main one and the
    /// rest above it.
    ///
    /// `a` has a row for each diagonal, the highest first, and each element keeps its column.
    /// The shape of `op(A)` is that of `y` by `x`.
    #[doc(alias("rocblas_sgbmv", "rocblas_dgbmv", "rocblas_cgbmv", "rocblas_zgbmv"))]
    #[allow(clippy::too_many_arguments)]
    pub fn gbmv<'s, T: Field>(
        &self,
        op: Op,
        lower: usize,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        x: impl AsVector<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut y: impl AsVectorMut<T>,
    ) -> Result<()> {
        gbmv(self, op, lower, Operand::matrix('A', &a), Terms::new(alpha, &x, beta, &mut y))
    }

    /// `y = alpha A x + beta y`, for the symmetric `A` of which `a` holds `triangle`.
    #[doc(alias("rocblas_ssymv", "rocblas_dsymv", "rocblas_csymv", "rocblas_zsymv"))]
    pub fn symv<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        x: impl AsVector<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut y: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, terms) = (Operand::matrix('A', &a), Terms::new(alpha, &x, beta, &mut y));
        symv(self, "symv", (Symmetry::Symmetric, Format::Full, triangle), a, terms)
    }

    /// [`symv`](Self::symv) for a Hermitian `A`, whose diagonal is taken to be real.
    #[doc(alias("rocblas_chemv", "rocblas_zhemv"))]
    pub fn hemv<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        x: impl AsVector<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut y: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, terms) = (Operand::matrix('A', &a), Terms::new(alpha, &x, beta, &mut y));
        symv(self, "hemv", (Symmetry::Hermitian, Format::Full, triangle), a, terms)
    }

    /// [`symv`](Self::symv) for a band: `a` has a row for each diagonal of `triangle`, the highest
    /// first, and each element keeps its column.
    #[doc(alias("rocblas_ssbmv", "rocblas_dsbmv"))]
    pub fn sbmv<'s, T: Real>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        x: impl AsVector<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut y: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, terms) = (Operand::matrix('A', &a), Terms::new(alpha, &x, beta, &mut y));
        symv(self, "sbmv", (Symmetry::Symmetric, Format::Band, triangle), a, terms)
    }

    /// [`sbmv`](Self::sbmv) for a Hermitian `A`.
    #[doc(alias("rocblas_chbmv", "rocblas_zhbmv"))]
    pub fn hbmv<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        x: impl AsVector<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut y: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, terms) = (Operand::matrix('A', &a), Terms::new(alpha, &x, beta, &mut y));
        symv(self, "hbmv", (Symmetry::Hermitian, Format::Band, triangle), a, terms)
    }

    /// [`symv`](Self::symv) for a packed `A`: `a` has the columns of `triangle`, end to end.
    #[doc(alias("rocblas_sspmv", "rocblas_dspmv"))]
    pub fn spmv<'s, T: Real>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsVector<T>,
        x: impl AsVector<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut y: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, terms) = (Operand::vector('a', &a), Terms::new(alpha, &x, beta, &mut y));
        symv(self, "spmv", (Symmetry::Symmetric, Format::Packed, triangle), a, terms)
    }

    /// [`spmv`](Self::spmv) for a Hermitian `A`.
    #[doc(alias("rocblas_chpmv", "rocblas_zhpmv"))]
    pub fn hpmv<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsVector<T>,
        x: impl AsVector<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut y: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, terms) = (Operand::vector('a', &a), Terms::new(alpha, &x, beta, &mut y));
        symv(self, "hpmv", (Symmetry::Hermitian, Format::Packed, triangle), a, terms)
    }
}

/// All of the equation but its matrix.
struct Terms<'a> {
    alpha: Number<'a>,
    x: Operand<'a>,
    beta: Number<'a>,
    y: Operand<'a>,
}

impl<'a> Terms<'a> {
    #[inline(always)]
    fn new<'s: 'a, S: Element, X: Element, Y: Element>(
        alpha: impl Into<Scalar<'s, S>>,
        x: &'a impl AsVector<X>,
        beta: impl Into<Scalar<'s, S>>,
        y: &'a mut impl AsVectorMut<Y>,
    ) -> Self {
        let (x, y) = (Operand::vector('x', x), Operand::vector_out('y', y));
        Self { alpha: Number::new(alpha), x, beta: Number::new(beta), y }
    }

    /// The inputs as C takes them, for this equation or its conjugate.
    #[inline(always)]
    fn prepare(
        &mut self,
        call: &mut Call<'a>,
        conjugate: bool,
    ) -> Result<(&Number<'a>, Raw, &Number<'a>, &Operand<'a>)> {
        let Self { alpha, x, beta, y } = self;
        alpha.conjugate_if(conjugate);
        beta.conjugate_if(conjugate);
        x.conjugate_if(conjugate);
        call.scalars(alpha, beta)?;
        Ok((alpha, call.unconjugated(x)?, beta, y))
    }
}

fn gemv<'a>(blas: &'a Blas, mut a: Operand<'a>, mut terms: Terms<'a>) -> Result<()> {
    let Terms { x, y, .. } = &terms;
    let mut call = Call::new(blas, "gemv");
    call.writes(y)?.reads(&a)?.reads(x)?;
    call.require(a.cols() == x.rows(), "x needs an element for each column of A", &[&a, x])?;
    call.require(a.rows() == y.rows(), "y needs an element for each row of A", &[&a, y])?;
    general(&mut call, &mut a, &mut terms)
}

#[inline(always)]
fn general<'a>(call: &mut Call<'a>, a: &mut Operand<'a>, terms: &mut Terms<'a>) -> Result<()> {
    if terms.x.rows() == 0 && !terms.y.layout.is_empty() {
        // BLAS returns at once from an empty sum, though beta y remains. One column of zeros has it
        // compute that.
        *a = call.zeros(a.kind, 1, (terms.y.rows(), 1))?.0;
        terms.x = call.zeros(a.kind, 1, (1, 1))?.0;
    }
    // There a stock rocBLAS uploads a 1 from its own stack, which a graph would read at each replay.
    if a.rows().max(a.cols()) > i32::MAX as usize && terms.alpha.place() == Place::Device {
        call.check_not_recording("a matrix this large needs its scalars passed by value")?;
    }
    if call.rounds_products(a.kind)? && !a.is_column_major() {
        call.scalar(&mut terms.alpha)?;
        call.scalar(&mut terms.beta)?;
        return call.own_gemv([&terms.alpha, &terms.beta], [a, &terms.x, &terms.y]);
    }
    let conjugate = a.flagged().is_none();
    let (alpha, x, beta, y) = terms.prepare(call, conjugate)?;
    a.conjugate_if(conjugate);
    let (op, raw) = call.flagged(a)?;
    let (m, n) = if op == Op::None { (a.rows(), a.cols()) } else { (a.cols(), a.rows()) };
    // A shortage teaches the handle to grow, but a graph would keep the slower kernel for good.
    call.workspace = Need::AtMost(0);
    let (call, kind, widens) = (&*call, a.kind, a.kind != y.kind);
    let (a, out) = (raw, y.raw_vector());
    // SAFETY: the shapes agree, y is an output, and the scalars are of the type that sums have.
    call.conjugating(conjugate, y, || unsafe {
        if widens {
            rocblas!(call, alpha.place(), kind, [F16: hssgemv, Bf16: tssgemv], (
                op, m, n, alpha, a.at, a.step, a.stride, x.at, x.step, x.stride,
                beta, out.at, out.step, out.stride, call.count
            ))
        } else {
            rocblas!(call, alpha.place(), kind, [
                F16: hshgemv, Bf16: tstgemv, F32: sgemv, F64: dgemv, C32: cgemv, C64: zgemv
            ], (
                op, m, n, alpha, a.at, a.step, a.stride, x.at, x.step, x.stride,
                beta, out.at, out.step, out.stride, call.count
            ))
        }
    })
}

fn gbmv<'a>(
    blas: &'a Blas,
    op: Op,
    lower: usize,
    mut a: Operand<'a>,
    mut terms: Terms<'a>,
) -> Result<()> {
    let Terms { x, y, .. } = &terms;
    let mut call = Call::new(blas, "gbmv");
    call.writes(y)?.reads(&a)?.reads(x)?;
    let (along_rows, along_cols) = if op == Op::None { (y, x) } else { (x, y) };
    Format::Band.check(&call, &a, along_cols)?;
    if lower >= a.rows() {
        let rule = format!("{lower} diagonals below the main one need more rows than that");
        call.require(false, &rule, &[&a])?;
    }
    if x.rows() == 0 {
        return general(&mut call, &mut a, &mut terms);
    }
    let (m, n, upper, kind) = (along_rows.rows(), a.cols(), a.rows() - 1 - lower, a.kind);
    let (alpha, x, beta, y) = terms.prepare(&mut call, false)?;
    let (a, y) = (Format::Band.stored(&mut call, &a)?, y.raw_vector());
    // SAFETY: the band has a row for each diagonal, the lengths agree, and y is an output.
    unsafe {
        rocblas!(call, alpha.place(), kind, [F32: sgbmv, F64: dgbmv, C32: cgbmv, C64: zgbmv], (
            op, m, n, lower, upper, alpha, a.at, a.step, a.stride, x.at, x.step, x.stride,
            beta, y.at, y.step, y.stride, call.count
        ))
    }
}

fn symv<'a>(
    blas: &'a Blas,
    routine: &'static str,
    (symmetry, format, triangle): (Symmetry, Format, Triangle),
    mut a: Operand<'a>,
    mut terms: Terms<'a>,
) -> Result<()> {
    let Terms { x, y, .. } = &terms;
    let mut call = Call::new(blas, routine);
    call.writes(y)?.reads(&a)?.reads(x)?;
    format.check(&call, &a, x)?;
    format.check(&call, &a, y)?;
    let uplo =
        if format == Format::Full { symmetry.column_major(triangle, &mut a) } else { triangle };
    let (conjugate, n, k, kind) = (a.is_conj(), y.rows(), a.rows().saturating_sub(1), a.kind);
    let (alpha, x, beta, y) = terms.prepare(&mut call, conjugate)?;
    a.conjugate_if(conjugate);
    let (a, out, place) = (format.stored(&mut call, &a)?, y.raw_vector(), alpha.place());
    // SAFETY: A is stored as `format` says and is of the vectors' order, and y is an output.
    call.conjugating(conjugate, y, || unsafe {
        match format {
            Format::Full if symmetry == Symmetry::Symmetric => {
                rocblas!(call, place, kind, [F32: ssymv, F64: dsymv, C32: csymv, C64: zsymv], (
                    uplo, n, alpha, a.at, a.step, a.stride, x.at, x.step, x.stride,
                    beta, out.at, out.step, out.stride, call.count
                ))
            }
            Format::Full => rocblas!(call, place, kind, [
                F32: ssymv, F64: dsymv, C32: chemv, C64: zhemv
            ], (
                uplo, n, alpha, a.at, a.step, a.stride, x.at, x.step, x.stride,
                beta, out.at, out.step, out.stride, call.count
            )),
            Format::Band => {
                rocblas!(call, place, kind, [F32: ssbmv, F64: dsbmv, C32: chbmv, C64: zhbmv], (
                    uplo, n, k, alpha, a.at, a.step, a.stride, x.at, x.step, x.stride,
                    beta, out.at, out.step, out.stride, call.count
                ))
            }
            Format::Packed => {
                rocblas!(call, place, kind, [F32: sspmv, F64: dspmv, C32: chpmv, C64: zhpmv], (
                    uplo, n, alpha, a.at, a.stride, x.at, x.step, x.stride,
                    beta, out.at, out.step, out.stride, call.count
                ))
            }
        }
    })
}
