// Each target's matrix instructions.
//
// `Mma<T>` is a wave's multiply-add of a 16 by `depth` block of A and one of B:
//
// - `origin` is the element of a block at which a lane starts to read, and `read` takes its
//   fragment, given a function from offsets beyond that element to addresses in shared memory.
//   `IsB` names the operand, and `Across` says that lines in memory follow the outer axis, which
//   is only asked if `reads_across`. Lines are swizzled in units of `swizzle` bytes.
// - `add` updates a lane's `count` sums, and `place` says where in the 16 by 16 result each lies.
//
// A complex product is four real ones. Three would do, but would lose the small part of a number
// to the large one.
#pragma once
#include "numbers.h"

namespace rock {

struct Place {
  u32 outer, other;
};

// Which of a complex product's factors are conjugated.
struct Conjugates {
  bool a, b;

  // Calls `use` with these as constants, so that each sign is a part of its instruction.
  template <class T, class Use>
  ROCK_DEVICE void fixed(Use use) const {
    if constexpr (!is_complex<T>) use(*this);
    else if (!a && !b) use(Conjugates{false, false});
    else if (!a) use(Conjugates{false, true});
    else if (!b) use(Conjugates{true, false});
    else use(Conjugates{true, true});
  }
};

// Whether `WaveTiled` should store from registers, at the price of narrower stores. See `pairs_rows` there.
#if defined(__GFX11__)
constexpr bool prefers_row_pairs = true;
#else
constexpr bool prefers_row_pairs = false;
#endif

#if defined(__AMDGCN__)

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
  static constexpr int unit = bytes < 16 ? bytes : 16;
  template <bool Across>
  static constexpr int swizzle = unit;
  static constexpr bool reads_across = false;
  using Sums = Vector<Either<same<T, I8>, int, Sum<T>>, count>;
  using Fragment = Run<Vector<u32, unit / 4>, bytes / unit>;

  template <bool IsB, bool Across>
  ROCK_DEVICE static Place origin(u32 lane) {
    return {lane % 16, lane / 16 % groups * run};
  }

  template <bool IsB, bool Across, class At>
  ROCK_DEVICE static void read(Fragment& into, At at) {
#pragma unroll
    for (int i = 0; i < bytes / unit; ++i)
      into.at[i] = *(const Vector<u32, unit / 4>*)at(0, i * unit / sizeof(T));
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
    // Otherwise clang moves WMMA past the next branch, and its fragments hold registers until then.
    if constexpr (wave_size == 32) compute_now(s);
  }
};

template <class R>
struct Mma<Complex<R>> : Mma<R> {
  using Real = Mma<R>;
  template <bool Across>
  static constexpr int swizzle = 16;
  using Fragment = Run<Complex<R>, Real::run>;

  struct Sums {
    typename Real::Sums re, im;

    ROCK_DEVICE Complex<R> operator[](int i) const { return {re[i], im[i]}; }
  };

  template <bool IsB, bool Across, class At>
  ROCK_DEVICE static void read(Fragment& into, At at) {
    into = *(const Fragment*)at(0, 0);
  }

  ROCK_DEVICE static void add(Sums& s, const Fragment& a, const Fragment& b, Conjugates are) {
    const auto part = [](const Fragment& from, bool is_im, bool is_negated = false) {
      Run<R, Real::run> parts;
#pragma unroll
      for (int i = 0; i < Real::run; ++i) {
        const R x = is_im ? from.at[i].im : from.at[i].re;
        parts.at[i] = is_negated ? -x : x;
      }
      return bit_cast<typename Real::Fragment>(parts);
    };
    Real::add(s.re, part(a, false), part(b, false));
    Real::add(s.im, part(a, false), part(b, true, are.b));
    Real::add(s.re, part(a, true, !are.a), part(b, true, are.b));
    Real::add(s.im, part(a, true, are.a), part(b, false));
  }
};

#else

// What all types share here: a block is two instructions of 16 by 8 results, and is read in
// pieces of 8 lines.
struct Halves {
  static constexpr int count = 8;

  ROCK_DEVICE static Place place(u32 lane, int i) {
    return {lane / 4 + i / 2 % 2 * 8, lane % 4 * 2 + i % 2 + i / 4 * 8};
  }
};

// The narrow types. A block is read as four quarters, 8 lines by half the depth.
template <class T>
struct Mma : Halves {
  static constexpr int depth = 32 / sizeof(T);
  template <bool Across>
  static constexpr int swizzle = 16;
  static constexpr bool reads_across = sizeof(T) > 1;
  using Sums = Sum<T>[count];
  using Fragment = u32[4];

  template <bool IsB, bool Across>
  ROCK_DEVICE static Place origin(u32 lane) {
    const u32 q = lane / 8;
    const Place start = {(IsB ? q / 2 : q % 2) * 8, (IsB ? q % 2 : q / 2) * (depth / 2)};
    return {start.outer + (Across ? 0 : lane % 8), start.other + (Across ? lane % 8 : 0)};
  }

