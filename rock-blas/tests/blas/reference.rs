//! Linear algebra by its definitions, in `Complex64`, with the scale of each result's rounding.

use std::ops::{Add, Mul};

use rock_blas::{Complex64, Diagonal, Op, Side, Triangle};

pub(crate) const NAN: Complex64 = Complex64::new(f64::NAN, f64::NAN);

/// A matrix, or with one column a vector.
#[derive(Clone, Debug)]
pub(crate) struct Dense {
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    values: Vec<Complex64>,
    /// A bound on the sum of the magnitudes of the terms that made any one element.
    pub(crate) scale: f64,
}

pub(crate) fn inside(triangle: Triangle, i: usize, j: usize) -> bool {
    if triangle == Triangle::Upper { i <= j } else { i >= j }
}

/// The row and column of each element of a packed triangle.
pub(crate) fn packing(triangle: Triangle, n: usize) -> Vec<(usize, usize)> {
    let all = (0..n).flat_map(|j| (0..n).map(move |i| (i, j)));
    all.filter(|&(i, j)| inside(triangle, i, j)).collect()
}

impl Dense {
    pub(crate) fn new(
        rows: usize,
        cols: usize,
        element: &mut dyn FnMut(usize, usize) -> Complex64,
    ) -> Self {
        let values: Vec<_> = (0..rows * cols).map(|at| element(at / cols, at % cols)).collect();
        let scale = values.iter().map(|value| value.l1_norm()).fold(0.0, f64::max);
        Self { rows, cols, values, scale }
    }

    pub(crate) fn number(value: Complex64, scale: f64) -> Self {
        Self { rows: 1, cols: 1, values: vec![value], scale }
    }

    pub(crate) fn at(&self, i: usize, j: usize) -> Complex64 {
        self.values[i * self.cols + j]
    }

    pub(crate) fn values(&self) -> &[Complex64] {
        &self.values
    }

    fn map(&self, element: &dyn Fn(usize, usize) -> Complex64) -> Self {
        Self { scale: self.scale, ..Self::new(self.rows, self.cols, &mut |i, j| element(i, j)) }
    }

    pub(crate) fn t(&self) -> Self {
        Self { scale: self.scale, ..Self::new(self.cols, self.rows, &mut |i, j| self.at(j, i)) }
    }

    pub(crate) fn conj_if(&self, conjugate: bool) -> Self {
        self.map(&|i, j| if conjugate { self.at(i, j).conj() } else { self.at(i, j) })
    }

    pub(crate) fn op(&self, op: Op) -> Self {
        if op == Op::None { self.clone() } else { self.t().conj_if(op == Op::Adjoint) }
    }

    pub(crate) fn times_from(&self, side: Side, other: &Self) -> Self {
        if side == Side::Left { self * other } else { other * self }
    }

    pub(crate) fn diagonal_matrix(&self) -> Self {
        Self::new(self.rows, self.rows, &mut |i, j| self.at(i, 0) * f64::from(i == j))
    }

    pub(crate) fn symmetric(&self, triangle: Triangle, hermitian: bool) -> Self {
        let mirror = self.t().conj_if(hermitian);
        self.map(&|i, j| match (hermitian && i == j, inside(triangle, i, j)) {
            (true, _) => self.at(i, j).re.into(),
            (_, true) => self.at(i, j),
            (_, false) => mirror.at(i, j),
        })
    }

    pub(crate) fn triangular(&self, triangle: Triangle, diagonal: Diagonal) -> Self {
        Self::new(self.rows, self.cols, &mut |i, j| match inside(triangle, i, j) {
            true if i == j && diagonal == Diagonal::Unit => Complex64::ONE,
            true => self.at(i, j),
            false => Complex64::ZERO,
        })
    }

    /// This in `triangle`, and `rest` elsewhere.
    pub(crate) fn only(&self, triangle: Triangle, rest: &Self) -> Self {
        self.map(&|i, j| if inside(triangle, i, j) { self.at(i, j) } else { rest.at(i, j) })
    }

    /// The matrix of `rows` rows whose band this stores, with `upper` diagonals above the main one.
    pub(crate) fn unband(&self, rows: usize, upper: usize) -> Self {
        Self::new(rows, self.cols, &mut |i, j| match (upper + i).checked_sub(j) {
            Some(row) if row < self.rows => self.at(row, j),
            _ => Complex64::ZERO,
        })
    }

    pub(crate) fn unpack(&self, triangle: Triangle, n: usize) -> Self {
        let mut full = Self { scale: self.scale, ..Self::new(n, n, &mut |_, _| Complex64::ZERO) };
        for ((i, j), value) in packing(triangle, n).into_iter().zip(&self.values) {
            full.values[i * n + j] = *value;
        }
        full
    }

    pub(crate) fn pack(&self, triangle: Triangle) -> Self {
        let values: Vec<_> =
            packing(triangle, self.rows).into_iter().map(|(i, j)| self.at(i, j)).collect();
        Self { rows: values.len(), cols: 1, values, scale: self.scale }
    }

    /// Fails unless each element is within `own` of its size plus `sums` of the scale.
    #[track_caller]
    pub(crate) fn assert_near(&self, found: &Self, own: f64, sums: f64, context: &str) {
        assert_eq!((found.rows, found.cols), (self.rows, self.cols), "{context}");
        let scale = self.scale.max(found.scale);
        assert!(scale.is_finite(), "{context}: an infinity in {found:?}");
        for (at, (wanted, found)) in self.values.iter().zip(&found.values).enumerate() {
            let allowed = own * wanted.norm() + sums * scale;
            assert!(
                (found - wanted).norm() <= allowed || (wanted.is_nan() && found.is_nan()),
                "{context}: ({}, {}) of {}x{} is {found}, not {wanted} within {allowed:e}",
                at / self.cols,
                at % self.cols,
                self.rows,
                self.cols
            );
        }
    }
}

impl Mul for &Dense {
    type Output = Dense;

    fn mul(self, other: Self) -> Dense {
        assert_eq!(self.cols, other.rows);
        let mut product = Dense::new(self.rows, other.cols, &mut |i, j| {
            let (mut sum, mut k) = (Complex64::ZERO, 0);
            while k < self.cols {
                let (a, b) = (self.values[i * self.cols + k], other.values[k * other.cols + j]);
                sum.re += a.re * b.re - a.im * b.im;
                sum.im += a.re * b.im + a.im * b.re;
                k += 1;
            }
            sum
        });
        let row_sum = |row: &[Complex64]| row.iter().map(|value| value.l1_norm()).sum::<f64>();
        let norm = self.values.chunks(self.cols.max(1)).map(row_sum).fold(0.0, f64::max);
        product.scale = norm * other.scale;
        product
    }
}

/// As in BLAS, a factor of 0 means that the matrix is not read.
impl Mul<Complex64> for Dense {
    type Output = Self;

    fn mul(mut self, factor: Complex64) -> Self {
        for value in &mut self.values {
            *value = if factor == Complex64::ZERO { factor } else { *value * factor };
        }
        Self { scale: self.scale * factor.l1_norm(), ..self }
    }
}

impl Add for Dense {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        assert_eq!((self.rows, self.cols), (other.rows, other.cols));
        Self { scale: self.scale + other.scale, ..self.map(&|i, j| self.at(i, j) + other.at(i, j)) }
    }
}
