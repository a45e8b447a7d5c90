//! LU, Cholesky, QR and LQ, and the solvers built on them.

use crate::array::{Array, Type};
use crate::case::{Case, ENDS, Family, Item, SCALES, sweep};
use crate::gpu::Argument::{Column, Each, Int, Listed};
use crate::gpu::{Form, Gpu, code};
use crate::matrix::Matrix;

fn lu(case: &Case, (m, n): (usize, usize)) {
    // Elimination lets elements grow.
    let a = case.each(|item| case.exact(item, &case.matrix(item, m, n, false).scaled(-1)));
    let (k, index) = (m.min(n), if case.gpu.is_wide { Type::I64 } else { Type::I32 });
    let (both, pivots, info) = (case.upload(&a), case.blank(index, k, 1), case.blank(index, 1, 1));
    case.gpu.solver("?getrf", &[Int(m), Int(n), Listed(&both), Column(&pivots), Each(&info)]);
    for (item, (both, pivots)) in both.download().iter().zip(pivots.download()).enumerate() {
        let mut order: Vec<_> = (0..m).collect();
        pivots.reals().iter().enumerate().for_each(|(i, &pivot)| order.swap(i, pivot as usize - 1));
        let lower =
            Matrix::new(m, k, |i, j| if i > j { both[(i, j)] } else { f64::from(i == j).into() });
        let upper = both.corner(k, n).triangle(true, 0.0).scaled(-case.items[item].power);
        let permuted = Matrix::new(m, n, |i, j| a[item][(order[i], j)]);
        case.scaled(
            item,
            "getrf",
            (&(&lower * &upper) - &permuted).norm(),
            m.max(n),
            a[item].norm(),
        );
    }
}

#[test]
#[ignore = "needs an AMD GPU"]
fn lu_with_extreme_pivots() {
    sweep(&[(2, 1), (3, 3), (20, 20)], &[(70, 70)], ENDS, lu);
}

#[test]
#[ignore = "needs an AMD GPU"]
fn lu_at_every_scale_and_rank() {
    sweep(&[(9, 14), (41, 41)], &[(65, 65), (120, 70), (70, 130), (520, 40)], SCALES, lu);
}

#[test]
#[ignore = "needs an AMD GPU"]
fn square_systems_are_solved() {
    sweep(
        &[(7, 2), (40, 3)],
        &[(65, 1), (100, 40), (190, 33), (260, 2)],
        SCALES,
        |case, (n, count)| {
            let (kind, is_upper) = (case.gpu.kind, case.toss());
            // Of condition 1000 at most.
            let a = case.each(|item| {
                let root = case.matrix(Item { power: 0, ..item }, n, n, true);
                let square = &(&root * &root) - &Matrix::diagonal(&vec![-0.004; n]);
                case.exact(item, &(&square - &square.adjoint().map(|x| -x)))
            });
            let b = case.each(|item| case.exact(item, &case.random(n, count)));
            let (info, pivots) = (case.blank(Type::I32, 1, 1), case.blank(Type::I32, n, 1));
            let halves: Vec<_> = a.iter().map(|a| a.triangle(is_upper, f64::NAN)).collect();
            let [half, whole, x, y] = [&halves, &a, &b, &b].map(|it| case.upload(it));
            let (gpu, sizes) = (case.narrow(), [Int(n), Int(count)]);
            let rest = [Listed(&half), Listed(&x), Each(&info)];
            gpu.solver("?posv", &[&[Int(code::fill(is_upper))], &sizes[..], &rest].concat());
            case.succeeded("posv", &info);
            let rest = [Listed(&whole), Column(&pivots), Listed(&y), Each(&info)];
            gpu.solver("?gesv", &[&sizes[..], &rest].concat());
            case.succeeded("gesv", &info);
            for (name, solutions) in [("posv", x), ("gesv", y)] {
                for (item, x) in solutions.download().iter().enumerate() {
                    let error = (&(&a[item] * x) - &b[item]).norm();
                    case.unscaled(item, name, error, 1, a[item].norm() * x.norm());
                }
            }

            let inverse = case.blank(kind, n, n);
            let rest = [Int(n), Listed(&whole), Column(&pivots), Listed(&inverse), Each(&info)];
            gpu.solver("?getri_outofplace", &rest);
            gpu.solver("?getri", &[Int(n), Listed(&whole), Column(&pivots), Each(&info)]);
            for (name, inverses) in [("getri_outofplace", inverse), ("getri", whole)] {
                for (item, inverse) in inverses.download().iter().enumerate() {
                    let inverse = inverse.scaled(case.items[item].power);
                    let error = (&(&inverse * &a[item]) - &Matrix::identity(n)).norm();
                    case.unscaled(item, name, error, n, a[item].norm() * inverse.norm());
                }
            }
        },
    );
}

