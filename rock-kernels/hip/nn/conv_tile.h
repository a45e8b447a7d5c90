// Convolution as a product of the filters and the input's windows: the part that falls to one
// workgroup.
//
// The product's rows are the output's fastest axis: the channels of a group in NHWC, and the pixels
// of the whole batch in NCHW. The grid's x counts tiles, y the parts of the depth and z the groups.
#pragma once
#include "conv_problem.h"

namespace rock::conv {

// The input as a matrix that is never stored.
// Its outer axis is the output's pixels and its depth a filter's taps, so each line is a window.
// This is what remains of it from some pixel and tap on.
struct Patches {
  const Problem& problem;
  u32 group, first_pixel, first_tap;
  int depth;

  ROCK_DEVICE Patches from(int o, int d) const {
    return {problem, group, first_pixel + o, first_tap + d, depth - d};
  }

  // Past the last pixel, the last `Run` is repeated; those sums are never stored.
  template <int Run = 1>
  ROCK_DEVICE Point window(u32 outer) const {
    Point first = problem.window(group, lesser(first_pixel + outer, problem.pixels - Run));
    forget(first.y), forget(first.x), forget(first.offset);
    return first;
  }
};

template <class T, Layout L, int M, int N>
struct Tile {
  static constexpr bool nhwc = L == Layout::nhwc;

  const Problem& p;
  // Where it starts. The channel is counted within its group.
  u32 first_channel, first_pixel;

  // Workgroups that run together share their windows, and the filters stay in the cache anyway.
  ROCK_DEVICE explicit Tile(const Problem& p) : p(p) {
    u32 tile_of_pixels = group_x();
    first_channel = p.pieces.take(tile_of_pixels) * (nhwc ? M : N);
    first_pixel = tile_of_pixels * (nhwc ? N : M);
  }

  // The depth is a multiple of `Step`, so the compiler can know that it has no odd end.
  template <int Step>
  ROCK_DEVICE Patches patches() const {
    const u32 start = group_y() * p.part_depth, left = lesser(p.part_depth, p.depth - start);
    return {p, group_z(), first_pixel, start, int(left / Step * Step)};
  }

  ROCK_DEVICE Input<T, Along::depth> filters(const Patches& patches) const {
    return {(const T*)p.filter + (channel(0, 0) * p.depth + patches.first_tap), p.depth,
            int(p.group_outputs.value - first_channel), patches.depth, false};
  }

  ROCK_DEVICE bool holds(u32 row, u32 column) const {
    return first_channel + (nhwc ? row : column) < p.group_outputs.value &&
           first_pixel + (nhwc ? column : row) < p.pixels;
  }

  ROCK_DEVICE u32 channel(u32 row, u32 column) const {
    return group_z() * p.group_outputs.value + first_channel + (nhwc ? row : column);
  }

  // Where an element of the tile lies in the output.
  ROCK_DEVICE u32 offset(u32 row, u32 column) const {
    if (nhwc) return (first_pixel + column) * p.outputs.value + channel(row, column);
    u32 sample = first_pixel + row;
    const u32 pixel = p.plane.take(sample);
    return (sample * p.outputs.value + channel(row, column)) * p.plane.value + pixel;
  }
};

}  // namespace rock::conv
