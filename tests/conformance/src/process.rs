//! Runs a program to its end, or until a time limit, and keeps what it printed.

use std::fmt;
use std::fs;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

pub(super) struct Finished {
    pub(super) stdout: String,
    pub(super) stderr: String,
    /// `None` if it was killed at the time limit.
    status: Option<ExitStatus>,
    took: Duration,
}

pub(super) fn finish(command: &mut Command, limit: Duration) -> Result<Finished> {
    // Files, since a pipe stays open for as long as any of the program's children lives.
    let files = [NamedTempFile::new()?, NamedTempFile::new()?];
    command.stdin(Stdio::null()).stdout(files[0].reopen()?).stderr(files[1].reopen()?);
    let name = command.get_program().display().to_string();
    let mut child = command.spawn().with_context(|| format!("cannot start {name}"))?;
    let began = Instant::now();
    while child.try_wait()?.is_none() && began.elapsed() < limit {
        thread::sleep(Duration::from_millis(50));
    }
    let status = child.try_wait()?;
    if status.is_none() {
        child.kill().and_then(|()| child.wait())?;
    }
    let [stdout, stderr] =
        files.map(|file| fs::read(file).map(|it| String::from_utf8_lossy(&it).into_owned()));
    Ok(Finished { stdout: stdout?, stderr: stderr?, status, took: began.elapsed() })
}

impl Finished {
    pub(super) fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// Its standard output, or an error with all that it printed.
    pub(super) fn into_stdout(self) -> Result<String> {
        ensure!(self.succeeded(), "{self}");
        Ok(self.stdout)
    }
}

/// All that it printed, and a line on how it ended.
impl fmt::Display for Finished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for text in [&self.stderr, &self.stdout].into_iter().filter(|text| !text.is_empty()) {
            writeln!(f, "{}", text.trim_end())?;
        }
        let ending = self.status.map_or("killed at the time limit".into(), |it| it.to_string());
        writeln!(f, "{ending}, after {:.1?}", self.took)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, seconds: u64) -> Finished {
        finish(Command::new("sh").args(["-c", script]), Duration::from_secs(seconds)).unwrap()
    }

    #[test]
    fn a_crash_or_a_hang_is_a_failure_that_says_which() {
        assert_eq!(shell("echo out; echo err >&2", 600).into_stdout().unwrap(), "out\n");
        let crash =
            shell("echo why >&2; kill -ABRT $$", 600).into_stdout().unwrap_err().to_string();
        assert!(crash.contains("why") && crash.contains("SIGABRT"), "{crash}");
        let hang = shell("exec sleep 600", 0);
        assert!(!hang.succeeded() && hang.to_string().contains("time limit"));
    }
}
