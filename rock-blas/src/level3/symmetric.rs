//! Products with a symmetric or Hermitian factor, or of which one triangle is wanted.

use super::{Terms, check_same_shape, check_side, check_square};
use crate::call::Call;
use crate::symbols::rocblas;
use crate::symmetry::Symmetry;
use crate::{AsMatrix, AsMatrixMut, Blas, Field, Op, Result, Scalar, Side, Triangle};

impl Blas {
    /// `C = alpha A B + beta C`, or `alpha B A + beta C`, for the symmetric `A` of which `a` holds
    /// `triangle`.
    #[doc(alias("rocblas_ssymm", "rocblas_dsymm", "rocblas_csymm", "rocblas_zsymm"))]
    #[allow(clippy::too_many_arguments)]
    pub fn symm<'s, T: Field>(
        &self,
        side: Side,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        b: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        symm(self, Symmetry::Symmetric, side, triangle, Terms::new(alpha, &a, &b, beta, &mut c))
    }

    /// [`symm`](Self::symm) for a Hermitian `A`, whose diagonal is taken to be real.
    #[doc(alias("rocblas_chemm", "rocblas_zhemm"))]
    #[allow(clippy::too_many_arguments)]
    pub fn hemm<'s, T: Field>(
        &self,
        side: Side,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        b: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        symm(self, Symmetry::Hermitian, side, triangle, Terms::new(alpha, &a, &b, beta, &mut c))
    }

    /// `C = alpha A Aᵀ + beta C`, in one triangle.
    #[doc(alias("rocblas_ssyrk", "rocblas_dsyrk", "rocblas_csyrk", "rocblas_zsyrk"))]
    pub fn syrk<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let terms = Terms::new(alpha, &a, &a, beta, &mut c);
        update(self, Symmetry::Symmetric, Rank::K, triangle, terms)
    }

    /// `C = alpha A Aᴴ + beta C`, in one triangle.
    #[doc(alias("rocblas_cherk", "rocblas_zherk"))]
    pub fn herk<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T::Real>>,
        a: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T::Real>>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let terms = Terms::new(alpha, &a, &a, beta, &mut c);
        update(self, Symmetry::Hermitian, Rank::K, triangle, terms)
    }

    /// `C = alpha A Bᵀ + alpha B Aᵀ + beta C`, in one triangle.
    #[doc(alias("rocblas_ssyr2k", "rocblas_dsyr2k", "rocblas_csyr2k", "rocblas_zsyr2k"))]
    pub fn syr2k<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        b: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let terms = Terms::new(alpha, &a, &b, beta, &mut c);
        update(self, Symmetry::Symmetric, Rank::TwoK, triangle, terms)
    }

    /// `C = alpha A Bᴴ + conj(alpha) B Aᴴ + beta C`, in one triangle.
    #[doc(alias("rocblas_cher2k", "rocblas_zher2k"))]
    pub fn her2k<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        b: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T::Real>>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let terms = Terms::new(alpha, &a, &b, beta, &mut c);
        update(self, Symmetry::Hermitian, Rank::TwoK, triangle, terms)
    }

    /// `C = alpha A Bᵀ + beta C`, in one triangle, for a result that is known to be symmetric.
    #[doc(alias("rocblas_ssyrkx", "rocblas_dsyrkx", "rocblas_csyrkx", "rocblas_zsyrkx"))]
    pub fn syrkx<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        b: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let terms = Terms::new(alpha, &a, &b, beta, &mut c);
        update(self, Symmetry::Symmetric, Rank::Kx, triangle, terms)
    }

    /// `C = alpha A Bᴴ + beta C`, in one triangle, for a result that is known to be Hermitian.
    #[doc(alias("rocblas_cherkx", "rocblas_zherkx"))]
    pub fn herkx<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        b: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T::Real>>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let terms = Terms::new(alpha, &a, &b, beta, &mut c);
        update(self, Symmetry::Hermitian, Rank::Kx, triangle, terms)
    }

    /// `C = alpha A B + beta C`, in one triangle of a square `C`.
    #[doc(alias("rocblas_sgemmt", "rocblas_dgemmt", "rocblas_cgemmt", "rocblas_zgemmt"))]
    pub fn gemmt<'s, T: Field>(
        &self,
        triangle: Triangle,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        b: impl AsMatrix<T>,
        beta: impl Into<Scalar<'s, T>>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        gemmt(self, triangle, Terms::new(alpha, &a, &b, beta, &mut c))
    }
}

