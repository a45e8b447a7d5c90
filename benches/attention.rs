//! Causal attention beside PyTorch's: its memory-efficient kernel in f32, and its flash kernel in 16 bits.

mod peers;

use anyhow::{Result, ensure};
use ndarray::{Array2, Array4};
use rock_array::prelude::*;
use rock_array::{Element, Ix4, Value};
use rock_hip::{Device, Stream};
use rock_miopen::{Attention, bf16, f16};

use self::peers::{peers, print_row, time};

const SHAPES: [[usize; 4]; 2] = [[8, 12, 1024, 64], [1, 32, 4096, 128]];

fn main() -> Result<()> {
    let stream = Device::best()?.stream()?;
    println!("{}; batch x heads x length x width", stream.device());
    let mut rows = Vec::new();
    for measure in [measure::<f32>, measure::<f16>, measure::<bf16>] {
        for shape in SHAPES {
            rows.push(measure(&stream, shape)?);
        }
    }
    let names = rows.iter().map(|row| row.0.clone());
    let peers = peers(&Vec::from_iter(["attention".into()].into_iter().chain(names)));
    for (row, (name, ours, operations)) in rows.iter().enumerate() {
        print_row(name, *ours, &format!("{:4.0} TFLOP/s", operations / ours / 1e6), &peers, row);
    }
    Ok(())
}

/// Its name, microseconds and operations, once a row has been checked against the CPU.
fn measure<T: Element + Value>(stream: &Stream, shape: [usize; 4]) -> Result<(String, f64, f64)> {
    let ([items, heads, length, width], mut rng) = (shape, fastrand::Rng::with_seed(1));
    let name = format!("{}:{items}x{heads}x{length}x{width}", T::KIND);
    let mut draw = || {
        Array::upload(stream, &Array4::from_shape_simple_fn(shape, || 2.0 * rng.f32() - 1.0))?
            .cast::<T>()
            .eval()
    };
    let (q, k, v, attention) = (draw()?, draw()?, draw()?, Attention::new().causal());
    let ours = time(stream, || attention.apply(&q, &k, &v).map(drop))?;

    let (output, query) = (attention.apply(&q, &k, &v)?, length - 70);
    let last_head = |it: Array<T, Ix4>| -> Result<Array2<f64>> {
        Ok(it.slice(s![-1, -1, ..=query, ..])?.cast::<f64>().download()?)
    };
    let weights = (last_head(k)?.dot(&last_head(q)?.row(query)) / (width as f64).sqrt()).exp();
    let errors = weights.dot(&last_head(v)?) / weights.sum() - last_head(output)?.row(query);
    let allowed = if size_of::<T>() == 2 { 1e-3 } else { 1e-6 };
    ensure!(errors.iter().all(|it| it.abs() < allowed), "{name} is wrong");
    Ok((name, ours, (2 * items * heads * length * length * width) as f64))
}
