//! What each reduction gives, where plain loops would overflow, cancel or have no answer.

use half::f16;
use ndarray::{Array2, Array3, array};
use rock_array::prelude::*;
use rock_array::{ErrorKind, Result};

use crate::stream;

#[test]
#[ignore = "needs a GPU"]
fn statistics_agree_with_ndarray_and_a_large_mean_cancels_nothing() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(2);
    let host = Array3::from_shape_simple_fn((3, 700, 5), || 1e6 + rng.f32());
    let (x, wide) = (Array::upload(&stream(), &host)?, host.mapv(f64::from));
    for axis in (0..3).map(Axis) {
        let pairs = [
            (x.mean_axis(axis), wide.mean_axis(axis).unwrap()),
            (x.var_axis(axis, 1.0), wide.var_axis(axis, 1.0)),
            (x.std_axis(axis, 0.0), wide.std_axis(axis, 0.0)),
        ];
        for (found, expected) in pairs {
            let errors = (found.download()?.mapv(f64::from) - &expected).abs() - expected * 1e-7;
            assert!(errors.iter().all(|&it| it <= 0.0), "{axis:?}: {errors}");
        }
    }
    assert_eq!(x.mean_axis(Keep([0, 2])).shape()?, [1, 700, 1]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn sums_and_norms_are_wide() -> Result<()> {
    let stream = stream();
    let bytes = Array::<u8, _>::from_elem(&stream, 70_001, 255)?;
    assert_eq!((bytes.sum().item()?, bytes.mean().item()?), (70_001 * 255, 255.0));
    assert_eq!(bytes.greater(3).sum().item()?, 70_001);
    let halves = Array::<f16, _>::ones(&stream, 70_000)?;
    assert_eq!((halves.sum() / 70.0).item()?, f16::from_f32(1000.0));
    let x = Array::upload(&stream, &array![3e38f32, 3e38, 1.0, -3e38, -3e38, 1.0, 1.0, 1.0])?;
    assert_eq!(x.slice(s![..2])?.mean().item()?, 3e38);
    assert_eq!(Array::upload(&stream, &array![-2i8, 100, 100])?.product().item()?, -20_000);
    let sides = array![[3e300, -4e300], [3e-310, 4e-310], [0.0, 0.0], [f64::INFINITY, 1.0]];
    let x = Array::upload(&stream, &sides)?;
    for (found, row) in x.norm_l2_axis(1).download()?.into_iter().zip(sides.rows()) {
        let expected: f64 = row[0].hypot(row[1]);
        assert!(found == expected || (found / expected - 1.0).abs() < 1e-13, "{row}: {found}");
    }
    let x = Array::upload(&stream, &array![3e30f32, -4e30])?;
    let norms = [x.norm_l1().item()?, x.norm_l2().item()?, x.norm_max().item()?];
    assert!(norms.iter().zip([7e30, 5e30, 4e30]).all(|(a, b)| (a / b - 1.0).abs() < 2e-7));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn empty_axes_nan_and_ties_have_their_stated_results() -> Result<()> {
    let (stream, nan, inf) = (stream(), f32::NAN, f32::INFINITY);
    let none = Array::<f32, _>::zeros(&stream, (2, 0))?;
    assert_eq!(none.sum_axis(1).download()?, array![0.0, 0.0]);
    assert_eq!(none.max_axis(0).download()?.len(), 0);
    assert_eq!((none.any().item()?, none.all().item()?), (false, true));
    assert!(none.mean().item()?.is_nan() && none.var(0.0).item()?.is_nan());
    assert_eq!(none.argmin().eval().unwrap_err().kind(), ErrorKind::Shape);

    let x = Array::upload(&stream, &array![[2.0, 1.0, 1.0], [0.0, nan, nan], [inf, inf, inf]])?;
    assert_eq!(x.argmin_axis(1).download()?, array![1, 1, 0]);
    assert_eq!(x.min_axis(1).download()?.mapv(f32::is_nan), array![false, true, false]);
    assert_eq!(x.all_axis(1).download()?, array![true, false, true]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn long_reductions_are_split_and_give_the_same_bits_each_time() -> Result<()> {
    let (stream, mut rng) = (stream(), fastrand::Rng::with_seed(3));
    for shape in [(2, 70_001), (30_001, 6)] {
        let host = Array2::from_shape_simple_fn(shape, || rng.f32());
        let (x, axis) = (Array::upload(&stream, &host)?, Axis(usize::from(shape.0 == 2)));
        let sums = x.sum_axis(axis).download()?;
        // Every sum of these is exact in f64.
        assert_eq!(sums, host.mapv(f64::from).sum_axis(axis).mapv(|it| it as f32));
        let first_least = |lane: ndarray::ArrayView1<'_, f32>| {
            (0..lane.len()).min_by_key(|&at| (lane[at] * 5e3) as i32).unwrap()
        };
        let found = (&x * 5e3).floor().argmin_axis(axis).download()?;
        assert_eq!(found, host.map_axis(axis, first_least));
        let deviation = || x.std(0.0).item().map(f32::to_bits);
        assert_eq!(deviation()?, deviation()?);
    }
    Ok(())
}
