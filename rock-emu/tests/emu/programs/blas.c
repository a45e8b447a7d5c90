// rocBLAS against plain loops. The argument is `routines` or `gemm`.
//
// Inputs are small integers, so every sum is exact in any order and results must match exactly.

#include <hip/hip_runtime_api.h>
#include <math.h>
#include <rocblas/rocblas.h>
#include <string.h>

#include "check.h"

static rocblas_handle blas;
static const float alpha = 2, beta = -3;

// The same numbers on the host and on the device.
typedef struct {
    float *host, *device;
    size_t count;
} Array;

static void upload(Array it) {
    OK(hipMemcpy(it.device, it.host, it.count * sizeof(float), hipMemcpyHostToDevice));
}

static Array random_array(size_t count) {
    static unsigned state = 1;
    Array it = {malloc(count * sizeof(float)), NULL, count};
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        it.host[i] = (int)(state >> 29) - 4;
    }
    OK(hipMalloc((void**)&it.device, count * sizeof(float)));
    upload(it);
    return it;
}

static int agrees(Array it) {
    float* found = malloc(it.count * sizeof(float));
    OK(hipMemcpy(found, it.device, it.count * sizeof(float), hipMemcpyDeviceToHost));
    size_t i = 0;
    while (i < it.count && found[i] == it.host[i]) i++;
    if (i < it.count) fprintf(stderr, "element %zu is %g, not %g\n", i, found[i], it.host[i]);
    free(found);
    return i == it.count;
}

static void level1(int n) {
    Array x = random_array(n), y = random_array(2 * n);
    x.host[n / 2] = -9;
    upload(x);
    float dot = 0, squares = 0, found;
    int largest;
    for (int i = 0; i < n; i++) {
        y.host[2 * i] += alpha * x.host[i];
        dot += x.host[i] * y.host[2 * i];
        squares += x.host[i] * x.host[i];
    }
    OK(rocblas_saxpy(blas, n, &alpha, x.device, 1, y.device, 2));
    CHECK(agrees(y));
    OK(rocblas_sdot(blas, n, x.device, 1, y.device, 2, &found));
    CHECK(found == dot);
    OK(rocblas_snrm2(blas, n, x.device, 1, &found));
    CHECK(found == sqrtf(squares));
    OK(rocblas_isamax(blas, n, x.device, 1, &largest));
    CHECK(largest == n / 2 + 1);
}

static void level2(int m, int n) {
    int ld = m + 3;
    Array a = random_array(ld * n), x = random_array(n), y = random_array(m);
    for (int i = 0; i < m; i++) {
        y.host[i] *= beta;
        for (int j = 0; j < n; j++) y.host[i] += alpha * a.host[i + j * ld] * x.host[j];
        for (int j = 0; j < n; j++) a.host[i + j * ld] += alpha * y.host[i] * x.host[j];
    }
    OK(rocblas_sgemv(blas, rocblas_operation_none, m, n, &alpha, a.device, ld, x.device, 1, &beta,
                     y.device, 1));
    OK(rocblas_sger(blas, m, n, &alpha, y.device, 1, x.device, 1, a.device, ld));
    CHECK(agrees(y) && agrees(a));
}

// rocBLAS picks this routine's kernel by the size that it believes the device's waves to have.
static void gbmv(int n, int side) {
    int ld = 2 * side + 1;
    Array a = random_array(ld * n), x = random_array(n), y = random_array(n);
    for (int i = 0; i < n; i++) {
        y.host[i] *= beta;
        for (int j = 0; j < n; j++) {
            if (abs(i - j) <= side) y.host[i] += alpha * a.host[side + i - j + j * ld] * x.host[j];
        }
    }
    OK(rocblas_sgbmv(blas, rocblas_operation_none, n, n, side, side, &alpha, a.device, ld, x.device, 1,
                     &beta, y.device, 1));
    CHECK(agrees(y));
}

static void syrk(int n, int k) {
    Array a = random_array(n * k), c = random_array(n * n);
    for (int j = 0; j < n; j++) {
        for (int i = j; i < n; i++) {
            c.host[i + j * n] *= beta;
            for (int l = 0; l < k; l++) c.host[i + j * n] += alpha * a.host[i + l * n] * a.host[j + l * n];
        }
    }
    OK(rocblas_ssyrk(blas, rocblas_fill_lower, rocblas_operation_none, n, k, &alpha, a.device, n,
                     &beta, c.device, n));
    CHECK(agrees(c));
}

// Solves L X = L B for X. L has a unit diagonal and one of ones below it, so its inverse is exact.
static void trsm(int m, int n) {
    const float one = 1;
    Array l = random_array(m * m), b = random_array(m * n), product = random_array(m * n);
    for (int j = 0; j < m; j++) {
        for (int i = j + 1; i < m; i++) l.host[i + j * m] = i == j + 1;
    }
    for (int i = 0; i < m * n; i++) product.host[i] = b.host[i] + (i % m ? b.host[i - 1] : 0);
    product.device = b.device;
    upload(l);
    upload(product);
    OK(rocblas_strsm(blas, rocblas_side_left, rocblas_fill_lower, rocblas_operation_none,
                     rocblas_diagonal_unit, m, n, &one, l.device, m, b.device, m));
    CHECK(agrees(b));
}

static void gemm(const char transposes[2], int m, int n, int k, int batches) {
    int ta = transposes[0] == 'T', tb = transposes[1] == 'T';
    int lda = (ta ? k : m) + 1, ldb = (tb ? n : k) + 2, ldc = m + 3;
    int sa = lda * (ta ? m : k), sb = ldb * (tb ? k : n), sc = ldc * n;
    Array a = random_array(sa * batches), b = random_array(sb * batches), c = random_array(sc * batches);
    for (int z = 0; z < batches; z++) {
        for (int at = 0; at < m * n; at++) {
            int i = at % m, j = at / m;
            float sum = 0, *out = &c.host[z * sc + i + j * ldc];
            for (int l = 0; l < k; l++) {
                sum += a.host[z * sa + (ta ? l + i * lda : i + l * lda)] *
                       b.host[z * sb + (tb ? j + l * ldb : l + j * ldb)];
            }
            *out = alpha * sum + beta * *out;
        }
    }
    rocblas_operation oa = ta ? rocblas_operation_transpose : rocblas_operation_none;
    rocblas_operation ob = tb ? rocblas_operation_transpose : rocblas_operation_none;
    if (batches == 1) {
        OK(rocblas_sgemm(blas, oa, ob, m, n, k, &alpha, a.device, lda, b.device, ldb, &beta, c.device, ldc));
    } else {
        OK(rocblas_sgemm_strided_batched(blas, oa, ob, m, n, k, &alpha, a.device, lda, sa, b.device, ldb,
                                         sb, &beta, c.device, ldc, sc, batches));
    }
    CHECK(agrees(c));
}

int main(int count, char** arguments) {
    CHECK(count == 2);
    OK(rocblas_create_handle(&blas));
    if (!strcmp(arguments[1], "routines")) {
        level1(3001);
        level2(131, 67);
        gbmv(90, 25);
        syrk(70, 19);
        trsm(150, 21);
    } else {
        // A GEMM that confuses m with n is right only on squares.
        gemm("NN", 4096, 64, 27, 1);
        gemm("NT", 33, 130, 65, 1);
        gemm("TN", 1, 77, 129, 1);
        gemm("TT", 65, 17, 9, 3);
    }
    OK(rocblas_destroy_handle(blas));
    puts("done");
}
