//! Singular values, eigenvalues and their vectors, and the norms.

use ndarray::s;
use rock_blas::{Complex64, Field, Single};
use rock_solver::Norm;

use super::{Bench, Mode};
use crate::host::{self, Host, Judge, adjoint, column, diagonal, lower_only, product};

in_every_way!(the_svd_multiplies_back_in_all_three_forms, svd);
in_every_way!(eigenvectors_are_orthonormal_and_multiply_back, eigh);
in_every_way!(generalized_eigenvectors_diagonalise_both_matrices, generalized);
in_every_way!(structured_and_extreme_matrices_are_decomposed, awkward);
in_every_way!(norms_and_the_condition_number_match_the_host, norms);

fn is_rising(values: &Host) -> bool {
    values.iter().map(|z| z.re).is_sorted()
}

fn judge_svd(judge: &mut Judge, a: &Host, [u, values, v]: [&Host; 3]) {
    assert!(is_rising(&-values) && values.iter().all(|z| z.re >= 0.0), "{}", judge.case);
    judge.orthonormal("U", u);
    judge.orthonormal("V", v);
    judge.multiply_to("U S Vᴴ", &[u, &diagonal(values, (u.ncols(), v.ncols())), &adjoint(v)], a);
}

fn check_svd<T: Field, B: Mode>(bench: &mut Bench<T, B>, a: &[Host], full: bool) -> Vec<Host> {
    let (given, (m, n)) = (bench.upload(a), a[0].dim());
    let svd = if full { bench.solver.full_svd(given) } else { bench.solver.svd(given) };
    let svd = svd.expect(&bench.case);
    let (u, values, v) =
        (bench.matrices(svd.u()), bench.columns(svd.values()), bench.matrices(svd.v()));
    for i in 0..a.len() {
        let widths = if full { (m, n) } else { (m.min(n), m.min(n)) };
        assert_eq!((u[i].ncols(), v[i].ncols()), widths);
        judge_svd(bench, &a[i], [&u[i], &values[i], &v[i]]);
    }
    values
}

fn svd<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    // Odd and even, nearly square and past 1.6 to 1, where rocSOLVER starts with a QR.
    let shapes =
        [(0, 0), (0, 3), (3, 0), (1, 1), (1, 4), (4, 1), (5, 5), (5, 4), (3, 4), (9, 3), (4, 9)];
    for (m, n) in shapes {
        bench.begin((m, n));
        let a = bench.make(|judge| judge.general(m, n));
        let values = check_svd(bench, &a, false);
        check_svd(bench, &a, true);
        let alone = bench.columns(&bench.all(bench.solver.singular_values(bench.upload(&a))));
        (0..B::COUNT).for_each(|i| bench.close("the values alone", &alone[i], &values[i]));
    }
    bench.begin("blocked");
    let a = bench.make(|judge| judge.general(70, 66));
    check_svd(bench, &a, false);
}

fn check_eigh<T: Field, B: Mode>(bench: &mut Bench<T, B>, a: &[Host]) -> Vec<Host> {
    let given = bench.upload(&a.iter().map(lower_only).collect::<Vec<_>>());
    let (values, v) = bench.solver.eigh(given).expect(&bench.case).into_parts();
    let (values, v) = (bench.columns(&values), bench.matrices(&v));
    for i in 0..a.len() {
        assert!(is_rising(&values[i]), "{}", bench.case);
        bench.orthonormal("V", &v[i]);
        let factors = [&v[i], &diagonal(&values[i], a[i].dim()), &adjoint(&v[i])];
        bench.multiply_to("V Λ Vᴴ", &factors, &a[i]);
    }
    values
}

