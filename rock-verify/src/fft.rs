//! rocFFT's transforms, against the sums that define them.

use std::f64::consts::TAU;

use anyhow::Result;
use ndarray::{Array3, Axis, s};
use rock_fft::{Complex, Complex64, Plan, Real, Transform};
use rock_hip::Stream;

use crate::host::{self, Number, Random, distance, narrow, widen, worst};
use crate::libraries;
use crate::report::Report;

const BATCH: usize = 3;

pub(crate) fn run(stream: &Stream, report: &mut Report) -> Result<()> {
    // It compiles its kernels for whichever device it meets.
    libraries::load(&rock_fft_sys::LIBRARY, "fft", &libraries::left_out("fft"))?;
    checks::<f32>(stream, report);
    checks::<f64>(stream, report);
    Ok(())
}

/// Few, since each kernel is compiled on the first run.
fn checks<T: Number + Real>(stream: &Stream, report: &mut Report) {
    let mut check = |name: &str, measure: &mut dyn FnMut() -> Result<f64>| {
        report.check(format!("{} {name}", T::NAME), host::limit::<T>(), measure);
    };
    let mut random = Random::new();
    let mut signal = |shape: [usize; 2]| {
        let values =
            Array3::from_shape_simple_fn((BATCH, shape[0], shape[1]), || random.next::<f32>());
        (Transform::new(shape).batch(BATCH), widen(values))
    };
    let round = |z: Complex64| Complex::new(T::round_from(z), T::round_from(z.im.into()));

    // One that spans several waves, and one for Bluestein's algorithm.
    for (name, length) in [("fft of 1024", 1024), ("fft of 101, a prime", 101)] {
        let ((transform, re), (_, im)) = (signal([1, length]), signal([1, length]));
        let x = re.mapv(Complex64::from) + im.mapv(|im| Complex64::new(0.0, im));
        check(name, &mut || {
            Ok(apart(&Plan::fft(stream, &transform)?.apply(&x.mapv(round))?, &dft(x.clone())))
        });
    }
    let (transform, x) = signal([8, 12]);
    let spectrum = dft(x.mapv(Complex64::from)).slice_move(s![.., .., ..7]);
    check("rfft of 8x12", &mut || {
        Ok(apart(&Plan::rfft(stream, &transform)?.apply(&narrow::<T, _>(&x))?, &spectrum))
    });
    check("irfft of 8x12", &mut || {
        Ok(distance(&widen(Plan::irfft(stream, &transform)?.apply(&spectrum.mapv(round))?), &x))
    });
}

/// The forward transform over the last two axes.
fn dft(mut data: Array3<Complex64>) -> Array3<Complex64> {
    for axis in [Axis(1), Axis(2)] {
        let n = data.len_of(axis);
        let roots: Vec<_> = (0..n).map(|k| Complex64::cis(-TAU * k as f64 / n as f64)).collect();
        for mut lane in data.lanes_mut(axis) {
            let x = lane.to_vec();
            for (k, sum) in lane.iter_mut().enumerate() {
                *sum = x.iter().enumerate().map(|(j, x)| x * roots[j * k % n]).sum();
            }
        }
    }
    data
}

fn apart<T: Number>(got: &Array3<Complex<T>>, want: &Array3<Complex64>) -> f64 {
    worst([
        distance(&widen(got.mapv(|z| z.re)), &want.mapv(|z| z.re)),
        distance(&widen(got.mapv(|z| z.im)), &want.mapv(|z| z.im)),
    ])
}
