// The kernel for targets with matrix instructions: a workgroup computes one tile of C from a ring
// of slabs in shared memory, and each of its waves a rectangle of 16 by 16 blocks.
#pragma once
#include "problem.h"
#include "slabs.h"

namespace rock {

// A workgroup computes `M` by `N` elements, `K` deep at a step, and each wave `WM` by `WN` of them.
// `Stages` steps are in shared memory or on their way. With several `Slices`, that many teams of
// waves share each step's depth and add their sums at the end, in a fixed order. All sizes but
// `Stages` are powers of two.
template <class T, Along A, Along B, int M, int N, int K, int WM, int WN, int Slices, int Stages>
struct WaveTiled {
  using S = Sum<T>;
  using I = Mma<T>;
  static constexpr int waves_m = M / WM, waves_n = N / WN, blocks_m = WM / 16, blocks_n = WN / 16;
  static constexpr int threads = waves_m * waves_n * Slices * wave_size;
  static constexpr int turns = K / Slices / I::depth;
  static_assert(turns % 2 == 0 && turns > 0, "two sets of fragments take turns");
  // The narrow types multiply a slab so soon that its successor cannot be asked for too early.
  static constexpr int fetching_turns = sizeof(T) < 4 ? 1 : turns - 1;

  // Whether a wave's two blocks of A are its even and its odd rows, and it multiplies B by A. Each lane then
  // has pairs of neighbouring rows, and 16 lanes fill 64 bytes of a column, so they can store without the exchange.
  // A tile of 16 columns may be mirrored, which only the exchange can do.
  static constexpr bool pairs_rows = prefers_row_pairs && sizeof(T) == 2 && blocks_m == 2 && Slices == 1 && N > 16;

  template <Along Contiguous, int Outer>
  using ByRuns = SlabCopy<T, Contiguous, Outer, K, threads, false>;
  template <Along Contiguous, int Outer>
  using ByAny = Either<copies_elements_directly<T>, SlabElements<T, Contiguous, Outer, K, threads>,
                       SlabCopy<T, Contiguous, Outer, K, threads, true>>;
  using SlabA = Slab<T, A, M, K>;
  using SlabB = Slab<T, B, N, K>;
  static constexpr u32 stage_bytes = SlabA::bytes + SlabB::bytes;

  // The ring's memory is reused to exchange sums, `batch` of each wave's columns of blocks at a
  // time. `Method::shared_memory` asks for the ring, or for one such column if that is more.
  static constexpr int pitch = M + 4;
  static constexpr int room = Stages * stage_bytes / (Slices * waves_n * 16 * pitch * sizeof(S));
  static constexpr int batch = lesser(blocks_n, room >= 4 ? 4 : room >= 2 ? 2 : 1);
  static constexpr int lines = waves_n * batch * 16;

  struct Wave {
    u32 lane, m, n, slice;

    ROCK_DEVICE Wave() {
      const u32 thread = thread_id(), wave = thread / wave_size;
      lane = thread % wave_size, m = wave % waves_m, n = wave / waves_m % waves_n;
      slice = Slices > 1 ? wave / (waves_m * waves_n) : 0;
    }
  };

  struct Fragments {
    typename I::Fragment a[blocks_m], b[blocks_n];
  };

  typename I::Sums sums[blocks_n][blocks_m];

