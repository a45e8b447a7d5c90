//! Every factorisation of a square matrix gives the same solution, inverse and determinant.

use rock_blas::{Complex64, Field, Matrix};
use rock_solver::Result;

use super::{Bench, Mode};
use crate::host::{Host, Judge, determinant};

in_every_way!(every_factorisation_solves_inverts_and_finds_the_determinant, all_agree);
in_every_way!(a_determinant_out_of_range_has_a_logarithm, logarithm);

/// What the methods that all factorisations have returned.
struct Answers<T: Field, B: Mode> {
    x: Result<B::Device<Matrix<T, B>>>,
    inverse: Result<B::Device<Matrix<T, B>>>,
    determinant: Result<B::Host<T>>,
    logarithm: Result<B::Host<(T, T::Real)>>,
}

macro_rules! answers {
    ($factors:expr, $b:expr) => {{
        let factors = $factors.unwrap();
        Answers {
            x: factors.solve($b),
            inverse: factors.inverse(),
            determinant: factors.determinant(),
            logarithm: factors.log_determinant(),
        }
    }};
}

fn all_agree<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    for n in [0, 1, 2, 7] {
        // Well conditioned, so that the determinant is accurate, and with both signs in turn.
        let positive: Vec<_> = (0..n).map(|i| 1.0 + i as f64 / 7.0).collect();
        let mixed: Vec<_> =
            (0..n).map(|i| positive[i] * if i % 3 == 0 { -1.0 } else { 1.0 }).collect();
        let general = bench.make(|judge| judge.with_diagonal([n, n], &mixed, false));
        let hermitian = bench.make(|judge| judge.with_diagonal([n, n], &mixed, true));
        let definite = bench.make(|judge| judge.with_diagonal([n, n], &positive, true));
        let symmetric = bench.make(|judge| {
            // Near the reversal, whose zero diagonal forces blocks of order 2.
            let half = judge.general(n, n) / 20.0;
            let reversal = Host::from_shape_fn((n, n), |(i, j)| f64::from(i + j + 1 == n).into());
            judge.rounded(&(&half + &half.t() + reversal))
        });
        let sides = bench.make(|judge| judge.general(n, 3));
        let (solver, b, up) = (bench.solver.clone(), &bench.upload(&sides), |a| bench.upload(a));
        let mut shortcuts = answers!(solver.lu(up(&general)), b);
        shortcuts.x = solver.solve(up(&general), b);
        shortcuts.inverse = solver.inverse(up(&general));
        shortcuts.determinant = solver.determinant(up(&general));
        let cases: [(_, _, Answers<T, B>); 8] = [
            ("lu", &general, answers!(solver.lu(up(&general)), b)),
            ("shortcuts", &general, shortcuts),
            ("qr", &general, answers!(solver.qr(up(&general)), b)),
            ("svd", &general, answers!(solver.svd(up(&general)), b)),
            ("cholesky", &definite, answers!(solver.cholesky(up(&definite)), b)),
            ("ldl", &hermitian, answers!(solver.ldl(up(&hermitian)), b)),
            ("ldl_symmetric", &symmetric, answers!(solver.ldl_symmetric(up(&symmetric)), b)),
            ("eigh", &hermitian, answers!(solver.eigh(up(&hermitian)), b)),
        ];
        for (name, a, answers) in cases {
            bench.begin((name, n));
            let (x, inverse) = (bench.answers(answers.x), bench.answers(answers.inverse));
            let values = bench.numbers::<T>(answers.determinant);
            let logarithms = bench.numbers::<(T, T::Real)>(answers.logarithm);
            for i in 0..B::COUNT {
                bench.solves("X", &a[i], &x[i], &sides[i]);
                bench.solves("the inverse", &a[i], &inverse[i], &Host::eye(n));
                let (sign, log) = logarithms[i];
                let found = [values[i].to_c64(), sign.to_c64() * log.to_c64().exp()];
                check_determinants(bench, &a[i], found);
            }
        }
    }
}

fn check_determinants(judge: &Judge, a: &Host, found: [Complex64; 2]) {
    let expected = determinant(a);
    for value in found {
        judge.small("the determinant", (value - expected).norm(), expected.norm());
    }
}

fn logarithm<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let huge = bench.two_to(100);
    let a = bench.make(|_| Host::eye(3) * -huge);
    let lu = bench.solver.lu(bench.upload(&a)).unwrap();
    for value in bench.numbers::<T>(lu.determinant()) {
        assert_eq!(value.to_c64().re, f64::NEG_INFINITY);
    }
    for (sign, log) in bench.numbers::<(T, T::Real)>(lu.log_determinant()) {
        assert_eq!(sign.to_c64(), -Complex64::ONE);
        bench.small("the logarithm", (log.to_c64().re - 3.0 * huge.ln()).abs(), huge.ln());
    }
}
