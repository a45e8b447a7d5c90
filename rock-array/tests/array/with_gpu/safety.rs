//! Misuse, overlap, graphs, and expressions that are too large for one kernel.

use ndarray::array;
use rock_array::prelude::*;
use rock_array::{ErrorKind, Result};

use crate::stream;

#[track_caller]
fn refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.map(drop).unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[test]
#[ignore = "needs a GPU"]
fn misuse_is_an_error_that_names_it() -> Result<()> {
    let stream = stream();
    let (mut x, y) = (Array::<f32, _>::zeros(&stream, (2, 3))?, Array::zeros(&stream, 4)?);
    refused((&x + &y).exp().sum().eval(), ErrorKind::Shape, "[2, 3] and [4]");
    assert!((&x + &y).to_string().contains("do not broadcast"));
    refused(x.assign(&y * 2.0), ErrorKind::Shape, "[4] to [2, 3]");
    refused(x.sum_axis(2).eval(), ErrorKind::Shape, "no axis 2");
    refused(x.sum_axis([1, 1]).eval(), ErrorKind::Shape, "twice");
    refused(x.top_k(1, 4), ErrorKind::Shape, "top 4");
    refused(x.item(), ErrorKind::Shape, "one element");
    let foreign = Array::zeros(&crate::stream(), 3)?;
    refused((&x + &foreign).eval(), ErrorKind::WrongStream, "move_to");
    refused(x.assign(-&foreign), ErrorKind::WrongStream, "move_to");
    let huge = Expr::indices(&stream, 1 << 40);
    refused(
        (huge.clone().insert_axis(1) + &huge).eval(),
        ErrorKind::TooLarge,
        "more than any memory",
    );
    refused(huge.eval(), ErrorKind::OutOfMemory, "cannot allocate");
    let deep = (0..100_000).fold(y.into_expr(), |sum, _| sum + 1.0);
    refused(deep.eval(), ErrorKind::TooLarge, "call `eval`");
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_index_out_of_range_is_an_error_and_nothing_is_written() -> Result<()> {
    let stream = stream();
    let mut x = Array::upload(&stream, &array![10, 20, 30])?;
    for bad in [3, -1, i32::MIN] {
        let (indices, words) = (Array::upload(&stream, &array![1, bad])?, format!("index {bad} "));
        refused(x.select(0, &indices).sum().eval(), ErrorKind::OutOfBounds, &words);
        refused(x.scatter_add(0, &indices, 5), ErrorKind::OutOfBounds, &words);
        let nearest = if bad < 0 { 10 } else { 30 };
        assert_eq!(x.select(0, Clamped(&indices)).download()?, array![20, nearest]);
        refused(
            x.slice(s![..0])?.select(0, Clamped(&indices)).eval(),
            ErrorKind::OutOfBounds,
            "empty",
        );
    }
    refused(x.scatter(0, &[0, 7], 5), ErrorKind::OutOfBounds, "index 7 ");
    assert_eq!(x.download()?, array![10, 20, 30]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_update_reads_the_old_values_wherever_they_are() -> Result<()> {
    let mut host = ndarray::Array2::from_shape_fn((70, 70), |(i, j)| (i * 100 + j) as i64);
    let mut x = Array::upload(&stream(), &host)?;
    x.update(|x| x.clone().t() * 2 - x)?;
    host = &host.t() * 2 - &host;
    x.update(|x| x.t())?;
    host = host.t().to_owned();
    let (mut first, rest) = x.view_mut().split_at(0, 1)?;
    first.update(|first| (first + &rest).sum_axis(Keep(0)))?;
    let sums = (&host.row(0) + &host.slice(s![1.., ..])).sum_axis(Axis(0));
    host.row_mut(0).assign(&sums);
    assert_eq!(x.download()?, host);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn graphs_record_expressions_with_their_temporaries() -> Result<()> {
    let stream = stream();
    let mut x = Array::upload(&stream, &array![3.0f32, 1.0, 2.0])?;
    let (graph, result) = stream.capture_with(|| {
        let order = x.argsort(0)?;
        refused(x.select(0, &order).eval(), ErrorKind::Capturing, "Clamped");
        (x.select(0, Clamped(&order)) * 7.0 - x.mean()).cumsum(0)
    })?;
    x.update(|x| x * 2.0)?;
    drop(x);
    let _reuse = Array::<f32, _>::ones(&stream, 3)?;
    graph.replay()?;
    assert_eq!(result.download()?, array![10.0, 34.0, 72.0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn long_and_shared_expressions_are_cut_into_kernels() -> Result<()> {
    let x = Array::upload(&stream(), &array![2.0, 9.0])?;
    let total = (0..200).fold(x.into_expr(), |sum, _| sum + &x);
    assert_eq!(total.download()?, array![402.0, 1809.0]);
    let root = (0..60).fold(x.into_expr(), |root, _| (&root + &x / &root) * 0.5);
    assert!((root - x.sqrt()).norm_max().item()? < 1e-15);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn offsets_and_indices_pass_31_bits() -> Result<()> {
    let (stream, step) = (stream(), (1 << 30) + 1);
    let mut x = Array::<u8, _>::zeros(&stream, 2 * step + 1)?;
    x.view_mut().slice(s![..;step])?.assign(Expr::indices(&stream, 3).cast::<u8>() + 1)?;
    assert_eq!(x.select(0, &[2 * step, step, 2 * step - 1]).download()?, array![3, 2, 0]);
    assert_eq!(x.slice(s![..;step])?.sum().item()?, 6);
    Ok(())
}
