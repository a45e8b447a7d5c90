//! Reading recipes, and what a cache key does and does not cover.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::fixture::{Bench, recipe_text, targets};
use crate::{Recipe, tree};

const PATCH: &str =
    "Reason: r\nTargets: all\nChecked: c\nMarker: m\n\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+m\n";

fn text() -> String {
    recipe_text(
        "demo",
        &"a".repeat(64),
        "options.GPU = '{targets}'\n[files]\nextra = 'x'\n[result]\nlibraries = ['lib/a.so']",
    )
}

/// The key, as the plan prints it, of a recipe in a folder and a cache of its own.
fn key(text: &str, patch: &str, spec: &str) -> String {
    let bench = Bench::new();
    tree::write(&bench.path("demo/recipe.toml"), text).unwrap();
    tree::write(&bench.path("demo/patches/p.patch"), patch).unwrap();
    format!(
        "{:?}",
        bench.builder().plan(&Recipe::load(bench.path("demo")).unwrap(), &targets(spec), &[])
    )
}

#[test]
fn the_key_covers_every_input() {
    let base = key(&text(), PATCH, "gfx1036");
    for (from, to) in [("aaaa'", "aaab'"), ("GPU", "GPUS"), ("'x'", "'y'"), ("a.so", "b.so")] {
        assert_ne!(key(&text().replace(from, to), PATCH, "gfx1036"), base, "{from}");
    }
    assert_ne!(key(&text(), &PATCH.replace("+m", "+mm"), "gfx1036"), base);
    assert_ne!(key(&text(), PATCH, "gfx803"), base);

    let (bench, recipe, gfx) = (Bench::new(), Recipe::parse(&text()).unwrap(), targets("gfx1036"));
    let mut builder = bench.builder();
    let alone = builder.plan(&recipe, &gfx, &[]);
    let shown = format!("{alone:?}");
    assert_ne!(format!("{:?}", builder.plan(&recipe, &gfx, &[alone])), shown);
    builder.series.packages.pop();
    assert_ne!(format!("{:?}", builder.plan(&recipe, &gfx, &[])), shown);
}

#[test]
fn the_key_ignores_paths_words_costs_and_line_ends() {
    let base = key(&text(), PATCH, "gfx1036");
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(key(&windows(&text()), &windows(PATCH), "gfx1036"), base);
    let reworded = format!("# a comment\n{}", text().replace("disk_mb = 1", "disk_mb = 2"));
    assert_eq!(key(&reworded, &PATCH.replace("Reason: r", "Reason: better"), "gfx1036"), base);
}

#[test]
fn a_recipe_that_names_no_targets_is_shared_by_all() {
    let text = text().replace("{targets}", "none");
    assert_eq!(key(&text, PATCH, "gfx1036"), key(&text, PATCH, "gfx803"));
}

#[test]
fn a_mistake_in_a_recipe_is_named() {
    let cases = [
        ("format = 1", "format = 2", "format 2"),
        ("libraries", "librarys", "librarys"),
        ("sha256 =", "upstrem = 1, sha256 =", "upstrem"),
        ("name = 'demo'", "name = '../demo'", "../demo"),
        ("source = 'src'", "source = 'other'", "`other`"),
        ("extra =", "'../extra' =", "../extra"),
        ("{targets}", "{target}", "{target}"),
        ("aaaa'", "'", "64 hexadecimal digits"),
    ];
    for (from, to, expected) in cases {
        let message = Recipe::parse(&text().replace(from, to)).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_patch_under_another_extension_is_not_silently_left_out() {
    let bench = Bench::new();
    tree::write(&bench.path("demo/recipe.toml"), text()).unwrap();
    tree::write(&bench.path("demo/patches/p.diff"), PATCH).unwrap();
    assert!(Recipe::load(bench.path("demo")).unwrap_err().to_string().contains("p.diff"));
    fs::remove_dir_all(bench.path("demo/patches")).unwrap();
    assert_eq!(Recipe::load(bench.path("demo")).unwrap().name(), "demo");
}

#[test]
fn a_recipe_of_another_line_is_refused() {
    let recipe = Recipe::parse(&text().replace("'6.4'", "'7.0'")).unwrap();
    let error = Bench::new().builder().build(&recipe, &targets("gfx1036"), &[]).unwrap_err();
    assert!(error.to_string().contains("ROCm 7.0"), "{error}");
}

#[test]
fn a_lack_of_disk_stops_a_build_before_any_download() {
    let (bench, huge) =
        (Bench::new(), text().replace("disk_mb = 1", "disk_mb = 1_000_000_000_000"));
    let error = bench
        .builder()
        .build(&Recipe::parse(&huge).unwrap(), &targets("gfx1036"), &[])
        .unwrap_err();
    super::fixture::assert_told(&error, &["MB of disk", "demo"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_recipe_is_refused_or_has_only_safe_paths(at in 0..text().len(), cut in 0..4usize, insert in "[./'{}=\\[\\]\na]{0,4}") {
        let mut text = text();
        text.replace_range(at..(at + cut).min(text.len()), &insert);
        if let Ok(recipe) = Recipe::parse(&text) {
            let mut paths = recipe.files.keys().chain(&recipe.result.libraries).chain([&recipe.name, &recipe.sources[0].name]);
            prop_assert!(paths.all(|path| !path.starts_with('/') && !path.split('/').any(|part| part == "..")));
        }
    }
}
