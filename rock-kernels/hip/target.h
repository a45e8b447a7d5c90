// Everything that differs between GPUs and between compilers. No other file tests a macro.
//
// Nothing here needs a HIP or CUDA header: clang, hipRTC and NVRTC all compile it bare.
#pragma once

#if defined(__clang__)
#define ROCK_DEVICE __attribute__((device, always_inline)) inline
#define ROCK_SHARED __attribute__((shared))
#else
#define ROCK_DEVICE __device__ __forceinline__
#define ROCK_SHARED __shared__
#endif

// Declares an entry point for workgroups of `threads`, with few enough registers that `resident`
// of them fit on a compute unit. AMD counts that in waves for each SIMD, 256 threads to a wave.
#if defined(__AMDGCN__)
#define ROCK_KERNEL(threads, resident)                                              \
  extern "C" __attribute__((global, amdgpu_flat_work_group_size(threads, threads), \
                            amdgpu_waves_per_eu(((threads) * (resident) + 255) / 256))) void
#elif defined(__clang__)
#define ROCK_KERNEL(threads, resident) \
  extern "C" __attribute__((global, launch_bounds(threads, resident))) void
#else
#define ROCK_KERNEL(threads, resident) \
  extern "C" __global__ void __launch_bounds__(threads, resident)
#endif

#include "types.h"