  template <bool IsB, bool Across, class At>
  ROCK_DEVICE static void read(Fragment& into, At at) {
#define ROCK_READ(how)                                                                    \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];"  \
               : "=r"(into[0]), "=r"(into[1]), "=r"(into[2]), "=r"(into[3])               \
               : "r"(shared_address(at(0, 0))) : "memory")
    if constexpr (Across) ROCK_READ(".trans");
    else ROCK_READ("");
#undef ROCK_READ
  }

  ROCK_DEVICE static void add(Sums& s, const Fragment& a, const Fragment& b) {
#define ROCK_BY(Type, shape, types, sum)                                                       \
  if constexpr (same<T, Type>)                                                                 \
    asm volatile("mma.sync.aligned." shape ".row.col." types " {%0, %1, %2, %3},"              \
                 "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                               \
                 : sum(s[4 * h]), sum(s[4 * h + 1]), sum(s[4 * h + 2]), sum(s[4 * h + 3])      \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[2 * h]), "r"(b[2 * h + 1]));
#pragma unroll
    for (int h = 0; h < 2; ++h) {
      ROCK_BY(F16, "m16n8k16", "f32.f16.f16.f32", "+f")
      ROCK_BY(Bf16, "m16n8k16", "f32.bf16.bf16.f32", "+f")
      ROCK_BY(I8, "m16n8k32", "s32.s8.s8.s32", "+r")
    }
#undef ROCK_BY
  }
};

// The instructions for `double`. The only ones for `float` round it to TF32, so it is widened for
// these: its products are then exact, and are summed in double precision.
template <class R>
struct DoubleMma : Halves {
  static constexpr int depth = 8;
  template <bool Across>
  static constexpr int swizzle = Across ? 32 : 4 * sizeof(R);
  static constexpr bool reads_across = true;
  using Sums = double[count];
  using Fragment = R[4];

  template <bool IsB, bool Across>
  ROCK_DEVICE static Place origin(u32 lane) {
    return {lane / 4, lane % 4};
  }

  template <bool IsB, bool Across, class At>
  ROCK_DEVICE static void read(Fragment& into, At at) {
#pragma unroll
    for (int q = 0; q < 4; ++q) into[q] = *(const R*)at(q % 2 * 8, q / 2 * 4);
  }

  ROCK_DEVICE static void add(Sums& s, const Fragment& a, const Fragment& b) {
#pragma unroll
    for (int h = 0; h < 2; ++h)
      asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3},"
                   "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : "+d"(s[4 * h]), "+d"(s[4 * h + 1]), "+d"(s[4 * h + 2]), "+d"(s[4 * h + 3])
                   : "d"(double(a[0])), "d"(double(a[1])), "d"(double(a[2])), "d"(double(a[3])),
                     "d"(double(b[h])), "d"(double(b[h + 2])));
  }
};

template <>
struct Mma<float> : DoubleMma<float> {};
template <>
struct Mma<double> : DoubleMma<double> {};

// Half as deep, since whole fragments of both parts would not fit beside the sums.
template <class R>
struct Mma<Complex<R>> : DoubleMma<R> {
  static constexpr int depth = 4;
  template <bool Across>
  static constexpr int swizzle = Across ? 32 : 8 * sizeof(R);
  using Fragment = Complex<R>[2];

  struct Sums {
    double re[8], im[8];

    ROCK_DEVICE Complex<R> operator[](int i) const { return {R(re[i]), R(im[i])}; }
  };

  template <bool IsB, bool Across, class At>
  ROCK_DEVICE static void read(Fragment& into, At at) {
#pragma unroll
    for (int q = 0; q < 2; ++q) {
      // A's real parts share a pair of registers. Read with the imaginary ones, they would be
      // copied there again for each instruction.
      if constexpr (!IsB && same<R, double>)
        into[q] = {((const volatile R*)at(8 * q, 0))[0], ((const volatile R*)at(8 * q, 0))[1]};
      else
        into[q] = ((const Run<Complex<R>, 1>*)at(8 * q, 0))->at[0];
    }
  }

  ROCK_DEVICE static void add(Sums& s, const Fragment& a, const Fragment& b, Conjugates are) {
    const auto im = [](Complex<R> x, bool is_negated) { return double(x.im * (is_negated ? -1 : 1)); };
#pragma unroll
    for (int h = 0; h < 2; ++h) {
      add_half(s.re + 4 * h, a[0].re, a[1].re, b[h].re);
      add_half(s.im + 4 * h, a[0].re, a[1].re, im(b[h], are.b));
    }
#pragma unroll
    for (int h = 0; h < 2; ++h) {
      add_half(s.re + 4 * h, -im(a[0], are.a), -im(a[1], are.a), im(b[h], are.b));
      add_half(s.im + 4 * h, im(a[0], are.a), im(a[1], are.a), b[h].re);
    }
  }

  ROCK_DEVICE static void add_half(double* s, double a0, double a1, double b) {
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6},"
                 "{%0, %1, %2, %3};"
                 : "+d"(s[0]), "+d"(s[1]), "+d"(s[2]), "+d"(s[3]) : "d"(a0), "d"(a1), "d"(b));
  }
};

#endif

// `Mma<T>::add`, for any T.
template <class T, class Sums, class Fragment>
ROCK_DEVICE void add_block(Sums& s, const Fragment& a, const Fragment& b, Conjugates are) {
  if constexpr (is_complex<T>) Mma<T>::add(s, a, b, are);
  else Mma<T>::add(s, a, b);
}

}  // namespace rock
