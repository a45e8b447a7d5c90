//! Checking a whole product in double precision, in the time it takes to read it.
//!
//! This is Freivalds' test: for a random vector x, C x must equal A (B x). No weight in x is small,
//! so every element of C counts.

use anyhow::{Result, ensure};
use fastrand::Rng;
use rock_kernels::Op;

use crate::shapes::Product;

/// `len` inputs, uniform between -1 and 1, which is what [`check`]'s tolerance assumes.
pub fn random_values(rng: &mut Rng, len: usize) -> Vec<f32> {
    (0..len).map(|_| 2.0 * rng.f32() - 1.0).collect()
}

/// Fails unless `c` is the product of `a` and `b` to single precision.
pub fn check(product: &Product, a: &[f32], b: &[f32], c: &[f32]) -> Result<()> {
    let ([op_a, op_b], [m, n, k]) = (product.ops, product.sizes);
    let mut rng = Rng::with_seed(n as u64);
    let x: Vec<_> =
        (0..n).map(|_| (0.5 + rng.f64() / 2.0) * if rng.bool() { 1.0 } else { -1.0 }).collect();
    // Summed in order, an element's rounding error has a deviation of about k/15 epsilons, so this
    // allows 30 deviations. Inputs rounded to TF32 fail it for any k up to several thousand.
    let tolerance = 2.0 * f64::from(f32::EPSILON) * (k + 4) as f64 * (n as f64).sqrt();
    let [in_a, in_b, in_c] = product.elements();
    for (index, ((a, b), c)) in a.chunks(in_a).zip(b.chunks(in_b)).zip(c.chunks(in_c)).enumerate() {
        let expected = times(a, op_a, m, &times(b, op_b, k, &x));
        for (row, (found, expected)) in
            times(c, Op::None, m, &x).into_iter().zip(expected).enumerate()
        {
            ensure!(
                (found - expected).abs() <= tolerance,
                "row {row} of C number {index} has the weighted sum {found}, not {expected}"
            );
        }
    }
    Ok(())
}

/// `op(matrix) x`, which has `rows` elements.
fn times(matrix: &[f32], op: Op, rows: usize, x: &[f64]) -> Vec<f64> {
    if op != Op::None {
        let dot = |row: &[f32]| row.iter().zip(x).map(|(&a, x)| f64::from(a) * x).sum();
        return matrix.chunks(x.len()).map(dot).collect();
    }
    let mut sums = vec![0.0; rows];
    for (column, x) in matrix.chunks(rows).zip(x) {
        sums.iter_mut().zip(column).for_each(|(sum, &a)| *sum += f64::from(a) * x);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZES: [usize; 3] = [9, 7, 300];

    /// A batch of two, with A transposed.
    fn multiply(a: &[f32], b: &[f32]) -> Vec<f32> {
        let [m, n, k] = SIZES;
        let element = |index: usize| {
            let (row, column) = (index / (m * n) * m + index % m, index / m);
            a[row * k..][..k].iter().zip(&b[column * k..]).map(|(a, b)| a * b).sum()
        };
        (0..2 * m * n).map(element).collect()
    }

    #[test]
    fn single_precision_passes_and_any_wrong_element_or_tf32_fails() {
        let product =
            Product { name: String::new(), ops: [Op::Transpose, Op::None], sizes: SIZES, batch: 2 };
        let rng = &mut Rng::with_seed(1);
        let [a, b, _] = product.elements().map(|len| random_values(rng, 2 * len));
        let c = multiply(&a, &b);
        check(&product, &a, &b, &c).unwrap();
        for (index, error) in (0..c.len()).zip([0.001, f32::NAN].into_iter().cycle()) {
            let mut wrong = c.clone();
            wrong[index] += error;
            assert!(check(&product, &a, &b, &wrong).is_err(), "element {index}");
        }
        let tf32: Vec<_> =
            a.iter().map(|a| f32::from_bits((a.to_bits() + 0x1000) & !0x1fff)).collect();
        assert!(check(&product, &a, &b, &multiply(&tf32, &b)).is_err());
    }
}
