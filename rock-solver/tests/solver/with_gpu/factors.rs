//! The factors of LU, Cholesky, LDL and QR have their promised form, and multiply back.
//!
//! Each list of sizes ends past the order at which rocSOLVER turns to its blocked algorithm.

use ndarray::{Axis, s};
use rock_blas::{Complex64, Field};

use super::{Bench, Mode};
use crate::host::{Host, Judge, adjoint, is_lower, lower_only};

in_every_way!(lu_multiplies_back_and_solves, lu);
in_every_way!(cholesky_multiplies_back_and_solves, cholesky);
in_every_way!(ldl_multiplies_back_and_solves, ldl);
in_every_way!(qr_multiplies_back_and_solves, qr);

fn is_unit_lower(l: &Host) -> bool {
    is_lower(l) && l.diag().iter().all(|z| *z == Complex64::ONE)
}

fn lu<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    for (m, n) in [(0, 0), (0, 3), (3, 0), (1, 1), (5, 5), (9, 4), (4, 9), (70, 70)] {
        bench.begin((m, n));
        let a = bench.make(|judge| judge.general(m, n));
        let lu = bench.solver.lu(bench.upload(&a)).unwrap();
        let (l, u) = (bench.factor(lu.l()), bench.factor(lu.u()));
        let p = bench.numbers::<Vec<usize>>(lu.permutation());
        for i in 0..B::COUNT {
            assert!(is_unit_lower(&l[i]) && is_lower(&adjoint(&u[i])), "{}", bench.case);
            assert_eq!(l[i].dim(), (m, m.min(n)));
            bench.multiply_to("L U", &[&l[i], &u[i]], &a[i].select(Axis(0), &p[i]));
        }
        if m == n {
            let b = bench.make(|judge| judge.general(n, 2));
            let x = bench.answers(lu.solve(bench.upload(&b)));
            (0..B::COUNT).for_each(|i| bench.solves("X", &a[i], &x[i], &b[i]));
        }
    }
}

fn cholesky<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let blocked = match size_of::<T>() {
        4 => 183,
        8 => 130,
        _ => 93,
    };
    for n in [0, 1, 6, blocked] {
        bench.begin(n);
        let (a, b) = (bench.make(|judge| judge.definite(n)), bench.make(|j| j.general(n, 2)));
        let given: Vec<_> = a.iter().map(lower_only).collect();
        let cholesky = bench.solver.cholesky(bench.upload(&given)).unwrap();
        let (l, x) = (bench.factor(cholesky.l()), bench.answers(cholesky.solve(bench.upload(&b))));
        for i in 0..B::COUNT {
            assert!(is_lower(&l[i]) && l[i].diag().iter().all(|z| z.re > 0.0 && z.im == 0.0));
            bench.multiply_to("L Lᴴ", &[&l[i], &adjoint(&l[i])], &a[i]);
            bench.solves("X", &a[i], &x[i], &b[i]);
        }
    }
}

fn ldl<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let mut blocks_of_two = 0;
    // The kernel's loops wrap round past 32 rows, and its blocks hold several waves past 16.
    for (n, hermitian) in [0, 1, 2, 3, 9, 70].into_iter().flat_map(|n| [(n, true), (n, false)]) {
        bench.begin((n, hermitian));
        let mirror = |a: &Host| if hermitian { adjoint(a) } else { a.t().to_owned() };
        let a = bench.make(|judge: &mut Judge| {
            let half = judge.general(n, n);
            judge.rounded(&(&half + &mirror(&half)))
        });
        let b = bench.make(|judge| judge.general(n, 2));
        let given = bench.upload(&a.iter().map(lower_only).collect::<Vec<_>>());
        let ldl =
            if hermitian { bench.solver.ldl(given) } else { bench.solver.ldl_symmetric(given) };
        let ldl = ldl.unwrap();
        let (l, d) = (bench.factor(ldl.l()), bench.factor(ldl.d()));
        let p = bench.numbers::<Vec<usize>>(ldl.permutation());
        let x = bench.answers(ldl.solve(bench.upload(&b)));
        for i in 0..B::COUNT {
            assert!(is_unit_lower(&l[i]) && d[i] == mirror(&d[i]), "{}", bench.case);
            let filled = d[i].indexed_iter().filter(|((r, c), z)| r > c && **z != Complex64::ZERO);
            let blocks: Vec<_> = filled.map(|(at, _)| at).collect();
            assert!(blocks.iter().all(|(r, c)| *r == c + 1));
            assert!(blocks.windows(2).all(|pair| pair[1].0 > pair[0].0 + 1));
            blocks_of_two += blocks.len();
            let permuted = a[i].select(Axis(0), &p[i]).select(Axis(1), &p[i]);
            bench.multiply_to("L D L'", &[&l[i], &d[i], &mirror(&l[i])], &permuted);
            bench.solves("X", &a[i], &x[i], &b[i]);
        }
    }
    assert!(blocks_of_two > 10);
}

fn qr<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    for (m, n) in [(0, 0), (0, 3), (3, 0), (1, 1), (5, 5), (9, 4), (4, 9), (133, 130)] {
        bench.begin((m, n));
        let (a, b) = (bench.make(|judge| judge.general(m, n)), bench.make(|j| j.general(m, 2)));
        let qr = bench.solver.qr(bench.upload(&a)).unwrap();
        let (full, r) = (bench.factor(qr.full_q()), bench.factor(qr.r()));
        let thin = (m < 100).then(|| bench.factor(qr.q()));
        let x = bench.answers(qr.solve(bench.upload(&b)));
        for i in 0..B::COUNT {
            assert!(is_lower(&adjoint(&r[i])), "{}", bench.case);
            assert_eq!(full[i].dim(), (m, m));
            bench.orthonormal("Q", &full[i]);
            let q = full[i].slice(s![.., ..m.min(n)]).to_owned();
            bench.multiply_to("Q R", &[&q, &r[i]], &a[i]);
            thin.iter().for_each(|thin| bench.close("the thin Q", &thin[i], &q));
            bench.minimises("X", &a[i], &x[i], &b[i]);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn ldl_factors_a_matrix_with_more_rows_than_a_block_has_threads() {
    let mut bench = Bench::<f64, rock_blas::Single>::new();
    let (a, b) = (bench.make(|judge| judge.hermitian(270)), bench.make(|j| j.general(270, 1)));
    let x = bench.answers(bench.solver.ldl(bench.upload(&a)).unwrap().solve(bench.upload(&b)));
    bench.solves("X", &a[0], &x[0], &b[0]);
}
