// What device code uses of the usual C and C++ headers, for a run-time compiler.
#ifndef ROCK_STANDARD_H
#define ROCK_STANDARD_H

#include "rock_constants.h"

// Where hipRTC has one of these built in, it is the same type.
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef long intptr_t;
typedef unsigned long uintptr_t;

#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-INT32_MAX - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-INT64_MAX - 1)
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 18446744073709551615ULL
#define SIZE_MAX ULONG_MAX
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_C(n) n##LL
#define UINT64_C(n) n##ULL

#ifndef INT_MAX
#define CHAR_BIT 8
#define SCHAR_MIN INT8_MIN
#define SCHAR_MAX INT8_MAX
#define UCHAR_MAX UINT8_MAX
#define SHRT_MIN INT16_MIN
#define SHRT_MAX INT16_MAX
#define USHRT_MAX UINT16_MAX
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define UINT_MAX UINT32_MAX
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN INT64_MIN
#define LLONG_MAX INT64_MAX
#define ULLONG_MAX UINT64_MAX
#endif

#ifndef FLT_MAX
#define FLT_MANT_DIG 24
#define FLT_EPSILON 0x1p-23f
#define FLT_TRUE_MIN 0x1p-149f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_MANT_DIG 53
#define DBL_EPSILON 0x1p-52
#define DBL_TRUE_MIN 0x1p-1074
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#endif

#ifndef NULL
#define NULL 0L
#endif
#ifndef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif
#if !defined(assert) && defined(NDEBUG)
#define assert(holds) ((void)0)
#elif !defined(assert)
#define assert(holds) ((holds) ? (void)0 : __assert_fail(#holds, __FILE__, __LINE__, __func__))
#endif

#define ROCK_CONSTEXPR __host__ __device__ constexpr

