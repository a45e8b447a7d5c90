//! Clusters points by k-means.

use rock_array::prelude::*;
use rock_array::{Ix2, Result};

/// The centres of `k` clusters of the rows of `points`.
fn kmeans(points: &Array<f32, Ix2>, k: usize) -> Result<Array<f32, Ix2>> {
    let mut centres = points.slice(s![..k, ..])?.to_owned()?;
    for _ in 0..100 {
        let distances = (points.slice(s![.., NewAxis, ..])? - &centres).pow2().sum_axis(2);
        let nearest = distances.argmin_axis(1).eval()?;
        let mut sums = Array::zeros(points.stream(), (k, points.shape()[1]))?;
        let mut counts = Array::<f32, _>::zeros(points.stream(), (k, 1))?;
        sums.scatter_add(0, &nearest, points)?;
        counts.scatter_add(0, &nearest, 1.0)?;
        let moved = counts.greater(0.0).if_else(&sums / &counts, &centres).eval()?;
        if moved.equal(&centres).all().item()? {
            break;
        }
        centres = moved;
    }
    Ok(centres)
}

pub(crate) fn main() -> Result<()> {
    // Three squares of side 2, about (0, 0), (5, -5) and (10, -10).
    let mut random = fastrand::Rng::with_seed(1);
    let points = ndarray::Array2::from_shape_fn((3000, 2), |(row, axis)| {
        (row % 3) as f32 * [5.0, -5.0][axis] + 2.0 * random.f32() - 1.0
    });
    let stream = rock_hip::Device::best()?.stream()?;
    let centres = kmeans(&Array::upload(&stream, &points)?, 3)?;
    println!("{centres:.2}");
    let expected =
        Array::upload(&stream, &ndarray::array![[0.0, 0.0], [5.0, -5.0], [10.0, -10.0]])?;
    assert!((&centres - &expected).norm_max().item()? < 0.1);
    Ok(())
}
