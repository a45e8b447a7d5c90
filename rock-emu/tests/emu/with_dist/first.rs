//! What people's first kernels do, on both front ends.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use super::{FRONT_ENDS, Outcome, compile_as, dist, on, outcome};

const CHIPS: [&str; 3] = ["gfx803", "gfx1036", "gfx1100"];

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| compile_as("first", "first.hip", &CHIPS, &[]));

fn runs<'a>(chips: &'a [&str], case: &'a str) -> impl Iterator<Item = Outcome> + 'a {
    let run = move |chip, front_end| outcome(on(chip, front_end, &PROGRAM).arg(case));
    chips.iter().flat_map(move |chip| FRONT_ENDS.map(|front_end| run(chip, front_end)))
}

#[test]
#[ignore = "needs a dist"]
fn a_kernels_printf_agrees_with_the_hosts() {
    for run in runs(&CHIPS, "conversions") {
        let lines: Vec<_> = run.stdout.lines().collect();
        assert!(run.succeeded && lines.len() == 2 && lines[0] == lines[1], "{run:?}");
    }
}

#[test]
#[ignore = "needs a dist"]
fn every_thread_prints_a_whole_line() {
    let expected: BTreeSet<_> = (0..576).map(|rank| format!("hello from thread {rank}")).collect();
    for run in runs(&CHIPS[..2], "greetings") {
        assert_eq!(run.stdout.lines().map(String::from).collect::<BTreeSet<_>>(), expected);
    }
}

#[test]
#[ignore = "needs a dist"]
fn memory_from_a_kernels_malloc_outlives_the_kernel() {
    runs(&CHIPS[..2], "malloc").for_each(|run| assert!(run.succeeded, "{run:?}"));
}

#[test]
#[ignore = "needs a dist"]
fn a_failed_assert_prints_its_text() {
    for run in runs(&CHIPS[..2], "assert") {
        assert!(run.stderr.contains("it must be positive"), "{run:?}");
        assert!(!run.stdout.contains("hipSuccess"), "{run:?}");
    }
}

#[test]
#[ignore = "needs a dist"]
fn a_cooperative_launch_synchronises_its_grid() {
    runs(&CHIPS[1..], "grid-sync").for_each(|run| assert!(run.succeeded, "{run:?}"));
}

#[test]
#[ignore = "needs a dist"]
fn a_use_after_a_kernels_free_and_a_grid_sync_without_cooperation_are_errors() {
    for case in ["stale-malloc", "uncooperative"] {
        let run = outcome(on("gfx1036", &[], &PROGRAM).arg(case));
        assert!(run.stdout.starts_with("hipError") && run.stderr.contains("kernel `"), "{run:?}");
    }
}

#[test]
#[ignore = "needs a dist"]
fn amdgpu_arch_names_the_emulated_gpus() {
    let program = &dist().join("lib/llvm/bin/amdgpu-arch");
    for front_end in FRONT_ENDS {
        let run = outcome(&mut on("gfx1036,gfx1100", front_end, program));
        assert_eq!(run.stdout, "gfx1036\ngfx1100\n", "{front_end:?}: {run:?}");
    }
}
