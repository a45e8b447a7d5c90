// Writes or adds slices of operand 1 to the slices of operand 0 that sorted indices name. One thread
// serves all equal indices, so there is no race, and sums have a fixed order.
#pragma once
#include "operations.h"
#include "walk.h"

namespace rock {

struct Scatter {
  // `write_carries` first sums the equal indices that each chunk begins with, which shortens `add`'s loop.
  enum Phase : U64 { assign, write_carries, add };
  Cursor first;
  Space slice;
  I64 to_stride, from_stride;
  // `sources` says which slice each index belongs to. One index alone needs none.
  U64 indices, sources, length, last, chunk, carries, count;
  Phase phase;
};

template <class T, class From>
DEVICE void scatter(const Scatter& task) {
  const auto index = [&](U64 k) { return lesser(global<U64>(task.indices)[k], task.last); };
  const auto carries = global<Wide<T>>(task.carries);
  for (U64 thread = U64(blockIdx.x) * threads + threadIdx.x; thread < task.count; thread += gridDim.x * threads) {
    const U64 turn = thread / task.slice.count, element = thread - turn * task.slice.count;
    U64 k = task.phase == Scatter::write_carries ? turn * task.chunk : turn, left[2];
    Cursor cursor = task.first;
    task.slice.find(element, cursor, left);
    const U64 own = index(k);
    const auto is_own = [&](U64 k) { return k < task.length && index(k) == own; };
    const auto value = [&](U64 k) {
      return op::Fetch<From>(cursor.at[1], task.length > 1 ? global<U64>(task.sources)[k] : 0, task.from_stride);
    };
    T& target = *global<T>(cursor.at[0] + own * task.to_stride);
    if (task.phase == Scatter::assign) {
      if (!is_own(k + 1)) target = convert<T>(value(k));
    } else if (task.phase == Scatter::write_carries || !is_own(k - 1)) {
      Wide<T> sum = {};
      do sum = op::Add(sum, convert<Wide<T>>(value(k)));
      while (++k & (task.chunk - 1) && is_own(k));
      if (task.phase == Scatter::write_carries) {
        carries[thread] = sum;
        continue;
      }
      for (; is_own(k); k += task.chunk) sum = op::Add(sum, carries[k / task.chunk * task.slice.count + element]);
      target = convert<T>(op::Add(sum, convert<Wide<T>>(widen(target))));
    }
  }
}

}  // namespace rock
