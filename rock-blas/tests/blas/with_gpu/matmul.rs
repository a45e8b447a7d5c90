//! `matmul` of vectors and of arrays with any number of batch axes, by NumPy's rules.

use ndarray::{ArrayD, Axis, array};
use rock_array::{Array, Ix0, Ix1, Ix4, s};
use rock_blas::{Blas, ErrorKind, Matrix, Result, Vector};
use rock_hip::Device;

#[test]
#[ignore = "needs a GPU"]
fn batch_axes_broadcast_whatever_their_strides() -> Result<()> {
    let stream = Device::best()?.stream()?;
    let (blas, mut rng) = (Blas::new(&stream)?, fastrand::Rng::with_seed(1));
    for _ in 0..80 {
        let length = |rng: &mut fastrand::Rng| [1, 2, 2, 3, 3, 5, 5, 0][rng.usize(..8)];
        let batch = Vec::from_iter((0..rng.usize(..4)).map(|_| length(&mut rng)));
        let [m, k, n] = [(); 3].map(|()| length(&mut rng));
        let [(a, on_a), (b, on_b)] = [[m, k], [k, n]].map(|sides| {
            let own = batch[rng.usize(..=batch.len())..].iter();
            let shape =
                Vec::from_iter(own.map(|&len| if rng.u8(..4) == 0 { 1 } else { len }).chain(sides));
            let mut order = Vec::from_iter(0..shape.len());
            rng.bool().then(|| rng.shuffle(&mut order));
            let host = ArrayD::from_shape_simple_fn(shape, || f32::from(rng.i8(-9..9)));
            (host.clone(), Array::upload_in(&stream, &host, &order).unwrap())
        });
        let (rank_a, rank_b) = (a.ndim(), b.ndim());
        let terms = &a.insert_axis(Axis(rank_a)) * &b.insert_axis(Axis(rank_b - 2));
        let expected = terms.sum_axis(Axis(terms.ndim() - 2));
        assert_eq!(blas.matmul(&on_a, &on_b)?.download()?, expected, "{on_a:?} {on_b:?}");
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_vector_is_a_row_on_the_left_and_a_column_on_the_right() -> Result<()> {
    let stream = Device::best()?.stream()?;
    let (blas, host) = (Blas::new(&stream)?, array![[1.0f32, 2.0], [3.0, 4.0]]);
    let (a, x) = (Matrix::upload(&stream, &host)?, Vector::upload(&stream, &array![1.0, -1.0])?);
    let right: Array<f32, Ix1> = blas.matmul(&a, &x)?;
    assert_eq!(
        (right.download()?, blas.matmul(&x, &a)?.download()?),
        (array![-1.0, -1.0], array![-2.0, -2.0])
    );
    let deep: Array<f32, Ix4> = Array::range(&stream, 0.0, 8.0, 1.0)?.reshape((2, 1, 2, 2))?;
    assert_eq!(blas.matmul(&x, &deep)?.download()?, array![[[-2.0, -2.0]], [[-2.0, -2.0]]]);
    let dot: Array<f32, Ix0> = blas.matmul(deep.slice(s![1, 0, ..;-1, 1])?, &x)?;
    assert_eq!(dot.download()?[()], 2.0);
    assert_eq!(blas.matmul(&deep, &a)?.shape(), [2, 1, 2, 2]);

    let error = blas.matmul(&deep, &Array::zeros(&stream, (3, 1, 2, 2))?).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Shape
            && error.to_string().contains("[2, 1, 2, 2] and B is [3, 1, 2, 2]")
    );
    Ok(())
}
