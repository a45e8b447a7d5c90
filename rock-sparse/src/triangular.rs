//! Solves with one triangle of a sparse matrix.

use std::sync::{Arc, Mutex, PoisonError};

use rock_array::{Array, ArrayView, ArrayViewMut, IntoView, IntoViewMut, Ix2};
use rock_hip::{Buffer, DataType};
use rock_sparse_sys::{
    self as sys, rocsparse_analysis_policy, rocsparse_diag_type, rocsparse_fill_mode,
    rocsparse_mat_descr, rocsparse_mat_info, rocsparse_operation, rocsparse_solve_policy,
};

use crate::handle::{Raw, check, descriptor, typed};
use crate::host::Host;
use crate::{Csr, Diagonal, Error, ErrorKind, Failure, Field, Result, Sparse, Triangle, dense};

pub(crate) const PLAIN: rocsparse_operation = rocsparse_operation::rocsparse_operation_none;
pub(crate) const ANEW: rocsparse_analysis_policy =
    rocsparse_analysis_policy::rocsparse_analysis_policy_force;
pub(crate) const POLICY: rocsparse_solve_policy =
    rocsparse_solve_policy::rocsparse_solve_policy_auto;

/// The right-hand sides in one call. rocSPARSE starts a thread for each of them in each row.
const COLUMNS: usize = 64;

/// A triangular matrix that is not singular, with the order in which its rows can be solved.
#[derive(Debug)]
pub struct Triangular<T: Field> {
    sparse: Sparse,
    matrix: Csr<T>,
    analysis: Arc<Analysis>,
}

#[derive(Debug)]
struct Analysis {
    form: Raw<rocsparse_mat_descr>,
    info: Raw<rocsparse_mat_info>,
    work: Mutex<Buffer<u8>>,
}

impl Sparse {
    /// Copies one triangle of the square matrix `a`, and prepares to solve with it.
    ///
    /// Fails with [`Failure::Singular`] if an element of the diagonal is needed, and is zero or not stored.
    #[doc(alias = "csrsv_analysis")]
    pub fn triangular<T: Field>(
        &self,
        a: &Csr<T>,
        triangle: Triangle,
        diagonal: Diagonal,
    ) -> Result<Triangular<T>> {
        Triangular::new(self, "triangular", &self.square("triangular", a)?, triangle, diagonal)
    }

    pub(crate) fn square<T: Field>(&self, routine: &str, a: &Csr<T>) -> Result<Host<T>> {
        self.check_streams(routine, &[("the matrix", a.stream())])?;
        if let (rows, columns) = a.shape
            && rows != columns
        {
            let message =
                format_args!("{routine} needs a square matrix, and this is {rows}x{columns}");
            return Err(Error::new(ErrorKind::Shape, message));
        }
        a.to_host()
    }

    pub(crate) fn info(&self) -> Result<Raw<rocsparse_mat_info>> {
        // SAFETY: the two belong together.
        unsafe {
            Raw::new(self.stream(), sys::rocsparse_create_mat_info, sys::rocsparse_destroy_mat_info)
        }
    }
}

impl<T: Field> Triangular<T> {
    pub(crate) fn new(
        sparse: &Sparse,
        routine: &str,
        a: &Host<T>,
        triangle: Triangle,
        diagonal: Diagonal,
    ) -> Result<Self> {
        let is_lower = triangle == Triangle::Lower;
        let mut host = a.filter(|row, column| match row == column {
            true => diagonal == Diagonal::NonUnit,
            false => (column < row) == is_lower,
        });
        check_finite(routine, &host)?;
        if diagonal == Diagonal::Unit {
            // With the ones stored, `matrix` is the whole factor, and no row is empty.
            let ones = (0..a.shape.0).map(|row| (row, row, T::ONE));
            host = Host::from_triplets(a.shape, host.entries().chain(ones))?;
        }
        check_diagonal(sparse, routine, &host)?;

        let (stream, matrix) = (sparse.stream(), Csr::from_host(sparse.stream(), &host)?);
        let (form, info) = (descriptor(stream)?, sparse.info()?);
        let fill = match triangle {
            Triangle::Lower => rocsparse_fill_mode::rocsparse_fill_mode_lower,
            Triangle::Upper => rocsparse_fill_mode::rocsparse_fill_mode_upper,
        };
        let (m, nnz, values, offsets, columns) = arguments(&matrix);
        let mut size = 0;
        // SAFETY: the indices have been checked, and the workspace has the size asked for.
        let work = unsafe {
            check(routine, sys::rocsparse_set_mat_fill_mode(form.pointer, fill))?;
            check(
                routine,
                sys::rocsparse_set_mat_diag_type(
                    form.pointer,
                    rocsparse_diag_type::rocsparse_diag_type_non_unit,
                ),
            )?;
            sparse.queue(routine, |handle, _| {
                typed!(
                    T,
                    [
                        rocsparse_scsrsv_buffer_size,
                        rocsparse_dcsrsv_buffer_size,
                        rocsparse_ccsrsv_buffer_size,
                        rocsparse_zcsrsv_buffer_size
                    ],
                    (
                        handle,
                        PLAIN,
                        m,
                        nnz,
                        form.pointer,
                        values.cast(),
                        offsets,
                        columns,
                        info.pointer,
                        &mut size
                    )
                )
            })?;
            let mut work = Buffer::<u8>::zeroed(stream, size.max(1))?;
            sparse.block(routine, |handle, _| {
                typed!(
                    T,
                    [
                        rocsparse_scsrsv_analysis,
                        rocsparse_dcsrsv_analysis,
                        rocsparse_ccsrsv_analysis,
                        rocsparse_zcsrsv_analysis
                    ],
                    (
                        handle,
                        PLAIN,
                        m,
                        nnz,
                        form.pointer,
                        values.cast(),
                        offsets,
                        columns,
                        info.pointer,
                        ANEW,
                        POLICY,
                        work.as_mut_ptr().cast()
                    )
                )
            })?;
            work
        };
        let analysis = Arc::new(Analysis { form, info, work: Mutex::new(work) });
        Ok(Self { sparse: sparse.clone(), matrix, analysis })
    }

