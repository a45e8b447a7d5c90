// What differs between GPUs and between compilers, but for the matrix instructions of mma.h.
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

// The nearest number, or the even one of two.
ROCK_DEVICE Bf16 to_bf16(float x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  Bf16 narrow;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
  return narrow;
#else
  const u32 bits = bit_cast<u32>(x), quiet = 1 << 22;
  return {(unsigned short)((x != x ? bits | quiet : bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
#endif
}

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

// For CDNA's packed arithmetic, clang pairs the terms of a complex product and then fails to fuse them.
#if defined(__GFX9__)
ROCK_DEVICE float fused_add(float a, float b, float sum) { return __builtin_fmaf(a, b, sum); }
#else
ROCK_DEVICE float fused_add(float a, float b, float sum) { return sum + a * b; }
#endif
ROCK_DEVICE double fused_add(double a, double b, double sum) { return sum + a * b; }

#if defined(__AMDGCN__)

// Whether a wide access to global memory must be aligned to its whole size.
constexpr bool wide_access_needs_alignment = false;

// Writes global memory by as few instructions as there can be.
template <class T, int Length>
ROCK_DEVICE void store_whole(T* to, const Run<T, Length>& run) {
  __builtin_memcpy(to, &run, sizeof(run));
}

// Reads a word that no kernel changes meanwhile. If all lanes ask for the same, it stays in scalar registers.
ROCK_DEVICE u64 read_constant(const u64* from) { return *(const __attribute__((address_space(4))) u64*)(u64)from; }

// Whether a load can add each lane's 32 bits to an address that all lanes share. gfx8 cannot, but
// has no matrix instructions either, and only their kernels ask.
constexpr bool loads_add_offsets = true;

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
template <int Bytes>
ROCK_DEVICE void start_copy_or_zeros(void* to, const void* from, bool is_inside);
ROCK_DEVICE void close_copies() {}
template <int Pending>
ROCK_DEVICE void await_copies() {}

// Where a kernel may start while the one before it on the stream still runs, this waits for that
// one. Every thread of such a kernel calls it before it touches global memory or returns.
ROCK_DEVICE void await_previous_kernel() {}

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

// Keeps a branch from being merged with others, whose lanes would then pay to set up its values.
ROCK_DEVICE void keep_apart() { asm volatile(""); }

// Keeps the compiler from moving the arithmetic behind `value` past this point, or the arithmetic
// that uses it before.
template <class T>
ROCK_DEVICE void compute_now(T& value) {
  asm volatile("" : "+v"(value));
}

// The same value, of whose origin the compiler knows nothing. It orders no other instruction.
ROCK_DEVICE u32 opaque(u32 value) {
  asm("" : "+v"(value));
  return value;
}

// Makes `value` look new, so that nothing derived from it is kept in registers round a loop.
ROCK_DEVICE void forget(i64& value) { compute_now(value); }

// The same for a value that all lanes share.
ROCK_DEVICE void forget_uniform(u32& value) { asm volatile("" : "+s"(value)); }

// Keeps NVRTC from turning a walk by `step` back into a multiplication for each address. clang does not.
ROCK_DEVICE void forget_step(i64&) {}

ROCK_DEVICE float widen(F16 x) { return bit_cast<_Float16>(x); }
ROCK_DEVICE F16 to_f16(float x) { return bit_cast<F16>(_Float16(x)); }

// The low halves of two words, or their `high` ones, as one word.
ROCK_DEVICE u32 halves(u32 first, u32 second, bool high) {
  return __builtin_amdgcn_perm(second, first, high ? 0x07060302 : 0x05040100);
}

// For factors that fit 8 bits. A multiplication of 24 bits runs at full rate, and one of 32 not.
ROCK_DEVICE u32 small_product(u32 a, u32 b) { return (int(a << 8) >> 8) * (int(b << 8) >> 8); }

template <class T, int Length>
using Vector = T __attribute__((ext_vector_type(Length)));

ROCK_DEVICE u32 joined(unsigned short low, unsigned short high) {
  return bit_cast<u32>(Vector<unsigned short, 2>{low, high});
}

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

#if __has_builtin(__builtin_amdgcn_sdot4) || __has_builtin(__builtin_amdgcn_sudot4)
constexpr bool has_dot_of_bytes = true;

template <>
struct Dot<I8, 4> {
  using Partial = u32;
  ROCK_DEVICE static u32 total(u32 sum) { return sum; }
  ROCK_DEVICE static void add(u32& sum, u32 a, u32 b) {
#if __has_builtin(__builtin_amdgcn_sdot4)
    sum = __builtin_amdgcn_sdot4(a, b, sum, false);
#else
    sum = __builtin_amdgcn_sudot4(true, a, true, b, sum, false);
#endif
  }
};
#else
constexpr bool has_dot_of_bytes = false;
#endif

#if defined(__GFX8__) || defined(__GFX9__)
constexpr int wave_size = 64;
#else
constexpr int wave_size = 32;
#endif
// RDNA has twice GCN's registers for each lane.
constexpr bool has_spare_registers = wave_size == 32;
// Whether the odd end of a depth has a loop of its own, and is not multiplied as a whole panel with
// zeros. That pays only if there are registers to fetch the next panel into meanwhile.
constexpr bool skips_padding = has_spare_registers;

#else

constexpr bool wide_access_needs_alignment = true;
constexpr bool loads_add_offsets = false;

// Here loads stay in flight across a barrier, and only a barrier keeps ptxas from delaying them.
constexpr bool prefetch_before_barrier = true;
constexpr int store_lead = 0;

constexpr bool copies_directly = true;
constexpr bool has_dot_of_bytes = false;
constexpr int wave_size = 32;
constexpr bool has_spare_registers = false;
constexpr bool skips_padding = false;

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

// Known to the compiler to be the same in every lane.
ROCK_DEVICE u32 wave_id() {
#if defined(__clang__)
  return __nvvm_shfl_sync_idx_i32(~0u, thread_id() / 32, 0, 31);
#else
  return __shfl_sync(~0u, thread_id() / 32, 0);
#endif
}

ROCK_DEVICE void barrier() { __syncthreads(); }
ROCK_DEVICE void keep_order() {}
ROCK_DEVICE void keep_apart() {}

template <class T>
ROCK_DEVICE void compute_now(T&) {}

ROCK_DEVICE u32 opaque(u32 value) { return value; }

ROCK_DEVICE void forget(i64& value) { asm volatile("" : "+l"(value)); }
ROCK_DEVICE void forget_step(i64& value) { asm("" : "+l"(value)); }
ROCK_DEVICE void forget_uniform(u32&) {}

ROCK_DEVICE void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

ROCK_DEVICE u64 read_constant(const u64* from) { return *from; }

// Left to NVRTC, many a wide store becomes one for each word.
template <class T, int Length>
ROCK_DEVICE void store_whole(T* to, const Run<T, Length>& run) {
  constexpr int count = sizeof(run) / 4;
  const auto words = bit_cast<Run<u32, count>>(run);
  const u32* at = words.at;
  if constexpr (count == 1) *(u32*)to = at[0];
  if constexpr (count == 2)
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(at[0]), "r"(at[1]) : "memory");
#pragma unroll
  for (int i = 0; i + 4 <= count; i += 4)
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"((u32*)to + i), "r"(at[i]), "r"(at[i + 1]),
                 "r"(at[i + 2]), "r"(at[i + 3]) : "memory");
}

// Starts copying 4, 8 or 16 aligned bytes from global to shared memory.
template <int Bytes>
ROCK_DEVICE void start_copy(void* to, const void* from, bool wanted) {
#define ROCK_COPY(cache, bytes)                                                             \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0;"                                      \
               "@p cp.async." cache ".shared.global.L2::128B [%0], [%1], " bytes "; }" ::   \
                   "r"(shared_address(to)), "l"(from), "r"(u32(wanted)) : "memory")
  if constexpr (Bytes == 16) ROCK_COPY("cg", "16");
  else if constexpr (Bytes == 8) ROCK_COPY("ca", "8");
  else ROCK_COPY("ca", "4");
#undef ROCK_COPY
}

// The same, but unless `from` is inside its tensor, it is not read and `to` becomes zeros.
template <int Bytes>
ROCK_DEVICE void start_copy_or_zeros(void* to, const void* from, bool is_inside) {
#define ROCK_COPY(cache, bytes)                                                             \
  asm volatile("{ .reg .pred p; setp.eq.b32 p, %2, 0;"                                      \
               "cp.async." cache ".shared.global [%0], [%1], " bytes ", p; }" ::            \
                   "r"(shared_address(to)), "l"(from), "r"(u32(is_inside)) : "memory")
  if constexpr (Bytes == 16) ROCK_COPY("cg", "16");
  else if constexpr (Bytes == 8) ROCK_COPY("ca", "8");
  else ROCK_COPY("ca", "4");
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

ROCK_DEVICE u32 halves(u32 first, u32 second, bool high) {
  return high ? first >> 16 | (second & ~0xffffu) : (first & 0xffff) | second << 16;
}

ROCK_DEVICE u32 joined(unsigned short low, unsigned short high) { return low | u32(high) << 16; }

ROCK_DEVICE u32 small_product(u32 a, u32 b) { return a * b; }

#endif

}  // namespace rock
