//! Applies `--source`, `--patches`, `--without-patch` and `--plain` to the recipes.

use anyhow::{Context, Result};
use rock_build::{Builder, Recipe};
use rock_core::typed;

use super::arguments::Alterations;
use crate::Usage;

impl Alterations {
    /// `recipes` are those of the dist.
    pub(super) fn apply(&self, recipes: &mut [&mut Recipe], builder: &Builder) -> Result<()> {
        for text in &self.source {
            let mut apply = || {
                let (name, folder) = text.split_once('=').ok_or_else(|| {
                    Usage("name the component first, as in --source blas=DIR".to_owned())
                })?;
                let (index, source) = find_source(recipes, name)?;
                anyhow::Ok(recipes[index].use_checkout(source.as_deref(), &typed::path(folder))?)
            };
            apply().with_context(|| format!("--source {text}"))?;
        }
        for text in &self.patches {
            let mut apply = || match text.split_once('=').filter(|_| !typed::path(text).exists()) {
                Some((name, folder)) => {
                    let (index, source) = find_source(recipes, name)?;
                    let only = &mut recipes[index..=index];
                    anyhow::Ok(builder.add_patches(
                        &typed::path(folder),
                        only,
                        source.as_deref(),
                    )?)
                }
                None => Ok(builder.add_patches(&typed::path(text), recipes, None)?),
            };
            apply().with_context(|| format!("--patches {text}"))?;
        }
        for text in &self.without_patch {
            let mut apply = || {
                let (component, name) = text.trim().split_once('/').unwrap_or((text.trim(), ""));
                anyhow::Ok(recipes[find(recipes, component)?].leave_out_patch(name)?)
            };
            apply().with_context(|| format!("--without-patch {text}"))?;
        }
        for list in &self.plain {
            let names = typed::words(list);
            for name in names.chain(list.trim().is_empty().then_some("")) {
                match name.eq_ignore_ascii_case("all") {
                    true => recipes.iter_mut().for_each(|recipe| recipe.make_plain()),
                    false => recipes[find(recipes, name).context("--plain")?].make_plain(),
                }
            }
        }
        Ok(())
    }
}

fn find(recipes: &[&mut Recipe], name: &str) -> Result<usize, Usage> {
    let found = recipes.iter().position(|recipe| recipe.name().eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| {
        let known: Vec<&str> = recipes.iter().map(|recipe| recipe.name()).collect();
        let known = if known.is_empty() { "nothing".to_owned() } else { known.join(", ") };
        Usage(format!("no component is named `{name}`; of upstream, this dist builds {known}"))
    })
}

/// Reads `blas`, `hip/clr`, or a source's name by itself if only one component has it.
fn find_source(recipes: &[&mut Recipe], name: &str) -> Result<(usize, Option<String>), Usage> {
    let name = name.trim().to_ascii_lowercase();
    let has = |index: &usize, name: &str| recipes[*index].sources().any(|(it, _)| it == name);
    if let Some((component, source)) = name.split_once('/') {
        let index = find(recipes, component)?;
        if !has(&index, source) {
            let known: Vec<&str> = recipes[index].sources().map(|(name, _)| name).collect();
            let known = known.join(", ");
            return Err(Usage(format!("{component} has no source `{source}`; it has {known}")));
        }
        return Ok((index, Some(source.to_owned())));
    }
    let owners: Vec<usize> = (0..recipes.len()).filter(|index| has(index, &name)).collect();
    match (find(recipes, &name), &owners[..]) {
        (Err(_), &[index]) => Ok((index, Some(name))),
        (found, _) => Ok((found?, None)),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use clap::Parser;
    use rock_build::Settings;
    use rock_core::TargetSet;

    use super::*;
    use crate::workspace::Workspace;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        alterations: Alterations,
    }

    /// Each alteration that `options` make in the workspace's recipes, or the error.
    fn alter(options: &[&str]) -> Result<Vec<String>, String> {
        let components = Workspace::read().unwrap().components;
        let mut recipes: Vec<Recipe> = components.into_iter().map(|sys| sys.recipe).collect();
        recipes.retain(|recipe| ["hip", "blas", "solver"].contains(&recipe.name()));
        let (cache, mut settings) = (tempfile::tempdir().unwrap(), Settings::from_env().unwrap());
        (settings.cache, settings.offline, settings.mirror) = (cache.path().into(), true, None);
        let command = Command::parse_from([&["dist"], options].concat());
        let mut chosen: Vec<&mut Recipe> = recipes.iter_mut().collect();
        command
            .alterations
            .apply(&mut chosen, &Builder::new(rock_build::Series::built_in(), settings))
            .map_err(|error| {
                assert!(Usage::caused(&error), "{error:#}");
                format!("{error:#}")
            })?;
        let targets = TargetSet::resolve("gfx1036").unwrap();
        let all = recipes.iter().flat_map(|recipe| recipe.alterations(&targets));
        Ok(all.map(|(option, value)| format!("{option} {value}")).collect())
    }

    #[test]
    fn plain_changes_only_the_named_components_that_group_their_files() {
        assert_eq!(alter(&["--plain", "Solver,"]).unwrap(), ["--plain solver"]);
        for all in [&["--plain"][..], &["--plain", "all"], &["--plain", "hip blas;solver"]] {
            assert_eq!(alter(all).unwrap(), ["--plain blas", "--plain solver"]);
        }
    }

    #[test]
    fn a_source_is_named_by_its_component_or_by_itself() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("CMakeLists.txt"), "").unwrap();
        let source = |name| alter(&["--source", &format!("{name}={}", folder.path().display())]);
        for (name, meant) in [("blas", "rocblas"), ("rocBLAS", "rocblas"), ("hip/clr", "clr")] {
            assert_eq!(source(name).unwrap(), [format!("--source {meant}")]);
        }
        assert!(source("hip").unwrap_err().contains("hip/rocr, hip/clr"));
    }

    #[test]
    fn a_wrong_name_or_path_is_refused_with_the_right_ones() {
        let patch = ["--without-patch", "blas/no-roctracer.patch"];
        assert_eq!(alter(&patch).unwrap(), ["--without-patch no-roctracer"]);
        for (option, value, expected) in [
            ("--without-patch", "blas/roctracer", "no-roctracer"),
            ("--without-patch", "blas", "no-roctracer"),
            ("--without-patch", "no-roctracer", "hip, blas, solver"),
            ("--plain", "lapack", "hip, blas, solver"),
            ("--plain", "", "hip, blas, solver"),
            ("--source", "rocBLAS", "blas=DIR"),
            ("--source", "hip/hsa=.", "rocr, clr"),
            ("--source", "blas=absent", "cannot read absent"),
            ("--source", "blas=src", "no CMakeLists.txt"),
            ("--patches", "absent", "cannot read absent"),
        ] {
            let message = alter(&[option, value]).unwrap_err();
            assert!(message.starts_with(option) && message.contains(expected), "{message}");
        }
    }
}
