//! Solves Poisson's equation, ∇²u = f, on a periodic grid, without leaving the device.
//!
//! rock-rand draws the charge f, rock-fft takes it to frequencies and back, and a kernel through
//! rock-hip divides by the eigenvalues of the five-point Laplacian between. The host checks the
//! answer by applying that Laplacian.

use ndarray::Array2;
use rock_fft::Plan;
use rock_hip::{Buffer, Device, Grid, Module, Source};
use rock_rand::{Engine, Generator, Normal};

const ROWS: usize = 48;
const COLS: usize = 64;

const DIVIDE: &str = r#"
    // One block for each row of the spectrum, and one thread for each of its frequencies.
    extern "C" __global__ void divide(double2* spectrum, unsigned cols) {
        double eigenvalue = 2 * cospi(2.0 * blockIdx.x / gridDim.x)
                          + 2 * cospi(2.0 * threadIdx.x / cols) - 4;
        unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
        // A periodic grid holds no net charge, so the mean is left out.
        spectrum[at] *= at == 0 ? 0 : 1 / eigenvalue;
    }"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let mut random = Generator::new(&stream, Engine::Philox { seed: 1 })?;
    let (forward, back) = (Plan::rfft(&stream, [ROWS, COLS])?, Plan::irfft(&stream, [ROWS, COLS])?);
    let code = Source::new("divide.hip", DIVIDE).compile(device.arch())?;

    let charge = random.sample(ROWS * COLS, Normal::new(0.0f64, 1.0)?)?;
    let mut spectrum = Buffer::zeroed(&stream, forward.output_len())?;
    let mut potential = Buffer::zeroed(&stream, ROWS * COLS)?;
    forward.execute(&charge, &mut spectrum)?;
    // SAFETY: the kernel is the one above, and each thread has its own element of the spectrum.
    unsafe {
        let divide = Module::load(device, code.bytes())?.function("divide")?;
        let grid = Grid::new(ROWS as u32, COLS as u32 / 2 + 1);
        divide.launch(&stream, grid, [&spectrum.as_slice_mut(), &(COLS as u32)])?;
    }
    back.execute(&spectrum, &mut potential)?;

    let (f, u) = (charge.download_array((ROWS, COLS))?, potential.download_array((ROWS, COLS))?);
    let f = &f - f.sum() / f.len() as f64;
    let laplacian = Array2::from_shape_fn(u.dim(), |(i, j)| {
        let at = |down: usize, right: usize| u[((i + down) % ROWS, (j + right) % COLS)];
        at(1, 0) + at(ROWS - 1, 0) + at(0, 1) + at(0, COLS - 1) - 4.0 * at(0, 0)
    });
    let residual = ((laplacian - &f).pow2().sum() / f.pow2().sum()).sqrt();
    println!("a grid of {ROWS} by {COLS}, with a relative residual of {residual:.1e}");
    Ok(())
}
