//! Sorting, running sums, gathering, scattering and joining, against plain loops.

use fastrand::Rng;
use ndarray::{Array1, ArrayD, Zip, array};
use rock_array::prelude::*;
use rock_array::{Result, concatenate, stack};

use crate::random::{self, Strided};
use crate::stream;

/// Shapes with an axis, which is sometimes longer than a tile or a chunk.
fn cases(seed: u64) -> impl Iterator<Item = (Vec<usize>, usize, Rng)> {
    let mut rng = Rng::with_seed(seed);
    let drawn = std::iter::repeat_with(move || (random::shape(&mut rng), rng.fork()));
    let drawn = drawn.filter(|case| !case.0.is_empty()).take(12);
    let drawn = drawn.map(|(shape, mut rng)| (shape.clone(), rng.usize(..shape.len()), rng));
    drawn
        .chain([(vec![2, 4100], 1, Rng::with_seed(seed)), (vec![1025, 3], 0, Rng::with_seed(seed))])
}

#[test]
#[ignore = "needs a GPU"]
fn sorts_are_stable_and_put_nan_last() -> Result<()> {
    let stream = stream();
    let draw = |rng: &mut Rng| {
        [f32::NAN, -0.0, f32::NEG_INFINITY, rng.i8(..).into()][rng.usize(..12).min(3)]
    };
    for (shape, axis, mut rng) in cases(4) {
        let (x, k) =
            (Strided::new(&stream, &shape, &mut rng, draw), rng.usize(..=shape[axis].min(70)));
        let (order, sorted) =
            (x.view().argsort(axis)?.download()?, x.view().sort(axis)?.download()?);
        let (top, places) = x.view().top_k(axis, k)?;
        let (top, places, axis) = (top.download()?, places.download()?, Axis(axis));
        let lanes = Zip::from(x.host.lanes(axis)).and(order.lanes(axis)).and(sorted.lanes(axis));
        lanes.and(top.lanes(axis)).and(places.lanes(axis)).for_each(
            |x, order, sorted, top, places| {
                let rising = |a: &usize, b: &usize| (x[*a] + 0.0).total_cmp(&(x[*b] + 0.0));
                let [mut up, mut down] = [(); 2].map(|()| Vec::from_iter(0..x.len()));
                up.sort_by(rising);
                down.sort_by(|a, b| rising(b, a));
                assert_eq!(
                    (order.to_vec(), places.to_vec()),
                    (up.clone(), down[..k].to_vec()),
                    "{shape:?}"
                );
                let mut values = sorted.iter().zip(up).chain(top.iter().zip(down));
                assert!(values.all(|(found, at)| found.to_bits() == x[at].to_bits()), "{shape:?}");
            },
        );
    }
    let wide = Array::upload(&stream, &array![3, i64::MIN, i64::MAX, -1])?;
    assert_eq!(wide.argsort(0)?.download()?, array![1, 3, 0, 2]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn running_sums_agree_with_ndarray() -> Result<()> {
    let stream = stream();
    for (shape, axis, mut rng) in cases(5) {
        let x = Strided::new(&stream, &shape, &mut rng, |rng| rng.i8(..));
        let mut expected = x.host.mapv(i64::from);
        expected.accumulate_axis_inplace(Axis(axis), |before, sum| *sum += before);
        assert_eq!(x.view().cumsum(axis)?.download()?, expected, "{shape:?} along {axis}");
    }
    let tenths = Array::from_elem(&stream, 5000, 0.1f32)?.cumsum(Axis(0))?.download()?;
    assert_eq!(
        tenths,
        Array1::from_shape_fn(5000, |at| ((at + 1) as f64 * f64::from(0.1f32)) as f32)
    );
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gathers_and_scatters_agree_with_loops() -> Result<()> {
    let stream = stream();
    for (shape, axis, mut rng) in cases(6).filter(|case| case.0[case.1] > 0) {
        let mut x = Strided::new(&stream, &shape, &mut rng, |rng| rng.i32(-99..99));
        let count = [0, 1, 7, 1300][rng.usize(..4)].min(30_000 * shape[axis] / x.host.len().max(1));
        // Most are the same, so that their run spans chunks.
        let mut draw = || if rng.u8(..3) == 0 { rng.usize(..shape[axis]) } else { shape[axis] / 2 };
        let indices = Vec::from_iter((0..count).map(|_| draw()));
        let on_device = Array::upload(&stream, &indices)?;
        let picked = x.view().select(axis, &on_device).eval()?;
        assert_eq!(
            picked.download()?,
            x.host.select(Axis(axis), &indices),
            "{shape:?} along {axis}"
        );

        let values = Strided::new(&stream, picked.shape(), &mut rng, |rng| rng.i32(-99..99));
        let slices = || indices.iter().zip(values.host.axis_iter(Axis(axis)));
        let mut expected: ArrayD<i32> = x.host.clone();
        slices()
            .for_each(|(&at, slice)| expected.index_axis_mut(Axis(axis), at).scaled_add(1, &slice));
        x.view_mut().scatter_add(axis, &on_device, values.view())?;
        assert_eq!(x.view().download()?, expected, "{shape:?} along {axis}");
        slices().for_each(|(&at, slice)| expected.index_axis_mut(Axis(axis), at).assign(&slice));
        x.view_mut().scatter(axis, &indices, values.view())?;
        assert_eq!(x.view().download()?, expected, "{shape:?} along {axis}");
    }
    let x = Array::upload(&stream, &array![[1, 9, 3], [7, 2, 5]])?;
    assert_eq!((&x).take_along_axis(1, x.argmax_axis(Keep(1))).download()?, array![[9], [7]]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn new_arrays_are_ndarrays() -> Result<()> {
    let stream = stream();
    assert_eq!(Array::range(&stream, 7, -3, -3)?.download()?, array![7, 4, 1, -2]);
    assert_eq!(Array::range(&stream, 7, -3, 3)?.len(), 0);
    assert!(
        Array::range(&stream, 0, 1, 0).is_err() && Array::range(&stream, 0.0, 1.0, 0.0).is_err()
    );
    assert_eq!(
        Array::range(&stream, 0.0f32, 0.3, 0.1)?.len(),
        Array1::range(0.0f32, 0.3, 0.1).len()
    );
    assert_eq!(Array::linspace(&stream, -1.0, 1.0, 5)?.download()?, Array1::linspace(-1.0, 1.0, 5));
    let eye = Array::<i32, _>::eye(&stream, 2)?;
    let joined = concatenate(Axis(1), &[eye.view(), eye.slice(s![..;-1, 1..])?])?;
    assert_eq!(joined.download()?, array![[1, 0, 1], [0, 1, 0]]);
    assert_eq!(stack(0, &[eye.view(); 3])?.shape(), [3, 2, 2]);
    let error = concatenate(0, &[eye.view(), joined.view()]).unwrap_err();
    assert!(error.to_string().contains("[2, 2] and [2, 3]"), "{error}");
    let mask = Array::upload_mask(&stream, &array![true, false])?;
    assert_eq!(
        format!("{:>2} {mask}", mask.if_else(&eye, -1)),
        format!("{:>2} [true, false]", array![[1, -1], [0, -1]])
    );
    Ok(())
}
