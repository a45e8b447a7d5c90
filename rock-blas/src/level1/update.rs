//! Routines that change a vector element by element.

use super::SAME_LENGTH;
use crate::call::Call;
use crate::operand::Operand;
use crate::scalar::{Number, Place};
use crate::symbols::rocblas;
use crate::{AsVector, AsVectorMut, Blas, DataType, Element, Field, Float, Result, Scalar};

impl Blas {
    /// `x = alpha x`.
    #[doc(alias("rocblas_sscal", "rocblas_dscal", "rocblas_cscal", "rocblas_zscal"))]
    #[doc(alias("rocblas_scal_ex"))]
    pub fn scal<'s, T: Float>(
        &self,
        alpha: impl Into<Scalar<'s, T::Compute>>,
        mut x: impl AsVectorMut<T>,
    ) -> Result<()> {
        scal(self, Number::new(alpha), Operand::vector_out('x', &mut x), T::Compute::KIND)
    }

    /// `x = alpha x`, for a real `alpha`.
    #[doc(alias("rocblas_csscal", "rocblas_zdscal"))]
    pub fn scal_real<'s, T: Field>(
        &self,
        alpha: impl Into<Scalar<'s, T::Real>>,
        mut x: impl AsVectorMut<T>,
    ) -> Result<()> {
        scal(self, Number::new(alpha), Operand::vector_out('x', &mut x), T::KIND)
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

fn scal<'a>(
    blas: &'a Blas,
    mut alpha: Number<'a>,
    x: Operand<'a>,
    compute: DataType,
) -> Result<()> {
    let mut call = Call::new(blas, "scal");
    call.writes(&x)?;
    call.scalar(&mut alpha)?;
    // Given a negative increment, BLAS does nothing.
    let (n, kind, x) = (x.rows(), x.kind, x.raw_forwards());
    // SAFETY: x is an output of this length, and alpha is of the type stated.
    unsafe {
        rocblas!(call, alpha.place(), kind, [_: scal ex], (
            n, &alpha, alpha.kind, x.at, kind, x.step, x.stride, call.count, compute
        ))
    }
}

fn axpy<'a>(
    blas: &'a Blas,
    mut alpha: Number<'a>,
    x: Operand<'a>,
    y: Operand<'a>,
    compute: DataType,
) -> Result<()> {
    let mut call = Call::new(blas, "axpy");
    call.writes(&y)?.reads(&x)?;
    call.require(x.rows() == y.rows(), SAME_LENGTH, &[&x, &y])?;
    call.scalar(&mut alpha)?;
    let (n, kind) = (y.rows(), y.kind);
    let (x, y) = (call.unconjugated(&x)?, y.raw_vector());
    // SAFETY: both are of this length, y is an output, and alpha is of the type stated.
    unsafe {
        rocblas!(call, alpha.place(), kind, [_: axpy ex], (
            n, &alpha, compute, x.at, kind, x.step, x.stride, y.at, kind, y.step, y.stride,
            call.count, compute
        ))
    }
}

fn copy(blas: &Blas, x: Operand<'_>, y: Operand<'_>) -> Result<()> {
    let mut call = Call::new(blas, "copy");
    call.writes(&y)?.reads(&x)?;
    call.require(x.rows() == y.rows(), SAME_LENGTH, &[&x, &y])?;
    call.copy_vector(x, y)
}

fn swap(blas: &Blas, x: Operand<'_>, y: Operand<'_>) -> Result<()> {
    let mut call = Call::new(blas, "swap");
    call.writes(&x)?.writes(&y)?;
    call.require(x.rows() == y.rows(), SAME_LENGTH, &[&x, &y])?;
    let (n, kind, x, y) = (x.rows(), x.kind, x.raw_vector(), y.raw_vector());
    // SAFETY: both are outputs of this length.
    unsafe {
        rocblas!(call, Place::Host, kind, [F32: sswap, F64: dswap, C32: cswap, C64: zswap], (
            n, x.at, x.step, x.stride, y.at, y.step, y.stride, call.count
        ))
    }
}
