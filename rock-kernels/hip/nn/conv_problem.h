// A convolution's arguments: where each tap of each window lies, and what becomes of a sum.
//
// No tensor has 2^31 elements, so offsets have 32 bits. They may wrap where a window hangs over the
// picture's edge, and are whole again by the time that a tap inside is added.
#pragma once
#include "activation.h"
#include "divisor.h"
#include "matrix.h"

namespace rock::conv {

enum class Layout { nchw, nhwc };

// An element of one output channel's filter, or the distance from one to another.
struct Tap {
  u32 channel, row, column;
};

// An element of the input, or the distance from one to another. Above and left of the picture, the
// coordinates wrap to large numbers.
struct Point {
  u32 y, x, offset;

  ROCK_DEVICE Point operator+(Point other) const {
    return {y + other.y, x + other.x, offset + other.offset};
  }
};

// The input's height or width, and how the window moves along it.
struct Axis {
  u32 length, pitch, stride, padding, dilation;
};

// Neighbouring sums, where in the output they start, and the channel of the first.
template <int Length>
struct Unfinished {
  Run<float, Length> sums;
  u32 at, channel;
  bool is_wanted;
};

// Where sums go. Either they are finished, or they are one part of several and stay `f32`.
struct Results {
  // Null if they are not to be added.
  const void *bias, *residual;
  void* output;
  Activation activation;
  // Elements from one part to the next, or 0 for finished results.
  u32 part_pitch;
  // Whether every fourth element starts an aligned quad that lies in one pixel or one channel, and
  // in one group.
  u32 allows_quads;

  // Finishes the neighbours from `at` on, whose channels are `channel_step` apart.
  template <class T, int Length>
  ROCK_DEVICE void finish(Run<float, Length> sums, u32 at, u32 channel, u32 channel_step) const {
    finish<T, Length, 1>({{sums, at, channel, true}}, channel_step);
  }

  template <class T, int Length, int Count>
  ROCK_DEVICE void finish(const Unfinished<Length> (&runs)[Count], u32 channel_step) const {
    // All are read before any is used, to wait for memory only once. An unwanted run reads the
    // tensor's start, which takes no branch.
    Run<T, 1> biases[Count][Length] = {};
    Run<T, Length> residuals[Count] = {};
    if (bias) {
#pragma unroll
      for (int e = 0; e < Count * Length; ++e) {
        const u32 channel = runs[e / Length].channel + e % Length * channel_step;
        biases[e / Length][e % Length] = load<1>((const T*)bias + (runs[e / Length].is_wanted ? channel : 0));
      }
    }
    if (residual) {
#pragma unroll
      for (int r = 0; r < Count; ++r)
        residuals[r] = load<Length>((const T*)residual + (runs[r].is_wanted ? runs[r].at : 0));
    }
    float values[Count * Length];
#pragma unroll
    for (int e = 0; e < Count * Length; ++e) {
      const int r = e / Length, i = e % Length;
      values[e] = runs[r].sums.at[i] + widen(biases[r][i].get(0)) + widen(residuals[r].get(i));
    }
    activation.apply(values);
    with_output<T>([&](auto* to) {
#pragma unroll
      for (int r = 0; r < Count; ++r)
        if (runs[r].is_wanted) write<Length>(to + runs[r].at, values + r * Length);
    });
  }

  // Calls `use` with the start of this workgroup's part, in whichever type that is stored.
  template <class T, class Use>
  ROCK_DEVICE void with_output(Use use) const {
    if constexpr (!same<T, float>)
      if (part_pitch == 0) return use((T*)output);
    use((float*)output + u64(group_y()) * part_pitch);
  }

  template <int Length, class T>
  ROCK_DEVICE static void add(float* sums, const T* from) {
    const Run<T, Length> run = load<Length>(from);
#pragma unroll
    for (int i = 0; i < Length; ++i) sums[i] += widen(run.get(i));
  }

  template <int Length, class T>
  ROCK_DEVICE static void write(T* to, const float* sums) {
    Run<T, Length> rounded = {};
#pragma unroll
    for (int i = 0; i < Length; ++i) rounded.set(i, round_to<T>(sums[i]));
    store(to, rounded);
  }
};

// Mirrored field for field by `Arguments` in convolution/arguments.rs.
struct Problem {
  const void *input, *filter;
  Results results;
  Axis height, width;
  // Of the input.
  u32 sample_pitch, channel_pitch;
  // A filter's lengths. `channels` are those of one group.
  Divisor channels, rows, columns;
  // The output's channels, in all and in one group, its pixels in one picture, and its width.
  Divisor outputs, group_outputs, plane, output_width;
  // The output's height, and its pixels in the whole batch.
  u32 output_height, pixels;
  u32 is_nhwc;
  // The taps of a filter, and how many of them each of the `parts` takes.
  u32 depth, parts, part_depth;
  // For the tiled kernel, the tiles along the channels. For the direct one, the strips in a column.
  Divisor pieces;
  // The distance from a tap to the same place in the tiled kernel's next panel.
  Tap step;

  // The first tap of the window of an output, in the first channel of `group`.
  ROCK_DEVICE Point window(u32 sample, u32 group, u32 row, u32 column) const {
    const u32 y = row * height.stride - height.padding, x = column * width.stride - width.padding;
    return point(group * channels.value, y, x) + Point{0, 0, sample * sample_pitch};
  }

  ROCK_DEVICE Point window(u32 group, u32 pixel) const {
    u32 row = plane.take(pixel);
    const u32 column = output_width.take(row);
    return window(pixel, group, row, column);
  }

  // How far a tap lies from the first of its window.
  ROCK_DEVICE Point reach(Tap tap) const {
    return point(tap.channel, tap.row * height.dilation, tap.column * width.dilation);
  }

  ROCK_DEVICE Point point(u32 channel, u32 y, u32 x) const {
    return {y, x, channel * channel_pitch + y * height.pitch + x * width.pitch};
  }

  ROCK_DEVICE bool is_inside(Point at) const { return at.y < height.length && at.x < width.length; }

  // The tap that is stored `index` elements into a filter.
  template <Layout L>
  ROCK_DEVICE Tap tap(u32 index) const {
    if constexpr (L == Layout::nhwc) {
      const u32 channel = channels.take(index), column = columns.take(index);
      return {channel, index, column};
    } else {
      const u32 column = columns.take(index), row = rows.take(index);
      return {index, row, column};
    }
  }

  template <Layout L>
  ROCK_DEVICE void advance(Tap& tap) const {
    advance<L>(tap, step);
  }

  // Adds `step`, as one adds numbers of three digits.
  template <Layout L>
  ROCK_DEVICE void advance(Tap& tap, Tap step) const {
    const auto carry = [](u32& digit, u32 base, u32& next) {
      if (digit >= base) digit -= base, ++next;
    };
    tap.channel += step.channel, tap.row += step.row, tap.column += step.column;
    if constexpr (L == Layout::nhwc) carry(tap.channel, channels.value, tap.column);
    carry(tap.column, columns.value, tap.row);
    if constexpr (L == Layout::nchw) carry(tap.row, rows.value, tap.channel);
  }
};

}  // namespace rock::conv
