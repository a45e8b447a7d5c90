//! llama.cpp continues a prompt on the GPU, and must write what it writes on the CPU.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rock_build::Pin;
use safetensors::SafeTensors;
use serde::Deserialize;

use super::gguf;
use super::machine::Machine;
use super::packages::Packages;
use crate::gtest::{Case, Verdict};
use crate::process::finish;
use crate::{PATIENCE, Session};

const COMPLETION: &str = "usr/bin/llama-completion";
const QUANTIZE: &str = "usr/bin/llama-quantize";
/// The likeliest token each time, with no chat template, and a log that says where the layers are.
const OPTIONS: &str = "--temp 0 --no-conversation --no-display-prompt --no-warmup --ctx-size 256 \
                       --gpu-layers all --fit off --offline --verbosity 4";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Llama {
    prompt: String,
    /// How many to generate.
    tokens: u32,
    /// As `llama-quantize` names them.
    formats: Vec<String>,
    config: Pin,
    tokenizer: Pin,
    weights: Pin,
}

impl Llama {
    pub(super) fn run(&self, machine: &Machine<'_>, packages: &Packages) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for format in &self.formats {
            let Some(name) = machine.chosen(&format!("llama.{format}")) else { continue };
            machine.step(&name);
            let model = self.model(machine.session, packages, format)?;
            // Rounding the prompt to bytes is enough to change a token, so the CPU must not either.
            let scratch = tempfile::tempdir_in(&machine.session.folder)?;
            let reference = match machine.dequantises_prompts() {
                true => convert(packages, &model, scratch.path(), "F32")?,
                false => model.clone(),
            };
            let expected =
                finish(&mut self.completion(packages.on_cpu(COMPLETION)?, &reference), PATIENCE)?
                    .into_stdout()
                    .context("llama.cpp failed on the CPU")?;
            ensure!(!expected.trim().is_empty(), "llama.cpp wrote no text on the CPU");

            let mut command = self.completion(packages.on(machine, COMPLETION)?, &model);
            let run = finish(&mut command, PATIENCE)?;
            let (verdict, remark) = match () {
                () if !run.succeeded() => (Verdict::Failed, "it did not end well".to_owned()),
                () if !is_offloaded(&run.stderr) => {
                    (Verdict::Failed, "not every layer ran on the GPU".to_owned())
                }
                () if run.stdout != expected => {
                    (Verdict::Failed, format!("the CPU wrote {expected:?}"))
                }
                () => (Verdict::Passed, format!("shown: {name} wrote {:?}", expected.trim())),
            };
            cases.push(Case { name, verdict, output: format!("{run}{remark}\n") });
        }
        Ok(cases)
    }

    fn completion(&self, mut command: Command, model: &Path) -> Command {
        command.arg("--model").arg(model).args(["--prompt", &self.prompt]);
        command.args(["--predict", &self.tokens.to_string()]).args(OPTIONS.split(' '));
        command
    }

    /// The model's file in `format`, which is kept for as long as the weights' pin stays.
    pub(super) fn model(
        &self,
        session: &Session<'_>,
        packages: &Packages,
        format: &str,
    ) -> Result<PathBuf> {
        let model = session.folder.join(format!("{:.16}-{format}.gguf", self.weights.sha256()));
        if model.exists() {
            return Ok(model);
        }
        let read = |pin| anyhow::Ok(fs::read(session.builder.fetch(pin)?)?);
        let config = serde_json::from_slice(&read(&self.config)?)?;
        let tokenizer = serde_json::from_slice(&read(&self.tokenizer)?)?;
        let scratch = tempfile::tempdir_in(&session.folder)?;
        let original = scratch.path().join("bf16.gguf");
        let mut file = BufWriter::new(File::create(&original)?);
        gguf::write(
            &config,
            &tokenizer,
            &SafeTensors::deserialize(&read(&self.weights)?)?,
            &mut file,
        )?;
        file.flush()?;
        fs::rename(convert(packages, &original, scratch.path(), format)?, &model)?;
        Ok(model)
    }
}

/// Writes `model` in another format, in `folder`.
fn convert(packages: &Packages, model: &Path, folder: &Path, format: &str) -> Result<PathBuf> {
    let (converted, mut quantize) = (folder.join("converted.gguf"), packages.on_cpu(QUANTIZE)?);
    quantize.arg("--allow-requantize").args([model, &converted]).arg(format);
    finish(&mut quantize, PATIENCE)?
        .into_stdout()
        .with_context(|| format!("cannot convert the model to {format}"))?;
    Ok(converted)
}

/// When it finds no GPU, llama.cpp uses the CPU and succeeds. Only its log tells.
fn is_offloaded(log: &str) -> bool {
    let layers =
        log.split_once("offloaded ").and_then(|(_, rest)| rest.split_once(" layers to GPU"));
    layers.and_then(|(counts, _)| counts.split_once('/')).is_some_and(|(some, all)| some == all)
        && log.contains("ROCm0 model buffer size")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_counts_only_with_every_layer_on_the_gpu() {
        let log = "load_tensors: offloaded 31/31 layers to GPU\n\
                   load_tensors:        ROCm0 model buffer size =   256.63 MiB\n";
        assert!(is_offloaded(log));
        assert!(!is_offloaded(&log.replace("31/", "0/")));
        assert!(!is_offloaded(&log.replace("ROCm0", "CPU")));
    }
}
