//! `cargo xtask test`: every check that CI runs, cheapest first.
//!
//! A test that needs more than Cargo is `#[ignore]`d and lies in a module named for its need.
//! Each need is met here in turn, and the tests of that name are run.

mod background;
mod step;
mod tools;

use std::env;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use rock_build::Settings;

use self::background::Background;
use self::step::{all_in_tiers, step, tier, timed};
use rock_dist::display::{Display, brief};
use rock_dist::make;
use rock_dist::workspace::Workspace;

/// The one target for which the tests build upstream's libraries.
const TARGET: &str = "gfx1036";

/// Selecting packages instead would change their features, and compile everything again.
const ALL: &str = "--workspace --tests";

/// What follows `rock run --emulate`, and whose `with_gpu` tests run there. Upstream's libraries have
/// code only for [`TARGET`]; our own kernels are compiled for any device.
const EMULATED: [(&str, &str); 3] = [
    (TARGET, ALL),
    ("gfx1036 --driver", "--workspace --test hip --test blas --test solver"),
    ("gfx803", "--workspace --lib --test hip --test array --test miopen --test resnet"),
];

/// A target for each way in which matrix instructions pass attention's weights on.
const WITH_MATRICES: [&str; 3] = ["gfx942", "gfx1100", "gfx1201"];

/// The Python files that ruff and mypy check.
const PYTHON: [&str; 4] = [
    "benches/peers/peers.py",
    "examples/gpt2/reference.py",
    "rock-dist/src/pack/wheel/launcher.py",
    "rock-sparse/conformance-sample.py",
];

/// The slowest modules, which only `conformance driver` runs on the real runtime.
const NOT_ON_DRIVER: [&str; 5] =
    ["::sequences::", "::level2::", "::level3::", "::factors::", "::spectra::"];

const WITH_SOURCE: &str = "--package rock-blas-sys --package rock-solver-sys --package saxpy \
                           --package hip-version --features source --tests";

const RUNNER: &str = "CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER";

/// What a developer's shell may hold, and what must not decide which libraries or devices a test sees.
const UNSET: &[&str] = &[
    "ROCK_GFX",
    "ROCK_LOG",
    "ROCK_SHIM",
    "ROCK_EMULATE",
    "ROCK_EMU_BAR",
    "ROCK_EMU_CARD",
    "ROCK_EMU_FAULT",
    "ROCK_EMU_SAMPLE",
    "ROCM_PATH",
    "HIP_PATH",
    "HIP_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
    "CUDA_VISIBLE_DEVICES",
    "HSA_OVERRIDE_GFX_VERSION",
];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Leave out upstream's builds, and the tests that need them
    #[arg(long)]
    quick: bool,
}

