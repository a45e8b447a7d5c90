//! Passes data from one GPU to another, each running code that was compiled for it.
//!
//! Without two GPUs: `rock run --emulate gfx1036,gfx803 -- cargo run --example two_gpus`.

use rock_hip::{Buffer, Device, Grid, Module, Result, Source};

const ADD_WAVE: &str = r#"
    extern "C" __global__ void add_wave(unsigned* x) { x[threadIdx.x] += warpSize; }"#;

fn add_wave(buffer: &mut Buffer<u32>) -> Result<()> {
    let slice = buffer.as_slice_mut();
    let (stream, grid) = (slice.stream(), Grid::new(1, slice.len() as u32));
    let code = Source::new("add_wave.hip", ADD_WAVE).compile(stream.device().arch())?;
    // SAFETY: this is the compiler's output, and there is one thread for each element.
    unsafe {
        let module = Module::load(stream.device(), code.bytes())?;
        module.function("add_wave")?.launch(stream, grid, [&slice])
    }
}

pub(crate) fn main() -> Result<()> {
    let first = Device::best()?;
    let is_peer = |other: &Device| *other != first && other.platform() == first.platform();
    let second = Device::list()?.into_iter().find(is_peer).unwrap_or_else(|| {
        println!("there is no second GPU, so two streams of the first stand in");
        first
    });

    let mut here = Buffer::upload(&first.stream()?, &[0, 100])?;
    let mut there = Buffer::zeroed(&second.stream()?, 2)?;
    add_wave(&mut here)?;
    there.as_slice_mut().copy_from_peer(&here)?;
    add_wave(&mut there)?;

    let waves = first.wave_size() + second.wave_size();
    assert_eq!(there.download()?, [waves, 100 + waves]);
    println!("the waves of {first} and {second} have {waves} lanes together");
    Ok(())
}
