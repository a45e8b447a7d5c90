// The kernels for products that memory bounds. Too little is reused for shared memory to pay, so
// each thread reads its operands straight from global memory.
#pragma once
#include "problem.h"
#include "tiles.h"

namespace rock {

// An `Outer` by `Depth` piece of A or B in one thread's registers: 4 deep and read by quads, or
// 1 deep and read by elements. Past the outer edge it repeats data from inside the matrix; those
// sums are never stored.
template <class T, Along Contiguous, int Outer, int Depth>
struct Block {
  static constexpr bool by_outer = Contiguous == Along::outer;
  Fragment<T, Outer> depths[Depth];

  ROCK_DEVICE static bool suits_quads(const Input<T, Contiguous>& input) {
    return (!by_outer || Outer % 4 == 0) && input.allows_quads_within(Outer);
  }

  ROCK_DEVICE void fetch(const Input<T, Contiguous>& input, int depth) {
    if constexpr (Depth == 1) {
#pragma unroll
      for (int o = 0; o < Outer; ++o)
        depths[0].at[o] = *input.address(lesser(o, input.outer - 1), depth);
    } else if constexpr (by_outer) {
#pragma unroll
      for (int d = 0; d < 4; ++d)
#pragma unroll
        for (int o = 0; o + 4 <= Outer; o += 4) {
          const int inside = o == 0 ? 0 : lesser(o, input.outer - 4);
          const auto quad = *(const GlobalQuad<T>*)input.address(inside, depth + d);
#pragma unroll
          for (int i = 0; i < 4; ++i) depths[d].at[o + i] = quad.at[i];
        }
    } else {
#pragma unroll
      for (int o = 0; o < Outer; ++o) {
        const auto quad = *(const GlobalQuad<T>*)input.address(lesser(o, input.outer - 1), depth);
#pragma unroll
        for (int d = 0; d < 4; ++d) depths[d].at[o] = quad.at[d];
      }
    }
  }
};

// Multiplies the blocks at `depth` and at every `Spacing` after it, `Ahead` of them in flight at a
// time, up to `end`.
template <int Depth, int Spacing, int Ahead, class T, Along A, Along B, int TM, int TN>
ROCK_DEVICE void add_blocks(Sums<T, TM, TN>& sums, const Input<T, A>& a, const Input<T, B>& b,
                           u32 depth, u32 end) {
#pragma unroll 1
  for (; depth + (Ahead - 1) * Spacing < end; depth += Ahead * Spacing) {
    Block<T, A, TM, Depth> block_a[Ahead];
    Block<T, B, TN, Depth> block_b[Ahead];
#pragma unroll
    for (int i = 0; i < Ahead; ++i) {
      block_a[i].fetch(a, depth + i * Spacing);
      block_b[i].fetch(b, depth + i * Spacing);
    }
    keep_order();
#pragma unroll
    for (int i = 0; i < Ahead; ++i)
#pragma unroll
      for (int d = 0; d < Depth; ++d) sums.add(block_a[i].depths[d], block_b[i].depths[d]);
  }
  if constexpr (Ahead > 1) add_blocks<Depth, Spacing, 1>(sums, a, b, depth, end);
}

// Adds one of `Shares` interleaved shares of the depth, by quads as far as they reach.
template <int Shares, int Ahead, class T, Along A, Along B, int TM, int TN>
ROCK_DEVICE void add_share(Sums<T, TM, TN>& sums, const Input<T, A>& a, const Input<T, B>& b,
                           int share) {
  const bool quads = Block<T, A, TM, 4>::suits_quads(a) && Block<T, B, TN, 4>::suits_quads(b);
  const int reach = quads ? a.depth / 4 * 4 : 0;
  if (quads) add_blocks<4, 4 * Shares, Ahead>(sums, a, b, 4 * share, reach);
  add_blocks<1, Shares, 2 * Ahead>(sums, a, b, u32(reach) + share, a.depth);
}

// Many small products to a workgroup. A tile is one thread's 4 by 4, and the workgroup takes as
// many whole products as it has threads for. A long, narrow product spreads over the grid's x.
template <class T, Along A, Along B, int Ahead, int Threads>
struct Packed {
  ROCK_DEVICE static void run(const Problem<T>& problem) {
    const u32 team = problem.tiles_m * problem.tiles_n, teams = team < Threads ? Threads / team : 1;
    const u32 thread = group_x() * Threads + thread_id();
    const u32 own_team = thread / team, tile = thread % team;
    const u32 index = problem.layer() * teams + own_team;
    if (own_team >= teams || index >= problem.batch) return;
    const Corner corner = {int(tile % problem.tiles_m * 4), int(tile / problem.tiles_m * 4)};
    const Product<T, A, B> p(problem, index, corner);
    if (p.changes_nothing()) return;

    Sums<T, 4, 4> sums;
    add_share<1, Ahead>(sums, p.a, p.b, 0);
    if (p.c.holds(3, 3) && allows_quads(p.c.origin, p.c.ld))
      return sums.template update_quads<0>(p.c, 0);
#pragma unroll
    for (int j = 0; j < 4; ++j)
#pragma unroll
      for (int i = 0; i < 4; ++i)
        if (p.c.holds(i, j)) p.c.update(p.c.address(i, j), sums.at[j][i]);
  }
};

// A times a few columns. A workgroup computes `M` by `N` elements, each thread `TM` rows of them
// over its own share of the depth, and the shares are added at the end in a fixed order.
template <class T, Along A, Along B, int M, int N, int TM, int Ahead, int Threads>
struct Streaming {
  static constexpr int lanes_m = M / TM, shares = Threads / lanes_m;
  // Shares are added in two rounds: `adders` threads to an element, then one.
  static constexpr int elements = M * N;
  static constexpr int adders = elements >= Threads ? 1 : Threads / elements;
  static_assert(shares % adders == 0 && elements * adders % Threads == 0, "threads must divide it");

  ROCK_DEVICE static void run(const Problem<T>& problem) {
    ROCK_SHARED T exchange[shares][elements + 1];
    if (problem.layer() >= problem.batch) return;
    const Corner corner = tile_corner<M, N>(problem);
    const Product<T, A, B> p(problem, problem.layer(), corner);
    if (p.changes_nothing()) return;

    const int top = thread_id() % lanes_m * TM, share = thread_id() / lanes_m;
    Sums<T, TM, N> sums;
    if (top < p.a.outer) add_share<shares, Ahead>(sums, p.a.from(top, 0), p.b, share);
#pragma unroll
    for (int j = 0; j < N; ++j)
#pragma unroll
      for (int i = 0; i < TM; ++i) exchange[share][j * M + top + i] = sums.at[j][i];
    barrier();

    if constexpr (adders > 1) {
      const u32 element = thread_id() % elements, first = thread_id() / elements;
      T sum = exchange[first][element];
#pragma unroll 8
      for (int s = adders; s < shares; s += adders) sum += exchange[first + s][element];
      exchange[first][element] = sum;
      barrier();
    }
    for (u32 element = thread_id(); element < elements; element += Threads) {
      T sum = exchange[0][element];
#pragma unroll 8
      for (int s = 1; s < (adders > 1 ? adders : shares); ++s) sum += exchange[s][element];
      const int row = element % M, column = element / M;
      if (!p.c.holds(row, column)) continue;
      const Output<T> whole = p.c.from(-corner.row, -corner.column);
      const int i = corner.row + row, j = corner.column + column;
      p.c.update(problem.mirrored ? whole.address(j, i) : whole.address(i, j), sum);
    }
  }
};

}  // namespace rock
