//! The model's files on the Hugging Face hub.

use std::collections::BTreeMap;

use anyhow::Result;
use hub::fetch;

/// The safetensors file of `timm/resnet18.a1_in1k`, which is under Apache-2.0.
pub fn weights() -> Result<Vec<u8>> {
    fetch(
        "timm/resnet18.a1_in1k/resolve/491b427b45c94c7fb0e78b5474cc919aff584bbf/model.safetensors",
        Some("80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"),
    )
}

/// The names of ImageNet's classes. timm's model comes without them, and this one has the same.
pub fn labels() -> Result<Vec<String>> {
    let file = fetch(
        "microsoft/resnet-50/resolve/34c2154c194f829b11125337b98c8f5f9965ff19/config.json",
        Some("a1be0f56d516d0b55f9844ce0fbfe5fb359195cba6c6c102d41ae6c202c84d5e"),
    )?;
    let mut config: serde_json::Value = serde_json::from_slice(&file)?;
    let names: BTreeMap<usize, String> = serde_json::from_value(config["id2label"].take())?;
    Ok(names.into_values().collect())
}
