//! A user's patches, as git and diff write them, and any patch on a user's checkout.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::fixture::{Bench, targets};
use crate::patch::{Outcome, Patch};
use crate::{Recipe, tree};

const BEFORE: &str = "one\ntwo\n\n";
const AFTER: &str = "one\n2\n\n";
const HUNK: &str = "@@ -1,3 +1,3 @@\n one\n-two\n+2\n \n";

fn git_diff(path: &str) -> String {
    format!("diff --git a/{path} b/{path}\nindex 1..2 100644\n--- a/{path}\n+++ b/{path}\n{HUNK}")
}

fn mail(diff: &str) -> String {
    format!(
        "From 0123abc Mon Sep 17 00:00:00 2001\nFrom: A <a@b.test>\nSubject: [PATCH] Mend\n\n\
         Targets: none of ours\n---\n lib/f | 2 +-\n\n{diff}-- \n2.39.5\n\n"
    )
}

/// Two components with one source each. Both have `top`; only the first has `lib/f`.
fn recipes(bench: &Bench) -> [Recipe; 2] {
    let mut first = bench.recipe("first", &[("top", "first\n"), ("lib/f", BEFORE)], "[result]");
    first.sources[0].skip.push("tests".into());
    [first, bench.recipe("second", &[("top", "second\n")], "[result]")]
}

/// The name of the component that took these patches, and its files after them; or the error.
fn patched(patches: &[(&str, &str)]) -> Result<(String, BTreeMap<String, String>), String> {
    let bench = Bench::new();
    for (name, text) in patches {
        tree::write(&bench.path("mine").join(name), text).unwrap();
    }
    let ([mut first, mut second], builder) = (recipes(&bench), bench.builder());
    let added = builder.add_patches(&bench.path("mine"), &mut [&mut first, &mut second], None);
    added.inspect_err(|error| assert!(error.is_usage())).map_err(|error| error.to_string())?;
    let recipe = if first.patches.is_empty() { second } else { first };
    let root = builder.sources(&recipe).unwrap();
    for patch in recipe.patches_for(&targets("gfx1036")) {
        patch.apply(&root, &recipe.sources).map_err(|error| error.to_string())?;
    }
    let files = tree::files(&root.join("src")).unwrap().into_iter().map(|path| {
        (path.display().to_string(), fs::read_to_string(root.join("src").join(path)).unwrap())
    });
    Ok((recipe.name, files.collect()))
}

#[test]
fn a_patch_reads_alike_however_it_was_made_and_saved() {
    let diff = git_diff("lib/f");
    for text in [
        diff.clone(),
        mail(&diff),
        format!("commit 0123abc\nAuthor: A\n\n    Mend\n\n{diff}"),
        format!("\u{feff}{}", mail(&diff).replace('\n', "\r\n")),
        mail(&diff).replace(" \n", "\n"),
        diff.trim_end().to_owned(),
        diff.replace(" a/", " ").replace(" b/", " "),
        git_diff("projects/upstream/lib/f"),
        format!("{diff}{}", git_diff("tests/left-out")),
        format!(
            "diff -ru old/lib/f new/lib/f\n--- old/lib/f\t2026-01-01\n+++ new/lib/f\t2026-01-02\n{HUNK}"
        ),
        format!("--- lib/f.orig\n+++ lib/f\n{HUNK}"),
    ] {
        let (component, files) = patched(&[("0001-mend.patch", &text)]).unwrap();
        assert_eq!((&*component, &*files["lib/f"]), ("first", AFTER), "{text}");
    }
}

#[test]
fn a_series_may_make_move_change_again_and_delete_files() {
    let make = "diff --git a/new b/new\nnew file mode 100644\n--- /dev/null\n+++ b/new\n@@ -0,0 +1,3 @@\n+one\n+two\n+\n";
    let shift =
        "diff --git a/lib/f b/lib/g\nsimilarity index 100%\nrename from lib/f\nrename to lib/g\n";
    let delete = "diff --git a/top b/top\ndeleted file mode 100644\n--- a/top\n+++ /dev/null\n@@ -1 +0,0 @@\n-first\n";
    let mails = [mail(&format!("{make}{shift}")), mail(&git_diff("new")), mail(delete)];
    let expected =
        [("lib/g", BEFORE), ("new", AFTER)].map(|(path, text)| (path.into(), text.into()));
    let [a, b, c] = mails.each_ref().map(String::as_str);
    for folder in [
        &[
            ("0000-cover-letter.patch", "x"),
            ("1.patch", a),
            ("2.diff", b),
            ("3.patch", c),
            ("README", ""),
        ][..],
        &[("series", "# order\nz -p1\n\ny\nx\n"), ("z", a), ("y", b), ("x", c), ("unused", "")],
        &[("all.mbox", &mails.concat())],
    ] {
        assert_eq!(patched(folder).unwrap().1, BTreeMap::from(expected.clone()));
    }
}

#[test]
fn no_part_of_a_file_of_several_diffs_is_dropped() {
    let plain = "--- top.orig\n+++ top\n@@ -1 +1 @@\n-first\n+1st\n";
    let git = git_diff("lib/f");
    let chmod = "diff --git a/lib/f b/lib/f\nold mode 100644\nnew mode 100755\n";
    for text in [
        format!("{plain}{git}"),
        format!("{git}{plain}"),
        format!("{}{plain}", mail(&git)),
        format!("{chmod}{plain}{git}"),
    ] {
        let (_, files) = patched(&[("both.diff", &text)]).unwrap();
        assert_eq!([&files["top"], &files["lib/f"]], ["1st\n", AFTER], "{text}");
    }
    let context = "*** a/top\n--- b/top\n***************\n*** 1 ****\n! first\n--- 1 ----\n! 1st\n";
    for other in [context, "Binary files a/top and b/top differ\n"] {
        for text in [format!("{other}{git}"), format!("{plain}{other}")] {
            assert!(patched(&[("both.diff", &text)]).unwrap_err().contains("unified diff"));
        }
    }
}

