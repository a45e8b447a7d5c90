//! Matrices on the host, always in complex double precision.

use std::ops::{Index, IndexMut, Mul, Sub};

pub(crate) use num_complex::Complex64 as C;

#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    /// By columns.
    pub(crate) data: Vec<C>,
}

impl Matrix {
    pub(crate) fn new<T: Into<C>>(
        rows: usize,
        cols: usize,
        mut at: impl FnMut(usize, usize) -> T,
    ) -> Self {
        Self { rows, cols, data: (0..rows * cols).map(|k| at(k % rows, k / rows).into()).collect() }
    }

    pub(crate) fn identity(n: usize) -> Self {
        Self::diagonal(&vec![1.0; n])
    }

    pub(crate) fn diagonal(values: &[f64]) -> Self {
        Self::new(values.len(), values.len(), |i, j| if i == j { values[i] } else { 0.0 })
    }

    pub(crate) fn map(&self, change: impl Fn(C) -> C) -> Self {
        Self { data: self.data.iter().copied().map(change).collect(), ..*self }
    }

    /// Times 2 to a power, which need not be a number itself.
    pub(crate) fn scaled(&self, power: i32) -> Self {
        self.map(|x| x * 2f64.powi(power / 2) * 2f64.powi(power - power / 2))
    }

    pub(crate) fn transpose(&self) -> Self {
        Self::new(self.cols, self.rows, |i, j| self[(j, i)])
    }

    pub(crate) fn adjoint(&self) -> Self {
        self.transpose().map(|x| x.conj())
    }

    /// The elements that `keeps` chooses by their row and column, and `other` elsewhere.
    pub(crate) fn masked(&self, other: f64, keeps: impl Fn(usize, usize) -> bool) -> Self {
        Self::new(
            self.rows,
            self.cols,
            |i, j| if keeps(i, j) { self[(i, j)] } else { other.into() },
        )
    }

    pub(crate) fn triangle(&self, is_upper: bool, other: f64) -> Self {
        self.masked(other, |i, j| i == j || (i < j) == is_upper)
    }

    pub(crate) fn corner(&self, rows: usize, cols: usize) -> Self {
        Self::new(rows, cols, |i, j| self[(i, j)])
    }

    pub(crate) fn reals(&self) -> Vec<f64> {
        self.data.iter().map(|x| x.re).collect()
    }

    /// The Frobenius norm. It is summed in pairs, so that its own error is far below any threshold.
    pub(crate) fn norm(&self) -> f64 {
        fn squares(x: &[C]) -> f64 {
            match x.split_at(x.len() / 2) {
                ([], few) => few.iter().map(C::norm_sqr).sum(),
                (left, right) => squares(left) + squares(right),
            }
        }
        squares(&self.data).sqrt()
    }

    /// How far its columns are from orthonormal.
    pub(crate) fn skew(&self) -> f64 {
        (&(&self.adjoint() * self) - &Self::identity(self.cols)).norm()
    }

    /// In falling order, by one-sided Jacobi rotations.
    pub(crate) fn singular_values(&self) -> Vec<f64> {
        let tall = if self.rows < self.cols { self.adjoint() } else { self.clone() };
        let mut columns: Vec<Vec<C>> = tall.data.chunks(tall.rows).map(Vec::from).collect();
        let dot = |p: &[C], q: &[C]| p.iter().zip(q).map(|(p, q)| p.conj() * q).sum::<C>();
        let (count, floor) = (columns.len(), self.norm() * f64::EPSILON);
        let mut rotated = true;
        while std::mem::take(&mut rotated) {
            for (i, j) in (0..count).flat_map(|i| (i + 1..count).map(move |j| (i, j))) {
                let [p, q] = columns.get_disjoint_mut([i, j]).unwrap();
                let (pp, qq, pq) = (dot(p, p).re, dot(q, q).re, dot(p, q));
                if pq.norm() <= floor * pp.max(qq).sqrt() {
                    continue;
                }
                let zeta = (qq - pp) / (2.0 * pq.norm());
                let tangent = zeta.signum() / (zeta.abs() + zeta.hypot(1.0));
                let c = tangent.hypot(1.0).recip();
                let s = pq.unscale(pq.norm()) * c * tangent;
                for (p, q) in p.iter_mut().zip(q) {
                    (*p, *q) = (*p * c - s.conj() * *q, s * *p + *q * c);
                }
                rotated = true;
            }
        }
        let mut values: Vec<f64> = columns.iter().map(|p| dot(p, p).re.sqrt()).collect();
        values.sort_by(|a, b| b.total_cmp(a));
        values
    }

    /// Of a Hermitian matrix, in rising order.
    pub(crate) fn eigenvalues(&self) -> Vec<f64> {
        let shift = self.norm();
        let definite = &Self::diagonal(&vec![shift; self.rows]) - self;
        definite.singular_values().iter().map(|value| shift - value).collect()
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = C;

    fn index(&self, (i, j): (usize, usize)) -> &C {
        &self.data[i + j * self.rows]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut C {
        &mut self.data[i + j * self.rows]
    }
}

impl Mul for &Matrix {
    type Output = Matrix;

    fn mul(self, right: Self) -> Matrix {
        assert_eq!(self.cols, right.rows);
        let sum = |i, j| (0..self.cols).map(|k| self[(i, k)] * right[(k, j)]).sum::<C>();
        Matrix::new(self.rows, right.cols, sum)
    }
}

impl Sub for &Matrix {
    type Output = Matrix;

    fn sub(self, right: Self) -> Matrix {
        assert_eq!((self.rows, self.cols), (right.rows, right.cols));
        Matrix::new(self.rows, self.cols, |i, j| self[(i, j)] - right[(i, j)])
    }
}
