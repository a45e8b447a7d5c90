//! Test matrices, and the residuals by which answers are judged.

use std::ops::Neg;

use ndarray::{Array2, s};
use rock_blas::{Complex64, Field};

pub(crate) type Host = Array2<Complex64>;

/// An element type's rounding, and a seeded source of matrices that it holds exactly.
pub(crate) struct Judge {
    pub(crate) epsilon: f64,
    round: fn(Complex64) -> Complex64,
    random: fastrand::Rng,
    /// What is being checked, for messages.
    pub(crate) case: String,
}

impl Judge {
    pub(crate) fn of<T: Field>() -> Self {
        let single = size_of::<T::Real>() == 4;
        Self {
            epsilon: if single { f32::EPSILON.into() } else { f64::EPSILON },
            round: |z| T::from_c64(z).to_c64(),
            random: fastrand::Rng::with_seed(5),
            case: String::new(),
        }
    }

    pub(crate) fn is_single(&self) -> bool {
        self.epsilon > f64::EPSILON
    }

    /// `2^power` in a single-precision type, and as far along the range in a double one.
    pub(crate) fn two_to(&self, power: i32) -> f64 {
        2f64.powi(if self.is_single() { power } else { power * 8 })
    }

    pub(crate) fn rounded(&self, a: &Host) -> Host {
        a.mapv(self.round)
    }

    pub(crate) fn general(&mut self, rows: usize, cols: usize) -> Host {
        let mut part = || self.random.f64() * 2.0 - 1.0;
        Host::from_shape_simple_fn((rows, cols), || (self.round)(Complex64::new(part(), part())))
    }

    /// Indefinite, and with a small diagonal, so that pivots of every kind are needed.
    pub(crate) fn hermitian(&mut self, n: usize) -> Host {
        let a = self.general(n, n);
        self.rounded(&(&a + &adjoint(&a)))
    }

    pub(crate) fn definite(&mut self, n: usize) -> Host {
        let a = self.hermitian(n) + Host::eye(n) * (4.0 * (n as f64).sqrt() + 1.0);
        self.rounded(&a)
    }

    /// `Q D Qᴴ` if `hermitian`, and otherwise `Q₁ D Q₂ᴴ`, for random unitary Qs.
    pub(crate) fn with_diagonal(&mut self, shape: [usize; 2], d: &[f64], hermitian: bool) -> Host {
        let mut a = Host::zeros(shape);
        d.iter().enumerate().for_each(|(i, value)| a[[i, i]] = value.into());
        let left = self.unitary(shape[0]);
        let right = if hermitian { left.clone() } else { self.unitary(shape[1]) };
        let a = product(&[&left, &a, &adjoint(&right)]);
        self.rounded(&if hermitian { (&a + &adjoint(&a)) / 2.0 } else { a })
    }

    fn unitary(&mut self, n: usize) -> Host {
        (0..n.min(4)).fold(Host::eye(n), |q, _| {
            let v = self.general(n, 1);
            &q - &(product(&[&v, &adjoint(&v), &q]) * (2.0 / norm(&v).powi(2)))
        })
    }

    /// Asserts that `error` is at most 100 epsilon of `scale`: 1.2e-5 in `f32`.
    #[track_caller]
    pub(crate) fn small(&self, what: &str, error: f64, scale: f64) {
        let (case, limit) = (&self.case, 100.0 * self.epsilon * scale);
        assert!(error <= limit && limit.is_finite(), "{case}: {what}: {error:e} is over {limit:e}");
    }

    #[track_caller]
    pub(crate) fn close(&self, what: &str, found: &Host, expected: &Host) {
        assert_eq!(found.dim(), expected.dim(), "{}: {what}", self.case);
        self.small(what, norm(&(found - expected)), norm(expected));
    }

    /// Asserts that `factors` multiply to `expected`. A large product is compared through a few
    /// random columns, in which an error in any element shows.
    #[track_caller]
    pub(crate) fn multiply_to(&mut self, what: &str, factors: &[&Host], expected: &Host) {
        let n = expected.ncols();
        let probe = if n <= 8 { Host::eye(n) } else { self.general(n, 3) };
        let found = product(&[factors, &[&probe]].concat());
        let weight = norm(&probe) / (n.max(1) as f64).sqrt();
        self.small(what, norm(&(found - product(&[expected, &probe]))), norm(expected) * weight);
    }

