//! Transforms of each kind of length, rank and layout, against rustfft.

use rock_fft::Norm;

use super::case::Case;
use super::case::Kind::{self, Fft, Ifft, Irfft, Rfft};

const ALL: &[Kind] = &[Fft, Ifft, Rfft, Irfft];

#[test]
#[ignore = "needs rocFFT"]
fn lengths_one_and_two() {
    for length in [1, 2] {
        Case::new(3, &[length]).check::<f32>(ALL);
        Case::new(1, &[length]).in_place().check::<f64>(&[Fft, Rfft, Irfft]);
    }
}

#[test]
#[ignore = "needs rocFFT"]
fn powers_of_two() {
    Case::new(5, &[64]).check::<f32>(ALL);
    Case::new(2, &[1024]).in_place().check::<f64>(ALL);
    // Too long for one kernel.
    Case::new(2, &[1 << 14]).check::<f32>(&[Fft]);
}

#[test]
#[ignore = "needs rocFFT"]
fn mixed_radices() {
    Case::new(3, &[2 * 2 * 3 * 5]).check::<f64>(&[Fft, Rfft, Irfft]);
    Case::new(3, &[3 * 5 * 7]).in_place().check::<f32>(&[Ifft, Rfft, Irfft]);
    Case::new(1, &[11 * 13]).check::<f32>(&[Fft]);
}

#[test]
#[ignore = "needs rocFFT"]
fn primes() {
    // A radix of its own, Bluestein's algorithm in one kernel, and the same in several.
    Case::new(3, &[17]).check::<f64>(&[Fft]);
    Case::new(3, &[101]).check::<f32>(ALL);
    Case::new(2, &[101]).in_place().check::<f64>(&[Ifft]);
    Case::new(2, &[4099]).check::<f32>(&[Fft]);
}

#[test]
#[ignore = "needs rocFFT"]
fn long_axes_with_a_large_prime_factor() {
    // rocFFT fuses none of these, and the inverse ones end in a step that scales.
    Case::new(1, &[4099, 2]).check::<f32>(&[Fft]);
    Case::new(2, &[2053]).check::<f64>(&[Irfft]);
    Case::new(1, &[8198]).check::<f32>(&[Rfft, Irfft]);
}

#[test]
#[ignore = "needs rocFFT"]
fn two_dimensions() {
    Case::new(2, &[8, 12]).check::<f32>(&[Fft, Rfft, Irfft]);
    Case::new(2, &[19, 5]).in_place().check::<f64>(&[Ifft, Rfft]);
}

#[test]
#[ignore = "needs rocFFT"]
fn three_dimensions() {
    Case::new(2, &[4, 6, 8]).check::<f64>(&[Fft, Rfft]);
    Case::new(2, &[4, 6, 8]).in_place().check::<f32>(&[Ifft, Irfft]);
}

#[test]
#[ignore = "needs rocFFT"]
fn an_axis_of_length_one_changes_nothing() {
    Case::new(5, &[1, 64]).check::<f32>(ALL);
    Case::new(5, &[1, 64, 1]).check::<f32>(&[Fft, Ifft]);
    Case::new(2, &[8, 1, 12]).check::<f32>(&[Fft, Rfft, Irfft]);
    Case::new(1, &[1, 1, 1024]).in_place().check::<f64>(ALL);
    Case::new(2, &[8, 1]).check::<f32>(&[Rfft, Irfft]);
}

#[test]
#[ignore = "needs rocFFT"]
fn numpys_normalisations() {
    for norm in [Norm::Ortho, Norm::Forward] {
        Case { norm, ..Case::new(5, &[64]) }.check::<f32>(ALL);
    }
}

#[test]
#[ignore = "needs rocFFT"]
fn strides_and_distances() {
    // Padded rows, columns into spread rows, and a transposed spectrum.
    laid_out(Case::new(5, &[64]), &[70, 1], &[67, 1]).check::<f32>(ALL);
    laid_out(Case::new(5, &[64]), &[1, 5], &[200, 3]).check::<f32>(ALL);
    laid_out(Case::new(2, &[8, 12]), &[130, 14, 1], &[110, 1, 9]).check::<f32>(&[Fft, Rfft]);
    laid_out(Case::new(5, &[64]), &[1, 6], &[1, 6]).in_place().check::<f32>(&[Fft]);
    laid_out(Case::new(2, &[1024]), &[1030, 1], &[515, 1]).in_place().check::<f64>(&[Rfft, Irfft]);
}

#[test]
#[ignore = "needs rocFFT"]
fn real_rows_an_odd_distance_apart() {
    laid_out(Case::new(3, &[64]), &[65, 1], &[33, 1]).check::<f64>(&[Rfft, Irfft]);
    laid_out(Case::new(2, &[4, 8]), &[40, 9, 1], &[20, 5, 1]).check::<f32>(&[Rfft, Irfft]);
    laid_out(Case::new(2, &[2, 4, 8]), &[67, 32, 8, 1], &[40, 20, 5, 1])
        .check::<f32>(&[Rfft, Irfft]);
}

fn laid_out(case: Case, signal: &[usize], spectrum: &[usize]) -> Case {
    Case { signal: Some(signal.to_vec()), spectrum: Some(spectrum.to_vec()), ..case }
}

/// Strides that put the axes in any order, with or without gaps.
fn scattered(random: &mut fastrand::Rng, shape: &[usize]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..shape.len()).rev().collect();
    if random.bool() {
        random.shuffle(&mut order);
    }
    let (mut strides, mut step) = (vec![0; shape.len()], random.usize(1..=2));
    for axis in order {
        strides[axis] = step;
        // An even number apart, as a stock rocFFT needs real rows to be.
        step = (step * shape[axis] + random.usize(..3)).next_multiple_of(2);
    }
    strides
}

#[test]
#[ignore = "needs rocFFT"]
fn seeded_shapes_in_seeded_layouts() {
    for seed in 0..32 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let rank = random.usize(1..=3);
        let shape: Vec<_> =
            (0..rank).map(|_| random.choice([1, 2, 5, 8, 8, 19]).unwrap()).collect();
        let (mut case, kind) =
            (Case::new(random.usize(1..=3), &shape), *random.choice(ALL).unwrap());
        let mut half = case.shape.clone();
        let is_real = matches!(kind, Rfft | Irfft);
        if is_real {
            half[rank] = half[rank] / 2 + 1;
        }
        case.is_in_place = random.bool();
        if random.bool() && !(is_real && case.is_in_place) {
            case.signal = Some(scattered(random, &case.shape));
            let apart = Some(scattered(random, &half));
            case.spectrum = if case.is_in_place { case.signal.clone() } else { apart };
        }
        case.check::<f32>(&[kind]);
    }
}
