//! The search, run over trees of tiny libraries. Each test has sonames of its own, since a
//! library that one test opens stays in the process.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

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
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-nostdlib", "-o"]).args([&path, &source]).args(flags);
        assert!(cc.status().unwrap().success());
        path
    }

    fn host(&self) -> Host {
        Host { opt: self.path("opt"), home: Some(self.path("home")), ..Host::default() }
    }
}

fn declare(sonames: &[&str]) -> Library {
    let sonames: Vec<&str> = sonames.iter().map(|&soname| &*soname.to_owned().leak()).collect();
    // SAFETY: the tests' libraries have no initialisers.
    unsafe { Library::new("the test library", sonames.leak()) }
}

fn forever(library: Library, host: &Host) -> &'static Library {
    library.opened.set(library.search(host).unwrap()).unwrap();
    Box::leak(Box::new(library))
}

#[test]
fn each_place_wins_over_those_after_it() {
    let tree = Tree::new();
    let folders = [
        "built/lib",
        "runtime/lib",
        "home/rocm/lib64",
        "hip",
        "dist/lib",
        "opt/rocm/lib",
        "opt/rocm/core-10.0/lib",
        "opt/rocm-10.0.0/lib",
        "opt/rocm-6.4.3/lib",
    ];
    tree.write("dist/share/rock/manifest.json", "{}");
    let host = Host {
        prefixes: [Some("~/rocm".into()), Some(tree.path("hip"))],
        program: Some(tree.path("dist/bin/rock")),
        ..tree.host()
    };
    tree.library("runtime/lib/liborder_runtime.so", &[]);
    let built = tree.path("built").into_os_string().into_string().unwrap().leak();
    let only_runtime = Host { prefixes: [Some(tree.path("runtime")), None], ..tree.host() };
    let runtime = forever(declare(&["liborder_runtime.so"]), &only_runtime);
    let original = fs::read(tree.library("original.so", &[])).unwrap();
    for first in 0..folders.len() {
        let soname = format!("liborder{first}.so.1");
        for folder in &folders[first..] {
            fs::write(tree.write(&format!("{folder}/{soname}"), ""), &original).unwrap();
        }
        let library =
            declare(&["libother.so.2", &soname]).built_in(Some(built)).belongs_to(runtime);
        assert_eq!(library.search(&host).unwrap().path, tree.path(folders[first]).join(soname));
    }
}

#[test]
fn a_copy_in_the_process_wins_by_soname_or_by_file_name() {
    let tree = Tree::new();
    let host = Host { prefixes: [Some(tree.path("rocm")), None], ..tree.host() };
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
    assert_eq!(declare(&["libdangling.so.7"]).search(&tree.host()).unwrap().path, real);
}

#[test]
fn a_missing_library_is_an_error_that_gives_each_place_its_reason() {
    let tree = Tree::new();
    let gone = tree.library("libgone.so", &["-Wl,-soname,libgone.so"]);
    let needy = ["-Wl,--no-as-needed", gone.to_str().unwrap()];
    tree.library("rocm/lib/libbroken.so.2", &needy);
    tree.write("opt/rocm-6.4/lib/libbroken.so.1", "text");
    tree.write("opt/rocm-5.7/lib/unrelated", "");
    let host = Host { prefixes: [Some(tree.path("rocm")), None], ..tree.host() };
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
fn a_missing_symbol_is_an_error_that_names_it_and_the_file() {
    let tree = Tree::new();
    let file = tree.library("opt/rocm/lib/libsymbols.so.1", &[]);
    let library = forever(declare(&["libsymbols.so.1"]), &tree.host());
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
    let outer = forever(declare(&["libouter.so.1"]), &tree.host());
    let inside = |symbol| declare(&["libinner.so.1"]).or_inside(outer, symbol).search(&tree.host());
    assert_eq!(inside(c"present").unwrap().path, file);
    assert!(inside(c"absent").unwrap_err().to_string().contains("it has no absent"));
}
