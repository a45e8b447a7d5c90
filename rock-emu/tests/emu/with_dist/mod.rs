//! Programs in C and HIP, compiled here, linked to the dist's real runtime, and started through
//! the dist's `rock run --emulate`.

mod api;
mod blas;
mod bugs;
mod symbols;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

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
    let (dist, toolchain) = (dist(), variable("ROCK_TEST_TOOLCHAIN"));
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join(source.replace('.', "-"));
    let is_hip = source.ends_with(".hip");
    let mut clang = tool(if is_hip { "clang++" } else { "clang" });
    if is_hip {
        clang.args(["--offload-arch=gfx1036", "--offload-arch=gfx803", "--hip-version=6.4.0"]);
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
    clang
        .args(["-lamdhip64", "-lm", "-Wl,--allow-shlib-undefined"])
        .args(flags)
        .arg("-o")
        .arg(&out);
    let compiled = outcome(&mut clang);
    assert!(compiled.succeeded, "{}", compiled.stderr);
    out
}

/// `rock run` with these options, on `program`.
fn rock_run(options: &[&str], program: &Path) -> Command {
    let mut command = Command::new(dist().join("bin/rock"));
    command.arg("run").args(options).arg("--").arg(program).env_remove("HIP_VISIBLE_DEVICES");
    command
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
