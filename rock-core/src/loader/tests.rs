//! The search, run over trees of tiny libraries. Each test has sonames of its own, since a
//! library that one test opens stays in the process.

use std::fs;
use std::os::unix::fs::symlink;

use tempfile::TempDir;

use super::*;

struct Tree(TempDir);

impl Tree {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn write(&self, relative: &str, text: &str) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    /// A library that exports `present`. It has no soname unless `flags` give it one.
    fn library(&self, relative: &str, flags: &[&str]) -> PathBuf {
        let source = self.write("library.c", "int present(void) { return 7; }");
        let path = self.write(relative, "");
        let mut cc = rock_harness::cc();
        cc.args(["-shared", "-nostdlib", "-o"]).args([&path, &source]).args(flags);
        assert!(cc.status().unwrap().success());
        path
    }

    fn host(&self, variables: &[(&str, &str)]) -> Machine {
        let variables = [("HOME", "/home")].iter().chain(variables).copied();
        Machine::at(self.0.path()).unwrap().with_variables(variables)
    }

    /// Copies of one library, each of which loads as a library of its own.
    fn copies(&self, files: impl IntoIterator<Item = impl AsRef<str>>) {
        let original = self.path("original.so");
        if !original.exists() {
            self.library("original.so", &[]);
        }
        for file in files {
            fs::copy(&original, self.write(file.as_ref(), "")).unwrap();
        }
    }
}

fn declare(sonames: &[&str]) -> Library {
    let sonames: Vec<&str> = sonames.iter().map(|&soname| &*soname.to_owned().leak()).collect();
    // SAFETY: the tests' libraries have no initialisers.
    unsafe { Library::new("the test library", sonames.leak()) }
}

fn forever(library: Library, host: &Machine) -> &'static Library {
    library.opened.set(library.search(host).unwrap()).unwrap();
    Box::leak(Box::new(library))
}

#[test]
fn each_place_wins_over_those_after_it() {
    let tree = Tree::new();
    let folders = [
        "built/lib",
        "home/rocm/lib64",
        "hip",
        "dist/lib",
        "venv/lib/python3.12/site-packages/rock_gfx803/lib",
        "asked",
        "opt/rocm/lib",
        "opt/rocm/core-10.0/lib",
        "opt/rocm-10.0.0/lib",
        "opt/rocm-6.4.3/lib",
        "venv/lib/python3.12/site-packages/_rocm_sdk_core/lib",
        "venv/lib/python3.12/site-packages/torch/lib",
        "conda/lib",
        "conda/lib/python3.9/site-packages/torch/lib",
        "home/.local/lib/python3.11/site-packages/torch/lib",
        "opt/venv/lib64/python3.13/site-packages/_rocm_sdk_core/lib",
        "usr/local/lib/python3.10/dist-packages/torch/lib",
    ];
    tree.write("dist/share/rock/manifest.json", "{}");
    tree.write("venv/lib/python3.12/site-packages/rock_gfx803/share/rock/manifest.json", "{}");
    let mut host = tree.host(&[
        ("ROCM_PATH", "~/rocm"),
        ("HIP_PATH", "/hip"),
        ("VIRTUAL_ENV", "/venv"),
        ("CONDA_PREFIX", "/conda"),
    ]);
    host.program = Some("/dist/bin/rock".into());
    for first in 0..folders.len() {
        let soname = format!("liborder{first}.so.1");
        tree.copies(folders[first..].iter().map(|folder| format!("{folder}/{soname}")));
        let library = declare(&["libother.so.2", &soname])
            .built_in((first == 0).then_some("/built"))
            .hinted(Some("/asked"));
        assert_eq!(library.search(&host).unwrap().path, tree.path(folders[first]).join(soname));
    }
}

