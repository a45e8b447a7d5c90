//! Products of a sparse matrix with a dense vector or matrix.

use rock_array::{Array, ArrayView, ArrayViewMut, IntoView, IntoViewMut, Ix2};
use rock_sparse_sys::rocsparse_operation as Operation;

use crate::handle::typed;
use crate::{Coo, Csr, Error, ErrorKind, Field, Result, Sparse, dense};

/// The most dense columns in one call, which keeps rocSPARSE's grids within their limits.
const COLUMNS: usize = 4096;

/// A sparse matrix in a product: `&a`, `a.t()` or `a.adjoint()`.
#[derive(Clone, Copy, Debug)]
pub struct SparseRef<'a, T: Field> {
    stored: Stored<'a, T>,
    operation: Operation,
}

#[derive(Clone, Copy, Debug)]
enum Stored<'a, T: Field> {
    Csr(&'a Csr<T>),
    Coo(&'a Coo<T>),
}

impl<'a, T: Field> From<&'a Csr<T>> for SparseRef<'a, T> {
    fn from(matrix: &'a Csr<T>) -> Self {
        Self { stored: Stored::Csr(matrix), operation: Operation::rocsparse_operation_none }
    }
}

impl<'a, T: Field> From<&'a Coo<T>> for SparseRef<'a, T> {
    fn from(matrix: &'a Coo<T>) -> Self {
        Self { stored: Stored::Coo(matrix), operation: Operation::rocsparse_operation_none }
    }
}

impl<T: Field> Csr<T> {
    /// Its transpose, for a product. That adds atomically, so its last bits vary from run to run;
    /// [`Sparse::transpose`] makes a matrix whose products do not.
    pub fn t(&self) -> SparseRef<'_, T> {
        SparseRef { operation: Operation::rocsparse_operation_transpose, ..self.into() }
    }

    /// Its conjugate transpose, likewise.
    pub fn adjoint(&self) -> SparseRef<'_, T> {
        SparseRef { operation: Operation::rocsparse_operation_conjugate_transpose, ..self.into() }
    }
}

impl<T: Field> Coo<T> {
    /// See [`Csr::t`].
    pub fn t(&self) -> SparseRef<'_, T> {
        SparseRef { operation: Operation::rocsparse_operation_transpose, ..self.into() }
    }

    /// See [`Csr::adjoint`].
    pub fn adjoint(&self) -> SparseRef<'_, T> {
        SparseRef { operation: Operation::rocsparse_operation_conjugate_transpose, ..self.into() }
    }
}

impl<T: Field> SparseRef<'_, T> {
    /// Its numbers of rows and columns, after any transposition.
    pub fn shape(&self) -> (usize, usize) {
        let (rows, columns) = match self.stored {
            Stored::Csr(matrix) => matrix.shape,
            Stored::Coo(matrix) => matrix.shape,
        };
        if self.operation == Operation::rocsparse_operation_none {
            (rows, columns)
        } else {
            (columns, rows)
        }
    }
}

impl Sparse {
    /// `A X`, for a vector or a matrix `x`. A matrix comes out column-major.
    pub fn matmul<'a, T: Field, X: IntoView<'a, T>>(
        &self,
        a: impl Into<SparseRef<'a, T>>,
        x: X,
    ) -> Result<Array<T, X::Dim>> {
        let (a, x) = (a.into(), x.into_view());
        let mut y = dense::zeros_like(&x, a.shape().0)?;
        self.gemm(T::ONE, a, x.view(), T::ZERO, &mut y)?;
        Ok(y)
    }

