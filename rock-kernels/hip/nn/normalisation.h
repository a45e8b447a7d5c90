// Batch, layer and RMS normalisation.
//
// Each element is taken as its distance from the first of its set, and the variance is built from
// squared distances to running means, so a mean far larger than the spread costs no precision.
#pragma once
#include "sets.h"

namespace rock {

// Welford's update, in Chan's form for two groups.
struct Moments {
  // `squares` is the sum of the squared distances from `mean`.
  struct Summary {
    float count, mean, squares;
  };

  ROCK_DEVICE static Summary empty() { return {0, 0, 0}; }

  ROCK_DEVICE static Summary merge(Summary a, Summary b) {
    const float count = a.count + b.count, gap = b.mean - a.mean;
    const float shift = a.count == 0 ? gap : gap * (b.count * reciprocal(count));
    return {count, a.mean + shift, a.squares + b.squares + a.count * shift * gap};
  }
};

// For each element of a quad, what normalises it. Its set's mean is `origin + offset`.
struct Statistics {
  float origin[4], offset[4], variance[4];

  // Returns false if the launch has no more to do.
  template <class T>
  ROCK_DEVICE bool measure(const Walker<T>& walker) {
    walker.read_firsts(origin);
    Moments::Summary found[4];
    const auto of = [&](float x, int i) { return Moments::Summary{1, x - origin[i], 0}; };
    if (!walker.template summarise<Moments>(found, of)) return false;
    const float share = reciprocal(walker.walk.size);
#pragma unroll
    for (int i = 0; i < 4; ++i) offset[i] = found[i].mean, variance[i] = found[i].squares * share;
    return true;
  }

  ROCK_DEVICE float centred(float x, int i) const { return x - origin[i] - offset[i]; }
};

// With a `kind` of 1, it is an RMS normalisation: distances count from zero, and there is no bias.
template <class T>
ROCK_DEVICE void layer_norm(const Operands& operands, const OverSets& task) {
  const Walker<T> walker(operands, task.walk);
  Statistics set;
  if (!set.measure(walker)) return;
  float gain[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const float mean = set.origin[i] + set.offset[i];
    if (task.kind) set.variance[i] += mean * mean, set.origin[i] = set.offset[i] = 0;
    gain[i] = reciprocal_root(set.variance[i] + task.epsilon);
  }
  walker.map([&](float (&values)[4], Spot member) {
    float scale[4], bias[4] = {};
    walker.read_for_member(scale, (const T*)operands.scale, member);
    if (!task.kind) walker.read_for_member(bias, (const T*)operands.bias, member);
#pragma unroll
    for (int i = 0; i < 4; ++i)
      values[i] = set.centred(values[i], i) * gain[i] * scale[i] + bias[i];
  });
}

template <class T>
ROCK_DEVICE void batch_norm(const Operands& operands, const OverSets& task) {
  const Walker<T> walker(operands, task.walk);
  Statistics set = {};
  if (task.walk.phase == Walk::given) {
    walker.read_for_sets(set.origin, operands.mean);
    walker.read_for_sets(set.variance, operands.variance);
  } else if (!set.measure(walker)) {
    return;
  } else if (walker.leads()) {
    const float unbiased = float(task.walk.size) / float(task.walk.size - 1);
    const auto move = [&](float& kept, float to) {
      kept = (1 - task.momentum) * kept + task.momentum * to;
    };
#pragma unroll
    for (u32 i = 0; i < 4; ++i) {
      if (i >= walker.sets) continue;
      move(operands.mean[walker.set.dense + i], set.origin[i] + set.offset[i]);
      move(operands.variance[walker.set.dense + i], set.variance[i] * unbiased);
    }
  }

  float gain[4], bias[4];
  walker.read_for_sets(gain, (const float*)operands.scale);
  walker.read_for_sets(bias, (const float*)operands.bias);
#pragma unroll
  for (int i = 0; i < 4; ++i) gain[i] *= reciprocal_root(set.variance[i] + task.epsilon);
  walker.map([&](float (&values)[4], Spot) {
#pragma unroll
    for (int i = 0; i < 4; ++i) values[i] = set.centred(values[i], i) * gain[i] + bias[i];
  });
}

}  // namespace rock
