//! Updates of a matrix by the outer products of vectors.

use super::Format;
use crate::call::Call;
use crate::operand::Operand;
use crate::scalar::Number;
use crate::symbols::rocblas;
use crate::symmetry::Symmetry;
use crate::{AsMatrixMut, AsVector, AsVectorMut, Blas, Field, Real, Result, Scalar, Triangle};

impl Blas {
    /// `A = alpha x yᵀ + A`.
    #[doc(alias("rocblas_sger", "rocblas_dger", "rocblas_cgeru", "rocblas_zgeru"))]
    pub fn ger<'s, T: Field>(
        &self,
        alpha: impl Into<Scalar<'s, T>>,
        x: impl AsVector<T>,
        y: impl AsVector<T>,
        mut a: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let (x, y) = (Operand::vector('x', &x), Operand::vector('y', &y));
        ger(self, Number::new(alpha), x, y, Operand::matrix_out('A', &mut a))
    }

    /// `A = alpha x yᴴ + A`.
    #[doc(alias("rocblas_cgerc", "rocblas_zgerc"))]
    pub fn gerc<'s, T: Field>(
        &self,
        alpha: impl Into<Scalar<'s, T>>,
        x: impl AsVector<T>,
        y: impl AsVector<T>,
        a: impl AsMatrixMut<T>,
    ) -> Result<()> {
        self.ger(alpha, x, y.as_vector().conj(), a)
    }

    /// `A = alpha x xᵀ + A`, in one triangle.
    #[doc(alias("rocblas_ssyr", "rocblas_dsyr", "rocblas_csyr", "rocblas_zsyr"))]
    pub fn syr<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        x: impl AsVector<T>,
        mut a: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let (x, a) = (Operand::vector('x', &x), Operand::matrix_out('A', &mut a));
        let form = (Symmetry::Symmetric, Format::Full, triangle);
        update(self, "syr", form, Number::new(alpha), x, None, a)
    }

    /// `A = alpha x xᴴ + A`, in one triangle.
    #[doc(alias("rocblas_cher", "rocblas_zher"))]
    pub fn her<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T::Real>>,
        x: impl AsVector<T>,
        mut a: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let (x, a) = (Operand::vector('x', &x), Operand::matrix_out('A', &mut a));
        let form = (Symmetry::Hermitian, Format::Full, triangle);
        update(self, "her", form, Number::new(alpha), x, None, a)
    }

    /// `A = alpha x yᵀ + alpha y xᵀ + A`, in one triangle.
    #[doc(alias("rocblas_ssyr2", "rocblas_dsyr2", "rocblas_csyr2", "rocblas_zsyr2"))]
    pub fn syr2<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        x: impl AsVector<T>,
        y: impl AsVector<T>,
        mut a: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let (x, y) = (Operand::vector('x', &x), Operand::vector('y', &y));
        let a = Operand::matrix_out('A', &mut a);
        let form = (Symmetry::Symmetric, Format::Full, triangle);
        update(self, "syr2", form, Number::new(alpha), x, Some(y), a)
    }

    /// `A = alpha x yᴴ + conj(alpha) y xᴴ + A`, in one triangle.
    #[doc(alias("rocblas_cher2", "rocblas_zher2"))]
    pub fn her2<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        x: impl AsVector<T>,
        y: impl AsVector<T>,
        mut a: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let (x, y) = (Operand::vector('x', &x), Operand::vector('y', &y));
        let a = Operand::matrix_out('A', &mut a);
        let form = (Symmetry::Hermitian, Format::Full, triangle);
        update(self, "her2", form, Number::new(alpha), x, Some(y), a)
    }

    /// [`syr`](Self::syr) on a triangle packed as for [`spmv`](Self::spmv), with no gaps.
    #[doc(alias("rocblas_sspr", "rocblas_dspr", "rocblas_cspr", "rocblas_zspr"))]
    pub fn spr<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        x: impl AsVector<T>,
        mut a: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (x, a) = (Operand::vector('x', &x), Operand::vector_out('a', &mut a));
        let form = (Symmetry::Symmetric, Format::Packed, triangle);
        update(self, "spr", form, Number::new(alpha), x, None, a)
    }

    /// [`her`](Self::her) on a packed triangle.
    #[doc(alias("rocblas_chpr", "rocblas_zhpr"))]
    pub fn hpr<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T::Real>>,
        x: impl AsVector<T>,
        mut a: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (x, a) = (Operand::vector('x', &x), Operand::vector_out('a', &mut a));
        let form = (Symmetry::Hermitian, Format::Packed, triangle);
        update(self, "hpr", form, Number::new(alpha), x, None, a)
    }

    /// [`syr2`](Self::syr2) on a packed triangle.
    #[doc(alias("rocblas_sspr2", "rocblas_dspr2"))]
    pub fn spr2<'s, T: Real>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        x: impl AsVector<T>,
        y: impl AsVector<T>,
        mut a: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (x, y) = (Operand::vector('x', &x), Operand::vector('y', &y));
        let a = Operand::vector_out('a', &mut a);
        let form = (Symmetry::Symmetric, Format::Packed, triangle);
        update(self, "spr2", form, Number::new(alpha), x, Some(y), a)
    }

    /// [`her2`](Self::her2) on a packed triangle.
    #[doc(alias("rocblas_chpr2", "rocblas_zhpr2"))]
    pub fn hpr2<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        x: impl AsVector<T>,
        y: impl AsVector<T>,
        mut a: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (x, y) = (Operand::vector('x', &x), Operand::vector('y', &y));
        let a = Operand::vector_out('a', &mut a);
        let form = (Symmetry::Hermitian, Format::Packed, triangle);
        update(self, "hpr2", form, Number::new(alpha), x, Some(y), a)
    }
}

