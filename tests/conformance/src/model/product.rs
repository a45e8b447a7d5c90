//! A matrix product, as AMD's records and the benchmarks describe one.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Precision {
    F32,
    /// With sums in `f32`.
    F16,
    F16Sums,
}

impl Precision {
    pub(super) fn name(self) -> &'static str {
        ["f32", "f16", "f16-sums"][self as usize]
    }

    /// Of an element, and of a sum.
    fn bits(self) -> [u64; 2] {
        [[32, 32], [16, 32], [16, 16]][self as usize]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Product {
    pub precision: Precision,
    pub transposed: [bool; 2],
    /// m, n and k.
    pub sizes: [u64; 3],
    pub batch: u64,
    /// Of A, B and C.
    pub leading: [u64; 3],
}

impl Product {
    pub(super) fn dense(
        precision: Precision,
        transposed: [bool; 2],
        sizes: [u64; 3],
        batch: u64,
    ) -> Self {
        let [m, n, k] = sizes;
        let leading = [if transposed[0] { k } else { m }, if transposed[1] { n } else { k }, m];
        Self { precision, transposed, sizes, batch, leading }
    }

    pub(super) fn operations(&self) -> f64 {
        2.0 * self.sizes.iter().product::<u64>() as f64 * self.batch as f64
    }

    /// Of A, B and C.
    pub(super) fn bytes(&self) -> [u64; 3] {
        let ([m, n, k], [a, b]) = (self.sizes, self.transposed);
        let columns = [if a { m } else { k }, if b { k } else { n }, n];
        [0, 1, 2]
            .map(|at| self.leading[at] * columns[at] * self.batch * self.precision.bits()[0] / 8)
    }

    pub(super) fn ops(&self) -> String {
        self.transposed.map(|it| if it { 'T' } else { 'N' }).iter().collect()
    }

    /// As `products.c` reads it. The first word names it.
    pub(super) fn line(&self) -> String {
        let ([bits, sum_bits], [m, n, k], [a, b, c]) =
            (self.precision.bits(), self.sizes, self.leading);
        let words =
            format!("{bits} {sum_bits} {} {m} {n} {k} {} {a} {b} {c}", self.ops(), self.batch);
        format!("{} {words}\n", words.replace(' ', "-"))
    }
}

impl fmt::Display for Product {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([m, n, k], precision) = (self.sizes, self.precision.name());
        let batch = if self.batch > 1 { format!(", {} times", self.batch) } else { String::new() };
        f.pad(&format!("{precision} {} {m} x {n} x {k}{batch}", self.ops()))
    }
}
