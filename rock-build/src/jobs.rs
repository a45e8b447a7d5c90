//! How many compilers run at once, and how Ninja shares Cargo's jobserver.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;
use std::process::Command;
use std::thread;

use crate::settings::variable;

/// The least that a pipe holds.
const MAX_TOKENS: u64 = 4096;

type Pipe = (io::PipeReader, io::PipeWriter);

/// The limit on a build's commands.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Jobs {
    /// At most this many.
    Fixed(NonZeroUsize),
    /// One, and one more for each token taken from this named pipe.
    Shared(PathBuf),
}

impl Jobs {
    /// The user's number if there is one, else Cargo's jobserver, else Cargo's number, else the cores.
    pub(crate) fn choose(asked: Option<NonZeroUsize>) -> Self {
        asked
            .map(Self::Fixed)
            .or_else(|| Self::jobserver(&variable("CARGO_MAKEFLAGS")?))
            .or_else(|| variable("NUM_JOBS")?.parse().ok().map(Self::Fixed))
            .unwrap_or(Self::Fixed(thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)))
    }

    /// Ninja joins only a jobserver that has a path, and Cargo's is an anonymous pipe. Linux gives
    /// every open pipe a path under /proc, so Ninja can take Cargo's own tokens, one a compile.
    pub(crate) fn jobserver(makeflags: &str) -> Option<Self> {
        let auth = makeflags
            .split_whitespace()
            .rev()
            .find_map(|flag| flag.strip_prefix("--jobserver-auth="))?;
        let path = match auth.strip_prefix("fifo:") {
            Some(path) => PathBuf::from(path),
            None => {
                let reader: u32 = auth.split_once(',')?.0.parse().ok()?;
                format!("/proc/{}/fd/{reader}", std::process::id()).into()
            }
        };
        path.metadata().ok()?.file_type().is_fifo().then_some(Self::Shared(path))
    }

    /// Limits `ninja`, with every build that it starts, and never past `most`. The pipe that is
    /// returned holds the tokens, and must stay open while it runs.
    pub(crate) fn limit(&self, ninja: &mut Command, most: Option<u64>) -> Option<Pipe> {
        let count = match self {
            Self::Fixed(count) => (count.get() as u64).min(most.unwrap_or(u64::MAX)),
            Self::Shared(pipe) => {
                ninja.env("MAKEFLAGS", format!("-j --jobserver-auth=fifo:{}", pipe.display()));
                return None;
            }
        };
        // A number would hold for this Ninja alone, and one that it starts would take every core.
        let own = io::pipe().ok().and_then(|(reader, mut writer)| {
            writer.write_all(&vec![b'|'; count.min(MAX_TOKENS) as usize - 1]).ok()?;
            let (from, to) = (reader.as_raw_fd(), writer.as_raw_fd());
            Self::jobserver(&format!("--jobserver-auth={from},{to}"))?.limit(ninja, None);
            Some((reader, writer))
        });
        if own.is_none() {
            ninja.arg(format!("-j{count}"));
        }
        own
    }
}

/// How many compilers of `each_mb` fit in `memory_mb`, with an eighth left for everything else.
pub(crate) fn fitting_in(memory_mb: u64, each_mb: u64) -> u64 {
    ((memory_mb - memory_mb / 8) / each_mb.max(1)).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compilers_fit_the_memory_and_one_always_runs() {
        assert_eq!(fitting_in(16_000, 2_000), 7);
        assert_eq!(fitting_in(2_000, 2_000), 1);
    }

    #[test]
    fn a_jobserver_that_is_not_an_open_pipe_is_not_joined() {
        for flags in [
            "",
            "-j4",
            "--jobserver-auth=999,998",
            "--jobserver-auth=-1,-1",
            "--jobserver-auth=fifo:/",
        ] {
            assert_eq!(Jobs::jobserver(flags), None, "{flags}");
        }
    }
}
