// A program that knows nothing of rock. `product M N K` multiplies two f32 matrices with
// rocblas_sgemm and counts the wrong elements. `product late` starts HIP before it opens rocBLAS,
// and launches one of the library's own kernels.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { TO_DEVICE = 1, TO_HOST = 2, NO_TRANSPOSE = 111 };

// Looks the function up as the linker would, so that a preload wins.
#define CALL(name, parameters, ...)                                              \
  do {                                                                           \
    int status = ((int(*) parameters)dlsym(RTLD_DEFAULT, #name))(__VA_ARGS__);   \
    if (status) printf(#name " gave status %d\n", status), exit(2);              \
  } while (0)

static void open_either(const char* newer, const char* older) {
  int flags = RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE;
  if (!dlopen(newer, flags) && !dlopen(older, flags)) puts(dlerror()), exit(2);
}

// Small integers, so that every right sum is exact.
static float* filled(size_t count, void** on_device) {
  float* numbers = malloc(count * sizeof(float));
  for (size_t i = 0; i < count; i++) numbers[i] = rand() % 7 - 3;
  CALL(hipMalloc, (void**, size_t), on_device, count * sizeof(float));
  CALL(hipMemcpy, (void*, void*, size_t, int), *on_device, numbers, count * sizeof(float), TO_DEVICE);
  return numbers;
}

int main(int argc, char** argv) {
  void *handle, *on_a, *on_b, *on_c;
  float one = 1, two = 2, zero = 0;
  int is_late = argc < 4;
  open_either("libamdhip64.so.7", "libamdhip64.so.6");
  if (is_late) CALL(hipInit, (unsigned), 0);
  open_either("librocblas.so.5", "librocblas.so.4");
  CALL(rocblas_create_handle, (void**), &handle);
  if (is_late) {
    filled(1, &on_c);
    CALL(rocblas_sscal, (void*, int, float*, void*, int), handle, 1, &two, on_c, 1);
    CALL(hipDeviceSynchronize, ());
    return puts("launched"), 0;
  }

  size_t m = atoi(argv[1]), n = atoi(argv[2]), k = atoi(argv[3]), wrong = 0;
  float *a = filled(m * k, &on_a), *b = filled(k * n, &on_b), *c = filled(m * n, &on_c);
  CALL(rocblas_sgemm, (void*, int, int, int, int, int, float*, void*, int, void*, int, float*, void*, int),
       handle, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, &one, on_a, m, on_b, k, &zero, on_c, m);
  CALL(hipMemcpy, (void*, void*, size_t, int), c, on_c, m * n * sizeof(float), TO_HOST);
  for (size_t j = 0; j < n; j++) {
    for (size_t l = 0; l < k; l++)
      for (size_t i = 0; i < m; i++) c[i + j * m] -= a[i + l * m] * b[l + j * k];
    for (size_t i = 0; i < m; i++) wrong += c[i + j * m] != 0;
  }
  printf("a good status, and %s: %zu of %zu elements differ\n", wrong ? "wrong" : "right", wrong, m * n);
  return wrong != 0;
}
