// What generated kernels are made of. Everything here means the same on a GPU and on the host.
//
// A kernel is a few phases, each a function of one work-item's state, with an exchange between
// work-items after each. The host runs a phase for every work-item before the exchange.

constexpr u32 BLOCK = 128;

using h2 = Vector<f16, 2>;
using f2 = Vector<f32, 2>;
using s2 = Vector<i16, 2>;

struct State {
    u32 w0, w1, w2, w3;
    u64 q0, q1;
    f64 d0, d1;
    f32 f0, f1, f2, f3;
    f16 h0, h1, h2, h3;
    u16 s0, s1, s2;
    u8 b0, b1;
};

// Which NaN an operation gives differs between machines, so only one is ever seen as bits.
INLINE u32 bits(f16 x) { return x != x ? 0x7e00 : __builtin_bit_cast(u16, x); }
INLINE u32 bits(f32 x) { return x != x ? 0x7fc00000 : __builtin_bit_cast(u32, x); }
INLINE u64 bits(f64 x) { return x != x ? 0x7ff8ul << 48 : __builtin_bit_cast(u64, x); }
INLINE f16 as_f16(u16 x) { return __builtin_bit_cast(f16, u16((x & 0x7fff) > 0x7c00 ? x | 0x200 : x)); }
INLINE f32 as_f32(u32 x) { return __builtin_bit_cast(f32, x << 1 > 0xff000000 ? x | 1 << 22 : x); }
INLINE f64 as_f64(u64 x) { return __builtin_bit_cast(f64, x << 1 > 0xffeul << 52 ? x | 1ul << 51 : x); }

template <class T> INLINE T least(T a, T b) { return __builtin_elementwise_min(a, b); }
template <class T> INLINE T most(T a, T b) { return __builtin_elementwise_max(a, b); }
template <class I, class F> INLINE I whole(F x) { return x >= F(0) && x < F(30000) ? I(x) : I(7); }

// The host has no f16 multiply-add, and rounding through f32 would round twice.
INLINE f16 fused(f16 a, f16 b, f16 c) {
#ifdef __HIP__
    return __builtin_fmaf16(a, b, c);
#else
    return f16((long double)a * b + c);
#endif
}

INLINE u32 indexed(u32 a, u32 b, u32 index) {
    u32 table[40];
    for (u32 i = 0; i < 40; i++) table[i] = a += b;
    table[b % 40] ^= a;
    return table[index % 40];
}

INLINE u32 in_registers(u32 a, u32 b, u32 index) {
    Vector<u32, 4> v = {a, b, a ^ b, a - b};
    v[b & 3] = index;
    return v[index & 3];
}

OUTLINE u32 called(u32 a, u64 b) { return a * 31 + u32(b >> (a & 63)); }

// The sum over all that the kernel computed, so that no wrong value is overwritten unseen.
INLINE void note(u64 &sum, u64 value) { sum = (sum << 7 | sum >> 57) + value; }

enum Exchange { Lds, LdsBytes, LdsWide, Permute, Swizzle, Quad, RowShift, RowRotate, Mirror, Lane, Ballot };

// The work-item whose value `thread` gets, or -1 for zero. Only 32 lanes are assumed to be a wave.
INLINE i32 partner(Exchange how, u32 thread, u32 key) {
    switch (how) {
    case Permute: return thread & ~31 | key & 31;
    case Swizzle: return thread ^ 21;
    case Quad: return thread & ~3 | 0x9b >> thread % 4 * 2 & 3;
    case RowShift: return thread % 16 >= 3 ? thread - 3 : -1;
    case RowRotate: return thread & ~15 | (thread - 5) & 15;
    case Mirror: return thread ^ 15;
    case Lane: return thread & ~31 | 9;
    default: return key % BLOCK;
    }
}

#ifdef __HIP__
template <class T> INLINE T through_lds(T value, u32 from) {
    SHARED T slots[BLOCK];
    barrier();
    slots[THREAD] = value;
    barrier();
    return slots[from];
}

template <Exchange how> INLINE u32 exchange(u32 x, u32 key) {
    u32 from = partner(how, THREAD, key), upper = THREAD % WAVE / 32;
    switch (how) {
    case Lds: return through_lds(x, from);
    case LdsBytes: return i32(through_lds(i8(x), from));
    case LdsWide: {
        auto wide = through_lds(Vector<u32, 4>{x, x >> 3, x >> 5, x >> 7}, from);
        return wide.x ^ wide.y ^ wide.z ^ wide.w;
    }
    case Permute: return __builtin_amdgcn_ds_bpermute(from % WAVE * 4, x);
    case Swizzle: return __builtin_amdgcn_ds_swizzle(x, 21 << 10 | 31);
    case Quad: return __builtin_amdgcn_update_dpp(0, i32(x), 0x9b, 15, 15, true);
    case RowShift: return __builtin_amdgcn_update_dpp(0, i32(x), 0x113, 15, 15, false);
    case RowRotate: return __builtin_amdgcn_update_dpp(0, i32(x), 0x125, 15, 15, true);
    case Mirror: return __builtin_amdgcn_update_dpp(0, i32(x), 0x140, 15, 15, true);
    case Lane: {
        u32 first = __builtin_amdgcn_readlane(x, 9), second = __builtin_amdgcn_readlane(x, 41 % WAVE);
        return upper ? second : first;
    }
    case Ballot: return __builtin_amdgcn_ballot_w64(x & 1) >> 32 * upper;
    }
}

// With `uniform`, a workgroup starts from one state, which the compiler keeps in scalar registers.
template <bool uniform, Exchange first, Exchange second, class Phases>
INLINE void run(const State *__restrict input, u64 *__restrict output) {
    u64 sum = 0;
    State s = input[uniform ? GROUP : GROUP * BLOCK + THREAD];
    Phases::a(s, sum);
    s.w0 += exchange<first>(s.w1, s.w2);
    Phases::b(s, sum);
    s.w3 ^= exchange<second>(s.w0, s.w1);
    output[GROUP * BLOCK + THREAD] = sum + s.w3;
}

#define GENERATED(name, ...) KERNEL name(const State *input, u64 *output) { run<__VA_ARGS__>(input, output); }
#else
inline u32 exchange(Exchange how, const State *all, u32 State::*value, u32 thread, u32 key) {
    i32 from = partner(how, thread, key);
    u32 x = from < 0 ? 0 : all[from].*value, votes = 0;
    for (u32 lane = 0; lane < 32; lane++) votes |= (all[thread & ~31 | lane].*value & 1) << lane;
    return how == Ballot ? votes : how == LdsBytes ? i32(i8(x)) : how == LdsWide ? x ^ x >> 3 ^ x >> 5 ^ x >> 7 : x;
}

template <bool uniform, Exchange first, Exchange second, class Phases>
void run(const State *input, u64 *output, u32 group) {
    State all[BLOCK];
    u64 *sums = output + group * BLOCK;
    for (u32 t = 0; t < BLOCK; t++) Phases::a(all[t] = input[uniform ? group : group * BLOCK + t], sums[t] = 0);
    for (u32 t = 0; t < BLOCK; t++) all[t].w0 += exchange(first, all, &State::w1, t, all[t].w2);
    for (u32 t = 0; t < BLOCK; t++) Phases::b(all[t], sums[t]);
    for (u32 t = 0; t < BLOCK; t++) sums[t] += all[t].w3 ^ exchange(second, all, &State::w0, t, all[t].w1);
}

#define GENERATED(name, ...) \
    extern "C" void name(const State *input, u64 *output, u32 group) { run<__VA_ARGS__>(input, output, group); }
#endif
