//! Matrices that have no answer: each is named, and costs its neighbours in a batch nothing.

use rock_blas::{Batched, Field, Matrix};
use rock_solver::{Failure, Result, Solver};

use super::{Bench, Mode};
use crate::host::{Host, column, diagonal};

in_every_way!(a_nan_or_an_infinity_is_reported_with_its_place, not_finite);
in_every_way!(a_singular_matrix_has_factors_and_no_solution, singular);
in_every_way!(an_indefinite_matrix_is_reported_with_its_index, indefinite);
in_every_way!(a_factor_that_overflows_is_reported, overflow);

type Solve<T, B> = fn(&Solver, &Matrix<T, B>, &Matrix<T, B>) -> Result<Solved<T, B>>;
type Solved<T, B> = <B as rock_solver::Items>::Device<Matrix<T, B>>;

fn method<T: Field, B: Mode>(name: &str) -> Solve<T, B> {
    fn identity<T: Field, B: Mode>(like: &Matrix<T, B>) -> Matrix<T, B> {
        Matrix::identity_batch(like.stream(), like.batch(), like.rows(), like.cols()).unwrap()
    }
    match name {
        "lu" => |solver, a, b| solver.lu(a)?.solve(b),
        "cholesky" => |solver, a, b| solver.cholesky(a)?.solve(b),
        "ldl" => |solver, a, b| solver.ldl(a)?.solve(b),
        "qr" => |solver, a, b| solver.qr(a)?.solve(b),
        "svd" => |solver, a, b| solver.svd(a)?.solve(b),
        "eigh" => |solver, a, b| solver.eigh(a)?.solve(b),
        "A of a pair" => |solver, a, b| solver.generalized_eigh(a, identity(a))?.solve(b),
        "B of a pair" => |solver, a, b| solver.generalized_eigh(a, a)?.solve(b),
        _ => unreachable!(),
    }
}

/// Asserts that `bad` fails as `expected`, and in a batch that good items on both sides are solved.
#[track_caller]
fn check<T: Field, B: Mode>(bench: &mut Bench<T, B>, name: &str, bad: &Host, expected: Failure) {
    bench.begin((name, expected));
    let (n, at) = (bad.nrows(), B::COUNT - 1);
    let mut a: Vec<_> = (0..2 * at).map(|_| bench.definite(n)).collect();
    a.insert(at, bad.clone());
    let b: Vec<_> = a.iter().map(|_| bench.general(n, 2)).collect();
    let result = method(name)(&bench.solver, &bench.upload(&a), &bench.upload(&b));
    let (x, failures) = B::on_device::<Matrix<T, B>>(result);
    let wanted: Vec<_> = (0..a.len()).map(|i| (i == at).then_some(expected)).collect();
    assert_eq!(failures, wanted, "{}", bench.case);
    for (i, x) in x.iter().flat_map(|x| bench.matrices(x)).enumerate() {
        if i == at {
            assert!(x.iter().all(|z| z.is_nan()), "{}", bench.case);
        } else {
            bench.solves("a neighbour", &a[i], &x, &b[i]);
        }
    }
}

fn with_diagonal(values: &[f64]) -> Host {
    diagonal(&column(values), (values.len(), values.len()))
}

fn not_finite<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let mut last = bench.definite(5);
    last[[4, 4]] = f64::NAN.into();
    let mut twice = bench.definite(5);
    twice[[2, 2]] = f64::NAN.into();
    twice[[3, 1]] = f64::NEG_INFINITY.into();
    for name in ["lu", "cholesky", "ldl", "qr", "svd", "eigh", "A of a pair", "B of a pair"] {
        check(bench, name, &last, Failure::NotFinite { row: 4, col: 4 });
        check(bench, name, &twice, Failure::NotFinite { row: 3, col: 1 });
    }

    // A NaN on the right is no failure: it spreads through its own column.
    let (a, mut b) = (bench.make(|judge| judge.definite(3)), bench.make(|j| j.general(3, 2)));
    b[0][[1, 0]] = f64::NAN.into();
    for name in ["lu", "cholesky", "ldl", "qr", "svd", "eigh"] {
        let x = bench.answers(method(name)(&bench.solver, &bench.upload(&a), &bench.upload(&b)));
        assert!(x[0][[1, 0]].is_nan() && x[0].column(1).iter().all(|z| z.is_finite()), "{name}");
    }
}

