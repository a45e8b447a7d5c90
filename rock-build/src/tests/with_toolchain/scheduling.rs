//! How many compilers run, and what interrupted and simultaneous runs repeat.

use std::fs;
use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::thread;

use super::{Bench, build, six_files, started};
use crate::jobs::Jobs;
use crate::{Builder, Recipe, preflight};

/// Builds with compiles slow enough to overlap, and returns the most that ran at once.
fn most_at_once(bench: &Bench, builder: &Builder, recipe: &Recipe) -> i32 {
    fs::write(bench.path("hook"), "/bin/sleep 0.4").unwrap();
    build(builder, recipe).unwrap();
    let trace = fs::read_to_string(bench.path("trace")).unwrap();
    let running = trace.lines().scan(0, |running, line| {
        *running += if line.starts_with('+') { 1 } else { -1 };
        Some(*running)
    });
    running.max().unwrap()
}

#[test]
#[ignore = "needs the toolchain"]
fn jobs_is_the_most_compilers_at_once() {
    for jobs in [1, 2] {
        let bench = Bench::with_toolchain();
        let builder = bench.builder_with(|settings| settings.jobs = jobs.try_into().ok());
        assert_eq!(most_at_once(&bench, &builder, &six_files(&bench)), jobs as i32);
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn no_more_compilers_run_than_the_memory_holds() {
    let bench = Bench::with_toolchain();
    let mut recipe = six_files(&bench);
    recipe.cost.memory_mb = preflight::memory_mb().unwrap() / 2;
    assert_eq!(most_at_once(&bench, &bench.builder(), &recipe), 1);
}

#[test]
#[ignore = "needs the toolchain"]
fn each_compile_past_the_first_takes_a_token_from_cargos_pipe_and_gives_it_back() {
    for tokens in ["", "|"] {
        let (mut reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(tokens.as_bytes()).unwrap();
        let bench = Bench::with_toolchain();
        let mut builder = bench.builder();
        let flags = format!("-j --jobserver-auth={},{}", reader.as_raw_fd(), writer.as_raw_fd());
        builder.jobs = Jobs::jobserver(&flags).unwrap();
        assert_eq!(most_at_once(&bench, &builder, &six_files(&bench)), 1 + tokens.len() as i32);
        drop(writer);
        let mut left = String::new();
        reader.read_to_string(&mut left).unwrap();
        assert_eq!(left, tokens);
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn a_killed_build_repeats_only_the_file_that_it_was_compiling() {
    let bench = Bench::with_toolchain();
    let (recipe, builder) =
        (six_files(&bench), bench.builder_with(|settings| settings.jobs = 1.try_into().ok()));
    // Ninja starts each command in a shell, which may or may not make way for it.
    let kill_ninja = r#"case $file in */d.cpp)
        pid=$PPID
        while [ "$(cat /proc/$pid/comm)" != ninja ]; do read -r _ _ _ pid _ < /proc/$pid/stat || exit; done
        kill -9 $pid; exit 1;; esac"#;
    fs::write(bench.path("hook"), kill_ninja).unwrap();
    build(&builder, &recipe).unwrap_err();
    assert!(bench.shelf("components").is_empty());

    fs::remove_file(bench.path("hook")).unwrap();
    let work = bench.path("cache/v1/work").join(&bench.shelf("work")[0]);
    fs::write(work.join("prefix/debris"), "").unwrap();
    assert!(!build(&builder, &recipe).unwrap().prefix().join("debris").exists());
    assert_eq!(started(&bench), ["a", "b", "c", "d", "d", "e", "f"]);
    assert!(bench.shelf("work").is_empty());
}

#[test]
#[ignore = "needs the toolchain"]
fn two_runs_at_once_compile_each_file_once_and_share_the_result() {
    let bench = Bench::with_toolchain();
    let recipe = six_files(&bench);
    let run = || build(&bench.builder(), &recipe).unwrap();
    let (first, second) = thread::scope(|scope| {
        let other = scope.spawn(run);
        (run(), other.join().unwrap())
    });
    assert_eq!(first.prefix(), second.prefix());
    assert_eq!(started(&bench).len(), 6);
}

#[test]
#[ignore = "needs the toolchain"]
fn jobs_holds_for_all_sub_builds_together() {
    let bench = Bench::with_toolchain();
    // Two builds within the build, each of which would take every core by itself.
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(outer NONE)\nforeach(name a b)\n\
                 file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/${name})\n\
                 add_custom_target(${name} ALL ninja -C ${name} -f ${CMAKE_SOURCE_DIR}/inner.ninja)\n\
                 endforeach()\ninstall(FILES inner.ninja DESTINATION share)";
    let inner = format!(
        "rule step\n  command = echo + >> {0}; /bin/sleep 0.4; echo - >> {0}\n\
         build x: step\nbuild y: step\nbuild z: step\n",
        bench.path("trace").display()
    );
    let files = [("CMakeLists.txt", lists), ("inner.ninja", &inner)];
    let recipe = bench.recipe("outer", &files, "[result]");
    assert_eq!(most_at_once(&bench, &bench.builder(), &recipe), 2);
}
