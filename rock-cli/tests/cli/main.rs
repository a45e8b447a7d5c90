//! The `rock` program, run as a user runs it.

mod audit;
mod completions;
mod doctor;
mod import;
mod run;
mod targets;
mod tune;
mod verify;

use std::process::Command;

/// What one run left behind.
#[derive(Debug)]
struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

fn rock(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rock"));
    command.args(args);
    command
}

fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    Outcome {
        status: output.status.code().expect("rock was killed by a signal"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// Bad usage or input: status 2, no result, and a message with these words.
#[track_caller]
fn assert_refused(args: &[&str], words: &str) {
    let run = outcome(&mut rock(args));
    assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.contains(words), "{run:?}");
}

/// Runs with a stdout whose reader has gone.
fn into_closed_pipe(args: &[&str]) -> Outcome {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    outcome(rock(args).stdout(writer))
}

#[test]
fn the_help_begins_with_what_rock_is() {
    for flag in ["-h", "--help"] {
        assert!(outcome(&mut rock(&[flag])).stdout.starts_with("ROCm for Rust\n\nUsage: rock"));
    }
}

#[test]
fn bad_usage_exits_with_2() {
    assert_refused(&[], "Usage: rock");
    assert_refused(&["target"], "'targets'");
}
