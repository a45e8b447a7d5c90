// The kernels for products that memory bounds. Too little is reused for shared memory to pay, so
// each thread reads its operands straight from global memory.
#pragma once
#include "problem.h"
#include "tiles.h"

namespace rock {

// An `Outer` by `Depth` piece of A or B in one thread's registers: several deep and read by runs,
// or 1 deep and read by elements. Past the outer edge it repeats data from inside the matrix; those
// sums are never stored.
template <class T, Along Contiguous, int Outer, int Depth>
struct Block {
  static constexpr bool by_outer = Contiguous == Along::outer;
  static constexpr int length = by_outer && Outer < Depth ? Outer : Depth;
  Run<T, length> runs[by_outer ? Depth : Outer][by_outer ? Outer / length : 1];

  ROCK_DEVICE static bool suits(const Input<T, Contiguous>& input) {
    return length == 1 || input.template allows_runs_within<length>(Outer);
  }

  ROCK_DEVICE void fetch(const Input<T, Contiguous>& input) {
    if constexpr (by_outer) {
      const T* line = input.origin;
#pragma unroll
      for (int d = 0; d < Depth; ++d, line += input.ld)
#pragma unroll
        for (int o = 0; o < Outer; o += length) {
          const int inside = o == 0 ? 0 : lesser(o, input.outer - length);
          runs[d][o / length] = load<length>(line + inside);
        }
    } else {
#pragma unroll
      for (int o = 0; o < Outer; ++o)
        runs[o][0] = load<length>(input.address(lesser(o, input.outer - 1), 0));
    }
  }

  ROCK_DEVICE Fragment<Sum<T>, Outer> line(int d, bool conjugate) const {
    Fragment<Sum<T>, Outer> line;
#pragma unroll
    for (int o = 0; o < Outer; ++o) {
      if constexpr (by_outer) line.at[o] = factor(runs[d][o / length].get(o % length), conjugate);
      else line.at[o] = factor(runs[o][0].get(d), conjugate);
    }
    return line;
  }
};

template <class T, Along A, Along B, int TM, int TN, int Depth>
ROCK_DEVICE void add_product(Sums<T, 1, TM, TN>& sums, const Block<T, A, TM, Depth>& a,
                             const Block<T, B, TN, Depth>& b, bool conjugate_a, bool conjugate_b) {
  if constexpr (same<T, I8> && has_dot_of_bytes && Depth > 1 && A == Along::depth && B == A) {
#pragma unroll
    for (int word = 0; word < Depth / 4; ++word)
#pragma unroll
      for (int j = 0; j < TN; ++j)
#pragma unroll
        for (int i = 0; i < TM; ++i)
          Dot<T, 4>::add(sums.at[j][i], a.runs[i][0].at[word], b.runs[j][0].at[word]);
  } else {
#pragma unroll
    for (int d = 0; d < Depth; ++d) sums.add(a.line(d, conjugate_a), b.line(d, conjugate_b));
  }
}

// Multiplies the blocks at `depth` and at every `Spacing` after it, `Ahead` of them in flight at a
// time, up to `end`.
template <int Depth, int Spacing, int Ahead, class T, Along A, Along B, int TM, int TN>
ROCK_DEVICE void add_blocks(Sums<T, 1, TM, TN>& sums, const Input<T, A>& a, const Input<T, B>& b,
                           u32 depth, u32 end) {
#pragma unroll 1
  for (; depth + (Ahead - 1) * Spacing < end; depth += Ahead * Spacing) {
    Block<T, A, TM, Depth> block_a[Ahead];
    Block<T, B, TN, Depth> block_b[Ahead];
    Input<T, A> rest_a = a.from(0, depth);
    Input<T, B> rest_b = b.from(0, depth);
#pragma unroll
    for (int i = 0; i < Ahead; ++i) {
      block_a[i].fetch(rest_a), block_b[i].fetch(rest_b);
      rest_a = rest_a.from(0, Spacing), rest_b = rest_b.from(0, Spacing);
    }
    keep_order();
#pragma unroll
    for (int i = 0; i < Ahead; ++i)
      add_product(sums, block_a[i], block_b[i], a.conjugate, b.conjugate);
  }
  if constexpr (Ahead > 1) add_blocks<Depth, Spacing, 1>(sums, a, b, depth, end);
}

// Adds one of `Shares` interleaved shares of the depth, by blocks of `Depth` as far as they reach.
template <int Depth, int Shares, int Ahead, class T, Along A, Along B, int TM, int TN>
ROCK_DEVICE void add_share(Sums<T, 1, TM, TN>& sums, const Input<T, A>& a, const Input<T, B>& b,
                           int share) {
  const bool runs = Block<T, A, TM, Depth>::suits(a) && Block<T, B, TN, Depth>::suits(b);
  const u32 reach = runs ? u32(a.depth) / Depth * Depth : 0;
  if (runs) add_blocks<Depth, Depth * Shares, Ahead>(sums, a, b, Depth * share, reach);
  add_blocks<1, Shares, 2 * Ahead>(sums, a, b, reach + share, a.depth);
}

// Many small products to a workgroup. A tile is one thread's 4 by 4, and the workgroup takes as
// many whole products as it has threads for. A long, narrow product spreads over the grid's x.
template <class T, Along A, Along B, int Ahead, int Threads>
struct Packed {
  template <class P>
  ROCK_DEVICE static void run(const P& problem) {
    const u32 team = problem.tiles_m * problem.tiles_n, teams = team < Threads ? Threads / team : 1;
    const u32 thread = group_x() * Threads + thread_id();
    const u32 own_team = thread / team, tile = thread % team;
    const u32 index = problem.layer() * teams + own_team;
    if (own_team >= teams || index >= problem.batch || problem.template changes_nothing<T>()) return;
    const Corner corner = {int(tile % problem.tiles_m * 4), int(tile / problem.tiles_m * 4)};
    const Inputs<T, A, B> p(problem, index, corner);

    Sums<T, 1, 4, 4> sums;
    add_share<4, 1, Ahead>(sums, p.a, p.b, 0);
    problem.template with_output<T>(index, 0, [&](auto whole) {
      const auto c = whole.from(corner.row, corner.column);
      if (c.holds(3, 3) && c.allows_quads()) return sums.template update_quads<0>(c, 0);
#pragma unroll
      for (int j = 0; j < 4; ++j)
#pragma unroll
        for (int i = 0; i < 4; ++i)
          if (c.holds(i, j)) c.update(i, j, &sums.at[j][i]);
    });
  }
};

// A times a few columns. A workgroup computes `M` by `N` elements, each thread `TM` rows of them
// over its own share of the depth, and the shares are added at the end in a fixed order.
template <class T, Along A, Along B, int M, int N, int TM, int Ahead, int Threads>
struct Streaming {
  using S = Sum<T>;
  static constexpr int block_depth = sizeof(T) < 4 ? 8 : 4;
  static constexpr int lanes_m = M / TM, shares = Threads / lanes_m;
  // Shares are added in two rounds: `adders` threads to an element, then one.
  static constexpr int elements = M * N;
  static constexpr int adders = elements >= Threads ? 1 : Threads / elements;
  static_assert(shares % adders == 0 && elements * adders % Threads == 0, "threads must divide it");

