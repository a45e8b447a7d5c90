//! Level 1 against the reference.

use rock_blas::{Batch, Blas, Complex64, Field, Float, Real, Vector};

use crate::case::{Case, Number, Role, for_types, stream, sweep};
use crate::reference::{Dense, NAN};

/// Past one workgroup, and past what a reduction does in one.
const LARGE: &[[usize; 3]] = &[[1031, 0, 0], [5000, 0, 0]];

/// Compares results on the host, and those that `into` leaves on the device, with `wanted`.
#[track_caller]
fn check_results<R: Number>(
    case: &Case<'_>,
    on_host: rock_blas::Result<Vec<R>>,
    into: &dyn Fn(&mut Vector<R>) -> rock_blas::Result<()>,
    wanted: &dyn Fn(usize) -> Dense,
) {
    let on_host = case.ok(on_host);
    let mut results = case.ok(Vector::upload(case.blas.stream(), &vec![R::ONE; on_host.len()]));
    case.ok(into(&mut results));
    for (item, found) in on_host.into_iter().zip(case.ok(results.download())).enumerate() {
        for found in [found.0, found.1] {
            case.assert_near::<R>(&wanted(item), &Dense::number(found.widen(), 0.0));
        }
    }
}

#[test]
#[ignore = "needs a device"]
fn scal_and_axpy() {
    fn test<T: Float<Compute: Number> + Number>() {
        sweep::<T>(LARGE, &|case| {
            case.terms_are_rounded_to::<T>();
            let (n, alpha) = (case.size[0], case.scalar::<T::Compute>());
            let (x, mut y) = (case.vector::<T>(n), case.vector_out::<T>(n));
            case.ok(case.blas.axpy(alpha.get(), x.v(), y.v_mut()));
            case.check(&y, &|i| x.was(i) * alpha.value + y.was(i));
            let mut z = case.vector_out::<T>(n);
            case.ok(case.blas.scal(alpha.get(), z.v_mut()));
            case.check(&z, &|i| z.was(i) * alpha.value);
        });
    }
    for_types!(test and halves);
}

#[test]
#[ignore = "needs a device"]
fn copy_swap_and_scal_real() {
    fn test<T: Field<Real: Number> + Number>() {
        sweep::<T>(LARGE, &|case| {
            let (n, alpha) = (case.size[0], case.scalar::<T::Real>());
            let x = case.vector::<T>(n);
            let [mut copy, mut y, mut z, mut w] = [(); 4].map(|()| case.vector_out::<T>(n));
            case.ok(case.blas.copy(x.v(), copy.v_mut()));
            case.check(&copy, &|i| x.was(i));
            case.ok(case.blas.swap(y.v_mut(), z.v_mut()));
            case.check(&y, &|i| z.was(i));
            case.check(&z, &|i| y.was(i));
            case.ok(case.blas.scal_real(alpha.get(), w.v_mut()));
            case.check(&w, &|i| w.was(i) * alpha.value);
        });
    }
    for_types!(test);
}

#[test]
#[ignore = "needs a device"]
fn dot_dotc_and_nrm2() {
    fn test<T: Float<Magnitude: Number> + Number>() {
        sweep::<T>(LARGE, &|case| {
            let (n, blas) = (case.size[0], case.blas);
            let (x, y) = (case.vector::<T>(n), case.vector::<T>(n));
            let sums = case.ok(blas.dot(x.v(), y.v()));
            assert_eq!(sums.len(), x.v().batch().with(y.v().batch()).count());
            let wanted = |i| &x.was(i).t() * &y.was(i);
            check_results(case, Ok(sums), &|r| blas.dot_into(x.v(), y.v(), r), &wanted);
            let wanted = |i| &x.was(i).t().conj_if(true) * &y.was(i);
            check_results(
                case,
                blas.dotc(x.v(), y.v()),
                &|r| blas.dotc_into(x.v(), y.v(), r),
                &wanted,
            );
            check_results(case, blas.nrm2(x.v()), &|r| blas.nrm2_into(x.v(), r), &|i| {
                let norm = x.was(i).values().iter().map(|z| z.norm_sqr()).sum::<f64>().sqrt();
                Dense::number(norm.into(), norm)
            });
        });
    }
    for_types!(test and halves);
}

