// The tiles that kernels are written in: panels in shared memory, the copies that fill them, and
// the fragments and sums that a thread keeps in registers.
#pragma once
#include "matrix.h"

namespace rock {

// An `Outer` by `Depth` piece of A or B in shared memory, one line for each depth.
//
// Each line starts 4 banks after the one before, and every eighth a little further still, so that
// the 32 lanes that store a transposed piece, by quads or by elements, meet 32 different banks.
template <class T, int Outer, int Depth>
struct alignas(Quad<T>) Panel {
  static constexpr int skew = Depth == 16 ? 8 : 4;
  T at[Depth * (Outer + 4) + (Depth - 1) / 8 * skew];

  // line(a + b) is line(a) + line(b) unless the sum carries into the eights.
  ROCK_DEVICE static constexpr int line(u32 depth) {
    return depth * (Outer + 4) + depth / 8 * skew;
  }
};

// How `Threads` threads divide a panel when each takes `Width` neighbours at a time. A line is a
// run of neighbours in global memory; a thread takes `runs` pieces from each of `lines` lines.
template <Along Contiguous, int Outer, int Depth, int Threads, int Width>
struct Spread {
  using Lines = Panel<u32, Outer, Depth>;
  static constexpr bool by_outer = Contiguous == Along::outer;
  static constexpr int pieces = (by_outer ? Outer : Depth) / Width;
  static constexpr int most_along = by_outer ? Threads : 8;
  static constexpr int along = pieces < most_along ? pieces : most_along;
  static constexpr int across = Threads / along;
  static constexpr int runs = pieces / along;
  static constexpr int lines = (by_outer ? Depth : Outer) / across;
  static_assert(runs * lines * Width * Threads == Outer * Depth, "threads must divide the panel");

  ROCK_DEVICE static int outer(int line, int run) { return by_outer ? place(run) : index(line); }
  ROCK_DEVICE static int depth(int line, int run) { return by_outer ? index(line) : place(run); }
  ROCK_DEVICE static int place(int run) { return (thread_id() % along + run * along) * Width; }
  ROCK_DEVICE static int index(int line) { return thread_id() / along + line * across; }

  // Where in the panel the thread's first piece goes, and how far from that any other.
  ROCK_DEVICE static int own() { return Lines::line(depth(0, 0)) + outer(0, 0); }
  ROCK_DEVICE static constexpr int offset(int line, int run) {
    const int lines_on = line * across, places_on = run * along * Width;
    return by_outer ? Lines::line(lines_on) + places_on : Lines::line(places_on) + lines_on;
  }
};

// Carries successive panels from global to shared memory through registers, by quads of words and
// with no tests. Past the matrix's outer edge it repeats data from inside; those sums are never
// stored. `Depth` counts words.
template <class T, int Pack, Along Contiguous, int Outer, int Depth, int Threads>
struct QuadCopy {
  using S = Spread<Contiguous, Outer, Depth, Threads, 4>;
  using W = Word<T, Pack>;
  static_assert(!S::by_outer || S::runs == 1, "only a line's first quad is kept inside the edge");
  // Along the outer axis, a quad of words is gathered from `Pack` lines of memory.
  static constexpr int length = S::by_outer ? 4 : 4 * Pack, loads = S::by_outer ? Pack : S::runs;

  const T* next[S::lines];
  i64 ld;
  bool conjugate;
  Run<T, length> held[S::lines][loads] = {};

  ROCK_DEVICE static bool suits(const Input<T, Contiguous>& input) {
    return input.template allows_runs_within<length>(Outer);
  }

  ROCK_DEVICE explicit QuadCopy(const Input<T, Contiguous>& input)
      : ld(input.ld), conjugate(input.conjugate) {
    const int last = input.outer - (S::by_outer ? 4 : 1);
#pragma unroll
    for (int l = 0; l < S::lines; ++l)
      next[l] = input.address(lesser(S::outer(l, 0), last), S::depth(l, 0) * Pack);
  }

  ROCK_DEVICE void fetch() {
#pragma unroll
    for (int l = 0; l < S::lines; ++l)
#pragma unroll
      for (int r = 0; r < loads; ++r)
        held[l][r] = load<length>(next[l] + r * (S::by_outer ? ld : S::along * length));
  }

