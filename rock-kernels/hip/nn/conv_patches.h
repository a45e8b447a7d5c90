// The copies that carry panels of a convolution's windows to shared memory. They do for those what
// the copies of tiles.h do for a stored matrix.
#pragma once
#include "conv_tile.h"
#include "tiles.h"

namespace rock::conv {

// For NHWC whose channels fill whole panels. A panel then lies within one pixel of each window, so
// between one pixel and the next this is a `QuadCopy`, and padding is a line that is not read.
template <class T, int Outer, int Depth, int Threads>
struct ChannelQuads : QuadCopy<T, 1, Along::depth, Outer, Depth, Threads> {
  using Base = QuadCopy<T, 1, Along::depth, Outer, Depth, Threads>;
  using S = typename Base::S;

  const Problem& p;
  Point windows[S::lines];
  u32 is_inside[S::lines];
  // The same in every thread.
  Tap tap;

  ROCK_DEVICE explicit ChannelQuads(const Patches& patches)
      : Base({}), p(patches.problem), tap(p.tap<Layout::nhwc>(patches.first_tap)) {
#pragma unroll
    for (int l = 0; l < S::lines; ++l)
      windows[l] = patches.window(S::outer(l, 0)) + Point{0, 0, u32(S::depth(l, 0))};
    aim();
  }

  ROCK_DEVICE void aim() {
    const Point reach = p.reach(tap);
#pragma unroll
    for (int l = 0; l < S::lines; ++l) {
      const Point at = windows[l] + reach;
      is_inside[l] = p.is_inside(at);
      forget(is_inside[l]);
      this->next[l] = (const T*)p.input + at.offset;
#pragma unroll
      for (int r = 0; r < S::runs; ++r) this->held[l][r] = {};
    }
  }

  ROCK_DEVICE void fetch() {
    if (__builtin_expect(tap.channel == p.channels.value, 0)) {
      tap.channel = 0;
      if (++tap.column == p.columns.value) tap.column = 0, ++tap.row;
      aim();
    }
#pragma unroll
    for (int l = 0; l < S::lines; ++l) {
      if (!is_inside[l]) continue;
#pragma unroll
      for (int r = 0; r < S::runs; ++r)
        this->held[l][r] = load<4>(this->next[l] + r * S::along * 4);
    }
  }

  ROCK_DEVICE void advance() { Base::advance(), tap.channel += Depth; }
};

// For NCHW whose windows are its pixels, in pictures of whole quads. Only the start of a thread's
// quad differs from that of a stored matrix.
template <class T, int Outer, int Depth, int Threads>
struct PixelQuads : QuadCopy<T, 1, Along::outer, Outer, Depth, Threads> {
  using Base = QuadCopy<T, 1, Along::outer, Outer, Depth, Threads>;

  ROCK_DEVICE explicit PixelQuads(const Patches& patches) : Base(own_quad(patches)) {}

  ROCK_DEVICE static Input<T, Along::outer> own_quad(const Patches& patches) {
    const Problem& p = patches.problem;
    const u32 offset = patches.window<4>(Base::S::outer(0, 0)).offset;
    return {(const T*)p.input + (offset + patches.first_tap * p.channel_pitch), p.channel_pitch, 4,
            patches.depth, false};
  }
};

// For any convolution, by single elements. A thread takes one tap of several windows, so it has
// only one tap to move on. Neighbouring lanes take what is likeliest to be neighbours in memory.
template <class T, Layout L, int Outer, int Depth, int Threads>
struct PatchElements {
  static constexpr int across = Threads / Depth, lines = Outer / across;
  static_assert(across * Depth == Threads && lines * across == Outer && Depth % 8 == 0,
                "threads must divide the panel");

  struct S {
    ROCK_DEVICE static u32 outer() { return thread_id() / (L == Layout::nhwc ? 8 : 1) % across; }

    // The depths that 32 lanes store are as far apart as lets them meet different banks.
    ROCK_DEVICE static u32 depth() {
      const u32 thread = thread_id(), eights = thread / (8 * across) * 8;
      if (L == Layout::nhwc) return eights + thread % 8;
      constexpr u32 together = across >= 32 ? 1 : lesser(32 / across, 8);
      const u32 turn = thread / across % 8;
      return eights + turn % together * (8 / together) + turn / together;
    }

    ROCK_DEVICE static int own() { return Panel<float, Outer, Depth>::line(depth()) + outer(); }
  };

  const Problem& p;
  Point windows[lines];
  Tap tap;
  bool is_past_depth;
  Optional<T> held[lines];

  ROCK_DEVICE explicit PatchElements(const Patches& patches)
      : p(patches.problem),
        tap(p.tap<L>(patches.first_tap + S::depth())),
        is_past_depth(int(S::depth()) >= patches.depth) {
#pragma unroll
    for (int l = 0; l < lines; ++l) windows[l] = patches.window(S::outer() + l * across);
  }

  // Only a copy's first panel may be `Shallow`, that is, cut short by the filter's end.
  template <bool Shallow = false>
  ROCK_DEVICE void fetch() {
    if (Shallow && is_past_depth) return;
    const Point reach = p.reach(tap);
#pragma unroll
    for (int l = 0; l < lines; ++l) {
      const Point at = windows[l] + reach;
      held[l] = {};
      if (p.is_inside(at)) held[l].read((const T*)p.input + at.offset);
    }
  }

  ROCK_DEVICE void advance() { p.advance<L>(tap); }

  ROCK_DEVICE void store(float* own_place, Least<T>& seen) const {
#pragma unroll
    for (int l = 0; l < lines; ++l) own_place[l * across] = seen(widen(held[l].get()));
  }
};

}  // namespace rock::conv
