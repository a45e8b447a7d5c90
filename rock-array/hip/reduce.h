// Combines an expression's values over some axes, in a fixed order. Operand 0 is the output.
#pragma once
#include "operations.h"
#include "walk.h"

namespace rock {

// The reducers, under the names of `Reducer` in node.rs. `add` takes values in rising order of
// their indices, and `merge` takes two states in any.
template <class T>
struct Sum {
  using State = Wide<T>;
  DEVICE static State none() { return {}; }
  DEVICE static State merge(State a, State b) { return op::Add(a, b); }
  DEVICE static State add(State a, T x) { return merge(a, convert<State>(x)); }
  DEVICE static State result(State sum, F64) { return sum; }
};

template <class T>
struct Mean : Sum<T> {
  DEVICE static F64 result(F64 sum, F64 count) { return sum / count; }
  DEVICE static C64 result(C64 sum, F64 count) { return {sum.re / count, sum.im / count}; }
};

template <class T>
struct RootMean : Sum<T> {
  DEVICE static F64 result(F64 sum, F64 count) { return op::Sqrt(sum / count); }
};

template <class T>
struct Product : Sum<T> {
  using State = Wide<T>;
  DEVICE static State none() { return convert<State>(1); }
  DEVICE static State merge(State a, State b) { return op::Mul(a, b); }
  DEVICE static State add(State a, T x) { return merge(a, convert<State>(x)); }
};

template <class T, bool IsMax>
struct Extreme {
  using State = T;
  DEVICE static T none() { return IsMax ? lowest<T>() : highest<T>(); }
  DEVICE static T merge(T a, T b) { return IsMax ? op::Maximum(a, b) : op::Minimum(a, b); }
  DEVICE static T add(T a, T x) { return merge(a, x); }
  DEVICE static T result(T a, F64) { return a; }
};

template <class, bool IsMax> struct ExtremeIndex;
template <class T, bool IsMax>
struct ExtremeIndex<op::Indexed<T>, IsMax> {
  using State = op::Indexed<T>;
  // If nothing beats this, every value equals it, and the first has index 0.
  DEVICE static State none() { return {Extreme<T, IsMax>::none(), 0}; }
  DEVICE static bool beats(T b, T a) { return !(IsMax ? b <= a : b >= a) & (a == a); }
  DEVICE static State pick(bool is_second, State a, State b) {
    return {is_second ? b.value : a.value, is_second ? b.index : a.index};
  }
  DEVICE static State add(State a, State b) { return pick(beats(b.value, a.value), a, b); }
  DEVICE static State merge(State a, State b) {
    return pick(b.index < a.index ? !beats(a.value, b.value) : beats(b.value, a.value), a, b);
  }
  DEVICE static U64 result(State a, F64) { return a.index; }
};

template <class T> using Min = Extreme<T, false>;
template <class T> using Max = Extreme<T, true>;
template <class T> using ArgMin = ExtremeIndex<T, false>;
template <class T> using ArgMax = ExtremeIndex<T, true>;

// A team of threads shares each result, or each four neighbouring ones if `kept` is the space that is
// counted in quads. A long reduction is cut into parts, which a second launch merges.
struct Reduce {
  enum Phase : U64 { whole, write_parts, merge_parts };
  Cursor first;
  Space kept, reduced;
  Phase phase;
  U64 team_bits, parts, part_length, states;
  F64 count;
};

template <class Program, class R, int Loads>
DEVICE void accumulate(const Reduce& task, const Program& program, const Cursor& first, U32 lanes, U32 member,
                       typename R::State (&states)[4]) {
  const bool is_across = task.kept.widths[0] > 1;
  const U32 team = 1 << task.team_bits;
  const U64 start = blockIdx.y * task.part_length, end = lesser(start + task.part_length, task.reduced.count);
  I64 along[operands];
#pragma unroll
  for (int k = 0; k < operands; ++k) along[k] = is_across ? task.kept.axes[0].strides[k] : task.reduced.axes[0].strides[k];
  const auto add = [&](const typename Program::template Inputs<1>& inputs, U32 count) {
#pragma unroll
    for (int e = 0; e < 4; ++e)
      if (e < count) states[e] = R::add(states[e], program.value(inputs, 0, e));
  };
  U64 index = start + member, left[2];

  // The usual case: whole quads, several in flight. Along one axis, they are a fixed step apart.
  const bool is_flat = task.reduced.rank <= 1, is_ragged = !is_across && task.reduced.lengths[0] % 4 != 0;
  if (is_across ? lanes == 4 : is_flat || !is_ragged) {
    Cursor cursor = first;
    const U32 width = task.reduced.widths[0];
    cursor.advance(index * width, task.reduced.axes[0].strides);
#pragma unroll 1
    for (; index + (Loads - 1) * team + is_ragged < end; index += Loads * team) {
      typename Program::template Inputs<1> inputs[Loads];
#pragma unroll
      for (int i = 0; i < Loads; ++i) {
        if (!is_flat) task.reduced.find(index + i * team, cursor = first, left);
        inputs[i] = program.template load<1>({cursor, along, along, 4, 1});
        cursor.advance(team * width, task.reduced.axes[0].strides);
      }
#pragma unroll
      for (int i = 0; i < Loads; ++i) add(inputs[i], 4);
    }
  }
#pragma unroll 1
  for (; index < end; index += team) {
    Cursor cursor = first;
    task.reduced.find(index, cursor, left);
    const U32 count = is_across ? lanes : U32(lesser(left[0], 4ull));
    add(program.template load<1>({cursor, along, along, count, 1}), count);
  }
}

template <class Program, template <class> class Reducer>
DEVICE void reduce(const Reduce& task, const Program& program) {
  using R = Reducer<decltype(program.value(typename Program::template Inputs<1>(), 0, 0))>;
  using State = typename R::State;
  using T = typename Program::Output;
  __shared__ State shared[4][threads];

  // Neighbouring threads read neighbouring memory.
  const bool is_across = task.kept.widths[0] > 1;
  const U32 bits = task.team_bits, team = 1 << bits, teams = threads >> bits, width = is_across ? 4 : 1;
  const U32 member = is_across ? threadIdx.x >> (8 - bits) : threadIdx.x & (team - 1);
  const U32 own = is_across ? threadIdx.x & (teams - 1) : threadIdx.x >> bits, step = is_across ? teams : 1;
#pragma unroll 1
  for (U64 start = U64(blockIdx.x) * teams; start < task.kept.count; start += gridDim.x * teams) {
    const U64 index = start + own;
    const bool is_live = index < task.kept.count;
    Cursor cursor = task.first;
    U64 left[2];
    task.kept.find(index, cursor, left);
    const U32 lanes = lesser(left[0], U64(width));
    const auto parts = global<State>(task.states) + index * width;

    State states[4] = {R::none(), R::none(), R::none(), R::none()};
    if (is_live && task.phase == Reduce::merge_parts) {
#pragma unroll 1
      for (U32 part = member; part < task.parts; part += team)
#pragma unroll
        for (int e = 0; e < 4; ++e)
          if (e < lanes) states[e] = R::merge(states[e], parts[part * task.kept.count * width + e]);
    } else if (is_live) {
      constexpr int bytes = sizeof(typename Program::template Inputs<1>);
      accumulate<Program, R, (bytes <= 64 ? 8 : bytes <= 128 ? 4 : bytes <= 256 ? 2 : 1)>(task, program, cursor, lanes, member, states);
      if (!is_across) states[0] = R::merge(R::merge(states[0], states[1]), R::merge(states[2], states[3]));
    }

    // A member writes once, as it leaves, so one barrier serves each round.
#pragma unroll 1
    for (U32 half = team / 2; half > 0; half /= 2) {
#pragma unroll
      for (int e = 0; e < 4; ++e)
        if (e < width && member >= half && member < 2 * half) shared[e][threadIdx.x] = states[e];
      __syncthreads();
#pragma unroll
      for (int e = 0; e < 4; ++e)
        if (e < width && member < half) states[e] = R::merge(states[e], shared[e][threadIdx.x + half * step]);
    }
    __syncthreads();

#pragma unroll
    for (int e = 0; e < 4; ++e) {
      if (!is_live || member > 0 || e >= lanes) continue;
      if (task.phase == Reduce::write_parts) parts[blockIdx.y * task.kept.count * width + e] = states[e];
      else *global<T>(cursor.at[0] + e * task.kept.axes[0].strides[0]) = convert<T>(R::result(states[e], task.count));
    }
  }
}

}  // namespace rock
