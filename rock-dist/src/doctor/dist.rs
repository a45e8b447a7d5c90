//! What the doctor takes from a dist's manifest.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use rock_core::machine::Machine;
use rock_core::manifest::{self, Part};
use serde::Deserialize;

/// Only these fields are read, so that a later release's dist is still told from other installs.
#[derive(Deserialize, Debug)]
pub(super) struct Dist {
    pub(super) line: String,
    #[serde(default)]
    files: Vec<serde_json::Value>,
    #[serde(default)]
    components: Vec<serde_json::Value>,
    #[serde(skip)]
    top: PathBuf,
}

impl Dist {
    pub(super) fn at(machine: &Machine, top: &Path) -> Option<Self> {
        let file = machine.locate(top.join(manifest::PATH)).ok()?;
        file.metadata().ok().filter(|it| it.is_file() && it.len() <= manifest::SIZE_LIMIT)?;
        let listed = serde_json::from_reader(BufReader::new(File::open(file).ok()?)).ok()?;
        Some(Self { top: top.to_owned(), ..listed })
    }

    /// The files under `lib/` that programs need and that are not as listed, each with its state.
    pub(super) fn damaged_libraries(
        &self,
        machine: &Machine,
    ) -> Vec<(manifest::File, &'static str)> {
        let files = self.files.iter().flat_map(manifest::File::deserialize);
        let needed = files.filter(|it| it.part == Part::Runtime && it.path.starts_with("lib"));
        let top = machine.locate(&self.top).unwrap_or_default();
        let state = |file: manifest::File| {
            let found = || manifest::File::describe(&top, &file.path, "");
            match machine.has(self.top.join(&file.path)) {
                false => Some((file, "lost")),
                true if found().is_ok_and(|it| it.contents == file.contents) => None,
                true => Some((file, "a damaged")),
            }
        };
        needed.filter_map(state).collect()
    }

    pub(super) fn has_patch(&self, name: &str) -> bool {
        let patches = self.components.iter().filter_map(|it| it["patches"].as_array()).flatten();
        patches.into_iter().any(|patch| patch["name"] == name)
    }
}
