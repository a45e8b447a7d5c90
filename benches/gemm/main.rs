//! Times rock's GEMM on the best GPU, beside the installed rocBLAS, or cuBLAS if it is NVIDIA's.
//!
//! `cargo bench --bench gemm [FILTER]`, or the binary by itself. `ROCK_BENCH_SHAPES` names a CSV
//! file of other shapes, and `ROCK_BENCH_CHART` an SVG file to draw.
//! The exit status is 1 with no GPU or a wrong result, and 2 for bad input.

mod chart;
mod cublas;
mod peer;
mod rocblas;
mod timing;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, process};

use anyhow::{Context, Result};
use criterion::{Criterion, SamplingMode};
use rock_benches::shapes::{self, Product};
use rock_hip::{Buffer, Device, Platform};
use rock_kernels::{DataType, Engine, Gemm, Matrices, Scalar, Value};

use crate::cublas::Cublas;
use crate::peer::{Call, Peer};
use crate::rocblas::Rocblas;
use crate::timing::Operands;

const SAMPLES: usize = 11;

/// Seconds for one product.
struct Timing<'a> {
    product: &'a Product,
    ours: f64,
    peer: Option<f64>,
}

fn main() {
    let criterion = configure();
    let products = read_shapes().unwrap_or_else(|error| fail(2, error));
    for product in &products {
        println!("  {:<24} {}", product.name, product.describe());
    }
    // `cargo test --all-targets` runs benchmarks too, and is no request to time anything.
    let is_run_by_cargo =
        env::var("CARGO_PKG_NAME").is_ok_and(|name| name == env!("CARGO_PKG_NAME"));
    if is_run_by_cargo && !env::args_os().any(|argument| argument == "--bench") {
        return;
    }
    let device = Device::best().context("no GPU was found, so nothing was timed");
    let device = device.unwrap_or_else(|error| fail(1, error));
    let (peer, timings) = run(criterion, device, &products).unwrap_or_else(|error| fail(1, error));
    report(peer, &timings);
    if let Some(path) = variable("ROCK_BENCH_CHART") {
        let ratios = timings.iter().filter_map(|it| Some((&*it.product.name, it.peer? / it.ours)));
        let title = format!("{peer}'s time over rock's, on {}", device.name());
        let path = typed_in(&path).unwrap_or(path);
        let drawn = chart::draw(&path, &title, &Vec::from_iter(ratios));
        drawn.unwrap_or_else(|error| fail(2, error.context(path.display().to_string())));
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// Cargo starts a benchmark in its package's folder; the shell's PWD is where the user was.
fn typed_in(path: &Path) -> Option<PathBuf> {
    Some(variable("CARGO_MANIFEST_DIR").and(variable("PWD"))?.join(path))
}

fn fail(status: i32, error: anyhow::Error) -> ! {
    eprintln!("error: {error:#}");
    process::exit(status)
}

fn configure() -> Criterion {
    let criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(250))
        .measurement_time(Duration::from_millis(700))
        .sample_size(SAMPLES)
        .nresamples(5000);
    // Criterion's own reading of the arguments times nothing unless Cargo's `--bench` is there.
    let arguments: Vec<_> =
        env::args_os().skip(1).map(|a| a.to_string_lossy().into_owned()).collect();
    match &arguments[..] {
        [] => criterion,
        [filter] if !filter.starts_with('-') => criterion.with_filter(filter),
        _ => criterion.configure_from_args(),
    }
}

fn read_shapes() -> Result<Vec<Product>> {
    let Some(path) = variable("ROCK_BENCH_SHAPES") else {
        println!("The built-in shapes; ROCK_BENCH_SHAPES names a CSV file of others:");
        return Ok([shapes::parse(shapes::DEFAULT)?, shapes::parse(shapes::OTHER_TYPES)?].concat());
    };
    let in_workspace = variable("CARGO_MANIFEST_DIR").map(|own| own.join("..").join(&path));
    let mut from_cargo = [typed_in(&path), in_workspace].into_iter().flatten();
    let path = from_cargo.find(|path| path.exists()).unwrap_or(path);
    let read = || shapes::parse(&rock_core::typed::read(&path, shapes::MOST_BYTES)?);
    let products =
        read().with_context(|| format!("cannot read ROCK_BENCH_SHAPES, {}", path.display()))?;
    println!("The shapes in {}:", path.display());
    Ok(products)
}

/// The peer's name, and the timings.
fn run(
    mut criterion: Criterion,
    device: Device,
    products: &[Product],
) -> Result<(&'static str, Vec<Timing<'_>>)> {
    println!("\nOn {device}, with {} compute units\n", device.compute_units());
    let _current = device.make_current()?;
    let stream = device.stream()?;
    let mut engine = Engine::new(&stream)?;
    let peer: Option<Box<dyn Peer>> = match device.platform() {
        Platform::Cuda => Some(Box::new(Cublas::new(&stream)?)),
        _ => Rocblas::new(&stream)
            .inspect_err(|error| println!("rock is timed alone: {error:#}\n"))
            .map_or(None, |rocblas| Some(Box::new(rocblas))),
    };

    let mut timings = Vec::new();
    for product in products {
        let operands = Operands::new(&stream, product);
        let mut operands = operands.with_context(|| format!("cannot time {}", product.name))?;
        let mut group = criterion.benchmark_group(&product.name);
        group.sampling_mode(SamplingMode::Flat);
        let ours =
            operands.time(&mut group, "rock", |a, b, c| multiply(&mut engine, product, a, b, c));
        let peer = peer.as_ref().and_then(|peer| {
            let name = peer.name().to_lowercase();
            operands.time(&mut group, &name, |a, b, c| peer.multiply(product, a, b, c))
        });
        timings.extend(ours.map(|ours| Timing { product, ours, peer }));
    }
    Ok((peer.map_or("", |peer| peer.name()), timings))
}

fn multiply(
    engine: &mut Engine,
    product: &Product,
    a: &Buffer<u8>,
    b: &Buffer<u8>,
    c: &mut Buffer<u8>,
) -> Result<()> {
    let call = Call::new(product, engine.stream(), [a, b, c])?;
    let [a, b, c] = [a.as_ptr(), b.as_ptr(), c.as_mut_ptr()].map(|at| Matrices::Strided(at.cast()));
    // SAFETY: the scalars are of the compute type. The buffers hold the product's matrices, and
    // belong to the engine's stream.
    unsafe {
        let scalar = |at| Scalar::Host(Value::read(product.types.compute(), at));
        let (alpha, beta) = (scalar(call.one()), scalar(call.zero()));
        Ok(engine.queue(&Gemm::new(product.types, product.shape(), alpha, a, b, beta, c))?)
    }
}

fn report(peer: &str, timings: &[Timing<'_>]) {
    if timings.is_empty() {
        return println!("No shape matches the filter.");
    }
    let has_peer = timings.iter().any(|timing| timing.peer.is_some());
    let peer_titles =
        if has_peer { format!(" {peer:>7} us  TFLOP/s   ratio") } else { String::new() };
    println!(
        "\n{:<24} {:<28} {:>10} {:>8}{peer_titles}",
        "shape", "ops m x n x k", "rock us", "TFLOP/s"
    );
    for Timing { product, ours, peer } in timings {
        let cells = |seconds: f64| {
            format!("{:>10.2} {:>8.2}", seconds * 1e6, product.operations() / seconds / 1e12)
        };
        let beside =
            peer.map_or(String::new(), |peer| format!(" {} {:>7.3}", cells(peer), peer / ours));
        println!("{:<24} {:<28} {}{beside}", product.name, product.describe(), cells(*ours));
    }
    if !has_peer {
        return println!("\nEvery result was checked. No peer was timed, so there are no ratios.");
    }
    println!(
        "\nEvery result was checked. A ratio is {peer}'s time over rock's: above 1, rock is faster."
    );
    // Single precision comes last, and is not named.
    let others = DataType::INPUTS.iter().filter(|&&input| input != DataType::F32);
    for &input in others.chain([&DataType::F32]) {
        let of_type = timings.iter().filter(|timing| timing.product.types.input() == input);
        let logs: Vec<_> = of_type.filter_map(|t| Some((t.peer? / t.ours).ln())).collect();
        let name = if input == DataType::F32 { String::new() } else { format!("in {input}, ") };
        if !logs.is_empty() {
            let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
            println!("{name}geometric mean of {} ratios: {mean:.3}", logs.len());
        }
    }
}
