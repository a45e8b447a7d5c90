// Calls rocBLAS for each product on standard input, on the emulator. The profiles that a product
// leaves in the file `profiles` move to the file that the product names. After a failure it exits.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { F16 = 150, F32 = 151, PLAIN = 111, TRANSPOSED = 112 };
#define CALL(name, parameters, ...) ((int(*) parameters)dlsym(RTLD_DEFAULT, #name))(__VA_ARGS__)
#define MATRIX void*, int, int, long

int main(int, char** argv) {
  if (!dlopen("librocblas.so.4", RTLD_NOW | RTLD_GLOBAL)) return puts(dlerror()), 2;
  void *handle, *at[3];
  if (CALL(rocblas_create_handle, (void**), &handle)) return 2;
  for (int i = 0; i < 3; i++)
    if (CALL(hipMalloc, (void**, size_t), &at[i], atol(argv[1 + i]))) return 2;

  char name[128], a, b;
  int bits, sum_bits, m, n, k, batch, lda, ldb, ldc;
  while (scanf("%127s %d %d %c%c %d %d %d %d %d %d %d", name, &bits, &sum_bits, &a, &b, &m, &n, &k,
               &batch, &lda, &ldb, &ldc) == 12) {
    const int type = bits == 16 ? F16 : F32;
    // The low half of the second is 1 in f16.
    unsigned one = sum_bits == 32 ? 0x3f800000 : 0x3c00, zero = 0;
    const long size_a = (long)lda * (a == 'T' ? m : k), size_b = (long)ldb * (b == 'T' ? k : n);
    const long size_c = (long)ldc * n;
    remove("profiles");
    fclose(fopen(name, "w"));
    if (CALL(rocblas_gemm_strided_batched_ex,
             (void*, int, int, int, int, int, void*, MATRIX, MATRIX, void*, MATRIX, MATRIX, int, int,
              int, int, unsigned),
             handle, a == 'T' ? TRANSPOSED : PLAIN, b == 'T' ? TRANSPOSED : PLAIN, m, n, k, &one,
             at[0], type, lda, size_a, at[1], type, ldb, size_b, &zero, at[2], type, ldc, size_c,
             at[2], type, ldc, size_c, batch, sum_bits == 16 ? F16 : F32, 0, 0, 0) ||
        CALL(hipDeviceSynchronize, (void)))
      return printf("%s failed\n", name), 3;
    rename("profiles", name);
  }
}
