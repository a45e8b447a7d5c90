// Hopper's barriers in shared memory, its copy engine, and the matrix instructions of its groups of
// four waves. Addresses of 32 bits are in shared memory. Only NVRTC compiles this folder.
#pragma once
#include "intrinsics.h"

namespace rock::hopper {

// `CUtensorMap`: a batch of matrices in global memory, and the size of the boxes that are copied.
struct alignas(64) TensorMap {
  u64 opaque[16];
};

// A box's first byte within its line, its first line, and its matrix.
struct Box {
  u32 byte, line, matrix;
};

// True in one lane of the wave, always the same.
ROCK_DEVICE bool is_elected() {
  u32 is;
  asm volatile("{ .reg .pred p; elect.sync _|p, -1; selp.b32 %0, 1, 0, p; }" : "=r"(is));
  return is;
}

ROCK_DEVICE void wave_barrier() { __syncwarp(); }
ROCK_DEVICE u32 groups_x() { return gridDim.x; }

ROCK_DEVICE void cluster_barrier() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// Each wave of a group of four gives up all but so many registers, or waits until it has them.
template <int Count>
ROCK_DEVICE void keep_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

template <int Count>
ROCK_DEVICE void claim_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

// A barrier whose phase ends after so many arrivals, and all the bytes that they announced.
struct Barrier {
  u32 address;

  ROCK_DEVICE void start(u32 arrivals) const {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
  }

  ROCK_DEVICE void arrive() const {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address) : "memory");
  }

  // At the same barrier of another workgroup of the cluster, or of this one.
  ROCK_DEVICE void arrive_in(u32 rank) const {
    asm volatile("{ .reg .b32 far; mapa.shared::cluster.u32 far, %0, %1;"
                 "mbarrier.arrive.shared::cluster.b64 _, [far]; }" ::"r"(address), "r"(rank)
                 : "memory");
  }

  ROCK_DEVICE void arrive_expecting(u32 bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
                 : "memory");
  }

  // Waits for the end of a phase of this parity. A new barrier has just ended an odd one.
  ROCK_DEVICE void await(u32 parity) const {
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;"
                 "@!p bra again; }" ::"r"(address), "r"(parity) : "memory");
  }
};

// Orders this thread's reads and writes of shared memory before what the copy engine is asked to
// do next. Barriers alone do not.
ROCK_DEVICE void order_before_engine() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

ROCK_DEVICE void prefetch(const TensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// Starts copying a box to the same place in each of `Receivers` workgroups, with zeros for what
// lies outside the matrix. Its bytes count towards each one's `barrier`.
template <int Receivers>
ROCK_DEVICE void start_load(u32 to, const TensorMap& map, Box box, Barrier barrier) {
#define ROCK_LOAD(how, mask)                                                                      \
  asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" how  \
               " [%0], [%1, {%2, %3, %4}], [%5]" mask ";" ::"r"(to), "l"(&map), "r"(box.byte),    \
               "r"(box.line), "r"(box.matrix), "r"(barrier.address),                              \
               "h"((unsigned short)((1 << Receivers) - 1)) : "memory")
  if constexpr (Receivers > 1) ROCK_LOAD(".multicast::cluster", ", %6");
  else ROCK_LOAD("", "");
#undef ROCK_LOAD
}

// Starts copying a box to global memory, but for what lies outside the matrix.
ROCK_DEVICE void start_store(const TensorMap& map, Box box, u32 from) {
  asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
               "cp.async.bulk.commit_group;" ::"l"(&map), "r"(box.byte), "r"(box.line),
               "r"(box.matrix), "r"(from) : "memory");
}

// Waits until at most `Pending` of this thread's stores still read shared memory.
template <int Pending>
ROCK_DEVICE void await_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

ROCK_DEVICE void open_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
ROCK_DEVICE void close_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Waits until at most `Pending` of the closed groups of products are unfinished.
template <int Pending>
ROCK_DEVICE void await_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// Keeps the compiler from reading a sum before the wait that precedes this.
ROCK_DEVICE void settle(float& sum) { asm volatile("" : "+f"(sum)::"memory"); }
ROCK_DEVICE void settle(u32& sum) { asm volatile("" : "+r"(sum)::"memory"); }

// The operands of an instruction with so many sums in each lane, and their names in its text.
#define ROCK_FOUR(c, i) c(s[i]), c(s[i + 1]), c(s[i + 2]), c(s[i + 3])
#define ROCK_SIXTEEN(c, i) \
  ROCK_FOUR(c, i), ROCK_FOUR(c, i + 4), ROCK_FOUR(c, i + 8), ROCK_FOUR(c, i + 12)
