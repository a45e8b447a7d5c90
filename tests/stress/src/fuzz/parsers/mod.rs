//! The table of parsers. An `Err` is a refusal, which is fine; a wrong answer is a panic.

mod binaries;
mod images;
mod texts;

use anyhow::Result;

use super::samples::{self, Samples};

pub(super) struct Parser {
    pub(super) name: &'static str,
    /// Sound inputs.
    pub(super) seeds: fn(&Samples) -> Result<Vec<Vec<u8>>>,
    /// Says in a few words what it made of the input.
    pub(super) read: fn(&[u8], &Samples) -> Result<String>,
}

pub(super) const PARSERS: &[Parser] = &[
    Parser { name: "target", seeds: texts::targets, read: texts::target },
    Parser { name: "bundle", seeds: binaries::bundles, read: binaries::bundle },
    Parser { name: "code-object", seeds: binaries::code_objects, read: binaries::code_object },
    Parser { name: "disassembly", seeds: binaries::instructions, read: binaries::disassembly },
    Parser { name: "library", seeds: |samples| samples.of("library"), read: binaries::library },
    Parser { name: "manifest", seeds: |samples| samples.of("manifest"), read: texts::manifest },
    Parser {
        name: "recipe",
        seeds: |_| samples::of_components("recipe.toml"),
        read: texts::recipe,
    },
    Parser { name: "patch", seeds: |_| samples::of_components("patches"), read: texts::patch },
    Parser { name: "archive", seeds: images::tars, read: images::archive },
    Parser { name: "layer", seeds: images::tars, read: images::layer },
    Parser { name: "image", seeds: images::documents, read: images::document },
    Parser { name: "reference", seeds: texts::references, read: texts::reference },
];

/// A new folder that holds these files. The fuzzer's own failure to write is no refusal.
fn folder_of(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a temporary folder");
    for (path, bytes) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.with_file_name("")).expect("a temporary folder");
        std::fs::write(path, bytes).expect("a temporary file");
    }
    folder
}
