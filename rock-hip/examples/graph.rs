//! Records the steps of an iteration once, and replays them.

use rock_hip::{Buffer, Device, Grid, Managed, Module, Result, Source};

const ADD: &str = r#"
    extern "C" __global__ void add(const unsigned long long* pair, unsigned long long* next) {
        next[0] = pair[1];
        next[1] = pair[0] + pair[1];
    }"#;

pub(crate) fn main() -> Result<()> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let code = Source::new("add.hip", ADD).compile(device.arch())?;
    // SAFETY: this is the compiler's output, and it has no device variables.
    let add = unsafe { Module::load(device, code.bytes()) }?.function("add")?;
    let mut pair = Managed::<u64>::zeroed(&stream, 2)?;

    let step = stream.capture(|| {
        let mut next = Buffer::<u64>::zeroed(&stream, 2)?;
        // SAFETY: one thread reads two elements of `pair` and writes two of `next`.
        unsafe { add.launch(&stream, Grid::new(1, 1), [&*pair, &next.as_slice_mut()]) }?;
        pair.as_slice_mut().copy_from(&next)
    })?;
    // The graph keeps the kernel, as it does `next`.
    drop(add);

    pair.host()?.copy_from_slice(&[0, 1]);
    for _ in 0..50 {
        step.replay()?;
    }
    let fibonacci = pair.host()?[0];
    assert_eq!(fibonacci, 12_586_269_025);
    println!("the 50th Fibonacci number is {fibonacci}");
    Ok(())
}
