// What attention computes: softmax(scale Q K' + mask) V for each head, without ever storing the scores.
// Scores are kept in units of log 2, and each row with its running peak and sum.
#pragma once
#include "intrinsics.h"
#include "matrix.h"

namespace rock {

// `Heads` of attention/mod.rs: a matrix for each head of each item. Strides count elements.
struct Heads {
  void* origin;
  i64 item, head, row;

  template <class T>
  ROCK_DEVICE T* at(u32 i, u32 h, u32 r) const { return (T*)origin + i * item + h * head + r * row; }
};

// `Task` of the same file. Rows are contiguous, and are aligned to and a multiple of 16 bytes.
struct Attention {
  enum MaskKind : u32 { no_mask, boolean, additive };
  Heads q, k, v, out, mask, d_out, d_q, d_k, d_v;
  i64 mask_column;
  const u64* lengths;
  i64 lengths_stride;
  // For each query, its peak and the reciprocal of its sum, or null; and `out` dotted with `d_out`.
  float* statistics;
  const float* deltas;
  float* partial;
  u32 items, heads, group, queries, keys, key_width, value_width, is_causal;
  MaskKind mask_kind;
  u32 parts;
  float scale, scale_2;
};

// The least peak. It is finite, so a hidden score's weight is 0, and no NaN.
constexpr float least_peak = -3.40282347e38f;

// One head of one item.
struct Head {
  const Attention& task;
  u32 item, head, length;

  ROCK_DEVICE Head(const Attention& task, u32 item, u32 head) : task(task), item(item), head(head), length(task.keys) {
    if (task.lengths) length = lesser<u64>(length, task.lengths[item * task.lengths_stride]);
  }

  ROCK_DEVICE u32 key_head() const { return head / task.group; }
  ROCK_DEVICE u64 row(u32 query) const { return (u64(item) * task.heads + head) * task.queries + query; }

  // How many keys a query may see. The last query is level with the last key.
  ROCK_DEVICE u32 reach(u32 query) const {
    const u32 later = task.is_causal && query < task.queries ? task.queries - 1 - query : 0;
    return length - lesser(length, later);
  }

  // Whether the queries from `query` on see all keys below `end` with no mask.
  ROCK_DEVICE bool is_plain(u32 query, u32 end) const { return !task.mask_kind && end <= reach(query); }

  ROCK_DEVICE float unmasked(float product, u32 query, u32 key) const {
    return key < reach(query) ? product * task.scale_2 : -infinity();
  }

  // Gives `use` a function like `score`, after one branch for all its calls.
  template <class T, class Use>
  ROCK_DEVICE void with_scorer(Use use) const {
    if (task.mask_kind) use([&](float product, u32 query, u32 key) { return score<T>(product, query, key); });
    else use([&](float product, u32 query, u32 key) { return unmasked(product, query, key); });
  }

  template <class T>
  ROCK_DEVICE float score(float product, u32 query, u32 key) const {
    const float plain = unmasked(product, query, key);
    if (!task.mask_kind || key >= reach(query) || query >= task.queries) return plain;
    if (task.mask_kind == Attention::boolean)
      return task.mask.at<unsigned char>(item, head, query)[key * task.mask_column] ? plain : -infinity();
    const float bias = widen(task.mask.at<T>(item, head, query)[key * task.mask_column]);
    // The least finite number, a common mask, must stay finite.
    return bias == -infinity() ? bias : plain + (bias < -2e38f ? -2e38f : bias) * 1.44269504f;
  }

  // The factor that turns a row's sums into its result. A row that sees no key gives zeros.
  ROCK_DEVICE float finish(u32 query, float peak, float sum, bool is_writer) const {
    const float factor = sum == 0 ? 0 : reciprocal(sum);
    if (task.statistics && is_writer && query < task.queries)
      task.statistics[2 * row(query)] = peak, task.statistics[2 * row(query) + 1] = factor;
    return factor;
  }
};

// The head and the first query of a workgroup that takes `Rows`. Late queries go first: they see most keys.
template <int Rows>
ROCK_DEVICE Head own_queries(const Attention& task, u32& first) {
  const u32 all = task.items * task.heads, index = group_x() % all;
  first = ((task.queries - 1) / Rows - group_x() / all) * Rows;
  return Head(task, index / task.heads, index % task.heads);
}

// `Rows` by `Width` elements of S in shared memory. Rows are 16 bytes further apart, for the banks' sake.
template <class S, int Rows, int Width, int Threads>
struct Sheet {
  static constexpr int run = 16 / sizeof(S), pitch = Width + run, size = Rows * pitch;
  static constexpr int runs = Width / run, step = Threads / runs;
  static_assert(Threads % runs == 0, "threads take whole rows");

  // Starts to copy `rows` by `width` elements. The rest become zeros.
  template <class T>
  ROCK_DEVICE static void fill(S* to, const T* from, i64 stride, u32 rows, u32 width) {
    const u32 thread = thread_id(), row = thread / runs, column = thread % runs * run;
    if (Rows < step && row >= Rows) return;
    to += row * pitch + column, from += row * stride + column;
    if (same<S, T> && copies_directly && rows >= Rows && width == Width) {
#pragma unroll
      for (int i = 0; i < Rows; i += step) start_copy_if_direct(to + i * pitch, from + i * stride);
    } else {
      constexpr int turns = (Rows + step - 1) / step, batch = lesser(turns, 4);
#pragma unroll 1
      for (u32 first = 0; first < Rows; first += batch * step) {
        Run<T, run> found[batch] = {};
#pragma unroll
        for (int i = 0; i < batch; ++i)
          if (row + first + i * step < rows && column < width) found[i] = load<run>(from + (first + i * step) * stride);
#pragma unroll
        for (int i = 0; i < batch; ++i) *(Run<S, run>*)(to + (first + i * step) * pitch) = converted(found[i]);
      }
    }
    close_copies();
  }

 private:
  ROCK_DEVICE static void start_copy_if_direct(void* to, const void* from) {
    if constexpr (copies_directly && run > 0) start_copy<run * sizeof(S)>(to, from, true);
  }

  template <class T>
  ROCK_DEVICE static Run<S, run> converted(const Run<T, run>& from) {
    if constexpr (same<S, T>) return from;
    else return {{widen(from.get(0)), widen(from.get(1)), widen(from.get(2)), widen(from.get(3))}};
  }
};

// Waits for the sheets that the workgroup has started to fill.
ROCK_DEVICE void await_sheets() {
  await_copies<0>();
  barrier();
}

}  // namespace rock
