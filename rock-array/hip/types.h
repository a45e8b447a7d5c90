// The element types, under the names of `Type` in value.rs, and conversions among them.
#pragma once

#define DEVICE __device__ __forceinline__

namespace rock {

using I8 = signed char;
using I16 = short;
using I32 = int;
using I64 = long long;
using U8 = unsigned char;
using U16 = unsigned short;
using U32 = unsigned;
using U64 = unsigned long long;
using F32 = float;
using F64 = double;

// These three are only stored. `widen` gives what they are computed as.
struct Bool { U8 bits; };
struct F16 { U16 bits; };
struct Bf16 { U16 bits; };

template <class R>
struct Complex { R re, im; };
using C32 = Complex<F32>;
using C64 = Complex<F64>;

template <class T, class U> constexpr bool same = false;
template <class T> constexpr bool same<T, T> = true;
template <class T> constexpr bool is_float = same<T, F32> || same<T, F64>;
template <class T> constexpr bool is_complex = same<T, C32> || same<T, C64>;
template <class T> constexpr bool is_signed = same<T, I8> || same<T, I16> || same<T, I32> || same<T, I64>;
template <class T> constexpr bool is_integer = !is_float<T> && !is_complex<T>;

template <bool First, class T, class U> struct Choice { using Type = T; };
template <class T, class U> struct Choice<false, T, U> { using Type = U; };
template <bool First, class T, class U> using Either = typename Choice<First, T, U>::Type;

// Where arithmetic on T wraps, and is never undefined.
template <class T> using Unsigned = Either<sizeof(T) == 8, U64, U32>;

template <class To, class From>
DEVICE To bit_cast(const From& from) {
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

template <class T> DEVICE T lesser(T a, T b) { return a < b ? a : b; }

template <class T>
DEVICE T highest() {
  if constexpr (is_float<T>) return bit_cast<F32>(0x7f800000);
  else return T(~0ull >> (64 - 8 * sizeof(T) + is_signed<T>));
}

template <class T>
DEVICE T lowest() {
  if constexpr (is_float<T>) return -highest<T>();
  else return is_signed<T> ? T(-I64(highest<T>()) - 1) : T(0);
}

template <class T> DEVICE T widen(T x) { return x; }
DEVICE bool widen(Bool x) { return x.bits; }
DEVICE F32 widen(Bf16 x) { return bit_cast<F32>(U32(x.bits) << 16); }

#if defined(__clang__)
DEVICE F32 widen(F16 x) { return bit_cast<_Float16>(x); }
DEVICE F16 to_f16(F32 x) { return bit_cast<F16>(_Float16(x)); }
template <class T> DEVICE T* global(U64 address) { return (T*)(__attribute__((address_space(1))) T*)address; }
#else
DEVICE F32 widen(F16 x) {
  F32 wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
  return wide;
}
DEVICE F16 to_f16(F32 x) {
  F16 narrow;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
  return narrow;
}
// Told that the memory is global, NVRTC 13.0 never finishes compiling a reduction of bytes.
template <class T> DEVICE T* global(U64 address) { return (T*)address; }
#endif

// As Rust's `as`. A complex number gives its real part, and is true unless both parts are zero.
template <class To, class From>
DEVICE To convert(From x) {
  if constexpr (same<To, From>) return x;
  else if constexpr (is_complex<From> && is_complex<To>) return {decltype(To::re)(x.re), decltype(To::re)(x.im)};
  else if constexpr (is_complex<From>) return convert<To>(same<To, Bool> && x.re == 0 ? x.im : x.re);
  else if constexpr (is_complex<To>) return {decltype(To::re)(x), 0};
  else if constexpr (same<To, Bool>) return {x != From(0)};
  else if constexpr (same<To, F16>) return to_f16(F32(x));
  else if constexpr (same<To, Bf16>) {
    const F32 single = F32(x);
    const U32 bits = bit_cast<U32>(single), quiet = 1 << 22;
    return {U16((single != single ? bits | quiet : bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
  } else if constexpr (is_float<From> && is_integer<To>) {
    if (x != x) return 0;
    return x >= From(highest<To>()) ? highest<To>() : x <= From(lowest<To>()) ? lowest<To>() : To(x);
  } else return To(x);
}

// What sums and products of T are kept in.
template <class T>
using Wide = Either<is_complex<T>, C64, Either<is_float<decltype(widen(T()))>, F64, U64>>;

}  // namespace rock
