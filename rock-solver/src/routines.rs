//! The calls into rocSOLVER. A single matrix is a batch of one.
//!
//! Every view here is column-major and belongs to the solver's stream, and the solver has admitted
//! its size. Each function asserts the shapes that C relies on, and leaves the outputs of an empty
//! problem alone. rocSOLVER returns `memory_error` before it starts, so a call can be tried again.

use std::ops::Range;

use rock_blas::{Complex32, DataType};
use rock_blas_sys::{
    LoadError, rocblas_fill, rocblas_handle, rocblas_operation, rocblas_side, rocblas_status,
};
use rock_hip::{Buffer, Slice, SliceMut, library};
use rock_hip_sys::{hipError_t, hipGetLastError};
use rock_solver_sys::*;

use crate::error::cannot;
use crate::shape::{MOST_BLOCKS, columns_in_solving_block};
use crate::view::{View, ViewMut};
use crate::{ErrorKind, Result, Solver};

library::submit!(library::WithKernels(&LIBRARY));

const LOWER: rocblas_fill = rocblas_fill::rocblas_fill_lower;
const PLAIN: rocblas_operation = rocblas_operation::rocblas_operation_none;

/// Calls the one of four C functions that serves `$kind`.
macro_rules! by_kind {
    ($kind:expr => $s:ident, $d:ident, $c:ident, $z:ident; $($argument:expr),*) => {
        match $kind {
            DataType::F32 => $s($($argument),*),
            DataType::F64 => $d($($argument),*),
            DataType::C32 => $c($($argument),*),
            DataType::C64 => $z($($argument),*),
            other => unreachable!("{other:?} is no field"),
        }
    };
}

/// A view's rows, columns, leading dimension and stride, as C takes them.
#[inline]
fn sizes(view: View) -> (i32, i32, i32, i64) {
    assert!(view.is_column_major());
    let int = |size: usize| i32::try_from(size).expect("the solver admitted it");
    (int(view.rows), int(view.cols), int(view.col_step.max(1)), view.item_step as i64)
}

/// Cuts a batch into runs that one call can take. rocSOLVER puts the items along a side of its
/// grids, and finds an item's part of the workspace by 32-bit arithmetic.
fn runs(count: usize, operands: &[View]) -> impl Iterator<Item = Range<usize>> + use<> {
    let footprint = |view: &View| view.rows.max(64) * view.cols.max(64) * 4;
    let largest = operands.iter().map(footprint).max().unwrap_or(1);
    let most = (i32::MAX as usize / largest).clamp(1, u16::MAX.into());
    let starts = std::iter::successors(Some(0), move |start| Some(start + most));
    starts.take_while(move |&start| start < count).map(move |start| start..count.min(start + most))
}

/// Cuts right-hand sides into panels of columns that one grid covers on any device.
fn panels(b: View<'_>) -> impl Iterator<Item = View<'_>> {
    let most = MOST_BLOCKS * columns_in_solving_block(usize::MAX);
    (0..b.cols).step_by(most).map(move |start| b.block(0..b.rows, start..b.cols.min(start + most)))
}

/// The vectors that `gesvd` computes, as U and the adjoint of V.
#[derive(Debug)]
pub(crate) struct Bases<'a> {
    pub(crate) u: ViewMut<'a>,
    pub(crate) v_adjoint: ViewMut<'a>,
}

impl Solver {
    /// Loads rocSOLVER, has rock-blas check the rocBLAS beneath it, and launches one kernel.
    ///
    /// rocSOLVER never asks whether a launch failed. Without code for the device, it would report
    /// success and leave each matrix as its own factors.
    pub(crate) fn check_installed(&self) -> Result<()> {
        if let Some(obstacle) = library::obstacle(&LIBRARY, self.stream().device())? {
            return Err(cannot(ErrorKind::Unsupported, "use rocSOLVER", obstacle));
        }
        let mut number = Buffer::<Complex32>::zeroed(self.stream(), 1)?;
        let (address, mut launch) = (number.as_mut_ptr().cast(), hipError_t::hipSuccess);
        // SAFETY: it conjugates one number of this stream. Its last call of HIP is the launch.
        unsafe {
            self.blas().with_handle("rocSOLVER", |handle| {
                let _earlier = hipGetLastError()?;
                let status = rocsolver_clacgv(handle, 1, address, 1)?;
                launch = hipGetLastError()?;
                Ok(status)
            })?;
        }
        if launch == hipError_t::hipSuccess {
            return Ok(());
        }
        let reason = format_args!(
            "its kernels do not launch on {} (HIP's status is {}); `rock doctor` tells whether it \
             has code for the device",
            self.stream().device(),
            launch.0
        );
        Err(cannot(ErrorKind::Unsupported, "use rocSOLVER", reason))
    }

