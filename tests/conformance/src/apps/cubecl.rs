//! The program in `tests/apps/cubecl`, which compiles a kernel with cubecl and checks its result.

use std::env;

use anyhow::{Context, Result};

use super::FOLDER;
use super::machine::Machine;
use crate::PATIENCE;
use crate::gtest::{Case, Verdict};
use crate::process::finish;

pub(super) fn run(machine: &Machine<'_>) -> Result<Option<Case>> {
    let Some(name) = machine.chosen("cubecl") else { return Ok(None) };
    let (session, bin) = (machine.session, machine.dist.join("bin"));
    machine.step(&name);

    // cubecl's build script asks hipconfig for HIP's version, again whenever ROCM_PATH changes.
    let (target, path) = (session.folder.join("cubecl"), env::var_os("PATH").unwrap_or_default());
    let mut cargo = session.workspace.cargo();
    cargo.current_dir(session.workspace.root.join(FOLDER).join("cubecl"));
    cargo.args(["build", "--locked", "--target-dir"]).arg(&target).env("ROCM_PATH", machine.dist);
    cargo.env("PATH", env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?);
    finish(&mut cargo, 4 * PATIENCE)?.into_stdout().context("cannot build the cubecl program")?;

    // An empty folder, so that cubecl finds no kernel of an earlier run.
    let folder = tempfile::tempdir()?;
    let mut command = machine.command();
    let run =
        finish(command.arg(target.join("debug/cubecl-kernel")).current_dir(&folder), PATIENCE)?;
    let has_passed = run.succeeded() && run.stdout.contains("equal the CPU's");
    let verdict = if has_passed { Verdict::Passed } else { Verdict::Failed };
    Ok(Some(Case { name, verdict, output: run.to_string() }))
}
