//! Computing a modified Givens rotation on the host.

use crate::Real;

/// A modified Givens rotation, with its scale factors. See
/// [`Blas::rotmg`](crate::Blas::rotmg).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModifiedGivens<T: Real> {
    /// The new squared scale of the first row.
    pub d1: T,
    /// The new squared scale of the second row.
    pub d2: T,
    /// What becomes of `x1`.
    pub x1: T,
    /// BLAS's flag and the matrix H by columns, as [`Blas::rotm`](crate::Blas::rotm) takes them.
    pub param: [T; 5],
}

/// BLAS's `rotmg`. rocBLAS's own rescales for ever if a scale is infinite or comes out negative.
pub(super) fn modified<T: Real>(d1: T, d2: T, x1: T, y1: T) -> ModifiedGivens<T> {
    let (zero, one) = (T::ZERO, T::ONE);
    let (p1, p2) = (d1 * x1, d2 * y1);
    let (q1, q2) = (p1 * x1, p2 * y1);
    let nothing =
        ModifiedGivens { d1: zero, d2: zero, x1: zero, param: [-one, zero, zero, zero, zero] };
    let (mut flag, mut h, mut d, mut x1) = if d1 < zero {
        return nothing;
    } else if p2 == zero {
        return ModifiedGivens { d1, d2, x1, param: [-one - one, one, zero, zero, one] };
    } else if q1.abs() > q2.abs() {
        let (h12, h21) = (p2 / p1, -y1 / x1);
        let u = one - h12 * h21;
        if u <= zero {
            return nothing;
        }
        (zero, [[one, h12], [h21, one]], [d1 / u, d2 / u], x1 * u)
    } else if d2 < zero {
        return nothing;
    } else {
        let (h11, h22) = (p1 / p2, x1 / y1);
        let u = one + h11 * h22;
        (one, [[h11, one], [-one, h22]], [d2 / u, d1 / u], y1 * u)
    };
    let gamma = T::from_c64(4096.0.into());
    for row in 0..2 {
        let (scale, limit) = (&mut d[row], gamma * gamma);
        while *scale != zero
            && scale.is_finite()
            && (scale.abs() >= limit || scale.abs() <= one / limit)
        {
            let factor = if scale.abs() >= limit { gamma } else { one / gamma };
            *scale /= factor * factor;
            h[row] = h[row].map(|element| element * factor);
            x1 *= if row == 0 { factor } else { one };
            flag = -one;
        }
    }
    ModifiedGivens { d1: d[0], d2: d[1], x1, param: [flag, h[0][0], h[1][0], h[0][1], h[1][1]] }
}

#[cfg(test)]
mod tests {
    use super::modified;

    #[test]
    fn rotmg_ends_on_any_input_and_rescales_rightly() {
        assert_eq!(modified(1f32, -1.0, 0.0, 1e-30).param[0], -1.0);
        assert!(modified(f32::INFINITY, 1.0, 1.0, 1.0).d1.is_infinite());
        for (d1, d2) in [(1e20f64, 3.0), (1e-20, 1e-30), (2.0, 1e30)] {
            let givens = modified(d1, d2, 2.0, 3.0);
            let [flag, h11, h21, h12, h22] = givens.param;
            let ratios = [
                (2.0 * h11 + 3.0 * h12) / givens.x1,
                -2.0 * h21 / (3.0 * h22),
                givens.d1 * givens.x1 * givens.x1 / (4.0 * d1 + 9.0 * d2),
            ];
            assert!(flag == -1.0 && ratios.iter().all(|r| (r - 1.0).abs() < 1e-14), "{givens:?}");
        }
    }
}
