use std::process::Command;

use ndarray::array;
use rock_sparse::{Diagonal, ErrorKind, Failure, Triangle};

use super::*;

/// Hermitian, with a diagonal of 2 that outweighs the rest of its row.
fn dominant<T: Field>(random: &mut fastrand::Rng, order: usize, share: f64) -> Dense {
    let a = matrix::<T>(random, (order, order), share) / order as f64;
    let mut a = (&a + &adjoint(&a)).mapv(|it| T::from_c64(it).to_c64());
    a.diag_mut().fill(2.0.into());
    a
}

#[test]
#[ignore = "needs rocSPARSE"]
fn each_triangle_is_solved_for_any_number_of_columns() {
    fn test<T: Field>() {
        let (sparse, random) = (sparse(), &mut fastrand::Rng::with_seed(4));
        for (order, width) in [(0, 1), (1, 1), (1, 3), (7, 0), (7, 65), (90, 1), (40, 2), (3, 130)]
        {
            let a = dominant::<T>(random, order, 0.4);
            for triangle in [Triangle::Lower, Triangle::Upper] {
                for diagonal in [Diagonal::NonUnit, Diagonal::Unit] {
                    let part = Dense::from_shape_fn(a.dim(), |(row, column)| match row == column {
                        true if diagonal == Diagonal::Unit => Complex64::ONE,
                        false if (column < row) != (triangle == Triangle::Lower) => Complex64::ZERO,
                        _ => a[[row, column]],
                    });
                    let solver =
                        sparse.triangular(&csr::<T>(&sparse, &a), triangle, diagonal).unwrap();
                    let b = matrix::<T>(random, (order, width), 1.0);
                    let x = solver.solve(&upload::<T>(&sparse, &b, [0, 1])).unwrap();
                    assert_near::<T>(part.dot(&download(&x)).view(), &b, 4);
                }
            }
        }
    }
    for_types!(test);
}

#[test]
#[ignore = "needs rocSPARSE"]
fn incomplete_factors_equal_the_matrix_on_its_pattern() {
    fn test<T: Field>() {
        let (sparse, random) = (sparse(), &mut fastrand::Rng::with_seed(5));
        for (order, share) in [(0, 0.0), (1, 1.0), (20, 0.0), (50, 0.1), (70, 1.0)] {
            let a = dominant::<T>(random, order, share);
            let general = &a + &(matrix::<T>(random, a.dim(), share) / order as f64);
            let general = general.mapv(|it| T::from_c64(it).to_c64());
            let cholesky = sparse.incomplete_cholesky(&csr::<T>(&sparse, &a)).unwrap();
            assert_eq!(full(cholesky.u().matrix()), adjoint(&full(cholesky.l().matrix())));
            let lu = sparse.incomplete_lu(&csr::<T>(&sparse, &general)).unwrap();
            for (a, factors) in [(a, cholesky), (general, lu)] {
                let product = full(factors.l().matrix()).dot(&full(factors.u().matrix()));
                let pattern = a.mapv(|it| f64::from(it != Complex64::ZERO));
                assert_near::<T>((&product * &pattern.mapv(Complex64::from)).view(), &a, 4);
                let b = matrix::<T>(random, (order, 1), 1.0);
                let x = factors.solve(&upload::<T>(&sparse, &b, [0, 1])).unwrap();
                assert_near::<T>(product.dot(&download(&x)).view(), &b, 4);
            }
        }
    }
    for_types!(test);
    again_as_stock();
}

#[test]
#[ignore = "needs rocSPARSE"]
fn a_matrix_without_factors_is_an_error_that_names_the_row() {
    fn test<T: Field>() {
        let sparse = sparse();
        let of = |a: Array2<f64>| csr::<T>(&sparse, &a.mapv(Complex64::from));
        let failed = ErrorKind::Failed;
        let (singular, indefinite) =
            (Failure::Singular { index: 1 }, Failure::NotPositiveDefinite { index: 1 });
        let absent = of(array![[1.0, 1.0], [1.0, 0.0]]);
        assert_eq!(
            sparse.triangular(&absent, Triangle::Lower, Diagonal::NonUnit).unwrap_err().kind(),
            failed(singular)
        );
        assert!(sparse.triangular(&absent, Triangle::Lower, Diagonal::Unit).is_ok());
        for a in [absent, of(array![[1.0, 1.0], [1.0, 1.0]])] {
            assert_eq!(sparse.incomplete_lu(&a).unwrap_err().kind(), failed(singular));
            assert_eq!(sparse.incomplete_cholesky(&a).unwrap_err().kind(), failed(indefinite));
        }
        assert_eq!(
            sparse.incomplete_cholesky(&of(array![[1.0, 3.0], [3.0, 1.0]])).unwrap_err().kind(),
            failed(indefinite)
        );
        let nan = sparse.incomplete_lu(&of(array![[1.0, f64::NAN], [0.0, 1.0]])).unwrap_err();
        assert_eq!(nan.kind(), failed(Failure::NotFinite { row: 0, col: 1 }));
    }
    for_types!(test);
    again_as_stock();
}

#[test]
#[ignore = "needs rocSPARSE"]
fn the_example_solves_poissons_equation_to_the_error_of_its_grid() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["run", "-q", "-p", "rock-sparse", "--example", "poisson"])
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    let [said, _] = rock_harness::output_of(&mut cargo);
    let words: Vec<&str> = said.split_whitespace().collect();
    let (steps, error): (u32, f64) = (words[0].parse().unwrap(), words[6].parse().unwrap());
    // The stencil's error is about π² h² / 12 times half of the solution's peak of 1/4.
    assert!(steps < 40 && (5e-5..2e-4).contains(&error), "{said}");
}
