//! Which chips run each other's code, and which code a device prefers.

use rock_core::code_object::{self, CodeObject};
use rock_core::{Fit, Target};

use rock_harness::binaries::{code_object, id};

fn siblings(chip: &str) -> String {
    let names: Vec<_> = id(chip).target().siblings().into_iter().map(Target::name).collect();
    names.join(" ")
}

#[test]
fn a_chip_runs_the_code_of_siblings_that_assume_no_more_than_it_has() {
    for (chip, expected) in [
        ("gfx803", ""),
        ("gfx906", ""),
        ("gfx90a", ""),
        ("gfx90c", "gfx900"),
        ("gfx940", "gfx941"),
        ("gfx942", "gfx940 gfx941"),
        ("gfx950", ""),
        ("gfx1010", ""),
        ("gfx1012", "gfx1011 gfx1010"),
        ("gfx1036", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035"),
        ("gfx1100", "gfx1102"),
        ("gfx1101", "gfx1100 gfx1102 gfx1103"),
        ("gfx1102", ""),
        ("gfx1103", "gfx1102"),
        ("gfx1150", "gfx1152"),
        ("gfx1151", "gfx1150 gfx1152"),
        ("gfx1153", "gfx1150 gfx1152"),
        ("gfx1200", "gfx1201"),
        ("gfx11-generic", ""),
    ] {
        assert_eq!(siblings(chip), expected, "{chip}");
    }
}

#[test]
fn invalid_code_is_refused_with_its_reason() {
    for (chip, code, reason) in [
        ("gfx1103", "gfx1100", "registers"),
        ("gfx1100", "gfx1101", "user-sgpr-init16-bug"),
        ("gfx1010", "gfx1012", "dot1-insts"),
        ("gfx906", "gfx900", "mad-mix-insts"),
        ("gfx1010", "gfx1030", "gfx1030 is RDNA 2 and gfx1010 is RDNA 1"),
    ] {
        let message = id(chip).target().fit(id(code).target()).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_siblings_features_must_match_too() {
    assert_eq!(id("gfx90c:xnack-").fit(&id("gfx900:xnack-")), Some(Fit::Sibling));
    assert_eq!(id("gfx90c:xnack-").fit(&id("gfx900:xnack+")), None);
}

#[test]
fn own_code_beats_generic_code_which_beats_a_siblings() {
    let ranked =
        ["gfx1012:xnack-", "gfx1012", "gfx10-1-generic", "gfx1011:xnack-", "gfx1011", "gfx1010"];
    for best in 0..ranked.len() {
        let mut names = [&ranked[best..], &["gfx1030", "gfx1012:xnack+"]].concat();
        for _ in 0..2 {
            let chosen = id("gfx1012:xnack-").choose(&names, |name| Some(id(name)));
            assert_eq!(chosen, Some(&ranked[best]));
            names.reverse();
        }
    }
}

#[test]
fn only_a_valid_siblings_code_is_marked_as_the_devices_own() {
    for (device, code, expected) in [
        ("gfx1036", "gfx1030", "gfx1036"),
        ("gfx90c:xnack-", "gfx900:xnack-", "gfx90c:xnack-"),
        ("gfx1036", "gfx10-3-generic", "gfx10-3-generic"),
        ("gfx1103", "gfx1100", "gfx1100"),
    ] {
        let mut bytes = code_object(code, 1);
        code_object::adopt(&mut bytes, &id(device));
        assert_eq!(CodeObject::parse(&bytes).unwrap().target_id().unwrap(), id(expected));
    }
}

#[test]
fn the_runtimes_patch_has_the_same_table() {
    let patch = include_str!("../../../rock-hip/sys/patches/clr-sibling-code.patch");
    let rows: Vec<_> = patch.lines().filter_map(|line| line.strip_prefix("+    {\"gfx")).collect();
    let chips = Target::all().iter().filter(|chip| !chip.siblings().is_empty());
    let row = |chip: &Target| format!("{}\", \"{}\"}},", &chip.name()[3..], siblings(chip.name()));
    assert_eq!(rows, chips.map(row).collect::<Vec<_>>());
}
