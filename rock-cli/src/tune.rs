//! `rock tune`: times rock's GEMM kernels on a device, and stores what later runs choose them by.

use std::process::ExitCode;

use anyhow::Result;
use rock_hip::Device;
use rock_kernels::DataType;
use rock_kernels::tune::Tuning;
use rock_verify::speed::{compare, find_rocblas};

use crate::device;
use crate::only::{self, ListOf, Only};
use rock_dist::terminal::{self, tell};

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
    terminal::print(format_args!("{text}Stored in {}\n", path.display()))
}