// `std` uses this namespace. So a name that the compiler has in `std` already hides ours.
namespace rock_std {

using ::int8_t, ::uint8_t, ::int16_t, ::uint16_t, ::int32_t, ::uint32_t, ::int64_t, ::uint64_t;
using ::intptr_t, ::uintptr_t, ::size_t, ::ptrdiff_t;
using ::printf, ::memcpy, ::memset, ::malloc, ::free;
using nullptr_t = decltype(nullptr);

template <class T, T V> struct integral_constant {
  static constexpr T value = V;
  using value_type = T;
  using type = integral_constant;
  ROCK_CONSTEXPR operator T() const { return V; }
};
template <bool B> using bool_constant = integral_constant<bool, B>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class T> struct type_is { using type = T; };
template <bool, class = void> struct enable_if {};
template <class T> struct enable_if<true, T> : type_is<T> {};
template <bool, class T, class> struct conditional : type_is<T> {};
template <class T, class F> struct conditional<false, T, F> : type_is<F> {};
template <class T> struct remove_const : type_is<T> {};
template <class T> struct remove_const<const T> : type_is<T> {};
template <class T> struct remove_cv : remove_const<T> {};
template <class T> struct remove_cv<volatile T> : remove_const<T> {};
template <class T> struct remove_reference : type_is<T> {};
template <class T> struct remove_reference<T&> : type_is<T> {};
template <class T> struct remove_reference<T&&> : type_is<T> {};
template <class T> struct remove_pointer : type_is<T> {};
template <class T> struct remove_pointer<T*> : type_is<T> {};
template <bool B, class T = void> using enable_if_t = typename enable_if<B, T>::type;
template <bool B, class T, class F> using conditional_t = typename conditional<B, T, F>::type;
template <class T> using remove_const_t = typename remove_const<T>::type;
template <class T> using remove_cv_t = typename remove_cv<T>::type;
template <class T> using remove_reference_t = typename remove_reference<T>::type;
template <class T> using remove_pointer_t = typename remove_pointer<T>::type;
template <class...> using void_t = void;

template <class, class> constexpr bool is_same_v = false;
template <class T> constexpr bool is_same_v<T, T> = true;
template <class T, class... Us> constexpr bool is_one_of = (is_same_v<remove_cv_t<T>, Us> || ...);
template <class T> constexpr bool is_floating_point_v = is_one_of<T, float, double>;
template <class T> constexpr bool is_unsigned_v =
    is_one_of<T, bool, uint8_t, uint16_t, unsigned, unsigned long, unsigned long long>;
template <class T> constexpr bool is_signed_v =
    is_one_of<T, char, int8_t, short, int, long, long long, float, double>;
template <class T> constexpr bool is_arithmetic_v = is_signed_v<T> || is_unsigned_v<T>;
template <class T> constexpr bool is_integral_v = is_arithmetic_v<T> && !is_floating_point_v<T>;
template <class T> constexpr bool is_pointer_v = !is_one_of<T, remove_pointer_t<remove_cv_t<T>>>;
template <class T, class U> struct is_same : bool_constant<is_same_v<T, U>> {};
template <class T> struct is_floating_point : bool_constant<is_floating_point_v<T>> {};
template <class T> struct is_unsigned : bool_constant<is_unsigned_v<T>> {};
template <class T> struct is_signed : bool_constant<is_signed_v<T>> {};
template <class T> struct is_arithmetic : bool_constant<is_arithmetic_v<T>> {};
template <class T> struct is_integral : bool_constant<is_integral_v<T>> {};
template <class T> struct is_pointer : bool_constant<is_pointer_v<T>> {};

template <class T> ROCK_CONSTEXPR remove_reference_t<T>&& move(T&& x) {
  return static_cast<remove_reference_t<T>&&>(x);
}
template <class T> ROCK_CONSTEXPR T&& forward(remove_reference_t<T>& x) { return static_cast<T&&>(x); }
template <class T> __host__ __device__ T&& declval();
template <class T> ROCK_CONSTEXPR void swap(T& a, T& b) {
  T old = static_cast<T&&>(a);
  a = static_cast<T&&>(b);
  b = static_cast<T&&>(old);
}
template <class T> ROCK_CONSTEXPR const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> ROCK_CONSTEXPR const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> ROCK_CONSTEXPR const T& clamp(const T& x, const T& low, const T& high) {
  return x < low ? low : high < x ? high : x;
}

template <class A, class B> struct pair { A first; B second; };

template <class T, size_t N> struct array {
  T elements[N];
  ROCK_CONSTEXPR size_t size() const { return N; }
  ROCK_CONSTEXPR T& operator[](size_t i) { return elements[i]; }
  ROCK_CONSTEXPR const T& operator[](size_t i) const { return elements[i]; }
  ROCK_CONSTEXPR T* data() { return elements; }
  ROCK_CONSTEXPR const T* data() const { return elements; }
  ROCK_CONSTEXPR T* begin() { return elements; }
  ROCK_CONSTEXPR const T* begin() const { return elements; }
  ROCK_CONSTEXPR T* end() { return elements + N; }
  ROCK_CONSTEXPR const T* end() const { return elements + N; }
};

template <class T, bool = is_floating_point_v<T>> struct limits_of {
  static constexpr int digits = is_one_of<T, bool> ? 1 : 8 * sizeof(T) - is_signed_v<T>;
  static ROCK_CONSTEXPR T max() { return T(UINT64_MAX >> (64 - digits)); }
  static ROCK_CONSTEXPR T min() { return is_signed_v<T> ? T(~(UINT64_MAX >> (64 - digits))) : T(0); }
  static ROCK_CONSTEXPR T lowest() { return min(); }
};

template <class T> struct limits_of<T, true> {
  static constexpr int digits = sizeof(T) == 4 ? FLT_MANT_DIG : DBL_MANT_DIG;
  static ROCK_CONSTEXPR T of(float narrow, double wide) { return T(sizeof(T) == 4 ? narrow : wide); }
  static ROCK_CONSTEXPR T max() { return of(FLT_MAX, DBL_MAX); }
  static ROCK_CONSTEXPR T min() { return of(FLT_MIN, DBL_MIN); }
  static ROCK_CONSTEXPR T lowest() { return -max(); }
  static ROCK_CONSTEXPR T epsilon() { return of(FLT_EPSILON, DBL_EPSILON); }
  static ROCK_CONSTEXPR T denorm_min() { return of(FLT_TRUE_MIN, DBL_TRUE_MIN); }
  static ROCK_CONSTEXPR T infinity() { return ROCK_INFINITY; }
  static ROCK_CONSTEXPR T quiet_NaN() { return ROCK_NAN; }
};

template <class T> struct numeric_limits : limits_of<T> {
  static_assert(is_arithmetic_v<T>, "at run time, numeric_limits has only C++'s own number types");
  static constexpr bool is_integer = is_integral_v<T>;
  static constexpr bool is_signed = is_signed_v<T>;
  static constexpr bool has_infinity = is_floating_point_v<T>;
};

}  // namespace rock_std

namespace std {
using namespace ::rock_std;
using ::abs, ::isfinite, ::isinf, ::isnan, ::signbit, ::acos, ::acosh, ::asin, ::asinh, ::atan,
    ::atan2, ::atanh, ::cbrt, ::ceil, ::copysign, ::cos, ::cosh, ::erf, ::erfc, ::exp, ::exp2,
    ::expm1, ::fabs, ::fdim, ::floor, ::fma, ::fmax, ::fmin, ::fmod, ::frexp, ::hypot, ::ilogb,
    ::ldexp, ::lgamma, ::llrint, ::llround, ::log, ::log10, ::log1p, ::log2, ::logb, ::lrint,
    ::lround, ::modf, ::nearbyint, ::nextafter, ::pow, ::remainder, ::rint, ::round, ::scalbn,
    ::sin, ::sinh, ::sqrt, ::tan, ::tanh, ::tgamma, ::trunc;
using ::ceilf, ::cosf, ::expf, ::fabsf, ::floorf, ::fmaxf, ::fminf, ::logf, ::powf, ::sinf, ::sqrtf,
    ::tanhf;
}  // namespace std

#undef ROCK_CONSTEXPR
#endif
