// The kernel for a shallow depth, where starting up and writing C are most of the work. It is short,
// and has no barrier. It asks for no alignment: neighbouring lanes write neighbouring elements.
#pragma once
#include "problem.h"
#include "tiles.h"

namespace rock {

// A workgroup computes `M` by `N` elements, and each thread `TM` by `TN` of them, evenly spread.
// Threads read their operands straight from global memory, `Depth` deep at a time.
template <class T, Along A, Along B, int M, int N, int Depth, int TM, int TN>
struct Shallow {
  using S = Sum<T>;
  static constexpr int lanes_m = M / TM, lanes_n = N / TN;

  // A thread's rows of A or columns of B. Past the edge it repeats the last; those sums are never stored.
  template <Along Contiguous, int Count, int Spacing>
  struct Lines {
    static constexpr bool by_outer = Contiguous == Along::outer;
    Input<T, Contiguous> input;
    // Along the outer axis, bytes from the input's origin: AMD's loads add those to a shared address.
    Either<by_outer, u32, const T*> own[Count];

    ROCK_DEVICE Lines(const Input<T, Contiguous>& input, u32 first) : input(input) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        const u32 line = lesser<u32>(first + i * Spacing, input.outer - 1);
        if constexpr (by_outer) own[i] = line * sizeof(T);
        else own[i] = input.address(line, 0);
      }
    }

    template <int Length>
    ROCK_DEVICE void fetch(T (&into)[Length][Count], u32 depth) {
      const T* line = input.address(0, depth);
#pragma unroll
      for (int d = 0; d < Length; ++d, line += input.ld)
#pragma unroll
        for (int i = 0; i < Count; ++i) {
          if constexpr (by_outer) compute_now(own[i]), into[d][i] = *(const T*)((const char*)line + own[i]);
          else into[d][i] = (own[i] + depth)[d];
        }
    }

    ROCK_DEVICE Fragment<S, Count> factors(const T (&held)[Count]) const {
      Fragment<S, Count> line;
#pragma unroll
      for (int i = 0; i < Count; ++i) line.at[i] = factor(held[i], input.conjugate);
      return line;
    }
  };

  Lines<A, TM, lanes_m> a;
  Lines<B, TN, lanes_n> b;
  Sums<T, 1, TM, TN> sums;

  template <class P>
  ROCK_DEVICE static void run(const P& problem) {
    if (problem.layer() >= problem.batch || problem.template changes_nothing<T>()) return;
    const Corner corner = problem.template corner<M, N>();
    const Inputs<T, A, B> p(problem, problem.layer(), corner);
    const u32 thread = thread_id(), row = thread % lanes_m, column = thread / lanes_m;
    if (int(row) >= p.a.outer || int(column) >= p.b.outer) return;

    Shallow tile = {{p.a, row}, {p.b, column}, {}};
    tile.template add<Depth>(0, p.a.depth);
    problem.template with_output<T>(problem.layer(), problem.part(), [&](auto c) {
      tile.update(c.from(corner.row, corner.column), row, column);
    });
  }

  // Takes steps of `Length`, and the rest in ever shorter ones.
  template <int Length>
  ROCK_DEVICE void add(u32 done, u32 depth) {
#pragma unroll 1
    while (done + Length <= depth) {
      T of_a[Length][TM], of_b[Length][TN];
      a.fetch(of_a, done), b.fetch(of_b, done);
      keep_order();
#pragma unroll
      for (int d = 0; d < Length; ++d) sums.add(a.factors(of_a[d]), b.factors(of_b[d]));
      done += Length;
      if (Length < Depth) break;
      // Otherwise clang carries an address round the loop for each line, and is long setting them up.
      forget_uniform(done);
    }
    if constexpr (Length > 1) add<Length / 2>(done, depth);
  }

  template <class Out>
  ROCK_DEVICE void update(const Out& tile, int row, int column) const {
    const Out c = tile.from(row, column);
    if (TM * TN > 4 && tile.holds(M - 1, N - 1)) update_where(c, [](int, int) { return true; });
    else update_where(c, [&](int i, int j) { return c.holds(i, j); });
  }

  template <class Out, class Holds>
  ROCK_DEVICE void update_where(const Out& c, Holds holds) const {
    Run<S, 1> results[TN * TM];
    const auto row = [](int e) { return e % TM * lanes_m; };
    const auto column = [](int e) { return e / TM * lanes_n; };
#pragma unroll
    for (int e = 0; e < TN * TM; ++e) results[e] = c.template scaled<1>(&sums.at[e / TM][e % TM]);
    // Past the edge a thread reads its first row or column again, so that no read waits for another.
    if (c.reads()) {
#pragma unroll
      for (int e = 0; e < TN * TM; ++e)
        c.add_old(results[e], holds(row(e), 0) ? row(e) : 0, holds(0, column(e)) ? column(e) : 0);
    }
#pragma unroll
    for (int e = 0; e < TN * TM; ++e)
      if (e == 0 || holds(row(e), column(e))) c.write(results[e], row(e), column(e));
  }
};

}  // namespace rock
