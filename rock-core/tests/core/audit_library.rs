//! Auditing the device code of one file.

use std::fs;

use rock_core::audit::Verdict::{Failed, NotChecked, Passed, Warning};
use rock_core::audit::{self, AuditError, Check, Report};
use rock_core::{TargetSet, fatbin};
use serde_json::json;
use tempfile::TempDir;

use rock_harness::binaries::*;

const NOBITS: &str =
    r#"__asm__(".pushsection .hip_fatbin,\"aw\",%nobits\n.zero 4096\n.popsection");"#;

fn targets(spec: &str) -> TargetSet {
    spec.parse().unwrap()
}

fn audit_source(source: &str, spec: &str) -> Report {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("libblas.so.4");
    compile(&path, source, &[]);
    audit::check(&path, Some(&targets(spec))).unwrap()
}

fn audit_bundles(bundles: &[Vec<u8>], spec: &str) -> Report {
    audit_source(&embed(".hip_fatbin", &section(bundles)), spec)
}

/// A bundle for gfx1036 whose label is rewritten to another of the same length.
fn relabelled(label: &str, data: &[u8]) -> Vec<u8> {
    let old = b"hipv4-amdgcn-amd-amdhsa--gfx1036";
    let mut bundle = fatbin::write(&[(id("gfx1036"), data)]);
    let at = bundle.windows(old.len()).position(|window| window == old).unwrap();
    bundle[at..][..old.len()].copy_from_slice(label.as_bytes());
    bundle
}

#[test]
fn kernels_are_counted_for_each_target_over_all_bundles() {
    let both = ["gfx803", "gfx1036"];
    let bundles =
        [bundle(&both, 2), compress(&bundle(&both, 3), 2, ZSTD), bundle(&both, 0), bundle(&[], 0)];
    let report = audit_bundles(&bundles, "gfx803,gfx1036");
    assert_worst(&report, Passed, &["5 kernels for gfx803"]);
    assert_worst(&report, Passed, &["5 kernels for gfx1036"]);
}

#[test]
fn missing_or_empty_device_code_fails_and_names_library_and_target() {
    let hip_fatbin = |bytes: &[u8]| embed(".hip_fatbin", bytes);
    for (source, reason) in [
        ("int host;".to_owned(), "missing"),
        (hip_fatbin(&[0; 64]), "empty"),
        (hip_fatbin(&bundle(&[], 0)), "empty"),
        (hip_fatbin(&bundle(&["gfx1036"], 0)), "empty"),
        (hip_fatbin(&fatbin::write(&[(id("gfx1036"), b"")])), "empty"),
        (NOBITS.to_owned(), "NOBITS"),
    ] {
        assert_worst(
            &audit_source(&source, "gfx1036"),
            Failed,
            &["libblas.so.4", "gfx1036", reason],
        );
    }
}

#[test]
fn kernels_for_one_target_do_not_excuse_another_without() {
    let entries = [("gfx803", 0), ("gfx1036", 2)].map(|(t, count)| (id(t), code_object(t, count)));
    let report = audit_bundles(&[fatbin::write(&entries)], "gfx803,gfx1036");
    assert_worst(&report, Failed, &["gfx803", "empty"]);
    assert_eq!(report.failures().count(), 1);
}

#[test]
fn code_for_another_target_fails_even_in_one_bundle_of_many() {
    let (right, wrong) = (bundle(&["gfx1036"], 1), bundle(&["gfx1100"], 1));
    let report = audit_bundles(std::slice::from_ref(&wrong), "gfx1036");
    assert_worst(&report, Failed, &["no device code for gfx1036; it holds gfx1100"]);
    let report = audit_bundles(&[right.clone(), wrong, right], "gfx1036");
    assert_worst(&report, Failed, &["gfx1036 in 1 of its 3 bundles"]);
}

#[test]
fn a_valid_siblings_code_is_a_warning_and_any_others_a_failure() {
    let report = audit_bundles(&[bundle(&["gfx1030"], 1), bundle(&["gfx1036"], 1)], "gfx1036");
    assert_worst(&report, Warning, &["a dist's runtime would run that of gfx1030"]);
    let report = audit_bundles(&[bundle(&["gfx1100"], 1)], "gfx1103");
    assert_worst(&report, Failed, &["no device code for gfx1103"]);
}

