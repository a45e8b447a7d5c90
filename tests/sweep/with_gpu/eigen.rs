//! Hermitian eigenproblems.

use std::ops::Range;

use crate::array::{Array, Type};
use crate::case::{Case, ENDS, Item, SCALES, sweep};
use crate::gpu::Argument::{Column, Each, Int, Listed, Real};
use crate::gpu::code;
use crate::matrix::Matrix;

/// Judges the eigenpairs of `a` that should be those of these indices.
fn judge(
    case: &Case,
    item: usize,
    name: &str,
    a: &Matrix,
    ranks: Range<usize>,
    w: &Matrix,
    v: Option<&Matrix>,
) {
    let (n, values) = (a.rows, &w.reals()[..ranks.len()]);
    let errors = values
        .iter()
        .zip(&a.eigenvalues()[ranks])
        .map(|(got, right)| (got - right).powi(2))
        .sum::<f64>();
    case.scaled(item, &format!("{name}'s spectrum"), errors.sqrt(), n, a.norm());
    case.require(item, values.is_sorted(), || format!("{name}'s values are out of order"));
    if let Some(v) = v.map(|v| v.corner(n, values.len())) {
        case.unscaled(item, &format!("{name}'s orthogonality"), v.skew(), n, 1.0);
        let residual = (&(a * &v) - &(&v * &Matrix::diagonal(values))).norm();
        case.scaled(item, &format!("{name}'s residual"), residual, n, a.norm());
    }
}

/// The matrices, one triangle of each on the device, and the arguments that name the job.
fn problem(case: &Case, n: usize) -> (Vec<Matrix>, Array, bool, [usize; 2]) {
    let (is_upper, has_vectors) = (case.toss(), case.below(4) > 0);
    let a = case.each(|item| case.matrix(item, n, n, true));
    let halves: Vec<_> = a.iter().map(|a| a.triangle(is_upper, f64::NAN)).collect();
    (a, case.upload(&halves), has_vectors, [code::eigenvectors(has_vectors), code::fill(is_upper)])
}

/// `end` is what follows `syev` in the routine's name.
fn whole(case: &Case, n: usize, end: &str) {
    let (a, both, has_vectors, [job, fill]) = problem(case, n);
    let real = case.gpu.kind.real();
    let [w, e, residual] = [n, n, 1].map(|len| case.blank(real, len, 1));
    let [info, sweeps] = [0; 2].map(|_| case.blank(Type::I32, 1, 1));
    let head = [Int(job), Int(fill), Int(n), Listed(&both)];
    let jacobi = [Real(0.0), Each(&residual), Int(100), Each(&sweeps), Column(&w), Each(&info)];
    let arguments = match end {
        "j" => [&[Int(code::ASCENDING)], &head[..], &jacobi].concat(),
        "dj" => [&head[..], &[Column(&w), Each(&info)]].concat(),
        _ => [&head[..], &[Column(&w), Column(&e), Each(&info)]].concat(),
    };
    case.narrow().solver(&format!("?syev{end}|?heev{end}"), &arguments);
    case.succeeded(end, &info);
    for (item, (w, v)) in case.download(&w).iter().zip(both.download()).enumerate() {
        judge(case, item, &format!("syev{end}"), &a[item], 0..n, w, has_vectors.then_some(&v));
    }
}

/// An interval whose ends lie in wide gaps of a rising spectrum, and the indices inside it.
pub(super) fn interval(case: &Case, spectrum: &[f64]) -> ([f64; 2], Range<usize>) {
    let is_gap = |&at: &usize| spectrum[at] - spectrum[at - 1] > 1e-2;
    let inner =
        (1..spectrum.len()).filter(is_gap).map(|at| (at, spectrum[at - 1].midpoint(spectrum[at])));
    let cuts: Vec<_> =
        [(0, -1.99)].into_iter().chain(inner).chain([(spectrum.len(), 1.99)]).collect();
    let low = case.below(cuts.len() - 1);
    let (low, high) = (cuts[low], cuts[low + 1 + case.below(cuts.len() - 1 - low)]);
    ([low.1, high.1], low.0..high.0)
}

fn subset(case: &Case, n: usize, end: &str) {
    let (a, on_a, has_vectors, [job, fill]) = problem(case, n);
    // One interval cannot suit the items of a batch.
    let range = [0, if case.gpu.count == 1 { 1 } else { 2 }, 2][case.below(3)];
    let (first, (bounds, inside)) = (case.below(n), interval(case, &a[0].eigenvalues()));
    let ranks = [0..n, inside, first..first + 1 + case.below(n - first)][range].clone();
    let bounds = Matrix::diagonal(&bounds).scaled(case.items[0].power).reals();
    let (w, v) = (
        case.blank(case.gpu.kind.real(), n, 1),
        case.blank(case.gpu.kind, n, if range == 2 { ranks.len() } else { n }),
    );
    let [found, info, failed] = [1, 1, n].map(|len| case.blank(Type::I32, len, 1));
    let mut arguments =
        vec![Int(job), Int(code::EIGEN_RANGES[range]), Int(fill), Int(n), Listed(&on_a)];
    arguments.extend([Real(bounds[0]), Real(bounds[3]), Int(ranks.start + 1), Int(ranks.end)]);
    arguments.extend([Real(0.0), Each(&found), Column(&w), Listed(&v)]);
    arguments.extend((end == "x").then_some(Column(&failed)).into_iter().chain([Each(&info)]));
    case.narrow().solver(&format!("?syev{end}|?heev{end}"), &arguments);
    case.succeeded(end, &info);
    let results = case.download(&w).into_iter().zip(v.download()).zip(found.integers());
    for (item, ((w, v), found)) in results.enumerate() {
        case.require(item, found == ranks.len(), || {
            format!("syev{end} found {found} of {ranks:?}")
        });
        judge(
            case,
            item,
            &format!("syev{end}"),
            &a[item],
            ranks.clone(),
            &w,
            has_vectors.then_some(&v),
        );
    }
}

