//! Guesses at what an unknown name was meant to be. A guess is only ever shown, never used.

use super::{Target, family};

const MOST: usize = 8;

/// The targets and families that a lower-case name is closest to, best first.
pub(super) fn nearest(name: &str) -> Vec<String> {
    // `1100`, `gfx_1100` and the override variable's `11.0.0` are all on their way to `gfx1100`.
    let number = name.trim_start_matches("gfx").trim_start_matches(['-', '_']).replace('.', "");
    let stem = format!("gfx{}", number.split(['-', '_']).next().unwrap_or_default());
    let stem = stem.trim_end_matches(['x', '*']);
    let chips = || Target::all().iter();

    let mut names: Vec<String> = Vec::new();
    if let Some(chip) = Target::named(stem) {
        names.push(chip.to_string());
    } else if stem.len() > "gfx".len() {
        let started = || chips().filter(|chip| chip.name().starts_with(stem));
        names.extend(started().map(|chip| format!("{}-all", family::series(chip))));
        names.dedup();
        names.extend(started().map(Target::to_string));
    }
    if names.is_empty() {
        names = by_product(name);
    }
    if names.is_empty() {
        let families = chips().flat_map(|chip| family::of(chip).into_iter().take(3));
        let known = chips().map(Target::to_string).chain(families).chain(["native".to_owned()]);
        let mut scored: Vec<_> = known.map(|known| (distance(name, &known), known)).collect();
        scored.sort();
        scored.dedup();
        let best = scored[0].0.min(2);
        names.extend(scored.into_iter().filter(|(edits, _)| *edits == best).map(|(_, name)| name));
    }
    names.truncate(MOST);
    names
}

/// The targets of the products whose marketing name holds the text, as `rx 6800` or `MI300X`.
pub(super) fn by_product(text: &str) -> Vec<String> {
    let squeeze = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let text = squeeze(text);
    let text = text.trim_start_matches("amd");
    let sold_as = |chip: &&Target| chip.products().iter().any(|name| squeeze(name).contains(text));
    let chips = Target::all().iter().filter(|_| text.len() >= 4).filter(sold_as);
    chips.take(MOST).map(Target::to_string).collect()
}

fn distance(typed: &str, known: &str) -> usize {
    strsim::osa_distance(typed, &known.to_ascii_lowercase())
}
