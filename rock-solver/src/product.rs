//! Products of many numbers, which overflow only if the result does.

use std::f64::consts::LN_2;

use rock_blas::{Complex64, Field};

/// The number `mantissa · 2^exponent`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Product {
    /// Near 1 in magnitude, unless it is zero or NaN.
    mantissa: Complex64,
    exponent: i64,
}

impl Product {
    fn of(value: Complex64) -> Self {
        let size = value.re.abs().max(value.im.abs());
        let exponent = if size > 0.0 && size.is_finite() { size.log2() as i64 } else { 0 };
        Self { mantissa: scale(value, -exponent), exponent }
    }

    #[must_use]
    pub(crate) fn times(self, factor: Complex64) -> Self {
        let factor = Self::of(factor);
        let Self { mantissa, exponent } = Self::of(self.mantissa * factor.mantissa);
        Self { mantissa, exponent: exponent + self.exponent + factor.exponent }
    }

    #[must_use]
    pub(crate) fn squared(self) -> Self {
        Self { exponent: 2 * self.exponent, ..self }.times(self.mantissa)
    }

    /// The number of magnitude 1 in its direction, or zero.
    pub(crate) fn sign(self) -> Complex64 {
        let size = self.mantissa.norm();
        if size == 0.0 { Complex64::ZERO } else { self.mantissa / size }
    }

    pub(crate) fn value<T: Field>(self) -> T {
        T::from_c64(scale(self.mantissa, self.exponent))
    }

    pub(crate) fn sign_and_log<T: Field>(self) -> (T, T::Real) {
        let log = self.mantissa.norm().ln() + self.exponent as f64 * LN_2;
        (T::from_c64(self.sign()), Field::from_c64(log.into()))
    }
}

impl FromIterator<Complex64> for Product {
    fn from_iter<I: IntoIterator<Item = Complex64>>(factors: I) -> Self {
        factors.into_iter().fold(Self::of(Complex64::ONE), Self::times)
    }
}

/// `value · 2^power`, in two steps, since `2^power` alone may be out of range.
fn scale(value: Complex64, power: i64) -> Complex64 {
    let power = power.clamp(-2000, 2000) as i32;
    value * 2f64.powi(power / 2) * 2f64.powi(power - power / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn product(factors: &[f64]) -> Product {
        factors.iter().map(Complex64::from).collect()
    }

    #[test]
    fn only_the_result_needs_to_be_in_range() {
        let [huge, tiny] = [2f64.powi(1000), f64::from_bits(1)];
        assert_eq!(
            product(&[huge, huge, -3.0, tiny, 1.0 / huge]).value::<f64>(),
            -3.0 / 2f64.powi(74)
        );
        assert_eq!(product(&[]).value::<f32>(), 1.0);
        assert_eq!(product(&[huge, huge, huge, 0.0]).value::<f64>(), 0.0);
        assert_eq!(product(&[huge, huge, -huge]).value::<f64>(), f64::NEG_INFINITY);
    }

    #[test]
    fn the_logarithm_survives_where_the_value_does_not() {
        let (sign, log) = product(&[-1e300, 1e300, 1e300]).sign_and_log::<f64>();
        assert_eq!(sign, -1.0);
        assert!((log - 900.0 * 10f64.ln()).abs() < 1e-10);
        assert_eq!(product(&[2.0, 0.0]).sign_and_log::<f32>(), (0.0, f32::NEG_INFINITY));
    }
}
