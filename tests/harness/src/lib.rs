//! What the workspace's tests share. Everything here panics on failure, as a test should.

#![allow(
    missing_docs,
    missing_debug_implementations,
    clippy::new_without_default,
    reason = "these serve only tests"
)]

#[cfg(feature = "fixtures")]
pub mod binaries;
pub mod child;
#[cfg(feature = "fixtures")]
pub mod image;
#[cfg(feature = "fixtures")]
pub mod registry;

use std::env;
use std::path::PathBuf;
use std::process::Command;

/// The C compiler, as `CC` and `CFLAGS` choose it.
pub fn cc() -> Command {
    let host = format!("{}-unknown-linux-gnu", env::consts::ARCH);
    let mut build = cc::Build::new();
    build.host(&host).target(&host).opt_level(0).debug(false).warnings(false);
    build.no_default_flags(true).cargo_metadata(false).get_compiler().to_command()
}

/// The dist that `cargo xtask test` supplies.
pub fn dist() -> PathBuf {
    env::var_os("ROCM_PATH").expect("ROCM_PATH must name a dist").into()
}

/// The toolchain that `cargo xtask test` supplies.
pub fn toolchain() -> PathBuf {
    env::var_os("ROCK_TEST_TOOLCHAIN").expect("ROCK_TEST_TOOLCHAIN must name a toolchain").into()
}

/// The standard output and standard error of a command, which must succeed.
#[track_caller]
pub fn output_of(command: &mut Command) -> [String; 2] {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into());
    assert!(output.status.success(), "{command:?}: {}\n{out}\n{err}", output.status);
    [out, err]
}
