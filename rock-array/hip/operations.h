// The operations on elements, under the names of `Op` in node.rs.
#pragma once
#include "types.h"

namespace rock::op {

template <class To, class T> DEVICE auto Cast(T x) { return widen(convert<To>(x)); }
template <class T> DEVICE T IfElse(bool condition, T a, T b) { return condition ? a : b; }

#define ROCK_REAL(Name, function)                    \
  DEVICE F32 Name(F32 x) { return function##f(x); } \
  DEVICE F64 Name(F64 x) { return function(x); }
ROCK_REAL(Abs, fabs) ROCK_REAL(Sqrt, sqrt) ROCK_REAL(Cbrt, cbrt) ROCK_REAL(Erf, erf) ROCK_REAL(Erfc, erfc)
ROCK_REAL(Exp, exp) ROCK_REAL(Exp2, exp2) ROCK_REAL(ExpM1, expm1)
ROCK_REAL(Ln, log) ROCK_REAL(Log2, log2) ROCK_REAL(Log10, log10) ROCK_REAL(Ln1p, log1p)
ROCK_REAL(Sin, sin) ROCK_REAL(Cos, cos) ROCK_REAL(Tan, tan)
ROCK_REAL(Asin, asin) ROCK_REAL(Acos, acos) ROCK_REAL(Atan, atan)
ROCK_REAL(Sinh, sinh) ROCK_REAL(Cosh, cosh) ROCK_REAL(Tanh, tanh)
ROCK_REAL(Asinh, asinh) ROCK_REAL(Acosh, acosh) ROCK_REAL(Atanh, atanh)
ROCK_REAL(Floor, floor) ROCK_REAL(Ceil, ceil) ROCK_REAL(Round, round) ROCK_REAL(Trunc, trunc)
#undef ROCK_REAL

#define ROCK_REAL(Name, function)                              \
  DEVICE F32 Name(F32 x, F32 y) { return function##f(x, y); } \
  DEVICE F64 Name(F64 x, F64 y) { return function(x, y); }
ROCK_REAL(Powf, pow) ROCK_REAL(Atan2, atan2) ROCK_REAL(RoughHypot, hypot) ROCK_REAL(Rem, fmod) ROCK_REAL(Copysign, copysign)
#undef ROCK_REAL

template <class T> DEVICE bool Less(T a, T b) { return a < b; }
template <class T> DEVICE bool LessEqual(T a, T b) { return a <= b; }
template <class T> DEVICE bool Greater(T a, T b) { return a > b; }
template <class T> DEVICE bool GreaterEqual(T a, T b) { return a >= b; }
template <class T> DEVICE bool Equal(T a, T b) { return a == b; }
template <class R> DEVICE bool Equal(Complex<R> a, Complex<R> b) { return a.re == b.re && a.im == b.im; }
template <class T> DEVICE bool NotEqual(T a, T b) { return !Equal(a, b); }
template <class T> DEVICE bool IsNan(T x) { return NotEqual(x, x); }
template <class T> DEVICE bool IsInfinite(T x) { return Abs(x) == highest<T>(); }
template <class R> DEVICE bool IsInfinite(Complex<R> z) { return !IsNan(z) && (IsInfinite(z.re) || IsInfinite(z.im)); }
template <class T> DEVICE bool IsFinite(T x) { return !IsNan(x) && !IsInfinite(x); }
template <class T> DEVICE T Minimum(T a, T b) { return b < a || b != b ? b : a; }
template <class T> DEVICE T Maximum(T a, T b) { return b > a || b != b ? b : a; }

// A library's error of an ulp would make the largest number infinite.
template <class T>
DEVICE T Hypot(T x, T y) {
  const T large = Maximum(Abs(x), Abs(y));
  return Minimum(Abs(x), Abs(y)) < large * T(0x1p-30) ? large : RoughHypot(x, y);
}

template <class T> DEVICE T BitAnd(T a, T b) { return a & b; }
template <class T> DEVICE T BitOr(T a, T b) { return a | b; }
template <class T> DEVICE T BitXor(T a, T b) { return a ^ b; }
template <class T> DEVICE T Not(T x) { return ~x; }
DEVICE bool Not(bool x) { return !x; }
template <class T> DEVICE T Shl(T a, T b) { return Unsigned<T>(a) << (b & (8 * sizeof(T) - 1)); }
template <class T> DEVICE T Shr(T a, T b) { return a >> (b & (8 * sizeof(T) - 1)); }

// Integers wrap.
template <class T> using Ring = Either<is_integer<T>, Unsigned<T>, T>;
template <class T> DEVICE T Neg(T x) { return -Ring<T>(x); }
template <class T> DEVICE T Add(T a, T b) { return Ring<T>(a) + Ring<T>(b); }
template <class T> DEVICE T Sub(T a, T b) { return Ring<T>(a) - Ring<T>(b); }
template <class T> DEVICE T Mul(T a, T b) { return Ring<T>(a) * Ring<T>(b); }
template <class T> DEVICE T Abs(T x) { return is_signed<T> && x < T(1) ? Neg(x) : x; }
template <class T> DEVICE T Rem(T a, T b) { return b == 0 || (is_signed<T> && b == T(-1)) ? 0 : a % b; }
template <class T> DEVICE T NormSqr(T x) { return Mul(x, x); }
template <class T> DEVICE T Conj(T x) { return x; }
template <class T> DEVICE T Re(T x) { return x; }
template <class T> DEVICE T Im(T) { return 0; }
template <class T> DEVICE T Arg(T x) { return Atan2(T(0), x); }

template <class T>
DEVICE T Div(T a, T b) {
  if constexpr (is_float<T>) return a / b;
  else return b == 0 ? 0 : is_signed<T> && b == T(-1) ? Neg(a) : a / b;
}

template <class T>
DEVICE T Signum(T x) {
  if constexpr (is_float<T>) return x != x ? x : Copysign(T(1), x);
  else return x > 0 ? T(1) : x == 0 ? T(0) : T(-1);
}

#define ROCK_COMPLEX template <class R> DEVICE auto
ROCK_COMPLEX Re(Complex<R> z) { return z.re; }
ROCK_COMPLEX Im(Complex<R> z) { return z.im; }
ROCK_COMPLEX Arg(Complex<R> z) { return Atan2(z.im, z.re); }
ROCK_COMPLEX Abs(Complex<R> z) { return Hypot(z.re, z.im); }
ROCK_COMPLEX NormSqr(Complex<R> z) { return z.re * z.re + z.im * z.im; }
ROCK_COMPLEX Conj(Complex<R> z) { return Complex<R>{z.re, -z.im}; }
ROCK_COMPLEX Neg(Complex<R> z) { return Complex<R>{-z.re, -z.im}; }
ROCK_COMPLEX Ln(Complex<R> z) { return Complex<R>{Ln(Abs(z)), Arg(z)}; }
ROCK_COMPLEX Add(Complex<R> a, Complex<R> b) { return Complex<R>{a.re + b.re, a.im + b.im}; }
ROCK_COMPLEX Sub(Complex<R> a, Complex<R> b) { return Complex<R>{a.re - b.re, a.im - b.im}; }

ROCK_COMPLEX Mul(Complex<R> a, Complex<R> b) {
  return Complex<R>{a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Scaled by the divisor's larger part, so that no square overflows.
ROCK_COMPLEX Div(Complex<R> a, Complex<R> b) {
  const R scale = Maximum(Abs(b.re), Abs(b.im));
  a = {a.re / scale, a.im / scale}, b = {b.re / scale, b.im / scale};
  const R square = NormSqr(b);
  return Mul(a, Complex<R>{b.re / square, -b.im / square});
}

ROCK_COMPLEX Exp(Complex<R> z) {
  const R size = Exp(z.re);
  return Complex<R>{size * Cos(z.im), z.im == 0 ? z.im : size * Sin(z.im)};
}

ROCK_COMPLEX Sqrt(Complex<R> z) {
  if (IsInfinite(z.im)) return Complex<R>{highest<R>(), z.im};
  // By an even power of two, away from either end of the range.
  const R by = Maximum(Abs(z.re), Abs(z.im)) > 1 ? R(0.25) : R(0x1p30), re = Abs(z.re) * by * by;
  const R large = Sqrt((re + Hypot(re, z.im * by * by)) / 2) / by;
  const R small = large == 0 ? 0 : Abs(z.im) / (2 * large);
  return z.re < 0 ? Complex<R>{small, Copysign(large, z.im)} : Complex<R>{large, Copysign(small, z.im)};
}
#undef ROCK_COMPLEX

template <class T> DEVICE T Recip(T x) { return Div(convert<T>(1), x); }

template <class T>
DEVICE T Powi(T x, I32 power) {
  T result = convert<T>(1);
  if constexpr (is_integer<T>) x = power < 0 ? Recip(x) : x;
  for (U32 rest = Abs(power); rest; rest /= 2, x = Mul(x, x))
    if (rest % 2) result = Mul(result, x);
  return !is_integer<T> && power < 0 ? Recip(result) : result;
}

// An unsigned number that sorts as `x` does, with NaN last.
template <class T>
DEVICE Unsigned<T> SortKey(T x) {
  using Key = Unsigned<T>;
  constexpr Key sign = Key(1) << (8 * sizeof(Key) - 1);
  if constexpr (is_float<T>) return x != x ? ~Key(0) : x < 0 ? ~bit_cast<Key>(x) : bit_cast<Key>(x) | sign;
  else return Key(x) ^ (is_signed<T> ? sign : 0);
}

// The element that lies `index` steps of `stride` bytes past `address`.
template <class T>
DEVICE auto Fetch(U64 address, U64 index, I64 stride) {
  return widen(*global<const T>(address + index * stride));
}

template <class T>
struct Indexed {
  T value;
  U64 index;
};

template <class T> DEVICE Indexed<T> WithIndex(T value, U64 index) { return {value, index}; }

}  // namespace rock::op