fn symm<'a>(
    blas: &'a Blas,
    symmetry: Symmetry,
    side: Side,
    triangle: Triangle,
    mut terms: Terms<'a>,
) -> Result<()> {
    let Terms { alpha, a, b, beta, c } = &terms;
    let mut call = Call::new(blas, ["symm", "hemm"][symmetry as usize]);
    call.writes(c)?.reads(a)?.reads(b)?;
    check_side(&call, side, a, b)?;
    check_same_shape(&call, b, c)?;
    call.uses_gemm(&[alpha, beta])?;
    let (side, triangle) = if terms.orient() { (side.t(), triangle.t()) } else { (side, triangle) };
    let uplo = symmetry.column_major(triangle, &mut terms.a);
    terms.prepare_scalars(&mut call)?;
    let Terms { alpha, a, b, beta, c } = &terms;
    let (m, n, kind) = (c.rows(), c.cols(), c.kind);
    let (a, b) = (call.column_major(a)?, call.column_major(b)?);
    let (c, place) = (c.raw_matrix(), alpha.place());
    // SAFETY: the shapes agree, and C is an output.
    unsafe {
        match symmetry {
            Symmetry::Symmetric => rocblas!(
                call, place, kind, [F32: ssymm, F64: dsymm, C32: csymm, C64: zsymm], (
                    side, uplo, m, n, alpha, a.at, a.step, a.stride, b.at, b.step, b.stride,
                    beta, c.at, c.step, c.stride, call.count
                )
            ),
            Symmetry::Hermitian => rocblas!(
                call, place, kind, [F32: ssymm, F64: dsymm, C32: chemm, C64: zhemm], (
                    side, uplo, m, n, alpha, a.at, a.step, a.stride, b.at, b.step, b.stride,
                    beta, c.at, c.step, c.stride, call.count
                )
            ),
        }
    }
}

/// The three updates: by `A` with itself, by `A` with `B` both ways, and by `A` with `B` once.
#[derive(Clone, Copy, PartialEq)]
enum Rank {
    K,
    TwoK,
    Kx,
}

