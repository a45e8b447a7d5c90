// A stable merge sort of each row of a dense matrix of unsigned keys, with their first positions.
// In a merge, each key finds its place by a binary search of the other run.
#pragma once
#include "types.h"

namespace rock {

// `TILE` of sort.rs, for 256 threads.
constexpr U32 tile = 1024;

struct Sort {
  U64 keys, positions, next_keys, next_positions, rows, length;
  // The length of the sorted runs: those that `sort_tiles` makes, or that `merge_runs` is given.
  U64 run;
  // Only so many of each run's least keys are wanted.
  U64 wanted;
};

// Where the key at `at` goes when its run, a power of two long, is merged with the other of its pair.
template <class Key, class Index>
DEVICE Index destination(const Key* keys, Index at, Index run, Index length, Index wanted) {
  const Key key = keys[at];
  const Index other = (at & ~(run - 1)) ^ run;
  Index low = 0, high = other < length ? lesser(length - other, lesser(run, wanted)) : 0;
  while (low < high) {
    const Index middle = (low + high) / 2;
    const Key found = keys[other + middle];
    if (found < key || (found == key && other < at)) low = middle + 1;
    else high = middle;
  }
  return (at & ~run) + low;
}

// A tile holds a part of one row, or several short rows. Each is padded with the greatest key.
template <class Key>
DEVICE void sort_tiles(const Sort& task) {
  __shared__ Key keys[tile];
  __shared__ U32 sources[tile];
  const U32 pitch = task.run;
  const U64 pieces = (task.length + pitch - 1) / pitch;
  for (U64 first = U64(blockIdx.x) * (tile / pitch); first < task.rows * pieces; first += gridDim.x * (tile / pitch)) {
    U64 starts[4], places[4];
    bool exists[4];
#pragma unroll
    for (U32 i = 0, at = threadIdx.x; i < 4; ++i, at += tile / 4) {
      const U64 piece = first + at / pitch, row = piece / pieces;
      starts[i] = (piece - row * pieces) * pitch, places[i] = row * task.length + starts[i] + at % pitch;
      exists[i] = row < task.rows && starts[i] + at % pitch < task.length;
      keys[at] = exists[i] ? global<Key>(task.keys)[places[i]] : highest<Key>(), sources[at] = at % pitch;
    }
    __syncthreads();
    for (U32 run = 1; run < pitch; run *= 2) {
      Key own[4];
      U32 from[4], to[4];
#pragma unroll
      for (U32 i = 0, at = threadIdx.x; i < 4; ++i, at += tile / 4)
        own[i] = keys[at], from[i] = sources[at], to[i] = destination(keys, at, run, tile, tile);
      __syncthreads();
#pragma unroll
      for (U32 i = 0; i < 4; ++i) keys[to[i]] = own[i], sources[to[i]] = from[i];
      __syncthreads();
    }
#pragma unroll
    for (U32 i = 0, at = threadIdx.x; i < 4; ++i, at += tile / 4)
      if (exists[i]) global<Key>(task.keys)[places[i]] = keys[at], global<U64>(task.positions)[places[i]] = starts[i] + sources[at];
  }
}

template <class Key>
DEVICE void merge_runs(const Sort& task) {
  for (U64 index = U64(blockIdx.x) * blockDim.x + threadIdx.x; index < task.rows * task.length; index += gridDim.x * blockDim.x) {
    const U64 at = index % task.length, row = index - at;
    if ((at & (task.run - 1)) >= task.wanted) continue;
    const U64 to = row + destination(global<Key>(task.keys) + row, at, task.run, task.length, task.wanted);
    global<Key>(task.next_keys)[to] = global<Key>(task.keys)[index];
    global<U64>(task.next_positions)[to] = global<U64>(task.positions)[index];
  }
}

}  // namespace rock
