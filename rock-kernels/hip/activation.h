// The functions that are applied to each element, chosen by an argument of the kernel.
#pragma once
#include "intrinsics.h"

namespace rock {

// exp(x) - 1, which keeps its precision near zero.
ROCK_DEVICE float exponential_less_1(float x) {
  const float high = 1 / 120.f + x * (1 / 720.f + x * (1 / 5040.f));
  const float tail = 1 / 6.f + x * (1 / 24.f + x * high);
  return magnitude(x) < 0.35f ? x + x * x * (0.5f + x * tail) : exponential(x) - 1;
}

ROCK_DEVICE float sigmoid(float x) { return reciprocal(1 + exponential(-x)); }

ROCK_DEVICE float hyperbolic_tangent(float x) {
  const float e = exponential_less_1(-2 * magnitude(x)), y = e * reciprocal(e + 2);
  return x < 0 ? y : -y;
}

// The standard normal distribution function. The polynomial is a minimax fit to the tail divided
// by exp(-x * x / 2), with a relative error of 2e-7 for as long as an f32 holds that tail.
ROCK_DEVICE float normal_distribution(float x) {
  const float t = reciprocal(1 + 0.3125f * magnitude(x));
  const float high = -0.00340048021f + t * (0.139197112f + t * (-0.135159641f + t * 0.0351802638f));
  const float fit =
      0.124664684f + t * (0.12486939f + t * (0.109872846f + t * (0.104775924f + t * high)));
  const float tail = t * fit * power_of_2(x * x * -0.72134752f);
  return x < 0 ? tail : 1 - tail;
}

// `Encoded` of activation.rs. Each function makes a NaN of a NaN.
struct Activation {
  enum Kind : u32 { identity, relu, leaky_relu, clipped_relu, elu, logistic, tanh, silu, gelu, gelu_tanh };
  Kind kind;
  float parameter;

  // Replaces each of `values`, after one branch for them all.
  template <int Count>
  ROCK_DEVICE void apply(float (&values)[Count]) const {
    const float p = parameter;
    if (kind == identity) return;
    if (kind == relu) each(values, [](float x) { return x < 0 ? 0 : x; });
    else if (kind == leaky_relu) each(values, [p](float x) { return x > 0 ? x : x * p; });
    else if (kind == clipped_relu) each(values, [p](float x) { return clip(x < 0 ? 0 : x, p); });
    else if (kind == elu)
      each(values, [p](float x) { return x > 0 ? x : p * exponential_less_1(x); });
    else if (kind == logistic) each(values, [](float x) { return sigmoid(x); });
    else if (kind == tanh) each(values, [](float x) { return hyperbolic_tangent(x); });
    else if (kind == silu) each(values, [](float x) { return x * sigmoid(x); });
    else if (kind == gelu) each(values, [](float x) { return x * normal_distribution(x); });
    else each(values, [](float x) { return x * sigmoid(x * (1.59576912f + 0.0713548163f * x * x)); });
  }

  ROCK_DEVICE float operator()(float x) const {
    float values[] = {x};
    apply(values);
    return values[0];
  }

 private:
  ROCK_DEVICE static float clip(float x, float ceiling) { return x > ceiling ? ceiling : x; }

  template <int Count, class Function>
  ROCK_DEVICE static void each(float (&values)[Count], Function function) {
#pragma unroll
    for (int i = 0; i < Count; ++i) values[i] = function(values[i]);
  }
};

}  // namespace rock