    #[track_caller]
    pub(crate) fn orthonormal(&mut self, what: &str, q: &Host) {
        self.multiply_to(what, &[&adjoint(q), q], &Host::eye(q.ncols()));
    }

    /// LAPACK's test of a solution: `‖A X − B‖ / (‖A‖ ‖X‖)`.
    #[track_caller]
    pub(crate) fn solves(&self, what: &str, a: &Host, x: &Host, b: &Host) {
        assert_eq!(x.dim(), (a.ncols(), b.ncols()), "{}: {what}", self.case);
        self.small(what, norm(&(product(&[a, x]) - b)), norm(a) * norm(x));
    }

    /// LAPACK's test of a least-squares solution: the residual is orthogonal to A's columns.
    #[track_caller]
    pub(crate) fn minimises(&self, what: &str, a: &Host, x: &Host, b: &Host) {
        assert_eq!(x.dim(), (a.ncols(), b.ncols()), "{}: {what}", self.case);
        let gradient = product(&[&adjoint(a), &(product(&[a, x]) - b)]);
        self.small(what, norm(&gradient), norm(a) * (norm(a) * norm(x) + norm(b)));
    }
}

/// From the right, so that a thin last factor makes it cheap.
pub(crate) fn product(factors: &[&Host]) -> Host {
    let (last, others) = factors.split_last().unwrap();
    others.iter().rev().fold((*last).clone(), |right, left| {
        assert_eq!(left.ncols(), right.nrows());
        let inner = left.ncols();
        let rows: Vec<_> = left.iter().copied().collect();
        let cols: Vec<_> = right.t().iter().copied().collect();
        Host::from_shape_fn((left.nrows(), right.ncols()), |(i, j)| {
            rows[i * inner..][..inner].iter().zip(&cols[j * inner..]).map(|(x, y)| x * y).sum()
        })
    })
}

pub(crate) fn adjoint(a: &Host) -> Host {
    a.t().mapv(|z| z.conj())
}

/// Frobenius's, which is NaN if any element is.
pub(crate) fn norm(a: &Host) -> f64 {
    a.iter().fold(0.0, |total: f64, z| if z.is_nan() { f64::NAN } else { total.hypot(z.norm()) })
}

/// The matrix of `shape` with the column `values` on its diagonal.
pub(crate) fn diagonal(values: &Host, shape: (usize, usize)) -> Host {
    let mut d = Host::zeros(shape);
    d.diag_mut().assign(&values.column(0));
    d
}

pub(crate) fn column(values: &[f64]) -> Host {
    Host::from_shape_fn((values.len(), 1), |(i, _)| values[i].into())
}

/// `a` with NaN wherever a routine that reads a Hermitian matrix's lower triangle must not look.
pub(crate) fn lower_only(a: &Host) -> Host {
    Host::from_shape_fn(a.dim(), |(i, j)| if i < j { f64::NAN.into() } else { a[[i, j]] })
}

pub(crate) fn is_lower(a: &Host) -> bool {
    a.indexed_iter().all(|((i, j), z)| i >= j || *z == Complex64::ZERO)
}

/// By elimination with partial pivoting.
pub(crate) fn determinant(a: &Host) -> Complex64 {
    let (mut a, n, mut result) = (a.clone(), a.nrows(), Complex64::ONE);
    for k in 0..n {
        let best = (k..n).max_by(|&p, &q| a[[p, k]].norm().total_cmp(&a[[q, k]].norm())).unwrap();
        if best != k {
            (0..n).for_each(|j| a.swap([k, j], [best, j]));
            result = result.neg();
        }
        result *= a[[k, k]];
        let row = a.slice(s![k, ..]).mapv(|z| z / a[[k, k]]);
        for i in k + 1..n {
            let multiple = a[[i, k]];
            a.row_mut(i).scaled_add(-multiple, &row);
        }
    }
    result
}