    /// Runs `call` with the first item and the length of each run of `operands`.
    ///
    /// # Safety
    ///
    /// `call` is sound for any run of items.
    unsafe fn call(
        &self,
        routine: &'static str,
        operands: &[View],
        mut call: impl FnMut(rocblas_handle, usize, i32) -> Result<rocblas_status, LoadError>,
    ) -> Result<()> {
        let first = operands[0];
        assert!(operands.iter().all(|view| (view.count, view.kind) == (first.count, first.kind)));
        if operands.iter().any(|view| view.is_empty()) {
            return Ok(());
        }
        let blas = self.blas();
        for run in runs(first.count, operands) {
            // SAFETY: the caller's promise.
            unsafe {
                blas.with_handle(routine, |handle| call(handle, run.start, run.len() as i32))
            }?;
        }
        Ok(())
    }

    /// Makes `pivots` name rows of `a`, even where elimination overflows.
    pub(crate) fn getrf(
        &self,
        a: ViewMut,
        mut pivots: SliceMut<i32>,
        mut info: SliceMut<i32>,
    ) -> Result<()> {
        let a = a.view();
        let ((m, n, lda, stride), k) = (sizes(a), a.rows.min(a.cols));
        assert_eq!([pivots.len(), info.len()], [a.count * k, a.count]);
        let (pivots, info) = (pivots.as_mut_ptr(), info.as_mut_ptr());
        // SAFETY: each item has its matrix, `k` pivots and one `info`.
        unsafe {
            self.call("getrf", &[a], |handle, item, count| {
                let (pivots, info) = (pivots.wrapping_add(item * k), info.wrapping_add(item));
                // The batched form's blocks are too narrow for one large matrix.
                if count == 1 {
                    return by_kind! { a.kind =>
                        rocsolver_sgetrf, rocsolver_dgetrf, rocsolver_cgetrf, rocsolver_zgetrf;
                        handle, m, n, a.at(item), lda, pivots, info
                    };
                }
                by_kind! { a.kind =>
                    rocsolver_sgetrf_strided_batched, rocsolver_dgetrf_strided_batched,
                    rocsolver_cgetrf_strided_batched, rocsolver_zgetrf_strided_batched;
                    handle, m, n, a.at(item), lda, stride, pivots, k as i64, info, count
                }
            })
        }
    }

    /// # Safety
    ///
    /// `pivots` are what `getrf` made for a matrix of this size.
    pub(crate) unsafe fn getrs(&self, a: View, pivots: Slice<i32>, b: ViewMut) -> Result<()> {
        let b = b.view();
        let (n, _, lda, stride_a) = sizes(a);
        assert_eq!([a.cols, b.rows, pivots.len()], [a.rows, a.rows, a.count * a.rows]);
        let pivots = pivots.as_ptr();
        panels(b).try_for_each(|b| {
            let (_, sides, ldb, stride_b) = sizes(b);
            // SAFETY: the shapes agree, the pivots name rows of `b`, and only `b` is written.
            unsafe {
                self.call("getrs", &[a, b], |handle, item, count| {
                    let pivots = pivots.wrapping_add(item * a.rows);
                    by_kind! { a.kind =>
                        rocsolver_sgetrs_strided_batched, rocsolver_dgetrs_strided_batched,
                        rocsolver_cgetrs_strided_batched, rocsolver_zgetrs_strided_batched;
                        handle, PLAIN, n, sides, a.at(item), lda, stride_a, pivots, n.into(),
                        b.at(item), ldb, stride_b, count
                    }
                })
            }
        })
    }

    pub(crate) fn potrf(&self, a: ViewMut, mut info: SliceMut<i32>) -> Result<()> {
        let a = a.view();
        let (n, _, lda, stride) = sizes(a);
        assert_eq!([a.cols, info.len()], [a.rows, a.count]);
        let info = info.as_mut_ptr();
        // SAFETY: each item has its square matrix and one `info`.
        unsafe {
            self.call("potrf", &[a], |handle, item, count| {
                by_kind! { a.kind =>
                    rocsolver_spotrf_strided_batched, rocsolver_dpotrf_strided_batched,
                    rocsolver_cpotrf_strided_batched, rocsolver_zpotrf_strided_batched;
                    handle, LOWER, n, a.at(item), lda, stride, info.wrapping_add(item), count
                }
            })
        }
    }

