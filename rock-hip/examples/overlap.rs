//! Passes data through a kernel in chunks, on two streams that take turns, so that one chunk's
//! copies overlap the other's kernel and the host's own work.

use std::collections::VecDeque;

use rock_hip::{Buffer, Device, Grid, Module, Pinned, Result, Source, Transfer};

const SQUARE: &str = r#"
    extern "C" __global__ void square(unsigned* x) {
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        x[i] *= x[i];
    }"#;
const CHUNK: usize = 4096;

/// A chunk on its way: the memory on the device, and the copies there and back.
type Flight = (Buffer<u32>, Transfer<u32>, Transfer<u32>);

pub(crate) fn main() -> Result<()> {
    let device = Device::best()?;
    let code = Source::new("square.hip", SQUARE).compile(device.arch())?;
    // SAFETY: this is the compiler's output, and it has no device variables.
    let square = unsafe { Module::load(device, code.bytes()) }?.function("square")?;

    let input: Vec<u32> = (0..8 * CHUNK as u32).collect();
    let mut output = Vec::new();
    let mut land = |(buffer, up, down): Flight| -> Result<_> {
        let result = down.wait()?;
        output.extend_from_slice(&result);
        Ok((buffer, up.wait()?, result))
    };

    let mut flights = VecDeque::new();
    for chunk in input.chunks_exact(CHUNK) {
        let (mut buffer, mut source, result) = match flights.len() {
            2 => land(flights.pop_front().expect("there are two"))?,
            _ => {
                let pinned = || Pinned::zeroed(device, CHUNK);
                (Buffer::zeroed(&device.stream()?, CHUNK)?, pinned()?, pinned()?)
            }
        };
        source.copy_from_slice(chunk);
        let mut slice = buffer.as_slice_mut();
        let up = slice.copy_from_pinned(source)?;
        // SAFETY: there is one thread for each element.
        unsafe { square.launch(slice.stream(), Grid::new(CHUNK as u32 / 256, 256), [&slice]) }?;
        let down = buffer.as_slice().copy_to_pinned(result)?;
        flights.push_back((buffer, up, down));
    }
    for flight in flights {
        land(flight)?;
    }

    assert!(output.iter().copied().eq(input.iter().map(|x| x * x)));
    println!("{device} squared {} numbers", output.len());
    Ok(())
}
