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
}
