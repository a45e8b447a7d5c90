//! Integer arithmetic and bit manipulation. Shift counts are taken modulo the width.

use super::lanes::Kind::{I16, I32, U16, U32};
use super::lanes::{Immediate, Lane, Number, binary, rare1, rare2, rare3, ternary, unary};
use super::vector_op::VectorOp;
use super::{Table, vector};

pub(super) fn define(table: &mut Table) {
    logic(table);
    shifts(table);
    bits(table);
    sums(table);
    products(table);
    ordering::<u32>(table, "u");
    ordering::<i32>(table, "i");
}

fn logic(t: &mut Table) {
    t.vector("v_mov_b32", unary(|x: u32| x));
    t.vector("v_mov_b64", unary(|x: u64| x));
    t.vector("v_cndmask_b32", ternary(|a: u32, b: u32, second: bool| if second { b } else { a }));
    t.vector("v_not_b32", unary(|x: u32| !x));
    t.vector("v_and_b32", binary(|a: u32, b: u32| a & b));
    t.vector("v_or_b32", binary(|a: u32, b: u32| a | b));
    t.vector("v_xor_b32", binary(|a: u32, b: u32| a ^ b));
    t.vector("v_xnor_b32", rare2(|a: u32, b: u32| !(a ^ b)));
    t.vector("v_or3_b32", ternary(|a: u32, b: u32, c: u32| a | b | c));
    t.vector("v_xor3_b32", rare3(|a: u32, b: u32, c: u32| a ^ b ^ c));
    t.vector("v_and_or_b32", ternary(|a: u32, b: u32, c: u32| a & b | c));
    t.vector("v_bfi_b32", ternary(|mask: u32, a: u32, b: u32| mask & a | !mask & b));
    for name in ["mov", "cndmask", "not", "and", "or", "xor"] {
        t.like(&format!("v_{name}_b16"), &format!("v_{name}_b32")).narrow();
    }

    let op = || VectorOp::from(rare3(by_truth_table));
    for (name, op) in [("v_bitop3_b32", op()), ("v_bitop3_b16", *op().narrow())] {
        t.add(name, move |e, it| {
            let imm = it.number("bitop3")?.unwrap_or(0) as u32;
            vector::translate(e, &VectorOp { imm, ..op }, it)
        });
    }
}

/// Each bit of the result is the table's bit number 4a + 2b + c.
fn by_truth_table(a: u32, b: u32, (c, Immediate(table)): (u32, Immediate)) -> u32 {
    let is = |x: u32, bit: u32| if bit == 0 { !x } else { x };
    let rows = (0..8).filter(|row| table >> row & 1 != 0);
    rows.fold(0, |bits, row| bits | is(a, row & 4) & is(b, row & 2) & is(c, row & 1))
}

fn shifts(t: &mut Table) {
    t.vector("v_lshlrev_b32", binary(|by: u32, x: u32| x.wrapping_shl(by)));
    t.vector("v_lshrrev_b32", binary(|by: u32, x: u32| x.wrapping_shr(by)));
    t.vector("v_ashrrev_i32", binary(|by: u32, x: i32| x.wrapping_shr(by)));
    t.vector("v_lshlrev_b64", binary(|by: u32, x: u64| x.wrapping_shl(by)));
    t.vector("v_lshrrev_b64", binary(|by: u32, x: u64| x.wrapping_shr(by)));
    t.vector("v_ashrrev_i64", binary(|by: u32, x: i64| x.wrapping_shr(by)));
    t.vector("v_lshlrev_b16", rare2(|by: u32, x: u32| x << (by & 15))).narrow();
    t.vector("v_lshrrev_b16", rare2(|by: u32, x: u32| x >> (by & 15))).narrow();
    t.vector("v_ashrrev_i16", rare2(|by: u32, x: i32| x >> (by & 15))).narrow();
    t.vector("v_lshl_or_b32", ternary(|x: u32, by: u32, c: u32| x.wrapping_shl(by) | c));
    t.vector(
        "v_lshl_add_u32",
        ternary(|x: u32, by: u32, c: u32| x.wrapping_shl(by).wrapping_add(c)),
    );
    t.vector(
        "v_add_lshl_u32",
        ternary(|a: u32, b: u32, by: u32| a.wrapping_add(b).wrapping_shl(by)),
    );
    t.vector("v_lshl_add_u64", ternary(|x: u64, by: u32, c: u64| (x << (by & 7)).wrapping_add(c)));
    t.vector("v_alignbit_b32", ternary(|high: u32, low: u32, by: u32| funnel(high, low, by & 31)));
    t.vector(
        "v_alignbyte_b32",
        rare3(|high: u32, low: u32, by: u32| funnel(high, low, by % 4 * 8)),
    );
}

