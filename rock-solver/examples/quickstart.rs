//! Multiplies two matrices on the GPU, and solves a system with the product.

use ndarray::array;
use rock_blas::{Blas, Matrix};
use rock_hip::Device;
use rock_solver::Solver;

fn main() -> rock_solver::Result<()> {
    let stream = Device::best()?.stream()?;
    let a = Matrix::upload(&stream, &array![[2.0, 1.0], [0.0, 4.0]])?;
    let b = Matrix::upload(&stream, &array![[1.0, 3.0], [2.0, 5.0]])?;

    let c = Blas::new(&stream)?.matmul(a.t(), &b)?;
    let x = Solver::new(&stream)?.lu(c)?.solve(&b)?.download()?;

    println!("{x:.3}");
    Ok(())
}
