// Prints the milliseconds that a process's first GEMM takes to return. The argument is s, d or h.
#include <stdio.h>
#include <time.h>

typedef int Gemm(void*, int, int, int, int, int, void*, void*, int, void*, int, void*, void*, int);
Gemm rocblas_sgemm, rocblas_dgemm, rocblas_hgemm;
int rocblas_create_handle(void**), hipMalloc(void**, size_t), hipMemset(void*, int, size_t), hipDeviceSynchronize(void);

enum { NONE = 111, SIDE = 64, BYTES = 8 * SIDE * SIDE };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e3 * time.tv_sec + 1e-6 * time.tv_nsec;
}

int main(int count, char** arguments) {
  char type = arguments[1][0];
  Gemm* gemm = type == 's' ? rocblas_sgemm : type == 'd' ? rocblas_dgemm : rocblas_hgemm;
  void *handle, *a, *c;
  // Every 16 bits are f16's 1, which makes an ordinary number of each type.
  unsigned long scalar = 0x3c003c003c003c00;
  if (rocblas_create_handle(&handle) || hipMalloc(&a, BYTES) || hipMalloc(&c, BYTES) || hipMemset(a, 0, BYTES) ||
      hipMemset(c, 0, BYTES) || hipDeviceSynchronize())
    return 3;
  double start = now();
  if (gemm(handle, NONE, NONE, SIDE, SIDE, SIDE, &scalar, a, SIDE, a, SIDE, &scalar, c, SIDE)) return 4;
  printf("%f", now() - start);
  return hipDeviceSynchronize();
}