  template <class P>
  ROCK_DEVICE static void run(const P& problem) {
    if (problem.layer() >= problem.batch || problem.template changes_nothing<T>()) return;
    const Corner corner = problem.template corner<M, N>();
    const Inputs<T, A, B> p(problem, problem.layer(), corner);

    WaveTiled tile = {};
    if (p.a.depth > 0) {
      const bool is_plain = !is_complex<T> || !(p.a.conjugate || p.b.conjugate);
      if (is_plain && ByRuns<A, M>::suits_runs(p.a, corner.row) && ByRuns<B, N>::suits_runs(p.b, corner.column))
        tile.template multiply<ByRuns<A, M>, ByRuns<B, N>>(p.a, p.b);
      else if constexpr (wide_access_needs_alignment && sizeof(T) < 4)
        tile.multiply_unaligned(p.a, p.b);
      else
        tile.template multiply<ByAny<A, M>, ByAny<B, N>>(p.a, p.b, {p.a.conjugate, p.b.conjugate});
    } else {
      keep_apart();
    }
    if constexpr (pairs_rows) {
      bool is_done = false;
      problem.template with_output<T>(problem.layer(), problem.part(), [&](auto whole) {
        const auto c = whole.from(corner.row, corner.column);
        is_done = c.holds(M - 1, N - 1);
        if (is_done) tile.update_from_registers(c);
      });
      if (is_done) return;
    }
    tile.exchange_sums([&](int left) {
      problem.template with_output<T>(problem.layer(), problem.part(), [&](auto c) {
        drain_exchange(c, {corner.row, corner.column + left}, problem.mirrored);
      });
    });
  }

  // For a tile that lies wholly inside.
  template <class Out>
  ROCK_DEVICE void update_from_registers(const Out& tile) const {
    const Wave wave;
    const Place start = place_of(wave.lane, 0);
    Out c = tile.from(wave.m * WM + start.outer, wave.n * WN + start.other);
    c.columns = WN;
#pragma unroll
    for (int j = 0; j < blocks_n; ++j, c = c.from(0, 16)) {
      Run<S, 2> pairs[I::count];
#pragma unroll
      for (int e = 0; e < I::count; ++e) pairs[e] = {{sums[j][0][e], sums[j][1][e]}};
      c.update_columns(pairs, [](int e) { return place_of(0, e).other; });
    }
  }

  // Puts the sums in the exchange, a round at a time, and calls `drain` with each round's first
  // column.
  template <class Drain>
  ROCK_DEVICE void exchange_sums(Drain drain) const {
#pragma unroll 1
    for (int first = 0; first < blocks_n; first += batch) {
      barrier();
      fill_exchange(first);
      barrier();
      drain(16 * first);
    }
  }

  template <bool IsB, class From>
  ROCK_DEVICE static u32 reading_place(const Wave& wave) {
    const Place own = I::template origin<IsB, From::across>(wave.lane);
    return From::place((IsB ? wave.n * WN : wave.m * WM) + own.outer * (pairs_rows && !IsB ? 2 : 1),
                       wave.slice * (K / Slices) + own.other);
  }

  template <bool IsB, class From, int Blocks>
  ROCK_DEVICE static void read(typename I::Fragment (&into)[Blocks], u32 stage, u32 own, int turn) {
    // Adding the stage last lets the swizzled places stay in registers, of which only RDNA has enough.
    const u32 late = has_spare_registers ? stage : 0;
#pragma unroll
    for (int i = 0; i < Blocks; ++i)
      I::template read<IsB, From::across>(into[i], [&](u32 outer, u32 depth) {
        const u32 line = (pairs_rows && !IsB ? i : 16 * i) + outer;
        return From::beyond(own + (stage - late), line, turn * I::depth + depth) + late + (IsB ? SlabA::bytes : 0);
      });
  }

