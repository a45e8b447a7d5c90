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

  using CopyA = SlabCopy<T, A, M, K, threads>;
  using CopyB = SlabCopy<T, B, N, K, threads>;
  using SlabA = typename CopyA::To;
  using SlabB = typename CopyB::To;
  static constexpr u32 stage_bytes = SlabA::bytes + SlabB::bytes;

  // The ring's memory is reused to exchange sums, `batch` of each wave's columns of blocks at a
  // time. `Kernel::shared_memory` asks for the ring, or for one such column if that is more.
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

  ROCK_DEVICE static void run(const Problem& problem) {
    if (problem.layer() >= problem.batch || problem.changes_nothing<T>()) return;
    const Corner corner = problem.corner<M, N>();
    const Inputs<T, A, B> p(problem, problem.layer(), corner);

    WaveTiled tile = {};
    if (p.a.depth > 0) {
      if (CopyA::suits_runs(p.a) && CopyB::suits_runs(p.b)) tile.template multiply<false>(p.a, p.b);
      else tile.template multiply<true>(p.a, p.b);
    }
#pragma unroll 1
    for (int first = 0; first < blocks_n; first += batch) {
      barrier();
      tile.fill_exchange(first);
      barrier();
      problem.with_output<T>(problem.layer(), problem.part(), [&](auto c) {
        drain_exchange(c, {corner.row, corner.column + 16 * first}, problem.mirrored);
      });
    }
  }

  template <bool IsB, class From>
  ROCK_DEVICE static u32 reading_place(const Wave& wave) {
    const Place own = I::template origin<IsB, From::across>(wave.lane);
    return From::place((IsB ? wave.n * WN : wave.m * WM) + own.outer,
                       wave.slice * (K / Slices) + own.other);
  }

  template <bool IsB, class From, int Blocks>
  ROCK_DEVICE static void read(typename I::Fragment (&into)[Blocks], u32 own, int turn) {
#pragma unroll
    for (int i = 0; i < Blocks; ++i)
      I::template read<IsB, From::across>(into[i], [&](u32 outer, u32 depth) {
        return From::beyond(own, 16 * i + outer, turn * I::depth + depth);
      });
  }

  template <bool MayBeNarrow>
  ROCK_DEVICE void multiply(const Input<T, A>& a, const Input<T, B>& b) {
    CopyA copy_a(a);
    CopyB copy_b(b);
    int to_fetch = a.depth / K, steps = to_fetch;
    u32 reading = 0, writing = 0;
    const auto fetch = [&](int turn, int of) {
      copy_a.template fetch<MayBeNarrow>(writing, turn, of, to_fetch > 0);
      copy_b.template fetch<MayBeNarrow>(writing + SlabA::bytes, turn, of, to_fetch > 0);
    };
    const auto finish = [&] {
      copy_a.template finish<MayBeNarrow>(writing, to_fetch > 0);
      copy_b.template finish<MayBeNarrow>(writing + SlabA::bytes, to_fetch > 0);
      close_copies();
      --to_fetch;
    };

    // The odd end of the depth goes first, so that the loop meets whole slabs only. The whole
    // slabs that follow it are already on their way while it is copied.
    const bool has_end = a.depth % K != 0;
    if (has_end) close_copies(), writing = stage_bytes;
#pragma unroll 1
    for (; writing < (Stages - 1) * stage_bytes; writing += stage_bytes) fetch(0, 1), finish();
    if (has_end) {
      CopyA(a.from(0, steps * K)).copy_shallow(0);
      CopyB(b.from(0, steps * K)).copy_shallow(SlabA::bytes);
      ++steps;
    }
    await_copies<Stages - 2>();
    barrier();

    const Wave wave;
    const u32 own_a = reading_place<false, SlabA>(wave), own_b = reading_place<true, SlabB>(wave);
    Fragments fragments[2];
    const auto read_turn = [&](int turn) {
      read<false, SlabA>(fragments[turn % 2].a, reading + own_a, turn);
      read<true, SlabB>(fragments[turn % 2].b, reading + SlabA::bytes + own_b, turn);
    };
    read_turn(0);
#pragma unroll 1
    for (; steps > 0; --steps) {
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
        if (turn < turns - 1) fetch(turn, turns - 1);
        keep_order();
        add(fragments[turn % 2]);
        keep_order();
      }
    }
  }

  ROCK_DEVICE void add(const Fragments& from) {
#pragma unroll
    for (int i = 0; i < blocks_m; ++i)
#pragma unroll
      for (int step = 0; step < blocks_n; ++step) {
        const int j = i % 2 ? blocks_n - 1 - step : step;
        I::add(sums[j][i], from.a[i], from.b[j]);
      }
  }

  ROCK_DEVICE static S* exchange(u32 slice, u32 line, u32 row) {
    return (S*)launch_memory + (slice * lines + line) * pitch + row;
  }

  ROCK_DEVICE void fill_exchange(int first) const {
    const Wave wave;
#pragma unroll
    for (int j = 0; j < blocks_n; ++j) {
      if (j / batch * batch != first) continue;
#pragma unroll
      for (int i = 0; i < blocks_m; ++i)
#pragma unroll
        for (int e = 0; e < I::count; ++e) {
          const Place place = I::place(wave.lane, e);
          const u32 line = (wave.n * batch + j % batch) * 16 + place.other;
          *exchange(wave.slice, line, wave.m * WM + 16 * i + place.outer) = sums[j][i][e];
        }
    }
  }

  // Adds up the slices, and hands neighbouring rows to neighbouring lanes.
  template <class Stored>
  ROCK_DEVICE static void drain_exchange(const Output<Stored>& c, Corner corner, bool mirrored) {
    if (!mirrored && c.allows_quads() && (c.rows % 4 == 0 || c.rows - corner.row >= M))
      drain_by<4>(c, corner, false);
    else
      drain_by<1>(c, corner, mirrored);
  }

  template <int Length, class Stored>
  ROCK_DEVICE static void drain_by(const Output<Stored>& c, Corner corner, bool mirrored) {
#pragma unroll 2
    for (u32 index = thread_id() * Length; index < lines * M; index += threads * Length) {
      const u32 line = index / M, row = index % M;
      Run<S, Length> sum = *(const Run<S, Length>*)exchange(0, line, row);
#pragma unroll
      for (int slice = 1; slice < Slices; ++slice) {
        const Run<S, Length> part = *(const Run<S, Length>*)exchange(slice, line, row);
#pragma unroll
        for (int i = 0; i < Length; ++i) sum.at[i] += part.at[i];
      }
      const int i = corner.row + row;
      const int j = corner.column + line / (batch * 16) * WN + line % (batch * 16);
      if (c.holds(mirrored ? j : i, mirrored ? i : j))
        c.template update<Length>(mirrored ? j : i, mirrored ? i : j, sum.at);
    }
  }
};

}  // namespace rock
