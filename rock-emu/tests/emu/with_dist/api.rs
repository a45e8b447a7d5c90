//! A correct program gets the same right answers from both front ends.

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{FRONT_ENDS, compile, compile_as, on, outcome, rock_run};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    compile_as("api", "api.hip", &["gfx1036", "gfx803", "gfx1100"], &["--offload-compress"])
});
static MODULE: LazyLock<PathBuf> =
    LazyLock::new(|| compile("module.hip", &["--offload-device-only", "-nogpuinc", "-c"]));

#[track_caller]
fn prints(gpus: &str, case: &str, variables: &[(&str, &str)], expected: &str) {
    for front_end in FRONT_ENDS {
        let mut command = on(gpus, front_end, &PROGRAM);
        let run = outcome(command.arg(case).arg(&*MODULE).envs(variables.iter().copied()));
        // A case may check that a call is refused.
        let is_quiet = run.stderr.lines().all(|line| line.starts_with("rock-emu: cannot "));
        let is_right = run.succeeded && run.stdout == expected && is_quiet;
        assert!(is_right, "{gpus} {front_end:?}: {run:?}");
    }
}

/// Runs a case of `api.hip` with each target as the first device, and the other as the second.
#[track_caller]
fn passes(case: &str) {
    prints("gfx1036,gfx803", case, &[], "done\n");
    prints("gfx803,gfx1036", case, &[], "done\n");
}

#[test]
#[ignore = "needs a dist"]
fn both_property_layouts_agree_with_the_attributes() {
    passes("properties");
}

#[test]
#[ignore = "needs a dist"]
fn the_last_error_is_that_of_the_last_call() {
    passes("errors");
}

#[test]
#[ignore = "needs a dist"]
fn kernels_launch_by_their_stubs_in_every_style() {
    passes("launches");
}

#[test]
#[ignore = "needs a dist"]
fn a_loaded_module_has_kernels_and_variables() {
    passes("modules");
}

#[test]
#[ignore = "needs a dist"]
fn hiprtc_works_for_a_program_that_links_only_the_runtime() {
    passes("compiled");
}

#[test]
#[ignore = "needs a dist"]
fn device_constant_and_managed_variables_work() {
    passes("variables");
}

#[test]
#[ignore = "needs a dist"]
fn kernels_reach_every_kind_of_memory() {
    passes("memory");
}

#[test]
#[ignore = "needs a dist"]
fn pitched_copies_and_fills_touch_only_their_box() {
    passes("pitched");
}

#[test]
#[ignore = "needs a dist"]
fn streams_events_and_callbacks_keep_their_order() {
    passes("streams");
}

#[test]
#[ignore = "needs a dist"]
fn graphs_are_captured_built_updated_and_replayed() {
    passes("graphs");
}

#[test]
#[ignore = "needs a dist"]
fn two_devices_run_their_own_code_and_are_peers_if_discrete_with_large_bars() {
    prints("gfx1100,gfx1036", "peers", &[], "no peers\ndone\n");
    prints("gfx803,gfx1100", "peers", &[], "no peers\ndone\n");
    prints("gfx803,gfx1100", "peers", &[("ROCK_EMU_BAR", "large")], "peers\ndone\n");
    prints("gfx1100,gfx1100", "peers", &[("ROCK_EMU_BAR", "small")], "no peers\ndone\n");
}

#[test]
#[ignore = "needs a dist"]
fn statistics_count_each_kernels_instructions_on_request() {
    for front_end in FRONT_ENDS {
        let mut command = on("gfx1036", front_end, &PROGRAM);
        let run = outcome(command.arg("launches").env("ROCK_EMU_STATS", "1"));
        for words in ["statistics of _Z7reverse", "s_barrier", "conflict"] {
            assert!(run.succeeded && run.stderr.contains(words), "{words}: {run:?}");
        }
    }
}

#[test]
#[ignore = "needs a dist"]
fn a_device_refuses_code_for_another_target() {
    let run = outcome(rock_run(&["--emulate", "gfx1010"], &PROGRAM).arg("launches"));
    assert!(!run.succeeded && run.stderr.contains("no code for gfx1010"), "{run:?}");
}
