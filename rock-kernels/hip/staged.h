// The kernel for batches of small matrices of any size and alignment. Whole matrices pass through
// shared memory, so neighbouring lanes read and write neighbouring elements even where no run can.
#pragma once
#include "problem.h"
#include "tiles.h"

namespace rock {

// As in `Packed`, a tile is one thread's 4 by 4, and a workgroup takes as many products as it has
// threads for. Each product's team has `Room` sums of shared memory for each member, and takes
// as much of the depth at a time as fits there. A thread has `Ahead` elements in flight.
template <class T, Along A, Along B, int Room, int Ahead, int Threads>
struct Staged {
  using S = Sum<T>;
  static_assert(Room % 8 == 4 && Room >= 20, "teams start in different banks, and hold their C");

  // A member's elements, when its team deals out those of a matrix in the order of memory.
  struct Walk {
    u32 place, line, length, places_on, lines_on;

    ROCK_DEVICE Walk(u32 member, u32 team, u32 length)
        : place(member % length), line(member / length), length(length),
          places_on(team % length), lines_on(team / length) {}

    ROCK_DEVICE void advance() {
      place += places_on, line += lines_on;
      if (place >= length) place -= length, ++line;
    }
  };

  template <class P>
  ROCK_DEVICE static void run(const P& problem) {
    ROCK_SHARED Quad<S> memory[Threads * Room / 4];
    if (problem.template changes_nothing<T>()) return;
    const u32 team = problem.tiles_m * problem.tiles_n, teams = Threads / team;
    const u32 own_team = thread_id() / team, member = thread_id() % team;
    const u32 index = problem.layer() * teams + own_team;
    // The others only keep the barriers company.
    const bool is_busy = own_team < teams && index < problem.batch;
    const Inputs<T, A, B> p(problem, is_busy ? index : 0, {0, 0});

    // An odd number of quads spreads a column of a panel over the banks.
    const u32 pitch_a = 4 * (problem.tiles_m | 1), pitch_b = 4 * (problem.tiles_n | 1);
    const u32 step = team * Room / (pitch_a + pitch_b);
    const u32 row = member % problem.tiles_m * 4, column = member / problem.tiles_m * 4;
    S* const panel_a = (S*)memory + own_team * team * Room;
    S* const panel_b = panel_a + step * pitch_a;

    Sums<T, 1, 4, 4> sums;
    for (int done = 0; done < p.a.depth; done += step) {
      const u32 depth = lesser<u32>(step, p.a.depth - done);
      if (is_busy) {
        copy(p.a.from(0, done), depth, member, team, panel_a, pitch_a);
        copy(p.b.from(0, done), depth, member, team, panel_b, pitch_b);
      }
      barrier();
      if (is_busy) {
#pragma unroll 2
        for (u32 d = 0; d < depth; ++d) {
          Fragment<S, 4> a, b;
          a.template read<0>(panel_a + d * pitch_a + row);
          b.template read<0>(panel_b + d * pitch_b + column);
          sums.add(a, b);
        }
      }
      barrier();
    }

    const u32 pitch_c = 4 * problem.tiles_m;
    if (is_busy) {
#pragma unroll
      for (int j = 0; j < 4; ++j)
        *(Quad<S>*)(panel_a + (column + j) * pitch_c + row) = sums.quad(0, j);
    }
    barrier();
    if (!is_busy) return;
    problem.template with_output<T>(index, 0, [&](auto c) {
#pragma unroll 2
      for (Walk at(member, team, c.rows); int(at.line) < c.columns; at.advance())
        c.update(at.place, at.line, panel_a + at.line * pitch_c + at.place);
    });
  }

  template <Along Contiguous>
  ROCK_DEVICE static void copy(const Input<T, Contiguous>& input, u32 depth, u32 member, u32 team,
                               S* panel, u32 pitch) {
    constexpr bool by_outer = Contiguous == Along::outer;
    constexpr u32 nowhere = ~0u;
    const u32 lines = by_outer ? depth : input.outer;
#pragma unroll 1
    for (Walk at(member, team, by_outer ? input.outer : depth); at.line < lines;) {
      Optional<T> held[Ahead];
      u32 places[Ahead];
#pragma unroll
      for (int i = 0; i < Ahead; ++i, at.advance()) {
        places[i] = by_outer ? at.line * pitch + at.place : at.place * pitch + at.line;
        if (at.line < lines) held[i].read(input.origin + at.line * input.ld + at.place);
        else places[i] = nowhere;
      }
      keep_order();
#pragma unroll
      for (int i = 0; i < Ahead; ++i)
        if (places[i] != nowhere) panel[places[i]] = factor(held[i].get(), input.conjugate);
    }
  }
};

}  // namespace rock
