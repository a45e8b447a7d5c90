// What the matrix instructions read: slabs of A and B in shared memory, and the copies that fill
// them.
#pragma once
#include "matrix.h"
#include "mma.h"

namespace rock {

// Where an `Outer` by `Depth` piece of A or B lies in shared memory. Its lines are those of global
// memory if the target can read them so, and otherwise follow the depth.
//
// Within each 128 bytes, which is one word of every bank, units are swapped about by the number of
// their line, so that the same unit of neighbouring lines lies in different banks.
template <class T, Along Contiguous, int Outer, int Depth>
struct Slab {
  static constexpr bool by_outer = Contiguous == Along::outer;
  static constexpr bool across = by_outer && Mma<T>::reads_across, turned = by_outer && !across;
  static constexpr u32 bytes = Outer * Depth * sizeof(T), unit = Mma<T>::template swizzle<across>;

  ROCK_DEVICE static constexpr u32 place(u32 outer, u32 depth) {
    constexpr u32 line = (across ? Outer : Depth) * sizeof(T), units = 128 / unit;
    const u32 plain = (across ? depth * Outer + outer : outer * Depth + depth) * sizeof(T);
    const u32 row = plain / (line > 128 ? line : 128);
    // Lanes that turn a piece write lines that lie several apart.
    return plain ^ (turned ? row ^ row / units : row) % units * unit;
  }

  // The element that lies so far beyond the one at `own` bytes into the launch's memory, if the
  // offsets have no bit in common with its coordinates. With constant offsets, all but a few of
  // these cost no instruction.
  ROCK_DEVICE static char* beyond(u32 own, u32 outer, u32 depth) {
    const u32 offset = place(outer, depth);
    return (char*)launch_memory + (own ^ offset % 128) + offset / 128 * 128;
  }
};

// Carries successive slabs from global to shared memory. A thread takes `pieces` of `height` lines
// and `width` neighbours. What lies past the outer edge is left out; those sums are never stored.
// Unless `MayBeNarrow`, the input suits runs.
template <class T, Along Contiguous, int Outer, int Depth, int Threads, bool MayBeNarrow>
struct SlabCopy {
  using To = Slab<T, Contiguous, Outer, Depth>;
  static constexpr bool by_outer = To::by_outer, direct = copies_directly && !To::turned;
  static constexpr int width = To::turned && sizeof(T) < 4 ? 4 : 16 / sizeof(T);
  static constexpr int height = To::turned ? width : 1;
  static constexpr int along = (by_outer ? Outer : Depth) / width, lines = by_outer ? Depth : Outer;
  static constexpr int spacing = Threads / along * height, pieces = (lines + spacing - 1) / spacing;
  static_assert(Threads % along == 0, "threads must cover a line");
  using Piece = Run<T, width>[height];
  // Whether a run that the edge would cut is read from further back. Each of its elements has a line
  // of the slab to itself, so the repeated ones can go to the lines past the edge.
  static constexpr bool steps_back = To::turned && !MayBeNarrow && !wide_access_needs_alignment;
  // Whether all lanes share `own.origin`, and add 32 bits of their own: then it moves on at no cost.
  static constexpr bool shares_origin = !MayBeNarrow && loads_add_offsets;

  Input<T, Contiguous> own;
  u32 own_offset = 0, own_places[height];
  // The piece to fetch, and the bytes from it to the one after.
  const T* next;
  i64 step;
  // Whether whole runs can be read. The same in every thread.
  bool is_wide;
  Piece held[pieces] = {};

  // The matrix has so many elements `before` the input's first along the outer axis.
  ROCK_DEVICE static bool suits_runs(const Input<T, Contiguous>& input, int before = 0) {
    if (shares_origin && u64(input.ld) > (1u << 31) / (lines * sizeof(T))) return false;
    return steps_back ? before + input.outer >= width : input.template allows_runs_within<width>(Outer);
  }

  ROCK_DEVICE explicit SlabCopy(const Input<T, Contiguous>& input) : is_wide(suits_runs(input)) {
    const u32 thread = thread_id(), start = thread % along * width, line = thread / along * height;
    const u32 outer = by_outer ? start : line, depth = by_outer ? line : start;
    own = input.from(outer, depth);
    step = spacing * own.ld * sizeof(T);
    const int back = steps_back && own.outer < width ? width - own.outer : 0;
    own.origin -= back;
    if constexpr (shares_origin) {
      own.origin = input.origin - width;
      own_offset = (line * u32(input.ld) + start + width - back) * sizeof(T);
    }
#pragma unroll
    for (int h = 0; h < height; ++h) own_places[h] = To::place(outer + u32(h - back) % height, depth);
    if (spacing > lines && line >= lines) own.outer = 0;
  }