#[test]
fn miopen_may_have_bundles_for_other_chips_only() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("libMIOpen.so.1");
    let bundles = [bundle(&["gfx942"], 1), bundle(&["gfx942", "gfx1100"], 1)];
    compile(&path, &embed(".hip_fatbin", &section(&bundles)), &[]);
    let report = audit::check(&path, Some(&targets("gfx1100,gfx1036"))).unwrap();
    assert_worst(&report, Warning, &["in 1 of its 2 bundles", "optional"]);
}

#[test]
fn a_label_is_not_believed_over_the_code_objects_header() {
    for (label, real) in [("gfx1036", "gfx1030"), ("gfx90a", "gfx90a:xnack+")] {
        let report = audit_bundles(&[fatbin::write(&[(id(label), code_object(real, 1))])], label);
        assert_worst(&report, Failed, &[&format!("really compiled for {real}")]);
    }
}

#[test]
fn damage_anywhere_fails() {
    let plain = bundle(&["gfx1036"], 2);
    let mut bad_hash = compress(&plain, 2, ZSTD);
    bad_hash[20] ^= 1;
    for (damaged, reason) in [
        (plain[..plain.len() - 1].to_vec(), "bytes, but has"),
        (bad_hash, "hash"),
        (b"garbage".to_vec(), "magic"),
        (fatbin::write(&[(id("gfx1036"), b"garbage")]), "no sound code object"),
        (fatbin::write(&[(id("gfx1036"), raw_code_object(5, 0x45, &[json!(1)]))]), "metadata"),
    ] {
        let report = audit_bundles(&[plain.clone(), damaged], "gfx1036");
        assert_worst(&report, Failed, &["gfx1036", "bundle 2 of 2", "damaged", reason]);
    }
}

#[test]
fn generic_code_is_followed_to_the_chips_that_run_it() {
    let bundles = [bundle(&["gfx11-generic"], 2)];
    let report = audit_bundles(&bundles, "gfx1103");
    assert_worst(&report, Passed, &["2 kernels for gfx1103, as gfx11-generic"]);
    assert_worst(&audit_bundles(&bundles, "gfx1036"), Failed, &["it holds gfx11-generic"]);
}

#[test]
fn code_for_one_mode_of_a_target_passes_with_a_warning() {
    let (off, both) = (["gfx90a:xnack-"], ["gfx90a:xnack-", "gfx90a:xnack+"]);
    assert_worst(
        &audit_bundles(&[bundle(&both, 1)], "gfx90a"),
        Passed,
        &["1 kernel for gfx90a, as gfx90a:xnack+, gfx90a:xnack-"],
    );
    assert_worst(&audit_bundles(&[bundle(&off, 1)], "gfx90a"), Warning, &["none for", "xnack+"]);
    assert_worst(&audit_bundles(&[bundle(&off, 1)], "gfx90a:xnack+"), Failed, &["xnack+"]);
}

#[test]
fn code_that_rock_cannot_read_is_not_checked_and_excuses_nothing_else() {
    for unknown in [
        relabelled("hip-spirv64-amd-hsa--amdgcnspirv", b"\x03\x02\x23\x07"),
        fatbin::write(&[(id("gfx1036"), b"BC\xc0\xde")]),
        compress(&bundle(&["gfx1036"], 1), 4, ZSTD),
    ] {
        let report = audit_bundles(std::slice::from_ref(&unknown), "gfx1036");
        assert_worst(&report, NotChecked, &["gfx1036"]);
        assert!(!report.to_string().contains("empty"));
        let report = audit_bundles(&[bundle(&["gfx803"], 1), unknown], "gfx1036");
        assert_worst(&report, Failed, &["1 of its 2 bundles"]);
    }
}

#[test]
fn code_for_a_chip_that_the_table_lacks_serves_no_other() {
    let code = raw_code_object(5, 0x42, &[json!([kernel("k")])]);
    let report = audit_bundles(&[relabelled("hipv4-amdgcn-amd-amdhsa--gfx1013", &code)], "gfx1010");
    assert_worst(&report, Failed, &["it holds gfx1013"]);
}

#[test]
fn code_in_kpack_files_is_not_checked_and_never_called_empty() {
    let reference = json!({ "kpack_search_paths": ["../.kpack/blas_@GFXARCH@.kpack"] });
    let reference = embed(".rocm_kpack_ref", &rmp_serde::to_vec(&reference).unwrap());
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join(".kpack")).unwrap();
    fs::write(folder.path().join(".kpack/blas_gfx1036.kpack"), "KPAK").unwrap();
    for (reference, words) in [
        (&*reference, "blas_gfx803.kpack (not there), ../.kpack/blas_gfx1036.kpack\n"),
        ("", "such as blas_gfx1036.kpack\n"),
    ] {
        let path = folder.path().join("lib/librocblas.so.5");
        compile(&path, &format!("{NOBITS}{reference}"), &[]);
        let report = audit::check(&path, Some(&targets("gfx803,gfx1036"))).unwrap();
        assert_worst(&report, NotChecked, &["kpack"]);
        assert!(
            report.to_string().contains(words) && !report.to_string().contains("empty"),
            "{report}"
        );
    }
}

