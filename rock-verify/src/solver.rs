//! rocSOLVER's factorisations and solvers. The CPU multiplies each result back into its input.

use anyhow::Result;
use ndarray::{Array2, Axis, arr0, s, stack};
use rock_blas::{Matrix, Real};
use rock_hip::Stream;
use rock_solver::Solver;

use crate::host::{self, Number, Random, distance, download, narrow, symmetric, widen, worst};
use crate::libraries;
use crate::report::Report;

/// Past a wave and a block of 64.
const N: usize = 67;
/// For the iterative methods, and for a determinant that must fit an f32.
const SMALL: usize = 19;

/// The routines that compute with rock's own kernels: its GEMM, and its factorisation.
pub(crate) const BY_ENGINE: &str = "pseudo-inverse";
pub(crate) const BY_ROCK: &str = "ldl";

pub(crate) fn run(stream: &Stream, report: &mut Report) -> Result<()> {
    libraries::rocsolver(stream.device())?;
    let solver = Solver::new(stream)?;
    checks::<f32>(&solver, report);
    checks::<f64>(&solver, report);
    Ok(())
}

fn checks<T: Number + Real>(solver: &Solver, report: &mut Report) {
    let mut check = |name: &str, measure: &mut dyn FnMut() -> Result<f64>| {
        report.check(format!("{} {name}", T::NAME), host::limit::<T>(), measure);
    };
    let matrix = |a| host::upload::<T>(solver.stream(), a);
    let mut random = Random::new();
    // With its rows reversed, every step of an elimination must pivot.
    let a = random.dominant(N).slice_move(s![..;-1, ..]);
    let (b, tall) = (random.matrix(N, 3), random.matrix(N, SMALL));
    let (definite, indefinite) = (symmetric(random.dominant(N)), symmetric(random.matrix(N, N)));
    let small = random.dominant(SMALL);
    let (pencil, metric) = (symmetric(random.matrix(SMALL, SMALL)), symmetric(small.clone()));

    check("lu", &mut || {
        let lu = solver.lu(matrix(&a)?)?;
        let product = download(&lu.l()?)?.dot(&download(&lu.u()?)?);
        Ok(distance(&product, &permuted(&a, &lu.permutation()?)))
    });
    check("solve", &mut || {
        Ok(distance(&a.dot(&download(&solver.solve(matrix(&a)?, matrix(&b)?)?)?), &b))
    });
    check("inverse", &mut || {
        Ok(distance(&a.dot(&download(&solver.inverse(matrix(&a)?)?)?), &Array2::eye(N)))
    });
    check("batched inverse", &mut || {
        let batch = stack![Axis(0), small, small.t(), metric];
        let inverses = solver.inverse(Matrix::upload(solver.stream(), &narrow::<T, _>(&batch))?)?;
        let inverses = widen(inverses.all()?.download()?);
        let pairs = batch.outer_iter().zip(inverses.outer_iter());
        Ok(worst(pairs.map(|(a, inverse)| distance(&a.dot(&inverse), &Array2::eye(SMALL)))))
    });
    check("determinant", &mut || {
        let got = solver.determinant(matrix(&small)?)?.widen().re;
        Ok(distance(&arr0(got), &arr0(determinant(small.clone()))))
    });
    check("cholesky", &mut || {
        let l = download(&solver.cholesky(matrix(&definite)?)?.l()?)?;
        Ok(distance(&l.dot(&l.t()), &definite))
    });
    check(BY_ROCK, &mut || {
        let ldl = solver.ldl(matrix(&indefinite)?)?;
        let (l, d, order) = (download(&ldl.l()?)?, download(&ldl.d()?)?, ldl.permutation()?);
        let want = permuted(&permuted(&indefinite, &order).reversed_axes(), &order);
        Ok(distance(&l.dot(&d).dot(&l.t()), &want))
    });
    check("qr", &mut || {
        let qr = solver.qr(matrix(&a)?)?;
        let q = download(&qr.q()?)?;
        Ok(worst([distance(&q.dot(&download(&qr.r()?)?), &a), orthogonality(&q)]))
    });
    check("least squares", &mut || {
        let x = download(&solver.qr(matrix(&tall)?)?.solve(matrix(&b)?)?)?;
        Ok(distance(&tall.t().dot(&tall.dot(&x)), &tall.t().dot(&b)))
    });
    check("svd", &mut || {
        let svd = solver.svd(matrix(&tall)?)?;
        let (u, values, v) =
            (download(svd.u())?, widen(svd.values().download()?), download(svd.v())?);
        Ok(worst([
            distance(&(&u * &values).dot(&v.t()), &tall),
            orthogonality(&u),
            orthogonality(&v),
        ]))
    });
    check(BY_ENGINE, &mut || {
        let inverse = download(&solver.pseudo_inverse(matrix(&tall)?)?)?;
        Ok(distance(&tall.t().dot(&tall).dot(&inverse), &tall.t()))
    });
    check("eigh", &mut || {
        let eigen = solver.eigh(matrix(&pencil)?)?;
        let (v, values) = (download(eigen.vectors())?, widen(eigen.values().download()?));
        Ok(worst([distance(&(&v * &values).dot(&v.t()), &pencil), orthogonality(&v)]))
    });
    check("generalized eigh", &mut || {
        let eigen = solver.generalized_eigh(matrix(&pencil)?, matrix(&metric)?)?;
        let (v, values) = (download(eigen.vectors())?, widen(eigen.values().download()?));
        let normal = distance(&v.t().dot(&metric).dot(&v), &Array2::eye(SMALL));
        Ok(worst([distance(&(metric.dot(&v) * &values), &pencil.dot(&v)), normal]))
    });
}

/// Row `i` of the result is row `order[i]`. An index that a faulty device made gives NaNs.
fn permuted(a: &Array2<f64>, order: &[usize]) -> Array2<f64> {
    let at = |(i, j): (usize, usize)| a.get((*order.get(i)?, j)).copied();
    Array2::from_shape_fn(a.dim(), |index| at(index).unwrap_or(f64::NAN))
}

fn orthogonality(q: &Array2<f64>) -> f64 {
    distance(&q.t().dot(q), &Array2::eye(q.ncols()))
}

/// Of a dominant matrix, whose elimination needs no pivoting.
fn determinant(mut a: Array2<f64>) -> f64 {
    for step in 0..a.nrows() {
        let pivot = a.row(step).to_owned();
        for mut row in a.rows_mut().into_iter().skip(step + 1) {
            let factor = row[step] / pivot[step];
            row.scaled_add(-factor, &pivot);
        }
    }
    a.diag().product()
}
