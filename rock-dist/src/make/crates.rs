//! The crates that are linked into one of our own parts, from Cargo's account of its build.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use cargo_metadata::Message;
use serde::Deserialize;
use spdx::Expression;

use super::works::{self, Work};

/// How the names of licence files begin, in upper case.
const TEXTS: [&str; 5] = ["LICEN", "UNLICEN", "COPYING", "COPYRIGHT", "NOTICE"];

#[derive(Deserialize)]
struct CargoToml {
    package: Package,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
}

/// Others' crates that were compiled into `output`. What only served the build lies elsewhere.
pub(super) fn linked(messages: &[u8], output: &Path) -> Result<Vec<Work>> {
    let mut manifests = BTreeSet::new();
    for message in Message::parse_stream(messages) {
        if let Message::CompilerArtifact(artifact) = message?
            && !artifact.package_id.repr.starts_with("path+")
            && artifact.filenames.iter().any(|file| file.starts_with(output))
        {
            manifests.insert(artifact.manifest_path.into_std_path_buf());
        }
    }
    let describe = |path: &Path| describe(path).with_context(|| path.display().to_string());
    manifests.iter().map(|path| describe(path)).collect()
}

fn describe(manifest: &Path) -> Result<Work> {
    let CargoToml { package: Package { name, version, license } } =
        toml::from_str(&fs::read_to_string(manifest)?)?;
    // Older crates write `MIT/Apache-2.0`.
    let license = license
        .and_then(|text| Some(Expression::canonicalize(&text).ok()?.unwrap_or(text)))
        .filter(|text| Expression::parse(text).is_ok());
    let mut texts = Vec::new();
    for entry in manifest.with_file_name("").read_dir()? {
        let entry = entry?;
        let file = entry.file_name().to_string_lossy().into_owned();
        let is_text = TEXTS.iter().any(|start| file.to_uppercase().starts_with(start));
        if is_text && entry.path().is_file() {
            texts.push((file, works::read(&entry.path())?));
        }
    }
    texts.sort();
    Ok(Work {
        purl: Some(format!("pkg:cargo/{name}@{}", version.replace('+', "%2B"))),
        folder: format!("crates/{name}-{version}"),
        version: Some(version),
        texts,
        ..Work::new(&name, license.as_deref())
    })
}