fn eigh<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    // Divide and conquer starts at 16, and the vectors are formed in blocks past 64.
    for n in [0, 1, 2, 7, 17, 67] {
        bench.begin(n);
        let a = bench.make(|judge| judge.hermitian(n));
        let values = check_eigh(bench, &a);
        if n < 64 {
            let alone = bench.columns(&bench.all(bench.solver.eigh_values(bench.upload(&a))));
            (0..B::COUNT).for_each(|i| bench.close("the values alone", &alone[i], &values[i]));
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn eigh_is_right_where_the_reduction_is_blocked() {
    let mut bench = Bench::<f32, Single>::new();
    let a = bench.make(|judge| judge.hermitian(260));
    check_eigh(&mut bench, &a);
}

fn generalized<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    for n in [0, 1, 6, if B::COUNT == 1 { 66 } else { 17 }] {
        bench.begin(n);
        let (a, b) = (bench.make(|judge| judge.hermitian(n)), bench.make(|j| j.definite(n)));
        let given = [&a, &b].map(|x| bench.upload(&x.iter().map(lower_only).collect::<Vec<_>>()));
        let eigen = bench.solver.generalized_eigh(&given[0], &given[1]).unwrap();
        let (values, v) = (bench.columns(eigen.values()), bench.matrices(eigen.vectors()));
        for i in 0..B::COUNT {
            assert!(is_rising(&values[i]), "{}", bench.case);
            let left = adjoint(&v[i]);
            bench.multiply_to("Vᴴ B V", &[&left, &b[i], &v[i]], &Host::eye(n));
            bench.multiply_to("Vᴴ A V", &[&left, &a[i], &v[i]], &diagonal(&values[i], (n, n)));
        }
        if n < 16 {
            let alone = bench.solver.generalized_eigh_values(&given[0], &given[1]);
            let alone = bench.columns(&bench.all(alone));
            let inverse = bench.answers(eigen.inverse());
            for i in 0..B::COUNT {
                bench.close("the values alone", &alone[i], &values[i]);
                bench.solves("the inverse of A", &a[i], &inverse[i], &Host::eye(n));
            }
        }
    }
}

/// Hermitian matrices on which iterations split early, stall, underflow or overflow.
fn awkward_matrices(judge: &mut Judge) -> Vec<(&'static str, Host)> {
    let banded = |n, value: fn(usize, usize) -> f64| {
        Host::from_shape_fn((n, n), |(i, j)| value(i.min(j), i.abs_diff(j)).into())
    };
    let (huge, tiny) = (judge.two_to(120), judge.two_to(-120));
    // Blocks of order 2 and a last one of order 1 are the most that `bdsqr` can split into.
    let pairs = |at, off| [1.0 + at as f64, f64::from(at % 2 == 0), 0.0][usize::min(off, 2)];
    vec![
        ("zeros", Host::zeros((5, 5))),
        ("the identity", Host::eye(17)),
        ("ones", Host::ones((12, 12))),
        ("more ones", Host::ones((21, 21))),
        ("a pair and one", banded(3, pairs)),
        ("three pairs and one", banded(7, pairs)),
        ("a zero diagonal", banded(18, |_, off| f64::from(off == 1))),
        ("repeated values", judge.with_diagonal([18, 18], &[2.0; 9], true)),
        ("huge", judge.hermitian(4) * huge),
        ("tiny", (judge.hermitian(4) * 64.0).mapv(|z| z.re.round().into()) * tiny),
    ]
}

fn awkward<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    for (name, a) in awkward_matrices(bench) {
        bench.begin(name);
        let a = vec![a; B::COUNT];
        check_svd(bench, &a, false);
        check_eigh(bench, &a);
        let qr = bench.solver.qr(bench.upload(&a)).expect(&bench.case);
        for (q, r) in bench.factor(qr.q()).iter().zip(&bench.factor(qr.r())) {
            bench.orthonormal("Q", q);
            bench.multiply_to("Q R", &[q, r], &a[0]);
        }
    }
}

