//! The exported symbols: each of rocBLAS's signatures, and the names that have it.

use std::ffi::c_void;
use std::mem;
use std::ptr::NonNull;

use rock_blas_sys::{rocblas_handle as Handle, rocblas_status};
use rock_core::loader::Symbol;
use rock_hook::CallV1;
use rock_kernels::DataType;

use crate::call::{Address, Call};
use crate::dispatch::{self, Answer};
use crate::takeover::{audit_marker, c_functions, cpp_templates, takeover};

audit_marker!("rock_gemm_hook_v1");

/// What rock's rocBLAS tries before each of its own GEMMs.
///
/// # Safety
///
/// That of `rock_hook::gemm_v1`.
#[unsafe(no_mangle)]
unsafe extern "C" fn rock_gemm_hook_v1(call: *const CallV1) -> i32 {
    crate::helper::install();
    // SAFETY: the caller's promise.
    unsafe { rock_hook::gemm_v1(call) }
}

c_functions! {
    (
        handle: Handle, op_a: i32, op_b: i32, m: Int, n: Int, k: Int, alpha: Address,
        a: Address, lda: Int, b: Address, ldb: Int, beta: Address, c: Address, ldc: Int,
    ) => Call::new(handle, [op_a, op_b], [m, n, k, 1], [alpha, beta])
        .typed(TYPE, [(a, lda), (b, ldb), (c, ldc)]);
    "rocblas_hgemm": F16,
    "rocblas_sgemm": F32,
    "rocblas_dgemm": F64,
    "rocblas_cgemm": C32,
    "rocblas_zgemm": C64,
}

c_functions! {
    (
        handle: Handle, op_a: i32, op_b: i32, m: Int, n: Int, k: Int, alpha: Address,
        a: Address, lda: Int, b: Address, ldb: Int, beta: Address, c: Address, ldc: Int, batch: Int,
    ) => Call::new(handle, [op_a, op_b], [m, n, k, batch], [alpha, beta])
        .typed(TYPE, [(a, lda), (b, ldb), (c, ldc)])
        .pointer_arrays();
    "rocblas_hgemm_batched": F16,
    "rocblas_sgemm_batched": F32,
    "rocblas_dgemm_batched": F64,
    "rocblas_cgemm_batched": C32,
    "rocblas_zgemm_batched": C64,
}

c_functions! {
    (
        handle: Handle, op_a: i32, op_b: i32, m: Int, n: Int, k: Int, alpha: Address,
        a: Address, lda: Int, stride_a: i64, b: Address, ldb: Int, stride_b: i64, beta: Address,
        c: Address, ldc: Int, stride_c: i64, batch: Int,
    ) => Call::new(handle, [op_a, op_b], [m, n, k, batch], [alpha, beta])
        .typed(TYPE, [(a, lda), (b, ldb), (c, ldc)])
        .strides([stride_a, stride_b, stride_c, stride_c]);
    "rocblas_hgemm_strided_batched": F16,
    "rocblas_sgemm_strided_batched": F32,
    "rocblas_dgemm_strided_batched": F64,
    "rocblas_cgemm_strided_batched": C32,
    "rocblas_zgemm_strided_batched": C64,
}

// An algorithm and a solution index choose among Tensile's kernels, so they mean nothing to ours.
c_functions! {
    (
        handle: Handle, op_a: i32, op_b: i32, m: Int, n: Int, k: Int, alpha: Address,
        a: Address, type_a: i32, lda: Int, b: Address, type_b: i32, ldb: Int, beta: Address,
        c: Address, type_c: i32, ldc: Int, d: Address, type_d: i32, ldd: Int,
        compute: i32, algorithm: i32, solution: i32, flags: u32,
    ) => Call::new(handle, [op_a, op_b], [m, n, k, 1], [alpha, beta])
        .ex([type_a, type_b, type_c, type_d, compute], [(a, lda), (b, ldb), (c, ldc), (d, ldd)], flags);
    "rocblas_gemm_ex",
}

c_functions! {
    (
        handle: Handle, op_a: i32, op_b: i32, m: Int, n: Int, k: Int, alpha: Address,
        a: Address, type_a: i32, lda: Int, b: Address, type_b: i32, ldb: Int, beta: Address,
        c: Address, type_c: i32, ldc: Int, d: Address, type_d: i32, ldd: Int,
        batch: Int, compute: i32, algorithm: i32, solution: i32, flags: u32,
    ) => Call::new(handle, [op_a, op_b], [m, n, k, batch], [alpha, beta])
        .ex([type_a, type_b, type_c, type_d, compute], [(a, lda), (b, ldb), (c, ldc), (d, ldd)], flags)
        .pointer_arrays();
    "rocblas_gemm_batched_ex",
}

c_functions! {
    (
        handle: Handle, op_a: i32, op_b: i32, m: Int, n: Int, k: Int, alpha: Address,
        a: Address, type_a: i32, lda: Int, stride_a: i64,
        b: Address, type_b: i32, ldb: Int, stride_b: i64, beta: Address,
        c: Address, type_c: i32, ldc: Int, stride_c: i64,
        d: Address, type_d: i32, ldd: Int, stride_d: i64,
        batch: Int, compute: i32, algorithm: i32, solution: i32, flags: u32,
    ) => Call::new(handle, [op_a, op_b], [m, n, k, batch], [alpha, beta])
        .ex([type_a, type_b, type_c, type_d, compute], [(a, lda), (b, ldb), (c, ldc), (d, ldd)], flags)
        .strides([stride_a, stride_b, stride_c, stride_d]);
    "rocblas_gemm_strided_batched_ex",
}

