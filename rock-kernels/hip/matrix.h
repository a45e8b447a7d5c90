// Views of the matrices in global memory, and the four-element accesses made to them.
#pragma once
#include "target.h"

namespace rock {

template <class T>
ROCK_DEVICE constexpr T lesser(T a, T b) {
  return a < b ? a : b;
}

// Four neighbouring elements, moved by one instruction.
template <class T, int Alignment = 4 * sizeof(T)>
struct alignas(Alignment) Quad {
  T at[4];
};

template <class T>
using GlobalQuad = Quad<T, (wide_access_needs_alignment ? 4 : 1) * sizeof(T)>;

// Whether quads may be used at every fourth element of lines that start `ld` apart.
template <class T>
ROCK_DEVICE bool allows_quads(const T* origin, i64 ld) {
  return !wide_access_needs_alignment || ((u64)origin | ld * sizeof(T)) % sizeof(Quad<T>) == 0;
}

// The axis along which an input's elements are neighbours. A and B are treated alike: `depth` is
// the axis that is summed over, and `outer` is the other, m for A and n for B.
enum class Along { outer, depth };

// What remains of A or B from some element on.
template <class T, Along Contiguous>
struct Input {
  const T* origin;
  i64 ld;
  int outer;
  int depth;

  ROCK_DEVICE const T* address(int o, int d) const {
    return origin + (Contiguous == Along::outer ? o + d * ld : d + o * ld);
  }

  ROCK_DEVICE Input from(int o, int d) const { return {address(o, d), ld, outer - o, depth - d}; }

  // Whether the next `extent` along the outer axis can be read by quads that stay inside.
  ROCK_DEVICE bool allows_quads_within(int extent) const {
    const bool edge_cuts_a_quad = Contiguous == Along::outer && outer < extent && outer % 4 != 0;
    return allows_quads(origin, ld) && !edge_cuts_a_quad;
  }
};

// What remains of C from some element on, and the rule for updating it.
template <class T>
struct Output {
  T* origin;
  i64 ld;
  int rows;
  int columns;
  T alpha;
  T beta;

  ROCK_DEVICE T* address(int row, int column) const { return origin + row + column * ld; }

  ROCK_DEVICE Output from(int row, int column) const {
    return {address(row, column), ld, rows - row, columns - column, alpha, beta};
  }

  ROCK_DEVICE bool holds(int row, int column) const { return row < rows && column < columns; }

  // With beta 0 the old value is never read, so a NaN there cannot reach the result.
  ROCK_DEVICE bool reads() const { return beta != T(0); }

  ROCK_DEVICE void update(T* element, T sum) const {
    *element = reads() ? alpha * sum + beta * *element : alpha * sum;
  }
};

}  // namespace rock
