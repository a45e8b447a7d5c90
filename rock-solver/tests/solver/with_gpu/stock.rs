//! The matrices that a stock rocSOLVER gets wrong. They run a second time with `ROCK_ASSUME_STOCK=1`.

use rock_blas::{Batched, Complex32, Field, Single};

use super::{Bench, Mode};
use crate::host::{Host, adjoint, diagonal};

#[test]
#[ignore = "needs a GPU"]
fn systems_of_several_blocks_with_many_right_hand_sides() {
    systems(&mut Bench::<Complex32, Batched>::new());
    systems(&mut Bench::<f64, Single>::new());
}

fn systems<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let (a, b) = (bench.make(|it| it.definite(65)), bench.make(|it| it.general(65, 40)));
    let (general, hermitian) =
        (bench.make(|it| it.general(65, 65)), bench.make(|it| it.hermitian(65)));
    let cholesky = bench.solver.cholesky(bench.upload(&a)).unwrap();
    let (l, x) = (bench.factor(cholesky.l()), bench.answers(cholesky.solve(bench.upload(&b))));
    let y = bench.answers(bench.solver.solve(bench.upload(&general), bench.upload(&b)));
    let pair = bench.solver.generalized_eigh(bench.upload(&hermitian), bench.upload(&a)).unwrap();
    let (v, values) = (bench.matrices(pair.vectors()), bench.columns(pair.values()));
    for i in 0..B::COUNT {
        bench.multiply_to("L Lᴴ", &[&l[i], &adjoint(&l[i])], &a[i]);
        bench.solves("by Cholesky", &a[i], &x[i], &b[i]);
        bench.solves("by LU", &general[i], &y[i], &b[i]);
        let values = diagonal(&values[i], (65, 65));
        bench.multiply_to("Vᴴ A V", &[&adjoint(&v[i]), &hermitian[i], &v[i]], &values);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn lu_of_tall_and_wide_matrices_of_several_panels() {
    let mut bench = Bench::<Complex32, Batched>::new();
    for (rows, cols) in [(70, 37), (37, 70), (1, 20), (20, 1)] {
        let a = bench.make(|it| it.general(rows, cols));
        let lu = bench.solver.lu(bench.upload(&a)).unwrap();
        let (l, u) = (bench.factor(lu.l()), bench.factor(lu.u()));
        for (i, order) in lu.permutation().unwrap().into_iter().enumerate() {
            let permuted = a[i].select(ndarray::Axis(0), &order.unwrap());
            bench.multiply_to("L U", &[&l[i], &u[i]], &permuted);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn matrices_of_ones_have_orthonormal_factors() {
    ones(&mut Bench::<f32, Batched>::new(), 12);
    ones(&mut Bench::<Complex32, Single>::new(), 30);
    ones(&mut Bench::<f64, Single>::new(), 21);
}

fn ones<T: Field, B: Mode>(bench: &mut Bench<T, B>, n: usize) {
    let a = bench.make(|_| Host::ones((n, n)));
    let qr = bench.solver.qr(bench.upload(&a)).unwrap();
    let svd = bench.solver.svd(bench.upload(&a)).unwrap();
    let eigen = bench.solver.eigh(bench.upload(&a)).unwrap();
    let [q, r] = [qr.q(), qr.r()].map(|it| bench.factor(it).remove(0));
    let [u, v, w] = [svd.u(), svd.v(), eigen.vectors()].map(|it| bench.matrices(it).remove(0));
    let [s, values] =
        [svd.values(), eigen.values()].map(|it| diagonal(&bench.columns(it)[0], (n, n)));
    for (name, basis) in [("Q", &q), ("U", &u), ("V", &v), ("the eigenvectors", &w)] {
        bench.orthonormal(name, basis);
    }
    bench.multiply_to("Q R", &[&q, &r], &a[0]);
    bench.multiply_to("U S Vᴴ", &[&u, &s, &adjoint(&v)], &a[0]);
    bench.multiply_to("V Λ Vᴴ", &[&w, &values, &adjoint(&w)], &a[0]);
}
