//! Runs a test in a process of its own, since a process loads each library only once.

use std::ffi::OsStr;
use std::process::Command;
use std::{env, thread};

const MARK: &str = "ROCK_TEST_CHILD";

pub(crate) fn is_child() -> bool {
    env::var_os(MARK).is_some()
}

/// Starts the calling test again with `variables`, runs `body` there, and returns what it printed.
pub(crate) fn run(variables: &[(&str, &OsStr)], body: impl FnOnce()) -> Option<String> {
    if is_child() {
        body();
        return None;
    }
    let output = Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--include-ignored"])
        .env(MARK, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && report.contains(" 1 passed"), "{}: {report}", output.status);
    Some(report)
}