#define ROCK_SUMS_16(c) ROCK_SIXTEEN(c, 0)
#define ROCK_SUMS_32(c) ROCK_SUMS_16(c), ROCK_SIXTEEN(c, 16)
#define ROCK_SUMS_48(c) ROCK_SUMS_32(c), ROCK_SIXTEEN(c, 32)
#define ROCK_SUMS_64(c) ROCK_SUMS_48(c), ROCK_SIXTEEN(c, 48)
#define ROCK_SUMS_80(c) ROCK_SUMS_64(c), ROCK_SIXTEEN(c, 64)
#define ROCK_SUMS_96(c) ROCK_SUMS_80(c), ROCK_SIXTEEN(c, 80)
#define ROCK_SUMS_112(c) ROCK_SUMS_96(c), ROCK_SIXTEEN(c, 96)
#define ROCK_SUMS_128(c) ROCK_SUMS_112(c), ROCK_SIXTEEN(c, 112)
#define ROCK_NAMES_16 \
  "%3, %4, %5, %6, %7, %8, %9, %10, " \
  "%11, %12, %13, %14, %15, %16, %17, %18"
#define ROCK_NAMES_32 \
  ROCK_NAMES_16 ", %19, %20, %21, %22, %23, %24, %25, %26, " \
  "%27, %28, %29, %30, %31, %32, %33, %34"
#define ROCK_NAMES_48 \
  ROCK_NAMES_32 ", %35, %36, %37, %38, %39, %40, %41, %42, " \
  "%43, %44, %45, %46, %47, %48, %49, %50"
#define ROCK_NAMES_64 \
  ROCK_NAMES_48 ", %51, %52, %53, %54, %55, %56, %57, %58, " \
  "%59, %60, %61, %62, %63, %64, %65, %66"
#define ROCK_NAMES_80 \
  ROCK_NAMES_64 ", %67, %68, %69, %70, %71, %72, %73, %74, " \
  "%75, %76, %77, %78, %79, %80, %81, %82"
#define ROCK_NAMES_96 \
  ROCK_NAMES_80 ", %83, %84, %85, %86, %87, %88, %89, %90, " \
  "%91, %92, %93, %94, %95, %96, %97, %98"
#define ROCK_NAMES_112 \
  ROCK_NAMES_96 ", %99, %100, %101, %102, %103, %104, %105, %106, " \
  "%107, %108, %109, %110, %111, %112, %113, %114"
#define ROCK_NAMES_128 \
  ROCK_NAMES_112 ", %115, %116, %117, %118, %119, %120, %121, %122, " \
  "%123, %124, %125, %126, %127, %128, %129, %130"

// Starts a product of 64 lines by `Lines`, 32 bytes deep, which replaces the sums unless it `adds`.
// Each operand is given by its descriptor, and by whether its lines in memory follow its outer axis.
template <class T, int Lines, bool FirstAcross, bool SecondAcross>
ROCK_DEVICE void start_product(Sum<T> (&s)[Lines / 2], u64 first, u64 second, u32 adds) {
#define ROCK_BY(Type, lines, count, shape, sum, rest)                                          \
  if constexpr (same<T, Type> && Lines == lines)                                               \
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; wgmma.mma_async.sync.aligned.m64n"     \
                 #lines shape " {" ROCK_NAMES_##count "}, %0, %1, p" rest "; }"                \
                 : "+l"(first), "+l"(second), "+r"(adds), ROCK_SUMS_##count(sum)               \
                 : "n"(int(FirstAcross)), "n"(int(SecondAcross)));
#define ROCK_EACH(lines, count, flags)                                 \
  ROCK_BY(F16, lines, count, "k16.f32.f16.f16", "+f", ", 1, 1, " flags)    \
  ROCK_BY(Bf16, lines, count, "k16.f32.bf16.bf16", "+f", ", 1, 1, " flags) \
  ROCK_BY(I8, lines, count, "k32.s32.s8.s8", "+r", "")
  static_assert(Lines % 32 == 0 && Lines <= 256, "no such instruction is listed");
  ROCK_EACH(32, 16, "%19, %20")
  ROCK_EACH(64, 32, "%35, %36")
  ROCK_EACH(96, 48, "%51, %52")
  ROCK_EACH(128, 64, "%67, %68")
  ROCK_EACH(160, 80, "%83, %84")
  ROCK_EACH(192, 96, "%99, %100")
  ROCK_EACH(224, 112, "%115, %116")
  ROCK_EACH(256, 128, "%131, %132")
#undef ROCK_EACH
#undef ROCK_BY
}

}  // namespace rock::hopper
