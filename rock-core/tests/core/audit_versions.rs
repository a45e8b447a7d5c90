//! Symbol versions, and one release series of ROCm throughout.

use std::fs;
use std::path::Path;
use std::process::Command;

use rock_core::audit::Check;
use rock_core::audit::Verdict::{Failed, Passed, Warning};
use rock_core::elf::Version;
use rock_core::manifest::{Component, Manifest};
use tempfile::TempDir;

use crate::dist::*;
use rock_harness::binaries::*;

const USER: &str = "lib/libuser.so.1";

/// Makes a library whose one function has this version.
fn provide(library: &Path, version: &str) {
    let folder = TempDir::new().unwrap();
    let script = folder.path().join("versions");
    fs::write(&script, format!("{version} {{ global: f; }};")).unwrap();
    let script = format!("-Wl,--version-script={}", script.display());
    compile(library, "void f(void) {}", &["-nostdlib", &script]);
}

/// A dist with a further library, which needs this version of that soname.
fn needing(soname: &str, version: &str) -> Dist {
    let (dist, folder) = (Dist::sound(), TempDir::new().unwrap());
    let library = folder.path().join(soname);
    provide(&library, version);
    let flags = ["-nostdlib", "-Wl,-rpath,$ORIGIN", library.to_str().unwrap()];
    compile(&dist.path(USER), "void f(void); void g(void) { f(); }", &flags);
    dist
}

fn set_floors(manifest: &mut Manifest) {
    manifest.glibc_floor = Version::parse("2.28");
    manifest.glibcxx_floor = Version::parse("3.4.30");
}

#[test]
fn no_file_may_need_a_newer_system_than_the_manifest_promises() {
    for (soname, sound, too_new) in [
        ("libc.so.6", "GLIBC_2.4", "GLIBC_2.29"),
        ("libc.so.6", "GLIBC_2.28", "GLIBC_ABI_DT_RELR"),
        ("libstdc++.so.6", "GLIBCXX_3.4.30", "GLIBCXX_3.4.32"),
        ("libstdc++.so.6", "CXXABI_1.3.13", "CXXABI_1.3.15"),
    ] {
        let [sound, broken] = [sound, too_new].map(|version| needing(soname, version));
        [&sound, &broken].iter().for_each(|dist| dist.list(set_floors));
        assert_worst(&sound.audit(), Passed, &[]);
        assert_only(&broken.audit(), Check::SymbolVersions, Failed, &[USER, too_new, "promises"]);
    }
}

#[test]
fn a_components_own_floor_holds_for_its_files_and_for_no_others() {
    let dist = needing("libc.so.6", "GLIBC_2.34");
    let audit = |floor: &str, owner: &str| {
        dist.list(|manifest| {
            set_floors(manifest);
            let mut hipblas = Component::new("hipblas", "6.4.4", "6.4");
            (hipblas.prebuilt, hipblas.glibc_floor) = (true, Version::parse(floor));
            manifest.components.push(hipblas);
            let file = manifest.files.iter_mut().find(|file| file.path == Path::new(USER));
            file.unwrap().component = owner.to_owned();
        });
        dist.audit()
    };
    assert_worst(&audit("2.34", "hipblas"), Passed, &[]);
    assert_only(&audit("2.33", "hipblas"), Check::SymbolVersions, Failed, &["2.33 for hipblas"]);
    assert_only(&audit("2.34", "blas"), Check::SymbolVersions, Failed, &[USER, "promises 2.28"]);
}

#[test]
fn a_library_of_the_tree_is_too_old_exactly_when_the_real_loader_says_so() {
    for (version, verdict) in [("hip_6.4", Passed), ("hip_6.0", Failed)] {
        let dist = needing("libruntime.so.1", "hip_6.4");
        provide(&dist.path("lib/libruntime.so.1"), version);
        dist.list(|_| {});
        let loader = Command::new("ldd").arg(dist.path(USER)).output().unwrap();
        let said = String::from_utf8([loader.stdout, loader.stderr].concat()).unwrap();
        assert_eq!(said.contains("hip_6.4"), verdict == Failed, "{said}");

        let words: &[&str] = if verdict == Failed { &[USER, "hip_6.4 of libruntime"] } else { &[] };
        assert_only(&dist.audit(), Check::SymbolVersions, verdict, words);
        assert_only(&dist.without_manifest().audit(), Check::SymbolVersions, verdict, words);
    }
}

#[test]
fn another_tree_that_this_machine_cannot_load_gets_a_warning() {
    let tree = needing("libc.so.6", "GLIBC_9.1").without_manifest();
    assert_only(&tree.audit(), Check::SymbolVersions, Warning, &[USER, "needs glibc 9.1"]);
}

/// A tree without a manifest, with further libraries of these names.
fn tree_with(names: &[&str]) -> Dist {
    let tree = Dist::sound().without_manifest();
    for name in names {
        compile(&tree.path("lib").join(name), "int host;", &["-nostdlib"]);
    }
    tree
}

#[test]
fn a_soname_of_another_line_fails_in_any_tree() {
    let tree = tree_with(&["libhipblas.so.3"]);
    let words = ["libhipblas.so.3: is of ROCm 7 or later", "is of ROCm 6"];
    assert_only(&tree.audit(), Check::Line, Failed, &words);
    tree.list(|_| {});
    assert_only(&tree.audit(), Check::Line, Failed, &words);
}

#[test]
fn amds_stamps_tell_minor_releases_apart_and_hips_build_number_is_no_stamp() {
    let same = ["libhipfft.so.0.1.60403", "libroctx64.so.4.1.60400", "libhiprtc.so.6.4.60850"];
    let tree = tree_with(&same);
    assert_worst(&tree.audit(), Passed, &["4 binaries agree with ROCm 6.4"]);
    compile(&tree.path("lib/libhsa-runtime64.so.1.14.60301"), "int host;", &[]);
    assert_only(&tree.audit(), Check::Line, Failed, &["60301: is of ROCm 6.3", "of ROCm 6.4"]);
    assert_eq!(tree.audit().failures().count(), 1);
}

#[test]
fn version_files_must_agree_with_each_other_and_should_with_the_libraries() {
    let tree = tree_with(&[]);
    tree.write(".info/version", "6.4.3-128\n");
    tree.write(".info/version-hiprt", "6.4.1-83\n");
    assert_worst(&tree.audit(), Passed, &["agree with ROCm 6"]);
    tree.write(".info/version-hiprt", "6.3.1-48\n");
    assert_only(&tree.audit(), Check::Line, Failed, &["version-hiprt: is of ROCm 6.3"]);
    fs::remove_file(tree.path(".info/version-hiprt")).unwrap();
    tree.write(".info/version", "10.0.0\n");
    assert_only(&tree.audit(), Check::Line, Warning, &[".info/version: is of ROCm 10.0"]);
}

#[test]
fn rocm_10_carries_hip_7() {
    let tree = tree_with(&[]);
    fs::remove_dir_all(tree.path("lib")).unwrap();
    compile(&tree.path("lib/libamdhip64.so.7"), "int host;", &[]);
    let kernels = embed(".hip_fatbin", &bundle(&["gfx1036"], 1));
    compile(&tree.path("lib/librocblas.so.5"), &kernels, &[]);
    tree.write(".info/version", "10.0.0\n");
    assert_worst(&tree.audit(), Passed, &["2 binaries agree with ROCm 7 or later"]);
}
