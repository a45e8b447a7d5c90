//! Times rock's GEMM on the best GPU, beside the installed rocBLAS, or cuBLAS if it is NVIDIA's.
//!
//! `cargo bench --bench gemm [FILTER]`, or the binary by itself. docs/performance.md lists the
//! variables that it reads, which all start with `ROCK_BENCH_`.
//! The exit status is 1 with no GPU or a wrong result, and 2 for bad input.

mod chart;
mod cublas;
mod peer;
mod plans;
mod rocblas;
mod summary;
mod timing;

use std::time::Duration;
use std::{env, process};

use anyhow::{Context, Result, ensure};
use criterion::{Criterion, SamplingMode};
use rock_hip::{Device, Platform};
use rock_kernels::tune::Planner;
use rock_kernels::{DataType, Engine};
use rock_shapes::Product;
use rock_shapes::choice::{self, number, typed_in, variable};

use crate::cublas::Cublas;
use crate::peer::Peer;
use crate::rocblas::Rocblas;
use crate::summary::Timing;
use crate::timing::Operands;

const SAMPLES: usize = 11;

fn main() {
    let criterion = configure();
    let (title, products) = choice::from_environment().unwrap_or_else(|error| fail(2, error));
    let without = templates_left_out().unwrap_or_else(|error| fail(2, error));
    let times_plans = number("ROCK_BENCH_PLANS").unwrap_or_else(|error| fail(2, error)) > Some(0);
    println!("{title}");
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
    let outcome = run((!times_plans).then_some(criterion), device, &products, without);
    let (peer, timings) = outcome.unwrap_or_else(|error| fail(1, error));
    let Some(timings) = timings else { return };
    summary::report(peer, &timings);
    if let Some(path) = variable("ROCK_BENCH_CHART") {
        let ratios = timings.iter().filter_map(|it| Some((&*it.product.name, it.peer? / it.ours)));
        let title = format!("{peer}'s time over rock's, on {}", device.name());
        let path = typed_in(&path).unwrap_or(path);
        let drawn = chart::draw(&path, &title, &Vec::from_iter(ratios));
        drawn.unwrap_or_else(|error| fail(2, error.context(path.display().to_string())));
    }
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

/// The templates that `ROCK_BENCH_WITHOUT` names. The plain ones stay, so every product has a plan.
fn templates_left_out() -> Result<Vec<String>> {
    const OPTIONAL: [&str; 3] = ["hopper", "wavetiled", "staged"];
    let text = variable("ROCK_BENCH_WITHOUT").unwrap_or_default().to_string_lossy().to_lowercase();
    let names =
        Vec::from_iter(text.split([',', ' ']).filter(|it| !it.is_empty()).map(String::from));
    let are_known = names.iter().all(|name| OPTIONAL.contains(&&**name));
    ensure!(are_known, "ROCK_BENCH_WITHOUT is {text:?}; list some of {}", OPTIONAL.join(", "));
    Ok(names)
}

/// The peer's name, and the timings. With no `criterion`, it times every plan instead.
fn run(
    criterion: Option<Criterion>,
    device: Device,
    products: &[Product],
    without: Vec<String>,
) -> Result<(&'static str, Option<Vec<Timing<'_>>>)> {
    println!("\nOn {device}, with {} compute units\n", device.compute_units());
    let _current = device.make_current()?;
    let stream = device.stream()?;
    let engine = (without.is_empty()).then(|| Engine::new(&stream)).transpose()?;
    let mut planner = Planner::new(&stream, without)?;
    let peer: Option<Box<dyn Peer>> = match device.platform() {
        Platform::Cuda => Some(Box::new(Cublas::new(&stream)?)),
        _ => Rocblas::new(&stream)
            .inspect_err(|error| println!("rock is timed alone: {error:#}\n"))
            .map_or(None, |rocblas| Some(Box::new(rocblas))),
    };

    let name = peer.as_ref().map_or("", |peer| peer.name());
    let Some(mut criterion) = criterion else {
        let is_used = |input: &DataType| products.iter().any(|it| it.input == *input);
        planner.load(&Vec::from_iter(DataType::INPUTS.iter().copied().filter(is_used)))?;
        plans::time_all(&stream, &mut planner, peer.as_deref(), products)?;
        return Ok((name, None));
    };

    let mut timings = Vec::new();
    for product in products {
        let operands = Operands::new(&stream, product);
        let mut operands = operands.with_context(|| format!("cannot time {}", product.name))?;
        let mut group = criterion.benchmark_group(&product.name);
        group.sampling_mode(SamplingMode::Flat);
        let ours = operands.time(&mut group, "rock", |a, b, c| {
            let gemm = peer::as_gemm(product, &stream, a, b, c)?;
            // SAFETY: the buffers hold the product's matrices, and belong to the stream.
            Ok(unsafe {
                match &engine {
                    Some(engine) => engine.queue(&gemm),
                    None => planner.queue(&planner.candidates(&gemm)?[0]),
                }
            }?)
        });
        // cuBLAS lacks some products of bytes.
        let serves = |peer: &&dyn Peer| {
            let tried = operands.try_once(|a, b, c| peer.multiply(product, a, b, c));
            tried
                .inspect_err(|error| {
                    println!("{} refuses {}: {error:#}", peer.name(), product.name)
                })
                .is_ok()
        };
        let peer = peer.as_deref().filter(|_| ours.is_some()).filter(serves);
        let peer = peer.and_then(|peer| {
            let name = peer.name().to_lowercase();
            operands.time(&mut group, &name, |a, b, c| peer.multiply(product, a, b, c))
        });
        timings.extend(ours.map(|ours| Timing { product, ours, peer }));
    }
    Ok((name, Some(timings)))
}
