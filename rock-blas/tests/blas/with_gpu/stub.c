// A stock rocBLAS that computes nothing and records its last call. The test defines WIDE for one
// with 64-bit entry points, and LEGACY for one from ROCm 5.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What marks a library as built with Tensile.
const char* const variable = "ROCBLAS_TENSILE_LIBPATH";

static char last[256];
#define RECORD(...) return snprintf(last, sizeof last, __VA_ARGS__), 0

void take_last_call(char* out) { strcpy(out, last), last[0] = 0; }

static void use_tensile(void) {
#ifndef READY
  abort();
#endif
}

int rocblas_create_handle(void** handle) { return *handle = last, 0; }
int rocblas_destroy_handle(void) { return 0; }
int rocblas_set_stream(void) { return 0; }
int rocblas_set_workspace(void) { return 0; }
int rocblas_set_pointer_mode(void) { return 0; }

#define SCAL(name, Int)                                                                    \
  int name(void* handle, Int n, void* alpha, int alpha_type, void* x, int type, Int step,  \
           int64_t stride, Int count) {                                                    \
    RECORD("scal of %zu bits: n=%ld count=%ld", 8 * sizeof(Int), (long)n, (long)count);    \
  }
SCAL(rocblas_scal_strided_batched_ex, int32_t)
#ifdef WIDE
SCAL(rocblas_scal_strided_batched_ex_64, int64_t)
#endif

int rocblas_gemm_strided_batched_ex(void* handle, int op_a, int op_b) {
  use_tensile();
  RECORD("gemm %c%c", "NTC"[op_a - 111], "NTC"[op_b - 111]);
}

int rocblas_cgemv_strided_batched(void* handle, int op, int m, int n, void* alpha, void* a) {
  RECORD("gemv %c %dx%d %p", "NTC"[op - 111], m, n, a);
}

int rocblas_sscal_strided_batched(void) { return 0; }

#ifdef LEGACY
void rocblas_gemm_ext2(void) {}

int rocblas_strmm_strided_batched(void* handle, int side, int uplo, int op, int diagonal, int m,
                                  int n, void* alpha, void* a, int lda, int64_t stride_a, void* b,
                                  int ldb, int64_t stride_b, int count) {
  RECORD("trmm in %p, count=%d", b, count);
}

int rocblas_sgeam_strided_batched(void) { return 0; }
#endif
