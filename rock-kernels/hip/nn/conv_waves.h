// Convolution by the main loop of wave_tiled.h, for targets that copy straight to shared memory.
#pragma once
#include "conv_tile.h"
#include "wave_tiled.h"

namespace rock::conv {

// For NHWC whose channels fill whole slabs, by runs of channels.
template <class T, int Outer, int Depth, int Threads>
struct ChannelRuns {
  using To = Slab<T, Along::depth, Outer, Depth>;
  static constexpr int width = 16 / sizeof(T), along = Depth / width, spacing = Threads / along;
  static constexpr int pieces = Outer / spacing;
  static_assert(pieces > 0, "every thread must have a window");

  const Problem& p;
  Point windows[pieces];
  u32 own_place;
  // The same in every thread.
  Tap tap;

  ROCK_DEVICE explicit ChannelRuns(const Patches& patches)
      : p(patches.problem), tap(p.tap<Layout::nhwc>(patches.first_tap)) {
    const u32 outer = thread_id() / along, depth = thread_id() % along * width;
    own_place = To::place(outer, depth);
#pragma unroll
    for (int i = 0; i < pieces; ++i) windows[i] = patches.window(outer + i * spacing) + Point{0, 0, depth};
  }

  ROCK_DEVICE void fetch(u32 slab, int turn, int turns, bool wanted) const {
    const Point reach = p.reach(tap);
#pragma unroll
    for (int i = 0; i < pieces; ++i) {
      const Point at = windows[i] + reach;
      if (wanted && i * turns / pieces == turn)
        start_copy_or_zeros<16>(To::beyond(slab + own_place, i * spacing, 0),
                                (const T*)p.input + at.offset, p.is_inside(at));
    }
  }

  ROCK_DEVICE void finish(u32, bool) { p.advance<Layout::nhwc>(tap); }
};

// For NCHW whose windows are single pixels, by runs of `Width` in one picture. `Base` is the copy
// of a stored matrix, from which only the start of a thread's run differs.
template <class T, class Base, int Outer, int Width>
struct Pixels : Base {
  ROCK_DEVICE explicit Pixels(const Patches& patches) : Base(own_run(patches)) {}

  ROCK_DEVICE static Input<T, Along::outer> own_run(const Patches& patches) {
    const Problem& p = patches.problem;
    const u32 start = thread_id() * Width % Outer;
    const u32 offset = patches.window<Width>(start).offset + patches.first_tap * p.channel_pitch;
    return {(const T*)p.input + offset - start, p.channel_pitch, Outer, patches.depth, false};
  }
};

// For filters of up to 16 by 16, by single elements. A wave takes some of the taps, and its lanes
// neighbouring windows. Each lane also follows one of those taps, and tells the others where it is.
template <class T, Layout L, int Outer, int Depth, int Threads>
struct WindowElements {
  using To = Slab<T, Along::outer, Outer, Depth>;
  static constexpr int count = Outer / wave_size, taps = Depth * wave_size / Threads;
  static constexpr bool ends_at_once = false;

  // Where a window starts or a tap reaches, and a set of the filter's rows and, from bit 16 on,
  // columns. A window's are those that lie in the padding, and a tap's its own.
  struct Lines {
    u32 offset, set;
  };

  const Problem& p;
  Lines windows[count], reach;
  u32 own_place;
  Tap tap;
  // How many taps lie between the wave's first and the filter's end.
  int left;

  ROCK_DEVICE explicit WindowElements(const Patches& patches) : p(patches.problem) {
    const u32 lane = thread_id() % wave_size, depth = wave_id() * taps;
    tap = p.tap<L>(patches.first_tap + depth + lane % taps), left = patches.depth - depth;
    own_place = To::place(lane, depth);
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const Point first = patches.window(lane + i * wave_size);
      windows[i] = {first.offset, padded(p.height, first.y, p.rows.value) |
                                      padded(p.width, first.x, p.columns.value) << 16};
    }
  }

  ROCK_DEVICE static u32 padded(const Axis& axis, u32 start, u32 lines) {
    u32 set = 0;
#pragma unroll 1
    for (u32 line = 0; line < lines; ++line) set |= u32(start + line * axis.dilation >= axis.length) << line;
    return set;
  }

  ROCK_DEVICE void fetch(u32 slab, int turn, int turns, bool wanted) {
    if (wanted) copy<false>(slab, turn, turns);
  }

  ROCK_DEVICE void finish(u32, bool) { p.advance<L>(tap); }
  ROCK_DEVICE void copy_shallow(u32 slab) { copy<true>(slab, 0, 1); }