  ROCK_DEVICE static constexpr int outer(int piece) { return by_outer ? 0 : piece * spacing; }
  ROCK_DEVICE static constexpr int depth(int piece) { return by_outer ? piece * spacing : 0; }
  ROCK_DEVICE bool has(int piece) const { return outer(piece) < own.outer; }

  ROCK_DEVICE Run<T, width> read(const T* from) {
    // Otherwise clang adds the offset once, and then carries 64 bits for each lane.
    if constexpr (shares_origin) compute_now(own_offset);
    return load<width>(bytes_after(from, own_offset));
  }

  // A `slab` is its distance in bytes from the start of the launch's memory, a multiple of 128.
  //
  // Starts on the next slab, if it is `wanted`. Called for each of `turns`, so that the work can be
  // spread among the multiplications.
  ROCK_DEVICE void fetch(u32 slab, int turn, int turns, bool wanted) {
    if (turn == 0) next = own.origin;
    if (turn == 0 && !shares_origin) forget(step);
    if (MayBeNarrow && !is_wide) {
      const int first = (turn * pieces + turns - 1) / turns;
      const int end = ((turn + 1) * pieces + turns - 1) / turns;
      if (wanted) copy_elements<false>(slab, first, end);
    } else if constexpr (direct) {
#pragma unroll
      for (int p = 0; p < pieces; ++p) {
        if (p * turns / pieces != turn) continue;
        start_copy<16>(To::beyond(slab + own_places[0], outer(p), depth(p)), next, wanted && has(p));
        next = bytes_after(next, step);
      }
    } else if (turn == 0 && wanted) {
#pragma unroll
      for (int p = 0; p < pieces; ++p, next = bytes_after(next, step)) {
        if (!has(p)) continue;
#pragma unroll
        for (int h = 0; h < height; ++h) held[p][h] = read(next + h * own.ld);
      }
    }
  }

  // Stores what `fetch` left in registers, and moves on.
  ROCK_DEVICE void finish(u32 slab, bool wanted) {
    if (!direct && wanted && (!MayBeNarrow || is_wide)) {
#pragma unroll
      for (int p = 0; p < pieces; ++p)
        if (spacing <= lines || has(p)) put(slab, p, held[p]);
    }
    own.origin = own.address(0, Depth);
  }

  // In place of a new copy's first `fetch`, on an input that starts and ends as `end` does.
  ROCK_DEVICE void fetch_end(EndByRuns end) {
#pragma unroll
    for (int p = 0; p < pieces; ++p)
#pragma unroll
      for (int h = 0; h < height; ++h) {
        const int at = end.length - own.depth + depth(p) + h;
        if (has(p) && (by_outer ? end.has(at) : at < end.length))
          held[p][h] = read(own.origin + (p * spacing + h) * own.ld);
      }
  }

  ROCK_DEVICE void finish_end(u32 slab, EndByRuns end) {
#pragma unroll
    for (int p = 0; p < pieces; ++p)
      if (!by_outer) held[p][0].clear_first(end.repeated - (end.length - own.depth));
    finish(slab, true);
  }

  // Whether `copy_shallow` has finished when it returns.
  static constexpr bool ends_at_once = true;

  // Copies a slab that the matrix's depth cuts short, with zeros after that.
  ROCK_DEVICE void copy_shallow(u32 slab) const { copy_elements<true>(slab, 0, pieces); }

  template <bool Shallow>
  ROCK_DEVICE void copy_elements(u32 slab, int first, int end) const {
    // So many pieces are read before the first is stored, to wait for memory only once.
    constexpr int together = lesser(pieces, width * height > 16 ? 1 : 32 / (width * height));
#pragma unroll 1
    for (; first < end; first += together) {
      Elements<together> elements;
      read_elements<Shallow>(elements, first, end);
      put_elements(slab, elements, first, end);
    }
  }

  // So many pieces, of any alignment and at any edge.
  template <int Count>
  using Elements = Optional<T>[Count][height][width];

