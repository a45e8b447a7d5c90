//! Fused expressions beside a copy of as many bytes, PyTorch and CuPy; and what an expression adds to a launch.

mod peers;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ndarray::Array2;
use rock_array::prelude::*;
use rock_hip::{Device, Grid, Module, Source, Stream};

use self::peers::{peers, print_row, time};

const SIDE: usize = 8192;

fn main() -> Result<()> {
    let stream = Device::best()?.stream()?;
    println!("{}, {SIDE} x {SIDE} in f32", stream.device());
    throughput(&stream)?;
    overhead(&stream)
}

fn throughput(stream: &Stream) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    let [hx, hy] = [(); 2].map(|()| Array2::from_shape_simple_fn((SIDE, SIDE), || rng.f32()));
    let (x, y) = (&Array::upload(stream, &hx)?, &Array::upload(stream, &hy)?);
    let (row, mut output) = (y.slice(s![0, ..])?, x.to_owned()?);
    // A copy makes two passes over an array's bytes.
    let pass = time(stream, || output.assign(y))? / 2.0;

    // The arrays' worth of bytes that each moves, and one of its elements by the CPU.
    let (i, j) = (SIDE - 3, 5);
    let squares = |axis, at| (&hx.index_axis(axis, at) - &hy.index_axis(axis, at)).pow2().sum();
    let least = (0..SIDE).min_by(|&a, &b| hx[[i, a]].total_cmp(&hx[[i, b]])).unwrap_or_default();
    macro_rules! rows {
        ($($name:literal, $passes:literal, $expression:expr, $at:expr => $expected:expr;)*) => {[$({
            let found = $expression.cast::<f32>().download()?[$at];
            ensure!((found / $expected - 1.0).abs() < 1e-5, "{} is wrong", $name);
            ($name, $passes, time(stream, || $expression.eval().map(drop))?)
        }),*]};
    }
    let rows = rows! {
        "x + y", 3.0, x + y, [i, j] => hx[[i, j]] + hy[[i, j]];
        "tanh(2x + row) y", 3.0, (x * 2.0 + row).tanh() * y, [i, j] => (2.0 * hx[[i, j]] + hy[[0, j]]).tanh() * hy[[i, j]];
        "x.T + y", 3.0, x.t() + y, [i, j] => hx[[j, i]] + hy[[i, j]];
        "sum((x - y)², axis 0)", 2.0, (x - y).pow2().sum_axis(0), j => squares(Axis(1), j);
        "sum((x - y)², axis 1)", 2.0, (x - y).pow2().sum_axis(1), i => squares(Axis(0), i);
        "argmin along rows", 1.0, x.argmin_axis(1), i => least as f32;
    };
    let peers = peers(&["array".into(), SIDE.to_string()]);
    for (row, (name, passes, ours)) in rows.into_iter().enumerate() {
        print_row(
            name,
            ours,
            &format!("{:.2} of a copy's speed", passes * pass / ours),
            &peers,
            row,
        );
    }
    Ok(())
}

/// The host's time for a call, less that for a plain launch with as large an argument. Each
/// round fits the driver's queue.
fn overhead(stream: &Stream) -> Result<()> {
    let device = stream.device();
    let code = Source::new(
        "empty.hip",
        "struct Task { long long words[40]; }; extern \"C\" __global__ void empty(float*, Task) {}",
    );
    // SAFETY: the image is the compiler's.
    let empty =
        unsafe { Module::load(device, code.compile(device.arch())?.bytes()) }?.function("empty")?;
    let [x, y, mut z] =
        [(); 3].map(|()| Array::<f32, _>::zeros(stream, (8, 8)).expect("256 bytes are free"));
    let (row, mut sums) = (y.slice(s![0, ..])?, Array::<f32, _>::zeros(stream, 8)?);
    let names = ["a plain launch", "x + y", "tanh(2x + row) y", "sum((x - y)², axis 1)"];
    let mut times = [const { Vec::<Duration>::new() }; 4];
    for turn in 0..800 {
        let start = Instant::now();
        (0..100).try_for_each(|_| match turn % 4 {
            // SAFETY: the kernel does nothing.
            0 => unsafe { empty.launch(stream, Grid::new(1, 256), [&z, &[[0u64; 20]; 2]]) },
            1 => z.assign(&x + &y),
            2 => z.assign((&x * 2.0 + row).tanh() * &y),
            _ => sums.assign((&x - &y).pow2().sum_axis(1)),
        })?;
        times[turn % 4].push(start.elapsed() / 100);
        stream.synchronize()?;
    }
    let medians = times.map(|mut times| times.select_nth_unstable(100).1.as_secs_f64() * 1e6);
    println!("{:<24} {:6.2} µs on the host", names[0], medians[0]);
    for (name, median) in names.into_iter().zip(medians).skip(1) {
        println!("{name:<24} {:+6.2} µs to build, find and assign", median - medians[0]);
    }
    Ok(())
}
