// Views of the matrices in global memory, and the wide accesses made to them.
#pragma once
#include "numbers.h"

namespace rock {

template <int Length, class T>
ROCK_DEVICE Run<T, Length> load(const T* from) {
  Run<T, Length> run;
  if constexpr (wide_access_needs_alignment && Length > 1) run = *(const Run<T, Length>*)from;
  else if constexpr (Length > 1) __builtin_memcpy(&run, from, sizeof(run));
  else run.at[0] = *from;
  return run;
}

template <int Length, class T>
ROCK_DEVICE void store(T* to, const Run<T, Length> run) {
  if constexpr (Length > 1) store_whole(to, run);
  else *to = run.at[0];
}

// Stepping by bytes keeps the compiler from working each address out afresh, by a multiplication.
template <class T>
ROCK_DEVICE T* bytes_after(T* address, i64 bytes) {
  return (T*)((const char*)address + bytes);
}

// Element `i` of each of several runs.
template <class T, int Length, int Count>
ROCK_DEVICE Run<T, Count> column_of_runs(const Run<T, Length> (&runs)[Count], int i) {
  Run<T, Count> run = {};
#pragma unroll
  for (int r = 0; r < Count; ++r) {
    if constexpr (sizeof(T) != 2) run.set(r, runs[r].get(i));
    else if (r % 2) run.at[r / 2] = halves(runs[r - 1].at[i / 2], runs[r].at[i / 2], i % 2);
  }
  return run;
}

// An element that is read on some condition, and is otherwise zero. clang would widen or pack a narrow
// one inside the branch, and so wait for each read by itself.
template <class T>
struct Optional {
  static constexpr bool is_narrow = sizeof(T) < 4;
  Either<is_narrow, u32, T> held = {};

  ROCK_DEVICE void read(const T* from) {
    if constexpr (is_narrow) held = from->bits;
    else held = *from;
  }

  ROCK_DEVICE T get() const {
    if constexpr (is_narrow) {
      const u32 bits = opaque(held);
      __builtin_assume(bits < 1 << 8 * sizeof(T));
      return {decltype(T::bits)(bits)};
    } else {
      return held;
    }
  }
};

// Whether runs may start at every `Length`th element of lines that start `ld` apart.
template <int Length, class T>
ROCK_DEVICE bool allows_runs(const T* origin, i64 ld) {
  constexpr u32 alignment = alignof(Run<T, Length>);
  return !wide_access_needs_alignment || ((u64)origin | ld * sizeof(T)) % alignment == 0;
}

// The axis along which an input's elements are neighbours. A and B are treated alike: `depth` is
// the axis that is summed over, and `outer` is the other, m for A and n for B.
enum class Along { outer, depth };

// What remains of A or B from some element on.
template <class T, Along Contiguous>
struct Input {
  const T* origin;
  i64 ld;
  int outer;
  int depth;
  bool conjugate;

  ROCK_DEVICE const T* address(int o, int d) const {
    return origin + (Contiguous == Along::outer ? o + d * ld : d + o * ld);
  }

  ROCK_DEVICE Input from(int o, int d) const {
    return {address(o, d), ld, outer - o, depth - d, conjugate};
  }

  // Whether the next `extent` along the outer axis can be read by runs that stay inside.
  template <int Length>
  ROCK_DEVICE bool allows_runs_within(int extent) const {
    const bool edge_cuts_a_run = Contiguous == Along::outer && outer < extent && outer % Length != 0;
    return allows_runs<Length>(origin, ld) && !edge_cuts_a_run;
  }
};

// The odd end of a depth, as a panel that is read by whole runs. It starts at `start`, so that it ends
// with a run, `length` later. Its first `repeated` depths belong to the panel before, and are zeroed.
struct EndByRuns {
  int start, length, repeated;

  // For panels of `step`, and runs of `run` along the depth.
  ROCK_DEVICE EndByRuns(u32 depth, u32 step, u32 run) {
    repeated = -depth % run, length = depth % step + repeated, start = depth - length;
  }

  ROCK_DEVICE bool is_possible() const { return start >= 0; }
  ROCK_DEVICE bool has(int depth) const { return depth >= repeated && depth < length; }
};

// The epilogue that leaves a result as it is. fused.h has the others.
struct Unchanged {
  ROCK_DEVICE Unchanged from(int) const { return {}; }

  template <class Values>
  ROCK_DEVICE void apply(Values&, int, int) const {}
};

// What remains of C and D from some element on, and the rule for D = alpha sum + beta C, which the
// epilogue may change before it is rounded.
template <class T, class Epilogue = Unchanged>
struct Output {
  using Stored = T;
  using S = Sum<T>;

  const T* c;
  T* d;
  i64 ldc, ldd;
  int rows;
  int columns;
  S alpha;
  S beta;
  Epilogue epilogue = {};

  ROCK_DEVICE Output from(int row, int column) const {
    const i64 in_c = row + column * ldc, in_d = row + column * ldd;
    return {c + in_c, d + in_d, ldc, ldd, rows - row, columns - column, alpha, beta,
            epilogue.from(row)};
  }

