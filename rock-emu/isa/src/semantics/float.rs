//! Float arithmetic.

use std::num::FpCategory;

use half::f16;

use super::Table;
use super::float_math::{
    div_fixup, div_fmas, div_scale, flush, fract, frexp, ldexp, max, max_number, maximum, median,
    min, min_number, minimum, sin_turns, sum_to_odd, trig_preop,
};
use super::lanes::{Kind, LaneOp, Mode, binary, rare1, rare2, rare3, ternary, unary};
use super::mode::fma_f32;
use super::vector_op::{Denormals, Rounding, VectorOp};

pub(super) fn define(table: &mut Table) {
    arithmetic(table);
    approximations(table);
    ordering(table);
    parts(table);
    halves(table);
}

/// Zero times anything is zero.
fn legacy_product(a: f32, b: f32) -> f32 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

fn arithmetic(t: &mut Table) {
    let mut directed = |name, op, other| t.vector(name, op).rounding = Rounding::Directed(other);
    let add = rare3(|a: f32, b: f32, mode: Mode| fma_f32(a, 1.0, b, mode));
    let sub = rare3(|a: f32, b: f32, mode: Mode| fma_f32(b, -1.0, a, mode));
    let subrev = rare3(|a: f32, b: f32, mode: Mode| fma_f32(a, -1.0, b, mode));
    let mul = rare3(|a: f32, b: f32, mode: Mode| fma_f32(a, b, 0f32.copysign(a * b), mode));
    let fma = rare3(|a: f32, b: f32, (c, mode): (f32, Mode)| fma_f32(a, b, c, mode));
    directed("v_add_f32", binary(|a: f32, b: f32| a + b), add);
    directed("v_sub_f32", binary(|a: f32, b: f32| a - b), sub);
    directed("v_subrev_f32", binary(|a: f32, b: f32| b - a), subrev);
    directed("v_mul_f32", binary(|a: f32, b: f32| a * b), mul);
    directed("v_fma_f32", ternary(|a: f32, b: f32, c: f32| a.mul_add(b, c)), fma);

    let mad = |a: f32, b: f32, c: f32| flush(flush(flush(a) * flush(b)) + flush(c));
    nearest(t, "v_mad_f32", ternary(mad)).denormals = Denormals::Flushed;
    nearest(t, "v_mul_legacy_f32", rare2(legacy_product));
    let legacy_fma =
        |a: f32, b: f32, c: f32| if a == 0.0 || b == 0.0 { c } else { a.mul_add(b, c) };
    nearest(t, "v_fma_legacy_f32", rare3(legacy_fma));

    nearest(t, "v_add_f64", binary(|a: f64, b: f64| a + b));
    nearest(t, "v_mul_f64", binary(|a: f64, b: f64| a * b));
    nearest(t, "v_fma_f64", ternary(|a: f64, b: f64, c: f64| a.mul_add(b, c)));

    t.like("v_mac_f32", "v_mad_f32").accumulates = true;
    t.like("v_fmac_f32", "v_fma_f32").accumulates = true;
    t.like("v_fmac_legacy_f32", "v_fma_legacy_f32").accumulates = true;
    t.like("v_fmac_f64", "v_fma_f64").accumulates = true;

    t.vector("v_div_scale_f32", rare3(div_scale::<f32>));
    t.vector("v_div_scale_f64", rare3(div_scale::<f64>));
    nearest(t, "v_div_fmas_f32", rare3(div_fmas::<f32>)).denormals = Denormals::InputsKept;
    nearest(t, "v_div_fmas_f64", rare3(div_fmas::<f64>));
    t.vector("v_div_fixup_f32", rare3(div_fixup::<f32>));
    t.vector("v_div_fixup_f64", rare3(div_fixup::<f64>));
}

fn nearest<'t>(t: &'t mut Table, name: &str, op: LaneOp) -> &'t mut VectorOp {
    let entry = t.vector(name, op);
    entry.rounding = Rounding::NearestOnly;
    entry
}

/// Hardware is within an ulp or so of these; here they are rounded from a wider result.
fn approximations(t: &mut Table) {
    let mut flushed = |name, op| t.vector(name, op).denormals = Denormals::Flushed;
    flushed("v_rcp_f32", unary(|x: f32| flush(1.0 / flush(x))));
    flushed("v_sqrt_f32", unary(|x: f32| flush(x).sqrt()));
    flushed("v_rsq_f32", rare1(|x: f32| f64::from(flush(x)).sqrt().recip() as f32));
    flushed("v_exp_f32", rare1(|x: f32| flush(f64::from(x).exp2() as f32)));
    flushed("v_log_f32", rare1(|x: f32| f64::from(flush(x)).log2() as f32));
    t.vector("v_sin_f32", rare1(|x: f32| sin_turns(x.into())));
    t.vector("v_cos_f32", rare1(|x: f32| sin_turns(f64::from(x).fract() + 0.25)));
    t.vector("v_rcp_f64", rare1(f64::recip));
    t.vector("v_sqrt_f64", rare1(f64::sqrt));
    t.vector("v_rsq_f64", rare1(|x: f64| x.sqrt().recip()));
    t.vector("v_trig_preop_f64", rare2(trig_preop));
}

