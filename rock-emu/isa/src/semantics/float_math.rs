//! The float operations that the host has no equivalent for, for f32 and f64 alike.
//!
//! They follow the pseudocode of AMD's RDNA 3 instruction set manual.

use num_traits::Float;

use super::lanes::Number;

pub(super) trait Real: Float + Number {
    const FRACTION_BITS: u32;
    const BIAS: i32;
    /// The power of two by which division scales operands that would overflow or underflow.
    const DIVISION_SCALE: i32;
    /// The difference of exponents from which a quotient is near overflow.
    const DIVISION_GAP: i32;
    /// The biased exponent up to which a numerator is tiny.
    const TINY: i32;

    const QUIET: u64 = 1 << (Self::FRACTION_BITS - 1);

    fn biased_exponent(self) -> i32 {
        (self.abs().encode() >> Self::FRACTION_BITS) as i32
    }

    /// For exponents in the normal range.
    fn power_of_two(exponent: i32) -> Self {
        Self::decode(((exponent + Self::BIAS) as u64) << Self::FRACTION_BITS)
    }

    #[inline(always)]
    fn is_signalling(self) -> bool {
        self.is_nan() & (self.encode() & Self::QUIET == 0)
    }

    #[inline(always)]
    fn quieted(self) -> Self {
        Self::decode(self.encode() | Self::QUIET)
    }
}

impl Real for f32 {
    const FRACTION_BITS: u32 = 23;
    const BIAS: i32 = 127;
    const DIVISION_SCALE: i32 = 64;
    const DIVISION_GAP: i32 = 96;
    const TINY: i32 = 23;
}

impl Real for f64 {
    const FRACTION_BITS: u32 = 52;
    const BIAS: i32 = 1023;
    const DIVISION_SCALE: i32 = 128;
    const DIVISION_GAP: i32 = 768;
    const TINY: i32 = 53;
}

#[inline(always)]
pub(super) fn flush(x: f32) -> f32 {
    let bits = x.to_bits();
    f32::from_bits(if bits & 0x7f80_0000 == 0 { bits & 1 << 31 } else { bits })
}

/// To the unit interval. NaN becomes zero.
#[inline(always)]
pub(super) fn clamp<T: Real>(x: T) -> T {
    match () {
        () if x > T::one() => T::one(),
        () if x > T::zero() => x,
        () => T::zero(),
    }
}

/// Minus zero is the lesser zero, and a NaN loses to a number.
#[inline(always)]
pub(super) fn min_number<T: Real>(a: T, b: T) -> T {
    let first = (a < b) | b.is_nan() | (a == b) & a.is_sign_negative();
    if first { a } else { b }
}

#[inline(always)]
pub(super) fn max_number<T: Real>(a: T, b: T) -> T {
    let first = (a > b) | b.is_nan() | (a == b) & b.is_sign_negative();
    if first { a } else { b }
}

/// In IEEE mode, which compute kernels use, a signalling NaN wins, and is quieted.
#[inline(always)]
fn unless_signalling<T: Real>(a: T, b: T, result: T) -> T {
    let result = if b.is_signalling() { b.quieted() } else { result };
    if a.is_signalling() { a.quieted() } else { result }
}

#[inline(always)]
pub(super) fn min<T: Real>(a: T, b: T) -> T {
    unless_signalling(a, b, min_number(a, b))
}

#[inline(always)]
pub(super) fn max<T: Real>(a: T, b: T) -> T {
    unless_signalling(a, b, max_number(a, b))
}

/// Any NaN wins.
pub(super) fn minimum<T: Real>(a: T, b: T) -> T {
    if a.is_nan() || b.is_nan() { a + b } else { min_number(a, b) }
}

pub(super) fn maximum<T: Real>(a: T, b: T) -> T {
    if a.is_nan() || b.is_nan() { a + b } else { max_number(a, b) }
}

pub(super) fn median(a: f32, b: f32, c: f32) -> f32 {
    if a.is_nan() || b.is_nan() || c.is_nan() {
        min(min(a, b), c)
    } else {
        max_number(min_number(a, b), min_number(max_number(a, b), c))
    }
}

