// Attention in 16 bits by matrix instructions. Weights pass from the first product to the second in registers.
#pragma once
#include "mma.h"
#include "attention.h"

namespace rock {

// A workgroup takes `Queries`, and each wave `WaveQueries` of them, past `Keys` at a time.
template <class T, int Width, int Queries, int Keys, int WaveQueries>
struct ByWaves {
  using I = Mma<T>;
  using Fragment = typename I::Fragment;
  static constexpr int threads = Queries / WaveQueries * wave_size, bands = WaveQueries / 16;
  using QuerySheet = Sheet<T, Queries, Width, threads>;
  using KeySheet = Sheet<T, Keys, Width, threads>;
  static constexpr int pitch = QuerySheet::pitch;
  // Queries are on the side of a product that its sums can feed. A lane has so many of a block's.
  static constexpr int slots = sums_feed_b ? 1 : 2;

  const u32 lane = thread_id() % wave_size, wave_start = thread_id() / wave_size * WaveQueries;

  ROCK_DEVICE static constexpr int slot(int e) { return e / 2 % slots; }

  // The query and the key, or column, of a lane's sum.
  ROCK_DEVICE Place place(int e) const {
    const Place found = I::place(lane, e);
    return sums_feed_b ? Place{found.other, found.outer} : found;
  }

  ROCK_DEVICE static void add(typename I::Sums& sums, const Fragment& of_queries, const Fragment& other) {
    if constexpr (sums_feed_b) I::add(sums, other, of_queries);
    else I::add(sums, of_queries, other);
  }

  template <bool IsQuery>
  ROCK_DEVICE void read(Fragment& into, const T* block) const {
    constexpr bool is_b = IsQuery == sums_feed_b;
    const Place own = I::template origin<is_b, false>(lane);
    const T* const from = block + own.outer * pitch + own.other;
    I::template read<is_b, false>(into, [&](u32 outer, u32 depth) { return from + outer * pitch + depth; });
  }

  // The depth of the second product runs across the rows of V.
  ROCK_DEVICE void read_across(Fragment& into, const T* block) const {
    const Place own = I::template origin<!sums_feed_b, true>(lane);
    const T* const from = block + own.other * pitch + own.outer;
    if constexpr (I::reads_across) {
      I::template read<!sums_feed_b, true>(into, [&](u32, u32) { return from; });
    } else {
      Run<T, sizeof(Fragment) / 2> run = {};
#pragma unroll
      for (u32 i = 0; i < sizeof(Fragment) / 2; ++i) run.set(i, from[i * pitch]);
      into = bit_cast<Fragment>(run);
    }
  }

  ROCK_DEVICE void to_fragment(Fragment& into, const typename I::Sums& weights) const {
    Run<u32, sizeof(Fragment) / 4> words;
#pragma unroll
    for (u32 i = 0; i < sizeof(Fragment) / 4; ++i) {
      if constexpr (sizeof(Fragment) == 2 * I::count) {
        words.at[i] = pack<T>(weights[2 * i], weights[2 * i + 1]);
      } else {
        // On gfx11, half a wave has the odd keys, and every lane needs all.
        const float own = weights[i], other = from_partner(own, 16);
        words.at[i] = pack<T>(lane < 16 ? own : other, lane < 16 ? other : own);
      }
    }
    if constexpr (sums_feed_b) {
      into = bit_cast<Fragment>(words);
    } else {
#pragma unroll
      for (int i = 0; i < 4; ++i) into[i] = words.at[i];
    }
  }

  template <class Combine>
  ROCK_DEVICE static float over_lanes(float x, Combine combine) {
#pragma unroll
    for (int bit = sums_feed_b ? 16 : 1; bit < (sums_feed_b ? wave_size : 4); bit *= 2) x = combine(x, from_partner(x, bit));
    return x;
  }

