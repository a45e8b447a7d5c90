// Running sums in place, along the middle axis of a dense array of three. A thread takes one chunk.
#pragma once
#include "operations.h"

namespace rock {

struct Scan {
  // `totals` has a sum for each chunk: first its own, and then with all before it.
  U64 elements, totals, count, length, inner, chunk, only_totals;
};

template <class T>
DEVICE void scan(const Scan& task) {
  const U64 chunks = (task.length + task.chunk - 1) / task.chunk;
  for (U64 index = U64(blockIdx.x) * blockDim.x + threadIdx.x; index < task.count; index += gridDim.x * blockDim.x) {
    const U64 line = index / task.inner, outer = line / chunks, start = (line - outer * chunks) * task.chunk;
    T* element = global<T>(task.elements) + (outer * task.length + start - line) * task.inner + index;
    const auto totals = global<Wide<T>>(task.totals);
    Wide<T> sum = {};
    if (start > 0 && !task.only_totals) sum = totals[index - task.inner];
    for (U32 left = lesser(task.chunk, task.length - start); left > 0; --left, element += task.inner) {
      sum = op::Add(sum, convert<Wide<T>>(widen(*element)));
      if (!task.only_totals) *element = convert<T>(sum);
    }
    if (task.only_totals) totals[index] = sum;
  }
}

}  // namespace rock