namespace rock {

// The shared memory that the launch asked for.
extern ROCK_SHARED Run<u32, 4> launch_memory[];

// The memory at `address`, known to the compiler to be global, even if a kernel read the address.
// NVRTC knows that only of what is reached from a pointer among the kernel's arguments.
template <class T>
ROCK_DEVICE T* global(u64 address, [[maybe_unused]] const void* argument) {
#if defined(__clang__)
  return (T*)(__attribute__((address_space(1))) T*)address;
#else
  u64 distance;
  asm("sub.u64 %0, %1, %2;" : "=l"(distance) : "l"(address), "l"((u64)argument));
  return (T*)((const char*)argument + distance);
#endif
}

// A thread's multiply-add on words of `Pack` elements that follow one another in depth. `total`
// gives the value of the `Partial` that `add` keeps. numbers.h has the case of one element.
template <class T, int Pack>
struct Dot;

// `Mma<T>`, below, is a wave's multiply-add of a 16 by `depth` block of A and one of B:
//
// - `origin` is the element of a block at which a lane starts to read, and `read` takes its
//   fragment, given a function from offsets beyond that element to addresses in shared memory.
//   `IsB` names the operand, and `Across` says that lines in memory follow the outer axis, which
//   is only asked if `reads_across`. Lines are swizzled in units of `swizzle` bytes.
// - `add` updates a lane's `count` sums, and `place` says where in the 16 by 16 result each lies.
struct Place {
  u32 outer, other;
};

// gfx8's only multiply-add that runs at full rate flushes subnormal numbers, whatever the mode.
#if defined(__GFX8__)
constexpr bool fast_add_flushes = true;
__attribute__((device)) float flushing_add(float, float, float) __asm("llvm.amdgcn.fmad.ftz.f32");
ROCK_DEVICE int exponent(float x) { return __builtin_amdgcn_frexp_expf(x); }
ROCK_DEVICE bool any_lane(bool vote) { return __builtin_amdgcn_ballot_w64(vote) != 0; }
#else
constexpr bool fast_add_flushes = false;
ROCK_DEVICE float flushing_add(float a, float b, float sum) { return sum + a * b; }
ROCK_DEVICE int exponent(float) { return 0; }
ROCK_DEVICE bool any_lane(bool vote) { return vote; }
#endif

#if defined(__AMDGCN__)

// Whether a wide access to global memory must be aligned to its whole size.
constexpr bool wide_access_needs_alignment = false;

// Whether loads whose values are wanted much later belong before a barrier or after it. A barrier
// waits for them on GCN, and under a clang that cannot fence shared memory alone.
#if __clang_major__ >= 19
#define ROCK_SHARED_FENCE(order) __builtin_amdgcn_fence(order, "workgroup", "local")
#else
#define ROCK_SHARED_FENCE(order) __builtin_amdgcn_fence(order, "workgroup")
#endif
#if __clang_major__ >= 19 && !defined(__GFX8__) && !defined(__GFX9__)
constexpr bool prefetch_before_barrier = true;
#else
constexpr bool prefetch_before_barrier = false;
#endif

// How many depths before its barrier a panel is stored, so that the barrier need not wait for that.
constexpr int store_lead = 1;

// Whether `start_copy` exists, which fills shared memory without passing through registers.
constexpr bool copies_directly = false;

template <int Bytes>
ROCK_DEVICE void start_copy(void* to, const void* from, bool wanted);
ROCK_DEVICE void close_copies() {}
template <int Pending>
ROCK_DEVICE void await_copies() {}

// Each call looks like a new value, so what is derived from it is computed again where it is needed
// and holds no register meanwhile. GCN has none to spare at two waves for each SIMD.
ROCK_DEVICE u32 thread_id() {
  u32 id = __builtin_amdgcn_workitem_id_x();
  asm volatile("" : "+v"(id));
  __builtin_assume(id < 1024);
  return id;
}

ROCK_DEVICE u32 group_x() { return __builtin_amdgcn_workgroup_id_x(); }
ROCK_DEVICE u32 group_y() { return __builtin_amdgcn_workgroup_id_y(); }
ROCK_DEVICE u32 group_z() { return __builtin_amdgcn_workgroup_id_z(); }

// Waits for the workgroup, and orders its accesses to shared memory. To order those to global memory
// too, RDNA would empty its vector cache.
ROCK_DEVICE void barrier() {
  ROCK_SHARED_FENCE(__ATOMIC_RELEASE);
  __builtin_amdgcn_s_barrier();
  ROCK_SHARED_FENCE(__ATOMIC_ACQUIRE);
}

// Keeps the compiler from moving instructions across this point. Left alone, it gathers all the
// reads of an unrolled loop at the top and runs out of registers.
ROCK_DEVICE void keep_order() { __builtin_amdgcn_sched_barrier(0); }

// Keeps the compiler from moving the arithmetic behind `value` past this point, or the arithmetic
// that uses it before.
template <class T>
ROCK_DEVICE void compute_now(T& value) {
  asm volatile("" : "+v"(value));
}

// Makes `value` look new, so that nothing derived from it is kept in registers round a loop.
ROCK_DEVICE void forget(i64& value) { compute_now(value); }

ROCK_DEVICE float widen(F16 x) { return bit_cast<_Float16>(x); }
ROCK_DEVICE F16 to_f16(float x) { return bit_cast<F16>(_Float16(x)); }

// For factors that fit 8 bits. A multiplication of 24 bits runs at full rate, and one of 32 not.
ROCK_DEVICE u32 small_product(u32 a, u32 b) { return (int(a << 8) >> 8) * (int(b << 8) >> 8); }

template <class T, int Length>
using Vector = T __attribute__((ext_vector_type(Length)));

template <>
struct Dot<F16, 2> {
  using Pair = Vector<_Float16, 2>;
#if __has_builtin(__builtin_amdgcn_fdot2)
  using Partial = float;
  ROCK_DEVICE static float total(float sum) { return sum; }
  ROCK_DEVICE static void add(float& sum, u32 a, u32 b) {
    sum = __builtin_amdgcn_fdot2(bit_cast<Pair>(a), bit_cast<Pair>(b), sum, false);
  }
#else
  // Packed arithmetic: odd and even depths have a sum each, in half precision.
  using Partial = Pair;
  ROCK_DEVICE static float total(Pair sums) { return float(sums.x) + float(sums.y); }
  ROCK_DEVICE static void add(Pair& sums, u32 a, u32 b) {
    sums += bit_cast<Pair>(a) * bit_cast<Pair>(b);
  }
#endif
};

#if __has_builtin(__builtin_amdgcn_sdot4)
template <>
struct Dot<I8, 4> {
  using Partial = u32;
  ROCK_DEVICE static u32 total(u32 sum) { return sum; }
  ROCK_DEVICE static void add(u32& sum, u32 a, u32 b) {
    sum = __builtin_amdgcn_sdot4(a, b, sum, false);
  }
};
#endif

#if defined(__GFX8__) || defined(__GFX9__)
constexpr int wave_size = 64;
#else
constexpr int wave_size = 32;
#endif

// A lane takes `bytes` of one line, and each 16 lanes the next so many, except on gfx11, where
// they all take the same. Where an instruction takes fewer, it runs on each part in turn: any
// order of the depth will do that A and B share.
template <class T>
struct Mma {
#if defined(__GFX11__)
  static constexpr int bytes = 16 * sizeof(T), groups = 1;
#else
  static constexpr int bytes = wave_size == 64 ? 8 : 16, groups = wave_size / 16;
#endif
  static constexpr int run = bytes / sizeof(T), depth = groups * run, count = 256 / wave_size;
  static constexpr int swizzle = bytes < 16 ? bytes : 16;
  static constexpr bool reads_across = false;
  using Sums = Vector<Either<same<T, I8>, int, Sum<T>>, count>;
  using Fragment = Run<Vector<u32, swizzle / 4>, bytes / swizzle>;

  template <bool IsB, bool Across>
  ROCK_DEVICE static Place origin(u32 lane) {
    return {lane % 16, lane / 16 % groups * run};
  }

