//! BLAS's level 3.

use crate::array::{Array, Type};
use crate::case::{Case, SCALES, sweep};
use crate::gpu::Argument::{Each, Int, Listed, Scalar};
use crate::gpu::code;
use crate::matrix::{C, Matrix};

/// Well conditioned, with a diagonal that is far from real.
fn triangle(case: &Case, n: usize, is_upper: bool) -> Matrix {
    let diagonal = |x: C| x + case.gpu.kind.round(C::new(2.0, 2.0));
    let at = |i, j| if i == j { diagonal(case.number()) } else { case.number() / n as f64 };
    Matrix::new(n, n, at).triangle(is_upper, 0.0).map(|x| case.gpu.kind.round(x))
}

fn operation(a: &Matrix, op: usize) -> Matrix {
    [Matrix::clone, Matrix::transpose, Matrix::adjoint][op](a)
}

fn from_side(is_left: bool, a: &Matrix, b: &Matrix) -> Matrix {
    if is_left { a * b } else { b * a }
}

/// The order of A, the other side of B, and the side and operation if they are not left to chance.
type Size = (usize, usize, Option<(bool, usize)>);

fn solve_and_multiply(case: &Case, (k, other, chosen): Size) {
    let (kind, is_upper) = (case.gpu.kind, case.toss());
    let (is_left, op) = chosen.unwrap_or((case.toss(), case.below(3)));
    let (m, n) = if is_left { (k, other) } else { (other, k) };
    let a = case.each(|_| triangle(case, k, is_upper));
    let b = case.each(|item| case.exact(item, &case.random(m, n)));
    let hidden: Vec<_> = a.iter().map(|a| a.triangle(is_upper, f64::NAN)).collect();
    let (on_a, alpha) = (Array::of(kind, &hidden), case.number());
    let form = [
        code::side(is_left),
        code::fill(is_upper),
        code::OPERATIONS[op],
        code::diagonal(false),
        m,
        n,
    ];
    let call = |name, alpha, rest: &[_]| {
        case.gpu.blas(
            name,
            &[&form.map(Int)[..], &[Scalar(kind, alpha), Listed(&on_a)], rest].concat(),
        );
    };

    let (x, product, cleared) = (case.upload(&b), case.blank(kind, m, n), case.blank(kind, m, n));
    call("?trmm", alpha, &[Listed(&x), Listed(&product)]);
    call("?trsm", alpha, &[Listed(&x)]);
    call("?trsm", C::ZERO, &[Listed(&cleared)]);
    let results =
        case.download(&x).into_iter().zip(case.download(&product)).zip(cleared.download());
    for (item, ((x, product), cleared)) in results.enumerate() {
        let (a, b) = (operation(&a[item], op), b[item].map(|it| it * alpha));
        case.scaled(item, "trsm", (&from_side(is_left, &a, &x) - &b).norm(), k, b.norm());
        case.scaled(item, "trmm", (&from_side(is_left, &a, &b) - &product).norm(), k, b.norm());
        case.require(item, cleared.norm() == 0.0, || "an alpha of 0 left something in B".into());
    }
}

#[test]
#[ignore = "needs an AMD GPU"]
fn triangular_solves_and_products() {
    let small = [(5, 1, Some((true, 0))), (20, 7, None), (65, 33, Some((true, 2)))];
    let large = [
        (70, 1),
        (33, 3),
        (64, 64),
        (33, 70),
        (128, 33),
        (129, 128),
        (140, 130),
        (257, 5),
        (350, 34),
    ];
    let large = large.map(|(k, other)| [(k, other, None), (k, other, Some((true, 2)))]);
    sweep(&small, large.as_flattened(), SCALES, solve_and_multiply);
}

/// Substitution solves these systems exactly. The inverse of a block grows 8 times with each row.
fn solve_bidiagonal(case: &Case, order: usize, others: Option<usize>) {
    let (kind, is_upper, op) = (case.gpu.kind, case.toss(), case.below(3));
    let is_left = others.is_none() || case.toss();
    let unit = if kind.is_complex() { C::I } else { C::ONE };
    let entry = |i: usize, j| unit * [0.0625, -0.5, 0.0][i.abs_diff(j).min(2)];
    let a = case.each(|_| Matrix::new(order, order, entry).triangle(is_upper, 0.0));
    let (m, n) = if is_left { (order, others.unwrap_or(1)) } else { (others.unwrap_or(1), order) };
    let x = case.each(|_| Matrix::new(m, n, |_, _| case.below(3) as f64 - 1.0));
    let product = |(a, x)| from_side(is_left, &operation(a, op), x);
    let mut b: Vec<_> = a.iter().zip(&x).map(product).collect();
    if others.is_none() {
        b = b.iter().map(Matrix::transpose).collect();
    }
    let (on_a, on_b) = (case.upload(&a), case.upload(&b));
    let form = [code::fill(is_upper), code::OPERATIONS[op], code::diagonal(false), m].map(Int);
    let operands = [Listed(&on_a), Listed(&on_b)];
    if others.is_some() {
        let (side, rest) = ([Int(code::side(is_left))], [Int(n), Scalar(kind, C::ONE)]);
        case.gpu.blas("?trsm", &[&side[..], &form, &rest, &operands].concat());
    } else {
        case.gpu.blas("?trsv", &[&form[..], &operands].concat());
    }
    for (item, found) in on_b.download().iter().enumerate() {
        let found = if others.is_some() { found.clone() } else { found.transpose() };
        case.unscaled(item, "the solution", (&found - &x[item]).norm(), 1, 1.0);
    }
}

