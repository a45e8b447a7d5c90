// The types of elements, and runs of them. target.h includes this, after defining its macros.
#pragma once

namespace rock {

using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;

// The narrow types are only stored. Arithmetic happens in their `Sum`.
struct F16 {
  unsigned short bits;
};

struct Bf16 {
  unsigned short bits;
};

struct I8 {
  unsigned char bits;
};

template <class R>
struct Complex {
  R re, im;
};

template <class T, class U>
constexpr bool same = false;
template <class T>
constexpr bool same<T, T> = true;

template <class T>
constexpr bool is_complex = same<T, Complex<float>> || same<T, Complex<double>>;

template <bool First, class T, class U>
struct Choice {
  using Type = T;
};

template <class T, class U>
struct Choice<false, T, U> {
  using Type = U;
};

template <bool First, class T, class U>
using Either = typename Choice<First, T, U>::Type;

// What products of T are added up in. Integers are unsigned so that they may wrap.
template <class T>
using Sum = Either<sizeof(T) == 1, u32, Either<sizeof(T) == 2, float, T>>;

template <class T>
ROCK_DEVICE constexpr T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class To, class From>
ROCK_DEVICE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "sizes must agree");
  union {
    From from;
    To to;
  } both = {from};
  return both.to;
}

// Neighbouring elements that are moved together, by as few instructions as there can be. Narrow
// ones stay packed in words, so that a copy never takes them apart.
template <class T, int Length>
struct alignas(Length * sizeof(T) < 16 ? Length * sizeof(T) : 16) Run {
  static constexpr int packed = sizeof(T) < 4 && Length > 1 ? 4 / sizeof(T) : 1;
  Either<(packed > 1), u32, T> at[Length / packed];

  ROCK_DEVICE T get(int i) const {
    if constexpr (packed == 1) return at[i];
    else return {decltype(T::bits)(at[i / packed] >> i % packed * 8 * sizeof(T))};
  }

  // Each element is set once, in a run that started as zeros.
  ROCK_DEVICE void set(int i, T value) {
    if constexpr (packed == 1) at[i] = value;
    else at[i / packed] |= u32(value.bits) << i % packed * 8 * sizeof(T);
  }

  // Zeroes the first `count` elements, if that is positive.
  ROCK_DEVICE void clear_first(int count) {
#pragma unroll
    for (int i = 0; i < Length; i += packed) {
      const int here = count < i ? 0 : lesser(count - i, packed);
      if constexpr (packed > 1) at[i / packed] &= u32(~0ull << here * 8 * sizeof(T));
      else if (here) at[i] = {};
    }
  }
};

template <class T>
using Quad = Run<T, 4>;

}  // namespace rock