#[test]
fn rocm_path_alone_is_enough_whichever_folder_of_an_install_it_names() {
    let site = "venv/lib/python3.12/site-packages";
    let (core, libraries) = ("_rocm_sdk_core/lib", "_rocm_sdk_libraries_gfx110X_all/lib");
    let wheel = [core, libraries].map(|folder| format!("{site}/{folder}"));
    let both = |folder: &str| [folder.to_owned(), folder.to_owned()];
    let cases = [
        ("rocm", both("rocm/lib")),
        ("rocm/lib/", both("rocm/lib")),
        ("rocm", both("rocm/core-10.0/lib")),
        ("usr", both("usr/lib64")),
        ("usr", both(&format!("usr/lib/{}-linux-gnu", std::env::consts::ARCH))),
        ("torch", both("torch/lib")),
        ("venv", wheel.clone()),
        (site, wheel.clone()),
        (&wheel[0], wheel.clone()),
        (&format!("{site}/_rocm_sdk_core"), wheel.clone()),
    ];
    for (at, (named, folders)) in cases.iter().enumerate() {
        let tree = Tree::new();
        let sonames = ["runtime", "blas"].map(|name| format!("libalone_{name}{at}.so.7"));
        let files = [0, 1].map(|n| format!("{}/{}", folders[n], sonames[n]));
        tree.copies(&files);
        let host = tree.host(&[("ROCM_PATH", &format!("/{named}"))]);
        let runtime = forever(declare(&[&sonames[0]]), &host);
        let blas = forever(declare(&[&sonames[1]]).belongs_to(runtime), &host);
        let loaded = [runtime, blas].map(|library| library.load().unwrap().to_owned());
        assert_eq!(loaded, files.map(|file| tree.path(&file)));
    }
}

#[test]
fn a_library_is_never_taken_from_another_install_than_its_runtimes() {
    let tree = Tree::new();
    tree.copies(["partial/lib/libone_blas.so", "whole/lib/libone_blas.so"]);
    tree.copies(["whole/lib/libone_runtime.so", "opt/rocm/lib/libone_solver.so"]);
    let host = tree.host(&[("ROCM_PATH", "/partial"), ("HIP_PATH", "/whole")]);
    let runtime = forever(declare(&["libone_runtime.so"]), &host);
    let blas = forever(declare(&["libone_blas.so"]).belongs_to(runtime), &host);
    assert_eq!(blas.load().unwrap(), tree.path("whole/lib/libone_blas.so"));
    let error = declare(&["libone_solver.so"]).belongs_to(blas).search(&host).unwrap_err();
    assert!(error.to_string().contains("other installs: not tried"), "{error}");
}

#[test]
fn the_library_paths_first_install_wins_over_a_newer_soname() {
    let tree = Tree::new();
    tree.copies(["old/lib/libpath_runtime.so.6", "new/lib/libpath_runtime.so.7"]);
    tree.copies(["new/lib/libpath_blas.so.5", "own/lib/libpath_rtc.so.6"]);
    let host = tree.host(&[("LD_LIBRARY_PATH", "/old/lib:/new/lib:/own/lib")]);
    let runtime = forever(declare(&["libpath_runtime.so.7", "libpath_runtime.so.6"]), &host);
    assert_eq!(runtime.load().unwrap(), tree.path("old/lib/libpath_runtime.so.6"));
    let search = |soname| declare(&[soname]).belongs_to(runtime).search(&host);
    assert!(search("libpath_blas.so.5").unwrap_err().to_string().contains("never mix"));
    assert_eq!(search("libpath_rtc.so.6").unwrap().path, tree.path("own/lib/libpath_rtc.so.6"));
}

#[test]
fn a_runtime_of_the_systems_keeps_its_libraries_to_its_own_folder() {
    // glibc carries both, and a test program loads neither.
    let host = Machine::this().with_variables::<&str, &str>([]);
    let runtime = forever(declare(&["libanl.so.1"]), &host);
    let search = |soname| declare(&[soname]).belongs_to(runtime).search(&host);
    assert_eq!(search("libresolv.so.2").unwrap().path.parent(), runtime.load().unwrap().parent());
    let error = search("libsystem_absent.so").unwrap_err().to_string();
    assert!(!error.contains("\n  the system's library path:"), "{error}");
}