#[test]
fn a_file_that_both_components_have_goes_by_its_contents() {
    let diff = "--- a/top\n+++ b/top\n@@ -1 +1 @@\n-second\n+2nd\n";
    assert_eq!(patched(&[("a.diff", diff)]).unwrap().0, "second");
}

#[test]
fn what_would_be_guessed_or_lost_is_refused_by_name() {
    let diff = git_diff("lib/f");
    let make = |path| format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n");
    let binary = "diff --git a/top b/top\nindex 1..2 100644\nBinary files a/top and b/top differ\n";
    for (name, text, expected) in [
        ("p.patch", make("new"), "first/src or second/src; say which"),
        ("p.patch", git_diff("absent"), "no source of first, second"),
        ("p.txt", diff.clone(), "would not be applied"),
        ("p.patch", String::new(), "holds no unified diff"),
        ("p.patch", binary.into(), "no text file"),
        ("p.patch", diff.replace(" one", " uno"), "does not apply exactly to src/lib/f"),
        ("p.patch", format!("{diff}+stray\n@@ -9 +9 @@\n-a\n+b\n"), "only 1 can be read"),
        ("p.patch", diff.replace(HUNK, "@@ -1,0 +2 @@\n+x\n"), "no context"),
        ("p.patch", format!("--- a/lib/f\n+++ b/lib/f\n{HUNK}{}", make("../../x")), "not among"),
        ("p.patch", format!("--- a/lib/f\n+++ b/lib/f\n{HUNK}{}", make("top")), "there already"),
        ("p.patch", format!("Marker: absent\n\n{diff}"), "left no marker"),
    ] {
        let message = patched(&[(name, &text)]).unwrap_err();
        let names_it = message.contains(name) || message.starts_with("patch p ");
        assert!(names_it && message.contains(expected), "{message}");
    }
}

/// What `patch` does on a checkout whose files `f` and `g` hold these texts.
fn on_checkout(patch: impl FnOnce(&Bench, &mut Recipe), f: &str, g: &str) -> Option<Outcome> {
    let bench = Bench::new();
    for (name, text) in [("CMakeLists.txt", ""), ("f", f), ("g", g)] {
        tree::write(&bench.path("copy/src").join(name), text).unwrap();
    }
    let [mut recipe, _] = recipes(&bench);
    recipe.use_checkout(None, &bench.path("copy/src")).unwrap();
    patch(&bench, &mut recipe);
    recipe.patches[0].apply(&bench.path("copy"), &recipe.sources).ok()
}

#[test]
fn a_checkout_may_hold_all_of_our_patch_or_none_of_it() {
    let text = format!(
        "Reason: r\nTargets: all\nChecked: c\nMarker: 2\n\n--- a/src/f\n+++ b/src/f\n{HUNK}\
         --- a/src/g\n+++ b/src/g\n@@ -1,2 +1 @@\n keep\n-drop\n"
    );
    let ours =
        |_: &Bench, recipe: &mut Recipe| recipe.patches.push(Patch::parse("p", &text).unwrap());
    for (f, g, expected) in [
        (BEFORE, "keep\ndrop\n", Some(Outcome::Applied)),
        (AFTER, "keep\n", Some(Outcome::Present)),
        ("edited\n2\n\n", "keep\n", Some(Outcome::Present)),
        (AFTER, "keep\ndrop\n", None),
        (BEFORE, "keep\n", None),
        ("edited\ntwo\n\n", "keep\ndrop\n", None),
    ] {
        assert_eq!(on_checkout(ours, f, g), expected, "{f:?} {g:?}");
    }
}

#[test]
fn a_checkout_may_hold_the_users_own_patch() {
    let theirs = |bench: &Bench, recipe: &mut Recipe| {
        tree::write(&bench.path("p.diff"), git_diff("f")).unwrap();
        bench.builder().add_patches(&bench.path("p.diff"), &mut [recipe], None).unwrap();
    };
    assert_eq!(on_checkout(theirs, &BEFORE.replace('\n', "\r\n"), ""), Some(Outcome::Applied));
    assert_eq!(on_checkout(theirs, AFTER, ""), Some(Outcome::Present));
    assert_eq!(on_checkout(theirs, &[BEFORE, AFTER].concat(), ""), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_mail_is_refused_or_touches_only_its_source(at in 100..240usize, cut in 0..6usize, insert in "[-+@ ,0-9a./\n\\\\]{0,4}") {
        let mut text = mail(&git_diff("lib/f"));
        text.replace_range(at.min(text.len())..(at + cut).min(text.len()), &insert);
        let bench = Bench::new();
        tree::write(&bench.path("p.patch"), text).unwrap();
        tree::write(&bench.path("root/src/lib/f"), BEFORE).unwrap();
        let [mut recipe, _] = recipes(&bench);
        if bench.builder().add_patches(&bench.path("p.patch"), &mut [&mut recipe], None).is_ok() {
            let failed = recipe.patches[0].apply(&bench.path("root"), &recipe.sources).is_err();
            prop_assert!(tree::files(&bench.path("root")).unwrap().iter().all(|path| path.starts_with("src")));
            prop_assert!(!failed || fs::read_to_string(bench.path("root/src/lib/f")).unwrap() == BEFORE);
        }
    }
}
