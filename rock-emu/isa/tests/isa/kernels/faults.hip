// Kernels that go wrong when their last argument says so.

KERNEL load(const u32 *in, u32 *out, i64 shift) { out[THREAD] = in[THREAD + shift]; }
KERNEL store(u32 *out, i64 shift) { out[GROUP * 64 + THREAD + shift] = 1; }
KERNEL load_uniform(const u32 *__restrict in, u32 *__restrict out, i64 index) { *out = in[index]; }
KERNEL add(u8 *bytes, i64 offset) { __atomic_fetch_add((u32 *)(bytes + offset), THREAD, 0); }

// Odd lanes read one allocation and even lanes another, so no single range holds them all.
KERNEL load_either(const u32 *a, const u32 *b, u32 *out, i64 shift) {
    out[THREAD] = (THREAD % 2 ? a : b)[THREAD + shift];
}

KERNEL lds(u32 *out, i64 shift) {
    extern SHARED volatile u32 slots[];
    slots[THREAD + shift] = THREAD;
    barrier();
    out[THREAD] = slots[63 - THREAD];
}

KERNEL lds_ahead(u32 *out) {
    extern SHARED u32 words[];
    words[THREAD] = THREAD;
    barrier();
    out[THREAD] = words[THREAD + 1];
}

KERNEL scratch(u32 *out, i64 index) {
    volatile u32 slots[32];
    out[THREAD] = slots[index];
}

KERNEL unwritten(u32 *out) {
    SHARED volatile u32 shared[64];
    u32 vector, scalar;
    asm volatile("" : "={v20}"(vector), "={s40}"(scalar));
    out[0] = shared[THREAD];
    out[1] = vector;
    out[2] = scalar;
}

// The first wave waits for a flag that the others set only after the barrier.
KERNEL deadlock() {
    SHARED volatile u32 flag;
    if (THREAD == 0) flag = 0;
    barrier();
    while (THREAD < WAVE && flag == 0) {}
    barrier();
    flag = 1;
}

KERNEL early_exit(u32 *out) {
    if (THREAD >= WAVE) return;
    barrier();
    out[THREAD] = 1;
}

KERNEL unfenced(volatile u32 *flag, u32 *seen) {
    if (THREAD == 0) *flag = 1;
    if (THREAD == 127) *seen = *flag;
}

#ifdef __GFX12__
KERNEL unsignalled() { asm volatile("s_barrier_wait -1"); }
#endif

KERNEL trap(i64 really) { if (really) __builtin_trap(); }
KERNEL call(void (*function)()) { function(); }
KERNEL apply(u32 (*function)(u32), u32 *out) { out[THREAD] = function(THREAD); }

KERNEL unknown(i64 really) {
    if (really) asm volatile("v_cubeid_f32 v0, v0, v0, v0" ::: "v0");
}

extern "C" DEVICE u64 __ockl_printf_begin(u64);
KERNEL print() { __ockl_printf_begin(0); }
