//! Threads that keep making, using and dropping what the libraries offer, and check each result.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ndarray::{Array2, Array4, ArrayRef, Dimension, s};
use rock_blas::{Blas, Matrix};
use rock_hip::{Buffer, Code, Device, Grid, Module, Pinned, Source, Stream};
use rock_miopen::{Convolution, Layout, Plan, Tensor};
use rock_solver::Solver;

const KERNEL: &str =
    r#"extern "C" __global__ void add(float a, float* x) { x[threadIdx.x] += a; }"#;

/// Code is compiled and decoded at its first use, so there are few enough to use them all first.
const SIZES: [usize; 3] = [3, 8, 17];
const JOBS: [(&str, Job); 4] =
    [("hip", hip), ("blas", blas), ("solver", solver), ("miopen", miopen)];
type Job = fn(&Stream, &Code, usize, &mut Rng) -> Result<()>;

const SAMPLES: u32 = 200;
/// What is measured, and by how much it may grow.
const GAUGES: [(&str, u64); 5] = [
    ("KiB of memory", 16 << 10),
    ("KiB of page tables", 1 << 10),
    ("mappings", 200),
    ("open files", 8),
    ("threads", 32),
];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How long to go on, after a first call of each kind
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    /// How many threads make calls
    #[arg(long, default_value_t = 8)]
    threads: u64,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let device = Device::best()?;
    let code = &Source::new("add.hip", KERNEL).compile(device.arch())?;
    let call = |(name, job): (&str, Job), size, random: &mut Rng| {
        job(&device.stream()?, code, size, random)
            .with_context(|| format!("{name}, at size {size}"))
    };
    for (job, size) in JOBS.into_iter().flat_map(|job| SIZES.map(|size| (job, size))) {
        call(job, size, &mut Rng::with_seed(0))?;
    }

    let (is_over, rounds) = (AtomicBool::new(false), AtomicU64::new(0));
    let work = |seed| {
        let mut random = Rng::with_seed(seed);
        while !is_over.load(Relaxed) {
            let (job, size) =
                (JOBS[random.usize(..JOBS.len())], SIZES[random.usize(..SIZES.len())]);
            call(job, size, &mut random)?;
            rounds.fetch_add(1, Relaxed);
        }
        anyhow::Ok(())
    };
    let samples = thread::scope(|scope| {
        let threads: Vec<_> =
            (0..arguments.threads).map(|seed| scope.spawn(move || work(seed))).collect();
        let all_work = |_: &u32| !threads.iter().any(|thread| thread.is_finished());
        let samples = (0..SAMPLES).take_while(all_work).map(|_| {
            thread::sleep(Duration::from_secs(arguments.seconds) / SAMPLES);
            measure()
        });
        let samples: Result<Vec<_>> = samples.collect();
        is_over.store(true, Relaxed);
        threads.into_iter().try_for_each(|thread| thread.join().expect("a job panicked"))?;
        samples
    })?;

    let rounds = rounds.into_inner();
    println!(
        "{rounds} rounds on {} threads of {device}, and every result is right",
        arguments.threads
    );
    ensure!(rounds > 0, "nothing ran");
    let mut grown = Vec::new();
    for (index, (name, allowed)) in GAUGES.into_iter().enumerate() {
        let median = |quarter: &[[u64; GAUGES.len()]]| {
            let mut values: Vec<_> = quarter.iter().map(|sample| sample[index]).collect();
            values.sort_unstable();
            values[values.len() / 2]
        };
        let quarters: Vec<_> = samples.chunks(SAMPLES as usize / 4).map(median).collect();
        println!("{name}, in each quarter: {quarters:?}");
        // In the first, each thread's allocator is still filling.
        grown.extend((quarters[3] > quarters[1] + allowed).then_some(name));
    }
    ensure!(grown.is_empty(), "these grew: {}", grown.join(", "));
    Ok(())
}