/// Sparse, graded, nearly singular and clustered matrices, at orders on both sides of 16.
fn families<T: Field>() {
    let (mut bench, mut random) = (Bench::<T, Single>::new(), fastrand::Rng::with_seed(9));
    for round in 0..48 {
        let n = if round % 4 == 3 { random.usize(16..30) } else { random.usize(2..13) };
        let family = round / 4 % 6;
        let spectrum: Vec<_> = (0..n).map(|i| 1.0 + 5.0 * bench.epsilon * i as f64).collect();
        let mut element = |i: usize, j: usize| match family {
            0 | 1 => f64::from(random.usize(..n) == 0),
            2 if i == j => i.abs_diff(n / 2) as f64,
            2 => f64::from(i == j + 1),
            3 => 1.0 / (1 + i + j) as f64,
            _ => f64::from(i.abs_diff(j) < 2) / 2f64.powi(random.i32(0..50)),
        };
        let a = match family {
            5 => bench.with_diagonal([n, n], &spectrum, true),
            _ => bench.rounded(&Host::from_shape_fn((n, n), |(i, j)| element(i, j).into())),
        };
        let hermitian = bench.rounded(&(&a + &adjoint(&a)));
        bench.begin((round, family, n));
        check_svd(&mut bench, &[a], false);
        check_eigh(&mut bench, &[hermitian]);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn seeded_families_of_hard_matrices_are_decomposed() {
    families::<f32>();
    families::<rock_blas::Complex32>();
    families::<f64>();
}

fn greatest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

fn host_norms(a: &Host, values: &[f64]) -> [(Norm, f64); 6] {
    let sizes = a.mapv(Complex64::norm);
    [
        (Norm::One, greatest(sizes.columns().into_iter().map(|line| line.sum()))),
        (Norm::Infinity, greatest(sizes.rows().into_iter().map(|line| line.sum()))),
        (Norm::Frobenius, host::norm(a)),
        (Norm::Max, greatest(sizes.iter().copied())),
        (Norm::Spectral, greatest(values.iter().copied())),
        (Norm::Nuclear, values.iter().sum()),
    ]
}

fn norms<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let (huge, tiny) = (bench.two_to(100), bench.two_to(-100));
    for (m, n, scale) in [(0, 2, 1.0), (1, 1, 1.0), (3, 5, huge), (4, 2, tiny), (300, 2, 1.0)] {
        bench.begin((m, n, scale));
        let values = &[8.0 * scale, 4.0 * scale, 2.0 * scale][..m.min(n)];
        let a = bench.make(|judge| match m {
            ..100 => judge.with_diagonal([m, n], values, false),
            // Orthogonal columns, without a large unitary matrix on the host.
            _ => {
                let signs =
                    Host::from_shape_fn((m, n), |(i, j)| (-1f64).powi((i * j) as i32).into());
                let lengths = diagonal(&column(values), (n, n)) / (m as f64).sqrt();
                judge.rounded(&product(&[&signs, &lengths]))
            }
        });
        let given = bench.upload(&a);
        for which in 0..6 {
            let norm = host_norms(&a[0], values)[which].0;
            for (a, found) in a.iter().zip(bench.reals(bench.solver.norm(&given, norm))) {
                let expected = host_norms(a, values)[which].1;
                bench.small(&format!("{norm:?}"), (found - expected).abs(), expected);
            }
        }
        let expected = 2f64.powi(m.min(n).max(1) as i32 - 1);
        for found in bench.reals(bench.solver.condition_number(&given)) {
            bench.small("the condition number", (found - expected).abs(), expected);
        }
    }

    let mut a = bench.make(|judge| judge.general(40, 3));
    a[0].slice_mut(s![33, 1..]).assign(&column(&[f64::NAN, f64::INFINITY]).column(0));
    for norm in [Norm::One, Norm::Infinity, Norm::Frobenius, Norm::Max] {
        let found = bench.reals(bench.solver.norm(bench.upload(&a), norm));
        assert!(found[0].is_nan() && found[1..].iter().all(|x| x.is_finite()), "{norm:?}");
    }
    let zeros = bench.upload(&vec![Host::zeros((2, 2)); B::COUNT]);
    assert_eq!(bench.reals(bench.solver.condition_number(zeros)), vec![f64::INFINITY; B::COUNT]);
}