fn singular<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let a = with_diagonal(&[2.0, -1.0, 0.0, 3.0]);
    for (name, index) in [("lu", 2), ("ldl", 2), ("qr", 2), ("eigh", 1)] {
        check(bench, name, &a, Failure::Singular { index });
    }
    let (solver, given) = (&bench.solver, bench.upload(&vec![a.clone(); B::COUNT]));
    let expected = |index| vec![Some(Failure::Singular { index }); B::COUNT];
    let lu = solver.lu(&given).unwrap();
    assert_eq!(lu.failures(), expected(2));
    assert_eq!(bench.factor(lu.u())[0], a);
    assert_eq!(bench.numbers::<T>(lu.determinant()), vec![T::ZERO; B::COUNT]);
    assert_eq!(B::on_device::<Matrix<T, B>>(lu.inverse()).1, expected(2));
    assert_eq!(B::on_device::<Matrix<T, B>>(solver.svd(&given).unwrap().inverse()).1, expected(3));
    let wide = solver.qr(given.block(1..3, ..).unwrap()).unwrap();
    let b = given.block(..2, ..1).unwrap();
    assert_eq!(B::on_device::<Matrix<T, B>>(wide.solve(b)).1, expected(1));
}

fn indefinite<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let mut a = bench.definite(6);
    a[[3, 3]] = (-1.0).into();
    for name in ["cholesky", "B of a pair"] {
        check(bench, name, &a, Failure::NotPositiveDefinite { index: 3 });
    }
    check(bench, "cholesky", &Host::zeros((2, 2)), Failure::NotPositiveDefinite { index: 0 });
}

fn overflow<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let most = if bench.is_single() { f32::MAX.into() } else { f64::MAX };
    // Elimination doubles these, and then subtracts infinities, so pivots are chosen among NaNs.
    let sign = |(i, j): (usize, usize)| if (i & j).count_ones() % 2 == 0 { most } else { -most };
    let a = Host::from_shape_fn((8, 8), |at| sign(at).into());
    for name in ["lu", "ldl", "qr", "svd", "eigh"] {
        check(bench, name, &a, Failure::Overflow);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_batch_reports_its_failed_items_in_every_kind_of_result() {
    let bench = Bench::<f32, Batched>::new();
    let items = [[2.0, 4.0], [1.0, 0.0], [f64::NAN, 1.0]].map(|values| with_diagonal(&values));
    let (solver, a) = (&bench.solver, bench.upload(&items));
    let (singular, nan) = (Failure::Singular { index: 1 }, Failure::NotFinite { row: 0, col: 0 });

    assert_eq!(solver.determinant(&a).unwrap(), [Ok(8.0), Ok(0.0), Err(nan)]);
    assert_eq!(solver.rank(&a).unwrap(), [Ok(2), Ok(1), Err(nan)]);
    let u = bench.factor(solver.lu(&a).unwrap().u());
    assert!(u[..2] == items[..2] && u[2].iter().all(|z| z.is_nan()));
    let (values, failures) = solver.eigh_values(&a).unwrap().into_parts();
    assert_eq!(failures, [None, None, Some(nan)]);
    assert!(bench.columns(&values)[2].iter().all(|z| z.is_nan()));

    let inverses = solver.inverse(&a).unwrap();
    assert_eq!(inverses.failures(), [None, Some(singular), Some(nan)]);
    let error = inverses.all().unwrap_err();
    assert_eq!((error.item(), error.failure()), (Some(1), Some(singular)));
    assert!(error.to_string().starts_with("cannot invert A: in item 1, the matrix is singular"));
}
