//! whisper.cpp transcribes speech on the GPU, and must write what it writes on the CPU.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use half::f16;
use rock_build::Pin;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde_json::Value;

use super::machine::Machine;
use super::packages::{Absent, Packages};
use crate::PATIENCE;
use crate::gtest::{Case, Verdict};
use crate::process::finish;

const PROGRAM: &str = "usr/bin/whisper-cli";

/// The numbers that begin a model's file, by their names in `config.json`.
const SIZES: [&str; 10] = [
    "vocab_size",
    "max_source_positions",
    "d_model",
    "encoder_attention_heads",
    "encoder_layers",
    "max_target_positions",
    "d_model",
    "decoder_attention_heads",
    "decoder_layers",
    "num_mel_bins",
];

/// Replacements that make whisper.cpp's name of a tensor from the hub's, in order.
const NAMES: [(&str, &str); 16] = [
    ("model.", ""),
    (".layers.", ".blocks."),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("final_layer_norm", "mlp_ln"),
    ("_layer_norm", "_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Whisper {
    /// A recording among the packages' files, and words that it holds.
    speech: String,
    says: String,
    options: String,
    config: Pin,
    preprocessor: Pin,
    vocabulary: Pin,
    weights: Pin,
    absent: Absent,
    /// Beside those of llama.cpp.
    packages: Vec<Pin>,
}

#[derive(Deserialize)]
struct Preprocessor {
    mel_filters: Vec<Vec<f32>>,
}

impl Whisper {
    pub(super) fn run(&self, machine: &Machine<'_>, ggml: &[Pin]) -> Result<Option<Case>> {
        let Some(name) = machine.chosen("whisper") else { return Ok(None) };
        machine.step(&name);
        let builder = &machine.session.builder;
        let packages = Packages::unpack(builder, self.packages.iter().chain(ggml))?;
        let packages = packages.stub(builder, &self.absent)?;
        let model = tempfile::NamedTempFile::new_in(&machine.session.folder)?;
        fs::write(&model, self.convert(&|pin| Ok(fs::read(builder.fetch(pin)?)?))?)?;
        let speech = packages.find(&self.speech)?;
        let transcribe = |mut command: Command| {
            command.arg("--model").arg(model.path()).arg("--file").arg(&speech);
            finish(command.args(self.options.split_whitespace()), PATIENCE)
        };

        let expected = transcribe(packages.on_cpu(PROGRAM)?)?
            .into_stdout()
            .context("whisper.cpp failed on the CPU")?;
        ensure!(expected.contains(&self.says), "on the CPU, whisper.cpp wrote {expected:?}");
        let run = transcribe(packages.on(machine, PROGRAM)?)?;
        let (verdict, remark) = match () {
            () if !run.succeeded() || !run.stderr.contains("using ROCm0 backend") => {
                (Verdict::Failed, "it did not run to its end on the GPU".to_owned())
            }
            () if run.stdout != expected => {
                (Verdict::Failed, format!("the CPU wrote {expected:?}"))
            }
            () => (Verdict::Passed, format!("shown: {name} wrote {:?}", expected.trim())),
        };
        Ok(Some(Case { name, verdict, output: format!("{run}{remark}\n") }))
    }

    /// The model in whisper.cpp's format, with its matrices in f16. Upstream's converter needs PyTorch.
    fn convert(&self, read: &dyn Fn(&Pin) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let mut file = b"lmgg".to_vec();
        let put = |file: &mut Vec<u8>, numbers: &[usize]| {
            file.extend(numbers.iter().flat_map(|&number| (number as u32).to_le_bytes()));
        };
        let config: Value = serde_json::from_slice(&read(&self.config)?)?;
        for key in SIZES {
            put(&mut file, &[config[key].as_u64().context(key)? as usize]);
        }
        let Preprocessor { mel_filters } = serde_json::from_slice(&read(&self.preprocessor)?)?;
        put(&mut file, &[1, mel_filters.len(), mel_filters.first().map_or(0, Vec::len)]);
        file.extend(mel_filters.iter().flatten().flat_map(|it| it.to_le_bytes()));

        // The vocabulary shows each byte that is not printable as a character from U+0100 on.
        let (shown, hidden): (Vec<u8>, Vec<u8>) =
            (0..=255).partition(|it| matches!(it, 33..=126 | 161..=172 | 174..));
        let bytes: HashMap<char, u8> = (shown.into_iter().map(|it| (it.into(), it)))
            .chain(('\u{100}'..).zip(hidden))
            .collect();
        let tokens: HashMap<String, usize> = serde_json::from_slice(&read(&self.vocabulary)?)?;
        put(&mut file, &[tokens.len()]);
        for token in BTreeMap::from_iter(tokens.iter().map(|(text, id)| (id, text))).into_values() {
            put(&mut file, &[token.chars().count()]);
            file.extend(token.chars().map(|it| bytes[&it]));
        }

        for (name, tensor) in SafeTensors::deserialize(&read(&self.weights)?)?.iter() {
            ensure!(tensor.dtype() == Dtype::F32, "{name} is not in f32");
            let name =
                NAMES.iter().fold(name.to_owned(), |name, (from, to)| name.replace(from, to));
            let mut shape: Vec<usize> = tensor.shape().iter().rev().copied().collect();
            let is_half = shape.len() > 1 && !name.ends_with("positional_embedding");
            if name.contains(".conv") && shape.len() == 1 {
                shape.insert(0, 1);
            }
            put(&mut file, &[&[shape.len(), name.len(), is_half.into()], &shape[..]].concat());
            file.extend(name.bytes());
            let numbers = tensor.data().as_chunks().0.iter().map(|&it| f32::from_le_bytes(it));
            match is_half {
                true => file.extend(numbers.flat_map(|it| f16::from_f32(it).to_le_bytes())),
                false => file.extend(tensor.data()),
            }
        }
        Ok(file)
    }
}
