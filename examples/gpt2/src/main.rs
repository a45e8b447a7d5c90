//! Prints a prompt and its greedy continuation.

use std::io::Write;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use clap::Parser;
use gpt2::files::{Config, Files};
use gpt2::model::Model;
use gpt2::weights::Weights;
use rock_hip::Device;

/// Continues a text with GPT-2, always by the likeliest token
#[derive(Parser)]
struct Arguments {
    /// The text to continue
    #[arg(required_unless_present = "time")]
    prompt: Option<String>,
    /// A model on the Hugging Face hub, or a folder with config.json, tokenizer.json and model.safetensors
    #[arg(long, value_name = "NAME", default_value = "distilbert/distilgpt2")]
    model: String,
    /// The most tokens to add
    #[arg(long, value_name = "N", default_value_t = 20)]
    tokens: usize,
    /// Time the tokens instead, with seeded weights of openai-community/gpt2's shapes
    #[arg(long, conflicts_with_all = ["prompt", "model"])]
    time: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let Some(prompt) = arguments.prompt else { return time(arguments.tokens) };
    let files = Files(&arguments.model);
    let (config, tokenizer) = (files.config()?, files.tokenizer()?);
    let failed = |error| anyhow!("the tokenizer failed: {error}");
    let encoded = tokenizer.encode(prompt.as_str(), false).map_err(failed)?;
    let tokens = Vec::from_iter(encoded.get_ids().iter().map(|&id| id as usize));
    config.check_room(tokens.len(), arguments.tokens)?;

    let (file, end) = (files.weights()?, config.eos_token_id);
    let weights = Weights::parse(&file)?;
    let model = Model::new(&Device::best()?.stream()?, config, &weights)?;
    let (mut text, mut added) = (model.begin(&tokens, arguments.tokens)?, Vec::new());
    while let Some(token) = text.next().transpose()?.filter(|&token| token != end) {
        added.push(token as u32);
    }
    ensure!(
        text.logits()?.iter().all(|it| it.is_finite()),
        "the logits overflow: the weights are damaged"
    );
    let added = tokenizer.decode(&added, false).map_err(failed)?;
    Ok(writeln!(std::io::stdout(), "{prompt}{added}")?)
}

/// Prints the median of five texts, as `reference.py --time` does for PyTorch.
fn time(tokens: usize) -> Result<()> {
    ensure!(tokens > 0, "there are no tokens to time");
    let model = Model::new(&Device::best()?.stream()?, Config::small(), &Weights::Seeded)?;
    let mut times = Vec::new();
    for _ in 0..5 {
        let mut text = model.begin(&Vec::from_iter(0..16), tokens.saturating_add(1))?;
        text.next().transpose()?;
        let start = Instant::now();
        text.try_for_each(|token| token.map(drop))?;
        times.push(start.elapsed());
    }
    times.sort();
    println!("{:.0} tokens a second", tokens as f64 / times[2].as_secs_f64());
    Ok(())
}
