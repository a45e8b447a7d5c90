// Solves a system with rocBLAS's trsm, or with rocSOLVER's getrf and getrs, whose GEMMs are their
// own business. It prints the largest error of the solution.
#include <stdio.h>

#include "matrix.h"

int rocblas_create_handle(void**);
int rocblas_strsm(void*, int, int, int, int, int, int, const float*, void*, int, void*, int);
int rocsolver_sgetrf(void*, int, int, void*, int, void*, void*);
int rocsolver_sgetrs(void*, int, int, int, void*, int, void*, void*, int);

enum { N = 300, COLUMNS = 140, LOWER = 122, NON_UNIT = 131, LEFT = 141 };

static float a[N][N], x[COLUMNS][N], b[COLUMNS][N];

int main(int count, char** arguments) {
  int is_trsm = !strcmp(arguments[1], "trsm");
  for (int j = 0; j < N; j++)
    for (int i = is_trsm ? j : 0; i < N; i++) a[j][i] = i == j ? 200 : rand() % 7 - 3;
  for (int c = 0; c < COLUMNS; c++)
    for (int j = 0; j < N; j++) {
      x[c][j] = rand() % 7 - 3;
      for (int i = 0; i < N; i++) b[c][i] += a[j][i] * x[c][j];
    }
  void *handle, *on_a, *on_b, *pivots, *info;
  if (rocblas_create_handle(&handle) || hipMalloc(&on_a, sizeof a) || hipMalloc(&on_b, sizeof b) ||
      hipMalloc(&pivots, 4 * N) || hipMalloc(&info, 4) || hipMemcpy(on_a, a, sizeof a, TO_DEVICE) ||
      hipMemcpy(on_b, b, sizeof b, TO_DEVICE))
    return 3;
  if (is_trsm ? rocblas_strsm(handle, LEFT, LOWER, NONE, NON_UNIT, N, COLUMNS, &(float){1}, on_a, N, on_b, N)
              : rocsolver_sgetrf(handle, N, N, on_a, N, pivots, info))
    return 4;
  fputs("factored\n", stderr);
  if (!is_trsm && rocsolver_sgetrs(handle, NONE, N, COLUMNS, on_a, N, pivots, on_b, N)) return 4;
  if (hipMemcpy(b, on_b, sizeof b, TO_HOST)) return 3;
  float worst = 0;
  for (int c = 0; c < COLUMNS; c++)
    for (int j = 0; j < N; j++) {
      float error = fabsf(b[c][j] - x[c][j]);
      if (error > worst || isnan(error)) worst = error;
    }
  return printf("%g", worst), 0;
}
