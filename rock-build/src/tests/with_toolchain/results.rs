//! What a finished component holds.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use rock_core::audit;
use rock_core::elf::Elf;

use super::super::fixture::targets;
use super::{Bench, LIBRARY, build, demo, started};
use crate::{Component, Event};

fn exports(component: &Component) -> Vec<String> {
    let bytes = fs::read(component.prefix().join("lib/libdemo.so")).unwrap();
    let mut names: Vec<String> = Elf::parse(&bytes)
        .unwrap()
        .exports()
        .unwrap()
        .iter()
        .map(|symbol| symbol.name.into())
        .collect();
    names.sort();
    names
}

#[test]
#[ignore = "needs the toolchain"]
fn units_compile_first_and_in_order_and_export_what_their_files_did() {
    let source = |name| format!("#ifdef IMPL\n#error\n#endif\n#define IMPL\nint {name} = FLAG;\n");
    let (a, b, c) = (source("a"), source("b"), source("c"));
    let files = [("alone.cpp", "int alone;"), ("a.cpp", &a), ("b.cpp", &b), ("c.cpp", &c)];
    let cmake =
        "set_source_files_properties(a.cpp b.cpp c.cpp PROPERTIES COMPILE_DEFINITIONS FLAG=1)";
    let group = r"[project.group]
        target = 'demo'
        undefine = ['IMPL']
        units = [{ name = 'slow', files = '^c\.cpp$', seconds = 90 }, { name = 'pair', files = '^[abc]\.', seconds = 6 }]";
    let bench = Bench::with_toolchain();
    let shares = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&shares);
    let builder = bench.builder_with(|settings| settings.jobs = 1.try_into().ok()).with_observer(
        move |event| {
            if let Event::Compiling { done, total, share, .. } = event {
                seen.lock().unwrap().push((done, total, share));
            }
        },
    );
    let component =
        build(&builder, &demo(&bench, &files, cmake, &format!("{group}\n{LIBRARY}"))).unwrap();
    assert_eq!(started(&bench), ["slow", "pair", "alone"]);
    assert_eq!(exports(&component), ["a", "alone", "b", "c"]);
    assert_eq!(
        *shares.lock().unwrap(),
        [(0, 4, 0.0), (1, 4, 0.9), (2, 4, 0.96), (3, 4, 0.98), (4, 4, 1.0)]
    );
}

#[test]
#[ignore = "needs the toolchain"]
fn a_prefix_holds_its_dependencies_and_the_libraries_that_it_needs() {
    let bench = Bench::with_toolchain();
    let source =
        "#include <zlib.h>\n#include <string>\nstd::string version() { return zlibVersion(); }";
    let recipe =
        demo(&bench, &[("a.cpp", source)], "target_link_libraries(demo PRIVATE z)", LIBRARY);
    let lower = build(&bench.builder(), &recipe).unwrap();

    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(upper NONE)\n\
                 find_file(found libdemo.so PATH_SUFFIXES lib REQUIRED)\ninstall(FILES CMakeLists.txt DESTINATION share)";
    let recipe = bench.recipe("upper", &[("CMakeLists.txt", lists)], "[result]");
    let upper = bench.builder().build(&recipe, &targets("gfx1036"), &[lower]).unwrap();
    let files: Vec<(&Path, &str)> =
        upper.manifest().files.iter().map(|file| (&*file.path, &*file.component)).collect();
    let expected =
        [("lib/libdemo.so", "demo"), ("lib/libz.so.1", "demo"), ("share/CMakeLists.txt", "upper")];
    assert_eq!(files, expected.map(|(path, component)| (Path::new(path), component)));
}

#[test]
#[ignore = "needs the toolchain"]
fn a_build_sees_neither_the_callers_environment_nor_the_machines_programs() {
    assert!(
        std::env::var_os("ROCK_TEST_TOOLCHAIN").is_some() && Path::new("/usr/bin/env").exists()
    );
    let bench = Bench::with_toolchain();
    let cmake = "find_program(program env)\nfind_file(header passwd PATH_SUFFIXES ../etc)\n\
                 if(program OR header OR DEFINED ENV{ROCK_TEST_TOOLCHAIN} OR DEFINED ENV{HOME})\n\
                 message(FATAL_ERROR \"leaked: ${program} ${header}\")\nendif()";
    build(&bench.builder(), &demo(&bench, &[("a.cpp", "")], cmake, LIBRARY)).unwrap();
}

#[test]
#[ignore = "needs the toolchain"]
fn host_only_units_link_together_unless_one_holds_a_kernel() {
    let cmake = "target_compile_options(demo PRIVATE -xhip --offload-arch=gfx1036 -nogpuinc -nogpulib -fno-hip-new-launch-api)";
    let unit =
        |name| format!("{{ name = '{name}', files = '^{name}', seconds = 1, host_only = true }}");
    let rest =
        format!("group = {{ target = 'demo', units = [{}, {}] }}\n{LIBRARY}", unit('a'), unit('b'));
    let bench = Bench::with_toolchain();
    let outcome = |second| {
        build(
            &bench.builder(),
            &demo(&bench, &[("a.cpp", "int a;"), ("b.cpp", second)], cmake, &rest),
        )
        .map(drop)
    };
    outcome("int b;").unwrap();
    let with_kernel = "extern \"C\" int hipConfigureCall(...);\n\
                       __attribute__((global)) void kernel() {}";
    let error = outcome(with_kernel).unwrap_err();
    assert!(fs::read_to_string(error.log().unwrap()).unwrap().contains("__hip_fatbin"));
}

#[test]
#[ignore = "needs the toolchain"]
fn one_library_holds_code_for_a_list_and_a_family() {
    let kernel = "extern \"C\" int hipConfigureCall(...); __attribute__((global)) void kernel() {}";
    let cmake = "list(TRANSFORM GPU_TARGETS PREPEND --offload-arch=)\n\
        target_compile_options(demo PRIVATE -xhip ${GPU_TARGETS} -nogpuinc -nogpulib -fno-hip-new-launch-api)";
    let rest = "options.GPU_TARGETS = '{targets}'\n[result]\ndevice_code = ['lib/libdemo.so']";
    let bench = Bench::with_toolchain();
    let recipe = demo(&bench, &[("a.cpp", kernel)], cmake, rest);
    let asked = targets("gfx803,gfx90a:xnack+,gfx115X-all");
    let component = bench.builder().build(&recipe, &asked, &[]).unwrap();
    let has = |spec| audit::check(component.prefix(), Some(&targets(spec))).unwrap().passed();
    assert!(has("gfx803,gfx90a:xnack+,gfx1150,gfx1151,gfx1152,gfx1153"));
    assert!(!has("gfx90a:xnack-") && !has("gfx1200"));
}
