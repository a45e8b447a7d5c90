//! Naming targets: the table, IDs, families and `native`.

use std::collections::HashSet;
use std::fs;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use rock_core::{Feature, Target, TargetError, TargetId, TargetSet, kfd};
use tempfile::TempDir;

use rock_harness::binaries::id;

fn resolve(spec: &str) -> String {
    TargetSet::resolve(spec).unwrap().to_string()
}

#[track_caller]
fn assert_refused(spec: &str, words: &[&str]) {
    let message = TargetSet::resolve(spec).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{spec}: {message}");
}

/// A file tree whose topology has one node for each `gfx_target_version`; 0 is a CPU.
fn machine(versions: &[u32]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (node, &version) in versions.iter().enumerate() {
        let folder = root.path().join(format!("sys/class/kfd/kfd/topology/nodes/{node}"));
        fs::create_dir_all(&folder).unwrap();
        let simds = if version == 0 { 0 } else { 4 };
        let text = format!("cpu_cores_count 0\nsimd_count {simds}\ngfx_target_version {version}\n");
        fs::write(folder.join("properties"), text).unwrap();
    }
    root
}

#[test]
fn the_table_is_sorted_by_version_and_its_keys_are_unique() {
    let all = Target::all();
    assert!(all.windows(2).all(|pair| pair[0] < pair[1] && pair[0].version() < pair[1].version()));
    assert_eq!(all.iter().map(Target::elf_machine).collect::<HashSet<_>>().len(), 31);
    assert_eq!(id("gfx90a").target().version(), Some((9, 0, 10)));
    assert_eq!(id("gfx1036").target().version(), Some((10, 3, 6)));
    assert_eq!(id("gfx11-generic").target().version(), None);
}

#[test]
fn separators_case_and_repeats_do_not_matter() {
    for spec in [
        "gfx1100,gfx1101",
        "gfx1100;gfx1101",
        "gfx1100 gfx1101",
        "gfx1101,\n GFX1100, ",
        "gfx1100,gfx1101,gfx1100",
        "\"gfx1100;gfx1101\"",
    ] {
        assert_eq!(resolve(spec), "gfx1100,gfx1101");
        assert_eq!(TargetSet::resolve(spec).unwrap().slug(), "gfx1100_gfx1101");
    }
    assert_eq!(resolve(" GFX1100, "), "gfx1100");
    assert_eq!(resolve("gfx1010 gfx90a gfx906"), "gfx906,gfx90a,gfx1010");
    assert_refused(" ,; ", &["no GPU target"]);
}

#[test]
fn families_expand_to_their_members() {
    assert_eq!(resolve("gfx110X-all"), "gfx1100,gfx1101,gfx1102,gfx1103");
    assert_eq!(resolve("gfx110x"), resolve("gfx110X-all"));
    assert_eq!(resolve("gfx110X-dgpu"), "gfx1100,gfx1101,gfx1102");
    assert_eq!(resolve("gfx103X-igpu"), "gfx1033,gfx1035,gfx1036");
    assert_eq!(resolve("gfx94X-dcgpu gfx950-dcgpu"), "gfx942,gfx950");
    assert_eq!(resolve("dcgpu-all"), "gfx908,gfx90a,gfx942,gfx950,gfx1250");
    assert_eq!(resolve("dgpu-all igpu-all dcgpu-all"), resolve("all"));
    assert_eq!(resolve("gfx940;gfx941;gfx94X"), "gfx940,gfx941,gfx942");
}

#[test]
fn a_set_knows_which_members_came_only_through_a_family() {
    let set = TargetSet::resolve("gfx115X-all,gfx1151").unwrap();
    assert!(set.is_named(&id("gfx1151")) && !set.is_named(&id("gfx1153")));
    let buildable = set.filter(|member| *member != id("gfx1153")).unwrap();
    assert_eq!(buildable.to_string(), "gfx1150,gfx1151,gfx1152");
    assert_eq!(buildable.slug(), set.slug());
    assert_eq!(set.filter(|_| false), None);
}

#[test]
fn an_unknown_name_is_answered_with_the_nearest() {
    assert_refused("gfx103", &["`gfx103`", "`gfx103X-all`", "`gfx1030`", "`gfx1036`"]);
    assert_refused("gfx1037", &["`gfx1036`"]);
    assert_refused("gxf1100", &["`gfx1100`"]);
    assert_refused("1100", &["`gfx1100`"]);
    assert_refused("10.3.0", &["`gfx1030`"]);
    assert_refused("gfx120X-igpu", &["`gfx120X-all`"]);
    assert_refused("AMD Radeon RX 7900 XTX", &["`gfx1100`"]);
    assert_refused("gfx1100,mi300x", &["`gfx942`"]);
    assert_refused("gfx11-generic", &["gfx1100,", "gfx1153"]);
    assert_refused("sm_90", &["`sm_90`; `rock targets"]);
    assert_refused(&"x".repeat(65), &["at most 64"]);
}

