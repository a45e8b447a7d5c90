// Convolution as a product of the filters and the input's windows, by the main loop of tiled.h.
#pragma once
#include "conv_patches.h"
#include "conv_tile.h"
#include "tiled.h"

namespace rock::conv {

// The sizes are those of `rock::Tiled`. With `Quads`, the host has found that both inputs are
// aligned and suit the copies by quads.
template <class T, Layout L, bool Quads, int M, int N, int Depth, int TM, int TN, int Slices>
struct Tiled : Tile<T, L, M, N> {
  static constexpr bool nhwc = L == Layout::nhwc;
  using Product =
      rock::Tiled<T, nhwc ? Along::depth : Along::outer, Along::depth, M, N, Depth, TM, TN, Slices>;
  using Lane = typename Product::Lane;
  static constexpr int threads = Product::threads, batch = Product::batch;
  static constexpr int lanes_m = Product::lanes_m, lanes_n = Product::lanes_n;
  static constexpr int channels = nhwc ? M : N, pixels = nhwc ? N : M;

  using FilterEnd = ElementCopy<T, 1, Along::depth, channels, Depth, threads>;
  using FilterQuads = QuadCopy<T, 1, Along::depth, channels, Depth, threads>;
  using FilterCopy = Either<Quads, FilterQuads, FilterEnd>;
  using PatchEnd = PatchElements<T, L, pixels, Depth, threads>;
  using PatchQuads = Either<nhwc, ChannelQuads<T, pixels, Depth, threads>,
                            PixelQuads<T, pixels, Depth, threads>>;
  using PatchCopy = Either<Quads, PatchQuads, PatchEnd>;

  using Tile<T, L, M, N>::p, Tile<T, L, M, N>::holds, Tile<T, L, M, N>::channel,
      Tile<T, L, M, N>::offset;

  Product product;

  ROCK_DEVICE static void run(const Problem& p) {
    ROCK_SHARED typename Product::Shared memory;
    Tiled tile = {Tile<T, L, M, N>(p), {memory, {}}};
    tile.multiply();

    const bool is_whole = tile.holds(M - 1, N - 1) && p.results.allows_quads;
    // Any other activation is too long to repeat for each sum.
    if (Slices == 1 && is_whole && p.results.activation.kind <= Activation::relu)
      tile.finish_from_registers();
    else
      tile.finish_through_exchange();
  }

  ROCK_DEVICE void multiply() {
    const Patches patches = this->template patches<Quads ? Depth : 1>();
    const Input<T, Along::depth> filters = this->filters(patches);
    if constexpr (nhwc)
      product.template multiply<FilterCopy, PatchCopy, FilterEnd, PatchEnd>(filters, patches);
    else
      product.template multiply<PatchCopy, FilterCopy, PatchEnd, FilterEnd>(patches, filters);
  }

  // How far a thread's sums lie from its first.
  ROCK_DEVICE static constexpr u32 row_of(int i) { return i / 4 * 4 * lanes_m + i % 4; }
  ROCK_DEVICE static constexpr u32 column_of(int j) { return j / 4 * 4 * lanes_n + j % 4; }

  // Calls `use` with each of the thread's quads of sums, and its place in `tensor`.
  template <class Element, class Use>
  ROCK_DEVICE void for_each_quad(Element* tensor, Use use) {
    const Lane lane;
    const u32 pitch = nhwc ? p.outputs.value : p.plane.value;
#pragma unroll
    for (int j = 0; j < TN; ++j) {
#pragma unroll
      for (int i = 0; i < TM; i += 4) {
        // In NHWC, the distance between a column's quads is a constant of the instruction.
        const u32 at = offset(4 * lane.m + (nhwc ? 0 : row_of(i)), 4 * lane.n);
        use(&product.sums.at[j][i], tensor + (at + column_of(j) * pitch) + (nhwc ? row_of(i) : 0));
      }
      if (j % 4 == 3) keep_order();
    }
  }

  ROCK_DEVICE void finish_from_registers() {
    const Results& results = p.results;
    auto& sums = product.sums.at;
    if (results.bias) {
      const Lane lane;
      const T* bias = (const T*)results.bias + channel(4 * lane.m, 4 * lane.n);
#pragma unroll
      for (int j = 0; j < TN; ++j)
#pragma unroll
        for (int i = 0; i < TM; ++i) sums[j][i] += widen(bias[nhwc ? row_of(i) : column_of(j)]);
    }
    if (results.residual)
      for_each_quad((const T*)results.residual,
                    [](float* quad, const T* from) { Results::add<4>(quad, from); });
    if (results.activation.kind == Activation::relu) {
#pragma unroll
      for (int j = 0; j < TN; ++j) Activation{Activation::relu, 0}.apply(sums[j]);
    }
    results.with_output<T>([&](auto* output) {
      for_each_quad(output, [](const float* quad, auto* to) { Results::write<4>(to, quad); });
    });
  }

  // Adds up the slices, and hands neighbouring rows to neighbouring lanes.
  ROCK_DEVICE void finish_through_exchange() const {
#pragma unroll 1
    for (int first = 0; first < TN; first += batch) {
      product.fill_exchange(first);
      if (p.results.allows_quads) drain_exchange<4>(first);
      else drain_exchange<1>(first);
    }
  }

  template <int Length>
  ROCK_DEVICE void drain_exchange(int first) const {
    using Sums = Run<float, Length>;
#pragma unroll 1
    for (u32 index = thread_id() * Length; index < batch * lanes_n * M; index += threads * Length) {
      const u32 line = index / M, row = index % M;
      const u32 column = column_of(first) + line % lanes_n * 4 + line / lanes_n;
      if (!holds(row, column)) continue;
      Sums sums = *(const Sums*)&product.shared.sum(0, line, row);
#pragma unroll
      for (int slice = 1; slice < Slices; ++slice) sums += *(const Sums*)&product.shared.sum(slice, line, row);
      p.results.template finish<T>(sums, offset(row, column), channel(row, column), nhwc);
    }
  }
};

}  // namespace rock::conv
