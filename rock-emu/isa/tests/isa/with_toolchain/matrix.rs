//! WMMA and MFMA give the product of matrices that are laid out as AMD documents.

use crate::device::{Device, launch};
use crate::generator::Random;
use crate::toolchain::*;

/// Each kernel multiplies blocks of row-major matrices of small integers, which every format holds
/// exactly. `K` is the depth index of a lane's `e`th input, and `ROW` the row of its `e`th result.
const TEMPLATE: &str = r#"
    template <class T> INLINE T convert(f32 x) { return x; }
    template <> INLINE i16 convert(f32 x) { return __builtin_bit_cast(u32, x) >> 16; }
    template <class T, int N> struct Fragment {
        T values[N];
        template <class U> INLINE operator U() const { return __builtin_bit_cast(U, *this); }
    };
    #define PRODUCT(name, In, inputs, Out, outputs, side, depth, IN_BLOCK, K, OUT_BLOCK, ROW, ...) \
    KERNEL name(const f32 *left, const f32 *right, f32 *sums) { \
        const u32 l = THREAD; \
        Fragment<In, inputs> a, b; \
        Vector<Out, outputs> c; \
        for (u32 e = 0; e < inputs; e++) { \
            a.values[e] = convert<In>(left[((IN_BLOCK) * side + l % side) * depth + (K)]); \
            b.values[e] = convert<In>(right[((IN_BLOCK) * depth + (K)) * side + l % side]); \
        } \
        for (u32 e = 0; e < outputs; e++) c[e] = sums[((OUT_BLOCK) * side + (ROW)) * side + l % side]; \
        c = __builtin_amdgcn_##name(__VA_ARGS__); \
        for (u32 e = 0; e < outputs; e++) sums[((OUT_BLOCK) * side + (ROW)) * side + l % side] = c[e]; \
    }
"#;

