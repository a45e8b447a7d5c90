//! The dist's rocBLAS, called from C and compared with plain loops.

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{compile, outcome, rock_run};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| compile("blas.c", &["-lrocblas"]));

/// Runs a part of `blas.c`, and returns the kernels that ran and the log.
#[track_caller]
fn run(part: &str, options: &[&str], rock_shim: &str) -> (Vec<String>, String) {
    let mut command = rock_run(&[&["--emulate", "gfx1036"], options].concat(), &PROGRAM);
    command.env("ROCK_SHIM", rock_shim);
    let run = outcome(command.arg(part).env("ROCK_LOG", "debug").env("ROCK_EMU_STATS", "1"));
    assert!(run.succeeded && run.stdout == "done\n", "{run:?}");
    let kernels =
        run.stderr.lines().filter_map(|line| line.strip_prefix("rock-emu: statistics of "));
    (kernels.map(String::from).collect(), run.stderr)
}

fn is_rocblas(kernel: impl AsRef<str>) -> bool {
    kernel.as_ref().contains("rocblas_")
}

#[test]
#[ignore = "needs a dist"]
fn routines_of_every_level_match_the_cpu_with_and_without_the_shim() {
    for (options, rock_shim) in [(&[][..], "off"), (&[], "all"), (&["--shim"], "all")] {
        let (kernels, _) = run("routines", options, rock_shim);
        assert!(kernels.iter().any(is_rocblas), "{kernels:?}");
    }
}

#[test]
#[ignore = "needs a dist"]
fn sgemm_is_served_by_rocblas_when_the_hook_is_off() {
    let (kernels, log) = run("gemm", &[], "off");
    assert!(!kernels.is_empty() && kernels.iter().all(is_rocblas), "{kernels:?}");
    assert!(!log.contains("served"), "{log}");
}

#[test]
#[ignore = "needs a dist"]
fn sgemm_is_served_by_our_kernels_with_the_shim() {
    let (kernels, log) = run("gemm", &["--shim"], "all");
    assert!(!kernels.is_empty() && !kernels.iter().any(is_rocblas), "{kernels:?}");
    assert!(log.lines().any(|line| line.contains("served") && line.contains("4096")), "{log}");
}
