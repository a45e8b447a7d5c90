// Finding and moving elements in several strided arrays at once, four neighbours to a thread.
// The structures are those that walk.rs writes. `most_axes` and `operands` are defined before.
#pragma once
#include "types.h"

namespace rock {

constexpr U32 threads = 256;

// The quotient of n below 2^63 is (n + (n * multiplier >> 64)) >> shift.
struct Divisor {
  U64 value, multiplier, shift;
};

// A place in each operand, as an address, or as a number for an operand that only counts.
struct Cursor {
  U64 at[operands];

  DEVICE void advance(U64 steps, const I64 (&strides)[operands]) {
#pragma unroll
    for (int k = 0; k < operands; ++k) at[k] += steps * strides[k];
  }
};

// Axes, from the fastest. The first two are counted in runs of `widths` elements.
struct Space {
  U64 count, rank, lengths[2], widths[2];
  struct {
    Divisor runs;
    I64 strides[operands];
  } axes[most_axes];

  // Moves `cursor` by `index`, and gives the elements that the first two axes have left there.
  DEVICE void find(U64 index, Cursor& cursor, U64 (&left)[2]) const {
    left[1] = 1;
#pragma unroll
    for (int a = 0; a < most_axes; ++a) {
      U64 own = index;
      if (a + 1 < U32(rank)) {
        index = (index + __umul64hi(index, axes[a].runs.multiplier)) >> U32(axes[a].runs.shift);
        own -= index * axes[a].runs.value;
      }
      if (a < 2) own *= U32(widths[a]), left[a] = lengths[a] - own;
      cursor.advance(own, axes[a].strides);
      if (a + 1 >= U32(rank)) break;
    }
  }
};

// Four elements. Narrow ones stay packed in words, so that a load need not be waited for.
template <class T>
struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Quad {
  static constexpr int packed = sizeof(T) < 4 ? 4 / sizeof(T) : 1;
  using Bits = Either<sizeof(T) == 1, U8, U16>;
  Either<(packed > 1), U32, T> words[4 / packed];

  DEVICE T get(int i) const {
    if constexpr (packed == 1) return words[i];
    else return bit_cast<T>(Bits(words[i / packed] >> i % packed * 8 * sizeof(T)));
  }

  // Each element is set once, in a quad that began as zeros.
  DEVICE void set(int i, T value) {
    if constexpr (packed == 1) words[i] = value;
    else words[i / packed] |= U32(bit_cast<Bits>(value)) << i % packed * 8 * sizeof(T);
  }

  DEVICE static bool is_whole(U64 address, I64 stride, U32 count) {
    return stride == sizeof(T) && count == 4 && U32(address) % alignof(Quad) == 0;
  }

  // Reads `count` elements, from 1 to 4. The others repeat the last of those.
  DEVICE static Quad load(U64 address, I64 stride, U32 count) {
    if (is_whole(address, stride, count)) return *global<const Quad>(address);
    Quad quad = {};
#pragma unroll
    for (U32 i = 0; i < 4; ++i) {
      quad.set(i, *global<const T>(address));
      address += i + 1 < count ? stride : 0;
    }
    return quad;
  }

  DEVICE void store(U64 address, I64 stride, U32 count) const {
    if (is_whole(address, stride, count)) {
      *global<Quad>(address) = *this;
      return;
    }
#pragma unroll
    for (U32 i = 0; i < 4; ++i)
      if (i < count) *global<T>(address + i * stride) = get(i);
  }
};

// What a thread works on: up to four elements of up to four rows.
struct Patch {
  Cursor first;
  const I64 (&along)[operands], (&across)[operands];
  U32 columns, rows;
};

// The places of a patch in operand `k`. Those past its edge repeat the last.
struct Places {
  U64 first;
  I64 along, across;
  U32 columns, rows;

  DEVICE Places() {}
  DEVICE Places(const Patch& patch, int k)
      : first(patch.first.at[k]), along(patch.along[k]), across(patch.across[k]), columns(patch.columns), rows(patch.rows) {}

  DEVICE U64 get(U32 row, U32 column) const {
    return first + (row ? lesser(row, rows - 1) * across : 0) + (column ? lesser(column, columns - 1) * along : 0);
  }
};

// The elements of a patch in operand `k`. With four rows, they are read along whichever side is contiguous.
template <class T, int Rows>
struct Elements {
  Quad<T> lines[Rows];
  bool is_transposed;

  DEVICE Elements() {}
  DEVICE Elements(const Patch& patch, int k) {
    const Places places(patch, k);
    is_transposed = Rows > 1 && places.across == sizeof(T) && places.along != sizeof(T);
#pragma unroll
    for (int i = 0; i < Rows; ++i)
      lines[i] = Quad<T>::load(is_transposed ? places.get(0, i) : places.get(i, 0),
                               is_transposed ? places.across : places.along,
                               is_transposed ? patch.rows : patch.columns);
  }

  DEVICE auto get(int row, int column) const {
    if constexpr (Rows == 1) return widen(lines[0].get(column));
    else {
      const auto straight = widen(lines[row].get(column)), turned = widen(lines[column].get(row));
      return is_transposed ? turned : straight;
    }
  }
};

}  // namespace rock