  template <bool Shallow, int Count>
  ROCK_DEVICE void read_elements(Elements<Count>& into, int first, int end = pieces) const {
    const T* from = own.origin + first * spacing * own.ld;
#pragma unroll
    for (int i = 0; i < Count; ++i, from = bytes_after(from, step)) {
      if (first + i >= end || !has(first + i)) continue;
#pragma unroll
      for (int h = 0; h < height; ++h)
#pragma unroll
        for (int w = 0; w < width; ++w) {
          const bool is_shallow = Shallow && depth(first + i) + (by_outer ? h : w) >= own.depth;
          if (!is_shallow && (!by_outer || w < own.outer)) into[i][h][w].read(from + h * own.ld + w);
        }
    }
  }

  template <int Count>
  ROCK_DEVICE void put_elements(u32 slab, const Elements<Count>& from, int first, int end = pieces) const {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      Piece piece = {};
#pragma unroll
      for (int e = 0; e < height * width; ++e)
        piece[e / width].set(e % width, from[i][e / width][e % width].get());
      if (first + i < end && has(first + i)) put(slab, first + i, piece);
    }
  }

  ROCK_DEVICE void put(u32 slab, int p, const Piece& piece) const {
    constexpr int length = lesser<int>(width, To::unit / sizeof(T));
    using Unit = Run<T, length>;
#pragma unroll
    for (int h = 0; h < height; ++h) {
      Run<T, width> run = piece[0];
      if constexpr (To::turned) run = column_of_runs(piece, h);
#pragma unroll
      for (int w = 0; w < width; w += length) {
        Unit unit;
#pragma unroll
        for (int i = 0; i < length / Unit::packed; ++i) unit.at[i] = run.at[w / Unit::packed + i];
        *(Unit*)(To::beyond(slab + own_places[h], outer(p), depth(p) + w)) = unit;
      }
    }
  }
};

// Whether `SlabElements` serves any matrix of T on this target.
template <class T>
constexpr bool copies_elements_directly = copies_directly && alignof(T) >= 4;

// The same as `SlabCopy`, for any alignment and any edge, straight into shared memory. Neighbouring
// lanes take neighbouring elements. Narrow ones go a word at a time, if the input `suits`.
template <class T, Along Contiguous, int Outer, int Depth, int Threads>
struct SlabElements {
  using To = Slab<T, Contiguous, Outer, Depth>;
  static constexpr bool by_outer = To::by_outer, ends_at_once = false;
  static constexpr int width = Quad<T>::packed, bytes = width * alignof(T);
  static constexpr int along = (by_outer ? Outer : Depth) / width, spacing = Threads / along;
  static constexpr int pieces = Outer * Depth / width / Threads;
  static_assert(spacing * along == Threads && pieces > 0, "threads must cover a line");

  Input<T, Contiguous> own;
  u32 own_place;
  const T* next;
  i64 step;

  ROCK_DEVICE static bool suits(const Input<T, Contiguous>& input) {
    return input.template allows_runs_within<width>(Outer) && (by_outer || input.depth % width == 0);
  }

  ROCK_DEVICE explicit SlabElements(const Input<T, Contiguous>& input) {
    const u32 start = thread_id() % along * width, line = thread_id() / along;
    const u32 outer = by_outer ? start : line, depth = by_outer ? line : start;
    own = input.from(outer, depth);
    step = spacing * own.ld * sizeof(T);
    own_place = To::place(outer, depth);
  }

  ROCK_DEVICE void fetch(u32 slab, int turn, int turns, bool wanted) {
    if (wanted) copy<false>(slab, turn, turns);
  }

  ROCK_DEVICE void finish(u32, bool) { own.origin = own.address(0, Depth); }
  ROCK_DEVICE void copy_shallow(u32 slab) { copy<true>(slab, 0, 1); }

  template <bool Shallow>
  ROCK_DEVICE void copy(u32 slab, int turn, int turns) {
    if (turn == 0) next = own.origin, forget(step);
#pragma unroll
    for (int p = 0; p < pieces; ++p) {
      if (p * turns / pieces != turn) continue;
      const int outer = by_outer ? 0 : p * spacing, depth = by_outer ? p * spacing : 0;
      char* to = To::beyond(slab + own_place, outer, depth);
#pragma unroll
      for (u32 at = 0; at < sizeof(T); at += bytes) {
        const char* from = (const char*)next + at;
        if constexpr (Shallow)
          start_copy_or_zeros<bytes>(to + at, from, outer < own.outer && depth < own.depth);
        else
          start_copy<bytes>(to + at, from, outer < own.outer);
      }
      next = bytes_after(next, step);
    }
  }
};

}  // namespace rock