fn ger<'a>(
    blas: &'a Blas,
    mut alpha: Number<'a>,
    x: Operand<'a>,
    y: Operand<'a>,
    mut a: Operand<'a>,
) -> Result<()> {
    let mut call = Call::new(blas, "ger");
    call.writes(&a)?.reads(&x)?.reads(&y)?;
    call.require(a.rows() == x.rows(), "x needs an element for each row of A", &[&a, &x])?;
    call.require(a.cols() == y.rows(), "y needs an element for each column of A", &[&a, &y])?;
    let (x, y) = if a.is_column_major() {
        (&x, &y)
    } else {
        a.transpose();
        (&y, &x)
    };
    call.scalar(&mut alpha)?;
    let (alpha, m, n, kind, conjugate) = (&alpha, a.rows(), a.cols(), a.kind, y.is_conj());
    let (x, y, a) = (call.unconjugated(x)?, y.raw_vector(), a.raw_matrix());
    // SAFETY: the shapes agree, and A is an output.
    unsafe {
        if conjugate {
            rocblas!(call, alpha.place(), kind, [C32: cgerc, C64: zgerc], (
                m, n, alpha, x.at, x.step, x.stride, y.at, y.step, y.stride,
                a.at, a.step, a.stride, call.count
            ))
        } else {
            rocblas!(call, alpha.place(), kind, [F32: sger, F64: dger, C32: cgeru, C64: zgeru], (
                m, n, alpha, x.at, x.step, x.stride, y.at, y.step, y.stride,
                a.at, a.step, a.stride, call.count
            ))
        }
    }
}

/// An update of rank one, or with `y` of rank two.
fn update<'a>(
    blas: &'a Blas,
    routine: &'static str,
    (symmetry, format, triangle): (Symmetry, Format, Triangle),
    mut alpha: Number<'a>,
    mut x: Operand<'a>,
    mut y: Option<Operand<'a>>,
    mut a: Operand<'a>,
) -> Result<()> {
    let mut call = Call::new(blas, routine);
    call.writes(&a)?.reads(&x)?.reads(y.as_ref().unwrap_or(&x))?;
    format.check(&call, &a, &x)?;
    format.check(&call, &a, y.as_ref().unwrap_or(&x))?;
    let (n, kind) = (x.rows(), x.kind);
    let (uplo, conjugate, a) = if format == Format::Packed {
        call.require(a.raw_vector().step == 1, "a packed output needs a step of 1", &[&a])?;
        (triangle, false, a.raw_vector())
    } else {
        // By rows, a Hermitian matrix is stored as its conjugate, so the update is conjugated too.
        let uplo = symmetry.column_major(triangle, &mut a);
        (uplo, a.is_conj(), a.raw_matrix())
    };
    alpha.conjugate_if(conjugate);
    call.scalar(&mut alpha)?;
    let mut prepare = |vector: &mut Operand<'a>| {
        vector.conjugate_if(conjugate);
        call.unconjugated(vector)
    };
    let (x, y) = (prepare(&mut x)?, y.as_mut().map(prepare).transpose()?);
    let (alpha, place) = (&alpha, alpha.place());
    // SAFETY: A is an output of the vectors' order, stored as `format` says. Alpha is real exactly
    // for the Hermitian updates of rank one.
    unsafe {
        match (format == Format::Packed, symmetry, y) {
            (false, Symmetry::Symmetric, None) => rocblas!(
                call, place, kind, [F32: ssyr, F64: dsyr, C32: csyr, C64: zsyr], (
                    uplo, n, alpha, x.at, x.step, x.stride,
                    a.at, a.step, a.stride, call.count
                )
            ),
            (false, Symmetry::Hermitian, None) => rocblas!(
                call, place, kind, [F32: ssyr, F64: dsyr, C32: cher, C64: zher], (
                    uplo, n, alpha, x.at, x.step, x.stride,
                    a.at, a.step, a.stride, call.count
                )
            ),
            (false, Symmetry::Symmetric, Some(y)) => rocblas!(
                call, place, kind, [F32: ssyr2, F64: dsyr2, C32: csyr2, C64: zsyr2], (
                    uplo, n, alpha, x.at, x.step, x.stride, y.at, y.step, y.stride,
                    a.at, a.step, a.stride, call.count
                )
            ),
            (false, Symmetry::Hermitian, Some(y)) => rocblas!(
                call, place, kind, [F32: ssyr2, F64: dsyr2, C32: cher2, C64: zher2], (
                    uplo, n, alpha, x.at, x.step, x.stride, y.at, y.step, y.stride,
                    a.at, a.step, a.stride, call.count
                )
            ),
            (true, Symmetry::Symmetric, None) => rocblas!(
                call, place, kind, [F32: sspr, F64: dspr, C32: cspr, C64: zspr], (
                    uplo, n, alpha, x.at, x.step, x.stride,
                    a.at, a.stride, call.count
                )
            ),
            (true, Symmetry::Hermitian, None) => rocblas!(
                call, place, kind, [F32: sspr, F64: dspr, C32: chpr, C64: zhpr], (
                    uplo, n, alpha, x.at, x.step, x.stride,
                    a.at, a.stride, call.count
                )
            ),
            (true, _, Some(y)) => rocblas!(
                call, place, kind, [F32: sspr2, F64: dspr2, C32: chpr2, C64: zhpr2], (
                    uplo, n, alpha, x.at, x.step, x.stride, y.at, y.step, y.stride,
                    a.at, a.stride, call.count
                )
            ),
        }
    }
}
