//! The exported C symbols. Each signature is a macro, and each entry point a row below.

use rock_blas_sys::{rocblas_handle, rocblas_operation, rocblas_status};

use crate::call::{Call, Operand};
use crate::dispatch;

macro_rules! plain {
    ($name:ident, $element:ty, $int:ty) => {
        /// # Safety
        ///
        /// As for rocBLAS's function of this name.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            handle: rocblas_handle,
            op_a: rocblas_operation,
            op_b: rocblas_operation,
            m: $int,
            n: $int,
            k: $int,
            alpha: *const $element,
            a: *const $element,
            lda: $int,
            b: *const $element,
            ldb: $int,
            beta: *const $element,
            c: *mut $element,
            ldc: $int,
        ) -> rocblas_status {
            let call = Call {
                handle,
                operations: [op_a, op_b],
                sizes: [m, n, k, 1].map(i64::from),
                alpha,
                a: Operand::new(a, lda, 0),
                b: Operand::new(b, ldb, 0),
                beta,
                c: Operand::new(c, ldc, 0),
            };
            // SAFETY: the caller keeps rocBLAS's rules, and its arguments are passed on unchanged.
            unsafe {
                dispatch::gemm(stringify!($name), &call, || {
                    rock_blas_sys::$name(
                        handle, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc,
                    )
                })
            }
        }
    };
}

macro_rules! strided_batched {
    ($name:ident, $element:ty, $int:ty) => {
        /// # Safety
        ///
        /// As for rocBLAS's function of this name.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            handle: rocblas_handle,
            op_a: rocblas_operation,
            op_b: rocblas_operation,
            m: $int,
            n: $int,
            k: $int,
            alpha: *const $element,
            a: *const $element,
            lda: $int,
            stride_a: i64,
            b: *const $element,
            ldb: $int,
            stride_b: i64,
            beta: *const $element,
            c: *mut $element,
            ldc: $int,
            stride_c: i64,
            batch: $int,
        ) -> rocblas_status {
            let call = Call {
                handle,
                operations: [op_a, op_b],
                sizes: [m, n, k, batch].map(i64::from),
                alpha,
                a: Operand::new(a, lda, stride_a),
                b: Operand::new(b, ldb, stride_b),
                beta,
                c: Operand::new(c, ldc, stride_c),
            };
            // SAFETY: the caller keeps rocBLAS's rules, and its arguments are passed on unchanged.
            unsafe {
                dispatch::gemm(stringify!($name), &call, || {
                    rock_blas_sys::$name(
                        handle, op_a, op_b, m, n, k, alpha, a, lda, stride_a, b, ldb, stride_b,
                        beta, c, ldc, stride_c, batch,
                    )
                })
            }
        }
    };
}

plain!(rocblas_sgemm, f32, i32);
strided_batched!(rocblas_sgemm_strided_batched, f32, i32);
