// The two gradients of a convolution, each an implicit GEMM whose operands are gathered into shared memory.
//
// For the input's, rows are the input's pixels, columns its channels, and the depth the filter's
// taps of each output channel. For the filter's, rows are its taps of each input channel, columns
// the output channels, and the depth the output's pixels.
#pragma once
#include "divisor.h"
#include "intrinsics.h"

namespace rock {

// An item or a channel, and a place in a picture or a filter.
struct Triple {
  u32 outer, y, x;
};

// `Gradient` of gradient.rs.
struct Gradient {
  struct Tensor {
    void* origin;
    u32 strides[4];

    ROCK_DEVICE u32 offset(u32 item, u32 channel, u32 y, u32 x) const {
      return item * strides[0] + channel * strides[1] + y * strides[2] + x * strides[3];
    }
  };

  struct Side {
    u32 count;
    Divisor width, height;

    ROCK_DEVICE Triple split(u32 index) const {
      const u32 x = width.take(index), y = height.take(index);
      return {index, y, x};
    }
  };

  Tensor input, output, filter;
  // The filter's gradient for each part of the depth, if there are several.
  float* partial;
  Side rows, depth;
  Divisor stride[2], row_tiles, column_tiles, groups;
  // The size of the picture that is gathered from, and the channels of a group.
  u32 picture[2], padding[2], dilation[2], inputs, outputs;
  u32 tiles, blocks, parts, part_depth, filter_elements;
};

// Each of 16 by 16 threads sums M by N results.
template <class T, bool OfFilter, int M, int N>
ROCK_DEVICE void convolution_gradient(const Gradient& task) {
  ROCK_SHARED float a[16][16 * M], b[16][16 * N];
  const u32 tx = thread_id() % 16, ty = thread_id() / 16, columns = OfFilter ? task.outputs : task.inputs;
#pragma unroll 1
  for (u32 tile = group_x(); tile < task.tiles; tile += task.blocks) {
    u32 part = tile;
    const u32 first_row = task.row_tiles.take(part) * 16 * M, first_column = task.column_tiles.take(part) * 16 * N;
    const u32 group = task.groups.take(part), in = group * task.inputs, out = group * task.outputs;
    const u32 start = part * task.part_depth, end = lesser(start + task.part_depth, task.depth.count);
    Triple rows[M];
#pragma unroll
    for (int i = 0; i < M; ++i) rows[i] = task.rows.split(lesser(first_row + tx + 16 * i, task.rows.count - 1));

    // Where a tap at a pixel meets the other picture along one side, or past its end.
    const auto meet = [&](int side, u32 pixel, u32 tap) {
      const u32 reach = tap * task.dilation[side];
      if (OfFilter) return pixel * task.stride[side].value + reach - task.padding[side];
      u32 place = pixel + task.padding[side] - reach;
      return int(place) < 0 || task.stride[side].take(place) ? ~0u : place;
    };

    float sums[M][N] = {};
#pragma unroll 1
    for (u32 step = start; step < end; step += 16) {
      const bool is_inside = step + ty < end;
      const Triple k = task.depth.split(is_inside ? step + ty : 0);
#pragma unroll
      for (int i = 0; i < M; ++i) {
        const Triple pixel = OfFilter ? k : rows[i], tap = OfFilter ? rows[i] : k;
        const u32 y = meet(0, pixel.y, tap.y), x = meet(1, pixel.x, tap.x);
        const auto& from = OfFilter ? task.input : task.output;
        const u32 at = from.offset(pixel.outer, (OfFilter ? in : out) + tap.outer, y, x);
        a[ty][tx * M + i] = is_inside && y < task.picture[0] && x < task.picture[1] ? widen(((const T*)from.origin)[at]) : 0;
      }
#pragma unroll
      for (int j = 0; j < N; ++j) {
        const u32 column = first_column + tx + 16 * j;
        const T* const from = OfFilter ? (const T*)task.output.origin + task.output.offset(k.outer, out + column, k.y, k.x)
                                       : (const T*)task.filter.origin + task.filter.offset(out + k.outer, column, k.y, k.x);
        b[ty][tx * N + j] = is_inside && column < columns ? widen(*from) : 0;
      }
      barrier();
#pragma unroll 4
      for (int d = 0; d < 16; ++d)
#pragma unroll
        for (int i = 0; i < M; ++i)
#pragma unroll
          for (int j = 0; j < N; ++j) sums[i][j] += a[d][tx * M + i] * b[d][ty * N + j];
      barrier();
    }

#pragma unroll
    for (int i = 0; i < M; ++i)
#pragma unroll
      for (int j = 0; j < N; ++j) {
        const u32 column = first_column + ty + 16 * j;
        if (first_row + tx + 16 * i >= task.rows.count || column >= columns) continue;
        const auto& to = OfFilter ? task.filter : task.input;
        const Triple row = rows[i];
        const u32 at = OfFilter ? to.offset(out + column, row.outer, row.y, row.x) : to.offset(row.outer, in + column, row.y, row.x);
        if (OfFilter && task.parts > 1) task.partial[part * task.filter_elements + at] = sums[i][j];
        else ((T*)to.origin)[at] = round_to<T>(sums[i][j]);
      }
  }
}

template <class T>
ROCK_DEVICE void sum_gradient_parts(const Gradient& task) {
  const u32 at = group_x() * 256 + thread_id();
  if (at >= task.filter_elements) return;
  float sum = 0;
#pragma unroll 8
  for (u32 part = 0; part < task.parts; ++part) sum += task.partial[part * task.filter_elements + at];
  ((T*)task.filter.origin)[at] = round_to<T>(sum);
}

}  // namespace rock
