// Stores an expression's value for each index. Operand 0 is the output.
#pragma once
#include "walk.h"

namespace rock {

struct Map {
  Cursor first;
  Space space;
  // So many bits of a thread's number choose its patch along each side of a tile.
  U64 tile_bits[2];
};

// With four `Rows`, neighbouring threads cover a tile, which suits operands of either order.
template <class Program, int Rows>
DEVICE void map(const Map& task, const Program& program) {
  using T = typename Program::Output;
  const auto &along = task.space.axes[0].strides, &across = task.space.axes[1].strides;
  const U32 low = Rows > 1 ? task.tile_bits[0] : 0, bits = Rows > 1 ? low + task.tile_bits[1] : 0;
#pragma unroll 1
  for (U64 index = U64(blockIdx.x) * threads + threadIdx.x; index >> bits < task.space.count; index += gridDim.x * threads) {
    Cursor cursor = task.first;
    U64 left[2];
    task.space.find(index >> bits, cursor, left);
    if constexpr (Rows > 1) {
      const U32 inside = U32(index) & ((1 << bits) - 1), x = (inside & ((1 << low) - 1)) * 4, y = (inside >> low) * 4;
      if (x >= left[0] || y >= left[1]) continue;
      cursor.advance(x, along), cursor.advance(y, across);
      left[0] -= x, left[1] -= y;
    }
    const Patch patch = {cursor, along, across, U32(lesser(left[0], 4ull)), U32(lesser(left[1], U64(Rows)))};
    const auto inputs = program.template load<Rows>(patch);
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      Quad<T> quad = {};
#pragma unroll
      for (int column = 0; column < 4; ++column) quad.set(column, convert<T>(program.value(inputs, row, column)));
      if (row == 0 || row < patch.rows) quad.store(cursor.at[0] + row * across[0], along[0], patch.columns);
    }
  }
}

}  // namespace rock
