//! Singular value decompositions.

use super::eigen::interval;
use crate::array::{Array, Type};
use crate::case::{Case, ENDS, SCALES, sweep};
use crate::gpu::Argument::{Column, Each, Int, Listed, Real, Strided};
use crate::gpu::code;
use crate::matrix::Matrix;

fn decompose(case: &Case, (m, n): (usize, usize), name: &str) {
    let (m, n) = if case.toss() { (m, n) } else { (n, m) };
    let (kind, k, has_vectors) = (case.gpu.kind, m.min(n), case.below(5) > 0);
    let a = case.each(|item| case.matrix(item, m, n, false));

    // One interval cannot suit the items of a batch.
    let ranges = [0, if case.gpu.count == 1 { 1 } else { 2 }, 2];
    let range = if name == "gesvdx" { ranges[case.below(3)] } else { 0 };
    let rising: Vec<_> = a[0].singular_values().into_iter().rev().collect();
    let (first, (bounds, inside)) = (case.below(k), interval(case, &rising));
    let ranks = [0..k, k - inside.end..k - inside.start, first..first + 1 + case.below(k - first)];
    let (ranks, bounds) = (ranks[range].clone(), bounds.map(|bound| bound.max(0.0)));
    let bounds = Matrix::diagonal(&bounds).scaled(case.items[0].power).reals();
    let (count, room) = (ranks.len(), if range == 2 { ranks.len() } else { k });

    let (on_a, u, v) = (case.upload(&a), case.blank(kind, m, room), case.blank(kind, room, n));
    let [s, e, residual] = [room, k - 1, 1].map(|len| case.blank(kind.real(), len, 1));
    let [info, found, failed] = [1, 1, k].map(|len| case.blank(Type::I32, len, 1));
    let (jobs, matrix) =
        ([Int(code::singular_vectors(has_vectors)); 2], [Int(m), Int(n), Listed(&on_a)]);
    let factors = [Column(&s), Strided(&u), Strided(&v)];
    let jacobi = [Real(0.0), Each(&residual), Int(100), Each(&found)];
    let subset =
        [Real(bounds[0]), Real(bounds[3]), Int(ranks.start + 1), Int(ranks.end), Each(&found)];
    let mode = [Column(&e), Int(code::OUT_OF_PLACE + case.below(2))];
    let middle = match name {
        "gesvd" => [&matrix[..], &factors, &mode].concat(),
        "gesdd" => [matrix, factors].concat(),
        "gesvdj" => [&matrix[..], &jacobi, &factors].concat(),
        _ => [
            &[Int(code::SINGULAR_RANGES[range])],
            &matrix[..],
            &subset,
            &factors,
            &[Column(&failed)],
        ]
        .concat(),
    };
    case.narrow().solver(&format!("?{name}"), &[&jobs[..], &middle, &[Each(&info)]].concat());
    case.succeeded(name, &info);

    let results =
        case.download(&s).into_iter().zip(u.download()).zip(v.download()).zip(found.integers());
    for (item, (((s, u), v), found)) in results.enumerate() {
        case.require(item, name != "gesvdx" || found == count, || {
            format!("found {found} of {ranks:?}")
        });
        let (a, values, order) = (&a[item], &s.reals()[..count], m.max(n));
        let right = &a.singular_values()[ranks.clone()];
        let errors: f64 = values.iter().zip(right).map(|(got, right)| (got - right).powi(2)).sum();
        case.scaled(item, &format!("{name}'s spectrum"), errors.sqrt(), order, a.norm());
        let falls = values.is_sorted_by(|a, b| a >= b) && values.iter().all(|&value| value >= 0.0);
        case.require(item, falls, || format!("{name}'s values do not fall to zero"));
        if has_vectors {
            let (u, v, s) =
                (u.corner(m, count), v.corner(count, n).adjoint(), Matrix::diagonal(values));
            case.unscaled(
                item,
                &format!("{name}'s orthogonality"),
                u.skew() + v.skew(),
                order,
                1.0,
            );
            let residual =
                (&(a * &v) - &(&u * &s)).norm() + (&(&a.adjoint() * &u) - &(&v * &s)).norm();
            case.scaled(item, &format!("{name}'s residual"), residual, order, a.norm());
        }
    }
}

#[test]
#[ignore = "needs an AMD GPU"]
fn singular_values_by_qr_iteration() {
    sweep(&[(3, 3), (21, 8)], &[(21, 21), (70, 66), (150, 20), (520, 5)], SCALES, |case, size| {
        decompose(case, size, "gesvd");
    });
}

#[test]
#[ignore = "needs an AMD GPU"]
fn singular_values_by_squaring_lose_no_digits() {
    sweep(&[(3, 3), (14, 9)], &[(20, 17), (62, 60), (150, 20)], SCALES, |case, size| {
        for name in ["gesdd", "gesvdj"] {
            decompose(case, size, name);
        }
    });
}

#[test]
#[ignore = "needs an AMD GPU"]
fn subsets_of_singular_values_at_every_scale_and_rank() {
    sweep(&[(3, 3), (4, 4), (14, 9)], &[(27, 27), (70, 66), (150, 20)], SCALES, |case, size| {
        decompose(case, size, "gesvdx");
    });
}

#[test]
#[ignore = "needs an AMD GPU"]
fn singular_values_at_the_ends_of_the_range() {
    sweep(&[(2, 1), (6, 5)], &[(30, 9)], ENDS, |case, size| {
        for name in ["gesvd", "gesdd", "gesvdj", "gesvdx"] {
            decompose(case, size, name);
        }
    });
}

/// Their product is that of the diagonal, so a small one with no right digit shows.
#[test]
#[ignore = "needs an AMD GPU"]
fn small_singular_values_of_a_graded_bidiagonal_matrix_keep_their_digits() {
    sweep(&[3, 4, 5, 6, 7, 8], &[9], &[0], |case, n| {
        let (kind, depth) = (case.gpu.kind, if case.epsilon() > 1e-10 { 40 } else { 100 });
        let entry =
            |_, _| (1.0 + case.below(64) as f64 / 64.0) / 2f64.powi(case.below(depth) as i32);
        let [d, e] = [n, n - 1].map(|len| Matrix::new(len, 1, entry));
        let [on_d, on_e] = [&d, &e].map(|it| Array::of(kind.real(), std::slice::from_ref(it)));
        let (unused, info) = (case.blank(kind, 1, 1), Array::new(Type::I32, [1, 1, 1], &[]));
        let sizes = [code::fill(true), n, 0, 0, 0].map(Int);
        let vectors = [Each(&unused), Int(1)].repeat(3);
        let arguments = [&sizes[..], &[Each(&on_d), Each(&on_e)], &vectors, &[Each(&info)]];
        case.single().solver("?bdsqr", &arguments.concat());
        case.succeeded("bdsqr", &info);
        let product = |values: &Matrix| values.reals().into_iter().product::<f64>();
        let error = (product(&on_d.download()[0]) / product(&d) - 1.0).abs();
        case.unscaled(0, "the product of the values", error, n * n, 1.0);
    });
}
