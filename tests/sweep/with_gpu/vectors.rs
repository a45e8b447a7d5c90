//! BLAS's levels 1 and 2.

use crate::array::{Array, Type};
use crate::case::{Case, ENDS, SCALES, sweep};
use crate::gpu::Argument::{self, Count, Int, Listed, Results, Scalar};
use crate::gpu::{Form, Gpu, code};
use crate::matrix::{C, Matrix};

fn norm(case: &Case, n: usize) {
    let x = case.each(|item| case.matrix(item, 1, n, false));
    let norms = case.blank(case.gpu.kind.real(), 1, 1);
    let name = if case.gpu.kind == Type::C32 { "scnrm2" } else { "?nrm2|dznrm2" };
    case.gpu.blas(name, &[Int(n), Listed(&case.upload(&x)), Count, Results(&norms)]);
    for (item, (x, got)) in x.iter().zip(case.download(&norms)).enumerate() {
        case.scaled(item, "nrm2", (got.data[0].re - x.norm()).abs(), 1, x.norm());
    }
}

#[test]
#[ignore = "needs an AMD GPU"]
fn norms_at_every_scale() {
    sweep(&[2, 31], &[], ENDS, norm);
    sweep(&[1, 2, 70, 513], &[512, 700], SCALES, norm);

    // Many blocks, whose scales differ. And more items than one launch of the 64-bit form takes.
    sweep(&[(3000, 1)], &[(300_000, 1), (2, 70_000)], &[0], |case, (n, count)| {
        let gpu = Gpu { kind: Type::F32, form: Form::Strided, count, is_wide: true, ..case.gpu };
        let x = Matrix::new(1, n, |_, j| 2f64.powi(j as i32 * 200 / n as i32 - 100));
        let (all, norms) = (vec![x.clone(); count], Array::new(Type::F32, [1, 1, count], &[]));
        gpu.blas("?nrm2", &[Int(n), Listed(&Array::of(Type::F32, &all)), Count, Results(&norms)]);
        let is_right = |got: &Matrix| (got.data[0].re / x.norm() - 1.0).abs() < 1e-6;
        assert!(norms.download().iter().all(is_right));
    });
}

#[test]
#[ignore = "needs an AMD GPU"]
fn products_of_16_bits_are_formed_in_single_precision() {
    let large = [(600, 3), (30, 700), (2100, 40), (130, 130)];
    sweep(&[(4, 4), (70, 9)], &large, &[0], |case, (m, n)| {
        let (kind, letter, id) = [(Type::F16, 'h', 150), (Type::Bf16, 't', 168)][case.below(2)];
        let gpu = Gpu { kind, form: Form::Strided, count: 1, ..case.gpu };
        // Each product is past f16's range or bf16's precision, and each sum is exact in f32.
        let values = |rows, cols| Matrix::new(rows, cols, |i, j| [260.0, -300.0][(i + j) % 2]);
        let [one, zero] = [C::ONE, C::ZERO].map(|value| Scalar(Type::F32, value));
        for (op, a) in code::OPERATIONS.into_iter().zip([values(m, n), values(n, m)]) {
            let (x, y) = (values(1, a.cols), Array::new(Type::F32, [1, a.rows, 1], &[]));
            let [on_a, on_x] = [values(m, n), x.clone()].map(|it| Array::of(kind, &[it]));
            let all =
                [Int(op), Int(m), Int(n), one, Listed(&on_a), Listed(&on_x), zero, Listed(&y)];
            gpu.blas(&format!("{letter}ssgemv"), &all);
            let expected = &x * &a.transpose();
            let error = (&y.download()[0] - &expected).norm() / expected.norm();
            assert!(error < 1e-5, "gemv {op} of {kind:?} is off by {error}");
        }

        // In the `_ex` functions a type's number follows each address.
        let gpu = Gpu { form: Form::Plain, ..gpu };
        let typed = |array: &Array| [Int(array.memory.address.addr()), Int(id), Int(array.ld)];
        let [x, y] = [0; 2].map(|_| Array::of(kind, &[Matrix::new(1, 4, |_, _| 300.0)]));
        let (norm, single) = (Array::new(kind, [1; 3], &[]), [Int(id), Int(151)]);
        gpu.blas("nrm2_ex", &[&[Int(4)], &typed(&x)[..], &[Results(&norm)], &single].concat());
        assert_eq!(norm.integers(), [600]);
        let angle = [256.0, -254.0].map(|value| Scalar(kind, value.into()));
        gpu.blas("rot_ex", &[&[Int(4)], &typed(&x)[..], &typed(&y), &angle, &single].concat());
        assert_eq!(x.integers(), [600]);
    });
}

