// The second half of a product whose depth was split between workgroups: adds the parts, in a
// fixed order, and beta C.
#pragma once
#include "problem.h"

namespace rock {

// The parts are dense m by n matrices, already scaled by alpha, that start at the problem's `a`
// and are padded to whole quads. `Adders` threads share the parts of each quad.
template <class T, int Adders, int Threads>
struct Gather {
  static constexpr int quads = Threads / Adders;

  ROCK_DEVICE static void run(const Problem<T>& p) {
    const u32 lane = thread_id() % quads, adder = thread_id() / quads;
    const u32 first = (group_x() * quads + lane) * 4, elements = u32(p.m) * p.n;
    const T* parts = p.a + group_z() * p.stride_a + first;

    Quad<T> sum = {};
    if (first < elements) {
#pragma unroll 8
      for (u32 part = adder; part < p.parts; part += Adders)
        add(sum, *(const Quad<T>*)(parts + part * p.stride_part));
    }
    if constexpr (Adders > 1) {
      ROCK_SHARED Quad<T> exchange[Adders][quads];
      exchange[adder][lane] = sum;
      barrier();
      if (adder > 0) return;
#pragma unroll
      for (int other = 1; other < Adders; ++other) add(sum, exchange[other][lane]);
    }

    const Output<T> c = {p.c + group_z() * p.stride_c, p.ldc, p.m, p.n, T(1), p.beta.get()};
    if (first >= elements || (c.beta == T(1) && p.alpha.get() == T(0))) return;
    int row = first % p.m, column = first / p.m;
    if (p.m % 4 == 0 && allows_quads(c.origin, c.ld) && !c.reads()) {
      *(GlobalQuad<T>*)c.address(row, column) = {{sum.at[0], sum.at[1], sum.at[2], sum.at[3]}};
      return;
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (column < p.n) c.update(c.address(row, column), sum.at[i]);
      if (++row == p.m) row = 0, ++column;
    }
  }

  ROCK_DEVICE static void add(Quad<T>& sum, const Quad<T> part) {
#pragma unroll
    for (int i = 0; i < 4; ++i) sum.at[i] += part.at[i];
  }
};

}  // namespace rock
