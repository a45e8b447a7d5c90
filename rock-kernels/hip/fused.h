// A bias and an activation, applied to a product before it is rounded and stored.
#pragma once
#include "activation.h"
#include "problem.h"

namespace rock {

// The function is fixed when the kernel is compiled, since its code is repeated for each sum.
template <class Stored, Activation::Kind Kind>
struct BiasAndActivation {
  // One for each row, or null.
  const Stored* bias;
  float parameter;

  ROCK_DEVICE BiasAndActivation from(int row) const { return {bias ? bias + row : bias, parameter}; }

  // Those of `values` that lie past the matrix's `rows` are never stored.
  template <int Length>
  ROCK_DEVICE void apply(float (&values)[Length], int row, int rows) const {
    if (bias) {
#pragma unroll
      for (int i = 0; i < Length; ++i) values[i] += widen(bias[lesser(row + i, rows - 1)]);
    }
    Activation{Kind, parameter}.apply(values);
  }
};

template <Activation::Kind Kind>
struct FusedProblem : Problem {
  template <class T, class Update>
  ROCK_DEVICE void with_output(u32 index, u32 part, Update update) const {
    Problem::with_output<T>(index, part, [&](auto c) {
      using Stored = typename decltype(c)::Stored;
      const BiasAndActivation<Stored, Kind> epilogue = {(const Stored*)bias, parameter};
      update(Output<Stored, BiasAndActivation<Stored, Kind>>{c.c, c.d, c.ldc, c.ldd, c.rows,
                                                             c.columns, c.alpha, c.beta, epilogue});
    });
  }
};

}  // namespace rock
