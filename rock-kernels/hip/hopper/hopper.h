// The kernel for NVIDIA's Hopper. Workgroups are persistent: each takes every so-manyeth tile. One
// thread has the copy engine keep a ring of stages full, across the ends of tiles, and the other
// waves only multiply and store.
#pragma once
#include "results.h"

namespace rock {

// Mirrored field for field by `Maps` in launch/hopper.rs.
struct Maps {
  hopper::InputMaps a, b;
  hopper::TensorMap d;
  // Whether `d` is set, which means that C is not read.
  u32 has_d;
};

// A workgroup computes `M` by `N` elements, 128 bytes deep at a step, and each wave `WM` by `WN` of
// them. The workgroups of a `Cluster` take tiles side by side, and share the fetching of A. The
// problem's tiles are those of a cluster. Its depth is not 0, and nothing in it is indirect.
template <class T, Along A, Along B, int M, int N, int WM, int WN, int Stages, int Buffers,
          int Cluster, int Helpers, int Resident>
struct Hopper {
  using OfA = hopper::Boxes<T, A, M>;
  using OfB = hopper::Boxes<T, B, N>;
  using Product = Either<sizeof(T) < 4, hopper::GroupProduct<T, OfA, OfB, WM, WN>,
                         hopper::WaveProduct<T, OfA, OfB, WM, WN>>;
  using Barrier = hopper::Barrier;
  static constexpr int K = OfA::depth, waves_n = N / WN, waves = M / WM * waves_n;
  static_assert(waves % 4 == 0, "registers are dealt to groups of four waves");

  // `Method::shared_memory` asks for the ring, each wave's buffers and the barriers.
  static constexpr u32 stage_bytes = OfA::bytes + OfB::bytes, ring_bytes = Stages * stage_bytes;
  static constexpr u32 barriers = ring_bytes + waves * Buffers * hopper::buffer_bytes;

  // `Helpers` more waves hold the thread that fetches. If they are a group of four, it is so that
  // they can hand most of their registers to the others.
  static constexpr int groups = waves / 4, each = 512 / (Resident * (groups + 1)) / 8 * 8;
  static constexpr int to_fetch = 40;
  static constexpr int to_multiply = lesser(232, (each + (each - to_fetch) / groups) / 8 * 8);
  static constexpr bool deals_registers = Helpers == 4 && each < to_multiply;

  struct Ring {
    u32 stage = 0, parity = 0;

    ROCK_DEVICE Barrier full() const { return {shared_address(hopper::memory) + barriers + 16 * stage}; }
    ROCK_DEVICE Barrier empty() const { return {full().address + 8}; }

    ROCK_DEVICE void advance() {
      if (++stage == Stages) stage = 0, parity ^= 1;
    }
  };

  // One part of the depth of one tile.
  struct Task {
    Corner corner;
    u32 layer, part;
    int start, end;
  };

  ROCK_DEVICE static u32 rank() { return group_x() % Cluster; }

  template <class Use>
  ROCK_DEVICE static void for_each_task(const Problem& p, Use use) {
    const u32 tiles = p.tiles_m * p.tiles_n, tasks = tiles * p.parts * p.batch;
#pragma unroll 1
    for (u32 index = group_x() / Cluster; index < tasks; index += hopper::groups_x() / Cluster) {
      const u32 matrix = index < tiles ? 0 : index / tiles;
      const u32 layer = p.parts == 1 ? matrix : matrix / p.parts, part = matrix - layer * p.parts;
      Corner corner = p.corner<M, N * Cluster>(index - matrix * tiles);
      corner.column += rank() * N;
      const int start = part * p.part_depth;
      use(Task{corner, layer, part, start, lesser(start + p.part_depth, p.k)});
    }
  }

  ROCK_DEVICE static void meet() {
    if constexpr (Cluster > 1) hopper::cluster_barrier();
    else barrier();
  }

