// The kernel of rock-kernels for large products, with its arguments spelled for square matrices.

#include "tiled.h"

ROCK_KERNEL(256, 2) sgemm(const float* a, const float* b, float* c, rock::i64 size) {
  rock::Problem<float> p{};
  p.a = a, p.b = b, p.c = c;
  p.m = p.n = p.k = p.part_depth = p.lda = p.ldb = p.ldc = size;
  p.tiles_m = p.tiles_n = size / 128;
  p.alpha.value = p.batch = p.parts = p.grid_y = 1;
  rock::Tiled<float, rock::Along::outer, rock::Along::depth, 128, 128, 8, 8, 8, 1>::run(p);
}
