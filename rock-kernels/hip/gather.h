// The second half of a product whose depth was split between workgroups: adds the parts, in a
// fixed order, and beta C.
#pragma once
#include "problem.h"

namespace rock {

// The parts are dense m by n matrices of sums, already scaled by alpha, that start at the problem's
// `a` and are padded to whole quads. `Adders` threads share the parts of each quad.
template <class T, int Adders, int Threads>
struct Gather {
  using S = Sum<T>;
  static constexpr int quads = Threads / Adders, in_flight = lesser<int>(8, 64 / sizeof(S));

  template <class P>
  ROCK_DEVICE static void run(const P& p) {
    const u32 lane = thread_id() % quads, adder = Adders > 1 ? thread_id() / quads : 0;
    const u32 first = (group_x() * quads + lane) * 4, elements = u32(p.m) * p.n;
    const S* parts = (const S*)p.a.address + group_z() * p.a.stride + first;

    Quad<S> sum = {};
    if (first < elements) {
      const S* next = parts + adder * p.stride_part;
#pragma unroll 1
      for (u32 part = adder; part < p.parts; part += in_flight * Adders) {
        Quad<S> held[in_flight] = {};
#pragma unroll
        for (int i = 0; i < in_flight; ++i, next += Adders * p.stride_part)
          if (part + i * Adders < p.parts) held[i] = *(const Quad<S>*)next;
#pragma unroll
        for (int i = 0; i < in_flight; ++i) add(sum, held[i]);
      }
    }
    if constexpr (Adders > 1) {
      ROCK_SHARED Quad<S> exchange[Adders][quads];
      exchange[adder][lane] = sum;
      barrier();
      if (adder > 0) return;
#pragma unroll
      for (int other = 1; other < Adders; ++other) add(sum, exchange[other][lane]);
    }

    if (first >= elements || p.template changes_nothing<T>()) return;
    p.template with_output<T>(group_z(), 0, [&](auto c) {
      c.alpha = one<S>();
      int row = first % p.m, column = first / p.m;
      if (p.m % 4 == 0 && c.allows_quads()) return c.template update<4>(row, column, sum.at);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (column < p.n) c.update(row, column, &sum.at[i]);
        if (++row == p.m) row = 0, ++column;
      }
    });
  }

  ROCK_DEVICE static void add(Quad<S>& sum, const Quad<S> part) {
#pragma unroll
    for (int i = 0; i < 4; ++i) sum.at[i] += part.at[i];
  }
};

}  // namespace rock
