//! Products with a triangular matrix or its inverse, and that inverse itself.

use super::{Terms, check_same_shape, check_side, check_square};
use crate::call::Call;
use crate::handle::Need;
use crate::operand::{Operand, Raw};
use crate::scalar::{Number, Place};
use crate::stock;
use crate::symbols::rocblas;
use crate::tensile::Tensile;
use crate::{AsMatrix, AsMatrixMut, Blas, Diagonal, Field, Op, Result, Scalar, Side, Triangle};

impl Blas {
    /// `C = alpha A B`, or `alpha B A`, for the triangular `A` that is `triangle` of `a`.
    #[doc(alias("rocblas_strmm", "rocblas_dtrmm", "rocblas_ctrmm", "rocblas_ztrmm"))]
    #[allow(clippy::too_many_arguments)]
    pub fn trmm<'s, T: Field>(
        &self,
        side: Side,
        triangle: Triangle,
        diagonal: Diagonal,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        b: impl AsMatrix<T>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let (a, b) = (Operand::matrix('A', &a), Operand::matrix('B', &b));
        let factor = Factor { side, triangle, diagonal, alpha: Number::new(alpha), a };
        trmm(self, factor, Some(b), Operand::matrix_out('C', &mut c))
    }

    /// [`trmm`](Self::trmm) with the result in `B`, as the original BLAS has it.
    pub fn trmm_in_place<'s, T: Field>(
        &self,
        side: Side,
        triangle: Triangle,
        diagonal: Diagonal,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        mut b: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let (alpha, a) = (Number::new(alpha), Operand::matrix('A', &a));
        let factor = Factor { side, triangle, diagonal, alpha, a };
        trmm(self, factor, None, Operand::matrix_out('B', &mut b))
    }

    /// `B = alpha A⁻¹ B`, or `alpha B A⁻¹`, for the triangular `A` that is `triangle` of `a`.
    ///
    /// A zero on the diagonal is not detected, and makes the result meaningless.
    ///
    /// ```
    /// use rock_blas::{Blas, Diagonal, Matrix, Side, Triangle};
    ///
    /// /// Solves `L Lᵀ X = B`.
    /// fn solve(blas: &Blas, l: &Matrix<f64>, b: &mut Matrix<f64>) -> rock_blas::Result<()> {
    ///     blas.trsm(Side::Left, Triangle::Lower, Diagonal::NonUnit, 1.0, l, &mut *b)?;
    ///     blas.trsm(Side::Left, Triangle::Upper, Diagonal::NonUnit, 1.0, l.t(), b)
    /// }
    /// ```
    #[doc(alias("rocblas_strsm", "rocblas_dtrsm", "rocblas_ctrsm", "rocblas_ztrsm"))]
    pub fn trsm<'s, T: Field>(
        &self,
        side: Side,
        triangle: Triangle,
        diagonal: Diagonal,
        alpha: impl Into<Scalar<'s, T>>,
        a: impl AsMatrix<T>,
        mut b: impl AsMatrixMut<T>,
    ) -> Result<()> {
        let (alpha, a) = (Number::new(alpha), Operand::matrix('A', &a));
        trsm(self, Factor { side, triangle, diagonal, alpha, a }, Operand::matrix_out('B', &mut b))
    }

    /// `C = A⁻¹`, for the triangular `A` that is `triangle` of `a`. The rest of `C` becomes 0.
    ///
    /// A zero on the diagonal is not detected, and makes the result meaningless.
    #[doc(alias("rocblas_strtri", "rocblas_dtrtri", "rocblas_ctrtri", "rocblas_ztrtri"))]
    pub fn trtri<T: Field>(
        &self,
        triangle: Triangle,
        diagonal: Diagonal,
        a: impl AsMatrix<T>,
        mut c: impl AsMatrixMut<T>,
    ) -> Result<()> {
        trtri(self, triangle, diagonal, Operand::matrix('A', &a), Operand::matrix_out('C', &mut c))
    }
}

/// `alpha A`, with how it is stored and where it stands.
struct Factor<'a> {
    side: Side,
    triangle: Triangle,
    diagonal: Diagonal,
    alpha: Number<'a>,
    a: Operand<'a>,
}

impl<'a> Factor<'a> {
    /// Transposes the equation, unless `output` is column-major. Returns whether it did.
    #[inline(always)]
    fn orient(&mut self, output: &mut Operand<'_>) -> bool {
        let is_turned = !output.is_column_major();
        if is_turned {
            (self.side, self.triangle) = (self.side.t(), self.triangle.t());
            self.a.transpose();
            output.transpose();
        }
        is_turned
    }

