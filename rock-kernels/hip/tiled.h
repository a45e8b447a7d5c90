// The kernel for products that arithmetic bounds: a workgroup computes one tile of C from panels
// of A and B that pass through shared memory, double-buffered there and again in registers.
#pragma once
#include "problem.h"
#include "tiles.h"

namespace rock {

// A workgroup computes `M` by `N` elements, `Depth` deep at a step, and each thread `TM` by `TN`
// of them. With several `Slices`, that many teams of threads share each step's depth and add their
// sums at the end, in a fixed order: a small tile then still occupies a whole compute unit. Panels
// hold words of `Pack` elements, for the target's dot product, and are `K` words deep.
template <class T, Along A, Along B, int M, int N, int Depth, int TM, int TN, int Slices,
          int Pack = 1>
struct Tiled {
  using S = Sum<T>;
  using W = Word<T, Pack>;
  static constexpr int K = Depth / Pack;
  static constexpr int lanes_m = M / TM, lanes_n = N / TN;
  static constexpr int team = lanes_m * lanes_n, threads = team * Slices;
  static constexpr int slice_depth = K / Slices;
  static constexpr bool is_4_by_4 = Slices == 1 && TM == 4 && TN == 4;
  static_assert(lanes_m % 8 == 0 && lanes_n % 4 == 0, "lanes are laid out 8 by 4");
  static_assert(slice_depth == 4 || slice_depth % 8 == 0, "see Panel::line");

  using PanelA = Panel<W, M, K>;
  using PanelB = Panel<W, N, K>;
  using QuadsA = QuadCopy<T, Pack, A, M, K, threads>;
  using QuadsB = QuadCopy<T, Pack, B, N, K, threads>;
  using ElementsA = ElementCopy<T, Pack, A, M, K, threads>;
  using ElementsB = ElementCopy<T, Pack, B, N, K, threads>;
  // For when either input does not suit quads. Where alignment is no matter, one along the depth does.
  using AnyA = Either<A == Along::depth && !wide_access_needs_alignment, QuadsA, ElementsA>;
  using AnyB = Either<B == Along::depth && !wide_access_needs_alignment, QuadsB, ElementsB>;

  struct Stage {
    PanelA a;
    PanelB b;
  };

  // The panels' memory is reused to exchange sums, `batch` of each thread's columns at a time.
  static constexpr int room = 2 * sizeof(Stage) / (Slices * lanes_n * M * sizeof(S));
  static constexpr int batch = room >= 4 ? 4 : room >= 2 ? 2 : 1;

  union Shared {
    Stage stages[2];
    S exchange[Slices][batch * lanes_n][M];

    // Odd lines have their banks swapped by halves, so that two lines can be written at once.
    ROCK_DEVICE S& sum(int slice, u32 line, u32 row) {
      return exchange[slice][line][row ^ line % 2 * 16];
    }

    ROCK_DEVICE W* at(u32 bytes) { return (W*)((char*)this + bytes); }
  };

  // Each 32 lanes cover 8 by 4 quads. Lanes that differ in bit 0 read the same quad of A, and in
  // bit 1 the same of B, which is the pattern that shared memory broadcasts fastest.
  struct Lane {
    int slice, m, n;

    ROCK_DEVICE Lane() {
      const u32 thread = thread_id(), id = Slices > 1 ? thread % team : thread;
      slice = Slices > 1 ? thread / team : 0;
      m = id / 32 % (lanes_m / 8) * 8 + id / 2 % 8;
      n = id / 32 / (lanes_m / 8) * 4 + id / 16 % 2 * 2 + id % 2;
    }
  };

  Shared& shared;
  Sums<T, Pack, TM, TN> sums;

  template <class P>
  ROCK_DEVICE static void run(const P& problem) {
    ROCK_SHARED Shared memory;
    if (problem.layer() >= problem.batch || problem.template changes_nothing<T>()) return;
    const Corner corner = problem.template corner<M, N>();
    const Inputs<T, A, B> p(problem, problem.layer(), corner);

    Tiled tile = {memory, {}};
    tile.multiply_matrices(p.a, p.b);
    problem.template with_output<T>(problem.layer(), problem.part(), [&](auto whole) {
      const auto c = whole.from(corner.row, corner.column);
      if (Slices == 1 && c.holds(M - 1, N - 1) && c.allows_quads()) tile.update_from_registers(c);
      else if (is_4_by_4 && c.allows_quads()) tile.update_inside(c);
      else tile.update_through_exchange(c);
    });
  }

  struct Fragments {
    Fragment<W, TM> a;
    Fragment<W, TN> b;
  };

  // A thread's own places in the two panels of a stage, in bytes from the start of shared memory.
  // Pointers would be carried round the loop in twice as many registers.
  struct Places {
    u32 a, b;