pub(crate) fn run(workspace: &Workspace, arguments: &Arguments) -> Result<()> {
    let began = Instant::now();
    let cargo = |arguments: &str| {
        let mut cargo = workspace.cargo();
        cargo.args(arguments.split_whitespace());
        UNSET.iter().for_each(|name| _ = cargo.env_remove(name));
        cargo
    };
    for (tool, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if !cargo(tool).arg("--version").output().is_ok_and(|output| output.status.success()) {
            step(Command::new("rustup").args(["component", "add", component]))?;
        }
    }

    step(&mut cargo("fmt --all --check"))?;
    // Asked now: `cargo test` links this program anew, and then the running one has no path.
    let program = env::current_exe()?;
    let xtask = |arguments: &[&str]| {
        let mut xtask = Command::new(&program);
        xtask.args(arguments);
        xtask
    };
    // The dist takes longer than all the checks before it, which leave a core idle now and then.
    let out = workspace.target.join("test-dist");
    let mut building = xtask(&["dist", "--gfx", TARGET, "--dev", "--out"]);
    building.arg(&out);
    let building = (!arguments.quick).then(|| Background::start(building)).transpose()?;
    step(&mut cargo("clippy --locked --workspace --all-targets --all-features -- -D warnings"))?;
    step(&mut cargo("check --workspace --all-features"))?;
    // One at a time, because a workspace's packages lend each other features.
    for package in &workspace.published {
        step(cargo("check --package").arg(package))?;
    }
    step(&mut cargo("check --package rock-build --no-default-features"))?;
    step(cargo("doc --workspace --no-deps --all-features").env("RUSTDOCFLAGS", "-D warnings"))?;
    // With a dist, the doctests run later: most of them need a GPU.
    let targets = if arguments.quick { "" } else { "--tests" };
    step(&mut cargo(&format!("test --workspace --no-fail-fast {targets}")))?;
    all_in_tiers(&mut cargo(&format!("test {ALL} -- --ignored --list")))?;

    let display = Display::default();
    let (builder, tools) =
        (display.builder(workspace, Settings::from_env()?), workspace.target.join("tools"));
    let toolchain = builder
        .toolchain()
        .map_err(anyhow::Error::from)
        .and_then(|toolchain| tools::install(&builder, &toolchain, &tools).map(|()| toolchain));
    display.clear();
    let toolchain = toolchain?;
    for mut check in tools::python_checks(&toolchain, &tools)? {
        step(check.args(PYTHON).current_dir(&workspace.root))?;
    }
    let ignored = |selection: &str, need: &str| {
        let mut command = cargo(&format!("test --no-fail-fast {selection} -- --ignored {need}::"));
        command.env("ROCK_TEST_TOOLCHAIN", toolchain.prefix()).env("ROCK_TEST_TOOLS", &tools);
        command
    };
    // In a process of its own, since it loads libclang and changes the environment for it.
    step(&mut xtask(&["bindings", "--check"]))?;
    tier(&mut ignored(ALL, "with_toolchain"))?;
    tier(&mut ignored(ALL, "with_tools"))?;

    if let Some(building) = building {
        timed("xtask dist", |name| building.finish(name, &mut std::io::stderr()))?;
        let mut wanted = make::Arguments::for_targets(TARGET, out);
        wanted.dev = true;
        let dist = make::run(workspace, &wanted)?;
        tier(ignored(ALL, "with_dist").env("ROCM_PATH", &dist))?;
        // Cargo splits a runner at spaces, so `rock` is found by the path and not named by its own.
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path =
            env::join_paths([dist.join("bin")].into_iter().chain(env::split_paths(&inherited)))?;
        let on = |target: &str, mut command: Command| {
            command.env("PATH", &path).env(RUNNER, format!("rock run --emulate {target} --"));
            command
        };
        let emulated = |target, selection, module| on(target, ignored(selection, module));
        tier(&mut on(TARGET, cargo("test --workspace --doc")))?;
        // Some tests run them, and `cargo test --tests` builds none.
        step(&mut cargo("build --workspace --examples"))?;
        for (target, selection) in EMULATED {
            let skipped = NOT_ON_DRIVER.iter().filter(|_| target.ends_with("--driver"));
            let skipped = skipped.flat_map(|module| ["--skip", module]);
            tier(emulated(target, selection, "with_gpu").args(skipped))?;
        }
        for target in WITH_MATRICES {
            tier(&mut emulated(
                target,
                "--workspace --test miopen",
                "with_gpu::attention::forward",
            ))?;
        }
        // The crate solves triangular systems by itself on a stock rocBLAS, in every layout.
        let mut stock = emulated(TARGET, ALL, "with_gpu::stock");
        tier(stock.arg("level2::triangular").env("ROCK_ASSUME_STOCK", "1"))?;
        // The dist has filled the cache, so these build scripts find their entries there.
        let mut with_source = ignored(WITH_SOURCE, "with_source");
        with_source.env("CMAKE", toolchain.prefix().join("bin/cmake"));
        tier(with_source.env("ROCK_GFX", TARGET).env("ROCM_PATH", &dist))?;
        // Last, since it takes its dependencies from what the steps above have compiled.
        tier(ignored(ALL, "with_packages").env("ROCM_PATH", &dist))?;
    }
    eprintln!("all checks passed in {}", brief(began.elapsed()));
    Ok(())
}
