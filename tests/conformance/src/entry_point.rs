//! Sending a suite's GEMMs through one entry point, and reading in the log that rock's kernel served them.

use std::fmt;
use std::process::Command;

use serde::Deserialize;

use super::gtest::{Case, Verdict};

/// A way from rocBLAS's callers to rock's GEMM.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(super) enum EntryPoint {
    /// The preloaded shim, with the hook closed
    Shim,
    /// The hook in our rocBLAS, with nothing preloaded
    Hook,
}

impl EntryPoint {
    /// Closes the other entry point, and has every call logged.
    pub(super) fn open_alone(self, command: &mut Command) {
        command.env("ROCK_SHIM", self.to_string()).env("ROCK_LOG", "info");
    }

    /// Fails each case in which a GEMM went any other way. Returns how many calls were served.
    pub(super) fn check(self, cases: &mut [Case]) -> usize {
        let ours = format!("rock-{self}: ");
        let mut served = 0;
        for case in cases {
            let is_gemm =
                |line: &&str| line.contains("rock-shim: ") || line.contains("rock-hook: ");
            let mut stray = None;
            for line in case.output.lines().filter(is_gemm) {
                if line.contains(&ours) && line.ends_with(": served by rock") {
                    served += 1;
                } else if !(line.contains(&ours) && line.ends_with(", nothing launched")) {
                    stray = Some(format!("the {self} did not serve this call: {line}\n"));
                }
            }
            if let Some(stray) = stray {
                case.verdict = Verdict::Failed;
                case.output += &stray;
            }
        }
        served
    }
}

impl fmt::Display for EntryPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Shim => "shim",
            Self::Hook => "hook",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_with_right_numbers_fails_if_another_kernel_made_them() {
        let outputs = [
            "rock-shim: a: status 4, nothing launched\nrock-shim: b: served by rock\n",
            "rock-shim: a: served by rock\nrock-shim: b: forwarded to rocBLAS: no compiler\n",
            "rock-hook: gemm: left to rocBLAS: ROCK_SHIM leaves it out\n",
            "rock-hook: gemm: served by rock\n",
        ];
        let case =
            |it: &str| Case { name: "a".into(), verdict: Verdict::Passed, output: it.into() };
        for (entry_point, served, sound) in [(EntryPoint::Shim, 2, 0), (EntryPoint::Hook, 1, 3)] {
            let mut cases = outputs.map(case);
            assert_eq!(entry_point.check(&mut cases), served);
            for (index, case) in cases.iter().enumerate() {
                assert_eq!(
                    case.verdict == Verdict::Passed,
                    index == sound,
                    "{entry_point}: {case:?}"
                );
            }
        }
    }
}