#[test]
#[ignore = "needs an AMD GPU"]
fn orthogonal_factors_at_every_scale_and_rank() {
    let large = [(70, 65), (140, 130), (300, 20), (1100, 3)];
    sweep(&[(2, 1), (12, 12), (33, 21)], &large, SCALES, |case, (m, n)| {
        // LQ is QR of the adjoint.
        let (kind, is_qr) = (case.gpu.kind, case.toss());
        let turn = |a: &Matrix| if is_qr { a.clone() } else { a.adjoint() };
        let a = case.each(|item| case.matrix(item, m, n, false));
        let (both, tau) =
            (case.upload(&a.iter().map(turn).collect::<Vec<_>>()), case.blank(kind, n, 1));
        let sizes = if is_qr { [Int(m), Int(n)] } else { [Int(n), Int(m)] };
        let (gpu, names) = match is_qr {
            true => (case.gpu, ["?geqrf", "?orgqr|?ungqr"]),
            false => (case.narrow(), ["?gelqf", "?orglq|?unglq"]),
        };
        gpu.solver(names[0], &[sizes, [Listed(&both), Column(&tau)]].concat());
        for (item, (both, tau)) in both.download().into_iter().zip(tau.download()).enumerate() {
            let r = turn(&both).corner(n, n).triangle(true, 0.0).scaled(-case.items[item].power);
            let [q, tau] = [both, tau].map(|it| Array::of(kind, &[it]));
            case.single()
                .solver(names[1], &[&sizes[..], &[Int(n), Listed(&q), Each(&tau)]].concat());
            let q = turn(&q.download()[0]);
            case.unscaled(item, "Q", q.skew(), m, 1.0);
            case.scaled(item, names[0], (&(&q * &r) - &a[item]).norm(), m, a[item].norm());
        }
    });
}

#[test]
#[ignore = "needs an AMD GPU"]
fn a_singular_item_spoils_no_other_least_squares_problem() {
    sweep(&[(3, 8), (9, 4)], &[(70, 150), (150, 70)], SCALES, |case, (m, n)| {
        let (kind, long) = (case.gpu.kind, m.max(n));
        let gpu = Gpu { form: Form::Strided, ..case.narrow() };
        let is_singular = |item: usize| item == 0 && gpu.count > 1;
        let mut a =
            case.each(|item| case.matrix(Item { family: Family::Random, ..item }, m, n, false));
        if is_singular(0) {
            a[0] = a[0].map(|x| x * 0.0);
        }
        // It is in A's range, so the residual is zero.
        let b: Vec<_> = a.iter().map(|a| a * &case.random(n, 2)).collect();
        let padded = |b: &Matrix| {
            Matrix::new(long, 2, |i, j| if i < m { b[(i, j)] } else { kind.round(7.0.into()) })
        };
        let (x, info) =
            (case.upload(&b.iter().map(padded).collect::<Vec<_>>()), case.blank(Type::I32, 1, 1));
        let sizes = [code::OPERATIONS[0], m, n, 2].map(Int);
        gpu.solver(
            "?gels",
            &[&sizes[..], &[Listed(&case.upload(&a)), Listed(&x), Each(&info)]].concat(),
        );
        for (item, (x, info)) in x.download().iter().zip(info.integers()).enumerate() {
            case.require(item, info == usize::from(is_singular(item)), || {
                format!("gels gave info {info}")
            });
            if !is_singular(item) {
                let error = (&(&a[item] * &x.corner(n, 2)) - &b[item]).norm();
                case.unscaled(item, "gels", error, long, b[item].norm());
            }
        }
    });
}
