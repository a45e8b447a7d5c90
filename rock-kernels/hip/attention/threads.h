// Attention by each thread's own multiply-adds in f32, forward and backward.
#pragma once
#include "attention.h"

namespace rock {

// A workgroup keeps `Own` rows, and streams `Other` rows of another matrix past them. `Lanes`
// neighbouring threads share some own rows, and divide the other rows, or the columns, among them.
template <class T, int Width, int Own, int Other, int Lanes, int Threads>
struct ByThreads {
  using OwnSheet = Sheet<float, Own, Width, Threads>;
  using OtherSheet = Sheet<float, Other, Width, Threads>;
  static constexpr int rows = Own * Lanes / Threads, others = Other / Lanes, quads = Width / 4 / Lanes;
  static constexpr int pitch = OwnSheet::pitch, weights_pitch = Other + 4, weights_size = Own * weights_pitch;
  // Each 32 threads take a band of rows, in which a thread's are `gap` apart.
  static constexpr int gap = 32 / Lanes, band = rows * gap;
  using Scores = float[rows][others];
  using Sums = float[rows][quads * 4];

  const u32 lane = thread_id() % Lanes, band_start = thread_id() / 32 * band;
  const u32 first_row = band_start + thread_id() % 32 / Lanes;

  ROCK_DEVICE static Quad<float> quad(const float* at) { return *(const Quad<float>*)at; }

  // The products of each own row with each other row.
  ROCK_DEVICE void multiply(Scores& scores, const float* own, const float* other) const {
    own += first_row * pitch, other += lane * pitch;
#pragma unroll 2
    for (int d = 0; d < Width; d += 4) {
      Quad<float> b[others];
#pragma unroll
      for (int j = 0; j < others; ++j) b[j] = quad(other + j * Lanes * pitch + d);
#pragma unroll
      for (int i = 0; i < rows; ++i) {
        const Quad<float> a = quad(own + i * gap * pitch + d);
#pragma unroll
        for (int e = 0; e < 4; ++e)
#pragma unroll
          for (int j = 0; j < others; ++j) scores[i][j] += a.at[e] * b[j].at[e];
      }
    }
  }

  ROCK_DEVICE void publish(float* weights, const Scores& scores) const {
#pragma unroll
    for (int i = 0; i < rows; ++i)
#pragma unroll
      for (int j = 0; j < others; ++j) weights[(first_row + i * gap) * weights_pitch + lane + j * Lanes] = scores[i][j];
  }

  // Adds the other rows, times the weights that were published.
  ROCK_DEVICE void accumulate(Sums& sums, const float* weights, const float* other) const {
    weights += first_row * weights_pitch, other += lane * 4;
#pragma unroll 2
    for (int k = 0; k < Other; k += 4) {
      Quad<float> a[rows];
#pragma unroll
      for (int i = 0; i < rows; ++i) a[i] = quad(weights + i * gap * weights_pitch + k);
#pragma unroll
      for (int e = 0; e < 4; ++e) {
        Quad<float> b[quads];
#pragma unroll
        for (int c = 0; c < quads; ++c) b[c] = quad(other + (k + e) * pitch + c * Lanes * 4);
#pragma unroll
        for (int i = 0; i < rows; ++i)
#pragma unroll
          for (int c = 0; c < quads * 4; ++c) sums[i][c] += a[i].at[e] * b[c / 4].at[c % 4];
      }
    }
  }

  ROCK_DEVICE void write(const Sums& sums, T* to, i64 stride, u32 height, u32 width) const {
#pragma unroll
    for (int i = 0; i < rows; ++i)
#pragma unroll
      for (int c = 0; c < quads; ++c) {
        const u32 row = first_row + i * gap, column = (lane + c * Lanes) * 4;
        Quad<T> rounded = {};
#pragma unroll
        for (int e = 0; e < 4; ++e) rounded.set(e, round_to<T>(sums[i][c * 4 + e]));
        if (row < height && column < width) store(to + row * stride + column, rounded);
      }
  }