  ROCK_DEVICE void forward(const Attention& task) const {
    u32 first;
    const Head head = own_queries<Queries>(task, first);
    T *const q = (T*)launch_memory, *const k = q + QuerySheet::size, *const v = k + KeySheet::size;
    const T *const keys = task.k.at<T>(head.item, head.key_head(), 0), *const values = task.v.at<T>(head.item, head.key_head(), 0);
    const u32 end = head.reach(first + Queries - 1), wave_end = head.reach(first + wave_start + WaveQueries - 1);
    QuerySheet::fill(q, task.q.at<T>(head.item, head.head, first), task.q.row, task.queries - first, task.key_width);
    KeySheet::fill(k, keys, task.k.row, end, task.key_width);

    typename I::Sums sums[bands][Width / 16] = {};
    float peaks[bands][slots], totals[bands][slots] = {};
#pragma unroll
    for (int i = 0; i < bands * slots; ++i) peaks[i / slots][i % slots] = least_peak;
#pragma unroll 1
    for (u32 start = 0; start < end; start += Keys) {
      await_sheets();
      KeySheet::fill(v, values + start * task.v.row, task.v.row, end - start, task.value_width);
      typename I::Sums scores[bands][Keys / 16] = {};
      if (start < wave_end) multiply(scores, q, k);
      await_sheets();
      if (start + Keys < end)
        KeySheet::fill(k, keys + (start + Keys) * task.k.row, task.k.row, end - start - Keys, task.key_width);
      if (start >= wave_end) continue;

      float by = task.scale_2;
      if (!head.is_plain(first + wave_start, start + Keys)) {
        by = 1;
        head.with_scorer<T>([&](auto score) {
#pragma unroll
          for (int b = 0; b < bands; ++b)
#pragma unroll
            for (int j = 0; j < Keys / 16; ++j)
#pragma unroll
              for (int e = 0; e < I::count; ++e)
                scores[b][j][e] = score(scores[b][j][e], first + wave_start + 16 * b + place(e).outer, start + 16 * j + place(e).other);
        });
      }
#pragma unroll
      for (int b = 0; b < bands; ++b) weigh(scores[b], by, peaks[b], totals[b], sums[b]);
      accumulate(sums, scores, v);
    }

    // Results go through the queries' sheet, so that whole rows are written.
    await_sheets();
#pragma unroll
    for (int b = 0; b < bands; ++b) {
      float factors[slots];
#pragma unroll
      for (int s = 0; s < slots; ++s) {
        const float total = over_lanes(totals[b][s], [](float x, float y) { return x + y; });
        factors[s] = head.finish(first + wave_start + 16 * b + place(2 * s).outer, peaks[b][s], total, place(0).other == 0);
      }
#pragma unroll
      for (int c = 0; c < Width / 16; ++c)
#pragma unroll
        for (int e = 0; e < I::count; ++e)
          q[(wave_start + 16 * b + place(e).outer) * pitch + 16 * c + place(e).other] = round_to<T>(sums[b][c][e] * factors[slot(e)]);
    }
    barrier();
    const u32 column = thread_id() % QuerySheet::runs * 8;
#pragma unroll 4
    for (u32 row = thread_id() / QuerySheet::runs; row < Queries; row += QuerySheet::step)
      if (first + row < task.queries && column < task.value_width)
        store(task.out.at<T>(head.item, head.head, first + row) + column, *(const Run<T, 8>*)(q + row * pitch + column));
  }

  ROCK_DEVICE void multiply(typename I::Sums (&scores)[bands][Keys / 16], const T* q, const T* k) const {
#pragma unroll
    for (int d = 0; d < Width; d += 16) {
      Fragment own[bands];
#pragma unroll
      for (int b = 0; b < bands; ++b) read<true>(own[b], q + (wave_start + 16 * b) * pitch + d);
#pragma unroll
      for (int j = 0; j < Keys / 16; ++j) {
        Fragment other;
        read<false>(other, k + 16 * j * pitch + d);
#pragma unroll
        for (int b = 0; b < bands; ++b) add(scores[b][j], own[b], other);
      }
      keep_order();
    }
  }

  // Turns a band's scores into weights, and rescales what it has summed to the new peaks.
  ROCK_DEVICE static void weigh(typename I::Sums (&scores)[Keys / 16], float by, float (&peaks)[slots],
                                float (&totals)[slots], typename I::Sums (&sums)[Width / 16]) {
    float decays[slots];
#pragma unroll
    for (int s = 0; s < slots; ++s) {
      float peak = scores[0][2 * s];
#pragma unroll
      for (int i = 0; i < Keys / 16 * I::count; ++i)
        if (slot(i % I::count) == s) peak = greater(peak, scores[i / I::count][i % I::count]);
      peak = greater(peaks[s], by * over_lanes(peak, [](float x, float y) { return greater(x, y); }));
      decays[s] = power_of_2(peaks[s] - peak);
      peaks[s] = peak, totals[s] *= decays[s];
    }
#pragma unroll
    for (int e = 0; e < I::count; ++e) {
#pragma unroll
      for (int j = 0; j < Keys / 16; ++j) {
        scores[j][e] = power_of_2(scores[j][e] * by - peaks[slot(e)]);
        totals[slot(e)] += scores[j][e];
      }
#pragma unroll
      for (int c = 0; c < Width / 16; ++c) sums[c][e] *= decays[slot(e)];
    }
  }

  ROCK_DEVICE void accumulate(typename I::Sums (&sums)[bands][Width / 16],
                              const typename I::Sums (&weights)[bands][Keys / 16], const T* v) const {
#pragma unroll
    for (int j = 0; j < Keys / 16; ++j) {
      Fragment own[bands];
#pragma unroll
      for (int b = 0; b < bands; ++b) to_fragment(own[b], weights[b][j]);
#pragma unroll
      for (int c = 0; c < Width / 16; ++c) {
        Fragment other;
        read_across(other, v + 16 * j * pitch + 16 * c);
#pragma unroll
        for (int b = 0; b < bands; ++b) add(sums[b][c], own[b], other);
        keep_order();
      }
    }
  }
};

}  // namespace rock