fn measure() -> Result<[u64; GAUGES.len()]> {
    let status = fs::read_to_string("/proc/self/status")?;
    let field = |name: &str| {
        let value =
            status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
        anyhow::Ok(value.with_context(|| format!("Linux tells no {name}"))?.parse::<u64>()?)
    };
    let mappings = fs::read_to_string("/proc/self/maps")?.lines().count() as u64;
    let files = fs::read_dir("/proc/self/fd")?.count() as u64;
    Ok([
        field("RssAnon:")? + field("RssShmem:")?,
        field("VmPTE:")?,
        mappings,
        files,
        field("Threads:")?,
    ])
}

/// A module, a graph, pinned memory, a large buffer and a move to another stream.
fn hip(stream: &Stream, code: &Code, size: usize, random: &mut Rng) -> Result<()> {
    let (device, step) = (stream.device(), small(random));
    // SAFETY: the code is `KERNEL`.
    let add = unsafe { Module::load(device, code.bytes()) }?.function("add")?;
    let mut x = Buffer::<f32>::zeroed(stream, size << 14)?;
    // SAFETY: each thread touches its own element of `x`.
    let graph = stream.capture(|| unsafe {
        add.launch(stream, Grid::new(1, size), [&step, &x.as_slice_mut()])
    })?;
    (0..3).try_for_each(|_| graph.replay())?;
    drop(graph);
    x.move_to(&device.stream()?)?;
    let host = x.slice(..size)?.copy_to_pinned(Pinned::zeroed(device, size)?)?.wait()?;
    ensure!(host.iter().all(|&found| found == 3.0 * step), "the sum is wrong");
    Ok(())
}

fn blas(stream: &Stream, _: &Code, size: usize, random: &mut Rng) -> Result<()> {
    let [a, b] = [(); 2].map(|()| Array2::from_shape_simple_fn((size, size), || small(random)));
    let (blas, [on_a, on_b]) = (Blas::new(stream)?, [&a, &b].map(|it| Matrix::upload(stream, it)));
    let (on_a, on_b) = (on_a?, on_b?);
    ensure!(
        blas.dot(on_a.row(0)?, on_b.col(1)?)? == a.row(0).dot(&b.column(1)),
        "the dot is wrong"
    );
    agree(&blas.matmul(on_a.t(), &on_b)?.download()?, &a.t().dot(&b))
}

fn solver(stream: &Stream, _: &Code, size: usize, random: &mut Rng) -> Result<()> {
    let [root, x] = [(); 2].map(|()| Array2::from_shape_simple_fn((size, size), || small(random)));
    let a = root.t().dot(&root) + Array2::<f32>::eye(size) * 100.0;
    let (solver, b) = (Solver::new(stream)?, Matrix::upload(stream, &a.dot(&x))?);
    let a = Matrix::upload(stream, &a)?;
    agree(&solver.lu(&a)?.solve(&b)?.download()?, &x)?;
    agree(&solver.cholesky(&a)?.solve(&b)?.download()?, &x)
}

fn miopen(stream: &Stream, _: &Code, size: usize, random: &mut Rng) -> Result<()> {
    let x = Array4::from_shape_simple_fn((1, 4, size, size), || small(random));
    let w = Array4::from_shape_simple_fn((4, 4, 3, 3), || small(random));
    let right = Array4::from_shape_fn((1, 4, size - 2, size - 2), |(_, filter, row, col)| {
        (&x.slice(s![0, .., row..row + 3, col..col + 3]) * &w.slice(s![filter, .., .., ..])).sum()
    });
    let (x, w) =
        (Tensor::upload(stream, &x, Layout::Nhwc)?, Tensor::upload(stream, &w, Layout::Nhwc)?);
    let plan = Plan::new(stream, Convolution::new(w.shape()), x.shape())?;
    let mut y = Tensor::zeroed(stream, plan.output_shape())?;
    plan.run(&x, &w, &mut y)?;
    agree(&y.download()?, &right)
}

/// Sums of products of these are exact.
fn small(random: &mut Rng) -> f32 {
    random.i8(-3..=3).into()
}

fn agree<D: Dimension>(found: &ArrayRef<f32, D>, right: &ArrayRef<f32, D>) -> Result<()> {
    let is_near = found.iter().zip(right).all(|(found, right)| (found - right).abs() < 1e-3);
    ensure!(found.shape() == right.shape() && is_near, "it gives\n{found}\nand not\n{right}");
    Ok(())
}
