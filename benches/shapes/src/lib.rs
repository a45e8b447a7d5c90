//! What the GEMM benchmark and `cargo xtask model gemm` share: the products that a user asks for, and
//! the figures that sum up their ratios. It needs no GPU, and none of the crates that use one.

pub mod choice;
mod random;
mod ratios;
mod table;

use rock_core::DataType;

pub use ratios::{geometric_mean, sum_up};

/// A batch of products of dense, column-major matrices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Product {
    /// What the results call it.
    pub name: String,
    /// The type of A and B. C has the same, or `i32` for bytes.
    pub input: DataType,
    /// Whether A is stored transposed, and whether B is.
    pub transposed: [bool; 2],
    /// m, n and k.
    pub sizes: [usize; 3],
    /// The number of products.
    pub batch: usize,
}

impl Product {
    /// Elements in one A, one B and one C.
    pub fn elements(&self) -> [usize; 3] {
        let [m, n, k] = self.sizes;
        [m * k, k * n, m * n]
    }

    /// Bytes in all of A, of B and of C, or `usize::MAX` if they are more.
    pub fn bytes(&self) -> [usize; 3] {
        let output = if self.input == DataType::I8 { DataType::I32 } else { self.input };
        let types = [self.input, self.input, output];
        let elements = self.elements().map(|each| each.saturating_mul(self.batch));
        [0, 1, 2].map(|index| elements[index].saturating_mul(types[index].size()))
    }

    /// Real multiplications and additions in the whole batch.
    pub fn operations(&self) -> f64 {
        let each = if self.input.is_complex() { 8.0 } else { 2.0 };
        each * self.sizes.iter().map(|&size| size as f64).product::<f64>() * self.batch as f64
    }

    /// Its transposes and sizes, as in `TN 512x512x64 x96`, after its type unless that is `f32`.
    pub fn describe(&self) -> String {
        let ([a, b], [m, n, k]) =
            (self.transposed.map(|it| if it { 'T' } else { 'N' }), self.sizes);
        let batch = if self.batch > 1 { format!(" x{}", self.batch) } else { String::new() };
        let input = self.input;
        let input = if input == DataType::F32 { String::new() } else { format!("{input} ") };
        format!("{input}{a}{b} {m}x{n}x{k}{batch}")
    }
}