  // An input need not be a stored matrix, if it has copies of its own. `EndA` and `EndB` are those
  // that can fetch a shallow slab.
  template <class CopyA, class CopyB, class EndA = ByAny<A, M>, class EndB = ByAny<B, N>,
            class InputA, class InputB>
  ROCK_DEVICE void multiply(const InputA& a, const InputB& b, Conjugates are = {}) {
    CopyA copy_a(a);
    CopyB copy_b(b);
    int to_fetch = a.depth / K, steps = to_fetch;
    u32 reading = 0, writing = 0;
    const auto fetch = [&](int turn, int of) {
      copy_a.fetch(writing, turn, of, to_fetch > 0);
      copy_b.fetch(writing + SlabA::bytes, turn, of, to_fetch > 0);
    };
    const auto finish = [&] {
      copy_a.finish(writing, to_fetch > 0);
      copy_b.finish(writing + SlabA::bytes, to_fetch > 0);
      close_copies();
      --to_fetch;
    };

    // The odd end of the depth goes first, so that the loop meets whole slabs only. The whole
    // slabs that follow it are already on their way while it is copied.
    const bool has_end = a.depth % K != 0;
    const auto copy_end = [&] {
      if constexpr (!copies_directly && same<CopyA, ByRuns<A, M>>)
        if (copy_end_by_runs(a, b)) return;
      EndA(a.from(0, steps * K)).copy_shallow(0);
      EndB(b.from(0, steps * K)).copy_shallow(SlabA::bytes);
    };
    if (has_end && !EndA::ends_at_once) copy_end();
    if (has_end) close_copies(), writing = stage_bytes;
#pragma unroll 1
    for (; writing < (Stages - 1) * stage_bytes; writing += stage_bytes) fetch(0, 1), finish();
    if (has_end && EndA::ends_at_once) copy_end();
    steps += has_end;
    await_copies<Stages - 2>();
    if (!copies_directly && prefetch_before_barrier) fetch(0, 1);
    barrier();
    if (!copies_directly && !prefetch_before_barrier) fetch(0, 1);

    const Wave wave;
    const u32 own_a = reading_place<false, SlabA>(wave), own_b = reading_place<true, SlabB>(wave);
    Fragments fragments[2];
    const auto read_turn = [&](int turn) {
      read<false, SlabA>(fragments[turn % 2].a, reading, own_a, turn);
      read<true, SlabB>(fragments[turn % 2].b, reading, own_b, turn);
    };
    read_turn(0);
#pragma unroll 1
    for (int filled = has_end ? a.depth % K : K; steps > 0; --steps, filled = K) {
#pragma unroll
      for (int turn = 0; turn < turns; ++turn) {
        // Changing stages one turn early lets the last sums hide the next slab's first read.
        if (turn == turns - 1) {
          finish();
          await_copies<Stages - 2>();
          barrier();
          writing = reading;
          reading = reading == (Stages - 1) * stage_bytes ? 0 : reading + stage_bytes;
        }
        read_turn((turn + 1) % turns);
        // A slab that passes through registers is fetched as soon as those are free.
        if (copies_directly && turn < fetching_turns) fetch(turn, fetching_turns);
        if (!copies_directly && turn == turns - 1) fetch(0, 1);
        keep_order();
        if (copies_directly || turn == 0 || turn * I::depth < filled) add(fragments[turn % 2], are);
        keep_order();
      }
    }
  }

  // For narrow types whose lines do not start on a run. If they do not start on a word either, they are
  // read by elements. Those take all the registers that a thread can spare, so it multiplies only afterwards.
  ROCK_DEVICE void multiply_unaligned(const Input<T, A>& a, const Input<T, B>& b) {
    using CopyA = ByAny<A, M>;
    using CopyB = ByAny<B, N>;
    constexpr int rounds = (CopyA::pieces + CopyB::pieces + 5) / 6;
    constexpr int of_a = (CopyA::pieces + rounds - 1) / rounds, of_b = (CopyB::pieces + rounds - 1) / rounds;
    if constexpr (!SlabA::turned && !SlabB::turned) {
      using WordsA = SlabElements<T, A, M, K, threads>;
      using WordsB = SlabElements<T, B, N, K, threads>;
      if (WordsA::suits(a) && WordsB::suits(b)) return multiply<WordsA, WordsB, WordsA, WordsB>(a, b);
    }
    CopyA copy_a(a);
    CopyB copy_b(b);
    forget(copy_a.step), forget(copy_b.step);
    u32 stage = 0;
#pragma unroll 1
    for (int left = a.depth; left > 0; left -= K, stage = stage_bytes - stage) {
#pragma unroll 1
      for (int round = 0; round < rounds; ++round) {
        typename CopyA::template Elements<of_a> from_a;
        typename CopyB::template Elements<of_b> from_b;
        copy_a.template read_elements<true>(from_a, round * of_a);
        copy_b.template read_elements<true>(from_b, round * of_b);
        copy_a.put_elements(stage, from_a, round * of_a);
        copy_b.put_elements(stage + SlabA::bytes, from_b, round * of_b);
      }
      copy_a.own = copy_a.own.from(0, K), copy_b.own = copy_b.own.from(0, K);
      barrier();
      const Wave wave;
#pragma unroll
      for (int turn = 0; turn < turns; ++turn) {
        if (turn * I::depth >= left) break;
        Fragments fragments;
        read<false, SlabA>(fragments.a, stage, reading_place<false, SlabA>(wave), turn);
        read<true, SlabB>(fragments.b, stage, reading_place<true, SlabB>(wave), turn);
        add(fragments, {});
      }
    }
  }

