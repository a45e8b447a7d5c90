//! `cargo xtask conformance apps`: other people's programs, unmodified, on a dist.
//!
//! Each runs on both front ends of the emulator and, on a chip with a sibling, with and without
//! `HSA_OVERRIDE_GFX_VERSION`. Those built on ggml run on Debian's HIP back end and on the dist's.
//! `tests/apps/apps.toml` pins the downloads.

mod cost;
mod cubecl;
mod ggml;
mod gguf;
mod llama;
mod machine;
mod migraphx;
mod ops;
mod packages;
mod tools;
mod whisper;

use std::fs;

use anyhow::{Context, Result};
use rock_build::Pin;
use rock_core::TargetSet;
use serde::Deserialize;

use self::machine::Machine;
use self::packages::Packages;
use super::Session;
use super::report::Report;
use rock_dist::Usage;
use rock_dist::workspace::Workspace;

const FOLDER: &str = "tests/apps";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Apps {
    llama: llama::Llama,
    migraphx: migraphx::Migraphx,
    ops: ops::Ops,
    whisper: whisper::Whisper,
    packages: Vec<Pin>,
}

impl Apps {
    fn load(workspace: &Workspace) -> Result<Self> {
        let file = workspace.root.join(FOLDER).join("apps.toml");
        let read = || anyhow::Ok(toml::from_str(&fs::read_to_string(&file)?)?);
        read().with_context(|| format!("cannot read {}", file.display()))
    }
}

pub(super) fn run(session: &Session<'_>, report: &mut Report) -> Result<()> {
    let Session { workspace, arguments, builder, folder, .. } = session;
    if arguments.set.is_some() || !arguments.entry_point.is_empty() {
        return Err(Usage("apps takes no --set or --door".to_owned()).into());
    }
    let apps = Apps::load(workspace)?;
    let asked = TargetSet::resolve(&arguments.gfx).map_err(|error| Usage(error.to_string()))?;
    let targets = session.workspace.series.buildable(&asked)?;
    let mut wanted = session.usual_dist();
    wanted.dev = true;
    wanted.only = ["ggml", "hiprand", "tools"].map(String::from).into();
    let dist = session.dist(&wanted)?;
    let packages = Packages::unpack(builder, &apps.packages)?;

    for machine in targets.iter().flat_map(|target| Machine::all(session, &dist, *target)) {
        let mut cases = apps.llama.run(&machine, &packages)?;
        cases.extend(apps.ops.run(&machine, &packages)?);
        if machine.has_own_ggml {
            cases.extend(apps.whisper.run(&machine, &apps.packages)?);
            cases.extend(ggml::refuses_another_version(&machine)?);
        } else {
            cases.extend(cubecl::run(&machine)?);
        }
        if machine.dequantises_prompts() && !machine.driver {
            cases.extend(cost::run(&machine, &packages, || {
                apps.llama.model(session, &packages, "Q4_K_M")
            })?);
        }
        if machine.is_first() {
            cases.extend(apps.migraphx.run(&machine)?);
            cases.extend(ggml::builds_from_source(&machine)?);
            cases.extend(tools::run(&machine)?);
        }
        if !cases.is_empty() {
            let log = folder.join(format!("apps-{}-{}.log", machine.target, machine.name()));
            report.add(&format!("apps on {}", machine.target), &cases, &log)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pins_load() {
        let apps = Apps::load(&Workspace::read().unwrap()).unwrap();
        assert!(apps.packages.iter().any(|pin| pin.file().starts_with("libggml0-backend-hip_")));
    }
}
