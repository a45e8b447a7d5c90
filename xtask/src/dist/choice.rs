//! What `--only` chooses.

use std::collections::BTreeSet;

use super::parts::{PARTS, Part};
use crate::Usage;
use crate::workspace::Workspace;

pub(super) struct Choice {
    /// Indices into the workspace's components, so in the order to build them.
    pub(super) components: BTreeSet<usize>,
    pub(super) parts: Vec<&'static Part>,
}

impl Choice {
    /// Everything if `only` is empty; else what it names, what those need, and what every dist has.
    pub(super) fn new(workspace: &Workspace, only: &[String]) -> Result<Self, Usage> {
        let upstream = workspace.components.iter().map(|sys| sys.recipe.name());
        let known: Vec<&str> = upstream.chain(PARTS.iter().map(|part| part.name)).collect();
        let words = only
            .iter()
            .flat_map(|list| list.split([',', ';', ' ']))
            .filter(|word| !word.is_empty());
        let words: Vec<String> = words.map(str::to_ascii_lowercase).collect();
        let unknown = words.iter().find(|word| *word != "all" && !known.contains(&word.as_str()));
        if unknown.is_some() || (words.is_empty() && !only.is_empty()) {
            let (word, known) = (unknown.map_or("", String::as_str), known.join(", "));
            return Err(Usage(format!(
                "--only: no component is named `{word}`; choose among {known}"
            )));
        }
        let named =
            |name: &str| only.is_empty() || words.iter().any(|word| word == name || word == "all");

        let mut components = BTreeSet::new();
        for (index, sys) in workspace.components.iter().enumerate().rev() {
            if named(sys.recipe.name()) || components.contains(&index) {
                components.insert(index);
                components.extend(&sys.needs);
            }
        }
        let parts = PARTS.iter().filter(|part| part.always || named(part.name)).collect();
        Ok(Self { components, parts })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(only: &str) -> Result<Vec<String>, Usage> {
        let workspace = Workspace::read().unwrap();
        let choice = Choice::new(&workspace, &[only.to_owned()])?;
        let upstream =
            choice.components.iter().map(|&index| workspace.components[index].recipe.name());
        Ok(upstream.chain(choice.parts.iter().map(|part| part.name)).map(String::from).collect())
    }

    #[test]
    fn a_component_brings_what_it_needs() {
        assert_eq!(choose("hip").unwrap(), ["hip", "rock", "emu"]);
        assert_eq!(choose("emu").unwrap(), ["rock", "emu"]);
        assert_eq!(choose(" BLAS, ").unwrap(), ["hip", "blas", "rock", "emu"]);
    }

    #[test]
    fn an_unknown_or_empty_choice_lists_the_names() {
        for only in ["rocblas", ""] {
            assert!(choose(only).unwrap_err().0.contains("choose among hip, blas"), "{only}");
        }
    }
}
