// A stage of the ring as the copy engine fills it, and the two ways in which waves multiply it.
//
// Both put B first, so a lane's neighbouring sums are neighbours in a column of C. A wave's sums
// are bands of 16 columns, and `Halves::place` extends along each.
#pragma once
#include "instructions.h"
#include "matrix.h"
#include "mma.h"

namespace rock::hopper {

extern ROCK_SHARED __align__(1024) char memory[];

// Where a byte of a line lies in a box. Lines have 128 bytes, in swizzled units of 16.
ROCK_DEVICE constexpr u32 swizzled(u32 line, u32 byte) { return line * 128 + (byte ^ line % 8 * 16); }

// How A or B is fetched. The engine is slow to make up lines that lie outside the matrix, so `edge`
// has a box of only as many as are left at the end.
struct InputMaps {
  TensorMap whole, edge;
};

// The depth of a product's last step is rounded up to a multiple of this.
template <class T>
constexpr int grain = (sizeof(T) <= 4 ? 32 : 128) / sizeof(T);

// `Outer` lines of A or B, 128 bytes deep. Where memory follows the outer axis, it is a row of
// square boxes, and otherwise one box.
template <class T, Along Contiguous, int Outer>
struct Boxes {
  static constexpr bool across = Contiguous == Along::outer;
  static constexpr u32 depth = 128 / sizeof(T), bytes = Outer * 128;
  static constexpr u32 lines = across ? depth : Outer, count = Outer / lines, box_bytes = lines * 128;
  static_assert(Outer % lines == 0, "boxes must divide the tile");

  // What lies ahead of a step along the two axes, with the depth rounded up to its grain.
  struct Left {
    int outer, depth;

    ROCK_DEVICE int in_lines() const { return across ? depth : outer; }
    ROCK_DEVICE int in_boxes() const { return across ? lesser(count, (outer + lines - 1) / lines) : 1; }

    ROCK_DEVICE u32 bytes() const {
      return outer > 0 ? in_boxes() * lesser<int>(lines, in_lines()) * 128 : 0;
    }
  };

  // Each of `Sharers` workgroups fetches its share of every box's lines for them all.
  template <int Sharers>
  ROCK_DEVICE static void fetch(u32 to, const InputMaps& maps, u32 outer, u32 deep, u32 matrix,
                                Left left, u32 rank, Barrier barrier) {
    constexpr int share = lines / Sharers;
    const int own = Sharers > 1 ? rank * share : 0;
    if (left.outer <= 0 || left.in_lines() <= own) return;
    const TensorMap& map = left.in_lines() < own + share ? maps.edge : maps.whole;
#pragma unroll
    for (u32 i = 0; i < count; ++i) {
      const u32 along = across ? outer + i * lines : deep, line = (across ? deep : outer) + own;
      const Box box = {along * u32(sizeof(T)), line, matrix};
      if (i == 0 || int(i * lines) < left.outer)
        start_load<Sharers>(to + i * box_bytes + own * 128, map, box, barrier);
    }
  }

  ROCK_DEVICE static constexpr u32 place(u32 outer, u32 deep) {
    return across ? outer / lines * box_bytes + swizzled(deep, outer % lines * sizeof(T))
                  : swizzled(outer, deep * sizeof(T));
  }

  // For `start_product`: an address, the bytes from box to box and from 8 lines to the next, and
  // the kind of swizzle.
  ROCK_DEVICE static u64 descriptor(u32 address) {
    constexpr u32 high = 1024 / 16 | 1 << 30;
    return u64(high) << 32 | (address % (1 << 18) / 16 | (across ? box_bytes / 16 : 1) << 16);
  }
};

// For the narrow types. Four waves side by side multiply straight from shared memory, and do not
// wait for the result.
template <class T, class OfA, class OfB, int WM, int WN>
struct GroupProduct {
  static_assert(WN == 16 && (sizeof(T) > 1 || !(OfA::across || OfB::across)), "no such instruction");
  // The stage before the latest is the one that is known to have been read.
  static constexpr bool lags = true;

  u32 own_a, own_b;
  Sum<T> sums[WM / 2];

  ROCK_DEVICE GroupProduct(u32 row, u32 column, Conjugates)
      : own_a(shared_address(memory) + OfA::place(row, 0)),
        own_b(shared_address(memory) + OfA::bytes + OfB::place(column / 64 * 64, 0)) {}

  ROCK_DEVICE void start() {}

