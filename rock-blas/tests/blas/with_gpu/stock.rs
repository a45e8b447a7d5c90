//! The calls that a stock rocBLAS gets wrong. They run a second time with `ROCK_ASSUME_STOCK=1`.

use ndarray::{Array1, Array2, Array3, Axis, array};
use rock_blas::{
    Blas, Complex32, Complex64, Diagonal, Matrix, Op, Side, Triangle, Vector, bf16, f16,
};
use rock_hip::Device;

fn blas() -> Blas {
    Blas::new(&Device::best().unwrap().stream().unwrap()).unwrap()
}

#[test]
#[ignore = "needs a GPU"]
fn a_norm_that_fits_its_type_is_found() {
    let blas = blas();
    let stream = blas.stream();
    for scale in [1e-310, 1e-200, 1.0, 1e200] {
        let x =
            Vector::upload(stream, &Array1::from_elem(10_000, Complex64::new(3.0, 4.0) * scale));
        assert!((blas.nrm2(x.unwrap()).unwrap() / (500.0 * scale) - 1.0).abs() < 1e-12, "{scale}");
    }
    let batch = Vector::upload(stream, &array![[3e30f32, 4e30], [3e-30, 4e-30], [f32::NAN, 1.0]]);
    let norms = blas.nrm2(batch.unwrap()).unwrap();
    assert!((norms[0] / 5e30 - 1.0).abs() < 1e-6 && (norms[1] / 5e-30 - 1.0).abs() < 1e-6);
    assert!(norms[2].is_nan());
    let halves = Vector::upload(stream, &array![300.0, 400.0].mapv(f16::from_f32)).unwrap();
    assert_eq!(blas.nrm2(halves).unwrap().to_f32(), 500.0);
}

#[test]
#[ignore = "needs a GPU"]
fn products_of_16_bits_are_formed_in_32() {
    let blas = blas();
    let stream = blas.stream();
    let a = Matrix::upload(stream, &Array2::from_elem((3, 5), f16::from_f32(300.0))).unwrap();
    let mut y = Vector::upload(stream, &Array1::from_elem(3, f32::NAN)).unwrap();
    blas.gemv_mixed(2.0, &a, a.row(0).unwrap(), 0.0, &mut y).unwrap();
    assert_eq!(y.download().unwrap(), Array1::from_elem(3, 900_000.0));

    // 255 × 255 − 254 × 256 is 1, and rounding the first product loses it.
    let [mut x, mut y] =
        [255.0, -256.0].map(|it| Vector::upload(stream, &array![bf16::from_f32(it)]).unwrap());
    blas.rot(&mut x, &mut y, bf16::from_f32(255.0), bf16::from_f32(254.0)).unwrap();
    assert_eq!(x.download().unwrap()[0].to_f32(), 1.0);
}

