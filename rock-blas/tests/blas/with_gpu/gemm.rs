//! Products by our engine: asked for directly, and from inside our rocBLAS.

use ndarray::{Array2, array};
use rock_blas::{
    Blas, Complex32, Diagonal, Float, GemmBackend, Matrix, Op, Side, Triangle, Vector, bf16, f16,
};

use crate::case::{Case, Number, Role, for_types, stream, sweep};
use crate::reference::Dense;
use rock_harness::child;

pub(super) fn check_gemm<T: Float<Compute: Number> + Number>(case: &mut Case<'_>) {
    let ([m, n, k], alpha, beta) = (case.size, case.scalar(), case.scalar());
    let (a, b) = (case.matrix::<T>(m, k), case.matrix::<T>(k, n));
    let mut c = case.output::<T>(Role::MatrixOut, (m, n), beta.value);
    case.ok(case.blas.gemm(alpha.get(), a.m(), b.m(), beta.get(), c.m_mut()));
    case.check(&c, &|i| &a.was(i) * &b.was(i) * alpha.value + c.was(i) * beta.value);
}

pub(super) fn check_gemm_mixed<T: Number<Compute: Number>>(case: &mut Case<'_>) {
    let ([m, n, k], alpha, beta) = (case.size, case.scalar(), case.scalar());
    let (a, b) = (case.matrix::<T>(m, k), case.matrix::<T>(k, n));
    let mut c = case.output::<T::Compute>(Role::MatrixOut, (m, n), beta.value);
    case.ok(case.blas.gemm_mixed(alpha.get(), a.m(), b.m(), beta.get(), c.m_mut()));
    case.check(&c, &|i| &a.was(i) * &b.was(i) * alpha.value + c.was(i) * beta.value);
}

#[test]
#[ignore = "needs a device"]
fn the_engine_takes_every_form_of_view_and_scalar() {
    sweep::<Complex32>(&[], &|case| {
        case.ok(case.blas.set_gemm_backend(Some(GemmBackend::Engine)));
        check_gemm::<Complex32>(case);
    });
}

#[test]
#[ignore = "needs a device"]
fn matmul_and_gemm_mixed_go_to_the_engine_in_every_type() {
    /// With Tensile, which only a stock rocBLAS has, ours must be asked for.
    fn handle() -> Blas {
        let blas = Blas::new(&stream()).unwrap();
        let is_stock = !rock_blas_sys::LIBRARY.has(c"rock_register_gemm_hook_v1").unwrap();
        blas.set_gemm_backend(is_stock.then_some(GemmBackend::Engine)).unwrap();
        blas
    }
    fn factor<T: Number>(blas: &Blas, rows: usize) -> (Matrix<T>, Dense) {
        let mut random = fastrand::Rng::with_seed(rows as u64);
        let mut any = || T::narrow(rock_blas::Complex64::new(random.f64() - 0.5, random.f64()));
        let host = Array2::from_shape_simple_fn((rows, 35), &mut any);
        (Matrix::upload(blas.stream(), &host).unwrap(), widen(&host))
    }
    fn widen<T: Number>(host: &Array2<T>) -> Dense {
        Dense::new(host.nrows(), host.ncols(), &mut |i, j| host[(i, j)].widen())
    }
    fn check<T: Number>(blas: &Blas, wanted: &Dense, c: &Matrix<T>) {
        let found = widen(&c.download().unwrap());
        wanted.assert_near(&found, T::EPSILON, 16.0 * T::SUM_EPSILON, &T::KIND.to_string());
        assert_eq!(blas.last_gemm_backend(), Some(GemmBackend::Engine));
    }
    fn test<T: Float + Number>() {
        let blas = handle();
        let ((a, host_a), (b, host_b)) = (factor::<T>(&blas, 33), factor::<T>(&blas, 18));
        check(&blas, &(&host_a * &host_b.t()), &blas.matmul(a, b.t()).unwrap());
    }
    fn mixed<T: Number<Compute: Number>>() {
        use rock_blas::Element;
        let blas = handle();
        let ((a, host_a), (b, host_b)) = (factor::<T>(&blas, 33), factor::<T>(&blas, 18));
        let mut c = Matrix::zeros(blas.stream(), 33, 18).unwrap();
        blas.gemm_mixed(T::Compute::ONE, a, b.t(), T::Compute::ZERO, &mut c).unwrap();
        check(&blas, &(&host_a * &host_b.t()), &c);
    }
    for_types!(test and halves);
    for_types!(mixed: f16, bf16, i8);
}

#[test]
#[ignore = "needs a device"]
fn routines_that_ignore_a_size_query_run_once_for_each_replay() {
    let blas = Blas::new(&stream()).unwrap();
    blas.set_gemm_backend(Some(GemmBackend::Rocblas)).unwrap();
    let a = Matrix::<f16>::identity(blas.stream(), 1).unwrap();
    let mut c = Matrix::zeros(blas.stream(), 1, 1).unwrap();
    let two = Vector::upload(blas.stream(), &[2.0]).unwrap();
    let graph = blas
        .stream()
        .capture(|| {
            blas.gemm_mixed(1.0, &a, &a, 1.0, &mut c).unwrap();
            let x = c.view_mut().diagonal();
            blas.tpsv(Triangle::Lower, Op::None, Diagonal::NonUnit, &two, x).unwrap();
            Ok(())
        })
        .unwrap();
    assert_eq!(c.download().unwrap(), array![[0.0]]);
    graph.replay().unwrap();
    assert_eq!(c.download().unwrap(), array![[0.5]]);
}

/// A hook that is registered first stays, so a refusal shows that the handle registered one.
#[test]
#[ignore = "needs a device"]
fn a_handle_puts_the_engine_inside_our_rocblas() {
    rock_core::c_functions! {
        in rock_blas_sys::LIBRARY;
        fn rock_register_gemm_hook_v1(hook: extern "C" fn() -> i32) -> i32;
    }
    extern "C" fn decline() -> i32 {
        0
    }
    let log = child::run(&[("ROCK_LOG", "info".as_ref())], || {
        let blas = Blas::new(&stream()).unwrap();
        // SAFETY: a hook may ignore its argument and decline.
        assert_eq!(unsafe { rock_register_gemm_hook_v1(decline).unwrap() }, 0);
        let ones = Matrix::upload(blas.stream(), Array2::<f32>::ones((70, 70)).t()).unwrap();
        let mut b = Matrix::upload(blas.stream(), Array2::<f32>::ones((2, 70)).t()).unwrap();
        blas.trsm(Side::Left, Triangle::Lower, Diagonal::Unit, 1.0, &ones, &mut b).unwrap();
        let first_row = Array2::from_shape_fn((70, 2), |(i, _)| f32::from(i == 0));
        assert_eq!(b.download().unwrap(), first_row);
    });
    assert!(log.as_ref().is_none_or(|log| log.contains("served by rock")), "{log:?}");
}
