//! Evaluates an expression on the GPU, multiplies two matrices, and solves a system with the product.

use ndarray::array;
use rock_array::prelude::*;
use rock_blas::{Blas, Matrix};
use rock_hip::Device;
use rock_solver::Solver;

fn main() -> rock_solver::Result<()> {
    let stream = Device::best()?.stream()?;
    let a = Matrix::upload(&stream, &array![[2.0, 1.0], [0.0, 4.0]])?;
    let b = Matrix::upload(&stream, &array![[1.0, 3.0], [2.0, 5.0]])?;

    let y = ((&b - b.mean_axis(Axis(0))) * 2.0).eval()?;
    let c = Blas::new(&stream)?.matmul(a.t(), &b)?;
    let x = Solver::new(&stream)?.lu(c)?.solve(&y)?;

    println!("{x:.3}");
    Ok(())
}