    /// The stored triangle, its flag and its memory, for this equation or its conjugate.
    #[inline(always)]
    fn prepare(&mut self, call: &mut Call<'a>, conjugate: bool) -> Result<(Triangle, Op, Raw)> {
        self.alpha.conjugate_if(conjugate);
        self.a.conjugate_if(conjugate);
        call.scalar(&mut self.alpha)?;
        let (op, a) = call.flagged(&self.a)?;
        Ok((if op == Op::None { self.triangle } else { self.triangle.t() }, op, a))
    }
}

/// Without `b`, the output is also the input.
fn trmm<'a>(
    blas: &'a Blas,
    mut factor: Factor<'a>,
    mut b: Option<Operand<'a>>,
    mut c: Operand<'a>,
) -> Result<()> {
    let input = b.as_ref().unwrap_or(&c);
    let mut call = Call::new(blas, "trmm");
    call.writes(&c)?.reads(&factor.a)?.reads(input)?;
    check_side(&call, factor.side, &factor.a, input)?;
    check_same_shape(&call, input, &c)?;
    call.uses_gemm(&[&factor.alpha])?;
    let is_legacy = blas.is_legacy();
    if factor.orient(&mut c)
        && let Some(b) = &mut b
    {
        b.transpose();
    }
    let conjugate = factor.a.flagged().is_none();
    let (uplo, op, a) = factor.prepare(&mut call, conjugate)?;
    let Factor { side, diagonal, ref alpha, .. } = factor;
    // A `B` that C cannot read as it is goes into the output, which saves a scratch copy.
    let b = match &b {
        Some(b) if conjugate || is_legacy || !b.is_plain() => {
            call.copy_matrix(*b, c)?;
            c.raw_matrix()
        }
        b => b.as_ref().unwrap_or(&c).raw_matrix(),
    };
    let (out, m, n) = (c.raw_matrix(), c.rows(), c.cols());
    let (place, kind) = (alpha.place(), c.kind);
    // SAFETY: the shapes agree, C is an output, and B is either apart from it or the same.
    call.conjugating(conjugate, &c, || unsafe {
        if is_legacy {
            use legacy as rock_blas_sys;
            rocblas!(
                call, place, kind, narrow [F32: strmm, F64: dtrmm, C32: ctrmm, C64: ztrmm],
                (
                    side, uplo, op, diagonal, m, n, alpha, a.at, a.step, a.stride,
                    out.at, out.step, out.stride, call.count
                )
            )
        } else {
            rocblas!(call, place, kind, [F32: strmm, F64: dtrmm, C32: ctrmm, C64: ztrmm], (
                side, uplo, op, diagonal, m, n, alpha, a.at, a.step, a.stride,
                b.at, b.step, b.stride, out.at, out.step, out.stride, call.count
            ))
        }
    })
}

/// Stands in for the bindings before ROCm 6, when these same symbols had no `C`.
mod legacy {
    use std::ffi::c_void;

    pub(super) use rock_blas_sys::rocblas_status;
    use rock_blas_sys::{
        rocblas_diagonal, rocblas_fill, rocblas_handle, rocblas_operation, rocblas_side,
    };

    macro_rules! in_place {
        ($($name:ident),*) => {
            rock_core::c_functions! {
                in rock_blas_sys::LIBRARY;
                $(pub(super) fn $name(
                    handle: rocblas_handle, side: rocblas_side, uplo: rocblas_fill,
                    op: rocblas_operation, diagonal: rocblas_diagonal, m: i32, n: i32,
                    alpha: *const c_void, a: *const c_void, lda: i32, stride_a: i64,
                    b: *mut c_void, ldb: i32, stride_b: i64, count: i32,
                ) -> rocblas_status;)*
            }
        };
    }

    in_place!(
        rocblas_strmm_strided_batched,
        rocblas_dtrmm_strided_batched,
        rocblas_ctrmm_strided_batched,
        rocblas_ztrmm_strided_batched
    );
}

