//! Level 3 against the reference. What a routine must not read is NaN.

use rock_blas::{
    Blas, Complex64, Diagonal, Field, Float, GemmBackend, Op, Scalar, Side, Triangle, bf16, f16,
};

use super::level2::{Format, Half};
use crate::case::{ANY, Held, Number, Role, for_types, sweep};
use crate::reference::{Dense, NAN, inside};

/// Past the blocks of 32 and 64, where rocBLAS begins to recurse and to call its GEMM.
const LARGE: &[[usize; 3]] = &[[67, 35, 9]];

#[test]
#[ignore = "needs a device"]
fn gemm_and_gemm_mixed_by_rocblas() {
    fn test<T: Float<Compute: Number> + Number>() {
        sweep::<T>(LARGE, &|case| {
            case.ok(case.blas.set_gemm_backend(Some(GemmBackend::Rocblas)));
            case.terms_are_rounded_to::<T>();
            super::gemm::check_gemm::<T>(case);
            assert_eq!(case.blas.last_gemm_backend(), Some(GemmBackend::Rocblas));
        });
    }
    fn mixed<T: Number<Compute: Number>>() {
        sweep::<T>(LARGE, &|case| {
            case.ok(case.blas.set_gemm_backend(Some(GemmBackend::Rocblas)));
            super::gemm::check_gemm_mixed::<T>(case);
        });
    }
    for_types!(test and halves);
    for_types!(mixed: f16, bf16, i8);
}

#[test]
#[ignore = "needs a device"]
fn geam_dgmm_and_copies() {
    fn test<T: Field + Number>() {
        sweep::<T>(LARGE, &|case| {
            let ([m, n, _], blas, side) = (case.size, case.blas, case.side());
            let (alpha, beta) = (case.scalar(), case.scalar());
            let (a, b) = (case.matrix::<T>(m, n), case.matrix::<T>(m, n));
            let x = case.vector::<T>(if side == Side::Left { m } else { n });
            let [mut sum, mut scaled, mut copy] =
                [(); 3].map(|()| case.output::<T>(Role::MatrixOut, (m, n), Complex64::ZERO));
            case.ok(blas.geam(alpha.get(), a.m(), beta.get(), b.m(), sum.m_mut()));
            case.check(&sum, &|i| a.was(i) * alpha.value + b.was(i) * beta.value);
            case.ok(blas.dgmm(side, a.m(), x.v(), scaled.m_mut()));
            case.check(&scaled, &|i| x.was(i).diagonal_matrix().times_from(side, &a.was(i)));
            case.ok(blas.copy_matrix(a.m(), copy.m_mut()));
            case.check(&copy, &|i| a.was(i));
            let dense = case.ok(blas.to_column_major(b.m()));
            assert_eq!((dense.order(), dense.ld()), (rock_blas::Order::ColumnMajor, m.max(1)));
            assert_eq!(case.ok(dense.download()), case.ok(b.m().download()), "{}", case.story);
        });
    }
    for_types!(test);
}

#[test]
#[ignore = "needs a device"]
fn symm_and_hemm() {
    fn test<T: Field + Number>() {
        for hermitian in [false, true] {
            sweep::<T>(LARGE, &|case| {
                let ([m, n, _], side, t) = (case.size, case.side(), case.triangle());
                let (alpha, beta, b) = (case.scalar(), case.scalar(), case.matrix::<T>(m, n));
                let order = if side == Side::Left { m } else { n };
                let a = Half::<T>::new(case, (Format::Full, t, Diagonal::NonUnit), order);
                let mut c = case.output::<T>(Role::MatrixOut, (m, n), beta.value);
                let routine = if hermitian { Blas::hemm } else { Blas::symm };
                let (p, q) = (alpha.get(), beta.get());
                case.ok(routine(case.blas, side, t, p, a.held.m(), b.m(), q, c.m_mut()));
                case.check(&c, &|i| {
                    a.was(i).symmetric(t, hermitian).times_from(side, &b.was(i)) * alpha.value
                        + c.was(i) * beta.value
                });
            });
        }
    }
    for_types!(test);
}

type Update<T, P, Q> =
    fn(&Blas, Triangle, Scalar<'_, P>, [&Held<T>; 2], Scalar<'_, Q>, &mut Held<T>) -> Done;
type Done = rock_blas::Result<()>;

#[derive(Clone, Copy, PartialEq)]
enum Rank {
    K,
    TwoK,
    Kx,
}

fn check_update<T: Number, P: Number, Q: Number>(op: Op, rank: Rank, routine: Update<T, P, Q>) {
    sweep::<T>(LARGE, &|case| {
        let ([n, _, k], t) = (case.size, case.triangle());
        let (alpha, beta) = (case.scalar::<P>(), case.scalar::<Q>());
        let (a, b) = (case.matrix::<T>(n, k), case.matrix::<T>(n, k));
        let mut c = case.operand::<T>(Role::MatrixOut, n, n, &|i, j, z| match inside(t, i, j) {
            true if beta.value == Complex64::ZERO => NAN,
            true if i == j && op == Op::Adjoint => z.re.into(),
            _ => z,
        });
        case.ok(routine(case.blas, t, alpha.get(), [&a, &b], beta.get(), &mut c));
        case.check(&c, &|i| {
            let second = if rank == Rank::K { &a } else { &b };
            let term = &a.was(i) * &second.was(i).op(op) * alpha.value;
            let update = if rank == Rank::TwoK { term.op(op) + term } else { term };
            let whole = update + c.was(i) * beta.value;
            whole.symmetric(t, op == Op::Adjoint).only(t, &c.was(i))
        });
    });
}

