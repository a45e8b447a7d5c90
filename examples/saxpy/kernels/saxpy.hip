#include <hip/hip_runtime.h>

#include "grid.h"

extern "C" __global__ void saxpy(unsigned n, REAL a, const REAL* x, REAL* y) {
  const unsigned i = global_index();
  if (i < n) y[i] += a * x[i];
}
