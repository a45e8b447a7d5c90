//! One way to start a program on a dist: a target, a front end of the emulator, an override, and a ggml.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use rock_core::{Target, TargetId};

use crate::gtest::{Case, Verdict};
use crate::process::finish;
use crate::{PATIENCE, Session, own};

const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";

pub(super) struct Machine<'a> {
    pub(super) session: &'a Session<'a>,
    pub(super) dist: &'a Path,
    pub(super) target: TargetId,
    /// Whether the dist's real runtime runs, on the emulated driver.
    pub(super) driver: bool,
    /// The sibling that the override names.
    sibling: Option<&'static Target>,
    /// Whether ggml's HIP back end is the dist's, and not Debian's.
    pub(super) has_own_ggml: bool,
}

impl<'a> Machine<'a> {
    /// Whether ggml multiplies a prompt by dequantised weights, where the CPU rounds it to bytes.
    pub(super) fn dequantises_prompts(&self) -> bool {
        self.has_own_ggml && self.target.target().name() == "gfx803"
    }

    pub(super) fn all(session: &'a Session<'a>, dist: &'a Path, target: TargetId) -> Vec<Self> {
        let sibling = target.target().siblings().first().copied();
        let ways =
            [(None, false), (None, true)].into_iter().chain(sibling.map(|it| (Some(it), false)));
        let both = |(sibling, has_own_ggml)| {
            [false, true].map(|driver| Self {
                session,
                dist,
                target,
                driver,
                sibling,
                has_own_ggml,
            })
        };
        ways.flat_map(both).collect()
    }

    pub(super) fn with_debians_ggml(&self) -> Self {
        Self { has_own_ggml: false, ..*self }
    }

    /// The first part of its cases' names.
    pub(super) fn name(&self) -> String {
        let front_end = if self.driver { "driver" } else { "hip" };
        let own = if self.has_own_ggml { "_own" } else { "" };
        format!("{front_end}{own}{}", self.sibling.map_or("", |_| "_override"))
    }

    /// Whether it is the one for the cases that run once.
    pub(super) fn is_first(&self) -> bool {
        !self.driver && !self.has_own_ggml && self.sibling.is_none()
    }

    /// The full name of a case, unless `--filter` leaves it out.
    pub(super) fn chosen(&self, case: &str) -> Option<String> {
        let name = format!("{}.{case}", self.name());
        own::is_chosen(self.session.arguments.filter.as_deref().unwrap_or("*"), &name)
            .then_some(name)
    }

    /// `rock run`, which starts the program that follows.
    pub(super) fn command(&self) -> Command {
        let mut rock = Command::new(self.dist.join("bin/rock"));
        rock.args(["run", &format!("--emulate={}", self.target)]);
        rock.args(self.driver.then_some("--driver"));
        rock.args(self.session.arguments.shim.then_some("--shim")).arg("--");
        match self.sibling.and_then(Target::version) {
            Some((major, minor, step)) => rock.env(OVERRIDE, format!("{major}.{minor}.{step}")),
            None => rock.env_remove(OVERRIDE),
        };
        rock
    }

    /// Runs a shell script on the dist, in an empty folder. It must succeed, and print each of `says`.
    pub(super) fn script(
        &self,
        name: String,
        script: &str,
        arguments: &[PathBuf],
        says: &[&str],
    ) -> Result<Case> {
        self.step(&name);
        let (folder, mut shell) = (tempfile::tempdir_in(&self.session.folder)?, self.command());
        shell.args(["sh", "-ec", script, "sh"]).args(arguments).current_dir(&folder);
        let run = finish(&mut shell, PATIENCE)?;
        let has_passed = run.succeeded()
            && says.iter().all(|it| run.stdout.contains(it) || run.stderr.contains(it));
        let verdict = if has_passed { Verdict::Passed } else { Verdict::Failed };
        Ok(Case { name, verdict, output: run.to_string() })
    }

    pub(super) fn step(&self, work: &str) {
        self.session.display.step(&format!("apps on {}: {work}", self.target));
    }
}