  template <class Combine>
  ROCK_DEVICE static float over_lanes(float x, Combine combine) {
#pragma unroll
    for (int bit = 1; bit < Lanes; bit *= 2) x = combine(x, from_partner(x, bit));
    return x;
  }

  ROCK_DEVICE void forward(const Attention& task) const {
    u32 first;
    const Head head = own_queries<Own>(task, first);
    float *const q = (float*)launch_memory, *const k = q + OwnSheet::size, *const v = k + OtherSheet::size;
    float* const weights = v + OtherSheet::size;
    const T *const keys = task.k.at<T>(head.item, head.key_head(), 0), *const values = task.v.at<T>(head.item, head.key_head(), 0);
    const u32 end = head.reach(first + Own - 1), band_end = head.reach(first + band_start + band - 1);
    OwnSheet::fill(q, task.q.at<T>(head.item, head.head, first), task.q.row, task.queries - first, task.key_width);
    OtherSheet::fill(k, keys, task.k.row, end, task.key_width);

    Sums sums = {};
    float peaks[rows], totals[rows] = {};
#pragma unroll
    for (int i = 0; i < rows; ++i) peaks[i] = least_peak;
#pragma unroll 1
    for (u32 start = 0; start < end; start += Other) {
      await_sheets();
      OtherSheet::fill(v, values + start * task.v.row, task.v.row, end - start, task.value_width);
      if (start < band_end) {
        Scores scores = {};
        multiply(scores, q, k);
        float by = task.scale_2;
        if (!head.is_plain(first + band_start, start + Other)) {
          by = 1;
          head.with_scorer<T>([&](auto score) {
#pragma unroll
            for (int i = 0; i < rows; ++i)
#pragma unroll
              for (int j = 0; j < others; ++j)
                scores[i][j] = score(scores[i][j], first + first_row + i * gap, start + lane + j * Lanes);
          });
        }
#pragma unroll
        for (int i = 0; i < rows; ++i) {
          float peak = scores[i][0];
#pragma unroll
          for (int j = 1; j < others; ++j) peak = greater(peak, scores[i][j]);
          peak = greater(peaks[i], by * over_lanes(peak, [](float a, float b) { return greater(a, b); }));
          const float decay = power_of_2(peaks[i] - peak);
          peaks[i] = peak, totals[i] *= decay;
#pragma unroll
          for (int j = 0; j < others; ++j) totals[i] += scores[i][j] = power_of_2(scores[i][j] * by - peak);
#pragma unroll
          for (int c = 0; c < quads * 4; ++c) sums[i][c] *= decay;
        }
        publish(weights, scores);
      }
      await_sheets();
      if (start + Other < end)
        OtherSheet::fill(k, keys + (start + Other) * task.k.row, task.k.row, end - start - Other, task.key_width);
      if (start < band_end) accumulate(sums, weights, v);
    }
    await_copies<0>();

#pragma unroll
    for (int i = 0; i < rows; ++i) {
      const float total = over_lanes(totals[i], [](float a, float b) { return a + b; });
      const float factor = head.finish(first + first_row + i * gap, peaks[i], total, lane == 0);
#pragma unroll
      for (int c = 0; c < quads * 4; ++c) sums[i][c] *= factor;
    }
    write(sums, task.out.at<T>(head.item, head.head, first), task.out.row, task.queries - first, task.value_width);
  }

  // The sheets of a backward pass. Queries pair with the output's gradient, and keys with values.
  struct Sheets {
    float *own = (float*)launch_memory, *own_pair = own + OwnSheet::size, *other = own_pair + OwnSheet::size;
    float *other_pair = other + OtherSheet::size, *slopes = other_pair + OtherSheet::size, *weights = slopes + weights_size;
  };

  template <class To>
  ROCK_DEVICE static void fill_queries(const Head& head, float* q, float* d_out, u32 first) {
    const Attention& task = head.task;
    To::fill(q, task.q.at<T>(head.item, head.head, first), task.q.row, task.queries - first, task.key_width);
    To::fill(d_out, task.d_out.at<T>(head.item, head.head, first), task.d_out.row, task.queries - first, task.value_width);
  }

