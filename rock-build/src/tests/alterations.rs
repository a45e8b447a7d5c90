//! An altered recipe never has the pinned one's key, and an unaltered one never loses it.

use std::fs;
use std::os::unix::fs::symlink;

use super::fixture::{Bench, recipe_text, targets};
use crate::{Recipe, tree};

const GROUP: &str = "group = { target = 't', units = [{ name = 'u', files = 'a', seconds = 1 }] }";

fn patch(fields: &str) -> String {
    format!("Reason: r\nChecked: c\nMarker: m\n{fields}\n\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+m\n")
}

/// A recipe with a group, the patch `all` that has `fields` too, and the patch `old` for gfx803.
fn load(bench: &Bench, fields: &str) -> crate::Result<Recipe> {
    let text = recipe_text("demo", &"a".repeat(64), &format!("{GROUP}\n[result]"));
    tree::write(
        &bench.path("demo/recipe.toml"),
        text.replace("[[project", "skip = ['docs']\n[[project"),
    )?;
    tree::write(&bench.path("demo/patches/all.patch"), patch(&format!("Targets: all\n{fields}")))?;
    tree::write(&bench.path("demo/patches/old.patch"), patch("Targets: gfx803\nControl: Old.*"))?;
    Recipe::load(bench.path("demo"))
}

fn key(bench: &Bench, alter: impl FnOnce(&mut Recipe)) -> String {
    let mut recipe = load(bench, "").unwrap();
    alter(&mut recipe);
    bench.builder().plan(&recipe, &targets("gfx1036"), &[]).key().to_owned()
}

/// A change to this key has every user build everything again. Only a new toolchain, new flags,
/// new units.cmake or a raised builder's version is worth that.
#[test]
fn the_key_of_an_unaltered_recipe_stays() {
    assert_eq!(key(&Bench::new(), |_| {}), "64bc1b1f1f97c385cab56d460e360d03");
}

#[test]
fn only_an_alteration_that_has_an_effect_changes_the_key() {
    let bench = Bench::new();
    let pinned = key(&bench, |_| {});
    let plain = key(&bench, Recipe::make_plain);
    let without = key(&bench, |recipe| recipe.leave_out_patch("all").unwrap());
    assert!(plain != pinned && without != pinned && plain != without);
    assert_eq!(key(&bench, |recipe| recipe.leave_out_patch("old").unwrap()), pinned);
    assert_eq!(key(&bench, |recipe| *recipe = load(&bench, "Control: A.*").unwrap()), pinned);

    let ungrouped = |recipe: &mut Recipe| recipe.projects[0].group = None;
    let still = key(&bench, |recipe| (ungrouped(recipe), recipe.make_plain()).1);
    assert_eq!(still, key(&bench, ungrouped));
}

#[test]
fn an_unknown_patch_is_refused_with_the_known_ones() {
    let error = load(&Bench::new(), "").unwrap().leave_out_patch("al").unwrap_err();
    assert!(error.is_usage() && error.to_string().ends_with("it has all, old"), "{error}");
}

#[test]
fn a_control_is_settings_and_then_one_filter() {
    let bench = Bench::new();
    let recipe = load(&bench, "Control: ROCK_EMU_REVERSE=1 B=x  */A.f/*:\n  B.* -C.*").unwrap();
    let [control] = &recipe.controls(&targets("gfx1036"))[..] else { panic!() };
    assert_eq!((&*control.patch, &*control.filter), ("all", "*/A.f/*:B.*-C.*"));
    assert_eq!(
        control.settings,
        [("ROCK_EMU_REVERSE".into(), "1".into()), ("B".into(), "x".into())]
    );
    assert_eq!(recipe.controls(&targets("gfx803")).len(), 2);
    for bad in ["A=1", "A.* B.*", "A.* B=1"] {
        let message = load(&bench, &format!("Control: {bad}")).unwrap_err().to_string();
        assert!(message.starts_with("patch all ") && message.contains("Control"), "{message}");
    }
}

#[test]
fn a_checkouts_key_covers_its_sources_and_nothing_else() {
    let bench = Bench::new();
    let write = |path: &str, text| tree::write(&bench.path(path), text).unwrap();
    let of = |name| key(&bench, |recipe| recipe.use_checkout(None, &bench.path(name)).unwrap());
    write("one/CMakeLists.txt", "");
    write("other one/CMakeLists.txt", "");
    for stray in [".git/HEAD", "docs/a", "out/CMakeCache.txt", "out/a.o", ".a.c.swp", "a.c~"] {
        write(&format!("other one/{stray}"), "x");
    }
    let mut keys = vec![key(&bench, |_| {}), of("one")];
    assert_eq!(of("other one"), keys[1]);

    let mut expect_new = || {
        assert!(!keys.contains(&of("one")));
        keys.push(of("one"));
    };
    write("one/a.c", "1");
    expect_new();
    write("one/a.c", "2");
    expect_new();
    fs::rename(bench.path("one/a.c"), bench.path("one/b.c")).unwrap();
    expect_new();
    write("outside/a.h", "1");
    symlink("../outside", bench.path("one/include")).unwrap();
    symlink(bench.path("one"), bench.path("one/circle")).unwrap();
    symlink("/absent", bench.path("one/dangling")).unwrap();
    expect_new();
    write("outside/a.h", "2");
    expect_new();
}

#[test]
fn a_checkout_that_holds_the_cache_is_refused() {
    let bench = Bench::new();
    tree::write(&bench.path("CMakeLists.txt"), "").unwrap();
    let mut recipe = load(&bench, "").unwrap();
    recipe.use_checkout(None, &bench.path("")).unwrap();
    let error = bench.builder().build(&recipe, &targets("gfx1036"), &[]).unwrap_err();
    assert!(error.is_usage() && !bench.path("cache").exists(), "{error}");
}