#[test]
#[ignore = "needs a device"]
fn asum_and_the_first_largest_and_smallest() {
    fn test<T: Field<Real: Number> + Number>() {
        sweep::<T>(LARGE, &|case| {
            let (n, blas) = (case.size[0], case.blas);
            // Few distinct values, so that there are ties.
            let coarse = |_, _, z: Complex64| Complex64::new((z.re * 2.0).round(), z.im.round());
            let x = case.operand::<T>(Role::Vector, n, 1, &coarse);
            let sizes = |i| x.was(i).values().iter().map(|z| z.l1_norm()).collect::<Vec<_>>();
            check_results(case, blas.asum(x.v()), &|r| blas.asum_into(x.v(), r), &|i| {
                Dense::number(sizes(i).iter().sum::<f64>().into(), 0.0)
            });
            let count = x.v().batch().count();
            let first = |pick: fn(f64, f64) -> f64| -> Vec<_> {
                let find = |all: Vec<f64>| {
                    let extreme = all.iter().copied().reduce(pick);
                    all.iter().position(|&size| Some(size) == extreme)
                };
                (0..count).map(sizes).map(find).collect()
            };
            let mut indices = case.ok(Vector::upload(blas.stream(), &vec![-1; count]));
            let from_zero = |indices: &Vector<i32>| -> Vec<_> {
                indices.download().unwrap().iter().map(|&i| (i as usize).checked_sub(1)).collect()
            };
            assert_eq!(case.ok(blas.iamax(x.v())), first(f64::max), "{}", case.story);
            case.ok(blas.iamax_into(x.v(), &mut indices));
            assert_eq!(from_zero(&indices), first(f64::max), "{}", case.story);
            assert_eq!(case.ok(blas.iamin(x.v())), first(f64::min), "{}", case.story);
            case.ok(blas.iamin_into(x.v(), &mut indices));
            assert_eq!(from_zero(&indices), first(f64::min), "{}", case.story);
        });
    }
    for_types!(test);
}

#[test]
#[ignore = "needs a device"]
fn a_nan_reaches_every_sum() {
    fn test<T: Field<Real: Number> + Number>() {
        let blas = Blas::new(&stream()).unwrap();
        let x = Vector::upload(blas.stream(), &[T::ONE, T::narrow(NAN), T::ONE]).unwrap();
        assert!(blas.dot(&x, &x).unwrap().widen().is_nan());
        assert!(blas.nrm2(&x).unwrap().widen().is_nan() && blas.asum(&x).unwrap().widen().is_nan());
        assert!(blas.iamax(&x).unwrap().is_some_and(|index| index < 3));
    }
    for_types!(test);
}

#[test]
#[ignore = "needs a device"]
fn rot_and_rot_real() {
    fn test<T: Float<Magnitude: Number> + Number>() {
        sweep::<T>(&LARGE[..1], &|case| {
            case.terms_are_rounded_to::<T>();
            let (n, c, s) = (case.size[0], case.scalar::<T::Magnitude>(), case.scalar::<T>());
            let (mut x, mut y) = (case.vector_out::<T>(n), case.vector_out::<T>(n));
            case.ok(case.blas.rot(x.v_mut(), y.v_mut(), c.get(), s.get()));
            case.check(&x, &|i| x.was(i) * c.value + y.was(i) * s.value);
            case.check(&y, &|i| y.was(i) * c.value + x.was(i) * -s.value.conj());
        });
    }
    fn real<T: Field<Real: Number> + Number>() {
        sweep::<T>(&LARGE[..1], &|case| {
            let (n, c, s) = (case.size[0], case.scalar::<T::Real>(), case.scalar::<T::Real>());
            let (mut x, mut y) = (case.vector_out::<T>(n), case.vector_out::<T>(n));
            case.ok(case.blas.rot_real(x.v_mut(), y.v_mut(), c.get(), s.get()));
            case.check(&x, &|i| x.was(i) * c.value + y.was(i) * s.value);
            case.check(&y, &|i| y.was(i) * c.value + x.was(i) * -s.value);
        });
    }
    for_types!(test and halves);
    for_types!(real);
}

