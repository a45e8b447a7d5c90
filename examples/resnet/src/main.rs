//! Prints the five likeliest of ImageNet's classes for a photo.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use resnet::network::{CLASSES, Network, pattern};
use resnet::weights::Weights;
use resnet::{hub, photo};
use rock_hip::{Device, Stream};
use rock_miopen::Engine;

/// Classifies a photo with ResNet-18
#[derive(Parser)]
struct Arguments {
    /// A JPEG or a PNG
    #[arg(required_unless_present = "time")]
    photo: Option<PathBuf>,
    /// A folder with model.safetensors, and perhaps labels.txt with a class on each line
    /// [default: timm/resnet18.a1_in1k, from the Hugging Face hub]
    #[arg(long, value_name = "FOLDER")]
    weights: Option<PathBuf>,
    /// Who computes [default: kernels]
    #[arg(long)]
    engine: Option<Choice>,
    /// Time passes over a batch of this size instead
    #[arg(long, value_name = "BATCH", conflicts_with = "photo")]
    time: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    Miopen,
    Kernels,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let picture = arguments.photo.as_deref().map(|path| {
        photo::read(path).with_context(|| format!("cannot read the photo {}", path.display()))
    });
    let picture = picture.transpose()?;
    let (file, labels) = match &arguments.weights {
        Some(folder) => read_folder(folder)?,
        None => (hub::weights()?, hub::labels()?),
    };
    let weights = Weights::parse(&file)?;
    let engine = arguments.engine.map(|choice| match choice {
        Choice::Miopen => Engine::Miopen,
        Choice::Kernels => Engine::Kernels,
    });

    let stream = Device::best()?.stream()?;
    let batch = arguments.time.unwrap_or(1);
    let mut network = Network::new(&stream, &weights, batch, engine)?;
    let [theirs, ours] = [Engine::Miopen, Engine::Kernels]
        .map(|engine| network.engines().filter(|&used| used == engine).count());
    eprintln!("{}: {theirs} steps on MIOpen, {ours} on rock-kernels", stream.device());
    let Some(picture) = picture else { return time(&stream, &mut network, batch) };

    let logits = network.classify(&picture)?;
    ensure!(logits.iter().all(|logit| logit.is_finite()), "the logits overflow: damaged weights?");
    let mut ranked: Vec<_> = logits.into_iter().zip(labels).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let odds = |logit: f32| (logit - ranked[0].0).exp();
    let total: f32 = ranked.iter().map(|(logit, _)| odds(*logit)).sum();
    for (logit, label) in &ranked[..5] {
        println!("{:5.1}%  {label}", 100.0 * odds(*logit) / total);
    }
    Ok(())
}

/// The weights, and a name for each class.
fn read_folder(folder: &Path) -> Result<(Vec<u8>, Vec<String>)> {
    let read =
        |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let (weights, list) = (read(&folder.join("model.safetensors"))?, folder.join("labels.txt"));
    if !list.exists() {
        return Ok((weights, (0..CLASSES).map(|class| format!("class {class}")).collect()));
    }
    let text = rock_core::typed::read(&list, 1 << 20);
    let text = text.with_context(|| format!("cannot read {}", list.display()))?;
    let lines = text.trim().lines();
    let labels: Vec<_> = lines.map(|line| line.trim().to_owned()).collect();
    let count = labels.len();
    ensure!(count == CLASSES, "{} has {count} lines for {CLASSES} classes", list.display());
    Ok((weights, labels))
}

/// Prints the median of rounds of ten passes, as `reference.py --time` does for PyTorch.
fn time(stream: &Stream, network: &mut Network, batch: usize) -> Result<()> {
    network.classify(&pattern(batch))?;
    let (began, mut rounds) = (Instant::now(), Vec::new());
    while rounds.is_empty() || began.elapsed() < Duration::from_secs(2) {
        stream.synchronize()?;
        let start = Instant::now();
        (0..10).try_for_each(|_| network.queue())?;
        stream.synchronize()?;
        rounds.push(start.elapsed() / 10);
    }
    rounds.sort();
    println!("{:.3} ms a pass", rounds[rounds.len() / 2].as_secs_f64() * 1e3);
    Ok(())
}
