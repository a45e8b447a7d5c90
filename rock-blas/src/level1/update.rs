//! Routines that change a vector element by element.

use super::SAME_LENGTH;
use crate::call::Call;
use crate::operand::Operand;
use crate::scalar::{Number, Place};
use crate::symbols::rocblas;
use crate::{AsVector, AsVectorMut, Blas, Element, ElementKind, Field, Float, Result, Scalar};

impl Blas {
    /// `x = alpha x`.
    #[doc(alias("rocblas_sscal", "rocblas_dscal", "rocblas_cscal", "rocblas_zscal"))]
    #[doc(alias("rocblas_scal_ex"))]
    pub fn scal<'s, T: Float>(
        &self,
        alpha: impl Into<Scalar<'s, T::Compute>>,
        mut x: impl AsVectorMut<T>,
    ) -> Result<()> {
        let compute = T::Compute::KIND;
        scal(self, (Number::new(alpha), compute), Operand::vector_out('x', &mut x), compute)
    }

    /// `x = alpha x`, for a real `alpha`.
    #[doc(alias("rocblas_csscal", "rocblas_zdscal"))]
    pub fn scal_real<'s, T: Field>(
        &self,
        alpha: impl Into<Scalar<'s, T::Real>>,
        mut x: impl AsVectorMut<T>,
    ) -> Result<()> {
        scal(self, (Number::new(alpha), T::Real::KIND), Operand::vector_out('x', &mut x), T::KIND)
    }

    /// `y = alpha x + y`.
    #[doc(alias("rocblas_haxpy", "rocblas_saxpy", "rocblas_daxpy", "rocblas_caxpy"))]
    #[doc(alias("rocblas_zaxpy", "rocblas_axpy_ex"))]
    pub fn axpy<'s, T: Float>(
        &self,
        alpha: impl Into<Scalar<'s, T::Compute>>,
        x: impl AsVector<T>,
        mut y: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (x, y) = (Operand::vector('x', &x), Operand::vector_out('y', &mut y));
        axpy(self, Number::new(alpha), x, y, T::Compute::KIND)
    }

    /// `y = x`.
    #[doc(alias("rocblas_scopy", "rocblas_dcopy", "rocblas_ccopy", "rocblas_zcopy"))]
    pub fn copy<T: Field>(&self, x: impl AsVector<T>, mut y: impl AsVectorMut<T>) -> Result<()> {
        copy(self, Operand::vector('x', &x), Operand::vector_out('y', &mut y))
    }

    /// Exchanges the elements of `x` and `y`.
    #[doc(alias("rocblas_sswap", "rocblas_dswap", "rocblas_cswap", "rocblas_zswap"))]
    pub fn swap<T: Field>(
        &self,
        mut x: impl AsVectorMut<T>,
        mut y: impl AsVectorMut<T>,
    ) -> Result<()> {
        swap(self, Operand::vector_out('x', &mut x), Operand::vector_out('y', &mut y))
    }
}

fn scal(
    blas: &Blas,
    (alpha, alpha_kind): (Number<'_>, ElementKind),
    x: Operand<'_>,
    compute: ElementKind,
) -> Result<()> {
    let mut call = Call::new(blas, "scal", &[&x], &[])?;
    let alpha = call.scalar(alpha)?;
    // Given a negative increment, BLAS does nothing.
    let (n, kind, x) = (x.rows(), x.kind, x.forwards().raw_vector());
    // SAFETY: x is an output of this length, and alpha is of the type stated.
    unsafe {
        rocblas!(call, alpha.place(), kind, [_: scal ex], (
            n, alpha, alpha_kind, x.at, kind, x.step, x.stride, call.count, compute
        ))
    }
}

fn axpy(
    blas: &Blas,
    alpha: Number<'_>,
    x: Operand<'_>,
    y: Operand<'_>,
    compute: ElementKind,
) -> Result<()> {
    let mut call = Call::new(blas, "axpy", &[&y], &[&x])?;
    call.require(x.rows() == y.rows(), SAME_LENGTH, &[&x, &y])?;
    let (alpha, n, kind) = (call.scalar(alpha)?, y.rows(), y.kind);
    let (x, y) = (call.unconjugated(x)?.raw_vector(), y.raw_vector());
    // SAFETY: both are of this length, y is an output, and alpha is of the type stated.
    unsafe {
        rocblas!(call, alpha.place(), kind, [_: axpy ex], (
            n, alpha, compute, x.at, kind, x.step, x.stride, y.at, kind, y.step, y.stride,
            call.count, compute
        ))
    }
}

fn copy(blas: &Blas, x: Operand<'_>, y: Operand<'_>) -> Result<()> {
    let call = Call::new(blas, "copy", &[&y], &[&x])?;
    call.require(x.rows() == y.rows(), SAME_LENGTH, &[&x, &y])?;
    call.copy_vector(x, y)
}

fn swap(blas: &Blas, x: Operand<'_>, y: Operand<'_>) -> Result<()> {
    let call = Call::new(blas, "swap", &[&x, &y], &[])?;
    call.require(x.rows() == y.rows(), SAME_LENGTH, &[&x, &y])?;
    let (n, kind, x, y) = (x.rows(), x.kind, x.raw_vector(), y.raw_vector());
    // SAFETY: both are outputs of this length.
    unsafe {
        rocblas!(call, Place::Host, kind, [F32: sswap, F64: dswap, C32: cswap, C64: zswap], (
            n, x.at, x.step, x.stride, y.at, y.step, y.stride, call.count
        ))
    }
}
