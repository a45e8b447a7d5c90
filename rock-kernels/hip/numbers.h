// Arithmetic that reads the same for every type of element.
#pragma once
#include "target.h"

namespace rock {

template <class T>
ROCK_DEVICE T widen(T x) {
  return x;
}

ROCK_DEVICE float widen(Bf16 x) { return bit_cast<float>(u32(x.bits) << 16); }
ROCK_DEVICE u32 widen(I8 x) { return (signed char)x.bits; }

// An element of A or B as it enters the product.
template <class T>
ROCK_DEVICE Sum<T> factor(T x, bool) {
  return widen(x);
}

template <class R>
ROCK_DEVICE Complex<R> factor(Complex<R> x, bool conjugate) {
  return {x.re, conjugate ? -x.im : x.im};
}

// The nearest T, or the even one of two.
template <class T>
ROCK_DEVICE T round_to(Sum<T> x) {
  if constexpr (same<T, F16>) {
    return to_f16(x);
  } else if constexpr (same<T, Bf16>) {
    return to_bf16(x);
  } else {
    return x;
  }
}

template <class R>
ROCK_DEVICE bool operator==(Complex<R> a, Complex<R> b) {
  return a.re == b.re && a.im == b.im;
}

template <class R>
ROCK_DEVICE void operator+=(Complex<R>& a, Complex<R> b) {
  a.re += b.re, a.im += b.im;
}

template <class R>
ROCK_DEVICE Complex<R> operator*(Complex<R> a, Complex<R> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class S, int Length>
ROCK_DEVICE void operator+=(Run<S, Length>& a, const Run<S, Length> b) {
#pragma unroll
  for (int i = 0; i < Length; ++i) a.at[i] += b.at[i];
}

template <class T>
ROCK_DEVICE T one() {
  T x = {};
  if constexpr (is_complex<T>) x.re = 1;
  else x = 1;
  return x;
}

// Adds the product of two `factor`s.
template <class T>
ROCK_DEVICE void multiply_add(T& sum, T a, T b) {
  sum += a * b;
}

ROCK_DEVICE void multiply_add(u32& sum, u32 a, u32 b) { sum += small_product(a, b); }

template <class R>
ROCK_DEVICE void multiply_add(Complex<R>& sum, Complex<R> a, Complex<R> b) {
  sum.re = fused_add(a.re, b.re, sum.re);
  sum.im = fused_add(a.im, b.re, sum.im);
  sum.im = fused_add(a.re, b.im, sum.im);
  sum.re = fused_add(-a.im, b.im, sum.re);
}

// The same where subnormal numbers may be taken for zero.
ROCK_DEVICE void flushing_multiply_add(float& sum, float a, float b) {
  sum = flushing_add(a, b, sum);
}

ROCK_DEVICE void flushing_multiply_add(Complex<float>& sum, Complex<float> a, Complex<float> b) {
  sum.re = flushing_add(-a.im, b.im, flushing_add(a.re, b.re, sum.re));
  sum.im = flushing_add(a.re, b.im, flushing_add(a.im, b.re, sum.im));
}

// Whether this target multiplies T faster by `flushing_multiply_add`.
template <class T>
constexpr bool gains_by_flushing =
    fast_add_flushes && (same<Sum<T>, float> || same<Sum<T>, Complex<float>>);

// Whether that could lose anything. No product of f16 comes near f32's subnormal numbers.
template <class T>
constexpr bool risks_flushing = gains_by_flushing<T> && !same<T, F16>;

// The least exponent among the numbers that it has passed on, zeros aside, where that matters.
template <class T>
struct Least {
  int value = 0;
  // Known to the compiler, so it takes no register.
  bool is_second = false;

  template <class W>
  ROCK_DEVICE W operator()(W word) {
    if constexpr (risks_flushing<T> && same<W, float>) {
      value = lesser(value, exponent(word));
      // Otherwise all of a panel's exponents would hold registers at once.
      if (is_second) compute_now(value);
      is_second = !is_second;
    } else if constexpr (risks_flushing<T>) {
      (*this)(word.re), (*this)(word.im);
    }
    return word;
  }
};

template <class R>
ROCK_DEVICE void compute_now(Complex<R>& x) {
  compute_now(x.re), compute_now(x.im);
}

template <class T>
struct Dot<T, 1> {
  using Partial = Sum<T>;
  ROCK_DEVICE static Partial total(Partial sum) { return sum; }
  ROCK_DEVICE static void add(Partial& sum, Partial a, Partial b) { multiply_add(sum, a, b); }
};

// What `Dot<T, Pack>` multiplies.
template <class T, int Pack>
using Word = Either<Pack == 1, Sum<T>, u32>;

}  // namespace rock