    pub(crate) fn potrs(&self, l: View, b: ViewMut) -> Result<()> {
        let b = b.view();
        let (n, _, ldl, stride_l) = sizes(l);
        assert_eq!([l.cols, b.rows], [l.rows; 2]);
        panels(b).try_for_each(|b| {
            let (_, sides, ldb, stride_b) = sizes(b);
            // SAFETY: the shapes agree, and only `b` is written.
            unsafe {
                self.call("potrs", &[l, b], |handle, item, count| {
                    by_kind! { l.kind =>
                        rocsolver_spotrs_strided_batched, rocsolver_dpotrs_strided_batched,
                        rocsolver_cpotrs_strided_batched, rocsolver_zpotrs_strided_batched;
                        handle, LOWER, n, sides, l.at(item), ldl, stride_l, b.at(item), ldb,
                        stride_b, count
                    }
                })
            }
        })
    }

    pub(crate) fn geqrf(&self, a: ViewMut, scalars: ViewMut) -> Result<()> {
        let (a, scalars) = (a.view(), scalars.view());
        let ((m, n, lda, stride), (k, _, _, stride_k)) = (sizes(a), sizes(scalars));
        assert_eq!(k, m.min(n));
        // SAFETY: each item has its matrix and `k` scalars.
        unsafe {
            self.call("geqrf", &[a, scalars], |handle, item, count| {
                by_kind! { a.kind =>
                    rocsolver_sgeqrf_strided_batched, rocsolver_dgeqrf_strided_batched,
                    rocsolver_cgeqrf_strided_batched, rocsolver_zgeqrf_strided_batched;
                    handle, m, n, a.at(item), lda, stride, scalars.at(item), stride_k, count
                }
            })
        }
    }

    /// Multiplies one matrix `b` by Q or its adjoint. rocSOLVER has no batched form.
    /// C changes `qr` and `scalars`, and then restores them.
    pub(crate) fn ormqr(
        &self,
        b: ViewMut,
        qr: ViewMut,
        scalars: ViewMut,
        adjoint: bool,
    ) -> Result<()> {
        let (b, qr, scalars) = (b.view(), qr.view(), scalars.view());
        let ((_, _, lda, _), (k, ..)) = (sizes(qr), sizes(scalars));
        assert_eq!([b.count, qr.rows, scalars.rows], [1, b.rows, qr.rows.min(qr.cols)]);
        let left = rocblas_side::rocblas_side_left;
        let operation = match (adjoint, b.kind.real() == b.kind) {
            (false, _) => PLAIN,
            (true, true) => rocblas_operation::rocblas_operation_transpose,
            (true, false) => rocblas_operation::rocblas_operation_conjugate_transpose,
        };
        panels(b).try_for_each(|b| {
            let (m, n, ldb, _) = sizes(b);
            // SAFETY: the shapes agree, and all three may be written.
            unsafe {
                self.call("ormqr", &[b, qr, scalars], |handle, _, _| {
                    by_kind! { b.kind =>
                        rocsolver_sormqr, rocsolver_dormqr, rocsolver_cunmqr, rocsolver_zunmqr;
                        handle, left, operation, m, n, k, qr.at(0), lda, scalars.at(0), b.at(0), ldb
                    }
                })
            }
        })
    }

    /// The shapes of `bases` choose between the thin and the full decomposition.
    ///
    /// # Safety
    ///
    /// The shorter side of `a` is 1 or even, and six times its square fits an `i32`.
    pub(crate) unsafe fn gesvd(
        &self,
        a: ViewMut,
        values: ViewMut,
        scratch: ViewMut,
        bases: Option<Bases>,
        mut info: SliceMut<i32>,
    ) -> Result<()> {
        let (a, values, scratch) = (a.view(), values.view(), scratch.view());
        let ((m, n, lda, stride_a), k) = (sizes(a), a.rows.min(a.cols));
        check_values(a, [values, scratch], k, &info);
        // Without bases C follows neither pointer, and `a` stands in for both.
        let (u, v, job) = match &bases {
            None => (a, a, rocblas_svect::rocblas_svect_none),
            Some(Bases { u, v_adjoint }) => {
                let (u, v) = (u.view(), v_adjoint.view());
                let full = [u.cols, v.rows] != [k, k];
                let inner = if full { [a.rows, a.cols] } else { [k, k] };
                assert_eq!([[u.rows, v.cols], [u.cols, v.rows]], [[a.rows, a.cols], inner]);
                let jobs =
                    [rocblas_svect::rocblas_svect_singular, rocblas_svect::rocblas_svect_all];
                (u, v, jobs[usize::from(full)])
            }
        };
        let ((_, _, ldu, stride_u), (_, _, ldv, stride_v)) = (sizes(u), sizes(v));
        let (info, k, mode) = (info.as_mut_ptr(), k as i64, rocblas_workmode::rocblas_outofplace);
        // SAFETY: the shapes agree, and the caller's promise keeps `bdsqr` inside its workspace.
        unsafe {
            self.call("gesvd", &[a, u, v], |handle, item, count| {
                by_kind! { a.kind =>
                    rocsolver_sgesvd_strided_batched, rocsolver_dgesvd_strided_batched,
                    rocsolver_cgesvd_strided_batched, rocsolver_zgesvd_strided_batched;
                    handle, job, job, m, n, a.at(item), lda, stride_a, values.at(item), k,
                    u.at(item), ldu, stride_u, v.at(item), ldv, stride_v, scratch.at(item), k, mode,
                    info.wrapping_add(item), count
                }
            })
        }
    }

