//! What llama.cpp costs on gfx803 with our ggml, over what it costs with Debian's, on the timing model.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::machine::Machine;
use super::packages::Packages;
use crate::PATIENCE;
use crate::gtest::{Case, Verdict};
use crate::process::finish;

const PROGRAM: &str = "usr/bin/llama-bench";
const OPTIONS: &str = "--repetitions 1 --no-warmup --n-gpu-layers 99 --threads 1";
/// The work, its options, and the most that either ratio may be.
const WORK: [(&str, &str, f64); 2] =
    [("prompt", "--n-prompt 128 --n-gen 0", 0.6), ("token", "--n-prompt 0 --n-gen 1", 1.0)];

/// `model` is asked for only if a case runs.
pub(super) fn run(
    machine: &Machine<'_>,
    packages: &Packages,
    model: impl Fn() -> Result<PathBuf>,
) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (work, options, most) in WORK {
        let Some(name) = machine.chosen(&format!("cost.{work}")) else { continue };
        machine.step(&name);
        let (model, debian) = (model()?, machine.with_debians_ggml());
        let [ours, theirs] = [machine, &debian].map(|it| measure(it, packages, &model, options));
        let (ours, theirs) = (ours?, theirs?);
        let [time, instructions] = [0, 1].map(|at| ours[at] / theirs[at]);
        let output = format!(
            "shown: {name} takes {:.1} ms, modelled, and {:.1} million wave instructions: \
             {time:.3} and {instructions:.3} of what Debian's ggml takes\n",
            ours[0] / 1e3,
            ours[1] / 1e6
        );
        let verdict =
            if time.max(instructions) <= most { Verdict::Passed } else { Verdict::Failed };
        cases.push(Case { name, verdict, output });
    }
    Ok(cases)
}

/// Microseconds and wave instructions.
fn measure(
    machine: &Machine<'_>,
    packages: &Packages,
    model: &Path,
    options: &str,
) -> Result<[f64; 2]> {
    let mut bench = packages.on(machine, PROGRAM)?;
    bench.env("ROCK_EMU_STATS", "1").env("ROCK_EMU_CARD", "rx-580").arg("--model").arg(model);
    let run = finish(bench.args(OPTIONS.split(' ')).args(options.split(' ')), PATIENCE)?;
    ensure!(run.succeeded(), "{run}");
    let sum = |unit: &str| {
        let before = run.stderr.lines().filter_map(|line| line.split_once(unit));
        let sum: f64 =
            before.filter_map(|(text, _)| text.rsplit(' ').next()?.parse::<f64>().ok()).sum();
        (sum > 0.0).then_some(sum).with_context(|| format!("nothing ran on the GPU:\n{run}"))
    };
    Ok([sum(" us in all")?, sum(" instructions, ")?])
}