  // Fills the first stage with the odd end of the depth, unless that is too short.
  ROCK_DEVICE static bool copy_end_by_runs(const Input<T, A>& a, const Input<T, B>& b) {
    const EndByRuns end(a.depth, K, A == Along::depth || B == Along::depth ? 16 / sizeof(T) : 1);
    if (!end.is_possible()) return false;
    ByRuns<A, M> copy_a(a.from(0, end.start));
    ByRuns<B, N> copy_b(b.from(0, end.start));
    copy_a.fetch_end(end), copy_b.fetch_end(end);
    copy_a.finish_end(0, end), copy_b.finish_end(SlabA::bytes, end);
    return true;
  }

  ROCK_DEVICE void add(const Fragments& from, Conjugates are) {
#pragma unroll
    for (int i = 0; i < blocks_m; ++i)
#pragma unroll
      for (int step = 0; step < blocks_n; ++step) {
        const int j = i % 2 ? blocks_n - 1 - step : step;
        if constexpr (pairs_rows) add_block<T>(sums[j][i], from.b[j], from.a[i], are);
        else add_block<T>(sums[j][i], from.a[i], from.b[j], are);
      }
  }

  ROCK_DEVICE static S* exchange(int slice, int line, int row) {
    return (S*)launch_memory + (slice * lines + line) * pitch + row;
  }

  // The row and the column, within its block or pair of blocks, of one of a lane's sums.
  ROCK_DEVICE static Place place_of(u32 lane, int e) {
    const Place place = I::place(lane, e);
    return pairs_rows ? Place{2 * place.other, place.outer} : place;
  }

  ROCK_DEVICE void fill_exchange(int first) const {
    const Wave wave;
    const Place start = place_of(wave.lane, 0);
    S* own = exchange(wave.slice, wave.n * batch * 16 + start.other, wave.m * WM + start.outer);
#pragma unroll
    for (int j = 0; j < blocks_n; ++j) {
      if (j / batch * batch != first) continue;
#pragma unroll
      for (int i = 0; i < blocks_m; ++i)
#pragma unroll
        for (int e = 0; e < I::count; ++e) {
          const Place place = place_of(0, e);
          own[(j % batch * 16 + place.other) * pitch + (pairs_rows ? i : 16 * i) + place.outer] = sums[j][i][e];
        }
      keep_apart();
    }
  }

  // The column of the tile that a line of the exchange holds, counted from the round's first.
  ROCK_DEVICE static constexpr u32 column_of(u32 line) { return line / (batch * 16) * WN + line % (batch * 16); }

  // Neighbouring rows of a line, with the slices added up.
  template <int Length>
  ROCK_DEVICE static Run<S, Length> total(int line, int row) {
    Run<S, Length> sum = *(const Run<S, Length>*)exchange(0, line, row);
#pragma unroll
    for (int slice = 1; slice < Slices; ++slice) sum += *(const Run<S, Length>*)exchange(slice, line, row);
    return sum;
  }