  template <bool IsB, bool Across, class At>
  ROCK_DEVICE static void read(Fragment& into, At at) {
#pragma unroll
    for (int i = 0; i < bytes / swizzle; ++i)
      into.at[i] = *(const Vector<u32, swizzle / 4>*)at(0, i * swizzle / sizeof(T));
  }

  ROCK_DEVICE static Place place(u32 lane, int i) {
    const bool interleaved = groups == 1 || sizeof(T) == 8;
    return {interleaved ? i * (wave_size / 16) + lane / 16 : lane / 16 * count + i, lane % 16};
  }

  ROCK_DEVICE static void add(Sums& s, const Fragment& a, const Fragment& b) {
#define ROCK_BY(Type, Part, instruction)                                                  \
  if constexpr (same<T, Type>) {                                                          \
    struct Parts { Part at[bytes / sizeof(Part)]; };                                      \
    _Pragma("unroll") for (u32 i = 0; i < bytes / sizeof(Part); ++i) {                    \
      const Part x = bit_cast<Parts>(a).at[i], y = bit_cast<Parts>(b).at[i];              \
      s = __builtin_amdgcn_##instruction;                                                 \
    }                                                                                     \
  }
    using Halves [[maybe_unused]] = Vector<_Float16, bytes / 2>;
    using Shorts [[maybe_unused]] = Vector<short, bytes / 2>;
#if defined(__GFX12__)
    using Ints = Vector<int, 2>;
    ROCK_BY(F16, Halves, wmma_f32_16x16x16_f16_w32_gfx12(x, y, s))
    ROCK_BY(Bf16, Shorts, wmma_f32_16x16x16_bf16_w32_gfx12(x, y, s))
    ROCK_BY(I8, Ints, wmma_i32_16x16x16_iu8_w32_gfx12(true, x, true, y, s, false))
#elif defined(__GFX11__)
    using Ints = Vector<int, 4>;
    ROCK_BY(F16, Halves, wmma_f32_16x16x16_f16_w32(x, y, s))
    ROCK_BY(Bf16, Shorts, wmma_f32_16x16x16_bf16_w32(x, y, s))
    ROCK_BY(I8, Ints, wmma_i32_16x16x16_iu8_w32(true, x, true, y, s, false))
#elif __has_builtin(__builtin_amdgcn_mfma_f32_16x16x16f16)
    ROCK_BY(float, float, mfma_f32_16x16x4f32(x, y, s, 0, 0, 0))
    ROCK_BY(F16, Halves, mfma_f32_16x16x16f16(x, y, s, 0, 0, 0))
#if defined(__gfx908__)
    using Pair = Vector<short, 2>;
    ROCK_BY(Bf16, Pair, mfma_f32_16x16x8bf16(x, y, s, 0, 0, 0))
#else
    ROCK_BY(Bf16, Shorts, mfma_f32_16x16x16bf16_1k(x, y, s, 0, 0, 0))
    ROCK_BY(double, double, mfma_f64_16x16x4f64(x, y, s, 0, 0, 0))
#endif
#if defined(__gfx908__) || defined(__gfx90a__)
    ROCK_BY(I8, int, mfma_i32_16x16x16i8(x, y, s, 0, 0, 0))
#else
    ROCK_BY(I8, long, mfma_i32_16x16x32_i8(x, y, s, 0, 0, 0))
#endif
#else
    static_assert(sizeof(s) + sizeof(a) + sizeof(b) == 0, "this target has no matrix instructions");
#endif
#undef ROCK_BY
  }
};

#else

constexpr bool wide_access_needs_alignment = true;

// Here loads stay in flight across a barrier, and only a barrier keeps ptxas from delaying them.
constexpr bool prefetch_before_barrier = true;
constexpr int store_lead = 0;

constexpr bool copies_directly = true;
constexpr int wave_size = 32;

#if defined(__clang__)
ROCK_DEVICE u32 thread_id() { return __nvvm_read_ptx_sreg_tid_x(); }
ROCK_DEVICE u32 group_x() { return __nvvm_read_ptx_sreg_ctaid_x(); }
ROCK_DEVICE u32 group_y() { return __nvvm_read_ptx_sreg_ctaid_y(); }
ROCK_DEVICE u32 group_z() { return __nvvm_read_ptx_sreg_ctaid_z(); }
ROCK_DEVICE u32 shared_address(const void* p) {
  return (u64)(const __attribute__((address_space(3))) void*)p;
}
#else
ROCK_DEVICE u32 thread_id() { return threadIdx.x; }
ROCK_DEVICE u32 group_x() { return blockIdx.x; }
ROCK_DEVICE u32 group_y() { return blockIdx.y; }
ROCK_DEVICE u32 group_z() { return blockIdx.z; }
ROCK_DEVICE u32 shared_address(const void* p) { return __cvta_generic_to_shared(p); }
#endif

ROCK_DEVICE void barrier() { __syncthreads(); }
ROCK_DEVICE void keep_order() {}

template <class T>
ROCK_DEVICE void compute_now(T&) {}

ROCK_DEVICE void forget(i64& value) { asm volatile("" : "+l"(value)); }

// Starts copying 8 or 16 aligned bytes from global to shared memory.
template <int Bytes>
ROCK_DEVICE void start_copy(void* to, const void* from, bool wanted) {
#define ROCK_COPY(cache, bytes)                                                             \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0;"                                      \
               "@p cp.async." cache ".shared.global.L2::128B [%0], [%1], " bytes "; }" ::   \
                   "r"(shared_address(to)), "l"(from), "r"(u32(wanted)) : "memory")
  if constexpr (Bytes == 16) ROCK_COPY("cg", "16");
  else ROCK_COPY("ca", "8");
#undef ROCK_COPY
}

