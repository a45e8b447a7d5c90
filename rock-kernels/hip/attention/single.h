// Attention for a few queries, as when a token is generated. Memory bounds it, so a workgroup takes
// one query and one part of the keys, and reads them straight into registers.
#pragma once
#include "attention.h"

namespace rock {

template <class T, int Width>
struct Single {
  // A team of lanes shares a key, 8 columns to each. `batch` keys are in flight for each team.
  static constexpr int threads = 256, lanes = Width / 8, teams = threads / lanes, batch = 4;
  // A partial result is its sums, its peak and its total.
  static constexpr int record = Width + 2;

  ROCK_DEVICE static void read(Quad<T> (&into)[2], const T* row, u32 column, u32 width) {
#pragma unroll
    for (int h = 0; h < 2; ++h) {
      into[h] = {};
      if (column + 4 * h < width) into[h] = load<4>(row + column + 4 * h);
    }
  }

  ROCK_DEVICE static Head own(const Attention& task, u32& query) {
    const u32 index = group_x() / task.queries;
    query = group_x() % task.queries;
    return Head(task, index / task.heads, index % task.heads);
  }

  // Thread `column` merges that column of the records, and writes the result or one more record.
  ROCK_DEVICE static void merge(const Head& head, u32 query, const float* records, u32 count, float* merged) {
    const u32 column = thread_id();
    if (column >= Width) return;
    float peak = least_peak, total = 0, sum = 0;
#pragma unroll 8
    for (u32 i = 0; i < count; ++i) peak = greater(peak, records[i * record + Width]);
#pragma unroll 8
    for (u32 i = 0; i < count; ++i) {
      const float decay = power_of_2(records[i * record + Width] - peak);
      total += decay * records[i * record + Width + 1], sum += decay * records[i * record + column];
    }
    if (merged) {
      merged[column] = sum;
      if (column == 0) merged[Width] = peak, merged[Width + 1] = total;
    } else {
      const float factor = head.finish(query, peak, total, column == 0);
      if (column < head.task.value_width) head.task.out.at<T>(head.item, head.head, query)[column] = round_to<T>(sum * factor);
    }
  }

  ROCK_DEVICE void forward(const Attention& task) const {
    u32 query;
    const Head head = own(task, query);
    const u32 team = thread_id() / lanes, column = thread_id() % lanes * 8, end = head.reach(query);
    Quad<T> q[2];
    read(q, task.q.at<T>(head.item, head.head, query), column, task.key_width);
    float peak = least_peak, total = 0, sums[8] = {};
#pragma unroll 1
    for (u32 start = group_y() * teams * batch; start < end; start += task.parts * teams * batch) {
      Quad<T> k[batch][2], v[batch][2];
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const u32 key = lesser(start + i * teams + team, end - 1);
        read(k[i], task.k.at<T>(head.item, head.key_head(), key), column, task.key_width);
        read(v[i], task.v.at<T>(head.item, head.key_head(), key), column, task.value_width);
      }
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        float product = 0;
#pragma unroll
        for (int e = 0; e < 8; ++e) product += widen(q[e / 4].get(e % 4)) * widen(k[i][e / 4].get(e % 4));
#pragma unroll
        for (int bit = 1; bit < lanes; bit *= 2) product += from_partner(product, bit);
        const float score = head.score<T>(product, query, start + i * teams + team), higher = greater(peak, score);
        if (score == -infinity()) continue;
        const float decay = power_of_2(peak - higher), weight = power_of_2(score - higher);
        peak = higher, total = total * decay + weight;
#pragma unroll
        for (int e = 0; e < 8; ++e) sums[e] = sums[e] * decay + weight * widen(v[i][e / 4].get(e % 4));
      }
    }
    float *const records = (float*)launch_memory, *const own = records + team * record;
#pragma unroll
    for (int e = 0; e < 8; ++e) own[column + e] = sums[e];
    if (column == 0) own[Width] = peak, own[Width + 1] = total;
    barrier();
    merge(head, query, records, teams, task.parts > 1 ? task.partial + (u64(group_x()) * task.parts + group_y()) * record : nullptr);
  }

  ROCK_DEVICE void merge_parts(const Attention& task) const {
    u32 query;
    const Head head = own(task, query);
    merge(head, query, task.partial + u64(group_x()) * task.parts * record, task.parts, nullptr);
  }
};

}  // namespace rock
