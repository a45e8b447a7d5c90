//! Multiplies two matrices on the best device, and checks every element on the CPU.

use std::error::Error;

use rock_hip::{Buffer, Device};
use rock_kernels::{Engine, Op, Shape};

fn main() -> Result<(), Box<dyn Error>> {
    let (m, n, k) = (300, 200, 100);
    // With small integers every sum is exact, in whatever order a kernel adds.
    let a: Vec<f32> = (0..m * k).map(|i| (i % 13) as f32 - 6.0).collect();
    let b: Vec<f32> = (0..k * n).map(|i| (i % 7) as f32 - 3.0).collect();

    let device = Device::best()?;
    let stream = device.stream()?;
    let (a_device, b_device) = (Buffer::upload(&stream, &a)?, Buffer::upload(&stream, &b)?);
    let mut c_device = Buffer::zeroed(&stream, m * n)?;
    let shape = Shape::new(Op::None, Op::None, m, n, k);
    Engine::new(&stream)?.sgemm(&shape, 1.0, &a_device, &b_device, 0.0, &mut c_device)?;

    // Matrices are column-major.
    for (index, found) in c_device.download()?.into_iter().enumerate() {
        let (row, column) = (index % m, index / m);
        let expected: f32 = (0..k).map(|i| a[row + i * m] * b[i + column * k]).sum();
        if found != expected {
            return Err(format!("C[{row}, {column}] is {found}, and should be {expected}").into());
        }
    }
    println!("{m} x {k} times {k} x {n} on {}: all {} elements are right", device.name(), m * n);
    Ok(())
}