    ROCK_DEVICE Places(int in_a, int in_b)
        : a(in_a * sizeof(W)), b(sizeof(PanelA) + in_b * sizeof(W)) {}

    ROCK_DEVICE void move(u32 bytes) { a += bytes, b += bytes; }
  };

  template <class CopyA, class CopyB>
  struct Copies {
    CopyA a;
    CopyB b;

    ROCK_DEVICE static Places places() { return {CopyA::S::own(), CopyB::S::own()}; }

    ROCK_DEVICE void fetch_if(bool any_left) {
      if (any_left) a.fetch(), b.fetch();
      a.advance(), b.advance();
    }

    // Waits until the panels just stored are whole, and starts fetching the next.
    ROCK_DEVICE void publish_and_fetch_if(bool any_left) {
      if (!prefetch_before_barrier) barrier();
      fetch_if(any_left);
      if (prefetch_before_barrier) barrier();
    }

    ROCK_DEVICE void store(Shared& shared, Places to, Least<T>& seen) const {
      a.store(shared.at(to.a), seen), b.store(shared.at(to.b), seen);
    }
  };

  ROCK_DEVICE void read(Fragments& into, Places from, int depth) const {
    into.a.template read<4 * lanes_m>(shared.at(from.a) + PanelA::line(depth));
    into.b.template read<4 * lanes_n>(shared.at(from.b) + PanelB::line(depth));
  }

  // The two loops share the code that comes before and after them.
  ROCK_DEVICE void multiply_matrices(const Input<T, A>& a, const Input<T, B>& b) {
    Least<T> seen;
    // `add_products` needs a panel even for an empty product, and gets one of zeros.
    const bool has_end = a.depth == 0 || a.depth % Depth != 0;
    const bool by_quads = QuadsA::suits(a) && QuadsB::suits(b);
    int filled = u32(a.depth) % Depth;
    if (has_end) {
      const EndByRuns end(a.depth, Depth, A == Along::depth || B == Along::depth ? 4 * Pack : 1);
      if (!wide_access_needs_alignment && by_quads && end.is_possible()) copy_end(a, b, end, seen), filled = end.length;
      else copy_shallow<ElementsA, ElementsB>(a, b, u32(a.depth) / Depth * Depth, seen);
    }
    // With more sums, the end's loop leaves the main loop worse registers, which costs it up to 4%.
    if constexpr (skips_padding && TM * TN <= 32) {
      if (by_quads) add_end_then_panels<QuadsA, QuadsB>(a, b, seen, filled);
      else add_end_then_panels<AnyA, AnyB>(a, b, seen, filled);
    } else {
      if (by_quads) add_products<QuadsA, QuadsB>(a, b, seen, has_end, [] {});
      else add_products<AnyA, AnyB>(a, b, seen, has_end, [] {});
    }
    repeat_if_flushed<ElementsA, ElementsB>(a, b, seen);
  }

  // For inputs that are not stored matrices, and have copies of their own. `EndA` and `EndB` are those
  // that can fetch a shallow panel.
  template <class CopyA, class CopyB, class EndA, class EndB, class InputA, class InputB>
  ROCK_DEVICE void multiply(const InputA& a, const InputB& b) {
    Least<T> seen;
    add_products<CopyA, CopyB>(a, b, seen, a.depth % Depth != 0, [&] {
      copy_shallow<EndA, EndB>(a, b, u32(a.depth) / Depth * Depth, seen);
    });
    repeat_if_flushed<EndA, EndB>(a, b, seen);
  }

  // Flushing loses a subnormal input, and may lose a product of inputs below 2^-51. Such a tile
  // is computed again, without it.
  template <class EndA, class EndB, class InputA, class InputB>
  ROCK_DEVICE void repeat_if_flushed(const InputA& a, const InputB& b, Least<T> seen) {
    if constexpr (risks_flushing<T>) {
      if (!any_thread(seen.value < -50)) return;
      if (!any_thread(seen.value < -125) && !any_thread(sums.has_small())) return;
      sums = {};
      add_exact_products<EndA, EndB>(a, b);
    }
  }

  // Fills the first stage from `depth` on, with zeros where the inputs have ended.
  template <class CopyA, class CopyB, class InputA, class InputB>
  ROCK_DEVICE void copy_shallow(const InputA& a, const InputB& b, int depth, Least<T>& seen) {
    Copies<CopyA, CopyB> copies = {CopyA(a.from(0, depth)), CopyB(b.from(0, depth))};
    copies.a.template fetch<true>();
    copies.b.template fetch<true>();
    copies.store(shared, copies.places(), seen);
  }

  // The same by quads.
  ROCK_DEVICE void copy_end(const Input<T, A>& a, const Input<T, B>& b, EndByRuns end, Least<T>& seen) {
    Copies<QuadsA, QuadsB> copies = {QuadsA(a.from(0, end.start)), QuadsB(b.from(0, end.start))};
    copies.a.fetch_end(end), copies.b.fetch_end(end);
    copies.a.trim(end), copies.b.trim(end);
    copies.store(shared, copies.places(), seen);
  }

