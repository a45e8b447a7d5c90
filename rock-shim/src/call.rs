//! One GEMM's arguments, and rocBLAS's checks on them in rocBLAS's order.

use std::fmt;

use rock_blas_sys::{rocblas_handle, rocblas_operation, rocblas_status};

use crate::engine::Element;

const NONE: rocblas_operation = rocblas_operation::rocblas_operation_none;
const SUCCESS: rocblas_status = rocblas_status::rocblas_status_success;
const INVALID_POINTER: rocblas_status = rocblas_status::rocblas_status_invalid_pointer;

/// `C = alpha op(A) op(B) + beta C`, for a batch, as the caller gave it.
pub(crate) struct Call<T> {
    pub(crate) handle: rocblas_handle,
    pub(crate) operations: [rocblas_operation; 2],
    /// m, n, k and the batch count.
    pub(crate) sizes: [i64; 4],
    pub(crate) alpha: *const T,
    pub(crate) a: Operand<T>,
    pub(crate) b: Operand<T>,
    pub(crate) beta: *const T,
    pub(crate) c: Operand<T>,
}

/// A batch of column-major matrices in device memory.
pub(crate) struct Operand<T> {
    pub(crate) start: *const T,
    pub(crate) leading: i64,
    pub(crate) stride: i64,
}

impl<T> Operand<T> {
    pub(crate) fn new(start: *const T, leading: impl Into<i64>, stride: i64) -> Self {
        Self { start, leading: leading.into(), stride }
    }
}

/// `Err` ends the call with that status, which is success when there is nothing to compute.
pub(crate) type Check = Result<(), rocblas_status>;

fn end_if(condition: bool, status: rocblas_status) -> Check {
    if condition { Err(status) } else { Ok(()) }
}

fn letter(operation: rocblas_operation) -> Option<char> {
    match operation {
        NONE => Some('N'),
        rocblas_operation::rocblas_operation_transpose => Some('T'),
        rocblas_operation::rocblas_operation_conjugate_transpose => Some('C'),
        _ => None,
    }
}

impl<T: Element> Call<T> {
    /// The checks that read no memory.
    pub(crate) fn check_shape(&self) -> Check {
        let is_unknown = |operation| letter(operation).is_none();
        end_if(
            self.operations.into_iter().any(is_unknown),
            rocblas_status::rocblas_status_invalid_value,
        )?;
        let [m, n, k, batch] = self.sizes;
        let rows_a = if self.operations[0] == NONE { m } else { k };
        let rows_b = if self.operations[1] == NONE { k } else { n };
        // Unlike the reference BLAS, rocBLAS takes a leading dimension of 0 for no rows.
        let is_short = self.a.leading < rows_a || self.b.leading < rows_b || self.c.leading < m;
        let is_negative = self.sizes.iter().any(|&size| size < 0);
        end_if(is_negative || is_short, rocblas_status::rocblas_status_invalid_size)?;
        end_if(m == 0 || n == 0 || batch == 0, SUCCESS)?;
        end_if(self.beta.is_null(), INVALID_POINTER)?;
        // rocBLAS looks at alpha later, but no value of beta saves a call that needs it.
        end_if(k != 0 && self.alpha.is_null(), INVALID_POINTER)
    }

    /// The checks that depend on the scalars. `alpha` is zero if k is.
    pub(crate) fn check_pointers(&self, alpha: T, beta: T) -> Check {
        end_if(alpha == T::ZERO && beta == T::ONE, SUCCESS)?;
        end_if(self.c.start.is_null() || alpha != T::ZERO && self.lacks_a_factor(), INVALID_POINTER)
    }

    /// Whether the call is valid whatever its scalars are.
    pub(crate) fn has_every_matrix(&self) -> bool {
        !self.c.start.is_null() && (self.is_shallow() || !self.lacks_a_factor())
    }

    /// Whether k is 0, so that neither alpha nor the factors may be read.
    pub(crate) fn is_shallow(&self) -> bool {
        self.sizes[2] == 0
    }

    fn lacks_a_factor(&self) -> bool {
        self.a.start.is_null() || self.b.start.is_null()
    }
}

impl<T> fmt::Display for Call<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b] = self.operations.map(|operation| letter(operation).unwrap_or('?'));
        let [m, n, k, batch] = self.sizes;
        write!(f, "{a}{b} m={m} n={n} k={k} batch={batch}")
    }
}
