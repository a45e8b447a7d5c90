// The transforms of Winograd's F(4x4, 3x3), for 3 by 3 filters of stride 1. Between them come 36
// matrix products over the channels, which have a quarter of the convolution's multiplications.
//
// The points are 0, ±3/4, ±3/2 and infinity. They round half as much as the usual 0, ±1, ±2, and
// the matrices that meet the pictures are exact in `float`.
//
// A tile's rounding errors grow with the greatest pixel of its patch times all nine weights, also in
// outputs where the two never meet. Two more products find the tiles where this matters; see `Scales`.
#pragma once
#include "conv_problem.h"

namespace rock::conv::winograd {

// 38 matrices of `float`: one for each point, and two for the scales.
struct Points {
  float* first;
  u32 ld, stride;

  ROCK_DEVICE float* at(u32 row, u32 column) const { return first + (row + column * ld); }
};

// Mirrored field for field by `Transformed` in convolution/winograd.rs.
struct Transformed {
  // The filters' rows are the input's channels. Those of the others are the channels in NHWC, and
  // the tiles in NCHW.
  Points filters, inputs, sums;
  // Tiles of 4 by 4 outputs: across a picture, in one, and in this pass.
  Divisor across, each_picture, tiles;
  u32 first_tile;
};

ROCK_DEVICE constexpr float of_filter(int point, int tap) {
  constexpr float g[6][3] = {{64 / 81.f, 0, 0},
                             {-128 / 243.f, -32 / 81.f, -8 / 27.f},
                             {-128 / 243.f, 32 / 81.f, -8 / 27.f},
                             {32 / 243.f, 16 / 81.f, 8 / 27.f},
                             {32 / 243.f, -16 / 81.f, 8 / 27.f},
                             {0, 0, 1}};
  return g[point][tap];
}

ROCK_DEVICE constexpr float of_input(int point, int pixel) {
  constexpr float b[6][6] = {{81 / 64.f, 0, -45 / 16.f, 0, 1, 0},
                             {0, -27 / 16.f, -9 / 4.f, 3 / 4.f, 1, 0},
                             {0, 27 / 16.f, -9 / 4.f, -3 / 4.f, 1, 0},
                             {0, -27 / 32.f, -9 / 16.f, 3 / 2.f, 1, 0},
                             {0, 27 / 32.f, -9 / 16.f, -3 / 2.f, 1, 0},
                             {0, 81 / 64.f, 0, -45 / 16.f, 0, 1}};
  return b[point][pixel];
}

ROCK_DEVICE constexpr float of_output(int pixel, int point) {
  constexpr float a[4][6] = {{1, 1, 1, 1, 1, 0},
                             {0, 3 / 4.f, -3 / 4.f, 3 / 2.f, -3 / 2.f, 0},
                             {0, 9 / 16.f, 9 / 16.f, 9 / 4.f, 9 / 4.f, 0},
                             {0, 27 / 64.f, -27 / 64.f, 27 / 8.f, -27 / 8.f, 1}};
  return a[pixel][point];
}

// `to` becomes the transpose of the matrix times `from`. Twice over, that transforms both axes.
template <float Matrix(int, int), int To, int From, int Other>
ROCK_DEVICE void transform_axis(float (&to)[Other][To], const float (&from)[From][Other]) {
#pragma unroll
  for (int j = 0; j < Other; ++j)
#pragma unroll
    for (int i = 0; i < To; ++i) {
      to[j][i] = -0.f;
#pragma unroll
      for (int k = 0; k < From; ++k)
        if (Matrix(i, k) != 0) to[j][i] += Matrix(i, k) * from[k][j];
    }
}

template <float Matrix(int, int), int To, int From>
ROCK_DEVICE void transform(float (&to)[To][To], const float (&from)[From][From]) {
  float half[From][To];
  transform_axis<Matrix>(half, from);
  transform_axis<Matrix>(to, half);
}

// An output's own scale is the sum of its products' magnitudes. A filter's scales times a patch's,
// summed over the channels, give two numbers for a tile. Its errors are proportional to `most_contrast`
// times the first. No output's own scale is less than the second over `most_disparity`.
struct Scales {
  float upper, lower;
};

// Their product limits how far a tile's errors can outgrow an output's own scale. Smaller ones would
// send tiles of ordinary networks to the slow check.
constexpr float most_contrast = 128, most_disparity = 16;

// A transform of subnormal numbers errs as much as one of the least normal numbers does.
ROCK_DEVICE float for_errors(float scale) { return scale > 0 && scale < 0x1p-119f ? 0x1p-119f : scale; }

template <float Matrix(int, int), int From>
ROCK_DEVICE void scatter(const float (&from)[From][From], Scales scales, float* to, u32 stride) {
  float points[6][6];
  transform<Matrix>(points, from);
#pragma unroll
  for (int i = 0; i < 36; ++i, to += stride) *to = points[i / 6][i % 6];
  *to = scales.upper, to[stride] = scales.lower;
}

// A thread takes one channel of one filter, or of one tile.
template <class T, int Threads>
struct Transforms {
  struct Item {
    // Its place in a point's matrix.
    u32 row, column;
    u32 channel, sample, top, left;
    bool exists;

