//! `rock tune`: times rock's GEMM kernels on a device, and stores what later runs choose them by.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use rock_blas::{
    Blas, Complex32, Complex64, Element, GemmBackend, Matrix, Order, Single, bf16, f16,
};
use rock_core::tensile::{self, Status};
use rock_hip::{Buffer, Device, Stream};
use rock_kernels::tune::{self, Tuning};
use rock_kernels::{DataType, Engine, Op, Shape};

use crate::device;
use crate::only::{self, ListOf, Only};
use crate::output::{self, tell};

/// The comparison with rocBLAS doubles its size until a product takes this long.
const LONG_ENOUGH: Duration = Duration::from_millis(1);
const MOST_SIDE: usize = 4096;

/// Time rock's GEMM kernels on the GPU, so that later runs choose the fastest
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Tune only these input types: f16, bf16, f32, f64, c32, c64, i8 [default: all]
    #[arg(long, value_name = "TYPE", value_parser = ListOf(input_type))]
    only: Vec<Only<DataType>>,

    #[command(flatten)]
    device: device::Choice,
}

fn input_type(typed: &str) -> Result<DataType, String> {
    let is_named = |input: &&DataType| input.to_string().eq_ignore_ascii_case(typed);
    DataType::INPUTS.iter().find(is_named).copied().ok_or_else(|| {
        let names: Vec<_> = DataType::INPUTS.iter().map(DataType::to_string).collect();
        format!("the types are {}", names.join(", "))
    })
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let device = args.device.device()?;
    // What goes wrong from here on is the machine's doing, and no bad usage.
    Ok(match device.map_err(Into::into).and_then(|device| tune(device, &args.only)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    })
}

fn tune(device: Device, wanted: &[Only<DataType>]) -> Result<()> {
    let (stream, path) = (device.stream()?, Tuning::path(device)?);
    let mut tuning = Tuning::read(&path).unwrap_or_else(|error| {
        tell(format_args!("{error}; it will be replaced"));
        Tuning::default()
    });
    // A cache that cannot be written is found now, and not after minutes of timing.
    tuning.write(&path)?;

    let is_wanted = |input: &DataType| only::wants(wanted, input);
    let mut fits = Vec::new();
    for input in DataType::INPUTS.iter().copied().filter(is_wanted) {
        tell(format_args!("compiling and timing the kernels for {input} on {device}"));
        fits.push((input, tuning.measure(&stream, input)?));
        tuning.write(&path)?;
    }

    // These are the process's first products, so they are chosen by the table just written.
    let rocblas = find_rocblas(&stream)
        .inspect_err(|error| tell(format_args!("rocBLAS is not compared: {error:#}")));
    let mut text =
        String::from("TYPE  TILES  TIMINGS  ERROR BEFORE  ERROR AFTER  SPEED OVER ROCBLAS\n");
    for (input, fit) in fits {
        let mut speed = "-".to_owned();
        if let Ok((blas, has_tensile)) = &rocblas {
            match compare(blas, input) {
                Ok(ratio) => {
                    speed = format!("{ratio:.2}");
                    // Against a rocBLAS without tuned kernels there is nothing to decide.
                    if *has_tensile {
                        tuning.set_speed_over_rocblas(input, ratio as f32);
                    }
                }
                Err(error) => tell(format_args!("rocBLAS is not compared in {input}: {error}")),
            }
        }
        let [before, after] =
            [fit.error_before, fit.error_after].map(|factor| 100.0 * (factor - 1.0));
        let (tiles, timings) = (fit.candidates, fit.timings);
        text += &format!(
            "{input:<4}  {tiles:>5}  {timings:>7}  {before:>11.0}%  {after:>10.0}%  {speed:>18}\n"
        );
    }
    tuning.write(&path)?;
    output::print(format_args!("{text}Stored in {}\n", path.display()))
}

/// The installed rocBLAS, and whether it has Tensile's kernels for the device.
fn find_rocblas(stream: &Stream) -> Result<(Blas, bool)> {
    let blas = Blas::new(stream)?;
    blas.set_gemm_backend(Some(GemmBackend::Rocblas))?;
    let status =
        tensile::status(rock_blas_sys::LIBRARY.load()?, &stream.device().arch().to_string())?;
    Ok((blas, matches!(status, Status::Ready(_))))
}

/// The geometric mean of rocBLAS's time over ours, on a large square, a small one, a shallow
/// product and one of few columns.
fn compare(blas: &Blas, input: DataType) -> Result<f64> {
    let engine = &mut Engine::new(blas.stream())?;
    let mut time = |sizes| match input {
        DataType::F16 => time_both(engine, blas, sizes, f16::from_f32),
        DataType::Bf16 => time_both(engine, blas, sizes, bf16::from_f32),
        DataType::F64 => time_both(engine, blas, sizes, f64::from),
        DataType::C32 => time_both(engine, blas, sizes, Complex32::cis),
        DataType::C64 => time_both(engine, blas, sizes, |x| Complex64::cis(x.into())),
        DataType::I8 => time_both(engine, blas, sizes, |x| (100.0 * x) as i8),
        _ => time_both(engine, blas, sizes, |x| x),
    };
    let mut side = 64;
    while side < MOST_SIDE && time([side; 3])?[0] < LONG_ENOUGH {
        side *= 2;
    }
    let shapes = [[side; 3], [side / 4; 3], [side, side, side / 32], [side, 8, side]];
    let mut logs = 0.0;
    for sizes in shapes {
        let [ours, theirs] = time(sizes)?;
        logs += theirs.div_duration_f64(ours).ln();
    }
    Ok((logs / shapes.len() as f64).exp())
}

/// Our time and rocBLAS's for a row-major A by a column-major B, which is how a neural network's
/// layer has them. Ours needs an engine to divide the depth, since both are timed in a graph.
fn time_both<T, Sum>(
    engine: &mut Engine,
    blas: &Blas,
    [m, n, k]: [usize; 3],
    from: fn(f32) -> T,
) -> Result<[Duration; 2]>
where
    T: Element<Compute = Sum> + rock_kernels::Element<Compute = Sum>,
    Sum: Element + rock_kernels::Element,
{
    let stream = blas.stream();
    let random = |len| {
        let values: Vec<_> = (0..len).map(|_| from(2.0 * fastrand::f32() - 1.0)).collect();
        Buffer::upload(stream, &values)
    };
    let (a, b, mut c) = (random(m * k)?, random(k * n)?, Buffer::<Sum>::zeroed(stream, m * n)?);
    let shape = Shape::new(Op::Transpose, Op::None, m, n, k);
    let ours =
        tune::time(stream, || engine.gemm::<T, Sum>(&shape, Sum::ONE, &a, &b, Sum::ZERO, &mut c))?;

    let a = Matrix::from_buffer(a, Single, m, k, Order::RowMajor)?;
    let b = Matrix::from_buffer(b, Single, k, n, Order::ColumnMajor)?;
    let mut c = Matrix::from_buffer(c, Single, m, n, Order::ColumnMajor)?;
    Ok([ours, tune::time(stream, || blas.gemm_mixed::<T>(Sum::ONE, &a, &b, Sum::ZERO, &mut c))?])
}
