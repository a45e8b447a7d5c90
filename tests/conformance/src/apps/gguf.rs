//! Writes a Llama model from the Hugging Face hub as a GGUF file, the format of llama.cpp.
//!
//! llama.cpp's own converter needs PyTorch. This one serves what SmolLM2 has: weights in bf16, an
//! output layer that is the embedding, and a byte-level BPE vocabulary.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context, Result, ensure};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

const VERSION: u32 = 3;
const ALIGNMENT: usize = 32;
/// ggml's numbers for the types of elements.
const F32: u32 = 0;
const BF16: u32 = 30;
/// llama.cpp's numbers for the kinds of tokens.
const NORMAL: i32 = 1;
const CONTROL: i32 = 3;

/// `config.json`
#[derive(Deserialize)]
pub(super) struct Config {
    num_hidden_layers: u32,
    max_position_embeddings: u32,
    hidden_size: u32,
    intermediate_size: u32,
    num_attention_heads: u32,
    num_key_value_heads: u32,
    rms_norm_eps: f32,
    rope_theta: f32,
    bos_token_id: u32,
    eos_token_id: u32,
}

/// `tokenizer.json`
#[derive(Deserialize)]
pub(super) struct Tokenizer {
    model: Bpe,
    added_tokens: Vec<AddedToken>,
}

#[derive(Deserialize)]
struct Bpe {
    vocab: BTreeMap<String, usize>,
    merges: Vec<String>,
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
}

struct Tensor {
    name: String,
    /// The innermost dimension first.
    shape: Vec<usize>,
    element: u32,
    bytes: Vec<u8>,
}

pub(super) fn write(
    config: &Config,
    tokenizer: &Tokenizer,
    weights: &SafeTensors<'_>,
    mut file: impl Write,
) -> Result<()> {
    let mut tensors = tensors(config, weights)?;
    let metadata = metadata(config, tokenizer);
    let mut head = b"GGUF".to_vec();
    VERSION.put(&mut head);
    tensors.len().put(&mut head);
    metadata.len().put(&mut head);
    head.extend(metadata.concat());
    let mut offset = 0;
    for Tensor { name, shape, element, bytes } in &mut tensors {
        name.as_str().put(&mut head);
        (shape.len() as u32).put(&mut head);
        shape.iter().for_each(|length| length.put(&mut head));
        element.put(&mut head);
        offset.put(&mut head);
        pad(bytes);
        offset += bytes.len();
    }
    pad(&mut head);
    file.write_all(&head)?;
    Ok(tensors.iter().try_for_each(|tensor| file.write_all(&tensor.bytes))?)
}

fn pad(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
}

fn metadata(config: &Config, Tokenizer { model, added_tokens }: &Tokenizer) -> Vec<Vec<u8>> {
    let by_id: BTreeMap<_, _> = model.vocab.iter().map(|(text, id)| (*id, text.as_str())).collect();
    let kind = |id| if added_tokens.iter().any(|it| it.id == id) { CONTROL } else { NORMAL };
    vec![
        entry("general.architecture", "llama"),
        entry("llama.block_count", config.num_hidden_layers),
        entry("llama.context_length", config.max_position_embeddings),
        entry("llama.embedding_length", config.hidden_size),
        entry("llama.feed_forward_length", config.intermediate_size),
        entry("llama.attention.head_count", config.num_attention_heads),
        entry("llama.attention.head_count_kv", config.num_key_value_heads),
        entry("llama.attention.layer_norm_rms_epsilon", config.rms_norm_eps),
        entry("llama.rope.freq_base", config.rope_theta),
        entry("tokenizer.ggml.model", "gpt2"),
        entry("tokenizer.ggml.pre", "smollm"),
        entry("tokenizer.ggml.tokens", by_id.values().copied().collect::<Vec<_>>()),
        entry("tokenizer.ggml.token_type", by_id.keys().copied().map(kind).collect::<Vec<_>>()),
        entry("tokenizer.ggml.merges", model.merges.iter().map(String::as_str).collect::<Vec<_>>()),
        entry("tokenizer.ggml.bos_token_id", config.bos_token_id),
        entry("tokenizer.ggml.eos_token_id", config.eos_token_id),
    ]
}

