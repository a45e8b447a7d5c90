// Uses the usual headers. It is valid ahead of time too.
#include <hip/hip_runtime.h>
#include <math.h>
#include <stdint.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

template <class T> using limits = std::numeric_limits<T>;

static_assert(std::is_same<std::conditional_t<false, int, uint8_t>, unsigned char>::value);
static_assert(std::is_signed_v<const int16_t> && !std::is_integral_v<float>);
static_assert(std::is_pointer_v<int* const> && !std::is_pointer_v<int>);
static_assert(limits<int8_t>::min() == -128 && limits<uint16_t>::max() == 65535);
static_assert(limits<std::int64_t>::min() == INT64_MIN && limits<unsigned>::max() == UINT_MAX);
static_assert(limits<float>::infinity() > FLT_MAX && std::clamp(7, 1, 5) == 5);

extern "C" __global__ void headers(double* out, float x) {
  assert(x > 0);
  std::array<float, 2> both = {x, -x};
  float moved = std::move(both[1]);
  const double all[] = {
      INFINITY, double(std::isnan(NAN * x)), M_PI, M_SQRT1_2, FLT_MAX, FLT_EPSILON, DBL_MIN,
      limits<double>::lowest(), limits<double>::denorm_min(), std::sqrt(x), std::abs(moved),
      std::min(both[0], both[1]), sizeof(std::exp(x)),
  };
  for (std::size_t i = 0; i < sizeof all / sizeof all[0]; i++) out[i] = all[i];
}
