//! Runs a test in a child process, where the emulator must report no fault.

use std::process::Command;

use rock_harness::child;

/// Starts the calling test again, with what `prepare` adds to the command, and runs `body` there.
pub(crate) fn run<T>(prepare: impl FnOnce(&mut Command) -> T, body: impl FnOnce()) {
    if child::is_child() {
        return body();
    }
    let report = child::again(prepare).concat();
    // The emulator also reports the faults that a `Drop` cannot return.
    assert!(!report.contains("rock-emu:"), "{report}");
}

/// As [`run`], where the emulator has two small devices of different targets. Real GPUs are
/// taken as they are.
pub(crate) fn run_on_two_gpus(body: impl FnOnce()) {
    let prepare = |test: &mut Command| {
        let cache = tempfile::tempdir().unwrap();
        let pair = std::env::var("ROCK_TEST_TWO_GPUS").unwrap_or("gfx1036,gfx803".into());
        test.env("ROCK_EMULATE", pair);
        test.env("ROCK_EMU_MEMORY", std::env::var("ROCK_TEST_TWO_GPUS_MIB").unwrap_or("64".into()));
        test.env("ROCK_CACHE", cache.path());
        cache
    };
    run(prepare, body);
}
