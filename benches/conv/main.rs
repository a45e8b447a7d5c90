//! Times rock's convolutions in `f32` on the best GPU, beside cuDNN if that is NVIDIA's.
//!
//! `cargo bench --bench conv -- [--batch N] [--tune] [FILTER]`, or the binary by itself. The exit
//! status is 1 with no GPU or a wrong result, and 2 for bad input.

mod cudnn;
mod layers;
mod trial;
mod tune;

use std::{env, process};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use rock_hip::{Device, Platform, Stream};
use rock_miopen::{Engine, Layout, Plan, TensorMut, TensorRef};
use rock_shapes::geometric_mean;

use crate::cudnn::Cudnn;
use crate::layers::Layer;
use crate::trial::Trial;

const LAYOUTS: [Layout; 2] = [Layout::Nhwc, Layout::Nchw];

/// Times the convolutions of ResNet-18 and ResNet-50, and checks every result.
#[derive(Parser)]
#[command(name = "conv")]
struct Options {
    /// Keep the layers whose names contain this
    filter: Option<String>,
    /// Pictures in a batch
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..=1024))]
    batch: u16,
    /// Time every tile and split of rock's, beside what its model expects, and no peer
    #[arg(long)]
    tune: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    // `cargo test --all-targets` runs benchmarks too, and is no request to time anything.
    let is_run_by_cargo =
        env::var("CARGO_PKG_NAME").is_ok_and(|name| name == env!("CARGO_PKG_NAME"));
    if is_run_by_cargo && !env::args_os().any(|argument| argument == "--bench") {
        return;
    }
    let Options { filter, batch, tune, .. } = Options::parse();
    let (mut layers, filter) = (layers::resnets(batch.into()), filter.unwrap_or_default());
    let names: Vec<_> = layers.iter().map(Layer::name).collect();
    layers.retain(|layer| layer.name().contains(&filter));
    if layers.is_empty() {
        fail(2, anyhow!("no layer's name contains `{filter}`; they are {}", names.join(", ")));
    }
    run(&layers, tune).unwrap_or_else(|error| fail(1, error));
}

fn fail(status: i32, error: anyhow::Error) -> ! {
    eprintln!("error: {error:#}");
    process::exit(status)
}

fn run(layers: &[Layer], tune: bool) -> Result<()> {
    let device = Device::best().context("no GPU was found, so nothing was timed")?;
    let (units, batch) = (device.compute_units(), layers[0].batch);
    println!("On {device}, with {units} compute units, in f32 at batch {batch}");
    let _current = device.make_current()?;
    let stream = device.stream()?;
    if tune {
        return time_candidates(&stream, layers);
    }
    let cudnn = (device.platform() == Platform::Cuda).then(Cudnn::new).transpose()?;

    let peer_titles =
        if cudnn.is_some() { "   cuDNN us  TFLOP/s   ratio  cuDNN's fastest" } else { "" };
    println!("\n{:<22} {:>10} {:>10} {:>8}{peer_titles}", "layer", "NHWC us", "NCHW us", "TFLOP/s");
    let mut ratios = Vec::new();
    for &layer in layers {
        ratios.extend(time_layer(&stream, layer, cudnn.as_ref()).with_context(|| layer.name())?);
    }
    if ratios.is_empty() {
        println!("\nEvery result was checked. No peer was timed, so there are no ratios.");
    } else {
        println!(
            "\nEvery result was checked. A ratio is cuDNN's time in its faster layout over rock's \
             in NHWC: above 1, rock is faster.\ngeometric mean of {} ratios: {:.3}",
            ratios.len(),
            geometric_mean(&ratios)
        );
    }
    Ok(())
}

/// Prints the layer's line, and gives its ratio if there is a peer.
fn time_layer(stream: &Stream, layer: Layer, cudnn: Option<&Cudnn>) -> Result<Option<f64>> {
    let (mut ours, mut peers) = (Vec::new(), Vec::new());
    for layout in LAYOUTS {
        let mut trial = Trial::new(stream, layer, layout)?;
        ours.push(time_rock(&mut trial).with_context(|| format!("rock, in {layout:?}"))?);
        if let Some(cudnn) = cudnn {
            peers.extend(cudnn.time(&mut trial)?.into_iter().map(|timing| (timing, layout)));
        }
    }
    let peer = peers.into_iter().min_by(|a, b| a.0.0.total_cmp(&b.0.0));
    ensure!(peer.is_some() == cudnn.is_some(), "none of cuDNN's algorithms could be timed");

    let (nhwc, nchw) = (ours[0], ours[1]);
    let rate = |seconds: f64| layer.operations() / seconds / 1e12;
    let beside = peer.map_or(String::new(), |((seconds, name), layout)| {
        let (micros, rate, ratio) = (seconds * 1e6, rate(seconds), seconds / nhwc);
        format!(" {micros:>10.2} {rate:>8.2} {ratio:>7.3}  {name}, {layout:?}")
    });
    let name = layer.name();
    println!("{name:<22} {:>10.2} {:>10.2} {:>8.2}{beside}", nhwc * 1e6, nchw * 1e6, rate(nhwc));
    Ok(peer.map(|((seconds, _), _)| seconds / nhwc))
}

fn time_rock(trial: &mut Trial) -> Result<f64> {
    let [input, filter, output] = trial.layer.shapes(trial.layout);
    let convolution = trial.layer.convolution(trial.layout);
    let plan = Plan::<f32, _>::with_engine(trial.stream(), convolution, input, Engine::Kernels)?;
    trial.time(|tensors| {
        let input = TensorRef::new(&tensors.input, input)?;
        let filter = TensorRef::new(&tensors.filter, filter)?;
        Ok(plan.run(input, filter, TensorMut::new(&mut tensors.output, output)?)?)
    })
}

fn time_candidates(stream: &Stream, layers: &[Layer]) -> Result<()> {
    let mut losses = Vec::new();
    for (&layer, layout) in layers.iter().flat_map(|layer| LAYOUTS.map(|layout| (layer, layout))) {
        let loss = tune::time_candidates(&mut Trial::new(stream, layer, layout)?);
        losses.push(loss.with_context(|| layer.name())?);
    }
    println!(
        "\nIn the geometric mean, the chosen plan takes {:.3} times as \
         long as the fastest.",
        geometric_mean(&losses)
    );
    Ok(())
}