  ROCK_DEVICE bool holds(int row, int column) const { return row < rows && column < columns; }

  // With beta 0, C is never read, so a NaN there cannot reach the result.
  ROCK_DEVICE bool reads() const { return !(beta == S{}); }

  ROCK_DEVICE bool allows_quads() const {
    return allows_runs<4>(d, ldd) && (!reads() || allows_runs<4>(c, ldc));
  }

  // The rows of a column of D that come before its first aligned quad.
  ROCK_DEVICE int rows_before_quad(u32 column) const {
    return wide_access_needs_alignment ? -(u32(u64(d)) / u32(sizeof(T)) + column * u32(ldd)) % 4 : 0;
  }

  // Whether C's quads start in the same rows as D's.
  ROCK_DEVICE bool shares_quads() const {
    return !reads() || allows_runs<4>((const T*)(u64(c) - u64(d)), ldc - ldd);
  }

  // An update has three steps, so that a caller can put many reads before the first write.
  template <int Length>
  ROCK_DEVICE Run<S, Length> scaled(const S* sums) const {
    Run<S, Length> result;
#pragma unroll
    for (int i = 0; i < Length; ++i) result.at[i] = alpha * sums[i];
    return result;
  }

  template <int Length>
  ROCK_DEVICE void add_old(Run<S, Length>& result, int row, int column) const {
    add_old(result, c + row + column * ldc);
  }

  template <int Length>
  ROCK_DEVICE void add_old(Run<S, Length>& result, const T* from) const {
    const Run<T, Length> old = load<Length>(from);
#pragma unroll
    for (int i = 0; i < Length; ++i) result.at[i] += beta * widen(old.get(i));
  }

  template <int Length>
  ROCK_DEVICE void write(Run<S, Length> result, int row, int column) const {
    write(result, row, d + row + column * ldd);
  }

  template <int Length>
  ROCK_DEVICE void write(Run<S, Length> result, int row, T* to) const {
    epilogue.apply(result.at, row, rows);
    Run<T, Length> rounded = {};
#pragma unroll
    for (int i = 0; i < Length; ++i) {
      if constexpr (sizeof(T) != 2 || Length == 1) rounded.set(i, round_to<T>(result.at[i]));
      else if (i % 2) rounded.at[i / 2] = joined(round_to<T>(result.at[i - 1]).bits, round_to<T>(result.at[i]).bits);
    }
    store(to, rounded);
  }

  template <int Length = 1>
  ROCK_DEVICE void update(int row, int column, const S* sums) const {
    Run<S, Length> result = scaled<Length>(sums);
    if (reads()) add_old(result, row, column);
    write(result, row, column);
  }

  // Updates the first rows of several columns, but for those past the last. `column` gives each one's
  // number. All of C's are read before the first is written.
  template <int Length, int Count, class Column>
  ROCK_DEVICE void update_columns(Run<S, Length> (&sums)[Count], Column column) const {
    const auto walk = [&](auto* at, i64 ld, auto visit) {
      i64 step = ld * sizeof(T);
      forget_step(step);
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        at = bytes_after(at, (i > 0 ? int(column(i) - column(i - 1)) : 0) * step);
        visit(sums[i], at, i == 0 || int(column(i)) < columns);
      }
    };
    // Past the edge it reads the first column again, so that no read waits for another.
    if (reads()) {
      walk(c, ldc, [&](auto& sum, const T* at, bool is_inside) {
        sum = scaled<Length>(sum.at);
        add_old(sum, is_inside ? at : c);
      });
    }
    // So each multiplication is next to its rounding, and some targets have one instruction for both.
    const S factor = reads() ? one<S>() : alpha;
    walk(d, ldd, [&](auto& sum, T* at, bool is_inside) {
      if (!is_inside) return;
      if (sizeof(T) == 2 || !reads()) {
#pragma unroll
        for (int e = 0; e < Length; ++e) sum.at[e] = factor * sum.at[e];
      }
      write(sum, 0, at);
    });
  }

  // The same, where the last row may cut the runs short.
  template <int Length, int Count, class Column>
  ROCK_DEVICE void update_inside(Run<S, Length> (&sums)[Count], Column column) const {
    if (rows >= Length) update_columns(sums, column);
    else if constexpr (Length > 1) update_in_halves(sums, column);
  }

  // Takes the first half of each run if that is inside, and goes on with the half that the edge cuts.
  template <int Length, int Count, class Column>
  ROCK_DEVICE void update_in_halves(const Run<S, Length> (&sums)[Count], Column column) const {
    constexpr int half = Length / 2;
    const bool has_half = rows >= half;
    Run<S, half> first[Count], cut[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i)
#pragma unroll
      for (int e = 0; e < half; ++e) {
        const S low = sums[i].at[e], high = sums[i].at[half + e];
        first[i].at[e] = low, cut[i].at[e] = has_half ? high : low;
      }
    if (has_half) update_columns(first, column);
    if constexpr (half > 1) from(has_half ? half : 0, 0).update_in_halves(cut, column);
  }
};

}  // namespace rock