/// sterf, steqr or stedc, on the first item's three diagonals.
fn tridiagonal(case: &Case, n: usize, name: &str) {
    let (kind, item) = (case.gpu.kind, case.items[0]);
    let a =
        case.matrix(item, n, n, true).masked(0.0, |i, j| i.abs_diff(j) < 2).map(|x| x.re.into());
    let [d, e] = [0, 1].map(|below| Matrix::new(n - below, 1, |i, _| a[(i + below, i)]));
    let [d, e] = [d, e].map(|it| Array::of(kind.real(), &[it.scaled(item.power)]));
    let (v, info) = (Array::new(kind, [n, n, 1], &[]), Array::new(Type::I32, [1; 3], &[]));
    let has_vectors = name != "sterf";
    if has_vectors {
        let all = [Int(code::TRIDIAGONAL), Int(n), Each(&d), Each(&e), Listed(&v), Each(&info)];
        case.single().solver(&format!("?{name}"), &all);
    } else {
        let name = if kind.real() == Type::F32 { "ssterf" } else { "dsterf" };
        case.single().solver(name, &[Int(n), Each(&d), Each(&e), Each(&info)]);
    }
    case.succeeded(name, &info);
    judge(case, 0, name, &a, 0..n, &case.download(&d)[0], has_vectors.then_some(&v.download()[0]));
}

#[test]
#[ignore = "needs an AMD GPU"]
fn tridiagonal_iterations_at_every_scale() {
    sweep(&[3, 12], &[70], SCALES, |case, n| {
        for name in ["sterf", "steqr"] {
            tridiagonal(case, n, name);
        }
        whole(case, n, "");
    });
}

#[test]
#[ignore = "needs an AMD GPU"]
fn divide_and_conquer_at_every_scale() {
    sweep(&[17], &[15, 33, 70], SCALES, |case, n| {
        tridiagonal(case, n, "stedc");
        for end in ["d", "dj"] {
            whole(case, n, end);
        }
        subset(case, n, "dx");
    });
}

#[test]
#[ignore = "needs an AMD GPU"]
fn blocked_reductions_to_tridiagonal_form() {
    sweep(&[4], &[260], SCALES, |case, n| whole(case, n, "d"));
}

#[test]
#[ignore = "needs an AMD GPU"]
fn jacobi_eigenproblems_at_every_scale() {
    sweep(&[2, 11], &[58, 59, 70], SCALES, |case, n| whole(case, n, "j"));
}

#[test]
#[ignore = "needs an AMD GPU"]
fn subsets_of_eigenvalues_at_every_scale() {
    sweep(&[3, 8, 21], &[40, 140], SCALES, |case, n| subset(case, n, "x"));
}

#[test]
#[ignore = "needs an AMD GPU"]
fn eigenproblems_at_the_ends_of_the_range() {
    sweep(&[2, 6], &[20], ENDS, |case, n| {
        for end in ["", "d", "j", "dj"] {
            whole(case, n, end);
        }
        for end in ["x", "dx"] {
            subset(case, n, end);
        }
    });
}

#[test]
#[ignore = "needs an AMD GPU"]
fn generalised_problems_past_the_blocked_reduction() {
    sweep(&[6], &[66, 100], SCALES, |case, n| {
        let (kind, form, end) = (case.gpu.kind, case.below(3), ["", "d"][case.below(2)]);
        let a = case.each(|item| case.matrix(item, n, n, true));
        let b = case.each(|item| {
            &Matrix::diagonal(&vec![4.0; n]) - &case.matrix(Item { power: 0, ..item }, n, n, true)
        });
        let b: Vec<_> = b.iter().map(|b| b.map(|x| kind.round(x))).collect();
        let (both, on_b, info) =
            (case.upload(&a), Array::of(kind, &b), case.blank(Type::I32, 1, 1));
        let [w, e] = [0; 2].map(|_| case.blank(kind.real(), n, 1));
        let head = [221 + form, code::eigenvectors(true), code::fill(case.toss()), n].map(Int);
        let rest = [Listed(&both), Listed(&on_b), Column(&w), Column(&e), Each(&info)];
        case.narrow().solver(&format!("?sygv{end}|?hegv{end}"), &[&head[..], &rest].concat());
        case.succeeded("sygv", &info);
        for (item, (w, v)) in case.download(&w).iter().zip(both.download()).enumerate() {
            let (a, b, stretched) = (&a[item], &b[item], &v * &Matrix::diagonal(&w.reals()));
            let residual = match form {
                0 => &(a * &v) - &(b * &stretched),
                1 => &(a * &(b * &v)) - &stretched,
                _ => &(b * &(a * &v)) - &stretched,
            };
            case.scaled(item, "sygv", residual.norm(), n, a.norm() * v.norm());
            case.require(item, v.singular_values()[n - 1] > 0.1, || "V is nearly singular".into());
        }
    });
}
