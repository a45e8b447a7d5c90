// A stub for rocBLAS, whose GEMM prints its arguments and returns a status of its own.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static struct Handle { void* stream; int mode, query; } the_handle;

int rocblas_create_handle(struct Handle** h) { return *h = &the_handle, 0; }
int rocblas_set_stream(struct Handle* h, void* stream) { return h->stream = stream, 0; }
int rocblas_get_stream(struct Handle* h, void** stream) { return *stream = h->stream, 0; }
int rocblas_set_pointer_mode(struct Handle* h, int mode) { return h->mode = mode, 0; }
int rocblas_get_pointer_mode(struct Handle* h, int* mode) { return *mode = h->mode, 0; }
int rocblas_start_device_memory_size_query(struct Handle* h) { return h->query = 1, 0; }
int rocblas_stop_device_memory_size_query(struct Handle* h, size_t* size) { return h->query = 0, 0; }
bool rocblas_is_device_memory_size_query(struct Handle* h) { return h->query; }

int rocblas_sgemm_strided_batched(struct Handle* h, int op_a, int op_b, int m, int n, int k,
                                  const float* alpha, const float* a, int lda, int64_t stride_a,
                                  const float* b, int ldb, int64_t stride_b, const float* beta,
                                  float* c, int ldc, int64_t stride_c, int batch) {
  printf("; rocBLAS %d %d %d %d %d %d %g %g %d %d %d %ld %ld %ld", op_a, op_b, m, n, k, batch,
         *alpha, *beta, lda, ldb, ldc, stride_a, stride_b, stride_c);
  return 77;
}

// Like the real one, it calls an export of its own, which a preloaded library receives.
int rocblas_sgemm(struct Handle* h, int op_a, int op_b, int m, int n, int k, const float* alpha,
                  const float* a, int lda, const float* b, int ldb, const float* beta, float* c,
                  int ldc) {
  return rocblas_sgemm_strided_batched(h, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta,
                                       c, ldc, 0, 1);
}

#define BARE(name) int name(void) { return 77; }
#define TWINS(name) BARE(name) BARE(name##_64)
#define FORMS(stem, end) TWINS(stem##end) TWINS(stem##_batched##end) TWINS(stem##_strided_batched##end)
FORMS(rocblas_hgemm, ) FORMS(rocblas_dgemm, ) FORMS(rocblas_cgemm, ) FORMS(rocblas_zgemm, )
FORMS(rocblas_gemm, _ex)
TWINS(rocblas_sgemm_batched) BARE(rocblas_sgemm_64) BARE(rocblas_sgemm_strided_batched_64)
