//! The dist's real runtime, on the emulated driver.

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{GENERATIONS, Outcome, compile_as, on, outcome};

static PROGRAM: LazyLock<PathBuf> =
    LazyLock::new(|| compile_as("machinery", "machinery.hip", &GENERATIONS, &[]));

fn run(gpus: &str, case: &str, variables: &[(&str, &str)]) -> Outcome {
    outcome(on(gpus, &["--driver"], &PROGRAM).arg(case).envs(variables.iter().copied()))
}

#[track_caller]
fn passes(chips: &[&str], case: &str) {
    for chip in chips {
        let run = run(chip, case, &[]);
        assert!(
            run.succeeded && run.stdout == "done\n" && run.stderr.is_empty(),
            "{chip}: {run:?}"
        );
    }
}

#[test]
#[ignore = "needs a dist"]
fn each_generation_copies_and_wraps_its_rings() {
    passes(&GENERATIONS, "volume");
}

#[test]
#[ignore = "needs a dist"]
fn each_generation_asks_for_scratch_and_gives_it_back() {
    passes(&GENERATIONS, "scratch");
}

#[test]
#[ignore = "needs a dist"]
fn one_piece_of_memory_is_mapped_at_two_addresses() {
    passes(&["gfx1036", "gfx803"], "virtual");
}

#[test]
#[ignore = "needs a dist"]
fn two_processes_share_memory_through_a_handle() {
    passes(&["gfx1036", "gfx803"], "sharing");
}

#[test]
#[ignore = "needs a dist"]
fn a_program_may_end_while_a_kernel_is_queued() {
    passes(&["gfx1036"], "unsynchronised");
}

#[test]
#[ignore = "needs a dist"]
fn a_page_fault_or_a_trap_reaches_the_runtime_with_the_kernels_name() {
    for chip in ["gfx1036", "gfx803"] {
        for (case, ours, runtimes) in [
            ("wild", "`_Z3addPii`: invalid read of 4 bytes at 0x1234000", "Memory access fault"),
            ("trap", "`_Z4trapv`: the kernel trapped", "HSA_STATUS_ERROR_EXCEPTION"),
        ] {
            let run = run(chip, case, &[]);
            let is_told = run.stderr.contains(ours) && run.stderr.contains(runtimes);
            assert!(is_told && !run.succeeded, "{chip}: {run:?}");
        }
    }
}

#[test]
#[ignore = "needs a dist"]
fn no_reader_on_gfx803_sees_stale_lines_unless_the_flush_is_off() {
    let stale = ("ROCK_EMU_FAULT", "stale=cache");
    assert_eq!(run("gfx803", "coherence", &[stale]).stdout, "done\n");
    let unflushed = run("gfx803", "coherence", &[stale, ("ROCK_GFX8_CACHE_FLUSH", "0")]);
    assert_eq!(unflushed.stdout, "copy\nkernel\nstream\ngraph\ndone\n");
}

#[test]
#[ignore = "needs a dist"]
fn a_bad_setting_is_named_and_leaves_no_gpu() {
    for (gpus, variable, words) in [
        ("gfx1036", ("ROCK_EMU_FAULT", "wrong=add"), "HIP-level emulator"),
        ("gfx1036", ("ROCK_EMU_BAR", "huge"), "small or large"),
        ("gfx1250", ("ROCK_EMU_BAR", ""), "no gfx1250 card"),
    ] {
        let run = run(gpus, "scratch", &[variable]);
        assert!(!run.succeeded && run.stderr.contains(words), "{run:?}");
    }
}