  template <class P>
  ROCK_DEVICE static void run(const P& problem, const Maps& maps) {
    const u32 wave = wave_id();
    if (wave == waves && hopper::is_elected()) {
      hopper::prefetch(maps.a.whole), hopper::prefetch(maps.b.whole);
      hopper::prefetch(maps.a.edge), hopper::prefetch(maps.b.edge);
#pragma unroll
      for (u32 stage = 0; stage < Stages; ++stage)
        Ring{stage}.full().start(1), Ring{stage}.empty().start(waves * Cluster);
      hopper::order_before_engine();
    }
    meet();
    await_previous_kernel();
    if (wave >= waves) {
      if constexpr (deals_registers) hopper::keep_registers<to_fetch>();
      if (wave == waves && hopper::is_elected()) fetch(problem, maps);
    } else {
      if constexpr (deals_registers) hopper::claim_registers<to_multiply>();
      multiply(problem, maps, wave);
    }
  }

  ROCK_DEVICE static void fetch(const Problem& p, const Maps& maps) {
    constexpr int grain = hopper::grain<T>;
    const int depth = (p.k + grain - 1) / grain * grain;
    Ring ring;
    for_each_task(p, [&](const Task& task) {
      const int row = task.corner.row, column = task.corner.column;
      // An input that the whole batch shares is mapped as one matrix.
      const u32 in_a = p.a.stride ? task.layer : 0, in_b = p.b.stride ? task.layer : 0;
#pragma unroll 1
      for (int deep = task.start; deep < task.end; deep += K, ring.advance()) {
        ring.empty().await(ring.parity ^ 1);
        const Barrier full = ring.full();
        const typename OfA::Left left_a = {p.m - row, depth - deep};
        const typename OfB::Left left_b = {p.n - column, depth - deep};
        full.arrive_expecting(left_a.bytes() + left_b.bytes());
        const u32 to = shared_address(hopper::memory) + ring.stage * stage_bytes;
        OfA::template fetch<Cluster>(to, maps.a, row, deep, in_a, left_a, rank(), full);
        OfB::template fetch<1>(to + OfA::bytes, maps.b, column, deep, in_b, left_b, 0, full);
      }
    });
    // A workgroup must outlive the arrivals of the others at its barriers.
    if constexpr (Cluster > 1) {
#pragma unroll 1
      for (int left = Stages; left > 0; --left, ring.advance()) ring.empty().await(ring.parity ^ 1);
    }
  }

  ROCK_DEVICE static void release(Barrier empty) {
    const u32 lane = thread_id() % 32;
    if constexpr (Cluster > 1) {
      if (lane < Cluster) empty.arrive_in(lane);
    } else {
      if (lane == 0) empty.arrive();
    }
  }

  template <class P>
  ROCK_DEVICE static void multiply(const P& p, const Maps& maps, u32 wave) {
    const int row = wave / waves_n * WM, column = wave % waves_n * WN;
    Product product(row, column, {p.a.conjugate != 0, p.b.conjugate != 0});
    hopper::Results<T, WM, WN, Buffers> results = {ring_bytes + wave * Buffers * hopper::buffer_bytes};
    Ring ring;
    if (wave == 0 && maps.has_d && hopper::is_elected()) hopper::prefetch(maps.d);
    for_each_task(p, [&](const Task& task) {
      product.start();
      Barrier previous = {};
#pragma unroll 1
      for (int deep = task.start; deep < task.end; deep += K, ring.advance()) {
        ring.full().await(ring.parity);
        product.add(ring.stage * stage_bytes, task.end - deep, deep == task.start);
        if (!Product::lags) release(ring.empty());
        else if (deep > task.start) release(previous);
        previous = ring.empty();
      }
      product.finish();
      if (Product::lags) release(previous);

      const Corner corner = {task.corner.row + row, task.corner.column + column};
      p.template with_output<T>(task.layer, task.part, [&](auto c) {
        if constexpr (WM * sizeof(*c.d) % 128 == 0)
          if (maps.has_d) return results.send(c, product, maps.d, corner, task.layer * p.parts + task.part);
        results.update(c, product, corner);
      });
    });
    if (hopper::is_elected()) hopper::await_stores<0>();
  }
};

}  // namespace rock
