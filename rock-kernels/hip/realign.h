// Copies A and B into the workspace with every line aligned, for kernels that are slow without that
// or cannot do without it.
#pragma once
#include "matrix.h"

namespace rock {

// One input. Mirrored field for field by `Task` in launch/realign.rs.
struct RealignTask {
  const void* from;
  void* to;
  // Elements from one to the next in `from`: along a line of the copy, then lines, then matrices.
  i64 step, ld, stride;
  // Of the copy, whose lines start `pitch` elements apart.
  u32 length, lines, matrices, pitch;
  // The workgroups that copy it.
  u32 groups;
};

struct RealignTasks {
  RealignTask a, b;
};

// A thread writes 16 bytes.
template <class T, int Threads>
struct Realign {
  static constexpr int width = 16 / sizeof(T);

  ROCK_DEVICE static void run(const RealignTasks& tasks) {
    if (group_x() < tasks.a.groups) copy(tasks.a, group_x());
    else copy(tasks.b, group_x() - tasks.a.groups);
  }

  ROCK_DEVICE static void copy(const RealignTask& task, u32 group) {
    const u32 runs = (task.length + width - 1) / width, index = group * Threads + thread_id();
    const u32 matrix = index / (runs * task.lines), within = index % (runs * task.lines);
    if (matrix >= task.matrices) return;
    // Neighbouring lanes read what is nearest in memory.
    const bool is_turned = task.step != 1;
    const u32 fastest = is_turned ? task.lines : runs, fast = within % fastest, slow = within / fastest;
    const u32 line = is_turned ? fast : slow, start = (is_turned ? slow : fast) * width;

    const T* from = (const T*)task.from + matrix * task.stride + line * task.ld + start * task.step;
    T held[width] = {};
#pragma unroll
    for (int i = 0; i < width; ++i, from += task.step)
      if (start + i < task.length) held[i] = *from;
    Run<T, width> run = {};
#pragma unroll
    for (int i = 0; i < width; ++i) run.set(i, held[i]);
    *(Run<T, width>*)((T*)task.to + (matrix * task.lines + line) * task.pitch + start) = run;
  }
};

}  // namespace rock
