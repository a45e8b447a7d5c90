// Fills and copies device memory with the runtime's own kernels, and prints the GPU's name.
// Compiled WITH_BLAS, it also gets a result from rocBLAS.

#include <hip/hip_runtime_api.h>
#include <string.h>

#include "check.h"

enum { BYTES = 4099 };

#ifdef WITH_BLAS
#include <rocblas/rocblas.h>

static void scale(void) {
    rocblas_handle handle;
    float *x, values[] = {1, 2}, three = 3;
    OK(rocblas_create_handle(&handle) || hipMalloc((void**)&x, sizeof values));
    OK(hipMemcpy(x, values, sizeof values, hipMemcpyHostToDevice));
    OK(rocblas_sscal(handle, 2, &three, x, 1));
    OK(hipMemcpy(values, x, sizeof values, hipMemcpyDeviceToHost));
    CHECK(values[0] == 3 && values[1] == 6);
}
#endif

int main(void) {
    char *from, *to, name[256], got[BYTES], expected[BYTES] = {0};
    OK(hipMalloc((void**)&from, BYTES) || hipMalloc((void**)&to, BYTES));
    OK(hipMemset(from, 7, BYTES) || hipMemset(to, 0, BYTES));
    OK(hipMemcpy(to + 1, from + 2, BYTES - 3, hipMemcpyDeviceToDevice));
    OK(hipMemcpy(got, to, BYTES, hipMemcpyDeviceToHost));
    memset(expected + 1, 7, BYTES - 3);
    CHECK(memcmp(got, expected, BYTES) == 0);
#ifdef WITH_BLAS
    scale();
#endif
    OK(hipDeviceGetName(name, sizeof name, 0));
    puts(name);
}