  // In place of a new copy's first `fetch`. `trim` must follow.
  ROCK_DEVICE void fetch_end(EndByRuns end) {
#pragma unroll
    for (int l = 0; l < S::lines; ++l)
#pragma unroll
      for (int r = 0; r < loads; ++r)
        if (S::by_outer ? end.has(S::depth(l, 0) * Pack + r) : S::depth(l, r) * Pack < end.length)
          held[l][r] = load<length>(next[l] + r * (S::by_outer ? ld : S::along * length));
  }

  ROCK_DEVICE void trim(EndByRuns end) {
#pragma unroll
    for (int l = 0; l < S::lines; ++l)
      if (!S::by_outer) held[l][0].clear_first(end.repeated - S::depth(l, 0) * Pack);
  }

  ROCK_DEVICE void advance() {
#pragma unroll
    for (int l = 0; l < S::lines; ++l) next[l] += Depth * Pack * (S::by_outer ? ld : 1);
  }

  ROCK_DEVICE W word(int line, int run, int i) const {
    if constexpr (Pack == 1) {
      return factor(held[line][run].get(i), conjugate);
    } else if constexpr (S::by_outer) {
      return column_of_runs(held[line], i).at[0];
    } else {
      return held[line][run].at[i];
    }
  }

  ROCK_DEVICE void store(W* own_place, Least<T>& seen) const {
#pragma unroll
    for (int l = 0; l < S::lines; ++l)
#pragma unroll
      for (int r = 0; r < S::runs; ++r) {
        W* to = own_place + S::offset(l, r);
        const auto at = [&](int i) { return seen(word(l, r, i)); };
        if constexpr (S::by_outer) {
          *(Quad<W>*)to = {{at(0), at(1), at(2), at(3)}};
        } else {
#pragma unroll
          for (int i = 0; i < 4; ++i) *(Run<W, 1>*)(to + S::Lines::line(i)) = {{at(i)}};
        }
      }
  }
};

// The same by single elements, for any alignment and any edge. Neighbouring lanes still read
// neighbouring elements. What lies past the depth is stored as zero.
template <class T, int Pack, Along Contiguous, int Outer, int Depth, int Threads>
struct ElementCopy {
  using S = Spread<Contiguous, Outer, Depth, Threads, 1>;
  using W = Word<T, Pack>;

  // A thread with one place along the outer axis repeats the last if its own is past the edge.
  static constexpr bool stays_inside = S::by_outer && S::runs == 1;

  // Packing a word waits for its reads, but GCN cannot hold a register for each byte.
  static constexpr bool packs_at_once = Pack == 4 && !has_spare_registers;

  Input<T, Contiguous> own;
  Optional<T> held[S::lines][S::runs][Pack];
  Run<T, Pack> words[S::lines][S::runs] = {};

  ROCK_DEVICE explicit ElementCopy(const Input<T, Contiguous>& input)
      : own(input.from(stays_inside ? lesser(S::outer(0, 0), input.outer - 1) : S::outer(0, 0),
                       S::depth(0, 0) * Pack)) {}

  // Only a copy's first panel may be `Shallow`, that is, cut short by the matrix's depth.
  template <bool Shallow = false>
  ROCK_DEVICE void fetch() {
    const T* line = own.origin;
    i64 step = S::across * (S::by_outer ? Pack : 1) * own.ld;
    // Otherwise each multiple of the step would be kept in registers of its own.
    compute_now(step);
#pragma unroll
    for (int l = 0; l < S::lines; ++l, line += step)
#pragma unroll
      for (int r = 0; r < S::runs; ++r) {
        const int o = S::by_outer ? r * S::along : l * S::across;
        const int d = (S::by_outer ? l * S::across : r * S::along) * Pack;
        if ((!stays_inside && o >= own.outer) || (Shallow && d >= own.depth)) continue;
#pragma unroll
        for (int p = 0; p < Pack; ++p)
          if (!Shallow || p == 0 || d + p < own.depth)
            held[l][r][p].read(line + (S::by_outer ? o + p * own.ld : d + p));
        if constexpr (packs_at_once) words[l][r] = packed(l, r);
      }
  }

  ROCK_DEVICE Run<T, Pack> packed(int line, int run) const {
    Run<T, Pack> word = {};
#pragma unroll
    for (int p = 0; p < Pack; ++p) word.set(p, held[line][run][p].get());
    return word;
  }

  ROCK_DEVICE void advance() { own.origin = own.address(0, Depth * Pack); }