    ROCK_DEVICE Item(const Problem& p, const Transformed& t, const Divisor& channels, u32 group) {
      column = group * Threads + thread_id();
      exists = column < channels.value * t.tiles.value;
      row = p.is_nhwc ? channels.take(column) : t.tiles.take(column);
      channel = p.is_nhwc ? row : column, sample = t.first_tile + (p.is_nhwc ? column : row);
      top = t.each_picture.take(sample);
      left = 4 * t.across.take(top), top *= 4;
    }

    // Whether this output of the tile lies inside the picture.
    ROCK_DEVICE bool has(const Problem& p, u32 down, u32 right) const {
      return top + down < p.output_height && left + right < p.output_width.value;
    }
  };

  // The first workgroups take the inputs. Any more take the filters.
  ROCK_DEVICE static void before(const Problem& p, const Transformed& t) {
    const u32 for_inputs = (p.channels.value * t.tiles.value + Threads - 1) / Threads;
    if (group_x() < for_inputs) inputs(p, t);
    else filters(p, t, (group_x() - for_inputs) * Threads + thread_id());
  }

  ROCK_DEVICE static void read_taps(float (&taps)[3][3], const Problem& p, u32 output, u32 channel) {
    const T* from = (const T*)p.filter + (output * p.depth + channel * (p.is_nhwc ? 1 : 9));
#pragma unroll
    for (int i = 0; i < 9; ++i) taps[i / 3][i % 3] = widen(from[i * (p.is_nhwc ? p.channels.value : 1)]);
  }

  ROCK_DEVICE static void read_patch(float (&pixels)[6][6], const Problem& p, const Item& item, u32 channel) {
    const Point first = p.window(item.sample, 0, item.top, item.left) + p.point(channel, 0, 0);
    Optional<T> held[36];
#pragma unroll
    for (int i = 0; i < 36; ++i) {
      const Point at = first + p.point(0, i / 6, i % 6);
      if (p.is_inside(at)) held[i].read((const T*)p.input + at.offset);
    }
#pragma unroll
    for (int i = 0; i < 36; ++i) pixels[i / 6][i % 6] = widen(held[i].get());
  }

  ROCK_DEVICE static void filters(const Problem& p, const Transformed& t, u32 output) {
    const u32 channel = p.channels.take(output);
    if (output >= p.outputs.value) return;
    float taps[3][3], total = 0, least = infinity();
    read_taps(taps, p, output, channel);
#pragma unroll
    for (int i = 0; i < 9; ++i) {
      const float weight = magnitude(taps[i / 3][i % 3]);
      total += weight, least = lesser(least, weight);
    }
    const Scales scales = {for_errors(total), lesser(total / 6, most_disparity * least)};
    scatter<of_filter>(taps, scales, t.filters.at(channel, output), t.filters.stride);
  }

  ROCK_DEVICE static void inputs(const Problem& p, const Transformed& t) {
    const Item item(p, t, p.channels, group_x());
    if (!item.exists) return;
    float pixels[6][6];
    read_patch(pixels, p, item, item.channel);
    scatter<of_input>(pixels, scales_of(p, item, pixels), t.inputs.at(item.row, item.column), t.inputs.stride);
  }

  // From the patch's greatest magnitude, and the sum of those in its faintest window.
  ROCK_DEVICE static Scales scales_of(const Problem& p, const Item& item, const float (&pixels)[6][6]) {
    float greatest = 0, faintest = infinity();
#pragma unroll
    for (int i = 0; i < 36; ++i) greatest = greater(greatest, magnitude(pixels[i / 6][i % 6]));
#pragma unroll
    for (int x = 0; x < 4; ++x) {
      float rows[6];
#pragma unroll
      for (int y = 0; y < 6; ++y)
        rows[y] = magnitude(pixels[y][x]) + magnitude(pixels[y][x + 1]) + magnitude(pixels[y][x + 2]);
#pragma unroll
      for (int y = 0; y < 4; ++y)
        if (item.has(p, y, x)) faintest = lesser(faintest, rows[y] + rows[y + 1] + rows[y + 2]);
    }
    return {for_errors(greatest) / most_contrast, faintest};
  }

