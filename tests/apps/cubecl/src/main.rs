//! Multiplies a matrix by a vector with cubecl's HIP back end, and compares with the CPU.
//!
//! cubecl opens HIP by its path, asks `hipconfig` for the headers, and compiles with hipRTC.

use cubecl::hip::{AmdDevice, HipRuntime};
use cubecl::prelude::*;

const ROWS: usize = 37;
const COLUMNS: usize = 300;
const THREADS: u32 = 128;

/// One workgroup to a row. Each wave sums its lanes, and the waves meet in shared memory.
#[cube(launch)]
fn gemv(matrix: &Array<f32>, x: &Array<f32>, y: &mut Array<f32>) {
    let mut sum = 0f32;
    let mut column = UNIT_POS as usize;
    while column < x.len() {
        sum += matrix[CUBE_POS * x.len() + column] * x[column];
        column += CUBE_DIM as usize;
    }
    let mut waves = SharedMemory::<f32>::new(4usize);
    let of_wave = plane_sum(sum);
    if UNIT_POS % PLANE_DIM == 0 {
        waves[(UNIT_POS / PLANE_DIM) as usize] = of_wave;
    }
    sync_cube();
    if UNIT_POS == 0 {
        let mut total = 0f32;
        for wave in 0..CUBE_DIM / PLANE_DIM {
            total += waves[wave as usize];
        }
        y[CUBE_POS] = total;
    }
}

fn main() {
    // Small integers, so that every order of summation gives the same bits.
    let numbers = |count: usize, modulus: usize| -> Vec<f32> {
        (0..count).map(|index| (index * index % modulus) as f32 - 20.0).collect()
    };
    let (matrix, x) = (numbers(ROWS * COLUMNS, 101), numbers(COLUMNS, 53));
    let dot = |row: &[f32]| row.iter().zip(&x).map(|(a, b)| a * b).sum();
    let expected: Vec<f32> = matrix.chunks(COLUMNS).map(dot).collect();

    let client = HipRuntime::client(&AmdDevice::default());
    let y = client.empty(ROWS * size_of::<f32>());
    // SAFETY: each length is that of its allocation.
    let (on_device_matrix, on_device_x, on_device_y) = unsafe {
        let upload = |values: &[f32]| {
            ArrayArg::from_raw_parts(client.create_from_slice(f32::as_bytes(values)), values.len())
        };
        (upload(&matrix), upload(&x), ArrayArg::from_raw_parts(y.clone(), ROWS))
    };
    let (groups, threads) = (CubeCount::Static(ROWS as u32, 1, 1), CubeDim::new_1d(THREADS));
    gemv::launch::<HipRuntime>(&client, groups, threads, on_device_matrix, on_device_x, on_device_y);

    let found = client.read_one(y).expect("the kernel compiles and runs");
    assert_eq!(f32::from_bytes(&found), expected);
    println!("{ROWS} rows equal the CPU's");
}