fn trsm<'a>(blas: &'a Blas, mut factor: Factor<'a>, mut b: Operand<'a>) -> Result<()> {
    let mut call = Call::new(blas, "trsm");
    call.writes(&b)?.reads(&factor.a)?;
    check_side(&call, factor.side, &factor.a, &b)?;
    // A stock rocBLAS multiplies by inverses that may overflow, among other faults.
    let handle = blas.handle_with_tensile(call.routine)?;
    if handle.tensile == Tensile::Miscomputing || !handle.patched.trsm {
        return own_trsm(&mut call, factor, b);
    }
    call.uses_gemm(&[&factor.alpha])?;
    factor.orient(&mut b);
    let conjugate = factor.a.flagged().is_none();
    let (uplo, op, a) = factor.prepare(&mut call, conjugate)?;
    let Factor { side, diagonal, ref alpha, .. } = factor;
    let (out, m, n) = (b.raw_matrix(), b.rows(), b.cols());
    let kind = b.kind;
    // Short of room for B and the inverses of A's diagonal blocks, rocBLAS prints a warning.
    let elements = (m * n).saturating_add(factor.a.rows().saturating_mul(256));
    call.workspace = Need::AtMost(elements.saturating_mul(call.count).saturating_mul(kind.size()));
    // SAFETY: the shapes agree, and B is an output.
    call.conjugating(conjugate, &b, || unsafe {
        rocblas!(call, alpha.place(), kind, [F32: strsm, F64: dtrsm, C32: ctrsm, C64: ztrsm], (
            side, uplo, op, diagonal, m, n, alpha, a.at, a.step, a.stride,
            out.at, out.step, out.stride, call.count
        ))
    })
}

#[cold]
fn own_trsm<'a>(call: &mut Call<'a>, factor: Factor<'a>, b: Operand<'a>) -> Result<()> {
    let Factor { side, triangle, diagonal, mut alpha, a } = factor;
    call.scalar(&mut alpha)?;
    if b.layout.is_empty() {
        return Ok(());
    }
    call.scale(&b, &alpha, false)?;
    match side {
        Side::Left => solve_by_halves(call, (triangle, diagonal), a, b)?,
        Side::Right => solve_by_halves(call, (triangle.t(), diagonal), a.t(), b.t())?,
    }
    // With an alpha of zero, A may hold anything.
    call.scale(&b, &alpha, true)
}

/// `B = A⁻¹ B`, with nearly all of the work in GEMM.
pub(crate) fn solve_by_halves<'a>(
    call: &Call<'a>,
    form: (Triangle, Diagonal),
    a: Operand<'a>,
    b: Operand<'a>,
) -> Result<()> {
    let order = a.rows();
    if order <= stock::ORDER {
        return call.substitute(form, &a, &b);
    }
    let middle = (order / 2).next_multiple_of(stock::ORDER);
    let [first, second] = match form.0 {
        Triangle::Lower => [0..middle, middle..order],
        Triangle::Upper => [middle..order, 0..middle],
    };
    let (solved, rest) =
        (b.block(first.clone(), 0..b.cols())?, b.block(second.clone(), 0..b.cols())?);
    solve_by_halves(call, form, a.block(first.clone(), first.clone())?, solved)?;
    let [alpha, beta] = [-1.0, 1.0].map(|value| Number::real(b.kind, value));
    let coupling = a.block(second.clone(), first)?;
    super::gemm::gemm(call.blas, b.kind, Terms { alpha, a: coupling, b: solved, beta, c: rest })?;
    solve_by_halves(call, form, a.block(second.clone(), second)?, rest)
}

fn trtri(
    blas: &Blas,
    triangle: Triangle,
    diagonal: Diagonal,
    a: Operand<'_>,
    c: Operand<'_>,
) -> Result<()> {
    let mut call = Call::new(blas, "trtri");
    call.writes(&c)?.reads(&a)?;
    check_square(&call, &a)?;
    check_same_shape(&call, &a, &c)?;
    call.uses_gemm(&[])?;
    let (uplo, a, c) =
        if c.is_column_major() { (triangle, a, c) } else { (triangle.t(), a.t(), c.t()) };
    let a = call.column_major(&a)?;
    // A stock rocBLAS clears the other triangle only at some sizes, and at others only in the first item.
    let zero = Number::zero(c.kind);
    call.add_matrices(&zero, (Op::None, a), &zero, (Op::None, a), &c)?;
    let (n, kind, c) = (c.rows(), c.kind, c.raw_matrix());
    // SAFETY: both are square and of this order, and C is an output.
    unsafe {
        rocblas!(
            call, Place::Host, kind, narrow [F32: strtri, F64: dtrtri, C32: ctrtri, C64: ztrtri],
            (uplo, diagonal, n, a.at, a.step, a.stride, c.at, c.step, c.stride, call.count)
        )
    }
}