  ROCK_DEVICE void store(W* own_place, Least<T>& seen) const {
#pragma unroll
    for (int l = 0; l < S::lines; ++l)
#pragma unroll
      for (int r = 0; r < S::runs; ++r) {
        Run<W, 1>& to = *(Run<W, 1>*)(own_place + S::offset(l, r));
        const Run<T, Pack> word = packs_at_once ? words[l][r] : packed(l, r);
        if constexpr (Pack == 1) to = {{seen(factor(word.at[0], own.conjugate))}};
        else to = {{word.at[0]}};
      }
  }
};

// A thread's share of one line of a panel.
template <class T, int Length>
struct Fragment {
  T at[Length];

  // Reads quads that lie `Spacing` elements apart.
  template <int Spacing>
  ROCK_DEVICE void read(const T* line) {
#pragma unroll
    for (int q = 0; q < Length / 4; ++q) {
      const Quad<T> quad = *(const Quad<T>*)(line + q * Spacing);
#pragma unroll
      for (int i = 0; i < 4; ++i) at[4 * q + i] = quad.at[i];
    }
  }
};

// A thread's share of the product.
template <class T, int Pack, int Rows, int Columns>
struct Sums {
  using W = Word<T, Pack>;
  typename Dot<T, Pack>::Partial at[Columns][Rows] = {};

  // Adds an outer product. The walk turns back at each column's end, so that every multiply-add
  // shares an operand with the one before and the register file has one read fewer to serve.
  template <bool Flushing = gains_by_flushing<T> && !risks_flushing<T>>
  ROCK_DEVICE void add(const Fragment<W, Rows>& a, const Fragment<W, Columns>& b) {
#pragma unroll
    for (int j = 0; j < Columns; ++j)
#pragma unroll
      for (int step = 0; step < Rows; ++step) {
        const int i = j % 2 ? Rows - 1 - step : step;
        if constexpr (Flushing) flushing_multiply_add(at[j][i], a.at[i], b.at[j]);
        else Dot<T, Pack>::add(at[j][i], a.at[i], b.at[j]);
      }
  }

  // Whether a sum is so small that subnormal terms would show in it.
  ROCK_DEVICE bool has_small() const {
    const auto is_small = [](float x) { return x < 0x1p-70f && x > -0x1p-70f; };
    bool any = false;
#pragma unroll
    for (int j = 0; j < Columns; ++j)
#pragma unroll
      for (int i = 0; i < Rows; ++i) {
        if constexpr (same<W, float>) any |= is_small(at[j][i]);
        else any |= is_small(at[j][i].re) && is_small(at[j][i].im);
      }
    return any;
  }

  ROCK_DEVICE void scale(Sum<T> factor) {
#pragma unroll
    for (int j = 0; j < Columns; ++j)
#pragma unroll
      for (int i = 0; i < Rows; ++i) at[j][i] *= factor;
    settle();
  }

  // Completes the additions so far before anything that follows, which frees their fragments.
  ROCK_DEVICE void settle() {
#pragma unroll
    for (int j = 0; j < Columns; ++j)
#pragma unroll
      for (int i = 0; i < Rows; ++i) compute_now(at[j][i]);
    keep_order();
  }

  ROCK_DEVICE Quad<Sum<T>> quad(int row, int column) const {
    Quad<Sum<T>> totals;
#pragma unroll
    for (int i = 0; i < 4; ++i) totals.at[i] = Dot<T, Pack>::total(at[column][row + i]);
    return totals;
  }

  // Updates four columns of `c`, which must hold them and allow quads. The thread's quads of rows
  // lie `Spacing` apart. Reads come first: none could be moved above a write.
  template <int Spacing, class Out>
  ROCK_DEVICE void update_quads(const Out& c, int first_column) const {
    constexpr int at_once = 16 / sizeof(Sum<T>);
#pragma unroll
    for (int left = 0; left < 4; left += at_once) {
      Quad<Sum<T>> result[at_once][Rows / 4];
#pragma unroll
      for (int j = 0; j < at_once; ++j)
#pragma unroll
        for (int q = 0; q < Rows / 4; ++q)
          result[j][q] = c.template scaled<4>(quad(4 * q, first_column + left + j).at);
      if (c.reads()) {
#pragma unroll
        for (int j = 0; j < at_once; ++j)
#pragma unroll
          for (int q = 0; q < Rows / 4; ++q) c.add_old(result[j][q], q * Spacing, left + j);
      }
#pragma unroll
      for (int j = 0; j < at_once; ++j)
#pragma unroll
        for (int q = 0; q < Rows / 4; ++q) c.write(result[j][q], q * Spacing, left + j);
    }
  }
};

}  // namespace rock
