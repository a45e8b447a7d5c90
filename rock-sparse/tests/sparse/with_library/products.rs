use ndarray::{Array1, array};
use rock_array::s;
use rock_sparse::{Coo, ErrorKind, SparseRef};

use super::*;

#[test]
#[ignore = "needs rocSPARSE"]
fn every_format_operation_and_layout_multiplies() {
    fn test<T: Field>() {
        let (sparse, random) = (sparse(), &mut fastrand::Rng::with_seed(1));
        let shapes = [(1, 1), (0, 3), (3, 0), (5, 7), (70, 33), (3, 300), (130, 2)];
        for (shape, share) in
            shapes.into_iter().flat_map(|it| [0.0, 0.2, 1.0].map(|share| (it, share)))
        {
            let a = matrix::<T>(random, shape, share);
            let (csr, coo) = (
                csr::<T>(&sparse, &a),
                Coo::from_triplets(sparse.stream(), shape, triplets::<T>(&a)).unwrap(),
            );
            let forms: [(Dense, [SparseRef<'_, T>; 2]); 3] = [
                (a.clone(), [(&csr).into(), (&coo).into()]),
                (a.t().to_owned(), [csr.t(), coo.t()]),
                (adjoint(&a), [csr.adjoint(), coo.adjoint()]),
            ];
            for (a, form) in forms.iter().flat_map(|(a, both)| both.map(|form| (a, form))) {
                for width in [1, *random.choice(&[0, 2, 9, 40]).unwrap()] {
                    let mut scalar =
                        || if random.u8(..3) == 0 { Complex64::ZERO } else { number::<T>(random) };
                    let (alpha, beta) = (scalar(), scalar());
                    let [x, y] =
                        [a.ncols(), a.nrows()].map(|rows| matrix::<T>(random, (rows, width), 1.0));
                    let wanted = a.dot(&x) * alpha + &y * beta;
                    let y = if beta == Complex64::ZERO { y * f64::NAN } else { y };
                    let mut order = || if random.bool() { [0, 1] } else { [1, 0] };
                    let (x, mut y) =
                        (upload::<T>(&sparse, &x, order()), upload::<T>(&sparse, &y, order()));
                    sparse.gemm(T::from_c64(alpha), form, &x, T::from_c64(beta), &mut y).unwrap();
                    assert_near::<T>(download(&y).view(), &wanted, a.ncols());
                }
            }
        }
    }
    for_types!(test);
}

#[test]
#[ignore = "needs rocSPARSE"]
fn strided_conjugated_and_wide_operands_multiply() {
    let (sparse, i) = (sparse(), Complex64::I);
    let a =
        Csr::from_triplets(sparse.stream(), (2, 2), [(0, 0, i), (0, 1, i * 2.0), (1, 1, i * 3.0)])
            .unwrap();
    let x = Array::upload(sparse.stream(), &array![i, i * 9.0, i * 10.0]).unwrap();
    let mut y = Array::upload(sparse.stream(), &Array1::from_elem(3, i)).unwrap();
    let (backwards, every_other) =
        (x.slice(s![..;-2]).unwrap().conj(), y.view_mut().slice(s![..;2]).unwrap());
    sparse.gemm(Complex64::ONE, &a, backwards, Complex64::ZERO, every_other).unwrap();
    assert_eq!(y.download().unwrap(), array![12.0.into(), i, 3.0.into()]);

    let wide = matrix::<Complex64>(&mut fastrand::Rng::with_seed(2), (2, 4097), 1.0);
    let product = sparse.matmul(&a, &upload::<Complex64>(&sparse, &wide, [0, 1])).unwrap();
    assert_near::<Complex64>(download(&product).view(), &full(&a).dot(&wide), 2);
}

#[test]
#[ignore = "needs rocSPARSE"]
fn wrong_shapes_and_streams_are_errors() {
    let (sparse, other) = (sparse(), sparse());
    let a = Csr::from_triplets(sparse.stream(), (2, 3), [(0, 2, 1.0f32)]).unwrap();
    let zeros = |on: &Sparse, shape: &[usize]| Array::<f32>::zeros(on.stream(), shape).unwrap();
    for shape in [&[][..], &[2], &[4, 3], &[3, 1, 1]] {
        assert_eq!(
            sparse.matmul(&a, &zeros(&sparse, shape)).unwrap_err().kind(),
            ErrorKind::Shape,
            "{shape:?}"
        );
    }
    let error =
        sparse.gemm(1.0, &a, &zeros(&sparse, &[3, 2]), 0.0, &mut zeros(&sparse, &[2])).unwrap_err();
    assert_eq!(error.to_string(), "gemm: A is 2x3, X is [3, 2] and Y is [2]");
    assert_eq!(sparse.matmul(&a, &zeros(&other, &[3])).unwrap_err().kind(), ErrorKind::WrongStream);
    assert_eq!(other.matmul(&a, &zeros(&other, &[3])).unwrap_err().kind(), ErrorKind::WrongStream);
    assert_eq!(sparse.incomplete_lu(&a).unwrap_err().kind(), ErrorKind::Shape);
}

#[test]
#[ignore = "needs rocSPARSE"]
fn a_graph_keeps_the_matrices_and_the_handle_and_makes_no_indices() {
    let sparse = sparse();
    let stream = sparse.stream().clone();
    let a =
        Csr::from_triplets(&stream, (2, 2), [(0, 0, 4.0f32), (1, 0, 2.0), (1, 1, 8.0)]).unwrap();
    let (coo, factors) = (sparse.to_coo(&a).unwrap(), sparse.incomplete_lu(&a).unwrap());
    let mut x = Array::upload(&stream, &array![0.0, 0.0]).unwrap();
    let (graph, [product, back]) = stream
        .capture_with(|| {
            assert_eq!(sparse.transpose(&a).unwrap_err().kind(), ErrorKind::Capturing);
            assert_eq!(sparse.to_csr(&coo).unwrap_err().kind(), ErrorKind::Capturing);
            Ok([sparse.matmul(&coo, &x)?, factors.solve(&sparse.matmul(&a, &x)?)?])
        })
        .unwrap();
    drop((sparse, a, coo, factors));
    for value in [1.0, 2.0] {
        x.fill(value).unwrap();
        graph.replay().unwrap();
        assert_eq!(product.download().unwrap(), array![4.0, 10.0] * value);
        assert_eq!(back.download().unwrap(), array![value, value]);
    }
}
