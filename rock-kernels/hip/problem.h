// A launch's arguments, and the part of the work that falls to one workgroup.
//
// The grid's x counts the tiles of one C. Its y and z together count the batch, since neither may
// pass 65535; when the depth is split, y counts the parts instead. The packed kernel has many tiles
// to a workgroup, and its grid counts workgroups' worths.
#pragma once
#include "matrix.h"

namespace rock {

// A factor given by value, or read from device memory when `address` is set.
template <class T>
struct Scalar {
  const T* address;
  T value;

  ROCK_DEVICE T get() const { return address ? *address : value; }
};

// C = alpha A B + beta C for a batch. Mirrored field for field by `Arguments` in launch.rs.
template <class T>
struct Problem {
  const T* a;
  const T* b;
  T* c;
  i64 lda, ldb, ldc;
  i64 stride_a, stride_b, stride_c;
  // When the depth is split, each part writes a C of its own, this far from the one before.
  i64 stride_part;
  Scalar<T> alpha, beta;
  int m, n, k;
  u32 batch;
  u32 parts;
  int part_depth;
  u32 tiles_m, tiles_n;
  u32 grid_y;
  // Element (i, j) of the product goes to (j, i) of C. Only the streaming kernels honour this.
  u32 mirrored;

  ROCK_DEVICE u32 layer() const { return parts > 1 ? group_z() : group_y() + group_z() * grid_y; }
};

struct Corner {
  int row, column;
};

// Where this workgroup's tile starts. Tiles are walked in bands a few tiles high, so that the
// workgroups that run together share both rows of A and columns of B in the cache.
template <int Rows, int Columns, class T>
ROCK_DEVICE Corner tile_corner(const Problem<T>& p) {
  constexpr u32 band = 16;
  u32 top = 0, tile = group_x();
  if (p.tiles_n == 1) return {int(tile * Rows), 0};
  if (p.tiles_m > band) {
    top = tile / (band * p.tiles_n) * band;
    tile -= top * p.tiles_n;
  }
  const u32 height = lesser(band, p.tiles_m - top);
  return {int((top + tile % height) * Rows), int(tile / height * Columns)};
}

// One product of the batch, or one part of its depth, from `corner` on.
template <class T, Along A, Along B>
struct Product {
  Input<T, A> a;
  Input<T, B> b;
  Output<T> c;

  ROCK_DEVICE Product(const Problem<T>& p, u32 index, Corner corner) {
    const T alpha = p.k == 0 ? T(0) : p.alpha.get();
    const u32 part = p.parts > 1 ? group_y() : 0;
    const int start = part * p.part_depth;
    // A depth of 0 is what keeps A and B unread.
    const int end = alpha == T(0) ? start : start + lesser(p.part_depth, p.k - start);
    a = Input<T, A>{p.a + index * p.stride_a, p.lda, p.m, end}.from(corner.row, start);
    b = Input<T, B>{p.b + index * p.stride_b, p.ldb, p.n, end}.from(corner.column, start);
    c = {p.c + index * p.stride_c + part * p.stride_part, p.ldc, p.m, p.n, alpha, p.beta.get()};
    c = c.from(corner.row, corner.column);
  }

  ROCK_DEVICE bool changes_nothing() const { return a.depth == 0 && c.beta == T(1); }
};

}  // namespace rock