// Makes a group of the copies started since the last call.
ROCK_DEVICE void close_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits until at most `Pending` of this thread's groups are unfinished.
template <int Pending>
ROCK_DEVICE void await_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

ROCK_DEVICE float widen(F16 x) {
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
  return wide;
}

ROCK_DEVICE F16 to_f16(float x) {
  F16 narrow;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
  return narrow;
}

ROCK_DEVICE u32 small_product(u32 a, u32 b) { return a * b; }

// Two instructions of 16 by 8 results. A block is read as four quarters, 8 lines by half the depth.
template <class T>
struct Mma {
  static constexpr bool is_f64 = sizeof(T) == 8;
  static constexpr int depth = is_f64 ? 8 : 32 / sizeof(T), count = 8, swizzle = is_f64 ? 32 : 16;
  static constexpr bool reads_across = sizeof(T) > 1;
  using Sums = Sum<T>[count];
  using Fragment = Either<is_f64, double, u32>[4];

  template <bool IsB>
  ROCK_DEVICE static constexpr Place quarter(u32 q) {
    return {(IsB ? q / 2 : q % 2) * 8, (IsB ? q % 2 : q / 2) * (depth / 2)};
  }

  template <bool IsB, bool Across>
  ROCK_DEVICE static Place origin(u32 lane) {
    if (is_f64) return {lane / 4, lane % 4};
    const Place start = quarter<IsB>(lane / 8);
    return {start.outer + (Across ? 0 : lane % 8), start.other + (Across ? lane % 8 : 0)};
  }

  template <bool IsB, bool Across, class At>
  ROCK_DEVICE static void read(Fragment& into, At at) {
#define ROCK_READ(how)                                                                    \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];"  \
               : "=r"(into[0]), "=r"(into[1]), "=r"(into[2]), "=r"(into[3])               \
               : "r"(shared_address(at(0, 0))) : "memory")
    if constexpr (is_f64) {
#pragma unroll
      for (int q = 0; q < 4; ++q)
        into[q] = *(const double*)at(quarter<IsB>(q).outer, quarter<IsB>(q).other);
    } else if constexpr (Across) {
      ROCK_READ(".trans");
    } else {
      ROCK_READ("");
    }
#undef ROCK_READ
  }

  ROCK_DEVICE static Place place(u32 lane, int i) {
    return {lane / 4 + i / 2 % 2 * 8, lane % 4 * 2 + i % 2 + i / 4 * 8};
  }

  ROCK_DEVICE static void add(Sums& s, const Fragment& a, const Fragment& b) {
#define ROCK_BY(Type, shape, types, sum, part)                                                 \
  if constexpr (same<T, Type>)                                                                 \
    asm volatile("mma.sync.aligned." shape ".row.col." types " {%0, %1, %2, %3},"              \
                 "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                               \
                 : sum(s[4 * h]), sum(s[4 * h + 1]), sum(s[4 * h + 2]), sum(s[4 * h + 3])      \
                 : part(a[0]), part(a[1]), part(a[2]), part(a[3]), part(b[2 * h]),             \
                   part(b[2 * h + 1]));
#pragma unroll
    for (int h = 0; h < 2; ++h) {
      ROCK_BY(F16, "m16n8k16", "f32.f16.f16.f32", "+f", "r")
      ROCK_BY(Bf16, "m16n8k16", "f32.bf16.bf16.f32", "+f", "r")
      ROCK_BY(I8, "m16n8k32", "s32.s8.s8.s32", "+r", "r")
      ROCK_BY(double, "m16n8k8", "f64.f64.f64.f64", "+d", "d")
    }
#undef ROCK_BY
  }
};

#endif

}  // namespace rock