#[test]
#[ignore = "needs a device"]
fn rotg_makes_a_rotation_that_zeroes_the_second() {
    fn test<T: Field<Real: Number> + Number>() {
        sweep::<T>(&[], &|case| {
            let [mut a, mut b, mut s] = [(); 3].map(|()| case.vector_out::<T>(1));
            let mut c = case.vector_out::<T::Real>(1);
            case.ok(case.blas.rotg_into(a.v_mut(), b.v_mut(), c.v_mut(), s.v_mut()));
            let found = [a.download(""), c.download(""), s.download("")];
            for item in 0..case.count {
                let (a, b) = (a.was(item).at(0, 0), b.was(item).at(0, 0));
                let host = case.ok(case.blas.rotg(T::narrow(a), T::narrow(b)));
                let on_host = [host.r.widen(), host.c.widen(), host.s.widen()];
                for [r, c, s] in [on_host, found.each_ref().map(|all| all[item].at(0, 0))] {
                    let zeros =
                        [c * a + s * b - r, c * b - s.conj() * a, c * c + s.norm_sqr() - 1.0];
                    for zero in zeros {
                        let wanted = Dense::number(Complex64::ZERO, 1.0);
                        case.assert_near::<T>(&wanted, &Dense::number(zero, 0.0));
                    }
                }
            }
        });
    }
    for_types!(test);
}

/// The rows of the matrix that BLAS's five parameters stand for.
fn modified(param: &[Complex64]) -> [[Complex64; 2]; 2] {
    let (one, &[flag, h11, h21, h12, h22]) = (Complex64::ONE, param) else { panic!("{param:?}") };
    match flag.re as i32 {
        -1 => [[h11, h12], [h21, h22]],
        0 => [[one, h12], [h21, one]],
        1 => [[h11, one], [-one, h22]],
        _ => [[one, Complex64::ZERO], [Complex64::ZERO, one]],
    }
}

#[test]
#[ignore = "needs a device"]
fn rotm_applies_what_rotmg_makes() {
    fn test<T: Real + Number>() {
        sweep::<T>(&LARGE[..1], &|case| {
            let positive = |_, _, z: Complex64| (z.re.abs() + 0.5).into();
            let [mut d1, mut d2, mut x1] =
                [(); 3].map(|()| case.operand::<T>(Role::VectorOut, 1, 1, &positive));
            let y1 = case.vector::<T>(1);
            let mut param = case.operand::<T>(Role::DenseOut, 5, 1, crate::case::ANY);
            let blas = case.blas;
            case.ok(blas.rotmg_into(d1.v_mut(), d2.v_mut(), x1.v_mut(), y1.v(), param.v_mut()));
            let (params, found) = (param.download(""), [&d1, &d2, &x1].map(|v| v.download("")));
            for item in 0..case.count {
                let [d1, d2, x, y] = [&d1, &d2, &x1, &y1].map(|v| v.was(item).at(0, 0));
                let [a, b, c, d] = [d1, d2, x, y].map(T::narrow);
                let host = case.ok(blas.rotmg(a, b, c, d));
                let on_host = ([host.d1, host.d2, host.x1].map(T::widen), host.param.map(T::widen));
                let on_device = found.each_ref().map(|all| all[item].at(0, 0));
                for ([new_d1, _, r], h) in [
                    (on_host.0, modified(&on_host.1)),
                    (on_device, modified(params[item].values())),
                ] {
                    let kept = new_d1 * r * r - d1 * x * x - d2 * y * y;
                    for zero in [h[0][0] * x + h[0][1] * y - r, h[1][0] * x + h[1][1] * y, kept] {
                        let wanted = Dense::number(Complex64::ZERO, 4.0);
                        case.assert_near::<T>(&wanted, &Dense::number(zero, 0.0));
                    }
                }
            }
            let n = case.size[0];
            let (mut x, mut y) = (case.vector_out::<T>(n), case.vector_out::<T>(n));
            case.ok(blas.rotm(x.v_mut(), y.v_mut(), param.v()));
            for (row, output) in [&x, &y].into_iter().enumerate() {
                case.check(output, &|i| {
                    let h = modified(params[i].values())[row];
                    x.was(i) * h[0] + y.was(i) * h[1]
                });
            }
        });
    }
    for_types!(test: f32, f64);
}
