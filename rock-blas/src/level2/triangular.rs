//! A vector multiplied or divided by a triangular matrix, in place.

use super::Format;
use crate::call::Call;
use crate::level3::solve_by_halves;
use crate::operand::Operand;
use crate::scalar::Place;
use crate::symbols::rocblas;
use crate::{AsMatrix, AsVector, AsVectorMut, Blas, Diagonal, Field, Op, Result, Triangle};

impl Blas {
    /// `x = A x`, for the triangular `A` that is `triangle` of `a`.
    #[doc(alias("rocblas_strmv", "rocblas_dtrmv", "rocblas_ctrmv", "rocblas_ztrmv"))]
    pub fn trmv<T: Field>(
        &self,
        triangle: Triangle,
        diagonal: Diagonal,
        a: impl AsMatrix<T>,
        mut x: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, x) = (Operand::matrix('A', &a), Operand::vector_out('x', &mut x));
        apply(self, Action::Multiply, Format::Full, (triangle, Op::None, diagonal), a, x)
    }

    /// `x = A⁻¹ x`, for the triangular `A` that is `triangle` of `a`.
    ///
    /// A zero on the diagonal is not detected, and makes the result meaningless.
    #[doc(alias("rocblas_strsv", "rocblas_dtrsv", "rocblas_ctrsv", "rocblas_ztrsv"))]
    pub fn trsv<T: Field>(
        &self,
        triangle: Triangle,
        diagonal: Diagonal,
        a: impl AsMatrix<T>,
        mut x: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, x) = (Operand::matrix('A', &a), Operand::vector_out('x', &mut x));
        apply(self, Action::Solve, Format::Full, (triangle, Op::None, diagonal), a, x)
    }

    /// `x = op(A) x`, for a triangular band stored as for [`sbmv`](Self::sbmv).
    #[doc(alias("rocblas_stbmv", "rocblas_dtbmv", "rocblas_ctbmv", "rocblas_ztbmv"))]
    pub fn tbmv<T: Field>(
        &self,
        triangle: Triangle,
        op: Op,
        diagonal: Diagonal,
        a: impl AsMatrix<T>,
        mut x: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, x) = (Operand::matrix('A', &a), Operand::vector_out('x', &mut x));
        apply(self, Action::Multiply, Format::Band, (triangle, op, diagonal), a, x)
    }

    /// `x = op(A)⁻¹ x`, for a triangular band stored as for [`sbmv`](Self::sbmv).
    #[doc(alias("rocblas_stbsv", "rocblas_dtbsv", "rocblas_ctbsv", "rocblas_ztbsv"))]
    pub fn tbsv<T: Field>(
        &self,
        triangle: Triangle,
        op: Op,
        diagonal: Diagonal,
        a: impl AsMatrix<T>,
        mut x: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, x) = (Operand::matrix('A', &a), Operand::vector_out('x', &mut x));
        apply(self, Action::Solve, Format::Band, (triangle, op, diagonal), a, x)
    }

    /// `x = op(A) x`, for a triangle packed as for [`spmv`](Self::spmv).
    #[doc(alias("rocblas_stpmv", "rocblas_dtpmv", "rocblas_ctpmv", "rocblas_ztpmv"))]
    pub fn tpmv<T: Field>(
        &self,
        triangle: Triangle,
        op: Op,
        diagonal: Diagonal,
        a: impl AsVector<T>,
        mut x: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, x) = (Operand::vector('a', &a), Operand::vector_out('x', &mut x));
        apply(self, Action::Multiply, Format::Packed, (triangle, op, diagonal), a, x)
    }

    /// `x = op(A)⁻¹ x`, for a triangle packed as for [`spmv`](Self::spmv).
    #[doc(alias("rocblas_stpsv", "rocblas_dtpsv", "rocblas_ctpsv", "rocblas_ztpsv"))]
    pub fn tpsv<T: Field>(
        &self,
        triangle: Triangle,
        op: Op,
        diagonal: Diagonal,
        a: impl AsVector<T>,
        mut x: impl AsVectorMut<T>,
    ) -> Result<()> {
        let (a, x) = (Operand::vector('a', &a), Operand::vector_out('x', &mut x));
        apply(self, Action::Solve, Format::Packed, (triangle, op, diagonal), a, x)
    }
}