/// `a + b` with its last bit set if it is inexact, so that rounding it again to a format at least
/// two bits narrower gives what rounding the exact sum would.
#[inline(always)]
pub(super) fn sum_to_odd<T: Real>(a: T, b: T) -> T {
    let sum = a + b;
    let from_b = sum - a;
    let error = (a - (sum - from_b)) + (b - from_b);
    let inexact = error.abs() > T::zero();
    let overshot = inexact & (error.is_sign_negative() != sum.is_sign_negative());
    T::decode(sum.encode().wrapping_sub(overshot.into()) | u64::from(inexact))
}

/// Never reaches one.
pub(super) fn fract<T: Real>(x: T, below_one: T) -> T {
    let fraction = x - x.floor();
    if fraction > below_one { below_one } else { fraction }
}

/// A fraction in [0.5, 1) and its exponent; zero, infinity and NaN come back with exponent zero.
pub(super) fn frexp<T: Real>(x: T) -> (T, i32) {
    if x.is_zero() || !x.is_finite() {
        return (x, 0);
    }
    let lift = if x.is_normal() { 0 } else { 64 };
    let x = x * T::power_of_two(lift);
    let fraction = x.encode() & ((1 << T::FRACTION_BITS) - 1) | T::power_of_two(-1).encode();
    (T::decode(fraction).copysign(x), x.biased_exponent() - T::BIAS + 1 - lift)
}

/// Rounds only in the last multiplication.
pub(super) fn ldexp<T: Real>(x: T, exponent: i32) -> T {
    let (fraction, own) = frexp(x);
    let total = own.saturating_add(exponent).clamp(-T::BIAS - 64, T::BIAS + 64);
    fraction * T::power_of_two(total / 2) * T::power_of_two(total - total / 2)
}

/// The bit that `v_cmp_class` tests for a float with this many exponent and fraction bits.
#[inline(always)]
pub(super) fn class(bits: u64, exponent_bits: u32, fraction_bits: u32) -> u32 {
    let sign = 1 << (exponent_bits + fraction_bits);
    let (magnitude, normal) = (bits & (sign - 1), 1 << fraction_bits);
    let infinity = sign - normal;
    let rank = u32::from(magnitude > 0)
        + u32::from(magnitude >= normal)
        + u32::from(magnitude == infinity);
    let number = if bits & sign == 0 { 6 + rank } else { 5 - rank };
    1 << if magnitude > infinity { u32::from(magnitude & normal >> 1 != 0) } else { number }
}

/// Scales `x`, which is one of the other two, so that no step of a division leaves the normal
/// range. The flag says that the quotient was scaled, which [`div_fmas`] then undoes.
pub(super) fn div_scale<T: Real>(x: T, denominator: T, numerator: T) -> (T, bool) {
    let (up, down) = (T::power_of_two(T::DIVISION_SCALE), T::power_of_two(-T::DIVISION_SCALE));
    let only = |operand: T, factor: T| (if x == operand { x * factor } else { x }, true);
    let small = |value: T| value.abs() < T::min_positive_value();
    if numerator.is_zero() || denominator.is_zero() {
        return (T::nan(), false);
    }
    if numerator.biased_exponent() - denominator.biased_exponent() >= T::DIVISION_GAP {
        return only(denominator, up);
    }
    match (small(denominator.recip()), small(numerator / denominator)) {
        _ if small(denominator) => (x * up, false),
        // The manual scales up here, which would overflow a denominator this large.
        (true, true) => only(denominator, down),
        (true, false) => (x * down, false),
        (false, true) => only(numerator, up),
        _ if numerator.biased_exponent() <= T::TINY => (x * up, false),
        _ => (x, false),
    }
}

/// The last multiply-add of a division, scaled back with a single rounding.
pub(super) fn div_fmas<T: Real>(a: T, b: T, (c, scaled): (T, bool)) -> T {
    let (up, down) = (T::power_of_two(T::DIVISION_SCALE), T::power_of_two(-T::DIVISION_SCALE));
    let sum = a.mul_add(b, c);
    if !scaled {
        return sum;
    }
    if c.biased_exponent() > T::BIAS {
        return sum * up;
    }
    // If `sum` lies halfway between two denormals, what its own rounding lost breaks the tie.
    let half_step = T::decode(1) * up * T::power_of_two(-1);
    let lost = a.mul_add(b, c - sum);
    let tie = (sum - sum * down * up).abs() == half_step && !lost.is_zero();
    if tie { (sum + half_step.copysign(lost)) * down } else { sum * down }
}

