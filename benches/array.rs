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
    let (x, y) = (&x, &y);
    let (sum, fused, reduced) =
        (|| x + y, || (x * 2.0 + row).tanh() * y, || (x - y).pow2().sum_axis(1));
    let kept = (sum(), fused(), reduced());
    let mut times = [const { Vec::<Duration>::new() }; 7];
    for case in (0..times.len()).cycle().take(201 * times.len()) {
        let start = Instant::now();
        (0..100).try_for_each(|_| match case {
            0 => z.assign(&kept.0),
            1 => z.assign(sum()),
            2 => z.assign(&kept.1),
            3 => z.assign(fused()),
            4 => sums.assign(&kept.2),
            5 => sums.assign(reduced()),
            // SAFETY: the kernel does nothing.
            _ => unsafe { empty.launch(stream, Grid::new(1, 256), [&z, &[[0u64; 20]; 2]]) },
        })?;
        times[case].push(start.elapsed() / 100);
        stream.synchronize()?;
    }
    let [rest @ .., plain] = times.map(|mut it| it.select_nth_unstable(100).1.as_secs_f64() * 1e6);
    println!("a plain launch takes the host {plain:.2} µs, and a cached expression adds:");
    for (name, pair) in
        ["x + y", "tanh(2x + row) y", "sum((x - y)², axis 1)"].into_iter().zip(rest.chunks(2))
    {
        println!(
            "{name:<24} {:6.2} µs; {:.2} µs if it is built anew each time",
            pair[0] - plain,
            pair[1] - plain
        );
    }
    Ok(())
}
