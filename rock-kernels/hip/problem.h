// A launch's arguments, and the part of the work that falls to one workgroup.
//
// The grid's x counts the tiles of one C. Its y and z together count the batch, since neither may
// pass 65535; with split-K, y counts the parts instead. The packed kernel has many tiles
// to a workgroup, and its grid counts workgroups' worths. flat.h describes its own grid.
#pragma once
#include "divisor.h"
#include "matrix.h"

namespace rock {

// A factor given by value, or read from device memory when `address` is set.
struct Scalar {
  const void* address;
  union {
    u32 integer;
    float f32;
    double f64;
    Complex<float> c32;
    Complex<double> c64;
  };

  // `is_f16` describes the one in memory.
  template <class T, bool Indirect>
  ROCK_DEVICE Sum<T> get(bool is_f16) const {
    using S = Sum<T>;
    if constexpr (same<T, F16>)
      if (Indirect && address && is_f16) return widen(*(const F16*)address);
    if (Indirect && address) {
      const S stored = *(const S*)address;
      // Otherwise clang may choose between two addresses, and put the value in scratch to give it one.
      keep_order();
      return stored;
    }
    if constexpr (same<S, u32>) return integer;
    else if constexpr (same<S, float>) return f32;
    else if constexpr (same<S, double>) return f64;
    else if constexpr (same<S, Complex<float>>) return c32;
    else return c64;
  }
};

// One of A, B, C and D, for a whole batch.
struct Matrices {
  // The first matrix; or, if `listed`, an array with the address of each.
  const void* address;
  i64 ld;
  // Elements from one matrix to the next; or, if `listed`, from each address to its matrix.
  i64 stride;
  u32 listed;
  u32 conjugate;

  // The array is left alone unless the matrix is `wanted`.
  template <class T, bool Indirect>
  ROCK_DEVICE T* find(u32 index, bool wanted) const {
    if (!Indirect || !listed) return (T*)address + index * stride;
    return global<T>(wanted ? read_constant((const u64*)address + index) : 0, address) + stride;
  }
};

struct Corner {
  int row, column;
};

// D = alpha A B + beta C for a batch. Mirrored field for field by `Arguments` in arguments.rs.
struct Problem {
  Matrices a, b, c, d;
  // With split-K, each part writes a D of its own, this far from the one before.
  i64 stride_part;
  Scalar alpha, beta;
  int m, n, k;
  u32 batch;
  u32 parts;
  int part_depth;
  u32 tiles_m, tiles_n;
  u32 grid_y;
  // Element (i, j) of the product goes to (j, i) of D. Not every template honours this.
  u32 mirrored;
  // C and D have the type of A and B, though that is narrower than their sums.
  u32 narrow_output;
  u32 f16_scalars;
  u32 c_is_d;
  // Whether any scalar or address must be read from memory. Small products would feel the tests for
  // each, so they all hide behind this one. The host has dealt with an alpha of 0 that it can see.
  u32 indirect;
  // Only fused.h reads these.
  const void* bias;
  float parameter;
  // Only flat.h reads these: its threads down a band of rows, and along the columns.
  Divisor band, columns;

  ROCK_DEVICE u32 layer() const { return parts > 1 ? group_z() : group_y() + group_z() * grid_y; }
  ROCK_DEVICE u32 part() const { return parts > 1 ? group_y() : 0; }

  template <class T>
  ROCK_DEVICE bool changes_nothing() const {
    return indirect && c_is_d && alpha.get<T, true>(f16_scalars) == Sum<T>{} &&
           beta.get<T, true>(f16_scalars) == one<Sum<T>>();
  }

  template <class T>
  ROCK_DEVICE bool reads_inputs() const {
    return !indirect || !(alpha.get<T, true>(f16_scalars) == Sum<T>{});
  }

  // Calls `update` with the `Output` of a product of T, in whichever type that is stored. It is
  // made only now, so that it holds no register during the main loop.
  template <class T, class Update>
  ROCK_DEVICE void with_output(u32 index, u32 part, Update update) const {
    if constexpr (sizeof(T) == 2)
      if (narrow_output) return update(output<T, T>(index, part));
    update(output<T, Sum<T>>(index, part));
  }

  template <class T, class Stored>
  ROCK_DEVICE Output<Stored> output(u32 index, u32 part) const {
    return indirect ? find_output<T, Stored, true>(index, part)
                    : find_output<T, Stored, false>(index, part);
  }

  template <class T, class Stored, bool Indirect>
  ROCK_DEVICE Output<Stored> find_output(u32 index, u32 part) const {
    const Sum<T> on_c = beta.get<T, Indirect>(f16_scalars);
    return {c.find<const Stored, Indirect>(index, !(on_c == Sum<T>{})),
            d.find<Stored, Indirect>(index, true) + part * stride_part,
            c.ld, d.ld, mirrored ? n : m, mirrored ? m : n,
            alpha.get<T, Indirect>(f16_scalars), on_c};
  }

  // Where a tile starts. Tiles are walked in bands a few tiles high, so that the
  // workgroups that run together share both rows of A and columns of B in the cache.
  template <int Rows, int Columns>
  ROCK_DEVICE Corner corner(u32 tile = group_x()) const {
    constexpr u32 band = 16;
    u32 top = 0;
    if (tiles_n == 1) return {int(tile * Rows), 0};
    if (tiles_m > band) {
      top = tile / (band * tiles_n) * band;
      tile -= top * tiles_n;
    }
    const u32 height = lesser(band, tiles_m - top);
    return {int((top + tile % height) * Rows), int(tile / height * Columns)};
  }
};

// The inputs of one product of the batch, or of one part of its depth, from `corner` on.
template <class T, Along A, Along B>
struct Inputs {
  Input<T, A> a;
  Input<T, B> b;

  ROCK_DEVICE Inputs(const Problem& p, u32 index, Corner corner) {
    const int start = p.part() * p.part_depth;
    const int end = start + lesser(p.part_depth, p.k - start);
    a = {p.a.find<const T, false>(index, true), p.a.ld, p.m, end, p.a.conjugate != 0};
    b = {p.b.find<const T, false>(index, true), p.b.ld, p.n, end, p.b.conjugate != 0};
    if (p.indirect) {
      const bool wanted = p.reads_inputs<T>();
      a.origin = p.a.find<const T, true>(index, wanted);
      b.origin = p.b.find<const T, true>(index, wanted);
      // A depth of 0 is what keeps A and B unread.
      if (!wanted) a.depth = b.depth = start;
    }
    a = a.from(corner.row, start), b = b.from(corner.column, start);
  }
};

}  // namespace rock
