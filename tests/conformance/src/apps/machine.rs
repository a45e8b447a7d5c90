//! One way to start a program on a dist: a target, a front end of the emulator, and an override.

use std::path::Path;
use std::process::Command;

use rock_core::{Target, TargetId};

use crate::{Session, own};

const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";

pub(super) struct Machine<'a> {
    pub(super) session: &'a Session<'a>,
    pub(super) dist: &'a Path,
    pub(super) target: TargetId,
    /// Whether the dist's real runtime runs, on the emulated driver.
    driver: bool,
    /// The sibling that the override names.
    sibling: Option<&'static Target>,
}

impl<'a> Machine<'a> {
    pub(super) fn all(session: &'a Session<'a>, dist: &'a Path, target: TargetId) -> Vec<Self> {
        let sibling = target.target().siblings().first().copied();
        let overrides = [None].into_iter().chain(sibling.map(Some));
        let both =
            |sibling| [false, true].map(|driver| Self { session, dist, target, driver, sibling });
        overrides.flat_map(both).collect()
    }

    /// The first part of its cases' names.
    pub(super) fn name(&self) -> String {
        let front_end = if self.driver { "driver" } else { "hip" };
        format!("{front_end}{}", self.sibling.map_or("", |_| "_override"))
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

    pub(super) fn step(&self, work: &str) {
        self.session.display.step(&format!("apps on {}: {work}", self.target));
    }
}
