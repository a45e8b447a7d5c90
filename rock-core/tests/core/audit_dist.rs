//! Auditing folders: dists, and trees without a manifest.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use rock_core::audit::Verdict::{Failed, NotChecked, Passed, Warning};
use rock_core::audit::{self, AuditError, Check};
use rock_core::manifest::{self, Component, Manifest, Part};
use tempfile::TempDir;

use crate::dist::*;
use rock_harness::binaries::*;

#[test]
fn a_sound_dist_passes_for_its_manifests_targets_and_fails_for_others() {
    let dist = Dist::sound();
    assert_eq!(
        dist.audit().to_string(),
        "ok           .: 2 binaries agree with ROCm 6.4\n\
         ok           lib/libblas.so.4: 2 kernels for gfx1036\n\
         ok           share/rock/manifest.json: 3 files are as listed\n\
         audit passed: 2 binaries for gfx1036\n"
    );
    let report = audit::check(dist.root(), Some(&"gfx803".parse().unwrap())).unwrap();
    assert_only(&report, Check::DeviceCode, Failed, &[BLAS, "gfx803"]);
}

#[test]
fn the_folder_that_a_dist_was_unpacked_into_says_that_the_dists_manifest_is_not_checked() {
    let (dist, above) = (Dist::sound(), TempDir::new().unwrap());
    fs::rename(dist.root(), above.path().join("rock-gfx1036")).unwrap();
    let report = audit::check(above.path(), None).unwrap();
    assert_only(&report, Check::Manifest, NotChecked, &["rock-gfx1036: is a dist"]);
}

#[test]
fn one_library_of_a_dist_is_held_to_the_manifests_targets() {
    let dist = Dist::sound();
    dist.list(|manifest| manifest.targets = "gfx803".parse().unwrap());
    assert_worst(&audit::check(&dist.path(LINK), None).unwrap(), Failed, &["gfx803"]);
}

#[test]
fn needs_resolve_exactly_when_the_real_loader_resolves_them() {
    for (run_path, resolves) in [
        ("--enable-new-dtags,-rpath,$ORIGIN", true),
        ("--disable-new-dtags,-rpath,$ORIGIN/nowhere:${ORIGIN}/../lib", true),
        ("-rpath,$ORIGIN/nowhere/..", false),
        ("-rpath,$ORIGIN/..", false),
        ("-rpath,lib", false),
        ("-O1", false),
    ] {
        let dist = Dist::new(run_path);
        let listing = run(Command::new("ldd").arg(dist.path(BLAS)).env_remove("LD_LIBRARY_PATH"));
        assert_eq!(listing.contains(dist.root().to_str().unwrap()), resolves, "{listing}");
        match resolves {
            true => assert_worst(&dist.audit(), Passed, &[BLAS]),
            false => assert_only(
                &dist.audit(),
                Check::Closure,
                Failed,
                &[BLAS, "needs libamdhip64.so.6"],
            ),
        }
    }
}

#[test]
fn a_library_found_only_outside_the_dist_does_not_count() {
    let other = Dist::sound();
    let outside = other.path("lib").display().to_string();
    let sibling = format!("$ORIGIN/../../{}/lib", other.root().file_name().unwrap().display());
    for (run_path, verdict, words) in [
        (outside.clone(), Failed, "missing from its run path"),
        (sibling, Failed, "finds it outside"),
        (format!("{outside}:$ORIGIN"), Failed, "outside the dist first"),
        (format!("$ORIGIN:{outside}"), Warning, "leads outside"),
    ] {
        assert_only(
            &Dist::new(&format!("-rpath,{run_path}")).audit(),
            Check::Closure,
            verdict,
            &[BLAS, words],
        );
    }
}

#[test]
fn a_listed_file_that_is_missing_or_changed_fails() {
    let dist = Dist::sound();
    let mut bytes = fs::read(dist.path(HIP)).unwrap();
    bytes[15] ^= 1;
    fs::write(dist.path(HIP), bytes).unwrap();
    assert_only(&dist.audit(), Check::Manifest, Failed, &[HIP, "but the manifest lists"]);

    fs::remove_file(dist.path(BLAS)).unwrap();
    assert_worst(&dist.audit(), Failed, &[BLAS, "is missing", "part of blas"]);
    assert_worst(&dist.audit(), Failed, &["a link to libblas.so.4, which is missing"]);
}