#[test]
fn beside_an_emulator_the_first_install_serves_every_library() {
    let tree = Tree::new();
    let emulator = tree.library("emu/emulator.so", &["-Wl,-soname,libemu_runtime.so"]);
    Opened::new(emulator.as_os_str(), 0).unwrap();
    tree.copies(["dist/lib/libemu_runtime.so", "dist/lib/libemu_rtc.so"]);
    tree.copies(["opt/rocm/lib/libemu_blas.so"]);
    let host = tree.host(&[("ROCM_PATH", "/dist")]);
    let runtime = forever(declare(&["libemu_runtime.so"]), &host);
    assert_eq!(runtime.load().unwrap(), emulator);
    let search = |soname, host| declare(&[soname]).belongs_to(runtime).search(host);
    assert_eq!(search("libemu_rtc.so", &host).unwrap().path, tree.path("dist/lib/libemu_rtc.so"));
    assert!(search("libemu_blas.so", &host).unwrap_err().to_string().contains("never mix"));
    // A dist of only the emulator is no install, so the search goes on.
    assert!(search("libemu_blas.so", &tree.host(&[("ROCM_PATH", "/emu")])).is_ok());
}

#[test]
fn a_copy_in_the_process_wins_by_soname_or_by_file_name() {
    let tree = Tree::new();
    let host = tree.host(&[("ROCM_PATH", "/rocm")]);
    let cases = [
        ("libresident.so.6", "emulator.so", &["-Wl,-soname,libresident.so.6"][..]),
        ("libwheel.so.6", "torch/libwheel-0a1b2c3d.so", &[]),
    ];
    for (soname, file, flags) in cases {
        tree.library(&format!("rocm/lib/{soname}"), &[]);
        let resident = tree.library(file, flags);
        let library = declare(&[soname]);
        assert_eq!(library.loaded(), None);
        Opened::new(resident.as_os_str(), 0).unwrap();
        assert_eq!(library.search(&host).unwrap().path, resident);
        assert_eq!(library.loaded(), Some(&*resident));
    }
}

#[test]
fn the_real_folder_is_found_beside_a_dangling_link() {
    let tree = Tree::new();
    let real = tree.library("opt/rocm/core-10.0/lib/libdangling.so.7", &[]);
    symlink(tree.path("etc/alternatives/rocm-lib"), tree.path("opt/rocm/lib")).unwrap();
    assert_eq!(declare(&["libdangling.so.7"]).search(&tree.host(&[])).unwrap().path, real);
}

#[test]
fn a_missing_library_is_an_error_that_gives_each_place_its_reason() {
    let tree = Tree::new();
    let gone = tree.library("libgone.so", &["-Wl,-soname,libgone.so"]);
    let needy = ["-Wl,--no-as-needed", gone.to_str().unwrap()];
    tree.library("rocm/lib/libbroken.so.2", &needy);
    tree.write("opt/rocm-6.4/lib/libbroken.so.1", "text");
    tree.write("opt/rocm-5.7/lib/unrelated", "");
    let host = tree.host(&[("ROCM_PATH", "/rocm")]);
    let error = declare(&["libbroken.so.2", "libbroken.so.1"]).search(&host).unwrap_err();
    assert_eq!(error.symbol(), None);
    let message = error.to_string().replace(tree.0.path().to_str().unwrap(), "");
    let expected = [
        "cannot load the test library (libbroken.so.2, libbroken.so.1). Looked in:",
        "  this process: no copy is loaded",
        "  /rocm (ROCM_PATH): /rocm/lib/libbroken.so.2: libgone.so: cannot open",
        "  HIP_PATH: not set",
        "  this program's dist: it lies in none",
        "  the system's library path: not there",
        "  /opt/rocm: no such folder",
        "  /opt/rocm-6.4: /opt/rocm-6.4/lib/libbroken.so.1: file too short",
        "  /opt/rocm-5.7: not there",
        "Install ROCm",
    ];
    assert_eq!(message.lines().count(), expected.len(), "{message}");
    for (line, start) in message.lines().zip(expected) {
        assert!(line.starts_with(start), "{message}");
    }
}