  ROCK_DEVICE void add(u32 stage, int depth, bool is_first) {
    const u64 a = OfA::descriptor(own_a + stage), b = OfB::descriptor(own_b + stage);
    const auto start = [&](int deep) {
      start_product<T, WM, OfB::across, OfA::across>(
          sums, b + OfB::place(0, deep) / 16, a + OfA::place(0, deep) / 16, deep > 0 || !is_first);
    };
    // A branch within a group of products would cut it up.
    if (depth > 3 * grain<T>) {
      open_products();
#pragma unroll
      for (int deep = 0; deep < OfA::depth; deep += grain<T>) start(deep);
      close_products();
    } else {
#pragma unroll 1
      for (int deep = 0; deep < depth; deep += grain<T>) open_products(), start(deep), close_products();
    }
    await_products<1>();
  }

  ROCK_DEVICE void finish() {
    await_products<0>();
#pragma unroll
    for (auto& sum : sums) settle(sum);
  }

  ROCK_DEVICE Sum<T> sum(int, int i) const { return sums[i]; }
};

// For the wide types. Each wave multiplies by `Mma`, from its registers.
template <class T, class OfA, class OfB, int WM, int WN>
struct WaveProduct {
  using I = Mma<T>;
  static_assert(WN == 16 || WN * sizeof(T) % 128 == 0, "a wave's columns must not straddle boxes");
  static constexpr bool lags = false;

  u32 own_a, own_b;
  Conjugates conjugates;
  struct {
    typename I::Sums at[WN / 16][WM / 16];
  } sums;

  // The depth is taken in an order in which the four that lanes read together lie in different
  // banks, whichever way the lines run. Each bit of `deep` flips its own set of bits.
  ROCK_DEVICE static constexpr u32 shuffled(u32 deep) {
    const u32 b0 = deep % 2, b1 = deep / 2 % 2, b2 = deep / 4 % 2;
    if (sizeof(T) == 4) return b0 * 3 ^ b1 * 5 ^ b2 ^ deep / 8 * 8;
    if (sizeof(T) == 8) return b0 * 3 ^ b1 * 12 ^ b2 ^ deep / 8 * 4;
    return b0 * 2 ^ b1 * 4 ^ b2;
  }

  template <class From>
  ROCK_DEVICE static u32 own_place(u32 first) {
    const Place own = I::template origin<false, From::across>(thread_id() % 32);
    return From::place(first + own.outer, shuffled(own.other));
  }

  ROCK_DEVICE WaveProduct(u32 row, u32 column, Conjugates are)
      : own_a(own_place<OfA>(row)), own_b(OfA::bytes + own_place<OfB>(column)), conjugates(are) {}

  ROCK_DEVICE void start() { sums = {}; }

  // The bits of an offset below this may meet those of the lane's own place.
  template <class From>
  static constexpr u32 mixed = From::across ? (sizeof(T) == 8 ? 2048 : 1024) : 128;

  template <bool IsSecond, class From, int Blocks>
  ROCK_DEVICE static void read(typename I::Fragment (&into)[Blocks], u32 own, u32 turn) {
    own ^= From::place(0, shuffled(turn)) % mixed<From>;
    own += From::place(0, shuffled(turn)) / mixed<From> * mixed<From>;
#pragma unroll
    for (int i = 0; i < Blocks; ++i)
      I::template read<IsSecond, From::across>(into[i], [&](u32 outer, u32 deep) {
        const u32 offset = From::place(16 * i + outer, shuffled(deep));
        return memory + (own ^ offset % mixed<From>) + offset / mixed<From> * mixed<From>;
      });
  }

  ROCK_DEVICE void add(u32 stage, int depth, bool) {
    conjugates.fixed<T>([&](Conjugates are) {
      // Beside many sums, the compiler would read too far ahead and run out of registers.
      constexpr int together = sizeof(sums) <= 128 ? 4 : sizeof(T) == 16 && sizeof(sums) > 256 ? 2 : 1;
      if (grain<T> == OfA::depth || (together > 1 && depth >= OfA::depth)) add<together>(stage, OfA::depth, are);
      else add<1>(stage, lesser<int>(depth, OfA::depth), are);
    });
    // Without this, the stage can be released and refilled while the last reads are still queued.
    order_before_engine();
    wave_barrier();
  }

  template <int Together>
  ROCK_DEVICE void add(u32 stage, u32 depth, Conjugates are) {
#pragma unroll Together
    for (u32 deep = 0; deep < depth; deep += I::depth) {
      typename I::Fragment a[WM / 16], b[WN / 16];
      read<false, OfB>(b, stage + own_b, deep);
      read<true, OfA>(a, stage + own_a, deep);
#pragma unroll
      for (int i = 0; i < WM / 16; ++i)
#pragma unroll
        for (int j = 0; j < WN / 16; ++j) add_block<T>(sums.at[j][i], b[j], a[i], {are.b, are.a});
    }
  }

  ROCK_DEVICE void finish() {}

  ROCK_DEVICE Sum<T> sum(int band, int i) const { return sums.at[band][i / 8][i % 8]; }
};

}  // namespace rock::hopper