#[test]
fn a_link_may_not_leave_the_dist() {
    let (dist, other) = (Dist::sound(), Dist::sound());
    fs::remove_file(dist.path(HIP)).unwrap();
    symlink(other.path(HIP), dist.path(HIP)).unwrap();
    dist.list(|_| {});
    assert_worst(&dist.audit(), Failed, &[HIP, "leads outside the dist"]);
}

#[test]
fn the_manifest_says_which_files_must_hold_device_code() {
    let dist = Dist::sound();
    compile(&dist.path(BLAS), "int host;", &[]);
    dist.list(|_| {});
    assert_only(&dist.audit(), Check::DeviceCode, Failed, &[BLAS, "no device code for gfx1036"]);
}

#[test]
fn a_component_of_another_line_fails() {
    let dist = Dist::sound();
    dist.list(|manifest| manifest.components.push(Component::new("solver", "7.1.0", "7.1")));
    assert_only(&dist.audit(), Check::Line, Failed, &["solver is of ROCm 7.1", "6.4"]);
}

#[test]
fn a_stray_library_is_pointed_out_and_audited() {
    let dist = Dist::sound();
    compile(&dist.path("lib/libstray.so"), "int host;", &[]);
    assert_worst(&dist.audit(), Warning, &["libstray.so", "not in the manifest"]);
    compile(&dist.path("lib/libstray.so"), &embed(".hip_fatbin", &bundle(&["gfx803"], 1)), &[]);
    assert_worst(&dist.audit(), Failed, &["libstray.so", "gfx1036"]);
}

