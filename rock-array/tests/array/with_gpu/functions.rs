//! Each function of an element against Rust's, at ordinary and at extreme values.

use half::{bf16, f16};
use ndarray::{Array1, Array2, Ix1, array};
use num_complex::{Complex32, Complex64};
use rock_array::prelude::*;
use rock_array::{Result, Value};
use rock_hip::Stream;

use crate::stream;

/// A row for each expression, from as few kernels as can be.
fn rows<'a, T: Value>(stream: &'a Stream, all: &[Expr<'a, T, Ix1>]) -> Result<Array2<T::Host>> {
    let row = Expr::indices(stream, all.len()).insert_axis(1);
    let first = (&row).equal(0).if_else::<T, _, _>(&all[0], &all[0]);
    let each = all.iter().enumerate();
    each.fold(first, |rest, (index, it)| (&row).equal(index).if_else::<T, _, _>(it, rest))
        .download()
}

/// Every pair of `values`.
fn pairs<T: Copy>(values: &[T]) -> [Array1<T>; 2] {
    let n = values.len();
    [1, n].map(|step| Array1::from_shape_fn(n * n, |at| values[at / step % n]))
}

/// Checks `device => host` for each case, where both sides call the operands `$x` and `$y`.
macro_rules! table {
    ($type:ty, $values:expr, $agrees:expr, |$x:ident, $y:ident| $($device:expr => $host:expr,)*) => {{
        let (stream, [xs, ys]) = (stream(), pairs::<$type>(&$values));
        let arrays = [Array::upload(&stream, &xs)?, Array::upload(&stream, &ys)?];
        let [x, y] = arrays.each_ref().map(IntoExpr::into_expr);
        let ($x, $y) = (&x, &y);
        let found = rows(&stream, &[$($device),*])?;
        for (column, (&$x, &$y)) in found.columns().into_iter().zip(xs.iter().zip(&ys)) {
            for (&found, (name, expected)) in column.iter().zip([$((stringify!($device), $host)),*]) {
                assert!($agrees(found, expected), "{name} of {:?}, {:?}: {found:?}, not {expected:?}", $x, $y);
            }
        }
    }};
}

fn equal<T: PartialEq>(a: T, b: T) -> bool {
    a == b
}

macro_rules! floats {
    ($test:ident, $type:ident) => {
        #[test]
        #[ignore = "needs a GPU"]
        fn $test() -> Result<()> {
            use $type as F;
            let values = [0.0, -0.0, 0.3, -0.5, 1.0, -1.0, 2.5, -7.25, 30.0, 1e-7, F::MIN_POSITIVE / 8.0, F::MAX, F::INFINITY, F::NEG_INFINITY, F::NAN];
            let exact = |a: F, b: F| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
            let either = |x: F, y: F, plain: F| if y.is_nan() || x.is_nan() { F::NAN } else { plain };
            table!(F, values, exact, |x, y|
                x + y => x + y, x - y => x - y, x * y + x => x * y + x, x / y => x / y, x % y => x % y, -x => -x,
                2.0 / x => 2.0 / x, x.abs() => x.abs(), x.signum() => x.signum(), x.recip() => x.recip(),
                x.sqrt() => x.sqrt(), x.floor() => x.floor(), x.ceil() => x.ceil(), x.round() => x.round(),
                x.trunc() => x.trunc(), x.pow2() => x * x, x.powi(-3) => 1.0 / (x * (x * x)),
                x.copysign(y) => x.copysign(y), x.clamp(-0.75, 2.0) => x.clamp(-0.75, 2.0),
                x.minimum(y) + 0.0 => either(x, y, x.min(y) + 0.0), x.maximum(y) + 0.0 => either(x, y, x.max(y) + 0.0),
            );
            let near = |a: F, b: f64| exact(a, b as F) || (a - b as F).abs() <= 8.0 * F::EPSILON * (b.abs() as F + F::MIN_POSITIVE) && a.is_finite();
            let w = f64::from;
            table!(F, values, near, |x, y|
                x.exp() => w(x).exp(), x.exp2() => w(x).exp2(), x.exp_m1() => w(x).exp_m1(), x.ln() => w(x).ln(),
                x.log2() => w(x).log2(), x.log10() => w(x).log10(), x.ln_1p() => w(x).ln_1p(), x.cbrt() => w(x).cbrt(),
                x.sin() => w(x).sin(), x.cos() => w(x).cos(), x.tan() => w(x).tan(), x.asin() => w(x).asin(),
                x.acos() => w(x).acos(), x.atan() => w(x).atan(), x.sinh() => w(x).sinh(), x.cosh() => w(x).cosh(),
                x.tanh() => w(x).tanh(), x.asinh() => libm::asinh(w(x)), x.acosh() => libm::acosh(w(x)),
                x.atanh() => libm::atanh(w(x)), x.erf() => libm::erf(w(x)), x.erfc() => libm::erfc(w(x)),
                x.powf(y) => w(x).powf(w(y)), x.hypot(y) => w(x).hypot(w(y)), x.atan2(y) => w(x).atan2(w(y)),
            );
            table!(F, values, equal, |x, y|
                x.equal(y) => x == y, x.not_equal(y) => x != y, x.less(y) => x < y, x.less_equal(y) => x <= y,
                x.greater(y) => x > y, x.greater_equal(y) => x >= y, x.is_nan() => x.is_nan(),
                x.is_infinite() => x.is_infinite(), x.is_finite() => x.is_finite(), x.cast::<Bool>() => x != 0.0,
                !x.less(0.0) & y.less(1.0) | x.is_nan() ^ true => x >= 0.0 && y < 1.0 || !x.is_nan() || y < 1.0,
            );
            table!(F, [0.9, -0.9, 127.5, 300.0, -300.0, 3e9, -3e9, 1e19, 2e19, -1e19, F::INFINITY, F::NAN], equal, |x, _y|
                x.cast::<i64>() => x as i64, x.cast::<u64>().cast() => x as u64 as i64, x.cast::<i32>().cast() => x as i32 as i64,
                x.cast::<u32>().cast() => x as u32 as i64, x.cast::<i8>().cast() => x as i8 as i64, x.cast::<u16>().cast() => x as u16 as i64,
            );
            Ok(())
        }
    };
}

