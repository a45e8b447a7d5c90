//! The workspace's recipes that no usual dist builds, against their pinned sources.

use std::fs;
use std::path::Path;

use crate::{Builder, Recipe, Settings, tree};

#[test]
#[ignore = "needs downloads"]
fn a_recipe_that_ci_does_not_build_still_has_its_projects_and_licences_and_takes_its_patches() {
    let (builder, mut patched) =
        (Builder::new(crate::Series::built_in(), Settings::from_env().unwrap()), 0);
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    for sys in workspace.read_dir().unwrap().map(|entry| entry.unwrap().path().join("sys")) {
        let Ok(text) = fs::read_to_string(sys.join("dist.toml")) else { continue };
        let dist: toml::Table = text.parse().unwrap();
        if dist.get("default").and_then(toml::Value::as_bool) != Some(false) {
            continue;
        }
        let mut recipe = Recipe::load(&sys).unwrap();
        // The project of a recipe that was never built has never been downloaded either.
        let mut unseen = Vec::new();
        if dist.get("untried").and_then(toml::Value::as_bool) == Some(true) {
            unseen.extend(recipe.projects.iter().map(|project| project.source.clone()));
            recipe.sources.retain(|source| !unseen.contains(&source.name));
        }
        let (pristine, copy) = (builder.sources(&recipe).unwrap(), tempfile::tempdir().unwrap());
        let works = dist["work"].as_array().unwrap().iter();
        let texts = works.flat_map(|work| work["texts"].as_array().unwrap());
        let projects = recipe.projects.iter().map(|it| format!("{}/CMakeLists.txt", it.source));
        for path in texts.map(|text| text.as_str().unwrap().to_owned()).chain(projects) {
            let is_unseen = unseen.iter().any(|name| Path::new(&path).starts_with(name));
            let is_there = is_unseen || pristine.join(&path).is_file();
            assert!(is_there, "{}'s sources lack {path}", recipe.name);
        }
        let options = recipe.projects.iter().flat_map(|project| project.options.values());
        for path in options.filter_map(|value| value.strip_prefix("{sources}/")) {
            let is_written = recipe.files.keys().any(|file| Path::new(file).starts_with(path));
            assert!(is_written || pristine.join(path).exists(), "{} names {path}", recipe.name);
        }
        if recipe.patches.is_empty() {
            continue;
        }
        for file in tree::files(&pristine).unwrap() {
            if let Ok(bytes) = fs::read(pristine.join(&file)) {
                tree::write(&copy.path().join(file), bytes).unwrap();
            }
        }
        for patch in &recipe.patches {
            patch.apply(copy.path(), &recipe.sources).unwrap();
            patched += 1;
        }
    }
    assert!(patched > 0);
}
