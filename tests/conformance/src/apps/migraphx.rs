//! MIGraphX compiles an ONNX model for the GPU, and compares it with its own reference target.

use anyhow::{Context, Result};
use rock_build::Pin;
use serde::Deserialize;

use super::machine::Machine;
use super::packages::{Absent, Packages};
use crate::PATIENCE;
use crate::gtest::{Case, Verdict};
use crate::own::OwnSuite;
use crate::process::finish;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Migraphx {
    model: Pin,
    /// The model's input shapes and values, as `migraphx-driver` takes them.
    options: String,
    /// The chips that Debian's build has code for, or a sibling's.
    targets: String,
    absent: Absent,
    /// Beside those of MIOpen's suite.
    packages: Vec<Pin>,
}

impl Migraphx {
    pub(super) fn run(&self, machine: &Machine<'_>) -> Result<Option<Case>> {
        let Some(name) = machine.chosen("migraphx") else { return Ok(None) };
        if !crate::own::is_chosen(&self.targets, &machine.target.to_string()) {
            let output = format!("Debian's MIGraphX has no code for {}", machine.target);
            return Ok(Some(Case { name, verdict: Verdict::Skipped, output }));
        }
        machine.step(&name);
        let (builder, root) = (&machine.session.builder, &machine.session.workspace.root);
        let miopen =
            OwnSuite::load(&root.join("rock-miopen/conformance.toml"))?.and_then(|it| it.borrowed);
        let miopen = miopen.context("MIOpen's suite pins no packages")?;
        let packages = Packages::unpack(builder, self.packages.iter().chain(&miopen.packages))?;
        let packages = packages.stub(builder, &self.absent)?;

        let mut driver = packages.start(machine.command(), "usr/bin/migraphx-driver")?;
        driver.arg("verify").arg(builder.fetch(&self.model)?).args(self.options.split_whitespace());
        let run = finish(&mut driver, PATIENCE)?;
        let output = run.to_string();
        let has_passed =
            run.succeeded() && output.contains("verification passed") && output.contains("gpu::");
        Ok(Some(Case {
            name,
            verdict: if has_passed { Verdict::Passed } else { Verdict::Failed },
            output,
        }))
    }
}
