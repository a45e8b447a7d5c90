//! Least squares and the pseudo-inverse, for every shape and rank.

use rock_blas::{Batched, Field};

use super::{Bench, Mode};
use crate::host::{Host, Judge, adjoint, column, product};

in_every_way!(least_squares_finds_the_shortest_minimiser_at_any_rank, any_rank);
in_every_way!(qr_is_accurate_for_columns_of_very_different_sizes, graded_columns);
in_every_way!(the_cutoff_decides_the_rank, cutoff);

/// The four conditions that define the pseudo-inverse.
fn penrose(judge: &Judge, a: &Host, inverse: &Host) {
    let (left, right) = (product(&[inverse, a]), product(&[a, inverse]));
    judge.close("A A⁺ A", &product(&[a, &left]), a);
    judge.close("A⁺ A A⁺", &product(&[&left, inverse]), inverse);
    judge.close("A⁺ A", &adjoint(&left), &left);
    judge.close("A A⁺", &adjoint(&right), &right);
}

fn any_rank<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let cases =
        [(0, 2, 0), (2, 0, 0), (1, 1, 1), (3, 3, 0), (8, 3, 3), (3, 8, 3), (9, 5, 2), (4, 7, 3)];
    for (m, n, rank) in cases {
        bench.begin((m, n, rank));
        let a = bench.make(|judge| judge.with_diagonal([m, n], &[3.0, 2.0, 1.5][..rank], false));
        let b = bench.make(|judge| judge.general(m, 2));
        let (solver, given, sides) = (&bench.solver, &bench.upload(&a), &bench.upload(&b));
        assert_eq!(
            bench.numbers::<usize>(solver.rank(given)),
            vec![rank; B::COUNT],
            "{}",
            bench.case
        );
        let inverse = bench.answers(solver.pseudo_inverse(given));
        let mut solutions = vec![
            bench.answers(solver.least_squares(given, sides)),
            bench.answers(solver.full_svd(given).unwrap().solve(sides)),
        ];
        if rank == m.min(n) {
            solutions.push(bench.answers(solver.qr(given).unwrap().solve(sides)));
        }
        for i in 0..B::COUNT {
            penrose(bench, &a[i], &inverse[i]);
            for x in &solutions {
                bench.minimises("X", &a[i], &x[i], &b[i]);
                bench.close("the shortest X", &x[i], &product(&[&inverse[i], &b[i]]));
            }
        }
    }
}

fn graded_columns<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let sizes = column(&[bench.two_to(40), bench.two_to(-40), 1.0]);
    let (plain, b) = (bench.make(|judge| judge.general(6, 3)), bench.make(|j| j.general(6, 1)));
    let graded: Vec<_> = plain.iter().map(|a| a * &sizes.t()).collect();
    let x = bench.answers(bench.solver.qr(bench.upload(&graded)).unwrap().solve(bench.upload(&b)));
    (0..B::COUNT).for_each(|i| bench.minimises("X", &plain[i], &(&x[i] * &sizes), &b[i]));
}

fn cutoff<T: Field, B: Mode>(bench: &mut Bench<T, B>) {
    let with = |values: [f64; 4]| {
        Host::from_diag(&values.into_iter().map(Into::into).collect::<ndarray::Array1<_>>())
    };
    let a = bench.upload(&vec![with([4.0, 0.5, 2f64.powi(-60), 0.0]); B::COUNT]);
    let mut svd = bench.solver.svd(a).unwrap();
    assert_eq!(bench.numbers::<usize>(svd.rank())[0], 2);
    for (fraction, rank) in [(0.0, 3), (-1.0, 3), (f64::NAN, 3), (f64::INFINITY, 0), (0.125, 1)] {
        svd = svd.with_cutoff(fraction);
        assert_eq!(bench.numbers::<usize>(svd.rank())[0], rank, "{fraction}");
    }
    bench.close("A⁺", &bench.answers(svd.pseudo_inverse())[0], &with([0.25, 0.0, 0.0, 0.0]));
}

#[test]
#[ignore = "needs a GPU"]
fn a_batch_of_a_few_long_matrices_is_solved_item_by_item() {
    let mut bench = Bench::<rock_blas::Complex32, Batched>::new();
    let (a, b) = (bench.make(|judge| judge.general(2100, 3)), bench.make(|j| j.general(2100, 1)));
    let x = bench.answers(bench.solver.qr(bench.upload(&a)).unwrap().solve(bench.upload(&b)));
    (0..a.len()).for_each(|i| bench.minimises("X", &a[i], &x[i], &b[i]));
}

#[test]
#[ignore = "needs a GPU"]
fn a_graph_replayed_from_another_thread_shares_the_factors_of_qr() {
    let mut bench = Bench::<rock_blas::Complex32, rock_blas::Single>::new();
    let (a, b) = (bench.make(|judge| judge.general(8, 6)), bench.make(|j| j.general(8, 1)));
    let (qr, sides) = (bench.solver.qr(bench.upload(&a)).unwrap(), bench.upload(&b));
    let stream = bench.solver.stream().clone();
    let (graph, replayed) = stream.capture_with(|| qr.solve(&sides)).unwrap();

    let replays = std::thread::spawn(move || {
        for _ in 0..50 {
            graph.replay().unwrap();
            std::thread::sleep(std::time::Duration::from_micros(100));
        }
    });
    let mut solutions: Vec<_> = (0..50).map(|_| qr.solve(&sides).unwrap()).collect();
    replays.join().unwrap();
    solutions.push(replayed);
    solutions.iter().for_each(|x| bench.minimises("X", &a[0], &bench.matrices(x)[0], &b[0]));
}
