//! Builds of a user's checkout, and of what depends on it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::SystemTime;

use super::super::fixture::{assert_told, targets};
use super::{Bench, LAUNCHER, LIBRARY, build, demo, started};
use crate::{Component, Recipe, archive, tree};

const MEND: &str = "Reason: r\nTargets: all\nChecked: c\nMarker: mended\n\n\
                    --- a/src/c.cpp\n+++ b/src/c.cpp\n@@ -1 +1 @@\n-int c;\n+int mended;\n";

/// The pinned recipe, with our patch to c.cpp, and the same with a checkout of its source.
fn recipes(bench: &Bench) -> (Recipe, Recipe) {
    tree::write(&bench.path("demo/patches/mend.patch"), MEND).unwrap();
    let files = [
        ("a.cpp", "#include \"a.h\""),
        ("a.h", "int first;"),
        ("b.cpp", ""),
        ("c.cpp", "int c;\n"),
    ];
    let cmake = "file(GLOB more extra*.cpp)\ntarget_sources(demo PRIVATE ${more})\n\
                 install(FILES a.h DESTINATION include)";
    let pinned = demo(bench, &files, cmake, LIBRARY);
    archive::unpack_source(&bench.path("mirror/demo.tar.gz"), &bench.path("my rocm"), &[]).unwrap();
    let mut local = pinned.clone();
    local.use_checkout(None, &bench.path("my rocm")).unwrap();
    (pinned, local)
}

/// The new text is given an old time, as by `mv` or `tar`.
fn edit(bench: &Bench, name: &str, text: &str) {
    let path = bench.path("my rocm").join(name);
    fs::write(&path, text).unwrap();
    File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

/// The files that were compiled since this was last asked.
fn compiled(bench: &Bench) -> String {
    File::options().create(true).append(true).open(bench.path("trace")).unwrap();
    let mut names = started(bench);
    fs::remove_file(bench.path("trace")).unwrap();
    names.sort();
    names.join(" ")
}

fn has(component: &Component, library: &str, symbol: &str) -> bool {
    let bytes = fs::read(component.prefix().join("lib").join(library)).unwrap();
    memchr::memmem::find(&bytes, format!("\0{symbol}\0").as_bytes()).is_some()
}

#[test]
#[ignore = "needs the toolchain"]
fn an_edit_recompiles_only_what_depends_on_it_and_never_poses_as_the_pin() {
    let bench = Bench::with_toolchain();
    let ((pinned, local), builder) = (recipes(&bench), bench.builder());
    let snapshot = || -> Vec<(PathBuf, SystemTime)> {
        let walk = walkdir::WalkDir::new(bench.path("my rocm")).sort_by_file_name().into_iter();
        let time = |entry: &walkdir::DirEntry| entry.metadata().unwrap().modified().unwrap();
        walk.flatten().map(|entry| (entry.path().to_owned(), time(&entry))).collect()
    };
    let run = |expected: &str| {
        let before = snapshot();
        let component = build(&builder, &local).unwrap();
        assert_eq!((compiled(&bench), snapshot()), (expected.to_owned(), before));
        component
    };
    let first = run("a b c");
    assert!(has(&first, "libdemo.so", "mended"));
    let origin = &first.manifest().components[0];
    assert_eq!(
        (&*origin.sources[0].file, &*origin.options["--source"]),
        ("checkout of src", "src")
    );
    assert!(!builder.plan(&pinned, &targets("gfx1036"), &[]).is_cached());
    assert_eq!(run("").prefix(), first.prefix());

    edit(&bench, "a.h", "int second;");
    assert!(has(&run("a"), "libdemo.so", "second") && has(&first, "libdemo.so", "first"));
    edit(&bench, "extra.cpp", "int added;");
    edit(&bench, "c.cpp", "int mended;\n");
    assert!(has(&run("extra"), "libdemo.so", "added"));
    fs::remove_file(bench.path("my rocm/extra.cpp")).unwrap();
    assert!(!has(&run(""), "libdemo.so", "added"));

    edit(&bench, "c.cpp", "int rewritten;\n");
    let error = build(&builder, &local).unwrap_err();
    assert_told(&error, &["patch mend does not apply", "--without-patch demo/mend"]);
    let mut without = local.clone();
    without.leave_out_patch("mend").unwrap();
    let component = build(&builder, &without).unwrap();
    assert!(compiled(&bench) == "c" && component.manifest().components[0].patches.is_empty());
}

#[test]
#[ignore = "needs the toolchain"]
fn a_dependent_follows_a_header_forward_and_back_to_an_older_entry() {
    let bench = Bench::with_toolchain();
    let ((_, local), builder) = (recipes(&bench), bench.builder());
    let lists = format!(
        "cmake_minimum_required(VERSION 3.20)\nproject(upper CXX)\n\
         set(CMAKE_CXX_COMPILER_LAUNCHER ${{CMAKE_SOURCE_DIR}}/launcher {})\n\
         include_directories(${{ROCM_PATH}}/include)\n\
         add_library(upper SHARED x.cpp y.cpp)\ninstall(TARGETS upper)\n",
        bench.path("").display()
    );
    let files = [
        ("CMakeLists.txt", &*lists),
        ("launcher", LAUNCHER),
        ("x.cpp", "#include <a.h>"),
        ("y.cpp", ""),
    ];
    let recipe = bench.recipe("upper", &files, "[result]");
    let run = |lower: &Component| {
        builder.build(&recipe, &targets("gfx1036"), std::slice::from_ref(lower)).unwrap()
    };
    let older = build(&builder, &local).unwrap();
    edit(&bench, "a.h", "int second;");
    assert!(has(&run(&build(&builder, &local).unwrap()), "libupper.so", "second"));
    assert_eq!(compiled(&bench), "a a b c x y");

    edit(&bench, "b.cpp", "int b;");
    run(&build(&builder, &local).unwrap());
    assert_eq!(compiled(&bench), "b");
    assert!(has(&run(&older), "libupper.so", "first"));
    assert_eq!(compiled(&bench), "x");
}

#[test]
#[ignore = "needs the toolchain"]
fn a_plain_build_compiles_each_file_alone_and_says_so() {
    let bench = Bench::with_toolchain();
    let group = "group = { target = 'demo', units = [{ name = 'u', files = '.', seconds = 1 }] }";
    let mut recipe =
        demo(&bench, &[("a.cpp", ""), ("b.cpp", "")], "", &format!("{group}\n{LIBRARY}"));
    recipe.make_plain();
    let component = build(&bench.builder(), &recipe).unwrap();
    assert_eq!(compiled(&bench), "a b");
    assert_eq!(component.manifest().components[0].options["--plain"], "demo");
    assert!(bench.shelf("work").is_empty());
}