  template <bool Shallow>
  ROCK_DEVICE void copy(u32 slab, int turn, int turns) {
    const auto of_lane = [](u32 value, u32 lane) { return bit_cast<u32>(from_lane(bit_cast<float>(value), lane)); };
    if (turn == 0) reach = {p.reach(tap).offset, 1u << tap.row % 16 | 0x10000u << tap.column};
#pragma unroll
    for (int t = 0; t < taps; ++t) {
      if (t * turns / taps != turn) continue;
      const Lines its = {of_lane(reach.offset, t), of_lane(reach.set, t)};
#pragma unroll
      for (int i = 0; i < count; ++i)
        start_copy_or_zeros<sizeof(T)>(To::beyond(slab + own_place, i * wave_size, t),
                                       (const T*)p.input + (windows[i].offset + its.offset),
                                       (windows[i].set & its.set) == 0 && (!Shallow || t < left));
    }
  }
};

// The sizes are those of `rock::WaveTiled`. With `Quads`, the host has found that both inputs are
// aligned and suit the copies by runs.
template <class T, Layout L, bool Quads, int M, int N, int K, int WM, int WN, int Slices, int Stages>
struct WaveTiled {
  static constexpr bool nhwc = L == Layout::nhwc;
  static constexpr Along of_windows = nhwc && Quads ? Along::depth : Along::outer;
  using Product = rock::WaveTiled<T, nhwc ? Along::depth : of_windows, nhwc ? of_windows : Along::depth,
                                  M, N, K, WM, WN, Slices, Stages>;
  static constexpr int threads = Product::threads, channels = nhwc ? M : N, pixels = nhwc ? N : M;

  using FilterRuns = typename Product::template ByRuns<Along::depth, channels>;
  using FilterElements = typename Product::template ByAny<Along::depth, channels>;
  using PixelRuns = Pixels<T, typename Product::template ByRuns<Along::outer, pixels>, pixels, 4>;
  using PixelElements = Pixels<T, typename Product::template ByAny<Along::outer, pixels>, pixels, 1>;
  using Windows = WindowElements<T, L, pixels, K, threads>;

  template <class FilterCopy, class PatchCopy>
  ROCK_DEVICE static void multiply(Product& product, const Input<T, Along::depth>& filters,
                                   const Patches& patches) {
    if constexpr (nhwc)
      product.template multiply<FilterCopy, PatchCopy, FilterElements, Windows>(filters, patches);
    else
      product.template multiply<PatchCopy, FilterCopy, Windows, FilterElements>(patches, filters);
  }

  ROCK_DEVICE static void run(const Problem& p) {
    const Tile<T, L, M, N> tile(p);
    const Patches patches = tile.template patches<Quads ? K : 1>();
    const Input<T, Along::depth> filters = tile.filters(patches);
    Product product = {};
    if constexpr (Quads) {
      using PatchRuns = Either<nhwc, ChannelRuns<T, pixels, K, threads>, PixelRuns>;
      multiply<FilterRuns, PatchRuns>(product, filters, patches);
    } else if (nhwc || !FilterRuns::suits_runs(filters)) {
      multiply<FilterElements, Windows>(product, filters, patches);
    } else if (p.depth == p.channels.value && p.height.padding == 0 && p.width.padding == 0) {
      multiply<FilterRuns, PixelElements>(product, filters, patches);
    } else {
      multiply<FilterRuns, Windows>(product, filters, patches);
    }
    product.exchange_sums([&](u32 left) {
      if (p.results.allows_quads) drain<4>(tile, left);
      else drain<1>(tile, left);
    });
  }

  // A thread keeps to its rows, and finishes several columns together.
  template <int Length>
  ROCK_DEVICE static void drain(const Tile<T, L, M, N>& tile, u32 left) {
    constexpr int along = M / Length, spacing = threads / along;
    constexpr int at_once = lesser((Product::lines + spacing - 1) / spacing, 4);
    const Problem& p = tile.p;
    const u32 row = thread_id() % along * Length;
    const u32 first = tile.offset(row, 0), pitch = nhwc ? p.outputs.value : p.plane.value;
#pragma unroll 1
    for (u32 line = thread_id() / along; line < Product::lines; line += at_once * spacing) {
      Unfinished<Length> runs[at_once];
#pragma unroll
      for (int i = 0; i < at_once; ++i) {
        const u32 column = left + Product::column_of(line + i * spacing);
        runs[i] = {Product::template total<Length>(line + i * spacing, row), first + column * pitch,
                   tile.channel(row, column), tile.holds(row, column)};
      }
      p.results.finish<T>(runs, nhwc);
    }
  }
};

}  // namespace rock::conv
