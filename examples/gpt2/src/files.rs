//! A model's three files, from a folder or from the Hugging Face hub.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use tokenizers::Tokenizer;

const NAMES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
const TOKENIZER: &str = "8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6";

/// The models that are pinned: a name, a revision, and the sha256 of each file.
const PINNED: [(&str, &str, [&str; 3]); 2] = [
    (
        "distilbert/distilgpt2",
        "2290a62682d06624634c1f46a6ad5be0f47f38aa",
        [
            "4ec5947c1d59fee6212cdf3b0ec1a53eac02092554c5ff0a733488cbd2c64f3a",
            TOKENIZER,
            "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b",
        ],
    ),
    (
        "openai-community/gpt2",
        "607a30d783dfa663caf39e06633721c8d4cfcd7e",
        [
            "0daed7749b4f02b8f76240d5444551d7b08712dab4d0adb8239c56ba823bb7b4",
            TOKENIZER,
            "248dfc3911869ec493c76e65bf2fcf7f615828b0254c12b473182f0f81d3a707",
        ],
    ),
];

/// What the model needs of `config.json`.
#[derive(Clone, Debug, Deserialize)]
#[allow(missing_docs, reason = "the file's own names")]
pub struct Config {
    pub model_type: String,
    pub activation_function: String,
    pub n_layer: usize,
    pub n_head: usize,
    pub n_embd: usize,
    pub n_positions: usize,
    pub vocab_size: usize,
    pub layer_norm_epsilon: f32,
    pub eos_token_id: usize,
    pub scale_attn_weights: Option<bool>,
    pub scale_attn_by_inverse_layer_idx: Option<bool>,
    pub tie_word_embeddings: Option<bool>,
}

impl Config {
    /// That of the smallest GPT-2.
    pub fn small() -> Self {
        Self {
            model_type: "gpt2".into(),
            activation_function: "gelu_new".into(),
            n_layer: 12,
            n_head: 12,
            n_embd: 768,
            n_positions: 1024,
            vocab_size: 50257,
            layer_norm_epsilon: 1e-5,
            eos_token_id: 50256,
            scale_attn_weights: None,
            scale_attn_by_inverse_layer_idx: None,
            tie_word_embeddings: None,
        }
    }

    /// Fails unless a prompt of `prompt` tokens, and `more` after it, fit the model.
    pub fn check_room(&self, prompt: usize, more: usize) -> Result<()> {
        let most = self.n_positions;
        ensure!(prompt > 0, "the prompt is empty");
        ensure!(
            prompt.saturating_add(more) <= most,
            "the prompt is too long: its {prompt} tokens and {more} new ones exceed the model's {most} positions"
        );
        Ok(())
    }
}

/// A folder, or a name on the hub. A pinned model's owner may be left out.
#[derive(Clone, Copy, Debug)]
pub struct Files<'a>(pub &'a str);

impl Files<'_> {
    /// The model's sizes.
    pub fn config(self) -> Result<Config> {
        let file = self.read(0)?;
        let text = String::from_utf8_lossy(&file);
        let config: Config = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .context("config.json is damaged, or is not GPT-2's")?;
        ensure!(
            config.model_type == "gpt2"
                && config.activation_function == "gelu_new"
                && config.scale_attn_weights != Some(false)
                && config.scale_attn_by_inverse_layer_idx != Some(true)
                && config.tie_word_embeddings != Some(false),
            "config.json asks for another activation, scale of attention or output layer than GPT-2's"
        );
        let (width, heads) = (config.n_embd, config.n_head);
        ensure!(
            (1..1 << 20).contains(&width) && width.is_multiple_of(heads),
            "config.json is damaged: {heads} heads do not divide a width of {width}"
        );
        Ok(config)
    }

    /// Its tokenizer, which neither cuts nor pads a text.
    pub fn tokenizer(self) -> Result<Tokenizer> {
        let damaged = |error| anyhow!("tokenizer.json is damaged: {error}");
        let mut tokenizer = Tokenizer::from_bytes(self.read(1)?).map_err(damaged)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(damaged)?;
        Ok(tokenizer)
    }

    /// The safetensors file.
    pub fn weights(self) -> Result<Vec<u8>> {
        self.read(2)
    }

    fn read(self, which: usize) -> Result<Vec<u8>> {
        let (Self(model), name) = (self, NAMES[which]);
        if Path::new(model).is_dir() {
            let path = Path::new(model).join(name);
            return fs::read(&path).with_context(|| format!("cannot read {}", path.display()));
        }
        match PINNED.iter().find(|it| it.0 == model || it.0.ends_with(&format!("/{model}"))) {
            Some((model, revision, hashes)) => {
                hub::fetch(&format!("{model}/resolve/{revision}/{name}"), Some(hashes[which]))
            }
            None => {
                let is_word = |part: &str| {
                    part.starts_with(|it: char| it.is_ascii_alphanumeric())
                        && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
                };
                ensure!(
                    model.split_once('/').is_some_and(|it| is_word(it.0) && is_word(it.1)),
                    "{model} is neither a folder nor a model's OWNER/NAME on the hub"
                );
                hub::fetch(&format!("{model}/resolve/main/{name}"), None)
            }
        }
    }
}