  template <class To>
  ROCK_DEVICE static void fill_keys(const Head& head, float* k, float* v, u32 first) {
    const Attention& task = head.task;
    const u32 left = head.length - lesser(head.length, first);
    To::fill(k, task.k.at<T>(head.item, head.key_head(), first), task.k.row, left, task.key_width);
    To::fill(v, task.v.at<T>(head.item, head.key_head(), first), task.v.row, left, task.value_width);
  }

  // Recomputes the weights of one tile, and publishes them and the gradients of its products.
  template <bool OwnsKeys>
  ROCK_DEVICE void differentiate(const Head& head, const Sheets& sheets, u32 first_own, u32 first_other) const {
    const Attention& task = head.task;
    Scores weights = {}, slopes = {};
    await_sheets();
    multiply(weights, sheets.own, sheets.other);
    multiply(slopes, sheets.own_pair, sheets.other_pair);
#pragma unroll
    for (int i = 0; i < rows; ++i)
#pragma unroll
      for (int j = 0; j < others; ++j) {
        const u32 own = first_own + first_row + i * gap, other = first_other + lane + j * Lanes;
        const u32 query = OwnsKeys ? other : own;
        const u64 row = head.row(lesser(query, task.queries - 1));
        const float score = head.score<T>(weights[i][j], query, OwnsKeys ? own : other);
        const bool is_seen = query < task.queries && score != -infinity();
        weights[i][j] = is_seen ? power_of_2(score - task.statistics[2 * row]) * task.statistics[2 * row + 1] : 0;
        slopes[i][j] = is_seen ? weights[i][j] * (slopes[i][j] - task.deltas[row]) * task.scale : 0;
      }
    publish(sheets.slopes, slopes);
    if (OwnsKeys) publish(sheets.weights, weights);
    barrier();
  }

  ROCK_DEVICE void query_gradient(const Attention& task) const {
    u32 first;
    const Head head = own_queries<Own>(task, first);
    const Sheets sheets;
    fill_queries<OwnSheet>(head, sheets.own, sheets.own_pair, first);
    Sums d_q = {};
#pragma unroll 1
    for (u32 start = 0; start < head.reach(first + Own - 1); start += Other) {
      fill_keys<OtherSheet>(head, sheets.other, sheets.other_pair, start);
      differentiate<false>(head, sheets, first, start);
      accumulate(d_q, sheets.slopes, sheets.other);
      barrier();
    }
    await_copies<0>();
    write(d_q, task.d_q.at<T>(head.item, head.head, first), task.d_q.row, task.queries - first, task.key_width);
  }

  // A workgroup visits every head of queries that shares its keys, so nothing is added atomically.
  ROCK_DEVICE void key_gradients(const Attention& task) const {
    const u32 key_heads = task.heads / task.group, all = task.items * key_heads, index = group_x() % all;
    const u32 first = group_x() / all * Own, key_head = index % key_heads;
    Head head(task, index / key_heads, key_head * task.group);
    const Sheets sheets;
    fill_keys<OwnSheet>(head, sheets.own, sheets.own_pair, first);
    Sums d_k = {}, d_v = {};
#pragma unroll 1
    for (; head.head < (key_head + 1) * task.group; ++head.head)
#pragma unroll 1
      for (u32 start = 0; start < task.queries; start += Other) {
        if (head.reach(start + Other - 1) <= first) continue;
        fill_queries<OtherSheet>(head, sheets.other, sheets.other_pair, start);
        differentiate<true>(head, sheets, first, start);
        accumulate(d_k, sheets.slopes, sheets.other);
        accumulate(d_v, sheets.weights, sheets.other_pair);
        barrier();
      }
    await_copies<0>();
    write(d_k, task.d_k.at<T>(head.item, key_head, first), task.d_k.row, task.keys - first, task.key_width);
    write(d_v, task.d_v.at<T>(head.item, key_head, first), task.d_v.row, task.keys - first, task.value_width);
  }
};

}  // namespace rock
