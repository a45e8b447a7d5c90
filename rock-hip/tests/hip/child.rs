//! Runs a test in a process of its own, since a process loads HIP only once.

use std::process::Command;
use std::{env, thread};

const MARK: &str = "ROCK_TEST_CHILD";

/// Starts the calling test again, with what `prepare` adds to the command, and runs `body` there.
pub(crate) fn run<T>(prepare: impl FnOnce(&mut Command) -> T, body: impl FnOnce()) {
    if env::var_os(MARK).is_some() {
        return body();
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command
        .args([thread::current().name().unwrap(), "--exact", "--include-ignored"])
        .env(MARK, "1");
    let _kept_alive = prepare(&mut command);
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
    // The emulator also reports the faults that a `Drop` cannot return.
    assert!(!report.contains("rock-emu:"), "{report}");
}

/// As [`run`], where the emulator has two small devices of different targets. Real GPUs are
/// taken as they are.
pub(crate) fn run_on_two_gpus(body: impl FnOnce()) {
    let prepare = |test: &mut Command| {
        let cache = tempfile::tempdir().unwrap();
        test.env("ROCK_EMULATE", "gfx1036,gfx803").env("ROCK_EMU_MEMORY", "64");
        test.env("ROCK_CACHE", cache.path());
        cache
    };
    run(prepare, body);
}
