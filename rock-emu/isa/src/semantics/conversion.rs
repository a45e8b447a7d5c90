//! Conversions between number formats. Those to integers saturate, and turn NaN into zero.

use half::bf16;

use super::Table;
use super::lanes::Kind::{F16, F32, I16, U16};
use super::lanes::{Immediate, Mode, rare1, rare2, rare3, unary};
use super::mode::{TOWARD_ZERO, to_f16, to_f32};
use super::vector_op::Rounding;

pub(super) fn define(t: &mut Table) {
    let mut directed = |name, op, other| t.vector(name, op).rounding = Rounding::Directed(other);
    let from_i32 = rare2(|x: i32, mode: Mode| to_f32(x.into(), mode));
    let from_u32 = rare2(|x: u32, mode: Mode| to_f32(x.into(), mode));
    directed("v_cvt_f32_i32", unary(|x: i32| x as f32), from_i32);
    directed("v_cvt_f32_u32", unary(|x: u32| x as f32), from_u32);
    directed("v_cvt_f32_f64", unary(|x: f64| x as f32), rare2(to_f32));

    t.vector("v_cvt_f64_f32", unary(|x: f32| f64::from(x)));
    t.vector("v_cvt_f64_i32", rare1(|x: i32| f64::from(x)));
    t.vector("v_cvt_f64_u32", rare1(|x: u32| f64::from(x)));
    t.vector("v_cvt_i32_f32", rare1(|x: f32| x as i32));
    t.vector("v_cvt_u32_f32", rare1(|x: f32| x as u32));
    t.vector("v_cvt_i32_f64", rare1(|x: f64| x as i32));
    t.vector("v_cvt_u32_f64", rare1(|x: f64| x as u32));
    t.vector("v_cvt_flr_i32_f32", rare1(|x: f32| x.floor() as i32));
    t.vector("v_cvt_rpi_i32_f32", rare1(|x: f32| (f64::from(x) + 0.5).floor() as i32));
    t.vector("v_cvt_off_f32_i4", rare1(|x: i32| (x << 28 >> 28) as f32 / 16.0));
    for byte in 0..4 {
        let op = rare2(|x: u32, Immediate(shift)| f32::from((x >> shift) as u8));
        t.vector(&format!("v_cvt_f32_ubyte{byte}"), op).imm = 8 * byte;
    }

    // Widening and narrowing do all the work of these.
    t.like("v_cvt_f32_f16", "v_mov_b32").kinds(F32, &[F16]);
    t.like("v_cvt_f16_f32", "v_mov_b32").kinds(F16, &[F32]);
    t.like("v_cvt_i32_i16", "v_mov_b32").op.sources[0] = I16;
    t.like("v_cvt_u32_u16", "v_mov_b32").op.sources[0] = U16;
    t.like("v_cvt_f16_i16", "v_cvt_f32_i32").narrow();
    t.like("v_cvt_f16_u16", "v_cvt_f32_u32").narrow();
    t.vector("v_cvt_i16_f16", rare1(|x: f32| i32::from(x as i16))).narrow();
    t.vector("v_cvt_u16_f16", rare1(|x: f32| u32::from(x as u16))).narrow();

    t.vector(
        "v_cvt_pkrtz_f16_f32",
        rare2(|a: f32, b| pair([a, b].map(|x| to_f16(x, TOWARD_ZERO)))),
    );
    t.vector(
        "v_cvt_pk_f16_f32",
        rare3(|a: f32, b, Mode(mode)| pair([a, b].map(|x| to_f16(x, mode >> 2 & 3)))),
    );
    t.vector(
        "v_cvt_pk_bf16_f32",
        rare2(|a: f32, b| pair([a, b].map(|x| bf16::from_f32(x).to_bits()))),
    );
    t.vector("v_cvt_f32_bf16", rare1(|x: u32| x << 16)).op.sources[0] = U16;
    for (name, least) in [("v_ashr_pk_i8_i32", i8::MIN), ("v_ashr_pk_u8_i32", 0)] {
        let op = rare3(|a: i32, b: i32, (by, Immediate(least)): (u32, Immediate)| {
            let byte = |x: i32| x.wrapping_shr(by).clamp(least as i32, least as i32 + 255) as u8;
            u32::from(byte(a)) | u32::from(byte(b)) << 8
        });
        t.vector(name, op).kinds(U16, &[]).imm = least as u32;
    }
    t.vector("v_cvt_pk_u16_u32", rare2(|a: u32, b| pair([a, b].map(|x| x.min(0xffff) as u16))));
    let saturate = |x: i32| x.clamp(i16::MIN.into(), i16::MAX.into()) as u16;
    t.vector("v_cvt_pk_i16_i32", rare2(move |a: i32, b| pair([a, b].map(saturate))));
    let byte = |x: u32| (x as i16).clamp(0, 255) as u32;
    t.vector("v_sat_pk_u8_i16", rare1(move |x: u32| byte(x) | byte(x >> 16) << 8)).op.result = U16;
    t.vector("v_cvt_pk_u16_f32", rare2(|a: f32, b| pair([a, b].map(|x| x as u16))));
    t.vector("v_cvt_pk_i16_f32", rare2(|a: f32, b| pair([a, b].map(|x| x as i16 as u16))));
    let unorm = |x: f32| (f64::from(x) * 65535.0).round_ties_even() as u16;
    let snorm = |x: f32| (f64::from(x).clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16;
    t.vector("v_cvt_pknorm_u16_f32", rare2(move |a: f32, b| pair([a, b].map(unorm))));
    t.vector("v_cvt_pknorm_i16_f32", rare2(move |a: f32, b| pair([a, b].map(snorm))));
    t.vector(
        "v_cvt_pk_u8_f32",
        rare3(|x: f32, byte: u32, old: u32| {
            let shift = byte % 4 * 8;
            old & !(0xff << shift) | u32::from(x as u8) << shift
        }),
    );
}

fn pair([low, high]: [u16; 2]) -> u32 {
    u32::from(low) | u32::from(high) << 16
}
