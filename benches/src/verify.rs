//! Checking a whole product in double precision, in the time it takes to read it.
//!
//! This is Freivalds' test: for a random vector x, C x must equal A (B x). No weight in x is small,
//! so every element of C counts.

use anyhow::{Result, ensure};
use bytemuck::{bytes_of, pod_read_unaligned as read};
use fastrand::Rng;
use half::{bf16, f16};
use num_complex::Complex64;
use rock_kernels::DataType::{self, *};
use rock_kernels::Types;
use rock_shapes::Product;

/// So many `bytes` of inputs. Each real number in them is uniform between -1 and 1, which is what
/// [`check`]'s tolerance assumes; integers take any value.
pub fn random_values(rng: &mut Rng, input: DataType, bytes: usize) -> Vec<u8> {
    let mut values = vec![0; bytes];
    for real in values.chunks_exact_mut(input.alignment()) {
        let x = 2.0 * rng.f64() - 1.0;
        match input {
            F16 => real.copy_from_slice(bytes_of(&f16::from_f32(x as f32))),
            Bf16 => real.copy_from_slice(bytes_of(&bf16::from_f32(x as f32))),
            F32 | C32 => real.copy_from_slice(bytes_of(&(x as f32))),
            F64 | C64 => real.copy_from_slice(bytes_of(&x)),
            _ => rng.fill(real),
        }
    }
    values
}

/// Fails unless `c` is the product of `a` and `b`, to the precision of its types.
pub fn check(product: &Product, a: &[u8], b: &[u8], c: &[u8]) -> Result<()> {
    let ([turns_a, turns_b], [m, n, k]) = (product.transposed, product.sizes);
    let (input, output) = (product.input, Types::usual(product.input).output());
    let mut rng = Rng::with_seed(n as u64);
    let mut weight = || (0.5 + rng.f64() / 2.0) * if rng.bool() { 1.0 } else { -1.0 };
    let x: Vec<Complex64> = (0..n).map(|_| weight().into()).collect();
    // Summed in order, an element's rounding error has a deviation of about k/15 epsilons, so this
    // allows 30 deviations. Inputs rounded to TF32 fail it for any k up to several thousand.
    let terms = if input.is_complex() { 3 * k } else { k };
    let mut tolerance = 2.0 * epsilon(Types::usual(product.input).compute()) * (terms + 4) as f64;
    if output.size() == 2 {
        // Rounding an element, whose own deviation is a third of the root of k: 20 deviations.
        tolerance += epsilon(output) * (k as f64).sqrt();
    }
    tolerance *= (n as f64).sqrt();
    let [in_a, in_b, in_c] = product.bytes().map(|all| all / product.batch);
    for (index, ((a, b), c)) in a.chunks(in_a).zip(b.chunks(in_b)).zip(c.chunks(in_c)).enumerate() {
        let expected = times(input, a, turns_a, m, &times(input, b, turns_b, k, &x));
        let found = times(output, c, false, m, &x);
        for (row, (found, expected)) in found.into_iter().zip(expected).enumerate() {
            ensure!(
                (found - expected).norm() <= tolerance,
                "row {row} of C number {index} has the weighted sum {found}, not {expected}"
            );
        }
    }
    Ok(())
}

fn epsilon(data_type: DataType) -> f64 {
    match data_type {
        F16 => f16::EPSILON.into(),
        Bf16 => bf16::EPSILON.into(),
        F32 | C32 => f32::EPSILON.into(),
        // The check's own rounding counts too. For integers it is all there is.
        F64 | C64 => 8.0 * f64::EPSILON,
        _ => 128.0 * 128.0 * 8.0 * f64::EPSILON,
    }
}