#[test]
#[ignore = "needs a GPU"]
fn a_rotation_overflows_only_if_its_result_does() {
    let blas = blas();
    let (a, b) = (1.8e38f32, 2.4e38);
    let [mut r, mut z, mut c, mut s] =
        [a, b, 0.0, 0.0].map(|it| Vector::upload(blas.stream(), &array![it]).unwrap());
    blas.rotg_into(&mut r, &mut z, &mut c, &mut s).unwrap();
    let on_host = blas.rotg(a, b).unwrap();
    for [r, c, s] in
        [[r, c, s].map(|it| it.download().unwrap()[0]), [on_host.r, on_host.c, on_host.s]]
    {
        assert!(
            [r / 3e38, c / 0.6, s / 0.8].iter().all(|it| (it - 1.0).abs() < 1e-6),
            "{r} {c} {s}"
        );
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_solve_with_an_adjoint_conjugates_the_diagonal() {
    let (blas, mut random) = (blas(), fastrand::Rng::with_seed(1));
    let mut number = || Complex32::new(random.f32() - 0.5, random.f32() - 0.5);
    let (n, sides) = (65, 40);
    let upper = Array2::from_shape_fn((n, n), |(i, j)| match i.cmp(&j) {
        std::cmp::Ordering::Less => number(),
        std::cmp::Ordering::Equal => number() + Complex32::new(4.0, 9.0),
        std::cmp::Ordering::Greater => Complex32::ZERO,
    });
    let adjoint = upper.t().mapv(|it| it.conj());
    let x = Array2::from_shape_simple_fn((n, sides), number);
    // Uploading the transpose stores it by columns.
    let stored = Matrix::upload(blas.stream(), &upper.t().as_standard_layout()).unwrap();
    for (side, x) in [(Side::Left, x.view()), (Side::Right, x.t())] {
        let b = if side == Side::Left { adjoint.dot(&x) } else { x.dot(&adjoint) };
        let b: Array3<_> = ndarray::stack![Axis(0), b, b];
        let mut b = Matrix::upload(blas.stream(), &b).unwrap();
        let (a, one) = (stored.t().adjoint(), Complex32::ONE);
        blas.trsm(side, Triangle::Lower, Diagonal::NonUnit, one, a, &mut b).unwrap();
        assert!((b.download().unwrap() - x).iter().all(|it| it.norm() < 1e-5), "{side:?}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn an_alpha_of_zero_clears_one_right_hand_side_whatever_the_matrix_holds() {
    let blas = blas();
    let a = Matrix::upload(blas.stream(), &Array2::from_elem((40, 40), f32::NAN)).unwrap();
    let mut b = Matrix::upload(blas.stream(), &Array2::from_elem((40, 1), f32::NAN)).unwrap();
    blas.trsm(Side::Left, Triangle::Lower, Diagonal::NonUnit, 0.0, &a, &mut b).unwrap();
    assert_eq!(b.download().unwrap(), Array2::<f32>::zeros((40, 1)));
}

#[test]
#[ignore = "needs a GPU"]
fn a_vector_is_divided_by_a_complex_diagonal_at_either_end_of_the_range() {
    let blas = blas();
    let (stream, lower, stored) = (blas.stream(), Triangle::Lower, Diagonal::NonUnit);
    for scale in [2f32.powi(-100) / 2f32.powi(40), 1.0, 3e38] {
        let (d, zero) = (Complex32::new(scale, scale), Complex32::ZERO);
        let full = Matrix::upload(stream, &array![[d, zero], [-d, d]]).unwrap();
        let band = Matrix::upload(stream, &array![[d, d], [-d, zero]]).unwrap();
        let packed = Vector::upload(stream, &array![d, -d, d]).unwrap();
        let mut x = [(); 3].map(|()| Vector::upload(stream, &array![d, zero]).unwrap());
        blas.trsv(lower, stored, &full, &mut x[0]).unwrap();
        blas.tbsv(lower, Op::None, stored, &band, &mut x[1]).unwrap();
        blas.tpsv(lower, Op::None, stored, &packed, &mut x[2]).unwrap();
        for x in x.iter().map(|x| x.download().unwrap()) {
            assert!(x.iter().all(|it| (it - 1.0).norm() < 1e-6), "{scale}: {x}");
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn real_triangles_whose_inverses_overflow_are_solved() {
    let blas = blas();
    let (stream, lower, stored) = (blas.stream(), Triangle::Lower, Diagonal::NonUnit);
    for (order, scale) in [(2, 2f32.powi(-100) / 2f32.powi(40)), (390, 1.0)] {
        let entry = |(i, j): (usize, usize)| scale * [1.0, -8.0, 0.0][i.wrapping_sub(j).min(2)];
        let a = Array2::from_shape_fn((order, order), entry);
        let sums = a.sum_axis(Axis(1));
        let a = Matrix::upload(stream, &a).unwrap();
        let mut x = Vector::upload(stream, &sums).unwrap();
        blas.trsv(lower, stored, &a, &mut x).unwrap();
        assert_eq!(x.download().unwrap(), Array1::<f32>::ones(order));
        let mut b = Matrix::upload(stream, &ndarray::stack![Axis(1), sums, sums]).unwrap();
        blas.trsm(Side::Left, lower, stored, 1.0, &a, &mut b).unwrap();
        assert_eq!(b.download().unwrap(), Array2::<f32>::ones((order, 2)));
    }
}