fn tensors(config: &Config, weights: &SafeTensors<'_>) -> Result<Vec<Tensor>> {
    let convert = |from: &str, to: &str, heads| {
        let from = format!("model.{from}.weight");
        let tensor = || tensor(format!("{to}.weight"), &weights.tensor(&from)?, heads);
        tensor().with_context(|| format!("cannot convert {from}"))
    };
    let mut all =
        vec![convert("embed_tokens", "token_embd", None)?, convert("norm", "output_norm", None)?];
    for layer in 0..config.num_hidden_layers {
        for (from, to, heads) in [
            ("input_layernorm", "attn_norm", None),
            ("self_attn.q_proj", "attn_q", Some(config.num_attention_heads)),
            ("self_attn.k_proj", "attn_k", Some(config.num_key_value_heads)),
            ("self_attn.v_proj", "attn_v", None),
            ("self_attn.o_proj", "attn_output", None),
            ("post_attention_layernorm", "ffn_norm", None),
            ("mlp.gate_proj", "ffn_gate", None),
            ("mlp.up_proj", "ffn_up", None),
            ("mlp.down_proj", "ffn_down", None),
        ] {
            let (from, to) = (format!("layers.{layer}.{from}"), format!("blk.{layer}.{to}"));
            all.push(convert(&from, &to, heads)?);
        }
    }
    Ok(all)
}

/// `heads` is given for a projection whose output RoPE rotates.
fn tensor(name: String, view: &TensorView<'_>, heads: Option<u32>) -> Result<Tensor> {
    ensure!(view.dtype() == Dtype::BF16, "its elements are {}, not BF16", view.dtype());
    let (shape, data): (Vec<_>, _) = (view.shape().iter().rev().copied().collect(), view.data());
    let (element, bytes) = match (&shape[..], heads) {
        // ggml wants a norm's weights in f32, whose upper half a bf16 is.
        ([_], _) => (F32, data.chunks(2).flat_map(|it| [0, 0, it[0], it[1]]).collect()),
        ([columns, _], Some(heads)) => (BF16, interleave(data, 2 * columns, heads as usize)),
        _ => (BF16, data.to_vec()),
    };
    Ok(Tensor { name, shape, element, bytes })
}

/// The hub's RoPE pairs each row of a head's first half with one of its second half, and ggml's
/// pairs neighbouring rows. `row` is in bytes.
fn interleave(data: &[u8], row: usize, heads: usize) -> Vec<u8> {
    let halves = data.chunks(data.len() / heads).map(|head| head.split_at(head.len() / 2));
    let pairs = halves.flat_map(|(first, second)| first.chunks(row).zip(second.chunks(row)));
    pairs.flat_map(<[_; 2]>::from).collect::<Vec<_>>().concat()
}

fn entry<T: Value>(key: &str, value: T) -> Vec<u8> {
    let mut bytes = Vec::new();
    key.put(&mut bytes);
    T::TAG.put(&mut bytes);
    value.put(&mut bytes);
    bytes
}

/// One of GGUF's types of values, with the number that stands for it.
trait Value {
    const TAG: u32;
    fn put(&self, bytes: &mut Vec<u8>);
}

impl Value for u32 {
    const TAG: u32 = 4;
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.to_le_bytes());
    }
}

impl Value for i32 {
    const TAG: u32 = 5;
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.to_le_bytes());
    }
}

impl Value for f32 {
    const TAG: u32 = 6;
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.to_le_bytes());
    }
}

impl Value for &str {
    const TAG: u32 = 8;
    fn put(&self, bytes: &mut Vec<u8>) {
        self.len().put(bytes);
        bytes.extend(self.as_bytes());
    }
}

impl<T: Value> Value for Vec<T> {
    const TAG: u32 = 9;
    fn put(&self, bytes: &mut Vec<u8>) {
        T::TAG.put(bytes);
        self.len().put(bytes);
        self.iter().for_each(|item| item.put(bytes));
    }
}

impl Value for usize {
    const TAG: u32 = 10;
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend((*self as u64).to_le_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_halves_of_each_head_are_interleaved_by_whole_rows() {
        assert_eq!(interleave(b"a1a2b1b2c1c2d1d2", 2, 2), b"a1b1a2b2c1d1c2d2");
    }
}