  // It overlaps nothing, so it needs fewer registers than the usual loop.
  template <class CopyA, class CopyB, class InputA, class InputB>
  ROCK_DEVICE void add_exact_products(const InputA& a, const InputB& b) {
#pragma unroll 1
    for (int done = 0; done < a.depth; done += Depth) {
      Least<T> unused;
      copy_shallow<CopyA, CopyB>(a, b, done, unused);
      barrier();
      const Places reading = first_read();
#pragma unroll
      for (int d = 0; d < slice_depth; ++d) {
        Fragments fragments;
        read(fragments, reading, d);
        keep_order();
        sums.template add<false>(fragments.a, fragments.b);
        sums.settle();
      }
      barrier();
    }
  }

  ROCK_DEVICE static Places first_read() {
    const Lane lane;
    return {PanelA::line(lane.slice * slice_depth) + 4 * lane.m,
            PanelB::line(lane.slice * slice_depth) + 4 * lane.n};
  }

  ROCK_DEVICE static bool any_thread(bool vote) {
    constexpr int waves = (threads + 63) / 64;
    ROCK_SHARED u32 votes[waves];
    votes[thread_id() / 64] = any_lane(vote);
    barrier();
    u32 any = 0;
#pragma unroll
    for (int wave = 0; wave < waves; ++wave) any |= votes[wave];
    barrier();
    return any_lane(any);
  }

  // An odd end of the depth goes first, so that the loop meets whole panels only. It must be in the
  // first stage once `await_end` returns.
  template <class CopyA, class CopyB, class InputA, class InputB, class AwaitEnd>
  ROCK_DEVICE void add_products(const InputA& a, const InputB& b, Least<T>& seen, bool has_end,
                                AwaitEnd await_end) {
    Copies<CopyA, CopyB> copies = {CopyA(a), CopyB(b)};
    Places writing = copies.places();
    Places reading = first_read();

    int panels_left = u32(a.depth) / Depth;
    if (has_end) {
      await_end();
    } else {
      copies.fetch_if(true);
      copies.store(shared, writing, seen);
      --panels_left;
    }
    add_panels(copies, writing, reading, sizeof(Stage), panels_left, seen);
  }

  // The same without the products of zeros. Only so much of the first stage's depth is `filled`.
  template <class CopyA, class CopyB>
  ROCK_DEVICE void add_end_then_panels(const Input<T, A>& a, const Input<T, B>& b, Least<T>& seen, int filled) {
    Copies<CopyA, CopyB> copies = {CopyA(a), CopyB(b)};
    const int panels = u32(a.depth) / Depth;
    copies.fetch_if(panels > 0);
    if (filled > 0) barrier(), add_end(filled);
    if (panels == 0) return;
    Places writing = copies.places();
    Places reading = first_read();
    writing.move(sizeof(Stage)), reading.move(sizeof(Stage));
    copies.store(shared, writing, seen);
    add_panels(copies, writing, reading, -u32(sizeof(Stage)), panels - 1, seen);
  }

  // Slices take the lines in turn, two at a time.
  ROCK_DEVICE void add_end(int filled) {
    static_assert(8 % (2 * Slices) == 0, "see Panel::line");
    const Lane lane;
    const Places own = {PanelA::line(lane.slice) + 4 * lane.m, PanelB::line(lane.slice) + 4 * lane.n};
#pragma unroll 1
    for (u32 depth = 0; depth * Pack < filled; depth += 2 * Slices) {
      Places reading = own;
      reading.a += PanelA::line(depth) * sizeof(W), reading.b += PanelB::line(depth) * sizeof(W);
      Fragments fragments[2];
      read(fragments[0], reading, 0), read(fragments[1], reading, Slices);
      keep_order();
#pragma unroll
      for (const Fragments& each : fragments) sums.template add<gains_by_flushing<T>>(each.a, each.b);
      sums.settle();
    }
  }

