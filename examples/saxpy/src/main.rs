//! y += a x, with a kernel that `build.rs` compiled.
//!
//! `ROCK_GFX=gfx1036 cargo run -p saxpy --features source`

use rock_hip::{Buffer, Device, Embedded, Grid, include_kernels};

static SAXPY: Embedded = include_kernels!("saxpy");

fn main() -> rock_hip::Result<()> {
    let (n, a) = (1000u32, 2.0f32);
    let device = Device::best()?;
    let stream = device.stream()?;
    let x = Buffer::upload(&stream, &(0..n).map(|i| i as f32).collect::<Vec<_>>())?;
    let mut y = Buffer::upload(&stream, &vec![1.0f32; x.len()])?;
    // SAFETY: the kernel has no device variables, stays within `n` elements and writes only `y`.
    unsafe {
        let saxpy = SAXPY.load(device)?.function("saxpy")?;
        saxpy.launch(&stream, Grid::new(n.div_ceil(256), 256), [&n, &a, &x, &y.as_slice_mut()])?;
    }
    let sum: f32 = y.download()?.iter().sum();
    let when = if SAXPY.is_compiled_for(device.arch()) { "by build.rs" } else { "at run time" };
    println!("sum {sum}, on {} with a kernel compiled {when}", device.arch());
    Ok(())
}
