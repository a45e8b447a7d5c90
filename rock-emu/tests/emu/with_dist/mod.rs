//! Programs in C and HIP, compiled here, linked to the dist's real runtime, and started through
//! the dist's `rock run --emulate`.

mod api;
mod blas;
mod bugs;
mod driver;
mod first;
mod machines;
mod opening;
mod start;
mod symbols;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The options of `rock run` that choose each front end.
const FRONT_ENDS: [&[&str]; 2] = [&[], &["--driver"]];

/// One chip of each generation that the driver offers.
const GENERATIONS: [&str; 5] = ["gfx803", "gfx906", "gfx1036", "gfx1100", "gfx1200"];

fn variable(name: &str) -> PathBuf {
    env::var_os(name).unwrap_or_else(|| panic!("{name} is not set; run `cargo xtask test`")).into()
}

fn dist() -> PathBuf {
    variable("ROCM_PATH")
}

fn tool(name: &str) -> Command {
    Command::new(variable("ROCK_TEST_TOOLCHAIN").join("bin").join(name))
}

/// Compiles a file of `programs/` for gfx1036 and gfx803, and returns the result's path.
fn compile(source: &str, flags: &[&str]) -> PathBuf {
    compile_as(&source.replace('.', "-"), source, &["gfx1036", "gfx803"], flags)
}

/// Compiles a file of `programs/` into one called `name`.
fn compile_as(name: &str, source: &str, targets: &[&str], flags: &[&str]) -> PathBuf {
    let (dist, toolchain) = (dist(), variable("ROCK_TEST_TOOLCHAIN"));
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let is_hip = source.ends_with(".hip");
    let mut clang = tool(if is_hip { "clang++" } else { "clang" });
    if is_hip {
        clang.args(targets.iter().map(|target| format!("--offload-arch={target}")));
        clang.arg("--hip-version=6.4.0");
        clang.arg(format!("--rocm-path={}", dist.display()));
        clang.arg(format!("--rocm-device-lib-path={}/lib/amdgcn/bitcode", toolchain.display()));
    }
    clang.args([
        "-O1",
        "-D__HIP_PLATFORM_AMD__",
        "-Wno-unused-command-line-argument",
        "-fuse-ld=lld",
    ]);
    clang.arg("-isystem").arg(dist.join("include"));
    clang.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/emu/programs").join(source));
    clang.arg("-L").arg(dist.join("lib")).arg("-L").arg(toolchain.join("lib"));
    clang.args(["-Wl,--as-needed,--allow-shlib-undefined", "-lamdhip64", "-lm"]);
    // Another process may be running the last one.
    let draft = out.with_added_extension(std::process::id().to_string());
    clang.args(flags).arg("-o").arg(&draft);
    let compiled = outcome(&mut clang);
    assert!(compiled.succeeded, "{}", compiled.stderr);
    std::fs::rename(draft, &out).unwrap();
    out
}

/// `rock run` with these options, on `program`.
fn rock_run(options: &[&str], program: &Path) -> Command {
    let mut command = Command::new(dist().join("bin/rock"));
    command.arg("run").args(options).arg("--").arg(program).env_remove("HIP_VISIBLE_DEVICES");
    command
}

/// `program` on these emulated GPUs, through one of [`FRONT_ENDS`].
fn on(gpus: &str, front_end: &[&str], program: &Path) -> Command {
    rock_run(&[&["--emulate", gpus], front_end].concat(), program)
}

#[derive(Debug)]
struct Outcome {
    succeeded: bool,
    stdout: String,
    stderr: String,
}

fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        succeeded: output.status.success(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}
