//! SHA-256 of files, and of the inputs that make a cache key.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::error::{IoContext, Result};

/// Raise this when a change to this crate's code alters what a recipe produces.
const BUILDER_VERSION: u32 = 1;

/// A file's SHA-256, in lower-case hexadecimal.
pub(crate) fn sha256_file(path: &Path) -> Result<String> {
    let mut reader = BufReader::with_capacity(1 << 20, File::open(path).at("read", path)?);
    let mut hasher = Sha256::new();
    loop {
        let chunk = reader.fill_buf().at("read", path)?;
        if chunk.is_empty() {
            return Ok(hex(&hasher.finalize()));
        }
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

/// The key of the cache entry made from `inputs`: 128 bits of their hash.
pub(crate) fn key(inputs: impl Serialize) -> String {
    let text =
        serde_json::to_vec(&(BUILDER_VERSION, inputs)).expect("inputs are strings and lists");
    sha256(&text)[..32].to_owned()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