    /// The triangle, with its diagonal.
    pub fn matrix(&self) -> &Csr<T> {
        &self.matrix
    }

    /// `A⁻¹ B`, for a vector or a matrix `b`.
    pub fn solve<'a, B: IntoView<'a, T>>(&self, b: B) -> Result<Array<T, B::Dim>> {
        let b = b.into_view();
        let mut x = dense::zeros_like(&b, self.matrix.shape.0)?;
        self.solve_into(b.view(), &mut x)?;
        Ok(x)
    }

    /// `X = A⁻¹ B`. A graph can capture it for one right-hand side.
    #[doc(alias = "csrsv", alias = "csrsm", alias = "spsv", alias = "spsm")]
    pub fn solve_into<'a>(
        &self,
        b: impl IntoView<'a, T>,
        x: impl IntoViewMut<'a, T>,
    ) -> Result<()> {
        let (b, x, order) = (b.into_view(), x.into_view_mut(), self.matrix.shape.0);
        if b.shape() != x.shape() || b.shape().first() != Some(&order) {
            let message = format_args!(
                "solve: A is {order}x{order}, B is {:?} and X is {:?}",
                b.shape(),
                x.shape()
            );
            return Err(Error::new(ErrorKind::Shape, message));
        }
        self.sparse.check_streams("solve", &[("B", b.stream()), ("X", x.stream())])?;
        let (b, x) = (dense::as_matrix("solve", b)?, dense::as_matrix("solve", x)?);
        match b.shape()[1] {
            _ if b.is_empty() => Ok(()),
            1 => self.solve_one(b, x),
            _ => self.solve_many(b, x),
        }
    }

    fn solve_one(&self, b: ArrayView<'_, T, Ix2>, x: ArrayViewMut<'_, T, Ix2>) -> Result<()> {
        let (Analysis { form, info, work }, one) = (&*self.analysis, T::ONE);
        self.sparse.stream().keep_in_graph(&self.analysis);
        let work = work.lock().unwrap_or_else(PoisonError::into_inner).as_mut_ptr();
        let (m, nnz, values, offsets, columns) = arguments(&self.matrix);
        let solve = |b: *const T, x: *mut T| {
            // SAFETY: the analysis and the workspace are this matrix's, and both vectors have its order.
            // The handle's lock keeps two solves from mixing their use of the workspace.
            self.sparse.queue("solve", |handle, _| unsafe {
                typed!(
                    T,
                    [
                        rocsparse_scsrsv_solve,
                        rocsparse_dcsrsv_solve,
                        rocsparse_ccsrsv_solve,
                        rocsparse_zcsrsv_solve
                    ],
                    (
                        handle,
                        PLAIN,
                        m,
                        nnz,
                        (&raw const one).cast(),
                        form.pointer,
                        values.cast(),
                        offsets,
                        columns,
                        info.pointer,
                        b.cast(),
                        x.cast(),
                        POLICY,
                        work.cast()
                    )
                )
            })
        };
        dense::read(b, |b| dense::write(x, |x| solve(b, x)))
    }

    fn solve_many(&self, b: ArrayView<'_, T, Ix2>, mut x: ArrayViewMut<'_, T, Ix2>) -> Result<()> {
        let (sparse, form, one, width) =
            (&self.sparse, self.analysis.form.pointer, T::ONE, b.shape()[1]);
        let (m, nnz, values, offsets, columns) = arguments(&self.matrix);
        let info = sparse
            .stream()
            .device()
            .outside_captures("solve for several columns", || sparse.info())??;
        x.assign(b)?;
        // SAFETY: the indices have been checked, the columns have the matrix's order, and the
        // workspace has the size that the widest call asks for.
        dense::write(x, |x| unsafe {
            let (one, widest, mut size) = (&raw const one, width.min(COLUMNS) as i32, 0);
            sparse.queue("solve", |handle, _| {
                typed!(
                    T,
                    [
                        rocsparse_scsrsm_buffer_size,
                        rocsparse_dcsrsm_buffer_size,
                        rocsparse_ccsrsm_buffer_size,
                        rocsparse_zcsrsm_buffer_size
                    ],
                    (
                        handle,
                        PLAIN,
                        PLAIN,
                        m,
                        widest,
                        nnz,
                        one.cast(),
                        form,
                        values.cast(),
                        offsets,
                        columns,
                        x.cast(),
                        m,
                        info.pointer,
                        POLICY,
                        &mut size
                    )
                )
            })?;
            let mut work = Buffer::<u8>::zeroed(sparse.stream(), size)?;
            let work = work.as_mut_ptr().cast();
            sparse.block("solve", |handle, _| {
                typed!(
                    T,
                    [
                        rocsparse_scsrsm_analysis,
                        rocsparse_dcsrsm_analysis,
                        rocsparse_ccsrsm_analysis,
                        rocsparse_zcsrsm_analysis
                    ],
                    (
                        handle,
                        PLAIN,
                        PLAIN,
                        m,
                        widest,
                        nnz,
                        one.cast(),
                        form,
                        values.cast(),
                        offsets,
                        columns,
                        x.cast(),
                        m,
                        info.pointer,
                        ANEW,
                        POLICY,
                        work
                    )
                )
            })?;
            // rocSPARSE keeps another analysis for a single column, so the last call never has just one.
            let mut start = 0;
            while start < width {
                let left = width - start;
                let count = if left == COLUMNS + 1 { COLUMNS - 1 } else { left.min(COLUMNS) };
                let x = x.add(start * m as usize);
                sparse.queue("solve", |handle, _| {
                    typed!(
                        T,
                        [
                            rocsparse_scsrsm_solve,
                            rocsparse_dcsrsm_solve,
                            rocsparse_ccsrsm_solve,
                            rocsparse_zcsrsm_solve
                        ],
                        (
                            handle,
                            PLAIN,
                            PLAIN,
                            m,
                            count as i32,
                            nnz,
                            one.cast(),
                            form,
                            values.cast(),
                            offsets,
                            columns,
                            x.cast(),
                            m,
                            info.pointer,
                            POLICY,
                            work
                        )
                    )
                })?;
                start += count;
            }
            Ok(())
        })
    }
}