#[inline]
fn number(data_type: DataType, bytes: &[u8]) -> Complex64 {
    match data_type {
        F16 => read::<f16>(bytes).to_f64_const().into(),
        Bf16 => read::<bf16>(bytes).to_f64_const().into(),
        F32 => f64::from(read::<f32>(bytes)).into(),
        F64 => read::<f64>(bytes).into(),
        C32 => Complex64::new(read::<f32>(&bytes[..4]).into(), read::<f32>(&bytes[4..]).into()),
        C64 => read(bytes),
        I8 => f64::from(read::<i8>(bytes)).into(),
        _ => f64::from(read::<i32>(bytes)).into(),
    }
}

/// `op(matrix) x`, which has `rows` elements.
fn times(
    of: DataType,
    matrix: &[u8],
    is_transposed: bool,
    rows: usize,
    x: &[Complex64],
) -> Vec<Complex64> {
    let size = of.size();
    if is_transposed {
        let dot = |row: &[u8]| row.chunks(size).zip(x).map(|(a, x)| number(of, a) * x).sum();
        return matrix.chunks(x.len() * size).map(dot).collect();
    }
    let mut sums = vec![Complex64::ZERO; rows];
    for (column, x) in matrix.chunks(rows * size).zip(x) {
        sums.iter_mut().zip(column.chunks(size)).for_each(|(sum, a)| *sum += number(of, a) * x);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZES: [usize; 3] = [9, 7, 300];

    /// A batch of two, with A transposed, and its random inputs.
    fn inputs(input: DataType) -> (Product, [Vec<u8>; 2]) {
        let product = Product {
            name: String::new(),
            input,
            transposed: [true, false],
            sizes: SIZES,
            batch: 2,
        };
        let rng = &mut Rng::with_seed(1);
        let inputs = [0, 1].map(|index| random_values(rng, input, product.bytes()[index]));
        (product, inputs)
    }

    /// The product, with `error` added to the element `wrong`, and rounded to its type.
    fn multiply(input: DataType, a: &[u8], b: &[u8], wrong: usize, error: f64) -> Vec<u8> {
        let ([m, n, k], size) = (SIZES, input.size());
        let element = |index: usize| {
            let (row, column) = (index / (m * n) * m + index % m, index / m);
            let pairs = a[row * k * size..].chunks(size).zip(b[column * k * size..].chunks(size));
            let sum: Complex64 =
                pairs.take(k).map(|(a, b)| number(input, a) * number(input, b)).sum();
            let sum = sum + if index == wrong { error } else { 0.0 };
            match input {
                F16 => bytes_of(&f16::from_f64(sum.re)).to_vec(),
                Bf16 => bytes_of(&bf16::from_f64(sum.re)).to_vec(),
                F32 | C32 => bytes_of(&[sum.re as f32, sum.im as f32])[..size].to_vec(),
                F64 | C64 => bytes_of(&sum)[..size].to_vec(),
                _ => bytes_of(&(sum.re as i32)).to_vec(),
            }
        };
        (0..2 * m * n).flat_map(element).collect()
    }

    #[test]
    fn a_rounded_product_passes_and_a_wrong_element_fails() {
        let least = [(F16, 0.2), (Bf16, 1.5), (F32, 0.001), (F64, 1e-10), (C32, 0.002), (I8, 1.0)];
        for (input, error) in least.into_iter().chain([(C64, 1e-10), (F32, f64::NAN)]) {
            let (product, [a, b]) = inputs(input);
            check(&product, &a, &b, &multiply(input, &a, &b, 0, 0.0)).unwrap();
            for wrong in (0..2 * SIZES[0] * SIZES[1]).step_by(25) {
                let c = multiply(input, &a, &b, wrong, error);
                assert!(check(&product, &a, &b, &c).is_err(), "element {wrong} of {input}");
            }
        }
    }

    #[test]
    fn inputs_rounded_to_tf32_fail() {
        let (product, [a, b]) = inputs(F32);
        let round = |bits: &[u8]| ((read::<u32>(bits) + 0x1000) & !0x1fff).to_ne_bytes();
        let tf32: Vec<_> = a.chunks(4).flat_map(round).collect();
        assert!(check(&product, &a, &b, &multiply(F32, &tf32, &b, 0, 0.0)).is_err());
    }
}
