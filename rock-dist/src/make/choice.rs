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
    pub(super) has_compiler: bool,
}

impl Choice {
    /// The default components if `only` is empty; else what it names, what those need, and what
    /// every dist has. `dev` adds the compiler.
    pub(super) fn new(workspace: &Workspace, only: &[String], dev: bool) -> Result<Self, Usage> {
        let load = |sys: &Component| {
            let sources: Vec<&str> = sys.recipe.sources().map(|(name, _)| name).collect();
            Description::load(&sys.folder, &sources).map_err(|error| Usage(format!("{error:#}")))
        };
        let descriptions = workspace.components.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        let is_for_builds = |part: &Part| part.shipped_with != manifest::Part::Runtime;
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
            .chain(PARTS.iter().filter(|part| !is_for_builds(part)).map(|part| part.name))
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

        let is_named = |sys: &Component, it: &Description| match it.untried {
            true => words.iter().any(|word| word == sys.recipe.name()),
            false => named(sys.recipe.name(), it.default),
        };
        let compiled_for = all.iter().position(|sys| sys.recipe.name() == COMPILED_FOR);
        let mut components: BTreeSet<usize> =
            (0..all.len()).filter(|&at| is_named(&all[at], &descriptions[at])).collect();
        components.extend(compiled_for.filter(|_| dev));
        // A component comes after all that it needs.
        let complete = |components: &mut BTreeSet<usize>| {
            for (index, sys) in all.iter().enumerate().rev() {
                if components.contains(&index) {
                    components.extend(&sys.needs);
                }
            }
        };
        complete(&mut components);

        let used: Vec<_> = components.iter().map(|&index| &descriptions[index]).collect();
        let is_used = |name: &str| used.iter().flat_map(|it| &it.uses).any(|it| it == name);
        let mut prebuilt = Vec::new();
        for (library, description, needs) in offered {
            if is_used(&library.name) || named(&library.name, description.default) {
                components.extend(needs);
                prebuilt.push(library.clone());
            }
        }
        for user in &used {
            let is_unknown = |name: &&String| {
                prebuilt.iter().all(|it| it.name != **name)
                    && PARTS.iter().all(|it| it.name != *name)
            };
            if let Some(name) = user.uses.iter().find(is_unknown) {
                let path = user.path.display();
                return Err(Usage(format!(
                    "{path} uses `{name}`, which is no prebuilt library or part"
                )));
            }
        }
        complete(&mut components);

        let is_chosen = |part: &&Part| match is_for_builds(part) {
            true => compiled_for.is_some_and(|index| components.contains(&index)),
            false => part.always || is_used(part.name) || named(part.name, true),
        };
        let parts = PARTS.iter().filter(is_chosen).collect();
        Ok(Self { components, prebuilt, parts, descriptions, has_compiler: dev })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names of what is chosen, but for the parts that every dist has.
    fn choose(only: &[&str], dev: bool) -> Result<String, Usage> {
        let workspace = Workspace::read().unwrap();
        let only: Vec<String> = only.iter().map(ToString::to_string).collect();
        let choice = Choice::new(&workspace, &only, dev)?;
        let names = (choice.components.iter().map(|&at| workspace.components[at].recipe.name()))
            .chain(choice.prebuilt.iter().map(|library| library.name.as_str()))
            .chain(choice.parts.iter().filter(|part| !part.always).map(|part| part.name));
        Ok(names.collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn a_component_brings_what_it_needs() {
        for (only, chosen) in [
            ("emu", ""),
            ("hip", "hip hipconfig"),
            (" BLAS, ", "hip blas hipconfig"),
            ("hipBLAS", "hip blas hipblas hipconfig"),
            ("hiprand", "hip rand hiprand hipconfig"),
            ("hipsparse", "hip blas sparse hipsparse hipconfig"),
            ("tools", "hip rocminfo tools hipconfig"),
            ("ggml", "hip blas ggml hipblas shim hipconfig"),
        ] {
            assert_eq!(choose(&[only], false).unwrap(), chosen);
        }
    }

    #[test]
    fn a_component_that_is_no_default_joins_when_it_is_named_or_all_are() {
        let default = "hip blas solver hipsolver rocminfo thrust hipblas shim hipconfig";
        assert_eq!(choose(&[], false).unwrap(), default);
        for only in ["sparse", "all"] {
            assert!(choose(&[only], false).unwrap().contains(" sparse "), "{only}");
        }
    }

    #[test]
    fn a_recipe_that_was_never_built_joins_only_by_its_name() {
        assert!(!choose(&["all"], true).unwrap().contains("miopen"));
        assert_eq!(choose(&["MIOpen"], false).unwrap(), "hip blas miopen hipconfig");
    }

    #[test]
    fn the_compiler_brings_hip_and_has_no_name_in_only() {
        assert_eq!(choose(&["emu"], true).unwrap(), "hip hipconfig");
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
