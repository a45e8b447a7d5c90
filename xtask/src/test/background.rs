//! A command that runs on the cycles that the checks leave idle.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

const LOWEST_PRIORITY: libc::c_int = 19;

/// Dropping it stops the command.
pub(super) struct Background {
    child: Child,
    output: io::PipeReader,
}

impl Background {
    /// Its output is held back until [`finish`](Self::finish), so that it mixes with no other.
    pub(super) fn start(mut command: Command) -> Result<Self> {
        let (output, writer) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        // SAFETY: the closure makes two system calls, which are safe between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::setpriority(libc::PRIO_PROCESS, 0, LOWEST_PRIORITY);
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
                Ok(())
            })
        };
        let child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        Ok(Self { child, output })
    }

    /// Shows its output, and waits for it to succeed.
    pub(super) fn finish(mut self, name: &str, shown: &mut impl io::Write) -> Result<()> {
        io::copy(&mut self.output, shown)?;
        ensure!(self.child.wait()?.success(), "`{name}` failed");
        Ok(())
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        // Either fails only if the command has ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn shell(script: &str) -> Background {
        let mut sh = Command::new("sh");
        sh.args(["-c", script]);
        Background::start(sh).unwrap()
    }

    #[test]
    fn it_runs_at_the_lowest_priority_and_its_failure_is_reported() {
        let mut shown = Vec::new();
        let error = shell("nice; echo late >&2; exit 1").finish("job", &mut shown).unwrap_err();
        assert_eq!((error.to_string().as_str(), &shown[..]), ("`job` failed", &b"19\nlate\n"[..]));
    }

    #[test]
    fn dropping_it_stops_it() {
        let job = shell("exec sleep 600");
        let process = Path::new("/proc").join(job.child.id().to_string());
        assert!(process.exists());
        drop(job);
        assert!(!process.exists());
    }
}
