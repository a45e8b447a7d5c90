//! `cargo xtask conformance driver`: the crates' GPU tests, on a dist's real runtime.

use std::process::Command;

use anyhow::Result;
use rock_core::TargetSet;

use super::own::{self, OwnSuite, is_chosen};
use super::report::Report;
use super::{PATIENCE, Session};
use rock_dist::Usage;

const CRATES: [&str; 3] = ["rock-hip", "rock-blas", "rock-solver"];
/// The card that an integrated GPU is tested beside. The dist has no code for it.
const NEIGHBOUR: &str = "gfx1100";

pub(super) fn run(session: &Session<'_>, report: &mut Report) -> Result<()> {
    let Session { workspace, arguments, display, folder, .. } = session;
    if arguments.set.is_some() || !arguments.entry_point.is_empty() {
        return Err(Usage("driver takes no --set or --door".to_owned()).into());
    }
    let asked = TargetSet::resolve(&arguments.gfx).map_err(|error| Usage(error.to_string()))?;
    let targets = session.workspace.series.buildable(&asked)?;
    let dist = session.dist(&session.usual_dist())?;
    let tests =
        OwnSuite::of_packages(&CRATES.map(String::from), "with_gpu::").list(workspace, "*")?;
    let filter = arguments.filter.as_deref().unwrap_or("*");

    let machines = targets.iter().flat_map(|id| match id.target().is_integrated() {
        true => vec![format!("{id},{NEIGHBOUR}"), format!("{NEIGHBOUR},{id}")],
        false => vec![id.to_string()],
    });
    for gpus in machines {
        let full = |name: String| format!("{}.{name}", gpus.replace([',', ':', '-'], "_"));
        let chosen = tests.iter().filter(|test| is_chosen(filter, &full(test.name())));
        let chosen = own::sample(chosen.collect(), arguments.sample);
        let run = |test: &&own::Test| {
            let mut rock = Command::new(dist.join("bin/rock"));
            rock.args(["run", &format!("--emulate={gpus}"), "--driver"]);
            rock.args(arguments.shim.then_some("--shim")).arg("--");
            let case = test.run(rock, PATIENCE)?;
            Ok(super::gtest::Case { name: full(case.name), ..case })
        };
        let progress = |done| display.step(&format!("{gpus}: {done} of {} cases", chosen.len()));
        let cases = own::run_all(&chosen, &run, &progress)?;
        report.add(
            &format!("driver with {gpus}"),
            &cases,
            &folder.join(format!("driver-{gpus}.log")),
        )?;
    }
    Ok(())
}
