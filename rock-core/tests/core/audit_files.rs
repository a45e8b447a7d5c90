//! Dangling links, empty programs and paths of the build machine.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use rock_core::audit::Verdict::{Failed, Passed, Warning};
use rock_core::audit::{self, Check};
use tempfile::TempDir;

use crate::dist::*;
use rock_harness::binaries::*;

const TOOLCHAIN: &str = "/srv/cache/v1/toolchains/toolchain-0123456789abcdef0123456789abcdef";

#[test]
fn a_dangling_link_fails_whether_it_is_listed_or_not_and_in_any_tree() {
    for leads_to in ["libgone.so.1", "/nowhere/alternatives/rocm-lib", "libgone.so"] {
        let dist = Dist::sound();
        symlink(leads_to, dist.path("lib/libgone.so")).unwrap();
        let words = ["lib/libgone.so: is a link to", leads_to];
        assert_only(&dist.audit(), Check::Links, Failed, &words);
        dist.list(|_| {});
        assert_only(&dist.audit(), Check::Links, Failed, &words);
        assert_only(&dist.without_manifest().audit(), Check::Links, Failed, &words);
    }
}

#[test]
fn an_empty_program_or_library_fails_even_if_the_manifest_lists_it() {
    for (file, mode) in [("bin/hipcc", 0o644), ("libexec/helper", 0o755), ("lib/liba.so.1", 0o644)]
    {
        let dist = Dist::sound();
        fs::set_permissions(dist.write(file, ""), Permissions::from_mode(mode)).unwrap();
        dist.list(|_| {});
        assert_only(&dist.audit(), Check::EmptyFiles, Failed, &[file, "empty"]);
        assert_only(&dist.without_manifest().audit(), Check::EmptyFiles, Failed, &[file]);
    }
}

#[test]
fn an_empty_file_that_nobody_runs_is_no_fault() {
    let dist = Dist::sound();
    for file in ["bin/__init__.py", "bin/.keep", "include/empty.h", "lib/py.typed"] {
        fs::set_permissions(dist.write(file, ""), Permissions::from_mode(0o755)).unwrap();
    }
    dist.write("share/NOTICE", "");
    dist.list(|_| {});
    assert_worst(&dist.audit(), Passed, &[]);
}

#[test]
fn a_path_of_the_cache_fails_wherever_in_a_file_it_lies() {
    let dist = Dist::sound();
    compile(&dist.path(HIP), &format!("const char *clang = \"{TOOLCHAIN}/bin/clang\";"), &[]);
    dist.list(|_| {});
    assert_only(&dist.audit(), Check::BuildPaths, Failed, &[HIP, TOOLCHAIN]);

    // Files are read a mebibyte at a time.
    let dist = Dist::sound();
    for before_the_end in [1, 12, 40, TOOLCHAIN.len() - 1] {
        dist.write("data", [&vec![0; (1 << 20) - before_the_end], TOOLCHAIN.as_bytes()].concat());
        assert_only(&dist.audit(), Check::BuildPaths, Failed, &["data", TOOLCHAIN]);
    }
}

#[test]
fn what_counts_as_a_path_of_the_build_machine() {
    let dist = Dist::sound();
    for (file, text, verdict) in [
        ("hip.pc", "prefix=/home/me/dist", Failed),
        ("hip.pc", "Libs: -L/tmp/prefix/lib -lamdhip64", Failed),
        ("hip.cmake", "set(folders \"/usr/include;/build/clr/include\")", Failed),
        ("rock", "/home/me/.cargo/registry/src/index-0123456789abcdef/a/src/lib.rs", Warning),
        ("rock", "/home/me/.rustup/toolchains/stable-x86_64-unknown-linux-gnu/lib", Warning),
        ("hip.pc", "prefix=${pcfiledir}/../..\nlibdir=${prefix}/build/lib", Passed),
        ("libLLVM", "/home/conda/feedstock_root/work\0/usr/include/c++/v1/vector", Passed),
        ("rock", "cargo/registry/src/index-0123456789abcdef/a/src/lib.rs", Passed),
    ] {
        let path = dist.write(file, text);
        let words: &[&str] = if verdict == Passed { &[] } else { &[file, "the build machine"] };
        assert_only(&dist.audit(), Check::BuildPaths, verdict, words);
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn an_entry_of_the_cache_may_name_the_cache() {
    let dist = Dist::sound();
    dist.write("lib/cmake/hsakmt.cmake", format!("-L{TOOLCHAIN}/lib"));
    dist.list(|_| {});
    assert_only(&dist.audit(), Check::BuildPaths, Failed, &["hsakmt.cmake"]);

    let cache = TempDir::new().unwrap();
    let workshop = cache.path().join("v1/work").join("hip-0123456789abcdef0123456789abcdef");
    fs::create_dir_all(&workshop).unwrap();
    fs::rename(dist.root(), workshop.join("prefix")).unwrap();
    assert_worst(&audit::check(&workshop.join("prefix"), None).unwrap(), Passed, &[]);
}

#[test]
fn another_trees_run_path_may_name_the_system_but_not_its_builders_folders() {
    let tree = Dist::new("-rpath,/opt/rocm-6.4.3/lib:/usr/lib:$ORIGIN").without_manifest();
    assert_worst(&tree.audit(), Passed, &[]);
    let tree = Dist::new("-rpath,$ORIGIN:/home/me/build/lib").without_manifest();
    assert_only(&tree.audit(), Check::BuildPaths, Warning, &[BLAS, "/home/me/build/lib"]);
}