const EXTREMES: &[i32] = &[i32::MIN, i32::MAX, 0, -70, 80];

#[test]
#[ignore = "needs an AMD GPU"]
fn solves_with_a_vector_invert_nothing() {
    sweep(&[1, 390], &[64, 70, 448], EXTREMES, |case, n| solve_bidiagonal(case, n, None));
}

#[test]
#[ignore = "needs an AMD GPU"]
fn triangular_solves_invert_nothing() {
    let large = [(390, 1), (30, 70), (50, 50), (100, 40), (140, 130), (270, 5)];
    sweep(&[(3, 2), (70, 3)], &large, EXTREMES, |case, (k, n)| solve_bidiagonal(case, k, Some(n)));
}

#[test]
#[ignore = "needs an AMD GPU"]
fn triangular_inverses_are_whole() {
    sweep(&[2, 17, 40], &[16, 32, 33, 64, 100, 129, 230], &[0, -20, 20], |case, n| {
        let (kind, is_upper) = (case.gpu.kind, case.toss());
        let a = case.each(|_| triangle(case, n, is_upper));
        let (fill, inverse) = (Int(code::fill(is_upper)), case.blank(kind, n, n));
        let form = [fill, Int(code::diagonal(false)), Int(n)];
        case.narrow()
            .blas("?trtri", &[&form[..], &[Listed(&case.upload(&a)), Listed(&inverse)]].concat());
        for (item, inverse) in inverse.download().iter().enumerate() {
            let unit = &inverse.scaled(case.items[item].power) * &a[item];
            case.unscaled(item, "trtri", (&unit - &Matrix::identity(n)).norm(), n, 1.0);
        }

        // A Cholesky factor has a real diagonal.
        let real = |a: &Matrix| {
            Matrix::new(n, n, |i, j| if i == j { a[(i, j)].re.into() } else { a[(i, j)] })
        };
        let factors: Vec<_> = a.iter().map(real).collect();
        let (both, info) = (Array::of(kind, &factors), case.blank(Type::I32, 1, 1));
        case.narrow().solver("?potri", &[fill, Int(n), Listed(&both), Each(&info)]);
        case.succeeded("potri", &info);
        for (item, (half, factor)) in both.download().iter().zip(&factors).enumerate() {
            let inverse = half - &half.adjoint().masked(0.0, |i, j| i != j).map(|x| -x);
            let unit = &from_side(is_upper, &factor.adjoint(), factor) * &inverse;
            case.unscaled(item, "potri", (&unit - &Matrix::identity(n)).norm(), n, 1.0);
        }
    });
}

#[test]
#[ignore = "needs an AMD GPU"]
fn hermitian_products_touch_one_triangle() {
    sweep(
        &[(9, 4), (40, 17)],
        &[(33, 70), (70, 33), (130, 9), (260, 40)],
        SCALES,
        |case, (n, k)| {
            let (kind, is_upper, alpha) = (case.gpu.kind, case.toss(), case.number());
            let a = case.each(|item| case.exact(item, &case.random(n, k)));
            let b = case.each(|_| case.random(n, k));
            let (on_a, on_b, c) = (case.upload(&a), Array::of(kind, &b), case.blank(kind, n, n));
            let (fill, by) = (Int(code::fill(is_upper)), Scalar(kind, alpha));
            let form = [fill, Int(code::OPERATIONS[0]), Int(n), Int(k), by];
            let rest = [Listed(&on_a), Listed(&on_b), Scalar(kind.real(), C::ZERO), Listed(&c)];
            case.gpu.blas("?syr2k|?her2k", &[&form[..], &rest].concat());
            let product = case.blank(kind, n, k);
            let form = [Int(code::side(true)), fill, Int(n), Int(k), by];
            let rest = [Listed(&c), Listed(&on_b), Scalar(kind, C::ZERO), Listed(&product)];
            case.gpu.blas("?symm|?hemm", &[&form[..], &rest].concat());

            for (item, (c, product)) in
                case.download(&c).iter().zip(case.download(&product)).enumerate()
            {
                let half = (&a[item] * &b[item].adjoint()).map(|x| x * alpha);
                let whole = &half - &half.adjoint().map(|x| -x);
                case.scaled(
                    item,
                    "her2k",
                    (c - &whole).triangle(is_upper, 0.0).norm(),
                    k,
                    half.norm(),
                );
                let other = c.masked(f64::NAN, |i, j| i != j && (i < j) != is_upper);
                case.require(item, other.data.iter().all(|x| x.is_nan()), || {
                    "her2k wrote both".into()
                });
                let expected = (&whole * &b[item]).map(|x| x * alpha);
                case.scaled(
                    item,
                    "hemm",
                    (&product - &expected).norm(),
                    n,
                    half.norm() * b[item].norm(),
                );
            }
        },
    );
}
