//! Compiles a kernel at run time, for whichever GPU there is, and launches it.

use rock_hip::{Buffer, Device, Grid, Module, Result, Source};

const SAXPY: &str = r#"
    extern "C" __global__ void saxpy(unsigned n, float a, const float* x, float* y) {
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] += a * x[i];
    }"#;

pub(crate) fn main() -> Result<()> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let code = Source::new("saxpy.hip", SAXPY).compile(device.arch())?;
    // SAFETY: this is the compiler's output, and it has no device variables.
    let saxpy = unsafe { Module::load(device, code.bytes()) }?.function("saxpy")?;

    let n = 10_000u32;
    let ramp: Vec<f32> = (0..n).map(|i| i as f32).collect();
    let x = Buffer::upload(&stream, &ramp)?;
    let mut y = Buffer::upload(&stream, &ramp)?;
    let threads = saxpy.best_block_size(0)?;
    let grid = Grid::new(n.div_ceil(threads), threads);
    // SAFETY: the kernel stays within `n` elements of both, and writes only `y`.
    unsafe { saxpy.launch(&stream, grid, [&n, &2.0f32, &x, &y.as_slice_mut()]) }?;

    assert!(y.download()?.iter().zip(&ramp).all(|(&y, &x)| y == 3.0 * x));
    println!("{device} computed {n} elements, in blocks of {threads}");
    Ok(())
}
