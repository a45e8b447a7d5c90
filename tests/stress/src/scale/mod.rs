//! How CPU time grows with each dimension of an input. It is a benchmark, and judges nothing.

mod emulator;
mod tools;

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rock_hip::{Code, Device, Source};

/// rocBLAS is known to use Tensile by this name.
const KERNEL: &str = "tensile_is_initialized";
const BODY: &str = "(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }";

/// Returns the seconds of CPU time that an input of this size takes, without its making.
type Case = fn(&Bench, usize) -> Result<f64>;

/// Each with its usual size.
const CASES: [(&str, usize, Case); 12] = [
    ("audit: libraries", 500, tools::libraries),
    ("audit: bundles", 2000, tools::bundles),
    ("audit: listed files", 4000, tools::listed_files),
    ("audit: Tensile's files", 500, tools::tensile_files),
    ("import: files", 4000, tools::imported_files),
    ("import: whiteouts", 4000, tools::whiteouts),
    ("emulator: workgroups", 50_000, emulator::workgroups),
    ("emulator: launches", 10_000, emulator::launches),
    ("emulator: graph nodes", 10_000, emulator::graph_nodes),
    ("emulator: allocations", 5000, emulator::allocations),
    ("emulator: modules", 500, emulator::modules),
    ("emulator: streams", 300, emulator::streams),
];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only the cases whose name holds this
    filter: Option<String>,
    /// The program to time [default: the dist's]
    #[arg(long, value_name = "PATH")]
    rock: Option<PathBuf>,
}

struct Bench {
    dist: PathBuf,
    rock: PathBuf,
    device: Device,
    code: Code,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let dist =
        env::var_os("ROCM_PATH").context("start this with `rock run --emulate gfx1036 --`")?;
    let (dist, device) = (PathBuf::from(dist), Device::best()?);
    let rock =
        std::path::absolute(arguments.rock.clone().unwrap_or_else(|| dist.join("bin/rock")))?;
    let text = format!(r#"extern "C" __global__ void {KERNEL}{BODY}"#);
    let bench =
        Bench { dist, rock, device, code: Source::new("one.hip", text).compile(device.arch())? };

    println!("| input | usual size | seconds for 1 | usual | ten times | ratio, less the first |");
    println!("|---|--:|--:|--:|--:|--:|");
    let is_chosen = |name: &str| arguments.filter.as_ref().is_none_or(|part| name.contains(part));
    for (name, usual, case) in CASES.into_iter().filter(|(name, ..)| is_chosen(name)) {
        // The shorter of two runs is the one that other programs disturbed less.
        let time = |size| anyhow::Ok(case(&bench, size).context(name)?.min(case(&bench, size)?));
        let (fixed, once, tenfold) = (time(1)?, time(usual)?, time(10 * usual)?);
        let ratio = (tenfold - fixed) / (once - fixed);
        println!("| {name} | {usual} | {fixed:.3} | {once:.3} | {tenfold:.3} | {ratio:.1} |");
    }
    Ok(())
}

/// The CPU time that `work` takes, in this process and in those that it waits for.
fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let of = |who| {
        // SAFETY: the record is all integers, and the call only fills it.
        let usage = unsafe {
            let mut usage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        };
        [usage.ru_utime, usage.ru_stime]
            .iter()
            .map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6)
            .sum::<f64>()
    };
    let now = || of(libc::RUSAGE_SELF) + of(libc::RUSAGE_CHILDREN);
    let before = now();
    work().map(|()| now() - before)
}
