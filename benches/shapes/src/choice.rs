//! Which products the variables that start with `ROCK_BENCH_` ask for.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{Product, random, table};

/// The shapes in `f32`, and those of other types.
pub(crate) const BUILT_IN: [&str; 2] =
    [include_str!("../../gemm-shapes.csv"), include_str!("../../gemm-types.csv")];

/// The largest file that is read.
const MOST_BYTES: u64 = 1 << 20;

/// The products, after a line that says where they come from.
pub fn from_environment() -> Result<(String, Vec<Product>)> {
    let file = variable("ROCK_BENCH_SHAPES");
    if let Some(count) = number("ROCK_BENCH_RANDOM")? {
        ensure!((1..=10_000).contains(&count), "ROCK_BENCH_RANDOM is {count}; write 1 to 10000");
        ensure!(file.is_none(), "set ROCK_BENCH_RANDOM or ROCK_BENCH_SHAPES, not both");
        let seed = number("ROCK_BENCH_SEED")?.unwrap_or(1);
        let title = format!("Random shapes, from ROCK_BENCH_SEED={seed}:");
        return Ok((title, random::draw(count as usize, seed.into())));
    }
    let Some(path) = file else {
        let title = "The built-in shapes; ROCK_BENCH_SHAPES names a CSV file of others:";
        let [usual, others] = BUILT_IN.map(table::parse);
        return Ok((title.into(), [usual?, others?].concat()));
    };
    let in_workspace = variable("CARGO_MANIFEST_DIR").map(|own| own.join("..").join(&path));
    let mut from_cargo = [typed_in(&path), in_workspace].into_iter().flatten();
    let path = from_cargo.find(|path| path.exists()).unwrap_or(path);
    let products = read(&path).context("ROCK_BENCH_SHAPES")?;
    Ok((format!("The shapes in {}:", path.display()), products))
}

/// The products in a CSV file.
pub fn read(path: &Path) -> Result<Vec<Product>> {
    let read = || table::parse(&rock_core::typed::read(path, MOST_BYTES)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// A variable of the environment, unless it is empty.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// One that holds a whole number.
pub fn number(name: &str) -> Result<Option<u32>> {
    let parse = |text: PathBuf| {
        let text = text.to_string_lossy();
        text.trim().parse().with_context(|| format!("{name} is {text:?}; write a whole number"))
    };
    variable(name).map(parse).transpose()
}

/// Cargo starts a benchmark in its package's folder; the shell's PWD is where the user was.
pub fn typed_in(path: &Path) -> Option<PathBuf> {
    Some(variable("CARGO_MANIFEST_DIR").and(variable("PWD"))?.join(path))
}