fn ordering(t: &mut Table) {
    t.vector("v_min_f32", binary(min::<f32>));
    t.vector("v_max_f32", binary(max::<f32>));
    t.vector("v_min_f64", rare2(min::<f64>));
    t.vector("v_max_f64", rare2(max::<f64>));
    t.vector("v_min_num_f64", rare2(min_number::<f64>));
    t.vector("v_max_num_f64", rare2(max_number::<f64>));
    t.vector("v_minimum_f64", rare2(minimum::<f64>));
    t.vector("v_maximum_f64", rare2(maximum::<f64>));
    t.like("v_min_f16", "v_min_f32").narrow();
    t.like("v_max_f16", "v_max_f32").narrow();
    for (name, op) in [
        ("min3", rare3(|a: f32, b, c| min(min(a, b), c))),
        ("max3", rare3(|a: f32, b, c| max(max(a, b), c))),
        ("minmax", rare3(|a: f32, b, c| max(min(a, b), c))),
        ("maxmin", rare3(|a: f32, b, c| min(max(a, b), c))),
        ("med3", rare3(median)),
        ("min_num", rare2(min_number::<f32>)),
        ("max_num", rare2(max_number::<f32>)),
        ("min3_num", rare3(|a: f32, b, c| min_number(min_number(a, b), c))),
        ("max3_num", rare3(|a: f32, b, c| max_number(max_number(a, b), c))),
        ("minmax_num", rare3(|a: f32, b, c| max_number(min_number(a, b), c))),
        ("maxmin_num", rare3(|a: f32, b, c| min_number(max_number(a, b), c))),
        ("med3_num", rare3(median)),
        ("minimum", rare2(minimum::<f32>)),
        ("maximum", rare2(maximum::<f32>)),
        ("minimum3", rare3(|a: f32, b, c| minimum(minimum(a, b), c))),
        ("maximum3", rare3(|a: f32, b, c| maximum(maximum(a, b), c))),
        ("minimummaximum", rare3(|a: f32, b, c| maximum(minimum(a, b), c))),
        ("maximumminimum", rare3(|a: f32, b, c| minimum(maximum(a, b), c))),
    ] {
        t.vector(&format!("v_{name}_f32"), op);
        t.vector(&format!("v_{name}_f16"), op).narrow();
    }
}

fn parts(t: &mut Table) {
    t.vector("v_floor_f32", unary(f32::floor));
    t.vector("v_ceil_f32", rare1(f32::ceil));
    t.vector("v_trunc_f32", unary(f32::trunc));
    t.vector("v_rndne_f32", unary(f32::round_ties_even));
    t.vector("v_floor_f64", rare1(f64::floor));
    t.vector("v_ceil_f64", rare1(f64::ceil));
    t.vector("v_trunc_f64", rare1(f64::trunc));
    t.vector("v_rndne_f64", rare1(f64::round_ties_even));
    t.vector("v_fract_f32", rare1(|x: f32| fract(x, 1f32.next_down())));
    t.vector("v_fract_f64", rare1(|x: f64| fract(x, 1f64.next_down())));
    t.vector("v_frexp_mant_f32", rare1(|x: f32| frexp(x).0));
    t.vector("v_frexp_mant_f64", rare1(|x: f64| frexp(x).0));
    t.vector("v_frexp_exp_i32_f32", rare1(|x: f32| frexp(x).1));
    t.vector("v_frexp_exp_i32_f64", rare1(|x: f64| frexp(x).1));
    nearest(t, "v_ldexp_f32", rare2(ldexp::<f32>));
    nearest(t, "v_ldexp_f64", rare2(ldexp::<f64>));
}

/// Rounds the product, and knows no denormals.
fn mad_f16(a: f32, b: f32, c: f32) -> f32 {
    let round = |x: f32| match f16::from_f32(x) {
        tiny if tiny.classify() == FpCategory::Subnormal => 0f32.copysign(x),
        rounded => rounded.into(),
    };
    round(round(round(a) * round(b)) + round(c))
}

/// f16 is computed in f32. Products of two f16 are exact there, and sums are rounded to odd, so
/// narrowing the result rounds as if it were the only rounding.
fn halves(t: &mut Table) {
    let shared =
        "mul rcp sqrt rsq exp log sin cos floor ceil trunc rndne frexp_mant ldexp div_fixup";
    for name in shared.split(' ') {
        t.like(&format!("v_{name}_f16"), &format!("v_{name}_f32")).narrow();
    }
    t.like("v_frexp_exp_i16_f16", "v_frexp_exp_i32_f32").narrow();
    t.vector("v_fract_f16", rare1(|x: f32| fract(x, 1.0 - 1.0 / 2048.0))).narrow();
    t.vector("v_add_f16", binary(sum_to_odd::<f32>)).narrow();
    t.vector("v_sub_f16", rare2(|a: f32, b: f32| sum_to_odd(a, -b))).narrow();
    t.vector("v_subrev_f16", rare2(|a: f32, b: f32| sum_to_odd(b, -a))).narrow();
    t.vector("v_fma_f16", ternary(|a: f32, b: f32, c: f32| sum_to_odd(a * b, c))).narrow();
    t.like("v_fmac_f16", "v_fma_f16").accumulates = true;
    t.vector("v_mad_f16", rare3(mad_f16)).narrow();
    t.like("v_mac_f16", "v_mad_f16").accumulates = true;
    t.like("v_mad_legacy_f16", "v_mad_f16").keeps_half_from = 10;
    t.like("v_fma_legacy_f16", "v_fma_f16").keeps_half_from = 10;
    t.like("v_div_fixup_legacy_f16", "v_div_fixup_f16").keeps_half_from = 10;
    let pack = binary(|low: u32, high: u32| low | high << 16);
    t.vector("v_pack_b32_f16", pack).kinds(Kind::U32, &[Kind::F16Bits; 2]);
}
