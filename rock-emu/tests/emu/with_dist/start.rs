//! How the dist's real runtime starts: with no compiler, no temporary folder and no system files.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use rock_core::Target;

use super::{compile, compile_as, on, outcome};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| compile("start.c", &[]));

fn start(chip: &str) -> Command {
    on(chip, &["--driver"], &PROGRAM)
}

/// Root may write to a read-only folder, but not to this one.
const NO_FOLDER: (&str, &str) = ("TMPDIR", "/proc/self/none");

#[test]
#[ignore = "needs a dist"]
fn every_target_starts_without_a_temporary_folder() {
    let is_built = |name: &&str| !["gfx940", "gfx941", "gfx1250"].contains(name);
    for chip in Target::all().iter().map(Target::name).filter(is_built) {
        let run = outcome(start(chip).envs([NO_FOLDER]));
        assert!(run.succeeded && run.stderr.is_empty(), "{chip}: {run:?}");
    }
}

#[test]
#[ignore = "needs a dist"]
fn rocblas_gives_a_result_without_a_temporary_folder() {
    let program = compile_as("start-blas", "start.c", &[], &["-DWITH_BLAS", "-lrocblas"]);
    let run = outcome(on("gfx1036", &["--driver"], &program).envs([NO_FOLDER]));
    assert!(run.succeeded, "{run:?}");
}

#[test]
#[ignore = "needs a dist"]
fn a_compressed_kernel_runs_without_a_temporary_folder() {
    let program = compile_as("compressed", "first.hip", &["gfx1036"], &["--offload-compress"]);
    let run = outcome(on("gfx1036", &["--driver"], &program).arg("greetings").envs([NO_FOLDER]));
    assert!(run.succeeded && run.stdout.contains("hello"), "{run:?}");
}

#[test]
#[ignore = "needs a dist"]
fn other_settings_have_the_copy_kernels_compiled() {
    for setting in [("GPU_ENABLE_WGP_MODE", "0"), ("GPU_ENABLE_WAVE32_MODE", "0")] {
        let run = outcome(start("gfx1036").envs([setting]));
        assert!(run.succeeded, "{setting:?}: {run:?}");
        assert!(!outcome(start("gfx1036").envs([setting, NO_FOLDER])).succeeded, "{setting:?}");
    }
}

#[test]
#[ignore = "needs a dist"]
fn a_card_is_named_by_the_dists_table() {
    assert_eq!(outcome(&mut start("gfx1103")).stdout, "AMD Radeon 780M Graphics\n");
}
