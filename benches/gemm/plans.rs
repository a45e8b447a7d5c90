//! Timing every plan that the planner weighs, to find its mistakes and to fit its costs.

use anyhow::{Context, Result};
use fastrand::Rng;
use rock_benches::verify;
use rock_hip::{Buffer, Stream};
use rock_kernels::tune::{self, Planner};
use rock_shapes::Product;
use rock_shapes::geometric_mean;

use crate::peer::{self, Peer};

/// A plan that is expected to take so many times as long as the chosen one is not timed.
const HOPELESS: f32 = 4.0;

/// What a launch adds to each estimate, in nanoseconds.
const LAUNCH: f32 = 1500.0;

/// Prints a line of CSV for each plan, the chosen one first, and one for the peer. No result is
/// checked, and each timing lasts only milliseconds.
pub(crate) fn time_all(
    stream: &Stream,
    planner: &mut Planner,
    peer: Option<&dyn Peer>,
    products: &[Product],
) -> Result<()> {
    println!("shape,plan,timed_us,model_us");
    let mut losses = Vec::new();
    for product in products {
        let buffers = operands(stream, product);
        let [a, b, mut c] = buffers.with_context(|| format!("cannot time {}", product.name))?;
        let candidates = planner.candidates(&peer::as_gemm(product, stream, &a, &b, &mut c)?)?;
        let (shape, limit) =
            (product.describe(), HOPELESS * (candidates[0].nanoseconds() + LAUNCH));
        let mut times = Vec::new();
        for candidate in candidates.iter().filter(|it| it.nanoseconds() + LAUNCH < limit) {
            // SAFETY: the buffers hold the product's matrices, and belong to the planner's stream.
            let time = tune::time(stream, || unsafe { planner.queue(candidate) });
            let micros =
                time.with_context(|| format!("{shape} by {candidate}"))?.as_secs_f64() * 1e6;
            println!("{shape},{candidate},{micros:.3},{:.3}", candidate.nanoseconds() / 1e3);
            times.push(micros);
        }
        losses.push((times[0] / times.iter().copied().fold(f64::MAX, f64::min), shape.clone()));
        if let Some(peer) = peer {
            // cuBLAS lacks some products of bytes.
            let time = tune::time(stream, || peer.multiply(product, &a, &b, &mut c));
            let micros =
                time.map_or(String::new(), |time| format!("{:.3}", time.as_secs_f64() * 1e6));
            println!("{shape},{},{micros},", peer.name());
        }
    }
    losses.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mean = geometric_mean(&Vec::from_iter(losses.iter().map(|(loss, _)| *loss)));
    println!(
        "\nIn the geometric mean, the chosen plan takes {mean:.3} times as long as the fastest. The worst:"
    );
    losses.iter().take(5).for_each(|(loss, shape)| println!("{loss:>8.2}  {shape}"));
    Ok(())
}

/// A, B and C, each filled with a megabyte of random values over and over.
fn operands(stream: &Stream, product: &Product) -> Result<[Buffer<u8>; 3]> {
    let most = product.bytes().into_iter().fold(16, usize::max).min(1 << 20);
    let values = verify::random_values(&mut Rng::with_seed(1), product.input, most);
    let values = Buffer::upload(stream, &values)?;
    let [a, b, c] = product.bytes().map(|bytes| {
        let mut buffer = Buffer::zeroed(stream, bytes)?;
        for start in (0..bytes).step_by(values.len()) {
            let len = values.len().min(bytes - start);
            buffer.slice_mut(start..start + len)?.copy_from(values.slice(..len)?)?;
        }
        anyhow::Ok(buffer)
    });
    Ok([a?, b?, c?])
}
