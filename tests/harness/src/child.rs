//! Runs a test in a process of its own, since a process loads each library only once.

use std::ffi::OsStr;
use std::process::Command;
use std::{env, thread};

const MARK: &str = "ROCK_TEST_CHILD";

/// Whether [`again`] started this process.
pub fn is_child() -> bool {
    env::var_os(MARK).is_some()
}

/// Runs the calling test again, with what `prepare` adds to the command. It must pass. Returns its
/// standard output and standard error.
#[track_caller]
pub fn again<T>(prepare: impl FnOnce(&mut Command) -> T) -> [String; 2] {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([
        thread::current().name().unwrap(),
        "--exact",
        "--include-ignored",
        "--nocapture",
    ]);
    let _kept_alive = prepare(&mut command);
    let [out, err] = crate::output_of(command.env(MARK, "1"));
    assert!(out.contains(" 1 passed"), "{out}\n{err}");
    [out, err]
}

/// Runs `body` in a child that has `variables`. The parent gets all that the child printed.
#[track_caller]
pub fn run(variables: &[(&str, &OsStr)], body: impl FnOnce()) -> Option<String> {
    if is_child() {
        body();
        return None;
    }
    Some(again(|command| _ = command.envs(variables.iter().copied())).concat())
}