/// Gives a quotient its sign, and replaces it where an operand is special.
pub(super) fn div_fixup<T: Real>(quotient: T, denominator: T, numerator: T) -> T {
    let gap = numerator.biased_exponent() - denominator.biased_exponent();
    let magnitude = if numerator.is_nan() {
        return numerator.quieted();
    } else if denominator.is_nan() {
        return denominator.quieted();
    } else if numerator.abs() == denominator.abs()
        && (numerator.is_zero() || numerator.is_infinite())
    {
        return -T::nan();
    } else if denominator.is_zero() || numerator.is_infinite() {
        T::infinity()
    } else if denominator.is_infinite()
        || numerator.is_zero()
        || gap < -T::BIAS - T::FRACTION_BITS as i32
    {
        T::zero()
    } else if quotient.is_finite() {
        quotient.abs()
    } else {
        T::infinity()
    };
    if numerator.is_sign_negative() == denominator.is_sign_negative() {
        magnitude
    } else {
        -magnitude
    }
}

/// The sine of `turns` whole circles, exact at each quarter.
pub(super) fn sin_turns(turns: f64) -> f32 {
    let reduced = turns - turns.round();
    let folded = if reduced.abs() > 0.25 { 0.5f64.copysign(reduced) - reduced } else { reduced };
    if turns == 0.0 { turns as f32 } else { (folded * std::f64::consts::TAU).sin() as f32 }
}

/// The first 1,216 bits of 2/pi.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529, 0xfc27_57d1_f534_ddc0, 0xdb62_9599_3c43_9041, 0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0, 0x0649_2eea_09d1_921c, 0xfe1d_eb1c_b129_a73e, 0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41, 0x3991_d639_8353_39f4, 0x9c84_5f8b_bdf9_283b, 0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f, 0x6d36_7ecf_27cb_09b7, 0x4f46_3f66_9e5f_ea2d, 0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea, 0x6bfb_5fb1_1f8d_5d08, 0x5603_3046_fc7b_6bab,
];

/// The `segment`th 53 bits of 2/pi among those that matter in reducing `x`.
pub(super) fn trig_preop(x: f64, segment: u32) -> f64 {
    let exponent = x.biased_exponent();
    let shift = (segment & 31) as i32 * 53 + (exponent - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let bits = (word(shift / 64) << 64 | word(shift / 64 + 1)) << (shift % 64) >> 75;
    ldexp(bits as f64, -53 - shift + if exponent >= 1968 { 128 } else { 0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sequence that LLVM emits for `/`.
    fn divide<T: Real>(numerator: T, denominator: T) -> T {
        let (d, _) = div_scale(denominator, denominator, numerator);
        let (n, scaled) = div_scale(numerator, denominator, numerator);
        let r = d.recip();
        let r = (-d).mul_add(r, T::one()).mul_add(r, r);
        let q = n * r;
        let q = (-d).mul_add(q, n).mul_add(r, q);
        div_fixup(div_fmas((-d).mul_add(q, n), r, (q, scaled)), denominator, numerator)
    }

    fn divides_as_the_host_does<T: Real + std::fmt::Debug>() {
        let mut state = 1u64;
        let mut next = || {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            T::decode(state ^ state >> 29)
        };
        for _ in 0..500_000 {
            let (a, b) = (next(), next());
            let (found, expected) = (divide(a, b), a / b);
            let same = found.encode() == expected.encode() || found.is_nan() && expected.is_nan();
            assert!(same, "{a:?} / {b:?} gave {found:?}, not {expected:?}");
        }
    }

    #[test]
    fn the_division_sequence_is_correctly_rounded_over_the_whole_range() {
        divides_as_the_host_does::<f32>();
        divides_as_the_host_does::<f64>();
    }

    #[test]
    fn ldexp_rounds_once_into_the_denormals() {
        for bits in (0..u32::MAX).step_by(9_999_991) {
            let x = f32::from_bits(bits);
            for exponent in (-300..300).filter(|_| !x.is_nan()) {
                let expected = (f64::from(x) * 2f64.powi(exponent)) as f32;
                assert_eq!(ldexp(x, exponent).to_bits(), expected.to_bits(), "{x} {exponent}");
            }
        }
    }
}
