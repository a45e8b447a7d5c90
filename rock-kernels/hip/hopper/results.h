// How a wave's sums reach D: through buffers of its own in shared memory, each a box of 16 columns.
#pragma once
#include "problem.h"
#include "products.h"

namespace rock::hopper {

constexpr u32 buffer_bytes = 16 * 128;

// Each call looks like a new value, so what is derived from it holds no register in the main loop.
ROCK_DEVICE u32 lane_id() {
  u32 id = thread_id();
  forget(id);
  return id % 32;
}

template <class T, int WM, int WN, int Buffers>
struct Results {
  using S = Sum<T>;
  static_assert(WM * sizeof(S) % 128 == 0, "a wave's rows must fill boxes");

  // Where the wave's buffers start in `memory`, and which is next.
  u32 first, turn = 0;

  // Fills a buffer with the rows of one band from `top` on, as `convert` turns each pair to `To`.
  template <class To, class Product, class Convert>
  ROCK_DEVICE static void fill(u32 buffer, const Product& product, int band, int top,
                               Convert convert) {
    const Place own = Halves::place(lane_id(), 0);
    const u32 start = buffer + swizzled(own.outer, own.other * sizeof(To));
#pragma unroll
    for (int i = 0; i < 64 / sizeof(To); i += 2) {
      const Place at = Halves::place(0, i);
      const S sums[] = {product.sum(band, top / 2 + i), product.sum(band, top / 2 + i + 1)};
      const Run<To, 2> pair = convert(sums, top + at.other + own.other);
      const u32 to = (start ^ at.other * sizeof(To)) + at.outer * 128;
      if constexpr (sizeof(pair) <= 16) {
        *(Run<To, 2>*)(memory + to) = pair;
      } else {
        *(Run<To, 1>*)(memory + to) = {{pair.at[0]}};
        *(Run<To, 1>*)(memory + (to ^ 16)) = {{pair.at[1]}};
      }
    }
  }

  // By the copy engine, which works on while the wave multiplies its next tile. C is not read.
  template <class Out, class Product>
  ROCK_DEVICE void send(const Out& c, const Product& product, const TensorMap& map, Corner corner,
                        u32 matrix) {
    using Stored = typename Out::Stored;
    const auto finish = [&](const S* sums, int row) {
      Run<S, 2> result = c.template scaled<2>(sums);
      c.epilogue.apply(result.at, corner.row + row, c.rows);
      if constexpr (same<Stored, S>) return result;
      else return Run<Stored, 2>{{pack<Stored>(result.at[0], result.at[1])}};
    };
#pragma unroll
    for (int band = 0; band < WN / 16; ++band)
#pragma unroll
      for (int top = 0; top < WM; top += 128 / sizeof(Stored)) {
        if (!c.holds(corner.row + top, corner.column + 16 * band)) continue;
        const u32 buffer = first + turn * buffer_bytes;
        turn = turn + 1 == Buffers ? 0 : turn + 1;
        if (is_elected()) await_stores<Buffers - 1>();
        wave_barrier();
        fill<Stored>(buffer, product, band, top, finish);
        order_before_engine();
        wave_barrier();
        const Box box = {u32((corner.row + top) * sizeof(Stored)), u32(corner.column + 16 * band), matrix};
        if (is_elected()) start_store(map, box, shared_address(memory) + buffer);
      }
  }

  // By the lanes, for any beta and any alignment.
  template <class Out, class Product>
  ROCK_DEVICE void update(Out c, const Product& product, Corner corner) const {
    forget(c.ldc), forget(c.ldd);
    constexpr int height = 128 / sizeof(S), each_band = WM / height, boxes = WN / 16 * each_band;
    const auto keep = [](const S* sums, int) { return Run<S, 2>{{sums[0], sums[1]}}; };
#pragma unroll 1
    for (int box = 0; box < boxes; ++box) {
      const int row = corner.row + box % each_band * height;
      const int column = corner.column + box / each_band * 16;
      if (!c.holds(row, column)) continue;
      wave_barrier();
#pragma unroll
      for (int known = 0; known < boxes; ++known)
        if (known == box) fill<S>(first, product, known / each_band, known % each_band * height, keep);
      wave_barrier();
      if (c.allows_quads() && c.holds(row + height - 1, column))
        drain<16 / sizeof(S)>(c.from(row, column));
      else
        drain<1>(c.from(row, column));
    }
  }

  template <int Length, class Out>
  ROCK_DEVICE void drain(const Out& box) const {
    constexpr int along = 128 / sizeof(S) / Length, spacing = 32 / along;
    constexpr int at_once = lesser(16 / spacing, 8);
    const u32 lane = lane_id(), row = lane % along * Length;
#pragma unroll 1
    for (u32 left = lane / along; left < 16 && box.holds(row, left); left += at_once * spacing) {
      Run<S, Length> sums[at_once];
#pragma unroll
      for (int i = 0; i < at_once; ++i)
        sums[i] = *(const Run<S, Length>*)(memory + first + swizzled(left + i * spacing, row * sizeof(S)));
      box.from(row, left).update_columns(sums, [](int i) { return i * spacing; });
    }
  }
};

}  // namespace rock::hopper
