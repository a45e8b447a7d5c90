//! Which targets a file of device code or tuning data is for. ROCm finds such files by name.

use std::path::Path;

use rock_core::{Target, TargetSet};

/// Kinds of file that come one for each target. A header or a script may name a target and serve all.
const ENDINGS: [&str; 15] = [
    "aks2", "bc", "bz2", "co", "dat", "db", "hsaco", "json", "kdb", "kpack", "model", "so", "txt",
    "yaml", "zlib",
];

/// Whether pruning to `targets` keeps this file or folder, going by the last part of its path.
pub(super) fn stays(path: &Path, is_folder: bool, targets: Option<&TargetSet>) -> bool {
    let Some(targets) = targets else { return true };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_prunable =
        is_folder || path.extension().is_some_and(|it| ENDINGS.iter().any(|e| it == *e));
    // Tensile's tables of fallbacks are shared by all targets, and lead to this code.
    let is_shared = name.contains("_fallback") || path.iter().any(|part| part == "include");
    !is_prunable || is_shared || targets.iter().any(|id| serves(&name, id.target()))
}

/// Whether a name mentions no target, or one whose code this chip runs.
pub(super) fn serves(name: &str, chip: &Target) -> bool {
    let name = name.to_ascii_lowercase();
    let mut labels = labels(&name).peekable();
    labels.peek().is_none() || labels.any(|label| covers(label, chip))
}

pub(super) fn has_label(name: &str) -> bool {
    labels(&name.to_ascii_lowercase()).next().is_some()
}

/// What follows each `gfx` that begins a target's name.
fn labels(name: &str) -> impl Iterator<Item = &str> {
    name.split("gfx").skip(1).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn covers(label: &str, chip: &Target) -> bool {
    let numbers = label.split(|c: char| !c.is_ascii_digit() && !"-_".contains(c)).next();
    let numbers = numbers.unwrap_or_default();
    if label[numbers.len()..].starts_with("generic") {
        let generic = Target::named(&format!("gfx{}generic", numbers.replace('_', "-")));
        // Nothing is known of one that the table lacks, so it stays.
        return generic.is_none() || generic == chip.generic();
    }
    // MIOpen writes the number of compute units straight after the chip, as in gfx90a68. A label
    // that is shorter than a chip's name, or has an X, is a family's.
    let label = label.chars().take_while(char::is_ascii_alphanumeric);
    label.zip(chip.name()["gfx".len()..].chars()).all(|(has, own)| has == own || has == 'x')
}