#[test]
fn rocks_own_section_is_audited_as_clangs_is() {
    let source = embed(".rock_fatbin", &bundle(&["gfx1036"], 4));
    assert_worst(&audit_source(&source, "gfx1036"), Passed, &["4 kernels"]);
    assert_worst(&audit_source(&source, "gfx803"), Failed, &["gfx803"]);
}

#[test]
fn the_runtime_needs_no_device_code_unless_a_build_demands_it() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("libamdhip64.so.6.4");
    compile(&path, "int host;", &[]);
    assert_worst(&audit::check(&path, Some(&targets("gfx1036"))).unwrap(), Passed, &["needs none"]);
    let message = audit::library(&path, &targets("gfx1036")).unwrap_err().to_string();
    assert!(message.contains("libamdhip64.so.6.4: no device code for gfx1036"), "{message}");
}

#[test]
fn a_wrapper_library_may_have_bundles_without_kernels() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("libhipblas.so.2");
    for (kernels, verdict) in [(0, Passed), (1, Failed)] {
        compile(&path, &embed(".hip_fatbin", &bundle(&["gfx906"], kernels)), &[]);
        assert_worst(&audit::check(&path, Some(&targets("gfx1036"))).unwrap(), verdict, &[]);
    }
}

#[test]
fn a_file_is_judged_by_what_it_holds_and_else_by_its_name() {
    let folder = TempDir::new().unwrap();
    let check = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        audit::check(&folder.path().join(name), None)
    };
    assert_worst(
        &check("a", &code_object("gfx803", 2)).unwrap(),
        Passed,
        &["2 kernels for gfx803"],
    );
    assert_worst(&check("b", &bundle(&["gfx942"], 1)).unwrap(), Passed, &["gfx942"]);
    assert_worst(&check("c", &code_object("gfx803", 2)[..99]).unwrap(), Failed, &["damaged"]);
    assert_worst(&check("libcut.so.1", b"").unwrap(), Failed, &["not an ELF file"]);
    assert!(matches!(check("notes.txt", b"text"), Err(AuditError::NoLibrary(_))));
}

#[test]
fn a_bundle_that_was_zeroed_among_sound_ones_fails() {
    for wiped in 0..3 {
        let mut bundles = vec![bundle(&["gfx1036"], 1); 3];
        bundles[wiped].fill(0);
        assert_worst(&audit_bundles(&bundles, "gfx1036"), Failed, &["libblas.so.4", "zero bytes"]);
    }
}

#[test]
fn a_shim_without_markers_passes_only_if_it_is_the_first_release() {
    let audit_exporting = |names: &[&str]| {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("librock_shim.so");
        let functions: String =
            names.iter().map(|name| format!("void {name}(void) {{}}")).collect();
        let code = embed(".rock_fatbin", &bundle(&["gfx1036"], 1));
        compile(&path, &(functions + &code), &["-nostdlib"]);
        audit::check(&path, None).unwrap()
    };
    let first = ["rocblas_sgemm", "rocblas_sgemm_strided_batched"];
    assert_worst(&audit_exporting(&first), Warning, &["SGEMM alone"]);
    assert_only(&audit_exporting(&first[..1]), Check::Shim, Failed, &["no marker", "52 others"]);
}

#[test]
fn a_sample_looks_at_no_kpack_file() {
    let folder = tempfile::tempdir().unwrap();
    let reference = json!({ "kpack_search_paths": ["/elsewhere.kpack"] });
    fs::write(folder.path().join("near.kpack"), "").unwrap();
    for source in [&*embed(".rocm_kpack_ref", &rmp_serde::to_vec(&reference).unwrap()), NOBITS] {
        let library = folder.path().join("librocblas.so");
        compile(&library, source, &[]);
        let report = audit::sample(&library, &"gfx1100".parse().unwrap()).unwrap();
        let [finding] = report.findings() else { panic!("{report}") };
        let expected = (NotChecked, "its device code lies in kpack files");
        assert_eq!((finding.verdict, &*finding.message), expected);
    }
}