fn update<'a>(
    blas: &'a Blas,
    symmetry: Symmetry,
    rank: Rank,
    triangle: Triangle,
    mut terms: Terms<'a>,
) -> Result<()> {
    let Terms { alpha, a, b, beta, c } = &terms;
    let routines = [["syrk", "syr2k", "syrkx"], ["herk", "her2k", "herkx"]];
    let mut call = Call::new(blas, routines[symmetry as usize][rank as usize]);
    call.writes(c)?.reads(a)?.reads(b)?;
    check_same_shape(&call, a, b)?;
    let fits = c.rows() == a.rows() && c.cols() == a.rows();
    call.require(fits, "C must be square with the rows of A", &[a, c])?;
    call.uses_gemm(&[alpha, beta])?;
    let hermitian = symmetry == Symmetry::Hermitian;
    let (n, k, kind, mut uplo, mut op) = (a.rows(), a.cols(), c.kind, triangle, Op::None);
    terms.prepare_scalars(&mut call)?;
    let Terms { alpha, a, b, beta, c } = &mut terms;
    let (alpha, beta, mut factors) = (&*alpha, &*beta, [a, b]);
    if !c.is_column_major() {
        // The transpose of A Bᴴ is conj(B) conj(A)ᴴ.
        c.transpose();
        uplo = uplo.t();
        factors.reverse();
        factors.iter_mut().for_each(|factor| factor.conjugate_if(hermitian));
    }
    // C takes both factors as they are, or both under the one flag that goes with the symmetry.
    let flag = if hermitian && kind.is_complex() { Op::Adjoint } else { Op::Transpose };
    if !factors[0].is_plain() && factors[0].flagged().is_some_and(|(own, _)| own == flag) {
        op = flag;
        for factor in &mut factors {
            factor.transpose();
            factor.conjugate_if(hermitian);
        }
    }
    let [a, b] = factors;
    let a = call.column_major(a)?;
    let b = if rank == Rank::K { a } else { call.column_major(b)? };
    let (c, place) = (c.raw_matrix(), alpha.place());
    // SAFETY: the shapes agree, C is an output, and each method's scalars are of C's types.
    unsafe {
        match (symmetry, rank) {
            (Symmetry::Symmetric, Rank::K) => rocblas!(
                call, place, kind, [F32: ssyrk, F64: dsyrk, C32: csyrk, C64: zsyrk], (
                    uplo, op, n, k, alpha, a.at, a.step, a.stride,
                    beta, c.at, c.step, c.stride, call.count
                )
            ),
            (Symmetry::Symmetric, Rank::TwoK) => rocblas!(
                call, place, kind, [F32: ssyr2k, F64: dsyr2k, C32: csyr2k, C64: zsyr2k], (
                    uplo, op, n, k, alpha, a.at, a.step, a.stride, b.at, b.step, b.stride,
                    beta, c.at, c.step, c.stride, call.count
                )
            ),
            (Symmetry::Symmetric, Rank::Kx) => rocblas!(
                call, place, kind, [F32: ssyrkx, F64: dsyrkx, C32: csyrkx, C64: zsyrkx], (
                    uplo, op, n, k, alpha, a.at, a.step, a.stride, b.at, b.step, b.stride,
                    beta, c.at, c.step, c.stride, call.count
                )
            ),
            (Symmetry::Hermitian, Rank::K) => rocblas!(
                call, place, kind, [F32: ssyrk, F64: dsyrk, C32: cherk, C64: zherk], (
                    uplo, op, n, k, alpha, a.at, a.step, a.stride,
                    beta, c.at, c.step, c.stride, call.count
                )
            ),
            (Symmetry::Hermitian, Rank::TwoK) => rocblas!(
                call, place, kind, [F32: ssyr2k, F64: dsyr2k, C32: cher2k, C64: zher2k], (
                    uplo, op, n, k, alpha, a.at, a.step, a.stride, b.at, b.step, b.stride,
                    beta, c.at, c.step, c.stride, call.count
                )
            ),
            (Symmetry::Hermitian, Rank::Kx) => rocblas!(
                call, place, kind, [F32: ssyrkx, F64: dsyrkx, C32: cherkx, C64: zherkx], (
                    uplo, op, n, k, alpha, a.at, a.step, a.stride, b.at, b.step, b.stride,
                    beta, c.at, c.step, c.stride, call.count
                )
            ),
        }
    }
}

fn gemmt<'a>(blas: &'a Blas, triangle: Triangle, mut terms: Terms<'a>) -> Result<()> {
    let Terms { alpha, a, b, beta, c } = &terms;
    let mut call = Call::new(blas, "gemmt");
    call.writes(c)?.reads(a)?.reads(b)?;
    terms.check_product(&call)?;
    check_square(&call, c)?;
    call.uses_gemm(&[alpha, beta])?;
    let uplo = if terms.orient_product() { triangle.t() } else { triangle };
    terms.prepare_scalars(&mut call)?;
    let Terms { alpha, a, b, beta, c } = &terms;
    let (n, k, kind) = (a.rows(), a.cols(), c.kind);
    let ((op_a, a), (op_b, b), c) = (call.flagged(a)?, call.flagged(b)?, c.raw_matrix());
    // SAFETY: the shapes agree, and C is an output.
    unsafe {
        rocblas!(call, alpha.place(), kind, [F32: sgemmt, F64: dgemmt, C32: cgemmt, C64: zgemmt], (
            uplo, op_a, op_b, n, k, alpha, a.at, a.step, a.stride, b.at, b.step, b.stride,
            beta, c.at, c.step, c.stride, call.count
        ))
    }
}