#[derive(Clone, Copy)]
enum Action {
    Multiply,
    Solve,
}

fn apply(
    blas: &Blas,
    action: Action,
    format: Format,
    (triangle, op, diag): (Triangle, Op, Diagonal),
    mut a: Operand<'_>,
    x: Operand<'_>,
) -> Result<()> {
    let routines = [["trmv", "tbmv", "tpmv"], ["trsv", "tbsv", "tpsv"]];
    let mut call = Call::new(blas, routines[action as usize][format as usize]);
    call.writes(&x)?.reads(&a)?;
    format.check(&call, &a, &x)?;
    // On a stock rocBLAS, trsv's inverses overflow, and so does complex division.
    if matches!(action, Action::Solve) && !call.patched()?.trsv && x.rows() > 0 {
        // GEMM takes no vector that runs backwards.
        if format == Format::Full && x.layout.row_step < 0 {
            let copy = call.dense_vector(x)?;
            solve_by_halves(&call, (triangle, diag), a, copy)?;
            return call.copy_vector(copy, x);
        }
        if format == Format::Full {
            return solve_by_halves(&call, (triangle, diag), a, x);
        }
        if x.kind.is_complex() && diag == Diagonal::NonUnit {
            return call.own_solve(format == Format::Band, (triangle, op), [&a, &x]);
        }
    }
    let (n, k, kind, count) = (x.rows(), a.rows().saturating_sub(1), x.kind, call.count);
    let conjugate = if format == Format::Full { a.flagged().is_none() } else { a.is_conj() };
    a.conjugate_if(conjugate);
    let (uplo, op, a) = if format == Format::Full {
        let (op, a) = call.flagged(&a)?;
        (if op == Op::None { triangle } else { triangle.t() }, op, a)
    } else {
        (triangle, op, format.stored(&mut call, &a)?)
    };
    let v = x.raw_vector();
    // SAFETY: A is stored as `format` says and is of the order of x, which is an output.
    call.conjugating(conjugate, &x, || unsafe {
        match (action, format) {
            (Action::Multiply, Format::Full) => rocblas!(
                call, Place::Host, kind, [F32: strmv, F64: dtrmv, C32: ctrmv, C64: ztrmv],
                (uplo, op, diag, n, a.at, a.step, a.stride, v.at, v.step, v.stride, count)
            ),
            (Action::Multiply, Format::Band) => rocblas!(
                call, Place::Host, kind, [F32: stbmv, F64: dtbmv, C32: ctbmv, C64: ztbmv],
                (uplo, op, diag, n, k, a.at, a.step, a.stride, v.at, v.step, v.stride, count)
            ),
            (Action::Multiply, Format::Packed) => rocblas!(
                call, Place::Host, kind, [F32: stpmv, F64: dtpmv, C32: ctpmv, C64: ztpmv],
                (uplo, op, diag, n, a.at, a.stride, v.at, v.step, v.stride, count)
            ),
            (Action::Solve, Format::Full) => rocblas!(
                call, Place::Host, kind, [F32: strsv, F64: dtrsv, C32: ctrsv, C64: ztrsv],
                (uplo, op, diag, n, a.at, a.step, a.stride, v.at, v.step, v.stride, count)
            ),
            (Action::Solve, Format::Band) => rocblas!(
                call, Place::Host, kind, [F32: stbsv, F64: dtbsv, C32: ctbsv, C64: ztbsv],
                (uplo, op, diag, n, k, a.at, a.step, a.stride, v.at, v.step, v.stride, count)
            ),
            (Action::Solve, Format::Packed) => rocblas!(
                call, Place::Host, kind, [F32: stpsv, F64: dtpsv, C32: ctpsv, C64: ztpsv],
                (uplo, op, diag, n, a.at, a.stride, v.at, v.step, v.stride, count)
            ),
        }
    })
}