#[inline(always)]
fn funnel(high: u32, low: u32, by: u32) -> u32 {
    ((u64::from(high) << 32 | u64::from(low)) >> by) as u32
}

/// A count of zeros, or all ones if there is nothing but zeros.
pub(super) fn found(count: u32, width: u32) -> u32 {
    if count == width { u32::MAX } else { count }
}

#[inline(always)]
fn low_bits(count: u32) -> u32 {
    (1 << (count & 31)) - 1
}

fn permute_bytes(high: u32, low: u32, selectors: u32) -> u32 {
    let bytes = (u64::from(high) << 32 | u64::from(low)).to_le_bytes();
    u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match usize::from(selector) {
        byte @ 0..8 => bytes[byte],
        sign @ 8..12 => (bytes[2 * (sign - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }))
}

fn bits(t: &mut Table) {
    t.vector(
        "v_bfe_u32",
        ternary(|x: u32, at: u32, width: u32| x.wrapping_shr(at) & low_bits(width)),
    );
    t.vector(
        "v_bfe_i32",
        ternary(|x: i32, at: u32, width: u32| {
            let spare = width.wrapping_neg();
            let field = x.wrapping_shr(at).wrapping_shl(spare).wrapping_shr(spare);
            if width & 31 == 0 { 0 } else { field }
        }),
    );
    t.vector("v_bfm_b32", rare2(|width: u32, at: u32| low_bits(width).wrapping_shl(at)));
    t.vector("v_bfrev_b32", rare1(u32::reverse_bits));
    t.vector("v_perm_b32", rare3(permute_bytes));
    t.vector("v_bcnt_u32_b32", rare2(|x: u32, sum: u32| x.count_ones().wrapping_add(sum)));
    t.vector("v_ffbh_u32", rare1(|x: u32| found(x.leading_zeros(), 32)));
    t.vector("v_ffbl_b32", rare1(|x: u32| found(x.trailing_zeros(), 32)));
    t.vector("v_ffbh_i32", rare1(|x: i32| found((x ^ x >> 31).leading_zeros(), 32)));
    let below = |mask: u64, sum: u32, lane: u32| {
        (mask & !(u64::MAX << lane)).count_ones().wrapping_add(sum)
    };
    let low = move |mask: u32, sum: u32, Lane(lane)| below(mask.into(), sum, lane);
    let high = move |mask: u32, sum: u32, Lane(lane)| below(u64::from(mask) << 32, sum, lane);
    t.vector("v_mbcnt_lo_u32_b32", rare3(low));
    t.vector("v_mbcnt_hi_u32_b32", rare3(high));
}

#[inline(always)]
pub(super) fn add_with_carry(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    (sum, (sum < a) | carry & (sum == a))
}

#[inline(always)]
pub(super) fn sub_with_borrow(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    (a.wrapping_sub(b).wrapping_sub(borrow.into()), (a < b) | borrow & (a == b))
}

fn absolute_differences<const N: usize>(a: u32, b: u32, sum: u32) -> u32 {
    let part = |x: u32, index: usize| x >> (index * 32 / N) & u32::MAX >> (32 - 32 / N);
    (0..N).fold(sum, |sum, index| sum.wrapping_add(part(a, index).abs_diff(part(b, index))))
}

fn sums(t: &mut Table) {
    t.vector("v_add_nc_u32", binary(u32::wrapping_add)).saturating(rare2(u32::saturating_add));
    t.vector("v_sub_nc_u32", binary(u32::wrapping_sub)).saturating(rare2(u32::saturating_sub));
    t.vector("v_subrev_nc_u32", binary(|a: u32, b: u32| b.wrapping_sub(a)))
        .saturating(rare2(|a: u32, b: u32| b.saturating_sub(a)));
    t.like("v_add_nc_i32", "v_add_nc_u32").saturating(rare2(i32::saturating_add));
    t.like("v_sub_nc_i32", "v_sub_nc_u32").saturating(rare2(i32::saturating_sub));
    for name in ["add", "sub", "subrev"] {
        t.like(&format!("v_{name}_nc_u16"), &format!("v_{name}_nc_u32")).narrow();
    }
    for name in ["add", "sub"] {
        let entry = t.like(&format!("v_{name}_nc_i16"), &format!("v_{name}_nc_u16"));
        entry.kinds(I16, &[I16; 2]).keeps_half_from = 9;
    }

    t.vector("v_add_co_u32", binary(|a, b| add_with_carry(a, b, false)))
        .saturating(rare2(|a: u32, b: u32| (a.saturating_add(b), a.checked_add(b).is_none())));
    t.vector("v_sub_co_u32", binary(|a, b| sub_with_borrow(a, b, false)))
        .saturating(rare2(|a: u32, b: u32| (a.saturating_sub(b), a < b)));
    t.vector("v_subrev_co_u32", binary(|a, b| sub_with_borrow(b, a, false)))
        .saturating(rare2(|a: u32, b: u32| (b.saturating_sub(a), b < a)));
    t.vector("v_add_co_ci_u32", ternary(add_with_carry));
    t.vector("v_sub_co_ci_u32", ternary(sub_with_borrow));
    t.vector("v_subrev_co_ci_u32", ternary(|a, b, borrow| sub_with_borrow(b, a, borrow)));

    t.vector("v_add3_u32", ternary(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)));
    t.vector("v_xad_u32", rare3(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)));
    t.vector("v_sad_u8", rare3(absolute_differences::<4>));
    t.vector("v_sad_u16", rare3(absolute_differences::<2>));
    t.vector("v_sad_u32", rare3(absolute_differences::<1>));
}

