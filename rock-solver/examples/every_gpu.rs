//! Solves one system on each GPU. Where the installed ROCm cannot serve one, it says why.

use ndarray::array;
use rock_blas::{Matrix, Vector};
use rock_hip::Device;
use rock_solver::{ErrorKind, Result, Solver};

fn solve_on(device: Device) -> Result<Vec<f32>> {
    let stream = device.stream()?;
    let solver = Solver::new(&stream)?;
    let a = Matrix::upload(&stream, &array![[2.0f32, 1.0], [4.0, 4.0]])?;
    let b = Vector::upload(&stream, &[4.0f32, 12.0])?;
    Ok(solver.lu(a)?.solve(b)?.download()?.to_vec())
}

fn main() -> Result<()> {
    for device in Device::list()? {
        match solve_on(device) {
            Ok(x) => println!("{}: x = {x:?}", device.arch()),
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                println!("{}: {error}", device.arch());
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