/// Calls a routine whose arguments are all numbers that it may change.
fn on_scalars(case: &Case, name: &str, values: &[(Type, Matrix)]) -> Vec<Matrix> {
    let arrays = values.iter().map(|(kind, it)| Array::of(*kind, std::slice::from_ref(it)));
    let arrays: Vec<_> = arrays.collect();
    case.single().blas(name, &arrays.iter().map(Results).collect::<Vec<Argument<'_>>>());
    arrays.iter().map(|array| array.download().remove(0)).collect()
}

#[test]
#[ignore = "needs an AMD GPU"]
fn rotations_at_every_scale() {
    let one = |x: C| Matrix::new(1, 1, |_, _| x);
    let plain = |case: &Case, ()| {
        let (kind, item) = (case.gpu.kind, case.items[0]);
        let pair =
            Matrix::new(2, 1, |_, _| case.gpu.kind.round(C::new(0.9, 0.9)) + case.number() / 9.0);
        let pair = case.exact(item, &pair.map(|x| x * 1.9 / pair.norm()));
        let [a, b] = [0, 1].map(|i| (kind, one(pair.data[i]).scaled(item.power)));
        let got =
            on_scalars(case, "?rotg", &[a, b, (kind.real(), one(C::ZERO)), (kind, one(C::ZERO))]);
        let (r, c, s) = (got[0].scaled(-item.power).data[0], got[2].data[0], got[3].data[0]);
        let [a, b] = [pair.data[0], pair.data[1]];
        case.unscaled(
            0,
            "c and s",
            (c * b - s.conj() * a).norm() + (c * c + s * s.conj() - 1.0).norm(),
            1,
            1.0,
        );
        case.scaled(0, "r", (c * a + s * b - r).norm(), 1, 1.0);
    };
    sweep(&[(); 2], &[], ENDS, plain);
    sweep(&[(); 2], &[], SCALES, plain);

    // Each scale is so far from 1 that it is rescaled more than once.
    sweep(&[(1e20, 3.0), (1e-20, 1e-30), (2.0, 1e30)], &[], &[0], |case, (d1, d2)| {
        let kind = case.gpu.kind.real();
        let rotmg = |numbers: [f64; 4]| {
            let numbers =
                numbers.map(|x| one(x.into())).into_iter().chain([Matrix::new(5, 1, |_, _| 0.0)]);
            let name = if kind == Type::F32 { "srotmg" } else { "drotmg" };
            on_scalars(case, name, &numbers.map(|it| (kind, it)).collect::<Vec<_>>())
        };
        let got = rotmg([d1, d2, 2.0, 3.0]);
        let ([e1, x], h) = ([0, 2].map(|at| got[at].data[0].re), got[4].reals());
        let ratios = [
            (2.0 * h[1] + 3.0 * h[3]) / x,
            -2.0 * h[2] / (3.0 * h[4]),
            e1 * x * x / (4.0 * d1 + 9.0 * d2),
        ];
        case.unscaled(0, "rotmg", ratios.iter().map(|ratio| (ratio - 1.0).abs()).sum(), 1, 1.0);
        if case.failed() {
            // What follows would never end.
            return;
        }
        assert!(rotmg([f64::INFINITY, 1.0, 1.0, 1.0])[0].data[0].re.is_infinite());
    });
}

#[test]
#[ignore = "needs an AMD GPU"]
fn complex_divisors_at_either_end_of_the_range() {
    sweep(&[1; 4], &[], ENDS, |case, n| {
        if !case.gpu.kind.is_complex() {
            return;
        }
        let constant = |x: C| case.each(|item| case.exact(item, &Matrix::new(n, n, |_, _| x)));
        let (a, b) = (constant(C::new(1.25, -1.5)), constant(C::new(0.5, 0.25)));
        let form = [code::fill(true), code::OPERATIONS[0], code::diagonal(false), n, 0].map(Int);
        let (on_a, x) = (case.upload(&a), case.upload(&b));
        case.gpu.blas("?tbsv", &[&form[..], &[Listed(&on_a), Listed(&x)]].concat());
        for (item, x) in x.download().iter().enumerate() {
            case.unscaled(item, "tbsv", (&(&a[item] * x) - &b[item]).norm(), n, 1.0);
        }
    });
}

#[test]
#[ignore = "needs an AMD GPU"]
fn products_with_a_vector_ignore_what_a_zero_scalar_hides() {
    let large = [(600, 3), (3, 600), (2100, 70), (70, 2100), (300, 300)];
    sweep(&[(5, 3), (70, 33)], &large, SCALES, |case, (m, n)| {
        let (kind, op) = (case.gpu.kind, case.below(3));
        let a = case.each(|item| case.exact(item, &case.random(m, n)));
        let applied = |a: &Matrix| [a.clone(), a.transpose(), a.adjoint()][op].clone();
        let (rows, cols) = if op == 0 { (m, n) } else { (n, m) };
        let (x, y, alpha) =
            (case.each(|_| case.random(1, cols)), case.blank(kind, 1, rows), case.number());
        let (on_a, on_x) = (case.upload(&a), Array::of(kind, &x));
        let sizes = [Int(code::OPERATIONS[op]), Int(m), Int(n), Scalar(kind, alpha)];
        let rest = [Listed(&on_a), Listed(&on_x), Scalar(kind, C::ZERO), Listed(&y)];
        case.gpu.blas("?gemv", &[sizes, rest].concat());
        for (item, y) in case.download(&y).iter().enumerate() {
            let expected = (&x[item] * &applied(&a[item]).transpose()).map(|it| it * alpha);
            case.scaled(item, "gemv", (y - &expected).norm(), 1, a[item].norm() * x[item].norm());
        }
    });
}