  // The panel that was just stored, and so many that are left to fetch.
  template <class Copies>
  ROCK_DEVICE void add_panels(Copies& copies, Places writing, Places reading, u32 to_other_stage,
                              int panels_left, Least<T>& seen) {
    copies.publish_and_fetch_if(panels_left > 0);
    Fragments fragments[2];
    read(fragments[0], reading, 0);
#pragma unroll 1
    for (; panels_left > 0; --panels_left) {
#pragma unroll
      for (int d = 0; d < slice_depth; ++d) {
        if (d == slice_depth - 1 - store_lead) {
          writing.move(to_other_stage);
          copies.store(shared, writing, seen);
          if (prefetch_before_barrier) copies.fetch_if(panels_left > 1);
        }
        // Changing stages one depth early lets the last sums hide the next panel's first read.
        if (d == slice_depth - 1) {
          reading.move(to_other_stage);
          to_other_stage = -to_other_stage;
          barrier();
          if (!prefetch_before_barrier) copies.fetch_if(panels_left > 1);
        }
        read(fragments[(d + 1) % 2], reading, (d + 1) % slice_depth);
        keep_order();
        sums.template add<gains_by_flushing<T>>(fragments[d % 2].a, fragments[d % 2].b);
        sums.settle();
      }
    }
    // The last panel has nothing to fetch or to wait for.
#pragma unroll
    for (int d = 0; d < slice_depth; ++d) {
      if (d + 1 < slice_depth) read(fragments[(d + 1) % 2], reading, d + 1);
      keep_order();
      sums.template add<gains_by_flushing<T>>(fragments[d % 2].a, fragments[d % 2].b);
      sums.settle();
    }
  }

  template <class Out>
  ROCK_DEVICE void update_from_registers(Out c) {
    // Alpha is mostly 1, and gfx8 is so short of arithmetic that a shallow product feels the scaling.
    if constexpr (gains_by_flushing<T> && same<T, float> && TM * TN > 16) {
      if (c.alpha != 1) sums.scale(c.alpha);
      c.alpha = 1;
    }
    const Lane lane;
#pragma unroll
    for (int j = 0; j < TN; j += 4)
      sums.template update_quads<4 * lanes_m>(c.from(4 * lane.m, 4 * lane.n + j * lanes_n), j);
  }

  // For a tile at an edge. Small products are mostly edges, and the exchange would double their time.
  template <class Out>
  ROCK_DEVICE void update_inside(const Out& tile) const {
    const Lane lane;
    const Out c = tile.from(4 * lane.m, 4 * lane.n);
    Quad<S> quads[] = {sums.quad(0, 0), sums.quad(0, 1), sums.quad(0, 2), sums.quad(0, 3)};
    if (c.holds(0, 0)) c.update_inside(quads, [](int j) { return j; });
  }

  // Adds up the slices, and hands neighbouring rows to neighbouring lanes, so that an edge or an
  // odd leading dimension is still written in whole cache lines.
  template <class Out>
  ROCK_DEVICE void update_through_exchange(const Out& c) const {
#pragma unroll 1
    for (int first = 0; first < TN; first += batch) {
      fill_exchange(first);
      constexpr int length = wide_access_needs_alignment || sizeof(S) > 4 ? 1 : 4;
      drain_exchange<length>(c.from(0, first / 4 * 4 * lanes_n + first % 4));
    }
  }

  // With a batch of each thread's columns, from the `first` on.
  ROCK_DEVICE void fill_exchange(int first) const {
    barrier();
    const Lane lane;
#pragma unroll
    for (int j = 0; j < TN; ++j) {
      if (j / batch * batch != first) continue;
#pragma unroll
      for (int i = 0; i < TM; i += 4) {
        S* to = &shared.sum(lane.slice, j % batch * lanes_n + lane.n, i * lanes_m + 4 * lane.m);
        *(Quad<S>*)to = sums.quad(i, j);
      }
      keep_apart();
    }
    barrier();
  }

  // Line `j * lanes_n + lane` of the exchange holds column `4 * lane + j`.
  ROCK_DEVICE static u32 column_of(u32 line) { return line % lanes_n * 4 + line / lanes_n; }

  // A thread keeps to `Length` rows, and its columns lie at the same distances as any other thread's.
  template <int Length, class Out>
  ROCK_DEVICE void drain_exchange(const Out& tile) const {
    constexpr int along = M / Length, spacing = threads / along, lines = batch * lanes_n;
    static_assert(spacing * along == threads, "threads must cover a line");
    static_assert(lanes_n % spacing == 0 || spacing % lanes_n == 0, "`column_of` must not carry");
    constexpr int each = (lines + spacing - 1) / spacing, at_once = lesser(each, 4);
    static_assert((each == 1 || each * spacing == lines) && each % at_once == 0, "threads must divide it");
    const u32 thread = thread_id(), row = thread % along * Length;
#pragma unroll 1
    for (u32 line = thread / along; line < lines; line += at_once * spacing) {
      Run<S, Length> totals[at_once];
#pragma unroll
      for (int e = 0; e < at_once; ++e) {
        totals[e] = *(const Run<S, Length>*)&shared.sum(0, line + e * spacing, row);
#pragma unroll
        for (int s = 1; s < Slices; ++s) totals[e] += *(const Run<S, Length>*)&shared.sum(s, line + e * spacing, row);
      }
      const Out c = tile.from(row, column_of(line));
      if (c.holds(0, 0)) c.update_inside(totals, [](int e) { return column_of(e * spacing); });
    }
  }
};

}  // namespace rock
