//! The model against the transformers library, and what the program makes of bad input.

use std::fs;
use std::path::Path;
use std::process::Command;

use safetensors::Dtype;
use safetensors::tensor::TensorView;

const CONFIG: &str = r#"{"model_type": "gpt2", "activation_function": "gelu_new", "n_layer": 0, "n_head": 1,
    "n_embd": 2, "n_positions": 4, "vocab_size": 2, "layer_norm_epsilon": 1e-5, "eos_token_id": 9}"#;
const TOKENIZER: &str = r#"{"decoder": {"type": "Fuse"}, "model": {"type": "BPE", "vocab": {"a": 0, "b": 1}, "merges": []}}"#;

/// A model with no blocks, which repeats its last token.
fn weights(bias: f32) -> Vec<u8> {
    let all: [(_, &[usize], &[f32]); 4] = [
        ("wte.weight", &[2, 2], &[1.0, 0.0, 0.0, 1.0]),
        ("wpe.weight", &[4, 2], &[0.0; 8]),
        ("ln_f.weight", &[2], &[1.0; 2]),
        ("ln_f.bias", &[2], &[bias; 2]),
    ];
    let view = |shape: &[usize], values| {
        TensorView::new(Dtype::F32, shape.into(), bytemuck::cast_slice(values))
    };
    safetensors::serialize(
        all.map(|(name, shape, values)| (name, view(shape, values).unwrap())),
        None,
    )
    .unwrap()
}

/// What it prints with `text` in the file `name`, or what it says on failure.
fn run(name: &str, text: &[u8], prompt: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let sound = [("config.json", CONFIG.as_bytes()), ("tokenizer.json", TOKENIZER.as_bytes())];
    for (name, text) in
        sound.into_iter().chain([("model.safetensors", &weights(0.0)[..]), (name, text)])
    {
        fs::write(Path::join(folder.path(), name), text).unwrap();
    }
    let mut program = Command::new(env!("CARGO_BIN_EXE_gpt2"));
    let output =
        program.arg("--model").arg(folder.path()).args(["--tokens", "2", prompt]).output().unwrap();
    let [printed, said] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(matches!(output.status.code(), Some(0 | 1)), "{said}");
    if output.status.success() { Ok(printed) } else { Err(said) }
}

#[track_caller]
fn fails(name: &str, text: &[u8], prompt: &str, words: &str) {
    let said = run(name, text, prompt).unwrap_err();
    assert!(said.contains(words), "{said}");
}

#[test]
fn bad_files_and_prompts_are_named_before_a_device_is_needed() {
    fails(
        "other",
        b"",
        "aba",
        "too long: its 3 tokens and 2 new ones exceed the model's 4 positions",
    );
    fails("other", b"", "", "the prompt is empty");
    fails("config.json", b"{}", "a", "config.json is damaged");
    fails("config.json", CONFIG.replace("gelu_new", "relu").as_bytes(), "a", "another activation");
    fails(
        "config.json",
        CONFIG.replace("\"n_head\": 1", "\"n_head\": 0").as_bytes(),
        "a",
        "0 heads",
    );
    fails("tokenizer.json", b"[", "a", "tokenizer.json is damaged");
    for len in [0, 7, 100, weights(0.0).len() - 1] {
        fails(
            "model.safetensors",
            &weights(0.0)[..len],
            "a",
            "cut short, damaged or not safetensors",
        );
    }
}

mod with_gpu {
    use gpt2::files::Files;
    use gpt2::model::Model;
    use gpt2::weights::Weights;

    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn a_folder_is_run_unless_its_weights_are_damaged_or_foreign() {
        assert_eq!(
            run("config.json", format!("\u{feff}{CONFIG}\r\n").as_bytes(), "ab").unwrap(),
            "abbb\n"
        );
        fails("model.safetensors", &weights(f32::NAN), "a", "ln_f.bias holds an infinity or a NaN");
        let changed = |from, to| CONFIG.replace(from, to).into_bytes();
        fails(
            "config.json",
            &changed("\"n_layer\": 0", "\"n_layer\": 1"),
            "a",
            "lack GPT-2's h.0.ln_1",
        );
        fails(
            "config.json",
            &changed("\"n_embd\": 2", "\"n_embd\": 3"),
            "a",
            "wte.weight is F32 [2, 2]",
        );
    }

    #[test]
    #[ignore = "needs a GPU, and downloads 353 MB"]
    fn logits_are_those_of_the_transformers_library() -> anyhow::Result<()> {
        let files = Files("distilbert/distilgpt2");
        let prompt =
            files.tokenizer()?.encode("The quick brown fox jumps over the", false).unwrap();
        let prompt = Vec::from_iter(prompt.get_ids().iter().map(|&id| id as usize));
        let (file, stream) = (files.weights()?, rock_hip::Device::best()?.stream()?);
        let mut text =
            Model::new(&stream, files.config()?, &Weights::parse(&file)?)?.begin(&prompt, 4)?;
        for line in include_str!("logits.txt").lines().skip(1) {
            let (token, logits) = line.split_once(' ').unwrap();
            assert_eq!(text.next().unwrap()?, token.parse::<usize>()?);
            let pairs = text.logits()?.into_iter().step_by(211).zip(logits.split(' '));
            let errors = pairs.map(|(ours, theirs)| (ours - theirs.parse::<f32>().unwrap()).abs());
            let worst = errors.max_by(f32::total_cmp).unwrap();
            println!("shown: the logits are within {worst:e} of the reference's");
            assert!(worst <= 1e-3);
        }
        assert!(text.next().is_none());
        Ok(())
    }
}
