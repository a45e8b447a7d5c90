// The kernel for a shallow depth, and for batches of small matrices, where a wide access needs no
// alignment. Starting up and writing C are then most of the work, so it does little else: it has no
// barrier, its offsets have 32 bits, and few lanes are idle whatever the sizes.
//
// C's rows are cut in bands, which the grid's x counts. Within a band, threads are numbered down the
// rows, then along the columns, and then through the batch.
#pragma once
#include "problem.h"
#include "tiles.h"

namespace rock {

// A thread computes `TM` by `TN` neighbouring elements, so C must have that many. It reads its
// operands straight from global memory, `Depth` deep at a time, and multiplies words of `Pack`.
template <class T, Along A, Along B, int TM, int TN, int Depth, int Pack, int Threads>
struct Flat {
  using S = Sum<T>;

  // A thread's rows or columns. The first thread's overlap the second's, so that the last one's end
  // at the edge; it stores only `count` of them.
  template <int Length>
  struct Share {
    u32 start, count;

    ROCK_DEVICE Share(u32 index, u32 all) {
      const u32 overlap = -all % Length;
      start = index ? index * Length - overlap : 0, count = index ? Length : Length - overlap;
    }
  };

  // Its `Count` rows of A or columns of B.
  template <Along Contiguous, int Count>
  struct Lines {
    static constexpr bool by_outer = Contiguous == Along::outer;
    const T* origin;
    // In bytes. `next` is the offset of what is to be fetched.
    u32 ld, next;

    template <int Length>
    using Held = Run<T, by_outer ? Count : Length>[by_outer ? Length : Count];

    ROCK_DEVICE Lines(const Matrices& all, u32 matrix, u32 first)
        : origin((const T*)all.address), ld(all.ld * sizeof(T)),
          next(matrix * u32(all.stride * sizeof(T)) + first * (by_outer ? u32(sizeof(T)) : ld)) {}

    template <int Length>
    ROCK_DEVICE void fetch(Held<Length>& into) {
      u32 at = next;
#pragma unroll
      for (auto& run : into) {
        compute_now(at);
        run = load<by_outer ? Count : Length>(bytes_after(origin, at));
        at += ld;
      }
      next = by_outer ? at : next + Length * u32(sizeof(T));
    }

    template <int Length, int InWord>
    ROCK_DEVICE static Fragment<Word<T, InWord>, Count> words(const Held<Length>& held, int depth) {
      Fragment<Word<T, InWord>, Count> line;
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        if constexpr (InWord == 1) line.at[i] = widen(by_outer ? held[depth].get(i) : held[i].get(depth));
        else if constexpr (by_outer) line.at[i] = halves(held[depth].at[i / 2], held[depth + 1].at[i / 2], i % 2);
        else line.at[i] = held[i].at[depth / 2];
      }
      return line;
    }
  };

  Lines<A, TM> a;
  Lines<B, TN> b;
  Sums<T, 1, TM, TN> sums;

  template <class P>
  ROCK_DEVICE static void run(const P& problem) {
    static_assert(!is_complex<T> && (Pack == 1 || same<T, F16>), "it neither conjugates nor packs bytes");
    u32 matrix = (group_y() + group_z() * problem.grid_y) * Threads + thread_id();
    const u32 down = problem.band.take(matrix) + group_x() * problem.band.value;
    const u32 along = problem.columns.take(matrix);
    if (matrix >= problem.batch || down >= problem.tiles_m || problem.template changes_nothing<T>()) return;
    const Share<TM> rows(down, problem.m);
    const Share<TN> columns(along, problem.n);

    Flat tile = {{problem.a, matrix, rows.start}, {problem.b, matrix, columns.start}, {}};
    tile.template add<Depth>(problem.template reads_inputs<T>() ? problem.k : 0);
    problem.template with_output<T>(0, 0, [&](auto c) {
      const auto offset = [&](const Matrices& all) {
        return (matrix * u32(all.stride) + columns.start * u32(all.ld) + rows.start) * u32(sizeof(*c.d));
      };
      if (c.reads()) c.c = bytes_after(c.c, offset(problem.c));
      c.d = bytes_after(c.d, offset(problem.d));
      c.rows = rows.count, c.columns = columns.count, c.epilogue = c.epilogue.from(rows.start);
      tile.update(c);
    });
  }

  // Takes steps of `Length`, and the rest in ever shorter ones.
  template <int Length>
  ROCK_DEVICE void add(u32 depth) {
    constexpr int pack = lesser(Pack, Length);
#pragma unroll 1
    while (depth >= Length) {
      typename Lines<A, TM>::template Held<Length> of_a;
      typename Lines<B, TN>::template Held<Length> of_b;
      a.template fetch<Length>(of_a), b.template fetch<Length>(of_b);
      keep_order();
#pragma unroll
      for (int d = 0; d < Length; d += pack) {
        const auto from_a = a.template words<Length, pack>(of_a, d);
        const auto from_b = b.template words<Length, pack>(of_b, d);
        if constexpr (pack == 1) sums.add(from_a, from_b);
        else add_pairs(from_a, from_b);
      }
      depth -= Length;
      if (Length < Depth) break;
    }
    if constexpr (Length > 1) add<Length / 2>(depth);
  }

  ROCK_DEVICE void add_pairs(const Fragment<u32, TM>& from_a, const Fragment<u32, TN>& from_b) {
#pragma unroll
    for (int e = 0; e < TN * TM; ++e) Dot<T, 2>::add(sums.at[e / TM][e % TM], from_a.at[e % TM], from_b.at[e / TM]);
  }

  template <class Out>
  ROCK_DEVICE void update(const Out& c) const {
    Run<S, TM> results[TN];
#pragma unroll
    for (int e = 0; e < TN * TM; ++e) results[e / TM].at[e % TM] = sums.at[e / TM][e % TM];
    c.update_inside(results, [](int j) { return j; });
  }
};

}  // namespace rock
