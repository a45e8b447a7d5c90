// One kernel for each thing that generated kernels do not do.

#define ID (GROUP * 64 + THREAD)

struct Totals {
    u64 wide, swapped;
    f64 double_sum;
    u32 sum, bits, wrapped;
    i32 least;
    f32 float_sum;
    u32 tickets;
};

DEVICE void contribute(Totals *to, u32 id) {
    __atomic_fetch_add(&to->wide, u64(id) << 28, 0);
    u64 seen = 0;
    while (!__atomic_compare_exchange_n(&to->swapped, &seen, seen + 3, false, 0, 0)) {}
    __atomic_fetch_add(&to->double_sum, f64(id), 0);
    __atomic_fetch_add(&to->sum, id, 0);
    __atomic_fetch_xor(&to->bits, id * id, 0);
    __builtin_amdgcn_atomic_inc32(&to->wrapped, 6, __ATOMIC_RELAXED, "agent");
    __atomic_fetch_min(&to->least, 5 - i32(id), 0);
    __atomic_fetch_add(&to->float_sum, f32(id % 4), 0);
}

KERNEL global_atomics(Totals *totals, u32 *tickets) {
    contribute(totals, ID);
    tickets[ID] = __atomic_fetch_add(&totals->tickets, 1, 0);
}

KERNEL lds_atomics(Totals *out, u32 *tickets) {
    SHARED Totals totals;
    if (THREAD == 0) totals = {};
    barrier();
    contribute(&totals, THREAD);
    tickets[THREAD] = __atomic_fetch_add(&totals.tickets, 1, 0);
    barrier();
    if (THREAD == 0) *out = totals;
}

OUTLINE u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
OUTLINE u32 square(u32 n) { return n * n; }
extern "C" {
DEVICE u32 (*functions[2])(u32) = {fibonacci, square};
DEVICE u32 bias = 1000;
}

KERNEL calls(u32 *out) { out[THREAD] = functions[THREAD % 2](THREAD % 13) + bias; }

OUTLINE void bump(u32 *anywhere) { *anywhere = *anywhere * 2 + 1; }

// One instruction reaches LDS, scratch and global memory, each for other lanes.
KERNEL flat(u32 *out) {
    SHARED u32 shared[64];
    u32 own = THREAD + 100;
    shared[THREAD] = THREAD + 200;
    out[THREAD] = THREAD + 300;
    bump(THREAD % 3 == 0 ? &own : THREAD % 3 == 1 ? shared + THREAD : out + THREAD);
    out[THREAD] += own + shared[THREAD];
}

extern "C" DEVICE __attribute__((const)) f32 __ocml_sin_f32(f32), __ocml_exp_f32(f32), __ocml_log_f32(f32);
extern "C" DEVICE __attribute__((const)) f64 __ocml_sin_f64(f64), __ocml_exp_f64(f64), __ocml_log_f64(f64);

KERNEL library(const f64 *in, f64 *out) {
    f64 x = in[THREAD], *results = out + 6 * THREAD;
    results[0] = __ocml_sin_f64(x), results[1] = __ocml_exp_f64(x), results[2] = __ocml_log_f64(x);
    results[3] = __ocml_sin_f32(x), results[4] = __ocml_exp_f32(x), results[5] = __ocml_log_f32(x);
}

// Each workgroup waits for the one after it.
KERNEL relay(u32 *counts, u64 last) {
    u32 next = 0;
    while (GROUP != last && (next = __atomic_load_n(counts + GROUP + 1, __ATOMIC_ACQUIRE)) == 0) {}
    __atomic_store_n(counts + GROUP, next + 1, __ATOMIC_RELEASE);
}
