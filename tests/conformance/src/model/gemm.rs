//! Our GEMM beside Tensile's, on the model.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rock_emu_timing::{Card, Profile};
use serde::Deserialize;

use super::product::{Precision, Product};
use super::runner::{Library, MAX_BYTES, Runner, nanoseconds};
use crate::{PATIENCE, Session, process};

/// A line of the benchmark's lists of shapes.
#[derive(Deserialize)]
struct Line {
    dtype: Option<String>,
    op_a: String,
    op_b: String,
    m: u32,
    n: u32,
    k: u32,
    batch: Option<u32>,
}

/// The products in `f32` and `f16` that the files list.
pub(super) fn products(files: &[PathBuf]) -> Result<Vec<Product>> {
    let mut products = Vec::new();
    for file in files {
        let mut read = || {
            let mut reader = csv::ReaderBuilder::new()
                .comment(Some(b'#'))
                .trim(csv::Trim::All)
                .from_path(file)?;
            let headers = reader.headers()?.iter().map(str::to_lowercase).collect();
            reader.set_headers(headers);
            for line in reader.deserialize() {
                let Line { dtype, op_a, op_b, m, n, k, batch } = line?;
                let precision = match &*dtype.unwrap_or("f32".into()).to_lowercase() {
                    "f32" => Precision::F32,
                    "f16" => Precision::F16,
                    _ => continue,
                };
                let ops = [op_a, op_b].map(|op| op.to_uppercase());
                ensure!(ops.iter().all(|op| op == "N" || op == "T"), "{ops:?} are not N or T");
                let batch = batch.unwrap_or(1);
                ensure!(
                    [m, n, k, batch].iter().all(|it| (1..1 << 20).contains(it)),
                    "a size is 0, or 2^20 or more"
                );
                let product = Product::dense(
                    precision,
                    ops.map(|op| op == "T"),
                    [m, n, k].map(u64::from),
                    batch.into(),
                );
                ensure!(
                    product.bytes().iter().all(|&it| it <= MAX_BYTES),
                    "{product} has a matrix of over 1 GiB"
                );
                products.push(product);
            }
            Ok(())
        };
        read().with_context(|| format!("cannot read {}", file.display()))?;
    }
    ensure!(!products.is_empty(), "no shape is in f32 or f16");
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
        "Modelled for {}, not measured. A ratio is Tensile's time over rock's.\n\
         {:38} {:>10} {:>11} {:>6}   {:>8} {:>8}\n",
        card.name, "", "rock, us", "Tensile, us", "ratio", "millions of", "instructions"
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
    for precision in [Precision::F32, Precision::F16] {
        for (title, least) in [("all", 0), ("sides of 1024 or more", 1024)] {
            let is_chosen = |it: &Product| {
                it.precision == precision && it.sizes.iter().all(|&size| size >= least)
            };
            let mut ratios: Vec<_> =
                ratios.iter().filter(|it| is_chosen(it.0)).map(|it| it.1).collect();
            ratios.sort_by(f64::total_cmp);
            let (count, Some(lowest)) = (ratios.len(), ratios.first()) else { continue };
            let mean = (ratios.iter().map(|it| it.ln()).sum::<f64>() / count as f64).exp();
            let median = (ratios[(count - 1) / 2] + ratios[count / 2]) / 2.0;
            writeln!(
                text,
                "{}, {title} ({count}): geometric mean {mean:.2}, median {median:.2}, least {lowest:.2}",
                precision.name()
            )?;
        }
    }
    Ok(text + "\n")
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