  template <class P>
  ROCK_DEVICE static void run(const P& problem) {
    ROCK_SHARED S exchange[shares][elements + 1];
    if (problem.layer() >= problem.batch || problem.template changes_nothing<T>()) return;
    const Corner corner = problem.template corner<M, N>();
    const Inputs<T, A, B> p(problem, problem.layer(), corner);

    const int top = thread_id() % lanes_m * TM, share = thread_id() / lanes_m;
    Sums<T, 1, TM, N> sums;
    if (top < p.a.outer) add_share<block_depth, shares, Ahead>(sums, p.a.from(top, 0), p.b, share);
#pragma unroll
    for (int j = 0; j < N; ++j)
#pragma unroll
      for (int i = 0; i < TM; ++i) exchange[share][j * M + top + i] = sums.at[j][i];
    barrier();

    if constexpr (adders > 1) {
      const u32 element = thread_id() % elements, first = thread_id() / elements;
      S sum = exchange[first][element];
#pragma unroll 8
      for (int s = adders; s < shares; s += adders) sum += exchange[first + s][element];
      exchange[first][element] = sum;
      barrier();
    }
    for (u32 element = thread_id(); element < elements; element += Threads) {
      S sum = exchange[0][element];
#pragma unroll 8
      for (int s = 1; s < (adders > 1 ? adders : shares); ++s) sum += exchange[s][element];
      const int i = corner.row + element % M, j = corner.column + element / M;
      if (i >= problem.m || j >= problem.n) continue;
      problem.template with_output<T>(problem.layer(), problem.part(), [&](auto c) {
        c.update(problem.mirrored ? j : i, problem.mirrored ? i : j, &sum);
      });
    }
  }
};

}  // namespace rock