/// A square matrix as rocSPARSE takes it: its order, its number of entries, and its three arrays.
pub(crate) fn arguments<T: Field>(a: &Csr<T>) -> (i32, i32, *const T, *const i32, *const i32) {
    (a.shape.0 as i32, a.nnz() as i32, a.values.as_ptr(), a.offsets.as_ptr(), a.columns.as_ptr())
}

pub(crate) fn failed(routine: &str, failure: Failure, why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Failed(failure), format_args!("{routine}: {why}"))
}

pub(crate) fn check_finite<T: Field>(routine: &str, a: &Host<T>) -> Result<()> {
    let wrong = a.entries().filter(|(.., value)| !value.to_c64().is_finite());
    match wrong.min_by_key(|&(row, column, _)| (column, row)) {
        Some((row, col, _)) => {
            Err(failed(routine, Failure::NotFinite { row, col }, Failure::NotFinite { row, col }))
        }
        None => Ok(()),
    }
}

/// rocSPARSE takes a zero for a one, and succeeds.
fn check_diagonal<T: Field>(sparse: &Sparse, routine: &str, a: &Host<T>) -> Result<()> {
    (0..a.shape.0).try_for_each(|index| match a.diagonal(index) {
        zero if zero == T::ZERO => {
            let why = format_args!("the pivot in row {index} is zero or not stored");
            Err(failed(routine, Failure::Singular { index }, why))
        }
        pivot => check_range(sparse, routine, pivot),
    })
}

/// A stock rocSPARSE multiplies by a reciprocal, and finds a complex one from the squares of its parts.
pub(crate) fn check_range<T: Field>(sparse: &Sparse, routine: &str, value: T) -> Result<()> {
    let limit = 2f64.powi(match T::KIND {
        DataType::F32 => 125,
        DataType::F64 => 1021,
        DataType::C32 => 60,
        _ => 500,
    });
    let size = value.to_c64().norm();
    if sparse.is_patched || size == 0.0 || (1.0 / limit..=limit).contains(&size) {
        return Ok(());
    }
    let message = format_args!(
        "{routine}: this rocSPARSE divides wrongly with a number of size {size:e}; scale the matrix \
         towards 1, or use the library of `cargo xtask dist --only sparse`"
    );
    Err(Error::new(ErrorKind::Unsupported, message))
}