#[test]
#[ignore = "needs a device"]
fn symmetric_updates() {
    fn test<T: Field + Number>() {
        let check = |rank, routine| check_update::<T, T, T>(Op::Transpose, rank, routine);
        check(Rank::K, |o, t, p, [a, _], q, c| o.syrk(t, p, a.m(), q, c.m_mut()));
        check(Rank::TwoK, |o, t, p, [a, b], q, c| o.syr2k(t, p, a.m(), b.m(), q, c.m_mut()));
        check(Rank::Kx, |o, t, p, [a, b], q, c| o.syrkx(t, p, a.m(), b.m(), q, c.m_mut()));
        check(Rank::Kx, |o, t, p, [a, b], q, c| o.gemmt(t, p, a.m(), b.m().t(), q, c.m_mut()));
    }
    for_types!(test);
}

#[test]
#[ignore = "needs a device"]
fn hermitian_updates() {
    fn test<T: Field<Real: Number> + Number>() {
        check_update::<T, T::Real, T::Real>(Op::Adjoint, Rank::K, |o, t, p, [a, _], q, c| {
            o.herk(t, p, a.m(), q, c.m_mut())
        });
        let check = |rank, routine| check_update::<T, T, T::Real>(Op::Adjoint, rank, routine);
        check(Rank::TwoK, |o, t, p, [a, b], q, c| o.her2k(t, p, a.m(), b.m(), q, c.m_mut()));
        check(Rank::Kx, |o, t, p, [a, b], q, c| o.herkx(t, p, a.m(), b.m(), q, c.m_mut()));
    }
    for_types!(test);
}

#[test]
#[ignore = "needs a device"]
fn trmm_and_trsm() {
    fn test<T: Field + Number>() {
        sweep::<T>(&[[67, 35, 0], [5, 131, 0], [131, 5, 0]], &|case| {
            let ([m, n, _], blas, alpha) = (case.size, case.blas, case.scalar());
            let (side, t, d) = (case.side(), case.triangle(), case.diagonal());
            let a =
                Half::<T>::new(case, (Format::Full, t, d), if side == Side::Left { m } else { n });
            let times = |i, b: &Dense| a.was(i).triangular(t, d).times_from(side, b);
            let b = case.matrix::<T>(m, n);
            let mut c = case.output::<T>(Role::MatrixOut, (m, n), Complex64::ZERO);
            case.ok(blas.trmm(side, t, d, alpha.get(), a.held.m(), b.m(), c.m_mut()));
            case.check(&c, &|i| times(i, &b.was(i)) * alpha.value);
            let [mut x, mut y] = [(); 2].map(|()| case.operand::<T>(Role::MatrixOut, m, n, ANY));
            case.ok(blas.trmm_in_place(side, t, d, alpha.get(), a.held.m(), x.m_mut()));
            case.check(&x, &|i| times(i, &x.was(i)) * alpha.value);
            case.ok(blas.trsm(side, t, d, alpha.get(), a.held.m(), y.m_mut()));
            for (i, solution) in y.download(&case.story).iter().enumerate() {
                case.assert_near::<T>(&(y.was(i) * alpha.value), &times(i, solution));
            }
        });
    }
    for_types!(test);
}

/// rocBLAS gives these to the kernels of trsv, which get an alpha in no other way.
#[test]
#[ignore = "needs a device"]
fn trsm_of_one_column() {
    fn test<T: Field + Number>() {
        sweep::<T>(&[[131, 1, 0]], &|case| {
            let (m, alpha) = (case.size[0], case.scalar());
            let (t, d) = (case.triangle(), case.diagonal());
            let a = Half::<T>::new(case, (Format::Full, t, d), m);
            let mut b = case.operand::<T>(Role::MatrixOut, m, 1, ANY);
            case.ok(case.blas.trsm(Side::Left, t, d, alpha.get(), a.held.m(), b.m_mut()));
            for (i, solution) in b.download(&case.story).iter().enumerate() {
                let product = &a.was(i).triangular(t, d) * solution;
                case.assert_near::<T>(&(b.was(i) * alpha.value), &product);
            }
        });
    }
    for_types!(test);
}

#[test]
#[ignore = "needs a device"]
fn trtri() {
    fn test<T: Field + Number>() {
        sweep::<T>(&[[17, 0, 0], [33, 0, 0], [70, 0, 0]], &|case| {
            let (n, t, d) = (case.size[0], case.triangle(), case.diagonal());
            let a = Half::<T>::new(case, (Format::Full, t, d), n);
            let mut c = case.output::<T>(Role::MatrixOut, (n, n), Complex64::ZERO);
            case.ok(case.blas.trtri(t, d, a.held.m(), c.m_mut()));
            let identity = Dense::new(n, n, &mut |i, j| f64::from(i == j).into());
            for (i, inverse) in c.download(&case.story).iter().enumerate() {
                case.assert_near::<T>(&identity, &(&a.was(i).triangular(t, d) * inverse));
            }
        });
    }
    for_types!(test);
}
