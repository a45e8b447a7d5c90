//! `cargo xtask conformance sweep`: the whole of rock-tests' sweep, of which CI runs a slice.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use rock_core::TargetSet;

use super::Session;
use super::own::{self, OwnSuite};
use super::report::Report;
use rock_dist::Usage;

const PATIENCE: Duration = Duration::from_secs(60 * 60);

pub(super) fn run(session: &Session<'_>, report: &mut Report) -> Result<()> {
    let Session { workspace, arguments, display, folder, .. } = session;
    if arguments.set.is_some() || arguments.sample.is_some() || !arguments.entry_point.is_empty() {
        return Err(Usage("sweep takes no --set, --sample or --door".to_owned()).into());
    }
    let asked = TargetSet::resolve(&arguments.gfx).map_err(|error| Usage(error.to_string()))?;
    let targets = session.workspace.series.buildable(&asked)?;
    let dist = session.dist(&session.usual_dist())?;
    let filter = arguments.filter.as_deref().unwrap_or("*");
    let mut tests = OwnSuite::of_package("rock-tests").list(workspace, filter)?;
    tests.retain(|test| test.is_of_target("sweep"));
    for target in targets.iter() {
        let title = format!("sweep on {target}");
        let run = |test: &own::Test| {
            let mut rock = Command::new(dist.join("bin/rock"));
            rock.env("ROCK_TEST_SWEEP", "whole").args(["run", &format!("--emulate={target}")]);
            rock.args(arguments.shim.then_some("--shim")).arg("--");
            test.run(rock, PATIENCE)
        };
        let progress = |done| display.step(&format!("{title}: {done} of {} cases", tests.len()));
        let cases = own::run_all(&tests, &run, &progress)?;
        report.add(&title, &cases, &folder.join(format!("sweep-{target}.log")))?;
    }
    Ok(())
}