/// Blocks, side and depth, then the arguments of `PRODUCT`.
type Case = ([usize; 3], &'static str);

fn check(gpu: Gpu, cases: &[Case]) {
    let kernels: String = cases.iter().map(|(_, case)| format!("PRODUCT({case})\n")).collect();
    let device = Device::new(&format!("{TEMPLATE}{kernels}"), gpu);
    let mut random = Random(3);
    for &([blocks, side, depth], case) in cases {
        let name = case.split(',').next().unwrap();
        let mut matrix =
            |len| Vec::from_iter((0..blocks * len).map(|_| random.below(9) as f32 - 4.0));
        let (a, b, c) = (matrix(side * depth), matrix(depth * side), matrix(side * side));
        let buffers = [&a, &b, &c].map(|matrix| device.buffer("matrix", matrix));
        device.run(name, &launch(1, gpu.1, &buffers.each_ref().map(|buffer| buffer.address)));
        for (at, &found) in buffers[2].read().iter().enumerate() {
            let (block, row, column) = (at / side / side, at / side, at % side);
            let term = |k| a[row * depth + k] * b[(block * depth + k) * side + column];
            assert_eq!(found, c[at] + (0..depth).map(term).sum::<f32>(), "{gpu:?}: {name} at {at}");
        }
    }
}

#[test]
#[ignore = "needs the toolchain"]
#[rustfmt::skip]
fn mfma_multiplies() {
    let shared = [
        ([1, 16, 4], "mfma_f32_16x16x4f32, f32, 1, f32, 4, 16, 4, 0, l/16, 0, l/16*4 + e, a, b, c, 0, 0, 0"),
        ([1, 32, 2], "mfma_f32_32x32x2f32, f32, 1, f32, 16, 32, 2, 0, l/32, 0, e/4*8 + l/32*4 + e%4, a, b, c, 0, 0, 0"),
        ([4, 16, 1], "mfma_f32_16x16x1f32, f32, 1, f32, 16, 16, 1, l/16, 0, e/4, l/16*4 + e%4, a, b, c, 0, 0, 0"),
        ([16, 4, 4], "mfma_f32_4x4x4f16, f16, 4, f32, 4, 4, 4, l/4, e, l/4, e, a, b, c, 0, 0, 0"),
        ([1, 16, 16], "mfma_f32_16x16x16f16, f16, 4, f32, 4, 16, 16, 0, l/16*4 + e, 0, l/16*4 + e, a, b, c, 0, 0, 0"),
        ([1, 32, 8], "mfma_f32_32x32x8bf16_1k, i16, 4, f32, 16, 32, 8, 0, l/32*4 + e, 0, e/4*8 + l/32*4 + e%4, a, b, c, 0, 0, 0"),
        ([1, 16, 4], "mfma_f64_16x16x4f64, f64, 1, f64, 4, 16, 4, 0, l/16, 0, e*4 + l/16, a, b, c, 0, 0, 0"),
    ];
    let older = ([1, 16, 16], "mfma_i32_16x16x16i8, i8, 4, i32, 4, 16, 16, 0, l/16*4 + e, 0, l/16*4 + e, a, b, c, 0, 0, 0");
    let newer = ([1, 16, 32], "mfma_i32_16x16x32_i8, i8, 8, i32, 4, 16, 32, 0, l/16*8 + e, 0, l/16*4 + e, a, b, c, 0, 0, 0");
    check(GFX90A, &[&shared[..], &[older]].concat());
    check(GFX942, &[&shared[..], &[newer]].concat());
    check(GFX950, &[
        ([1, 16, 32], "mfma_f32_16x16x32_f16, f16, 8, f32, 4, 16, 32, 0, l/16*8 + e, 0, l/16*4 + e, a, b, c, 0, 0, 0"),
        ([1, 32, 32], "mfma_i32_32x32x32_i8, i8, 16, i32, 16, 32, 32, 0, l/32*16 + e, 0, e/4*8 + l/32*4 + e%4, a, b, c, 0, 0, 0"),
    ]);
}

#[test]
#[ignore = "needs the toolchain"]
#[rustfmt::skip]
fn wmma_multiplies() {
    const SHAPE: [usize; 3] = [1, 16, 16];
    check(GFX1100, &[
        (SHAPE, "wmma_f32_16x16x16_f16_w32, f16, 16, f32, 8, 16, 16, 0, e, 0, 2*e + l/16, a, b, c"),
        (SHAPE, "wmma_f32_16x16x16_bf16_w32, i16, 16, f32, 8, 16, 16, 0, e, 0, 2*e + l/16, a, b, c"),
        (SHAPE, "wmma_i32_16x16x16_iu8_w32, i8, 16, i32, 8, 16, 16, 0, e, 0, 2*e + l/16, true, a, true, b, c, false"),
        // Both halves start as C, and the upper one, which is stored last, becomes the result.
        (SHAPE, "wmma_f16_16x16x16_f16_w32, f16, 16, f16, 16, 16, 16, 0, e, 0, e/2*2 + l/16, a, b, c, true"),
    ]);
    check(GFX1100.wave64(), &[
        (SHAPE, "wmma_f32_16x16x16_f16_w64, f16, 16, f32, 4, 16, 16, 0, e, 0, 4*e + l/16, a, b, c"),
    ]);
    check(GFX1200, &[
        (SHAPE, "wmma_f32_16x16x16_f16_w32_gfx12, f16, 8, f32, 8, 16, 16, 0, e/4*8 + l/16*4 + e%4, 0, l/16*8 + e, a, b, c"),
        (SHAPE, "wmma_f16_16x16x16_f16_w32_gfx12, f16, 8, f16, 8, 16, 16, 0, e/4*8 + l/16*4 + e%4, 0, l/16*8 + e, a, b, c"),
        (SHAPE, "wmma_i32_16x16x16_iu8_w32_gfx12, i8, 8, i32, 8, 16, 16, 0, l/16*8 + e, 0, l/16*8 + e, true, a, true, b, c, false"),
    ]);
    check(GFX1200.wave64(), &[
        (SHAPE, "wmma_f32_16x16x16_f16_w64_gfx12, f16, 4, f32, 4, 16, 16, 0, l/16*4 + e, 0, l/16%2*8 + l/32*4 + e, a, b, c"),
    ]);
}
