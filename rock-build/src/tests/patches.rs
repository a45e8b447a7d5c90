//! Patches apply exactly and leave their marker, or they fail by name and change nothing.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::fixture::{Bench, targets};
use crate::patch::Patch;
use crate::tree;

const HEADER: &str =
    "Reason: a test,\n  in two lines\nTargets: all\nChecked: here\nMarker: rock: mended\n\n";
const DIFF: &str = "--- a/src/f\n+++ b/src/f\n@@ -1,3 +1,3 @@\n one\n-two\n+rock: mended\n three\n";

/// The file after the patch, or the error's message.
fn apply(patch: &str, before: &str) -> Result<String, String> {
    let bench = Bench::new();
    tree::write(&bench.path("src/f"), before).unwrap();
    let outcome = Patch::parse("mend", patch).and_then(|patch| patch.apply(&bench.path(""), &[]));
    let after = fs::read_to_string(bench.path("src/f")).unwrap();
    outcome.map(|_| after.clone()).map_err(|error| {
        assert_eq!(after, before);
        assert!(error.to_string().starts_with("patch mend "), "{error}");
        error.to_string()
    })
}

#[test]
fn a_patch_applies_where_its_context_is_found() {
    let patch = format!("{HEADER}{DIFF}");
    assert_eq!(apply(&patch, "one\ntwo\nthree\n").unwrap(), "one\nrock: mended\nthree\n");
    assert_eq!(
        apply(patch.trim_end(), "new\none\ntwo\nthree\n").unwrap(),
        "new\none\nrock: mended\nthree\n"
    );
}

#[test]
fn a_patch_that_would_need_fuzz_fails() {
    for before in ["uno\ntwo\nthree\n", "one\ntwo\n three\n"] {
        assert!(
            apply(&format!("{HEADER}{DIFF}"), before)
                .unwrap_err()
                .contains("does not apply exactly to src/f")
        );
    }
}

#[test]
fn a_patch_that_would_be_skipped_fails() {
    let patch = format!("{HEADER}{DIFF}");
    let cases = [
        (patch.clone(), "one\nrock: mended\nthree\n", "finds its marker"),
        (patch.replace("+rock: mended", "+other"), "one\ntwo\nthree\n", "left no marker"),
        (patch.replace("src/f", "src/absent"), "one\ntwo\nthree\n", "not among the sources"),
        (patch.replace("src/f", "../f"), "one\ntwo\nthree\n", "not among the sources"),
        (format!("{HEADER}--- a/src/f\n+++ b/src/f\n"), "one\ntwo\nthree\n", "left no marker"),
        (
            format!("{patch}{}", DIFF.replace("src/f", "src/absent")),
            "one\ntwo\nthree\n",
            "src/absent",
        ),
        (format!("{patch}{DIFF}"), "one\ntwo\nthree\n", "twice"),
    ];
    for (patch, before, expected) in cases {
        let message = apply(&patch, before).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_patch_must_give_its_reason_targets_check_and_marker() {
    for field in ["Reason", "Targets", "Checked", "Marker"] {
        let message = apply(&format!("{}{DIFF}", HEADER.replace(field, "Other")), "").unwrap_err();
        assert!(message.contains(&format!("no `{field}:` line")), "{message}");
    }
}

#[test]
fn a_patch_for_one_target_is_only_for_sets_that_hold_it() {
    let patch = Patch::parse("p", &format!("{}{DIFF}", HEADER.replace("all", "gfx803"))).unwrap();
    assert!(patch.is_for(&targets("gfx803,gfx1036")) && !patch.is_for(&targets("gfx1036")));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_patch_leaves_its_marker_or_changes_nothing(at in 0..DIFF.len(), cut in 0..6usize, insert in "[-+@ ,0-9a\n\\\\]{0,4}") {
        let mut diff = DIFF.to_owned();
        diff.replace_range(at..(at + cut).min(DIFF.len()), &insert);
        if let Ok(after) = apply(&format!("{HEADER}{diff}"), "one\ntwo\nthree\n") {
            prop_assert!(after.contains("rock: mended"));
        }
    }
}
