//! A linear layer with its bias and SiLU fused into the product, beside the product alone and beside
//! the product with a second kernel. It checks no result, so it also runs on the timing model's samples.

use anyhow::Result;
use half::f16;
use rock_array::prelude::*;
use rock_array::{ArrayView, ArrayViewMut, Element, Value};
use rock_benches::verify;
use rock_hip::{Buffer, Device, Stream};
use rock_kernels::tune::time;
use rock_kernels::{Activation, Engine, Op, Shape};

/// Outputs, tokens and inputs: layers of BERT, Whisper and Llama.
const LAYERS: [[usize; 3]; 4] =
    [[3072, 512, 768], [1536, 1500, 384], [11008, 128, 4096], [4096, 1, 4096]];

fn main() -> Result<()> {
    let stream = Device::best()?.stream()?;
    println!("{}; the last two columns are times over the product's", stream.device());
    println!("{:24} {:>12} {:>6} {:>12}", "", "product, us", "fused", "two kernels");
    for measure in [measure::<f32>, measure::<f16>] {
        LAYERS.iter().try_for_each(|&layer| measure(&stream, layer))?;
    }
    Ok(())
}

fn measure<T: Element<Compute = f32> + Value>(
    stream: &Stream,
    [m, n, k]: [usize; 3],
) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut draw = |len: usize| {
        let bytes = verify::random_values(&mut rng, T::KIND, len * size_of::<T>());
        let values = bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>);
        Buffer::upload(stream, &Vec::from_iter(values))
    };
    let (weights, x, bias) = (draw(m * k)?, draw(k * n)?, draw(m)?);
    let (mut y, mut z) = (Buffer::<T>::zeroed(stream, m * n)?, Buffer::<T>::zeroed(stream, m * n)?);
    let (engine, shape) = (Engine::new(stream)?, Shape::new(Op::Transpose, Op::None, m, n, k));

    let alone = time(stream, || engine.gemm(&shape, 1.0, &weights, &x, 0.0, &mut y))?;
    let fused = time(stream, || {
        engine.linear(&shape, &weights, &x, Some(bias.as_slice()), Activation::Silu, &mut y)
    })?;
    let apart = time(stream, || {
        engine.gemm(&shape, 1.0, &weights, &x, 0.0, &mut y)?;
        let rows = [m as isize, 1];
        let (y, bias) =
            (ArrayView::from_slice(&y, [n, m], &rows)?, ArrayView::from_slice(&bias, m, &[1])?);
        let sum = y.cast::<f32>() + bias.cast::<f32>();
        let silu = sum.clone() / (1.0 + (-sum).exp());
        ArrayViewMut::from_slice(&mut z, [n, m], &rows)?.assign(silu.cast::<T>())
    })?;

    let name = format!("{} {m}x{n}x{k}", T::KIND);
    let [fused, apart] = [fused, apart].map(|it| it.div_duration_f64(alone));
    println!("{name:24} {:12.1} {fused:6.2} {apart:12.2}", alone.as_secs_f64() * 1e6);
    Ok(())
}
