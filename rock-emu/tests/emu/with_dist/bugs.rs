//! Each bug that hardware may hide ends in an error or a visibly wrong value, every time.

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{compile, compile_as, outcome, rock_run};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| compile("bugs.hip", &[]));

/// A case of `bugs.hip` prints `result`, and the emulator's report has all of `words`.
#[track_caller]
fn shows(case: &str, result: &str, words: &[&str]) {
    for devices in ["gfx1036,gfx803", "gfx803,gfx1036"] {
        let run = outcome(rock_run(&["--emulate", devices], &PROGRAM).arg(case));
        let is_reported = words.iter().all(|words| run.stderr.contains(words));
        assert!(run.succeeded && run.stdout.trim() == result && is_reported, "{devices}: {run:?}");
    }
}

const ILLEGAL: &str = "hipErrorIllegalAddress";

#[test]
#[ignore = "needs a dist"]
fn an_access_one_element_past_the_end_names_kernel_address_and_allocation() {
    shows(
        "overrun",
        ILLEGAL,
        &["`increment`", "4 bytes at 0x", "after the end of allocation 1", "400 bytes"],
    );
}

#[test]
#[ignore = "needs a dist"]
fn a_read_before_the_start_is_found() {
    shows("underrun", ILLEGAL, &["invalid read", "4 bytes before allocation 1"]);
}

#[test]
#[ignore = "needs a dist"]
fn a_use_after_free_is_found_even_after_another_allocation() {
    shows("stale", ILLEGAL, &["`increment`", "allocation 1", "freed"]);
}

#[test]
#[ignore = "needs a dist"]
fn a_kernel_cannot_reach_pageable_memory() {
    shows("pageable", ILLEGAL, &["`increment`", "pageable host memory"]);
}

#[test]
#[ignore = "needs a dist"]
fn a_kernel_cannot_reach_another_device_without_peer_access() {
    shows("foreign", ILLEGAL, &["`increment`", "device 1 has no peer access"]);
}

#[test]
#[ignore = "needs a dist"]
fn an_overrun_of_shared_memory_is_found() {
    shows("lds", ILLEGAL, &["`stage`", "LDS offset"]);
}

#[test]
#[ignore = "needs a dist"]
fn a_copy_one_byte_too_long_is_refused() {
    shows("long-copy", "hipErrorInvalidValue", &["1 bytes past allocation 1"]);
}

#[test]
#[ignore = "needs a dist"]
fn a_double_free_is_refused() {
    shows("double-free", "hipErrorInvalidValue", &["cannot free", "freed"]);
}

#[test]
#[ignore = "needs a dist"]
fn reading_fresh_memory_gives_nan() {
    shows("uninitialised", "nan", &[]);
}

#[test]
#[ignore = "needs a dist"]
fn a_result_read_without_synchronising_is_not_there() {
    shows("no-sync", "0 then 1", &[]);
}

#[test]
#[ignore = "needs a dist"]
fn a_stream_that_does_not_wait_for_its_input_runs_too_early() {
    shows("no-event", "0", &[]);
}

#[test]
#[ignore = "needs a dist"]
fn a_barrier_that_can_never_complete_is_reported() {
    shows("barrier", "hipErrorLaunchFailure", &["`deadlock`", "barrier can never complete"]);
}

#[test]
#[ignore = "needs a dist"]
fn a_launch_that_nothing_waits_for_is_named_at_exit() {
    shows("abandoned", "", &["1 launch(es) never ran", "increment"]);
}

#[test]
#[ignore = "needs a dist"]
fn a_fault_stays_until_the_device_is_reset() {
    shows("reset", &format!("{ILLEGAL} {ILLEGAL} hipSuccess"), &[]);
}

#[test]
#[ignore = "needs a dist"]
fn a_use_on_one_stream_after_a_free_on_another_is_found() {
    shows("stale-async", ILLEGAL, &["`increment`", "freed"]);
}

#[test]
#[ignore = "needs a dist"]
fn a_scalar_load_whose_last_word_is_used_may_not_overrun() {
    shows("scalar-overrun", ILLEGAL, &["`largest`", "of which 4 lie after the end"]);
}

#[test]
#[ignore = "needs a dist"]
fn a_loop_that_stores_the_same_value_does_not_hide_a_stuck_barrier() {
    shows("busy-barrier", "hipErrorLaunchFailure", &["barrier can never complete"]);
}

#[test]
#[ignore = "needs a dist"]
fn workgroups_that_pass_barriers_while_they_wait_for_a_later_one_let_it_run() {
    shows("await-last", "hipSuccess", &[]);
}

#[test]
#[ignore = "needs a dist"]
fn a_function_that_the_emulator_lacks_says_so() {
    shows("array", "hipErrorNotSupported", &["lacks hipMallocArray", "--driver"]);
}

#[test]
#[ignore = "needs a dist"]
fn a_fault_names_its_source_line_if_the_kernel_has_debug_information() {
    let program = compile_as("bugs-g", "bugs.hip", &["gfx1036"], &["-g"]);
    let source = include_str!("../programs/bugs.hip");
    let line = 1 + source.lines().position(|line| line.contains("void increment(")).unwrap();
    let run = outcome(rock_run(&["--emulate", "gfx1036"], &program).arg("overrun"));
    assert!(run.stderr.contains(&format!("bugs.hip:{line}")), "{run:?}");
}
