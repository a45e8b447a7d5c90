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

namespace rock {

using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;

#if defined(__AMDGCN__)

// Whether a wide access to global memory must be aligned to its whole size.
constexpr bool wide_access_needs_alignment = false;

// Whether loads whose values are wanted much later belong before a barrier or after it. Here a
// barrier would wait for them.
constexpr bool prefetch_before_barrier = false;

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

// Waits for the workgroup, and orders its accesses to shared memory.
ROCK_DEVICE void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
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

#else

constexpr bool wide_access_needs_alignment = true;

// Here loads stay in flight across a barrier, and only a barrier keeps ptxas from delaying them.
constexpr bool prefetch_before_barrier = true;

#if defined(__clang__)
ROCK_DEVICE u32 thread_id() { return __nvvm_read_ptx_sreg_tid_x(); }
ROCK_DEVICE u32 group_x() { return __nvvm_read_ptx_sreg_ctaid_x(); }
ROCK_DEVICE u32 group_y() { return __nvvm_read_ptx_sreg_ctaid_y(); }
ROCK_DEVICE u32 group_z() { return __nvvm_read_ptx_sreg_ctaid_z(); }
#else
ROCK_DEVICE u32 thread_id() { return threadIdx.x; }
ROCK_DEVICE u32 group_x() { return blockIdx.x; }
ROCK_DEVICE u32 group_y() { return blockIdx.y; }
ROCK_DEVICE u32 group_z() { return blockIdx.z; }
#endif

ROCK_DEVICE void barrier() { __syncthreads(); }
ROCK_DEVICE void keep_order() {}

template <class T>
ROCK_DEVICE void compute_now(T&) {}

#endif

}  // namespace rock
