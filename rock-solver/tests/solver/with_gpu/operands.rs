//! Operands of every layout and ownership, and the ones that are refused.

use ndarray::{Array1, Array2, Array3, Axis, ShapeBuilder, array, s};
use rock_blas::{Batched, Blas, Complex32, Complex64, Field, Matrix, Single, Vector};
use rock_hip::Device;
use rock_solver::{Error, ErrorKind, Failure, Norm, Result, Solver};

use super::{Bench, Mode, solver};
use crate::host::{Host, Judge, adjoint, product};

in_every_way!(solving_in_place_writes_only_its_own_block, in_place);

fn in_place<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let (a, b) = (bench.make(|judge| judge.definite(4)), bench.make(|j| j.general(7, 5)));
    let (solver, given) = (&bench.solver, bench.upload(&a));
    let (lu, cholesky) = (solver.lu(&given).unwrap(), solver.cholesky(&given).unwrap());
    for (by_lu, column_major) in [(true, true), (true, false), (false, true), (false, false)] {
        let mut all = bench.upload(&b);
        if column_major {
            all = Blas::new(solver.stream()).unwrap().to_column_major(all).unwrap();
        }
        let block = all.view_mut().block(2..6, 1..3).unwrap();
        bench.all::<()>(if by_lu {
            lu.solve_in_place(block)
        } else {
            cholesky.solve_in_place(block)
        });
        for (i, mut after) in bench.matrices(&all).into_iter().enumerate() {
            let before = b[i].slice(s![2..6, 1..3]);
            bench.solves("X", &a[i], &after.slice(s![2..6, 1..3]).to_owned(), &before.to_owned());
            after.slice_mut(s![2..6, 1..3]).assign(&before);
            assert_eq!(after, b[i]);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_designs_one_line_solves_with_a_product() -> Result<()> {
    let mut judge = Judge::of::<Complex64>();
    let (a_host, b_host) = (judge.general(5, 5), judge.general(5, 5));

    let stream = Device::best()?.stream()?;
    let blas = Blas::new(&stream)?;
    let a = Matrix::upload(&stream, &a_host)?;
    let b = Matrix::upload(&stream, &b_host)?;
    let c = blas.matmul(a.t(), &b)?;
    let x = Solver::new(&stream)?.lu(c)?.solve(&b)?.download()?;

    judge.solves("X", &product(&[&a_host.t().to_owned(), &b_host]), &x, &b_host);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn every_order_and_view_means_the_matrix_that_it_shows() -> Result<()> {
    let (solver, mut judge) = (solver(), Judge::of::<Complex64>());
    let (a, b) = (judge.definite(5), judge.general(5, 2));
    let upload = |host: &Host| Matrix::upload(solver.stream(), host);
    let mut padded = Host::from_elem((9, 8).f(), f64::NAN.into());
    padded.slice_mut(s![1..6, 2..7]).assign(&a);
    let backwards = a.slice(s![..;-1, ..;-1]).to_owned();

    let (rows, padded, mirrored) = (upload(&a)?, upload(&padded)?, upload(&adjoint(&a))?);
    let transposed = upload(&a.t().as_standard_layout().to_owned())?;
    let reversed = Matrix::upload(solver.stream(), &backwards.slice(s![..;-1, ..;-1]))?;
    let views = [
        rows.view(),
        transposed.t(),
        mirrored.adjoint(),
        padded.block(1..6, 2..7)?,
        reversed.view(),
    ];
    let (sides, mirrored_sides) = (upload(&b)?, upload(&adjoint(&b))?);
    for (index, view) in views.into_iter().enumerate() {
        judge.case = format!("view {index}");
        let sides = if index % 2 == 0 { sides.view() } else { mirrored_sides.adjoint() };
        let solutions = [
            solver.lu(view)?.solve(sides)?,
            solver.cholesky(view)?.solve(sides)?,
            solver.ldl(view)?.solve(sides)?,
            solver.qr(view)?.solve(sides)?,
            solver.svd(view)?.solve(sides)?,
            solver.eigh(view)?.solve(sides)?,
        ];
        for x in solutions {
            judge.solves("X", &a, &x.download()?, &b);
        }
        let expected = crate::host::norm(&a);
        judge.small("the norm", (solver.norm(view, Norm::Frobenius)? - expected).abs(), expected);
        assert_eq!(view.download()?, a, "a borrowed matrix is left as it was");
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_vector_of_any_stride_gives_a_vector() -> Result<()> {
    let solver = solver();
    let stream = solver.stream();
    let lu = solver.lu(Matrix::upload(stream, &array![[0.0f32, 2.0], [4.0, 0.0]])?)?;
    let b = Vector::upload(stream, &array![2.0, 8.0])?;
    let rows = Matrix::upload(stream, &array![[2.0, 0.0], [8.0, 0.0]])?;
    assert_eq!(lu.solve(&b)?.download()?, array![2.0, 1.0]);
    assert_eq!(lu.solve(b.reversed())?.download()?, array![0.5, 4.0]);
    assert_eq!(lu.solve(rows.col(0)?)?.download()?, array![2.0, 1.0]);
    assert_eq!(lu.solve(b)?.download()?, array![2.0, 1.0]);

    let a = Matrix::upload(stream, &array![[[1.0f32], [1.0]], [[0.0], [2.0]]])?;
    let b = Vector::upload(stream, &array![[1.0, 3.0], [5.0, 8.0]])?;
    let x = solver.qr(a)?.solve(&b)?.all()?.download()?;
    assert!((x - array![[2.0, 4.0]].t()).iter().all(|error| error.abs() < 1e-5));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_owned_column_major_operand_is_used_where_it_lies() -> Result<()> {
    let solver = solver();
    let (a, b) =
        (Matrix::<f32>::identity(solver.stream(), 3)?, Matrix::identity(solver.stream(), 3)?);
    let addresses = [a.view().as_ptr(), b.view().as_ptr()];
    let eigen = solver.eigh(a)?;
    assert_eq!([eigen.vectors().view().as_ptr(), eigen.solve(b)?.view().as_ptr()], addresses);
    Ok(())
}

#[track_caller]
fn refused<X>(result: Result<X>, kind: ErrorKind, words: &[&str]) {
    let error: Error = result.err().expect("it must be refused");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
}

#[test]
#[ignore = "needs a GPU"]
fn wrong_shapes_are_errors_that_name_them() -> Result<()> {
    let solver = solver();
    let of =
        |rows, cols| Matrix::<f32>::identity_batch(solver.stream(), Single, rows, cols).unwrap();
    let many =
        |count| Matrix::<f32, _>::identity_batch(solver.stream(), Batched(count), 3, 3).unwrap();
    let (square, tall, shape) = (&of(3, 3), &of(4, 2), ErrorKind::Shape);

    let both = ["3×3", "4×2"];
    refused(solver.solve(square, tall), shape, &both);
    refused(solver.lu(square)?.solve_in_place(&mut of(4, 2)), shape, &both);
    refused(solver.cholesky(square)?.solve(tall), shape, &both);
    refused(solver.ldl(square)?.solve(tall), shape, &both);
    refused(solver.qr(tall)?.solve(square), shape, &both);
    refused(solver.qr(tall.t())?.solve(square), shape, &["2×4", "3×3"]);
    refused(solver.least_squares(tall, square), shape, &both);
    refused(solver.eigh(square)?.solve(tall), shape, &both);
    refused(solver.generalized_eigh(square, of(2, 2)), shape, &["3×3", "2×2"]);
    refused(solver.solve(many(2), many(5)), shape, &["batch of 2", "batch of 5"]);

    let oblong = ["4×2", "square"];
    refused(solver.solve(tall, tall), shape, &oblong);
    refused(solver.lu(tall)?.solve(tall), shape, &oblong);
    refused(solver.lu(tall)?.determinant(), shape, &oblong);
    refused(solver.cholesky(tall), shape, &oblong);
    refused(solver.ldl(tall), shape, &oblong);
    refused(solver.qr(tall)?.inverse(), shape, &oblong);
    refused(solver.svd(tall)?.inverse(), shape, &oblong);
    refused(solver.svd(tall)?.determinant(), shape, &oblong);
    refused(solver.eigh(tall), shape, &oblong);
    refused(solver.generalized_eigh(square, tall), shape, &["B is 4×2"]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn sizes_past_i32_are_refused() -> Result<()> {
    let solver = solver();
    // A batch of no items has any shape for free.
    let of = |rows, cols| Matrix::<f32, _>::zeros_batch(solver.stream(), Batched(0), rows, cols);
    let large = ErrorKind::TooLarge;
    refused(solver.lu(of((1 << 32) + 1, 1)?), large, &["4294967297×1"]);
    refused(solver.cholesky(of(50_000, 50_000)?), large, &["50000×50000"]);
    refused(solver.eigh(of(32_768, 32_768)?), large, &["32767"]);
    refused(solver.svd(of(20_000, 18_919)?), large, &["18918"]);
    let column = Matrix::<f32>::zeros(solver.stream(), 50_000, 0)?;
    refused(solver.full_svd(&column), large, &["50000×50000"]);
    refused(solver.qr(&column)?.full_q(), large, &["50000×50000"]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_batch_may_be_empty() -> Result<()> {
    let solver = solver();
    let a = &Matrix::upload(solver.stream(), &Array3::<Complex32>::zeros((0, 3, 3)))?;
    let solutions = [
        solver.lu(a)?.solve(a)?,
        solver.cholesky(a)?.solve(a)?,
        solver.ldl(a)?.solve(a)?,
        solver.qr(a)?.solve(a)?,
        solver.svd(a)?.solve(a)?,
        solver.generalized_eigh(a, a)?.solve(a)?,
    ];
    for x in solutions {
        assert_eq!(x.all()?.download()?.dim(), (0, 3, 3));
    }
    assert_eq!((solver.determinant(a)?, solver.norm(a, Norm::One)?), (vec![], vec![]));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_batch_may_have_more_items_than_one_call_takes() -> Result<()> {
    let solver = solver();
    let mut values = Array1::from_shape_fn(65_540, |item| 1.0 + item as f32);
    values[65_538] = 0.0;
    let a = values.clone().insert_axis(Axis(1)).insert_axis(Axis(2));
    let lu = solver.lu(Matrix::upload(solver.stream(), &a)?)?;
    let failed: Vec<_> = lu.failures().iter().enumerate().filter(|(_, f)| f.is_some()).collect();
    assert_eq!(failed, [(65_538, &Some(Failure::Singular { index: 0 }))]);
    assert_eq!(lu.determinant()?, values.iter().map(|&value| Ok(value)).collect::<Vec<_>>());
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn an_operand_of_another_stream_is_refused() -> Result<()> {
    let (solver, other) = (solver(), solver());
    let ours = Matrix::<f32>::identity(solver.stream(), 2)?;
    let mut theirs = Matrix::<f32>::identity(other.stream(), 2)?;
    let (lu, kind) = (solver.lu(&ours)?, ErrorKind::WrongStream);
    refused(solver.lu(&theirs), kind, &["A belongs"]);
    refused(solver.norm(&theirs, Norm::Max), kind, &["A belongs"]);
    refused(lu.solve(&theirs), kind, &["B belongs"]);
    refused(lu.solve(theirs.col(0)?), kind, &["B belongs"]);
    refused(lu.solve_in_place(&mut theirs), kind, &["B belongs"]);
    refused(lu.solve(theirs), kind, &["B belongs"]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn factors_outlive_their_solver_and_move_to_another_thread() -> Result<()> {
    let stream = Device::best()?.stream()?;
    let lu = Solver::new(&stream)?.lu(Matrix::upload(&stream, &array![[2.0f32]])?)?;
    let inverse = std::thread::spawn(move || lu.inverse()).join().unwrap()?;
    assert_eq!(inverse.download()?, array![[0.5]]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_graph_records_a_solve_and_refuses_a_factorisation() -> Result<()> {
    let solver = solver();
    let stream = solver.stream().clone();
    let a = Matrix::upload(&stream, &array![[0.0f32, 2.0], [4.0, 0.0]])?;
    let mut b = Matrix::<f32>::identity(&stream, 2)?;
    let lu = solver.lu(&a)?;

    let graph = stream.capture(|| {
        let capturing = ErrorKind::Capturing;
        refused(solver.lu(&a), capturing, &["captured"]);
        refused(solver.svd(&a), capturing, &["captured"]);
        refused(lu.determinant(), capturing, &["captured"]);
        lu.solve_in_place(&mut b)?;
        Ok(())
    })?;
    drop((lu, solver));

    assert_eq!(b.download()?, Array2::<f32>::eye(2));
    graph.replay()?;
    graph.replay()?;
    assert_eq!(b.download()?, Array2::<f32>::eye(2) / 8.0);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn more_right_hand_sides_than_one_panel_holds_are_each_solved_once() -> Result<()> {
    let solver = solver();
    let a = Matrix::upload(solver.stream(), &array![[4.0f32]])?;
    let x = Array2::from_shape_fn((1, (1 << 17) + 3), |(_, col)| col as f32);
    let b = Matrix::upload(solver.stream(), &(&x * 4.0))?;
    for found in [solver.lu(&a)?.solve(&b)?, solver.cholesky(&a)?.solve(&b)?] {
        assert!(found.download()? == x);
    }
    Ok(())
}