  // Hands neighbouring rows to neighbouring lanes.
  template <class Out>
  ROCK_DEVICE static void drain_exchange(const Out& c, Corner corner, bool mirrored) {
    constexpr int run = 16 / sizeof(S);
    if (N == 16 && mirrored) {
#pragma unroll 1
      for (u32 index = thread_id(); index < lines * M; index += threads) {
        const int i = corner.row + index % M, j = corner.column + column_of(index / M);
        if (c.holds(j, i)) c.update(j, i, total<1>(index / M, index % M).at);
      }
    } else if (run > 1 && c.allows_quads() && (c.rows % run == 0 || c.rows - corner.row >= M)) {
      drain_by<run>(c.from(corner.row, corner.column));
    } else {
      if constexpr (run == 4 && M >= 64 && threads % M == 0)
        if (c.rows - corner.row >= 32 && c.shares_quads()) return drain_ragged(c.from(corner.row, corner.column));
      drain_by<1>(c.from(corner.row, corner.column));
    }
  }

  // Writes the whole, aligned quads of each column, and then the few rows before and after them.
  template <class Out>
  ROCK_DEVICE static void drain_ragged(const Out& tile) {
    constexpr int along = M / 4, spacing = threads / along, at_once = lesser(lines / spacing, 4);
    const int rows = lesser(M, tile.rows);
    // A thread's columns lie a multiple of 4 apart, so they all have the same `head`.
    const u32 own_line = thread_id() / along, row = thread_id() % along * 4;
    const int head = tile.rows_before_quad(own_line);
#pragma unroll 1
    for (u32 line = own_line; line < lines && int(row) + head + 4 <= rows && tile.holds(0, column_of(line));
         line += at_once * spacing) {
      Quad<S> sums[at_once];
#pragma unroll
      for (int i = 0; i < at_once; ++i) {
        sums[i] = total<4>(int(line) + i * spacing, row);
        if (wide_access_needs_alignment) sums[i] = shifted(sums[i], total<4>(int(line) + i * spacing, int(row) + 4), head);
      }
      tile.from(row + head, column_of(line)).update_columns(sums, [](int i) { return column_of(i * spacing); });
    }
#pragma unroll 1
    for (u32 index = thread_id(); index < 4 * lines; index += threads) {
      const int column = column_of(index / 4), before = tile.rows_before_quad(index / 4);
      const int first = index % 4, last = before + (rows - before) / 4 * 4 + first;
      if (!tile.holds(0, column)) break;
      if (first < before) tile.update(first, column, total<1>(index / 4, first).at);
      if (last < rows) tile.update(last, column, total<1>(index / 4, last).at);
    }
  }

  // The quad that starts `by` elements into `first`.
  ROCK_DEVICE static Quad<S> shifted(const Quad<S>& first, const Quad<S>& second, int by) {
    S all[8];
#pragma unroll
    for (int i = 0; i < 4; ++i) all[i] = first.at[i], all[4 + i] = second.at[i];
#pragma unroll
    for (int step = 2; step > 0; --step)
#pragma unroll
      for (int i = 0; i < 3 + step; ++i) all[i] = by & step ? all[i + step] : all[i];
    return {{all[0], all[1], all[2], all[3]}};
  }

  // A thread keeps to its rows, and takes several columns together.
  template <int Length, class Out>
  ROCK_DEVICE static void drain_by(const Out& tile) {
    constexpr int along = M / Length, spacing = threads / along;
    constexpr int each = (lines + spacing - 1) / spacing, at_once = lesser(each, Length * sizeof(S) > 4 ? 4 : 8);
    static_assert(spacing * along == threads, "threads must cover a line");
    const u32 row = thread_id() % along * Length;
#pragma unroll 1
    for (u32 line = thread_id() / along; line < lines && tile.holds(row, column_of(line));
         line += at_once * spacing) {
      Run<S, Length> sums[at_once];
#pragma unroll
      for (int i = 0; i < at_once; ++i) sums[i] = total<Length>(int(line) + i * spacing, row);
      tile.from(row, column_of(line)).update_columns(sums, [](int i) { return column_of(i * spacing); });
    }
  }
};

}  // namespace rock
