// Elementary functions, exchanges between lanes and packing, as each GPU has them.
#pragma once
#include "numbers.h"

namespace rock {

// The first four are single instructions that err by an ulp or two, and take a subnormal argument
// or result for zero. `from_lane` gives `x` as another lane has it; the whole wave must call it.
// `from_partner` takes the lane whose number differs in `bits`. `greater` ignores a NaN.
#if defined(__AMDGCN__)

ROCK_DEVICE float power_of_2(float x) { return __builtin_amdgcn_exp2f(x); }
ROCK_DEVICE float logarithm_2(float x) { return __builtin_amdgcn_logf(x); }
ROCK_DEVICE float reciprocal(float x) { return __builtin_amdgcn_rcpf(x); }
ROCK_DEVICE float reciprocal_root(float x) { return __builtin_amdgcn_rsqf(x); }
ROCK_DEVICE float root(float x) { return __builtin_sqrtf(x); }

ROCK_DEVICE float from_lane(float x, u32 lane) {
  return bit_cast<float>(__builtin_amdgcn_ds_bpermute(lane * 4, bit_cast<int>(x)));
}

ROCK_DEVICE float from_partner(float x, u32 bits) {
  return from_lane(x, __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) ^ bits);
}

ROCK_DEVICE float greater(float a, float b) { return __builtin_fmaxf(a, b); }

template <class T>
ROCK_DEVICE u32 pack(float low, float high) {
  return joined(round_to<T>(low).bits, round_to<T>(high).bits);
}

// Whether a lane's sums of `Mma` lie as it needs them for B, and not for A, in a next product.
constexpr bool sums_feed_b = true;

// As target.h's. NVRTC would otherwise compute `value` again in each round of a loop.
ROCK_DEVICE void forget(u32& value) { compute_now(value); }

#else

#define ROCK_BY(name, instruction)                        \
  ROCK_DEVICE float name(float x) {                       \
    float y;                                              \
    asm(instruction ".f32 %0, %1;" : "=f"(y) : "f"(x));   \
    return y;                                             \
  }
ROCK_BY(power_of_2, "ex2.approx.ftz")
ROCK_BY(logarithm_2, "lg2.approx.ftz")
ROCK_BY(reciprocal, "rcp.approx.ftz")
ROCK_BY(reciprocal_root, "rsqrt.approx.ftz")
ROCK_BY(root, "sqrt.rn")
#undef ROCK_BY

ROCK_DEVICE float from_lane(float x, u32 lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+f"(x) : "r"(lane));
  return x;
}

ROCK_DEVICE float from_partner(float x, u32 bits) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+f"(x) : "r"(bits));
  return x;
}

ROCK_DEVICE float greater(float a, float b) {
  asm("max.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

template <class T>
ROCK_DEVICE u32 pack(float low, float high) {
  u32 both;
  if constexpr (same<T, F16>) asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(high), "f"(low));
  else asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(high), "f"(low));
  return both;
}

constexpr bool sums_feed_b = false;

ROCK_DEVICE void forget(u32& value) { asm volatile("" : "+r"(value)); }

#endif

ROCK_DEVICE float exponential(float x) { return power_of_2(x * 1.44269504f); }
ROCK_DEVICE float logarithm(float x) { return logarithm_2(x) * 0.693147181f; }
ROCK_DEVICE float magnitude(float x) { return bit_cast<float>(bit_cast<u32>(x) & 0x7fffffff); }
ROCK_DEVICE float infinity() { return bit_cast<float>(0x7f800000); }

}  // namespace rock
