//! The parts of the benchmarks that need no GPU: describing a product to rock-kernels, and checking its result.

pub mod verify;

use rock_kernels::{Op, Shape};
use rock_shapes::Product;

/// The transposes and sizes of `product`.
pub fn shape(product: &Product) -> Shape {
    let [op_a, op_b] = product.transposed.map(|it| if it { Op::Transpose } else { Op::None });
    let [m, n, k] = product.sizes;
    Shape::new(op_a, op_b, m, n, k).batch(product.batch)
}
