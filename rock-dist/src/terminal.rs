//! Writing results to stdout, and remarks to stderr.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};

/// Prints a result. A reader that has stopped, as `head` does, is no error and changes no status.
pub fn print(result: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match write!(stdout, "{result}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to stdout"),
    }
}

/// Prints a result as JSON.
pub fn print_json(result: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(result)? + "\n")
}

/// Text from files and variables, made fit for one line of a terminal.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// A line on stderr. If that is closed, there is nobody to tell.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}