    /// `Y = alpha A X + beta Y`, for two vectors or two matrices. With a `beta` of 0, `y` may hold NaN.
    #[doc(alias = "csrmv", alias = "csrmm", alias = "coomv", alias = "spmv", alias = "spmm")]
    pub fn gemm<'a, T: Field>(
        &self,
        alpha: T,
        a: impl Into<SparseRef<'a, T>>,
        x: impl IntoView<'a, T>,
        beta: T,
        y: impl IntoViewMut<'a, T>,
    ) -> Result<()> {
        let (a, x, y) = (a.into(), x.into_view(), y.into_view_mut());
        let (rows, depth) = a.shape();
        let (x_shape, y_shape) = (x.shape().to_vec(), y.shape().to_vec());
        let (x, y) = (dense::as_matrix("gemm", x)?, dense::as_matrix("gemm", y)?);
        if [x_shape[0], y_shape[0]] != [depth, rows] || x_shape[1..] != y_shape[1..] {
            let message =
                format_args!("gemm: A is {rows}x{depth}, X is {x_shape:?} and Y is {y_shape:?}");
            return Err(Error::new(ErrorKind::Shape, message));
        }
        let (stream, nnz) = match a.stored {
            Stored::Csr(matrix) => (matrix.stream(), matrix.nnz()),
            Stored::Coo(matrix) => (matrix.stream(), matrix.nnz()),
        };
        self.check_streams("gemm", &[("A", stream), ("X", x.stream()), ("Y", y.stream())])?;
        if y.is_empty() {
            return Ok(());
        }
        self.multiply([alpha, beta], a, nnz, x, y)
    }

    fn multiply<T: Field>(
        &self,
        [alpha, beta]: [T; 2],
        a: SparseRef<'_, T>,
        nnz: usize,
        x: ArrayView<'_, T, Ix2>,
        mut y: ArrayViewMut<'_, T, Ix2>,
    ) -> Result<()> {
        let (operation, width, (rows, depth)) = (a.operation, x.shape()[1], a.shape());
        let is_direct =
            matches!(a.stored, Stored::Csr(_)) && operation == Operation::rocsparse_operation_none;
        // rocSPARSE's other paths multiply by a beta of 0, which keeps a NaN.
        if beta == T::ZERO && !(is_direct && nnz > 0 && alpha != T::ZERO) {
            y.assign(&Array::zeros(self.stream(), (1, 1))?)?;
        }
        let (alpha, beta, nnz) = (&raw const alpha, &raw const beta, nnz as i32);
        let found;
        let (offsets, columns, values, shape) = match a.stored {
            Stored::Csr(it) => (&it.offsets, &it.columns, &it.values, it.shape),
            Stored::Coo(it) if width == 1 => (&it.rows, &it.columns, &it.values, it.shape),
            Stored::Coo(it) => {
                found = self.offsets_of(it)?;
                (&found, &it.columns, &it.values, it.shape)
            }
        };
        let (first, columns, values) = (offsets.as_ptr(), columns.as_ptr(), values.as_ptr());
        let (m, k, none) = (shape.0 as i32, shape.1 as i32, std::ptr::null_mut());

        let columns_from = |start: usize, x: *const T, y: *mut T| {
            // SAFETY: the indices have been checked, the shapes agree, and the dense columns have no gaps.
            self.queue("gemm", |handle, general| unsafe {
                let (x, y, n) = (
                    x.wrapping_add(start * depth),
                    y.add(start * rows),
                    COLUMNS.min(width - start) as i32,
                );
                match (a.stored, width) {
                    (Stored::Csr(_), 1) => typed!(
                        T,
                        [rocsparse_scsrmv, rocsparse_dcsrmv, rocsparse_ccsrmv, rocsparse_zcsrmv],
                        (
                            handle,
                            operation,
                            m,
                            k,
                            nnz,
                            alpha.cast(),
                            general,
                            values.cast(),
                            first,
                            columns,
                            none,
                            x.cast(),
                            beta.cast(),
                            y.cast()
                        )
                    ),
                    (Stored::Coo(_), 1) => typed!(
                        T,
                        [rocsparse_scoomv, rocsparse_dcoomv, rocsparse_ccoomv, rocsparse_zcoomv],
                        (
                            handle,
                            operation,
                            m,
                            k,
                            nnz,
                            alpha.cast(),
                            general,
                            values.cast(),
                            first,
                            columns,
                            x.cast(),
                            beta.cast(),
                            y.cast()
                        )
                    ),
                    _ => typed!(
                        T,
                        [rocsparse_scsrmm, rocsparse_dcsrmm, rocsparse_ccsrmm, rocsparse_zcsrmm],
                        (
                            handle,
                            operation,
                            Operation::rocsparse_operation_none,
                            m,
                            n,
                            k,
                            nnz,
                            alpha.cast(),
                            general,
                            values.cast(),
                            first,
                            columns,
                            x.cast(),
                            depth.max(1) as i32,
                            beta.cast(),
                            y.cast(),
                            rows as i32
                        )
                    ),
                }
            })
        };
        dense::read(x, |x| {
            dense::write(y, |y| {
                (0..width).step_by(COLUMNS).try_for_each(|start| columns_from(start, x, y))
            })
        })
    }
}
