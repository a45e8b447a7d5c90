// The kernel for depthwise convolution, and for any other whose groups are too thin to fill a tile.
// Memory bounds these, so it has no use for shared memory: the cache serves a window's neighbours.
#pragma once
#include "conv_problem.h"

namespace rock::conv {

// A thread computes a strip of `Each` outputs, one above the other, and reads each weight once for
// them all. Neighbouring lanes write neighbours in memory, in either layout.
template <class T, int Each, int Threads>
struct Direct {
  ROCK_DEVICE static void run(const Problem& p) {
    u32 sample = group_x() * Threads + thread_id(), channel = 0;
    if (p.is_nhwc) channel = p.outputs.take(sample);
    const u32 column = p.output_width.take(sample), top = p.pieces.take(sample) * Each;
    if (!p.is_nhwc) channel = p.outputs.take(sample);
    if (sample * p.plane.value >= p.pixels) return;

    const Point window = p.window(sample, p.group_outputs.quotient(channel), top, column);
    float sums[Each] = {};
    add_taps(p, window, (const T*)p.filter + channel * p.depth, sums);

    const u32 pixel_pitch = p.is_nhwc ? p.outputs.value : 1;
    const u32 first = sample * p.plane.value * p.outputs.value +
                      channel * (p.is_nhwc ? 1 : p.plane.value) +
                      (top * p.output_width.value + column) * pixel_pitch;
    const u32 row_pitch = p.output_width.value * pixel_pitch, rows = p.output_height - top;
    const Results& results = p.results;
    const float bias = results.bias ? widen(((const T*)results.bias)[channel]) : 0;
#pragma unroll
    for (u32 i = 0; i < Each; ++i) {
      sums[i] += bias;
      if (results.residual && i < rows)
        Results::add<1>(sums + i, (const T*)results.residual + (first + i * row_pitch));
    }
    results.activation.apply(sums);
#pragma unroll
    for (u32 i = 0; i < Each; ++i)
      if (i < rows) Results::write<1>((T*)results.output + (first + i * row_pitch), sums + i);
  }

  // The windows of rows below the output's last are read like any other, where they are inside.
  ROCK_DEVICE static void add_taps(const Problem& p, Point window, const T* weights,
                                   float (&sums)[Each]) {
    const u32 channel_pitch = p.is_nhwc ? 1 : p.rows.value * p.columns.value;
    const u32 tap_pitch = p.is_nhwc ? p.channels.value : 1;
#pragma unroll 1
    for (u32 channel = 0; channel < p.channels.value; ++channel) {
      u32 in_filter = channel * channel_pitch;
#pragma unroll 1
      for (u32 row = 0; row < p.rows.value; ++row)
#pragma unroll 1
        for (u32 column = 0; column < p.columns.value; ++column, in_filter += tap_pitch) {
          const Point first = window + p.reach({channel, row, column});
          const T weight = weights[in_filter];
          Optional<T> held[Each];
#pragma unroll
          for (u32 i = 0; i < Each; ++i) {
            const Point at = first + p.point(0, i * p.height.stride, 0);
            if (p.is_inside(at)) held[i].read((const T*)p.input + at.offset);
          }
#pragma unroll
          for (u32 i = 0; i < Each; ++i) sums[i] += widen(weight) * widen(held[i].get());
        }
    }
  }
};

}  // namespace rock::conv