floats!(functions_of_f32_are_rusts, f32);
floats!(functions_of_f64_are_rusts, f64);

macro_rules! integers {
    ($($type:ty),*) => {$(
        let values = [0, 1, 2, 7, 65, <$type>::MAX, <$type>::MIN, <$type>::MIN + 1, !0, !4];
        table!($type, values, equal, |x, y|
            x + y => x.wrapping_add(y), x - y => x.wrapping_sub(y), x * y => x.wrapping_mul(y), -x => x.wrapping_neg(),
            x / y => if y == 0 { 0 } else { x.wrapping_div(y) }, x % y => x.checked_rem(y).unwrap_or(0),
            x & y => x & y, x | y => x | y, x ^ y => x ^ y, !x => !x,
            x << y => x.wrapping_shl(y as u32), x >> y => x.wrapping_shr(y as u32),
            x.abs() => (x as i128).unsigned_abs() as $type, x.signum() => (x as i128).signum() as $type,
            x.powi(5) => x.wrapping_pow(5), x.powi(-2) => <$type>::from((x as i128).abs() == 1),
            x.minimum(y) => x.min(y), x.maximum(y) => x.max(y), x.cast::<f32>().cast() => x as f32 as $type,
            x.cast::<i16>().cast() => x as i16 as $type,
        );
    )*};
}

#[test]
#[ignore = "needs a GPU"]
fn integers_wrap_and_a_division_by_zero_gives_zero() -> Result<()> {
    integers!(i8, u16, i32, u32, i64, usize);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn complex_functions_hold_at_both_ends_of_the_range() -> Result<()> {
    let wide = |z: Complex32| Complex64::new(z.re.into(), z.im.into());
    let near = |a: Complex32, b: Complex64| match b.norm() < 1e38 {
        true => (wide(a) - b).norm() <= 1e-6 * b.norm() + 1e-44,
        false => a.norm() >= 1e38 || !a.is_finite(),
    };
    let values =
        [(1.0, 2.0), (-3.0, 0.5), (-4.0, -0.0), (0.25, -8.0), (2e37, -3e37), (-1e-41, 3e-41)];
    let values = values.map(|(re, im)| Complex32::new(re, im));
    table!(Complex32, values, near, |x, y|
        x - y * 2.0 => wide(x) - wide(y) * 2.0, x * y => wide(x) * wide(y), x / y => wide(x) / wide(y),
        x.sqrt() => wide(x).sqrt(), -x.clone().conj() => -wide(x).conj(),
        x.abs().cast() => wide(x).norm().into(), (x.re() - x.im()).cast() => (wide(x).re - wide(x).im).into(),
    );
    table!(Complex32, values[..4], near, |x, _y|
        x.exp() => wide(x).exp(), x.ln() => wide(x).ln(), x.powi(-2) => wide(x).powi(-2), x.arg().cast() => wide(x).arg().into(),
    );
    let z = Array::upload(&stream(), &array![Complex64::I, Complex64::new(2.0, -1.0)])?;
    assert_eq!((z.view().conj() * &z).sum().item()?, Complex64::new(6.0, 0.0));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn narrow_floats_are_rounded_once_unless_they_are_cast() -> Result<()> {
    let values = [0.1, -3.0, 300.0, 65504.0, 6e-8, f32::INFINITY];
    let exact = |a: f16, b: f32| a == f16::from_f32(b) || a.is_nan() && b.is_nan();
    table!(f16, values.map(f16::from_f32), exact, |x, y|
        x * y / 300.0 => x.to_f32() * y.to_f32() / 300.0, (x * y).cast::<f16>() / y => (x * y / y).to_f32(),
    );
    let exact = |a: bf16, b: f32| a == bf16::from_f32(b) || a.is_nan() && b.is_nan();
    table!(bf16, values.map(bf16::from_f32), exact, |x, y|
        x + y - bf16::ONE => x.to_f32() + y.to_f32() - 1.0, (x * y).cast::<bf16>() - y => (x * y - y).to_f32(),
    );
    Ok(())
}
