//! Times rock's SGEMM on the best GPU, beside cuBLAS if that is NVIDIA's.
//!
//! `cargo bench --bench gemm [FILTER]`, or the binary by itself. `ROCK_BENCH_SHAPES` names a CSV
//! file of other shapes. The exit status is 1 with no GPU or a wrong result, and 2 for bad input.

mod cublas;
mod graph;
mod timing;

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, process};

use anyhow::{Context, Result};
use criterion::{Criterion, SamplingMode};
use rock_benches::shapes::{self, Product};
use rock_hip::{Device, Platform};
use rock_kernels::Engine;

use crate::cublas::Cublas;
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
    let timings = device.and_then(|device| run(criterion, device, &products));
    report(&timings.unwrap_or_else(|error| fail(1, error)));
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
    let Some(path) = env::var_os("ROCK_BENCH_SHAPES").filter(|path| !path.is_empty()) else {
        println!("The built-in shapes; ROCK_BENCH_SHAPES names a CSV file of others:");
        return shapes::parse(shapes::DEFAULT.as_bytes());
    };
    // Cargo starts a benchmark in its package's folder; the shell's PWD is where the user was.
    let typed_in = env::var_os("PWD").map(|folder| PathBuf::from(folder).join(&path));
    let workspace =
        env::var_os("CARGO_MANIFEST_DIR").map(|own| PathBuf::from(own).join("..").join(&path));
    let from_cargo =
        workspace.is_some().then_some([typed_in, workspace]).into_iter().flatten().flatten();
    let path = from_cargo.into_iter().find(|path| path.exists()).unwrap_or_else(|| path.into());
    let read = || {
        let mut bytes = Vec::new();
        File::open(&path)?.take(shapes::MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        shapes::parse(&bytes)
    };
    let products =
        read().with_context(|| format!("cannot read ROCK_BENCH_SHAPES, {}", path.display()))?;
    println!("The shapes in {}:", path.display());
    Ok(products)
}

fn run(mut criterion: Criterion, device: Device, products: &[Product]) -> Result<Vec<Timing<'_>>> {
    println!("\nOn {device}, with {} compute units\n", device.compute_units());
    let _current = device.make_current()?;
    let stream = device.stream()?;
    let mut engine = Engine::new(&stream)?;
    let cublas = (device.platform() == Platform::Cuda).then(|| Cublas::new(&stream)).transpose()?;

    let mut timings = Vec::new();
    for product in products {
        let operands = Operands::new(&stream, product);
        let mut operands = operands.with_context(|| format!("cannot time {}", product.name))?;
        let mut group = criterion.benchmark_group(&product.name);
        group.sampling_mode(SamplingMode::Flat);
        let shape = product.shape();
        let ours = operands
            .time(&mut group, "rock", |a, b, c| Ok(engine.sgemm(&shape, 1.0, a, b, 0.0, c)?));
        let peer = cublas.as_ref().and_then(|cublas| {
            operands.time(&mut group, "cublas", |a, b, c| cublas.multiply(product, a, b, c))
        });
        timings.extend(ours.map(|ours| Timing { product, ours, peer }));
    }
    Ok(timings)
}

fn report(timings: &[Timing<'_>]) {
    if timings.is_empty() {
        return println!("No shape matches the filter.");
    }
    let ratios: Vec<_> =
        timings.iter().filter_map(|timing| Some(timing.peer? / timing.ours)).collect();
    let peer_titles = if ratios.is_empty() { "" } else { "  cuBLAS us  TFLOP/s   ratio" };
    println!(
        "\n{:<24} {:<24} {:>10} {:>8}{peer_titles}",
        "shape", "ops m x n x k", "rock us", "TFLOP/s"
    );
    for Timing { product, ours, peer } in timings {
        let cells = |seconds: f64| {
            format!("{:>10.2} {:>8.2}", seconds * 1e6, product.operations() / seconds / 1e12)
        };
        let beside =
            peer.map_or(String::new(), |peer| format!(" {} {:>7.3}", cells(peer), peer / ours));
        println!("{:<24} {:<24} {}{beside}", product.name, product.describe(), cells(*ours));
    }
    if ratios.is_empty() {
        return println!("\nEvery result was checked. No peer was timed, so there are no ratios.");
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!(
        "\nEvery result was checked. A ratio is cuBLAS's time over rock's: above 1, rock is faster."
    );
    println!("geometric mean of {} ratios: {mean:.3}", ratios.len());
}