    /// # Safety
    ///
    /// The lower triangle of `a` is finite and near 1, and twice its size fits an `i32`.
    pub(crate) unsafe fn syevd(
        &self,
        a: ViewMut,
        values: ViewMut,
        scratch: ViewMut,
        with_vectors: bool,
        mut info: SliceMut<i32>,
    ) -> Result<()> {
        let (a, values, scratch) = (a.view(), values.view(), scratch.view());
        let (n, _, lda, stride) = sizes(a);
        assert_eq!(a.rows, a.cols);
        check_values(a, [values, scratch], a.rows, &info);
        let jobs = [rocblas_evect::rocblas_evect_none, rocblas_evect::rocblas_evect_original];
        let (job, info) = (jobs[usize::from(with_vectors)], info.as_mut_ptr());
        let avoids_stedc = with_vectors && !self.patched.stedc;
        // SAFETY: the shapes agree, and by the caller's promise the searches in `stedc` succeed.
        unsafe {
            self.call("syevd", &[a], |handle, item, count| {
                if avoids_stedc {
                    return by_kind! { a.kind =>
                        rocsolver_ssyev_strided_batched, rocsolver_dsyev_strided_batched,
                        rocsolver_cheev_strided_batched, rocsolver_zheev_strided_batched;
                        handle, job, LOWER, n, a.at(item), lda, stride, values.at(item), n.into(),
                        scratch.at(item), n.into(), info.wrapping_add(item), count
                    };
                }
                by_kind! { a.kind =>
                    rocsolver_ssyevd_strided_batched, rocsolver_dsyevd_strided_batched,
                    rocsolver_cheevd_strided_batched, rocsolver_zheevd_strided_batched;
                    handle, job, LOWER, n, a.at(item), lda, stride, values.at(item), n.into(),
                    scratch.at(item), n.into(), info.wrapping_add(item), count
                }
            })
        }
    }

    /// Replaces the lower triangle of `a` by that of `L⁻¹ A L⁻ᴴ`. C restores what it changes in `l`.
    pub(crate) fn sygst(&self, a: ViewMut, l: ViewMut) -> Result<()> {
        let (a, l) = (a.view(), l.view());
        let ((n, _, lda, stride_a), (_, _, ldl, stride_l)) = (sizes(a), sizes(l));
        assert_eq!([a.cols, l.rows, l.cols], [a.rows; 3]);
        let form = rocblas_eform::rocblas_eform_ax;
        // SAFETY: both are square and of one size.
        unsafe {
            self.call("sygst", &[a, l], |handle, item, count| {
                by_kind! { a.kind =>
                    rocsolver_ssygst_strided_batched, rocsolver_dsygst_strided_batched,
                    rocsolver_chegst_strided_batched, rocsolver_zhegst_strided_batched;
                    handle, form, LOWER, n, a.at(item), lda, stride_a, l.at(item), ldl, stride_l,
                    count
                }
            })
        }
    }
}

/// Asserts that each item of `a` has one `info`, and `len` packed real numbers in both `columns`.
fn check_values(a: View, columns: [View; 2], len: usize, info: &SliceMut<i32>) {
    assert_eq!(info.len(), a.count);
    for column in columns {
        assert_eq!((column.shape(), column.kind), ([a.count, len, 1], a.kind.real()));
        assert_eq!([column.row_step, column.item_step], [1, len]);
    }
}