#[test]
fn a_library_that_is_cut_short_anywhere_is_an_error_and_no_signal() {
    let tree = Tree::new();
    let whole = fs::read(tree.library("whole.so", &[])).unwrap();
    let mut named = 0;
    for length in (0..whole.len()).step_by(500) {
        let soname = format!("libcut{length}.so.1");
        let file = tree.write(&format!("opt/rocm/lib/{soname}"), "");
        fs::write(&file, &whole[..length]).unwrap();
        match declare(&[&soname]).search(&tree.host(&[])) {
            // Only what is never mapped is gone.
            Ok(opened) => assert!(opened.address(c"present").is_some() && damage(&file).is_none()),
            Err(error) => {
                named += usize::from(error.broken_file().unwrap().contains("it is cut short"));
                assert!(damage(&file).is_some(), "{length}");
            }
        }
    }
    assert!(named > 0);
    let absent = declare(&["libabsent.so.1"]).search(&tree.host(&[])).unwrap_err();
    assert_eq!(absent.broken_file(), None);
}

#[test]
fn a_cut_dependency_or_system_library_is_an_error_too() {
    let tree = Tree::new();
    let cut =
        |file: &Path| fs::File::options().write(true).open(file).unwrap().set_len(2000).unwrap();
    let needed = tree.library("opt/rocm/lib/deep/libneeded.so.1", &["-Wl,-soname,libneeded.so.1"]);
    let flags = ["-Wl,--no-as-needed,-rpath,$ORIGIN/deep", needed.to_str().unwrap()];
    tree.library("opt/rocm/lib/libneeding.so.1", &flags);
    cut(&needed);
    cut(&tree.library("usr/lib64/libsystemwide.so.1", &[]));
    for (soname, blamed) in [("libneeding.so.1", "libneeded"), ("libsystemwide.so.1", "lib64")] {
        let error = declare(&[soname]).search(&tree.host(&[])).unwrap_err();
        let reason = error.broken_file().unwrap();
        assert!(reason.contains(blamed) && reason.contains("it is cut short"), "{error}");
    }
}

#[test]
fn only_a_dist_of_the_same_build_stands_in_for_a_trimmed_one() {
    let tree = Tree::new();
    tree.copies(["opt/rocm/lib/libtrimmed.so.1", "dist/lib/libtrimmed.so.1"]);
    let library = declare(&["libtrimmed.so.1"]).built_in(Some("/cache/hip-0123"));
    let host = tree.host(&[("ROCM_PATH", "/dist")]);
    tree.write("dist/share/rock/manifest.json", r#"{"cache_key": "4567"}"#);
    assert!(library.search(&host).unwrap_err().to_string().contains("build the program again"));
    tree.write("dist/share/rock/manifest.json", r#"{"cache_key": "0123"}"#);
    assert_eq!(library.search(&host).unwrap().path, tree.path("dist/lib/libtrimmed.so.1"));
}

#[test]
fn a_missing_symbol_is_an_error_that_names_it_and_the_file() {
    let tree = Tree::new();
    let file = tree.library("opt/rocm/lib/libsymbols.so.1", &[]);
    let library = forever(declare(&["libsymbols.so.1"]), &tree.host(&[]));
    assert!(library.has(c"present").unwrap() && !library.has(c"absent").unwrap());
    let present = Symbol::new(library, "present\0");
    assert_eq!(present.address().unwrap(), present.address().unwrap());
    let error = Symbol::new(library, "absent\0").address().unwrap_err();
    assert_eq!(error.symbol(), Some(c"absent"));
    assert!(error.to_string().contains(&format!("{}, has no absent", file.display())));
}

#[test]
fn an_api_is_taken_from_another_library_only_if_it_is_there() {
    let tree = Tree::new();
    let file = tree.library("opt/rocm/lib/libouter.so.1", &[]);
    let outer = forever(declare(&["libouter.so.1"]), &tree.host(&[]));
    let inside =
        |symbol| declare(&["libinner.so.1"]).or_inside(outer, symbol).search(&tree.host(&[]));
    assert_eq!(inside(c"present").unwrap().path, file);
    assert!(inside(c"absent").unwrap_err().to_string().contains("it has no absent"));
}
