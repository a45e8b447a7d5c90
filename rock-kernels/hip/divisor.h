// Division by a number that the host knows, as a multiplication and a shift.
#pragma once
#include "target.h"

namespace rock {

// `Divisor` of divisor.rs. It divides numbers below 2^31.
struct Divisor {
  u32 value, multiplier, shift;

  ROCK_DEVICE u32 quotient(u32 n) const { return (u32(u64(n) * multiplier >> 32) + n) >> shift; }

  // Returns the remainder, and leaves the quotient in `n`.
  ROCK_DEVICE u32 take(u32& n) const {
    const u32 whole = n;
    n = quotient(n);
    return whole - n * value;
  }
};

}  // namespace rock
