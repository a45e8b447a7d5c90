/* Prints the libraries' versions. With an argument, it also multiplies and factors on the device. */

#include <hipblas/hipblas.h>
#include <rocsolver/rocsolver.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) \
    do { \
        int status = (int)(call); \
        if (status != 0) { \
            fprintf(stderr, "%s gave %d\n", #call, status); \
            exit(1); \
        } \
    } while (0)

enum { M = 5, N = 3, K = 7 };

static float* upload(const float* host, size_t count) {
    void* device;
    CHECK(hipMalloc(&device, count * sizeof(float)));
    CHECK(hipMemcpy(device, host, count * sizeof(float), hipMemcpyHostToDevice));
    return device;
}

static void show(const float* device, size_t count) {
    float host[M * N];
    CHECK(hipMemcpy(host, device, count * sizeof(float), hipMemcpyDeviceToHost));
    for (size_t i = 0; i < count; i++) printf(i ? " %g" : "%g", host[i]);
    printf("\n");
}

static void compute(void) {
    float a[K * M], b[K * N], c[M * N], alpha = 2, beta = -1;
    for (int i = 0; i < K * M; i++) a[i] = i % 11 - 5;
    for (int i = 0; i < K * N; i++) b[i] = i % 5 + 1;
    for (int i = 0; i < M * N; i++) c[i] = i;
    hipblasHandle_t handle;
    CHECK(hipblasCreate(&handle));
    float* product = upload(c, M * N);
    CHECK(hipblasSgemm(handle, HIPBLAS_OP_T, HIPBLAS_OP_N, M, N, K, &alpha, upload(a, K * M), K,
                       upload(b, K * N), K, &beta, product, M));
    show(product, M * N);

    /* hipBLAS opens rocSOLVER for this. */
    float square[4] = {2, 4, 3, 2}, *factors = upload(square, 4);
    int* pivots_and_info;
    CHECK(hipMalloc((void**)&pivots_and_info, 3 * sizeof(int)));
    CHECK(hipblasSgetrf(handle, 2, factors, 2, pivots_and_info, pivots_and_info + 2));
    show(factors, 4);
    CHECK(hipblasDestroy(handle));
}

int main(int count, char** arguments) {
    (void)arguments;
    if (count > 1) {
        compute();
        return 0;
    }
    char blas[64], solver[64];
    CHECK(rocblas_get_version_string(blas, sizeof blas));
    CHECK(rocsolver_get_version_string(solver, sizeof solver));
    printf("hip %d.%d.%d\n", HIP_VERSION_MAJOR, HIP_VERSION_MINOR, HIP_VERSION_PATCH);
    printf("hipblas %d.%d.%d\n", hipblasVersionMajor, hipblasVersionMinor, hipblasVersionPatch);
    printf("rocblas %s\nrocsolver %s\n", blas, solver);
    return 0;
}