// A mangled name spells out its signature. A release that has another one never binds to these.
cpp_templates! {
    (
        handle: Handle, op_a: i32, op_b: i32, m: Int, n: Int, k: Int, alpha: Address,
        a: Address, offset_a: i64, lda: Int, stride_a: i64,
        b: Address, offset_b: i64, ldb: Int, stride_b: i64, beta: Address,
        c: Address, offset_c: i64, ldc: Int, stride_c: i64, batch: Int,
    ) => Call::new(handle, [op_a, op_b], [m, n, k, batch], [alpha, beta])
        .typed(TYPE, [(a, lda), (b, ldb), (c, ldc)])
        .strides([stride_a, stride_b, stride_c, stride_c])
        .internal([offset_a, offset_b, offset_c, offset_c]);
    F32, i32, 30 "rocblas_internal_gemm_template"
        "IfE15rocblas_status_P15_rocblas_handle18rocblas_operation_S3_iiiPKT_S6_lilS6_lilS6_PS4_lili";
    F64, i32, 30 "rocblas_internal_gemm_template"
        "IdE15rocblas_status_P15_rocblas_handle18rocblas_operation_S3_iiiPKT_S6_lilS6_lilS6_PS4_lili";
    C32, i32, 30 "rocblas_internal_gemm_template"
        "I19rocblas_complex_numIfEE15rocblas_status_P15_rocblas_handle18rocblas_operation_S5_iiiPKT_S8_lilS8_lilS8_PS6_lili";
    C64, i32, 30 "rocblas_internal_gemm_template"
        "I19rocblas_complex_numIdEE15rocblas_status_P15_rocblas_handle18rocblas_operation_S5_iiiPKT_S8_lilS8_lilS8_PS6_lili";
    F32, i64, 33 "rocblas_internal_gemm_template_64"
        "IfE15rocblas_status_P15_rocblas_handle18rocblas_operation_S3_lllPKT_S6_lllS6_lllS6_PS4_llll";
    F64, i64, 33 "rocblas_internal_gemm_template_64"
        "IdE15rocblas_status_P15_rocblas_handle18rocblas_operation_S3_lllPKT_S6_lllS6_lllS6_PS4_llll";
    C32, i64, 33 "rocblas_internal_gemm_template_64"
        "I19rocblas_complex_numIfEE15rocblas_status_P15_rocblas_handle18rocblas_operation_S5_lllPKT_S8_lllS8_lllS8_PS6_llll";
    C64, i64, 33 "rocblas_internal_gemm_template_64"
        "I19rocblas_complex_numIdEE15rocblas_status_P15_rocblas_handle18rocblas_operation_S5_lllPKT_S8_lllS8_lllS8_PS6_llll";
}

cpp_templates! {
    (
        handle: Handle, op_a: i32, op_b: i32, m: Int, n: Int, k: Int, alpha: Address,
        a: Address, offset_a: i64, lda: Int, stride_a: i64,
        b: Address, offset_b: i64, ldb: Int, stride_b: i64, beta: Address,
        c: Address, offset_c: i64, ldc: Int, stride_c: i64, batch: Int,
    ) => Call::new(handle, [op_a, op_b], [m, n, k, batch], [alpha, beta])
        .typed(TYPE, [(a, lda), (b, ldb), (c, ldc)])
        .pointer_arrays()
        .internal([offset_a, offset_b, offset_c, offset_c]);
    F32, i32, 38 "rocblas_internal_gemm_batched_template"
        "IfE15rocblas_status_P15_rocblas_handle18rocblas_operation_S3_iiiPKT_PKS6_lilS8_lilS6_PKPS4_lili";
    F64, i32, 38 "rocblas_internal_gemm_batched_template"
        "IdE15rocblas_status_P15_rocblas_handle18rocblas_operation_S3_iiiPKT_PKS6_lilS8_lilS6_PKPS4_lili";
    C32, i32, 38 "rocblas_internal_gemm_batched_template"
        "I19rocblas_complex_numIfEE15rocblas_status_P15_rocblas_handle18rocblas_operation_S5_iiiPKT_PKS8_lilSA_lilS8_PKPS6_lili";
    C64, i32, 38 "rocblas_internal_gemm_batched_template"
        "I19rocblas_complex_numIdEE15rocblas_status_P15_rocblas_handle18rocblas_operation_S5_iiiPKT_PKS8_lilSA_lilS8_PKPS6_lili";
    F32, i64, 41 "rocblas_internal_gemm_batched_template_64"
        "IfE15rocblas_status_P15_rocblas_handle18rocblas_operation_S3_lllPKT_PKS6_lllS8_lllS6_PKPS4_llll";
    F64, i64, 41 "rocblas_internal_gemm_batched_template_64"
        "IdE15rocblas_status_P15_rocblas_handle18rocblas_operation_S3_lllPKT_PKS6_lllS8_lllS6_PKPS4_llll";
    C32, i64, 41 "rocblas_internal_gemm_batched_template_64"
        "I19rocblas_complex_numIfEE15rocblas_status_P15_rocblas_handle18rocblas_operation_S5_lllPKT_PKS8_lllSA_lllS8_PKPS6_llll";
    C64, i64, 41 "rocblas_internal_gemm_batched_template_64"
        "I19rocblas_complex_numIdEE15rocblas_status_P15_rocblas_handle18rocblas_operation_S5_lllPKT_PKS8_lllSA_lllS8_PKPS6_llll";
}