#[test]
fn a_lost_or_damaged_manifest_fails_and_a_newer_one_is_an_error() {
    let dist = Dist::sound();
    fs::write(dist.path(manifest::PATH), r#"{"format": 2}"#).unwrap();
    assert!(matches!(audit::check(dist.root(), None), Err(AuditError::Manifest(_))));
    fs::write(dist.path(manifest::PATH), r#"{"format": 1, "#).unwrap();
    assert_worst(&dist.audit(), Failed, &["manifest.json: is damaged"]);
    fs::remove_file(dist.path(manifest::PATH)).unwrap();
    assert_worst(&dist.audit(), Failed, &["manifest.json: is missing"]);
}

#[test]
fn another_tree_may_lean_on_the_system_but_not_for_rocm_itself() {
    let tree = Dist::new("-O1").without_manifest();
    assert_worst(&tree.audit(), Passed, &[BLAS, "2 kernels for gfx1036"]);

    compile(&tree.path("libnuma.so.1"), "int host;", &[]);
    compile(&tree.path(HIP), "int host;", &[tree.path("libnuma.so.1").to_str().unwrap()]);
    fs::remove_file(tree.path("libnuma.so.1")).unwrap();
    assert_worst(&tree.audit(), NotChecked, &["the system must supply libnuma.so.1"]);

    fs::remove_file(tree.path(HIP)).unwrap();
    assert_only(&tree.audit(), Check::Closure, Failed, &[BLAS, "needs libamdhip64.so.6"]);
}

#[test]
fn without_a_manifest_names_and_imports_say_what_must_hold_device_code() {
    let tree = Dist::sound().without_manifest();
    let registers = "void __hipRegisterFatBinary(void); void f(void) { __hipRegisterFatBinary(); }";
    compile(&tree.path("lib/libstripped.so"), registers, &[]);
    compile(&tree.path("lib/librocblas.so.4.4"), "int host;", &[]);
    fs::write(tree.path("lib/librocsolver.so.0"), "").unwrap();
    let report = tree.audit();
    let failed: Vec<_> = report.failures().map(|finding| finding.path.to_str().unwrap()).collect();
    assert_eq!(failed, ["lib/librocblas.so.4.4", "lib/librocsolver.so.0", "lib/libstripped.so"]);
}

#[test]
fn debug_files_loose_code_objects_pipes_and_loops_fail_no_tree() {
    let tree = Dist::sound().without_manifest();
    let debug = tree.path("librocblas.so.4.debug");
    run(Command::new("objcopy").arg("--only-keep-debug").args([tree.path(BLAS), debug]));
    run(Command::new("mkfifo").arg(tree.path("lib/libpipe.so")));
    symlink("..", tree.path("lib/loop")).unwrap();
    fs::write(tree.path("lib/gfx803.co"), code_object("gfx803", 1)).unwrap();
    assert_worst(&tree.audit(), NotChecked, &["1 file of device code outside libraries"]);
}

#[test]
fn a_folder_without_libraries_is_an_error_and_no_pass() {
    let folder = TempDir::new().unwrap();
    assert!(matches!(audit::check(folder.path(), None), Err(AuditError::NoLibrary(_))));
}

#[test]
fn one_file_of_a_dist_is_held_to_the_manifest_too() {
    let dist = Dist::sound();
    assert!(audit::check(&dist.path(LINK), None).unwrap().passed());
    fs::write(dist.path(BLAS), [fs::read(dist.path(BLAS)).unwrap(), vec![1]].concat()).unwrap();
    assert_worst(&audit::check(&dist.path(LINK), None).unwrap(), Failed, &["the manifest lists"]);
}

#[test]
fn a_part_may_be_wholly_absent_but_not_partly() {
    for (part, name) in [(Part::Headers, "headers"), (Part::Compiler, "compiler")] {
        let dist = Dist::sound();
        let files = ["extra/a", "extra/b", "extra/c"].map(|file| dist.write(file, "text"));
        dist.list(|manifest| {
            let extra = manifest.files.iter_mut().filter(|file| file.path.starts_with("extra"));
            extra.for_each(|file| file.part = part);
        });
        assert_worst(&dist.audit(), Passed, &["6 files are as listed"]);

        fs::write(&files[0], "edit").unwrap();
        assert_only(&dist.audit(), Check::Manifest, Failed, &["extra/a", "the manifest lists"]);
        files[..2].iter().for_each(|file| fs::remove_file(file).unwrap());
        assert_only(&dist.audit(), Check::Manifest, Failed, &["extra/a", name, "2 of its 3"]);
        fs::remove_file(&files[2]).unwrap();
        assert_worst(&dist.audit(), NotChecked, &[name, "part is not unpacked"]);
        assert!(dist.audit().to_string().contains("3 files are as listed"));
    }
}

#[test]
fn the_run_time_part_may_not_be_absent() {
    let dist = Dist::sound();
    fs::remove_dir_all(dist.path("lib")).unwrap();
    assert_only(&dist.audit(), Check::Manifest, Failed, &[HIP, "is missing"]);
}

#[test]
fn a_prebuilt_library_needs_no_run_path_but_its_needs_must_lie_beside_it() {
    let dist = Dist::new("-O1");
    let prebuilt = |manifest: &mut Manifest| manifest.components[0].prebuilt = true;
    dist.list(prebuilt);
    assert_worst(&dist.audit(), Passed, &[BLAS, "prebuilt with no run path", "libamdhip64.so.6"]);
    fs::remove_file(dist.path(HIP)).unwrap();
    dist.list(prebuilt);
    assert_only(&dist.audit(), Check::Closure, Failed, &[BLAS, "does not lie beside it"]);
}

#[test]
fn an_imported_tree_is_held_to_its_hashes_but_not_to_a_dists_rules() {
    let tree = Dist::new("-O1");
    let package = tree.write("lib/pkgconfig/hip.pc", "prefix=/home/amd/rocm");
    tree.list(|manifest| manifest.image = Some("rocm@sha256:00".to_owned()));
    assert_worst(&tree.audit(), Passed, &[BLAS, "2 kernels for gfx1036"]);
    fs::write(package, "").unwrap();
    assert_only(&tree.audit(), Check::Manifest, Failed, &["hip.pc", "the manifest lists"]);
}
