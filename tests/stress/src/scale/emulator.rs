//! The emulator, with more of one thing at a time.

use anyhow::{Result, ensure};
use rock_hip::{Buffer, Function, Grid, Module, Stream};

use super::{Bench, KERNEL, timed};

const BLOCK: u32 = 64;

fn load(bench: &Bench) -> Result<Function> {
    // SAFETY: the code is that of `KERNEL`.
    Ok(unsafe { Module::load(bench.device, bench.code.bytes()) }?.function(KERNEL)?)
}

fn zeros(stream: &Stream, blocks: usize) -> Result<Buffer<f32>> {
    Ok(Buffer::zeroed(stream, blocks * BLOCK as usize)?)
}

fn add_one(kernel: &Function, x: &mut Buffer<f32>) -> Result<()> {
    let (grid, x) = (Grid::new(x.len() as u32 / BLOCK, BLOCK), x.as_slice_mut());
    // SAFETY: there is a thread for each element, which touches no other.
    Ok(unsafe { kernel.launch(x.stream(), grid, [&x]) }?)
}

fn expect(x: &Buffer<f32>, sum: usize) -> Result<()> {
    ensure!(x.slice(x.len() - 1..)?.download()? == [sum as f32], "the sum is wrong");
    Ok(())
}

pub(super) fn workgroups(bench: &Bench, count: usize) -> Result<f64> {
    let (kernel, mut x) = (load(bench)?, zeros(&bench.device.stream()?, count)?);
    timed(|| add_one(&kernel, &mut x).and_then(|()| expect(&x, 1)))
}

pub(super) fn launches(bench: &Bench, count: usize) -> Result<f64> {
    let (kernel, mut x) = (load(bench)?, zeros(&bench.device.stream()?, 1)?);
    timed(|| (0..count).try_for_each(|_| add_one(&kernel, &mut x)).and_then(|()| expect(&x, count)))
}

pub(super) fn graph_nodes(bench: &Bench, count: usize) -> Result<f64> {
    let (kernel, stream) = (load(bench)?, bench.device.stream()?);
    let mut x = zeros(&stream, 1)?;
    timed(|| {
        let add_all = || Ok((0..count).try_for_each(|_| add_one(&kernel, &mut x)));
        let (graph, queued) = stream.capture_with(add_all)?;
        queued?;
        graph.replay()?;
        expect(&x, count)
    })
}

pub(super) fn allocations(bench: &Bench, count: usize) -> Result<f64> {
    let stream = bench.device.stream()?;
    timed(|| {
        (0..count).map(|_| zeros(&stream, 1)).collect::<Result<Vec<_>>>()?;
        Ok(stream.synchronize()?)
    })
}

pub(super) fn modules(bench: &Bench, count: usize) -> Result<f64> {
    let mut x = zeros(&bench.device.stream()?, 1)?;
    timed(|| {
        let kernels = (0..count).map(|_| load(bench)).collect::<Result<Vec<_>>>()?;
        kernels.iter().try_for_each(|kernel| add_one(kernel, &mut x))?;
        expect(&x, count)
    })
}

/// Each has work when the device is waited for.
pub(super) fn streams(bench: &Bench, count: usize) -> Result<f64> {
    let kernel = load(bench)?;
    timed(|| {
        let buffers = (0..count).map(|_| zeros(&bench.device.stream()?, 1));
        let mut buffers = buffers.collect::<Result<Vec<_>>>()?;
        buffers.iter_mut().try_for_each(|x| add_one(&kernel, x))?;
        bench.device.synchronize()?;
        buffers.iter().try_for_each(|x| expect(x, 1))
    })
}
