//! Seeded random views, each compared with ndarray's view of the same elements.

use fastrand::Rng;
use ndarray::ArrayD;
use num_complex::Complex32;
use rock_array::{Array, ErrorKind, Pod, Result};
use rock_hip::Buffer;

use crate::random::{selection, shuffled};
use crate::stream;

fn compare<T: Pod + PartialEq + std::fmt::Debug>(value: impl Fn(u8) -> T) -> Result<()> {
    let (stream, mut rng) = (stream(), Rng::with_seed(17));
    for _ in 0..150 {
        let shape: Vec<_> = (0..rng.usize(..5)).map(|_| rng.usize(1..6)).collect();
        let host = ArrayD::from_shape_simple_fn(shape, || value(rng.u8(..)));
        let order = shuffled(host.ndim(), &mut rng);
        let mut host = host.permuted_axes(order);
        let mut array = Array::upload(&stream, &host)?;
        let part = selection(host.shape(), &mut rng);
        let (view, expected) = (array.slice(&part)?, host.slice(&part).to_owned());
        assert_eq!(view.download()?, expected, "{part:?}");

        let order = shuffled(expected.ndim(), &mut rng);
        let turned = view.permuted_axes(&order[..])?.to_owned()?.reshape(expected.len())?;
        assert!(turned.download()?.iter().eq(expected.view().permuted_axes(&order[..])));

        // The source lacks the first axis, which is broadcast.
        let source = ArrayD::from_shape_simple_fn(expected.shape().get(1..).unwrap_or(&[]), || {
            value(rng.u8(..))
        });
        let order = shuffled(source.ndim(), &mut rng);
        array.view_mut().slice(&part)?.assign(&Array::upload_in(&stream, &source, &order)?)?;
        host.slice_mut(&part).assign(&source);
        assert_eq!(array.download()?, host, "{part:?}");
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn views_copies_and_assignments_agree_with_ndarray() -> Result<()> {
    compare(|it| it)?;
    compare(|it| [u16::from(it), 7, 9])?;
    compare(f64::from)
}

#[test]
#[ignore = "needs a GPU"]
fn a_conjugate_is_applied_by_copies_and_downloads() -> Result<()> {
    let host = ndarray::array![Complex32::new(1.0, 2.0), Complex32::new(f32::INFINITY, -3.0)];
    let array = Array::upload(&stream(), &host)?;
    let (view, expected) = (array.view().conj(), host.mapv(|it| it.conj()));
    assert_eq!([view.download()?, view.to_owned()?.download()?], [expected.clone(), expected]);
    assert!(view.as_slice().is_none());
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_failed_conversion_gives_its_input_back() -> Result<()> {
    let error = Array::from_buffer(Buffer::upload(&stream(), &[1, 2, 3, 4])?, 5).unwrap_err();
    let array = Array::from_buffer_in(error.take_input::<Buffer<i32>>().unwrap(), (2, 2), &[1, 0])?;
    let error = array.reshape(4).unwrap_err();
    assert!(error.kind() == ErrorKind::Shape && error.to_string().contains("to_owned"));
    let array = error.take_input::<Array<i32>>().unwrap();
    assert_eq!(array.into_buffer(&[0, 1])?.download()?, [1, 3, 2, 4]);
    Ok(())
}