#[inline(always)]
fn unsigned24(a: u32, b: u32) -> u64 {
    u64::from(a & 0xff_ffff) * u64::from(b & 0xff_ffff)
}

#[inline(always)]
fn signed24(a: i32, b: i32) -> i64 {
    i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8)
}

fn products(t: &mut Table) {
    t.vector("v_mul_lo_u32", binary(u32::wrapping_mul));
    t.vector("v_mul_hi_u32", binary(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32));
    t.vector("v_mul_hi_i32", rare2(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32));
    t.vector("v_mul_u32_u24", binary(|a, b| unsigned24(a, b) as u32));
    t.vector("v_mul_i32_i24", binary(|a, b| signed24(a, b) as i32));
    t.vector("v_mul_hi_u32_u24", rare2(|a, b| (unsigned24(a, b) >> 32) as u32));
    t.vector("v_mul_hi_i32_i24", rare2(|a, b| (signed24(a, b) >> 32) as i32));
    t.vector("v_mad_u32_u24", ternary(|a, b, c: u32| (unsigned24(a, b) as u32).wrapping_add(c)));
    t.vector("v_mad_i32_i24", ternary(|a, b, c: i32| (signed24(a, b) as i32).wrapping_add(c)));
    t.vector(
        "v_mad_u64_u32",
        ternary(|a: u32, b: u32, c: u64| {
            let sum = (u64::from(a) * u64::from(b)).wrapping_add(c);
            (sum, sum < c)
        }),
    );
    t.vector(
        "v_mad_i64_i32",
        ternary(|a: i32, b: i32, c: i64| {
            let product = i64::from(a) * i64::from(b);
            let sum = product.wrapping_add(c);
            // The flag is bit 64 of the exact sum, which is its sign.
            (sum, product & c | (product | c) & !sum < 0)
        }),
    );

    let saturated = |a: u32, b: u32, c: u32| (a * b + c).min(0xffff);
    t.like("v_mul_lo_u16", "v_mul_lo_u32")
        .narrow()
        .saturating(rare2(move |a, b| saturated(a, b, 0)));
    t.like("v_mad_u16", "v_mad_u32_u24").narrow().saturating(rare3(saturated));
    t.like("v_mad_i16", "v_mad_i32_i24").narrow();
    t.like("v_mad_legacy_u16", "v_mad_u16").keeps_half_from = 10;
    t.like("v_mad_legacy_i16", "v_mad_i16").keeps_half_from = 10;
    t.like("v_mad_u32_u16", "v_mad_u32_u24").kinds(U32, &[U16; 2]);
    t.like("v_mad_i32_i16", "v_mad_i32_i24").kinds(I32, &[I16; 2]);
}

fn ordering<T: Number + Ord>(t: &mut Table, sign: &str) {
    for (name, op) in [
        ("min", binary(T::min)),
        ("max", binary(T::max)),
        ("min3", rare3(|a: T, b: T, c: T| a.min(b).min(c))),
        ("max3", rare3(|a: T, b: T, c: T| a.max(b).max(c))),
        ("med3", rare3(|a: T, b: T, c: T| a.min(b).max(a.max(b).min(c)))),
        ("minmax", rare3(|a: T, b: T, c: T| a.min(b).max(c))),
        ("maxmin", rare3(|a: T, b: T, c: T| a.max(b).min(c))),
    ] {
        t.vector(&format!("v_{name}_{sign}32"), op);
        t.vector(&format!("v_{name}_{sign}16"), op).narrow();
    }
}
