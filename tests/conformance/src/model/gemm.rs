//! Our GEMM beside Tensile's, on the model.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rock_core::DataType;
use rock_emu_timing::{Card, Profile};
use rock_shapes::{choice, geometric_mean, sum_up};

use super::product::{Precision, Product};
use super::runner::{Library, MAX_BYTES, Runner, nanoseconds};
use crate::{PATIENCE, Session, process};

/// The products in `f32` and `f16` that the files list or, with none, that the benchmark would time.
pub(super) fn products(files: &[PathBuf]) -> Result<Vec<Product>> {
    let listed = match files {
        [] => choice::from_environment()?.1,
        _ => files.iter().map(|it| choice::read(it)).collect::<Result<Vec<_>>>()?.concat(),
    };
    let mut products = Vec::new();
    for listed in listed {
        let precision = match listed.input {
            DataType::F32 => Precision::F32,
            DataType::F16 => Precision::F16,
            _ => continue,
        };
        let fits = listed.bytes().iter().all(|&it| it as u64 <= MAX_BYTES);
        ensure!(fits, "{} has a matrix of over 1 GiB", listed.describe());
        let (sizes, batch) = (listed.sizes.map(|size| size as u64), listed.batch as u64);
        products.push(Product::dense(precision, listed.transposed, sizes, batch));
    }
    ensure!(!products.is_empty(), "no shape is in f32 or f16, which are all that is modelled");
    Ok(products)
}

pub(super) fn compare(
    runner: &Runner<'_>,
    card: &Card,
    products: &[Product],
    verbose: bool,
) -> Result<String> {
    let listed: Vec<_> = products.iter().collect();
    let ours = runner.run(Library::Rock, card, &listed)?;
    let theirs = runner.run(Library::Tensile, card, &listed)?;
    let mut text = format!(
        "Modelled for {} ({}), not measured. A ratio is Tensile's time over rock's.\n\
         {:38} {:>10} {:>11} {:>6}   {:>8} {:>8}\n",
        card.target,
        card.name,
        "",
        "rock, us",
        "Tensile, us",
        "ratio",
        "millions of",
        "instructions"
    );
    let mut ratios = Vec::new();
    for ((product, ours), theirs) in products.iter().zip(&ours).zip(&theirs) {
        ensure!(!ours.is_empty(), "our GEMM failed on {product}");
        let count =
            |launches: &[Profile]| launches.iter().map(Profile::instructions).sum::<f64>() / 1e6;
        let (own, other) =
            (nanoseconds(ours, card) / 1e3, nanoseconds(theirs, &card.with_fast_fma()) / 1e3);
        if theirs.is_empty() {
            writeln!(text, "{product:38} {own:10.1}    Tensile fails")?;
        } else {
            let (ratio, counts) = (other / own, [count(ours), count(theirs)]);
            writeln!(
                text,
                "{product:38} {own:10.1} {other:11.1} {ratio:6.2}   {:11.2} {:12.2}",
                counts[0], counts[1]
            )?;
            ratios.push((product, ratio));
        }
        for launch in ours.iter().chain(theirs).filter(|_| verbose) {
            writeln!(
                text,
                "    {:.48}: {}",
                launch.kernel,
                launch.estimate(&card.with_fast_fma())
            )?;
        }
    }
    writeln!(text, "\nModelled ratios; docs/model.md gives the model's error on each chip.")?;
    for precision in [Precision::F16, Precision::F32] {
        let is_large =
            |it: &Product| it.precision == precision && it.sizes.iter().all(|&size| size >= 1024);
        let large = Vec::from_iter(ratios.iter().filter(|it| is_large(it.0)).map(|it| it.1));
        if !large.is_empty() {
            let (name, count, mean) = (precision.name(), large.len(), geometric_mean(&large));
            writeln!(text, "in {name}, the {count} with sides of 1024 or more: {mean:.3}")?;
        }
    }
    let input =
        |it: &Product| if it.precision == Precision::F32 { DataType::F32 } else { DataType::F16 };
    Ok(text + &sum_up(&Vec::from_iter(ratios.iter().map(|it| (input(it.0), it.1)))))
}

/// Runs `rock tune` on the model's clock, and keeps its table for rock-kernels to build in.
pub(super) fn fit_costs(session: &Session<'_>, dist: &Path, card: &Card) -> Result<String> {
    session.display.step(&format!("fitting the costs of {}", card.name));
    let (rock, cache) = (dist.join("bin/rock"), session.folder.join("model-cache"));
    if cache.join("tune").exists() {
        fs::remove_dir_all(cache.join("tune"))?;
    }
    let mut tune = Command::new(&rock);
    tune.args(["run", "--emulate", card.target, "--"])
        .arg(&rock)
        .args(["tune", "--only", "f32,f16"]);
    tune.env("ROCK_CACHE", &cache).envs([("ROCK_EMU_CARD", card.name), ("ROCK_EMU_SAMPLE", "1")]);
    let printed = process::finish(&mut tune, PATIENCE)?.into_stdout()?;
    let table =
        fs::read_dir(cache.join("tune"))?.next().context("`rock tune` wrote no table")??.path();
    fs::copy(
        table,
        session.workspace.root.join(format!("rock-kernels/src/modelled/{}.txt", card.name)),
    )?;
    Ok(format!("Modelled for {}:\n{printed}", card.name))
}