#[test]
fn a_misspelt_feature_is_answered_with_the_right_spelling() {
    assert_refused("gfx900::xnack+", &["write `gfx900:xnack+`"]);
    assert_refused("gfx900+xnack", &["write `gfx900:xnack+`"]);
    assert_refused("gfx90a-xnack-", &["write `gfx90a:xnack-`"]);
    assert_refused("gfx906+xnack+sram-ecc", &["write `gfx906:sramecc+:xnack+`"]);
    assert_refused("gfx900:xnack", &["write `gfx900:xnack+` or `gfx900:xnack-`"]);
    assert_refused("gfx900:xnack+:xnack-", &["write `gfx900:xnack+` or `gfx900:xnack-`"]);
    assert_refused("gfx900:xnak+", &["`gfx900:xnack+`"]);
    assert_refused("gfx1036:xnack+", &["gfx1036 has no xnack", "write `gfx1036`"]);
    assert_refused("gfx900:sramecc+:xnack-", &["no sramecc", "write `gfx900:xnack-`"]);
}

#[test]
fn a_feature_is_set_in_all_ids_of_a_target_or_in_none() {
    assert_eq!(resolve("gfx90a:xnack+ gfx90a:xnack-"), "gfx90a:xnack-,gfx90a:xnack+");
    assert_eq!(resolve("gfx90X-dcgpu gfx90a:xnack+"), "gfx908,gfx90a:xnack+");
    assert_refused("gfx90a gfx90a:xnack+", &["cannot share a binary"]);
}

#[test]
fn a_device_runs_code_whose_features_it_has() {
    let device = id("gfx906:sramecc+:xnack-");
    for code in ["gfx906", "gfx906:xnack-", "gfx906:xnack-:sramecc+", "gfx9-generic:xnack-"] {
        assert!(device.runs(&id(code)), "{code}");
    }
    for code in ["gfx906:xnack+", "gfx906:sramecc-", "gfx900", "gfx9-4-generic"] {
        assert!(!device.runs(&id(code)), "{code}");
    }
    assert!(!id("gfx906").runs(&id("gfx906:xnack-")));
    assert!(!id("gfx1036").runs(&id("gfx1030")));
    assert!(!id("gfx1250").runs(&id("gfx12-generic")));
}

#[test]
fn native_is_every_gpu_in_the_topology() {
    let root = machine(&[0, 100306, 90010, 100306, 80003]);
    let set = TargetSet::resolve_in("Native", root.path()).unwrap();
    assert_eq!(set.to_string(), "gfx803,gfx90a,gfx1036");
    assert!(set.iter().all(|member| set.is_named(member)));
}

#[test]
fn gpus_come_in_the_order_of_their_node_numbers() {
    let gpus = kfd::gpus(machine(&[90402; 12]).path()).unwrap();
    assert!(gpus.iter().map(|gpu| gpu.node).eq(0..12));
}

#[test]
fn native_without_a_known_gpu_says_why_and_asks_for_gfx() {
    for (versions, reason) in
        [(&[][..], "driver is not loaded"), (&[0], "only CPUs"), (&[0, 90002], "gfx902")]
    {
        let error = TargetSet::resolve_in("native", machine(versions).path()).unwrap_err();
        let message = error.to_string();
        assert!(message.contains(reason) && message.contains("--gfx"), "{message}");
    }
}

fn any_id(chip: &'static Target, settings: [Option<bool>; 2]) -> TargetId {
    let settings = [Feature::Sramecc, Feature::Xnack].into_iter().zip(settings);
    settings.fold(chip.into(), |id: TargetId, (feature, on)| {
        on.and_then(|on| id.with_feature(feature, on)).unwrap_or(id)
    })
}

fn chips() -> Vec<&'static Target> {
    Target::all().iter().collect()
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn an_id_survives_printing_and_runs_its_own_code(chip in select(chips()), settings: [Option<bool>; 2]) {
        let original = any_id(chip, settings);
        prop_assert_eq!(id(&original.to_string().to_uppercase()), original);
        prop_assert!(original.runs(&original) && original.runs(&chip.into()));
    }

    #[test]
    fn a_set_survives_printing_and_its_slug_is_a_safe_file_name(
        chips in subsequence(chips(), 1..=31).prop_shuffle(),
        settings: [Option<bool>; 2],
    ) {
        let names: Vec<_> = chips.iter().map(|chip| any_id(chip, settings).to_string()).collect();
        let set = TargetSet::resolve(&names.join(" ")).unwrap();
        let again = TargetSet::resolve(&set.to_string()).unwrap();
        prop_assert_eq!(set.iter().len(), chips.len());
        prop_assert_eq!((&set, set.slug()), (&again, again.slug()));
        prop_assert!(set.slug().len() <= 100);
        prop_assert!(set.slug().chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)));
    }

    #[test]
    fn every_offered_spelling_is_accepted(
        spec in "(gfx|gfx90a|gfx900|gfx103|gfx1036|é)(:|::|\\+|-|X|xnack|sramecc|all|[0-9]|\\PC){0,5}",
    ) {
        let offers = match TargetSet::resolve(&spec) {
            Ok(set) => vec![set.to_string()],
            Err(TargetError::Unknown { suggestions, .. }) => suggestions,
            Err(TargetError::Malformed { spellings, .. }) => spellings,
            Err(TargetError::Unsupported { spelling, .. }) => vec![spelling.to_string()],
            Err(other) => return Err(TestCaseError::fail(other.to_string())),
        };
        for offer in offers {
            prop_assert!(TargetSet::resolve(&offer).is_ok(), "{offer}");
        }
    }
}
