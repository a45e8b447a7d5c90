//! What `--only` and `--dev` choose.

use std::collections::BTreeSet;

use rock_core::{manifest, typed};

use super::description::{Description, Prebuilt};
use super::parts::{PARTS, Part};
use crate::Usage;
use crate::workspace::{Component, Workspace};

/// The component without whose headers a compiler is of no use.
const COMPILED_FOR: &str = "hip";

pub(super) struct Choice {
    /// Indices into the workspace's components, so in the order to build them.
    pub(super) components: BTreeSet<usize>,
    pub(super) prebuilt: Vec<Prebuilt>,
    pub(super) parts: Vec<&'static Part>,
    /// One for each of the workspace's components, chosen or not.
    pub(super) descriptions: Vec<Description>,
}

impl Choice {
    /// The default components if `only` is empty; else what it names, what those need, and what
    /// every dist has. `dev` adds the compiler.
    pub(super) fn new(workspace: &Workspace, only: &[String], dev: bool) -> Result<Self, Usage> {
        let load = |sys: &Component| {
            let sources: Vec<&str> = sys.recipe.sources().map(|(name, _)| name).collect();
            Description::load(&sys.folder, &sources).map_err(|error| Usage(format!("{error:#}")))
        };
        let descriptions = workspace.components.iter().map(load).collect::<Result<_, _>>()?;
        Self::among(workspace, descriptions, only, dev)
    }

    fn among(
        workspace: &Workspace,
        descriptions: Vec<Description>,
        only: &[String],
        dev: bool,
    ) -> Result<Self, Usage> {
        let is_compiler = |part: &Part| part.shipped_with == manifest::Part::Compiler;
        let all = &workspace.components;
        let mut binary_only = Vec::new();
        for (folder, needs) in &workspace.prebuilt {
            let loaded = Description::load(folder, &[]).map_err(|it| Usage(format!("{it:#}")))?;
            binary_only.push((loaded, needs.clone()));
        }
        // Each prebuilt library, with its description and the components that it needs.
        let own = descriptions.iter().zip(0..).map(|(it, index)| (it, vec![index]));
        let offered: Vec<_> = (own
            .chain(binary_only.iter().map(|(it, needs)| (it, needs.clone()))))
        .flat_map(|(it, needs)| it.prebuilt.iter().map(move |lib| (lib, it, needs.clone())))
        .collect();
        let known: Vec<&str> = (all.iter().map(|sys| sys.recipe.name()))
            .chain(offered.iter().map(|(library, ..)| library.name.as_str()))
            .chain(PARTS.iter().filter(|part| !is_compiler(part)).map(|part| part.name))
            .collect();
        let words = only.iter().flat_map(|list| typed::words(list));
        let words: Vec<String> = words.map(str::to_ascii_lowercase).collect();
        let unknown = words.iter().find(|word| *word != "all" && !known.contains(&word.as_str()));
        if unknown.is_some() || (words.is_empty() && !only.is_empty()) {
            let (word, known) = (unknown.map_or("", String::as_str), known.join(", "));
            return Err(Usage(format!(
                "--only: no component is named `{word}`; choose among {known}, or say all; \
                 --dev adds the compiler"
            )));
        }
        let named = |name: &str, default: bool| {
            (only.is_empty() && default) || words.iter().any(|word| word == name || word == "all")
        };

        let (mut components, mut prebuilt) = (BTreeSet::new(), Vec::new());
        for (library, description, needs) in offered {
            if named(&library.name, description.default) {
                components.extend(needs);
                prebuilt.push(library.clone());
            }
        }
        for (index, (sys, description)) in all.iter().zip(&descriptions).enumerate().rev() {
            let (name, default) = (sys.recipe.name(), description.default);
            let is_needed = components.contains(&index) || (dev && name == COMPILED_FOR);
            let is_named = match description.untried {
                true => words.iter().any(|word| word == name),
                false => named(name, default),
            };
            if is_needed || is_named {
                components.insert(index);
                components.extend(&sys.needs);
            }
        }
        let is_chosen = |part: &&Part| match is_compiler(part) {
            true => dev,
            false => part.always || named(part.name, true),
        };
        let parts = PARTS.iter().filter(is_chosen).collect();
        Ok(Self { components, prebuilt, parts, descriptions })
    }

    pub(super) fn has_compiler(&self) -> bool {
        self.parts.iter().any(|part| part.shipped_with == manifest::Part::Compiler)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As if rocSOLVER were not a default component.
    fn choose(only: &[&str], dev: bool) -> Result<Vec<String>, Usage> {
        let workspace = Workspace::read().unwrap();
        let all = &workspace.components;
        let mut descriptions = Choice::new(&workspace, &[], false)?.descriptions;
        let solver = all.iter().position(|sys| sys.recipe.name() == "solver").unwrap();
        descriptions[solver].default = false;
        let only: Vec<String> = only.iter().map(ToString::to_string).collect();
        let choice = Choice::among(&workspace, descriptions, &only, dev)?;
        Ok((choice.components.iter().map(|&index| all[index].recipe.name()))
            .chain(choice.prebuilt.iter().map(|library| library.name.as_str()))
            .chain(choice.parts.iter().map(|part| part.name))
            .map(String::from)
            .collect())
    }

    #[test]
    fn a_component_brings_what_it_needs() {
        assert_eq!(choose(&["hip"], false).unwrap(), ["hip", "rock", "emu", "driver"]);
        assert_eq!(choose(&["emu"], false).unwrap(), ["rock", "emu", "driver"]);
        assert_eq!(choose(&[" BLAS, "], false).unwrap(), ["hip", "blas", "rock", "emu", "driver"]);
        assert_eq!(
            choose(&["hipBLAS"], false).unwrap(),
            ["hip", "blas", "hipblas", "rock", "emu", "driver"]
        );
    }

    #[test]
    fn a_component_that_is_no_default_joins_when_it_is_named_or_all_are() {
        assert_eq!(
            choose(&[], false).unwrap(),
            ["hip", "blas", "hipblas", "rock", "emu", "driver", "shim"]
        );
        for only in ["solver", "all"] {
            assert!(choose(&[only], false).unwrap().contains(&"solver".to_owned()), "{only}");
        }
    }

    #[test]
    fn a_recipe_that_was_never_built_joins_only_by_its_name() {
        assert!(!choose(&["all"], true).unwrap().contains(&"miopen".to_owned()));
        assert_eq!(
            choose(&["MIOpen"], false).unwrap(),
            ["hip", "blas", "miopen", "rock", "emu", "driver"]
        );
    }

    #[test]
    fn only_dev_adds_the_compiler_and_it_brings_hip() {
        assert_eq!(choose(&["emu"], true).unwrap(), ["hip", "rock", "emu", "driver", "hipcc"]);
        assert!(!choose(&["all"], false).unwrap().contains(&"hipcc".to_owned()));
        assert!(choose(&["hipcc"], false).unwrap_err().0.contains("--dev"));
    }

    #[test]
    fn an_unknown_or_empty_choice_lists_the_names() {
        for only in ["rocblas", ""] {
            let message = choose(&[only], false).unwrap_err().0;
            assert!(message.contains("choose among hip, blas"), "{only}");
        }
    }
}