  ROCK_DEVICE static void after(const Problem& p, const Transformed& t) {
    const Item item(p, t, p.outputs, group_x());
    if (!item.exists) return;
    const float* from = t.sums.at(item.row, item.column);
    float points[6][6], sums[4][4];
#pragma unroll
    for (int i = 0; i < 36; ++i, from += t.sums.stride) points[i / 6][i % 6] = *from;
    const float excess = *from - from[t.sums.stride];
    transform<of_output>(sums, points);

    // The transforms also spread an infinity or a NaN over the whole tile, and may overflow where
    // the convolution does not. An output as large as the excess has an error small beside itself.
    float zero = 0 * excess, least = excess;
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      zero += 0 * sums[i / 4][i % 4];
      if (item.has(p, i / 4, i % 4)) least = lesser(least, magnitude(sums[i / 4][i % 4]));
    }
    if (zero != 0 || (least < excess && !have_scale(excess, sums, p, item))) sum_directly(sums, p, item);
    if (!p.is_nhwc && p.results.allows_quads && p.output_width.value % 4 == 0) finish<4>(p, item, sums);
    else finish<1>(p, item, sums);
  }

  // Whether every output's own scale reaches `needed`. A weight of zero makes the lower scale useless,
  // but under a pruned filter a few channels settle it.
  ROCK_DEVICE static bool have_scale(float needed, const float (&sums)[4][4], const Problem& p, Item item) {
    float scales[4][4];
#pragma unroll
    for (int i = 0; i < 16; ++i)
      scales[i / 4][i % 4] = item.has(p, i / 4, i % 4) ? magnitude(sums[i / 4][i % 4]) : needed;
#pragma unroll 1
    for (u32 channel = 0; channel < p.channels.value; ++channel) {
      add_channel(scales, p, item, channel, [](float x) { return magnitude(x); });
      float least = needed;
#pragma unroll
      for (int i = 0; i < 16; ++i) least = lesser(least, scales[i / 4][i % 4]);
      if (least == needed) return true;
    }
    return false;
  }

  ROCK_DEVICE static void sum_directly(float (&sums)[4][4], const Problem& p, Item item) {
#pragma unroll
    for (int i = 0; i < 16; ++i) sums[i / 4][i % 4] = 0;
#pragma unroll 1
    for (u32 channel = 0; channel < p.channels.value; ++channel)
      add_channel(sums, p, item, channel, [](float x) { return x; });
  }

  template <class Map>
  ROCK_DEVICE static void add_channel(float (&sums)[4][4], const Problem& p, Item& item, u32 channel, Map map) {
    // The pixels' 36 places would not fit GCN's registers.
    forget(item.top), forget(item.left);
    float pixels[6][6], taps[3][3];
    read_patch(pixels, p, item, channel);
    read_taps(taps, p, item.channel, channel);
#pragma unroll
    for (int tap = 0; tap < 9; ++tap)
#pragma unroll
      for (int i = 0; i < 16; ++i)
        sums[i / 4][i % 4] += map(pixels[i / 4 + tap / 3][i % 4 + tap % 3]) * map(taps[tap / 3][tap % 3]);
  }

  template <int Length>
  ROCK_DEVICE static Unfinished<Length> place(const Problem& p, const Item& item, u32 down, u32 right) {
    const u32 y = item.top + down, x = item.left + right, pixel = y * p.output_width.value + x;
    const u32 within = p.is_nhwc ? pixel * p.outputs.value + item.channel : item.channel * p.plane.value + pixel;
    return {{}, item.sample * p.outputs.value * p.plane.value + within, item.channel, item.has(p, down, right)};
  }

  template <int Length>
  ROCK_DEVICE static void finish(const Problem& p, const Item& item, const float (&sums)[4][4]) {
    Unfinished<Length> runs[16 / Length];
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      if (i % Length == 0) runs[i / Length] = place<Length>(p, item, i / 4, i % 4);
      runs[i / Length].sums.at[i % Length] = sums[i / 4][i % 4];
    }
    p.results.finish<T>(runs, 0);
  }
};

}  // namespace rock::conv::winograd
