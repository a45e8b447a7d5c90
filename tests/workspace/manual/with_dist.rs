//! The manual's commands, each block in a new folder with the files that it names.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use super::{Block, NEEDS, blocks, workspace};

/// The tests run under `xtask test`, on a dist that it has made and that must stay as it is.
const CARGO: &str = r#"cargo() {
    case "$1 $2" in
    "xtask dist") "$XTASK" "${@:2}" --dry-run ;;
    "xtask test") "$XTASK" "${@:2}" --help ;;
    *) command cargo "$@" ;;
    esac
}"#;

const PROJECT: &str = "cmake_minimum_required(VERSION 3.21)\nproject(manual C HIP)\n\
                       find_package(hipblas REQUIRED)\n";

use rock_harness::dist;

/// Runs `script` as a reader would who has `rock` on the path, and returns what it prints.
fn run(script: &str, place: &str) -> String {
    // Inside the workspace, so that Cargo finds that.
    fs::create_dir_all(workspace().join("target")).unwrap();
    let (folder, links) = (TempDir::new_in(workspace().join("target")), TempDir::new());
    let (folder, links) = (folder.unwrap(), links.unwrap());
    let (here, links) = (folder.path(), links.path());
    fs::create_dir_all(here.join("target/dist")).unwrap();
    symlink(dist(), here.join("target/dist/rock-gfx1036")).unwrap();
    symlink(dist(), links.join("dist")).unwrap();
    let tools = Path::new(&rock_harness::toolchain()).join("bin");
    for (name, file) in [("cmake", "cmake"), ("ninja", "ninja"), ("pkg-config", "pkg-config.bin")] {
        symlink(tools.join(file), links.join(name)).unwrap();
    }
    let project = workspace().join("tests/workspace/contents/project");
    fs::copy(project.join("product.c"), here.join("main.c")).unwrap();
    fs::copy(project.join("kernel.hip"), here.join("kernel.hip")).unwrap();
    fs::write(here.join("CMakeLists.txt"), PROJECT).unwrap();
    let needs_program = script.contains("./my-hip-program");
    let prepare = if needs_program { "hipcc kernel.hip -o my-hip-program" } else { "" };

    let inherited = env::var_os("PATH").unwrap();
    let path =
        [links.join("dist/bin"), links.into()].into_iter().chain(env::split_paths(&inherited));
    let mut bash = Command::new("bash");
    bash.args(["-euc", &format!("{CARGO}\n{prepare}\n{script}")]).current_dir(here);
    bash.env("PATH", env::join_paths(path).unwrap()).env("CMAKE_GENERATOR", "Ninja");
    bash.env("DIST", links.join("dist")).env("XTASK", env!("CARGO_BIN_EXE_xtask"));
    crate::as_from_a_new_shell(&mut bash);
    let output = bash.output().unwrap();
    let [text, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{place}\n{text}{errors}");
    text
}

fn of_language(wanted: &str) -> Vec<Block> {
    let mut blocks = blocks();
    blocks.retain(|block| block.language == wanted);
    assert!(!blocks.is_empty());
    blocks
}

#[test]
#[ignore = "needs a dist"]
fn each_block_of_commands_succeeds() {
    for block in of_language("sh").iter().filter(|block| !block.text.starts_with(NEEDS)) {
        run(&block.text, &block.place);
    }
}

#[test]
#[ignore = "needs a dist"]
fn each_session_prints_what_it_shows() {
    for Block { place, text, .. } in of_language("console") {
        let script: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("$ ")).collect();
        let shown: Vec<_> = text.lines().filter(|line| !line.starts_with("$ ")).collect();
        assert_eq!(Vec::from_iter(run(&script.join("\n"), &place).lines()), shown, "{place}");
    }
}

/// A program reads the arguments before `--help`, and refuses one that it does not know.
#[test]
#[ignore = "needs a dist"]
fn where_a_block_cannot_run_our_programs_still_take_its_arguments() {
    let mut checked = 0;
    for block in of_language("sh").iter().filter(|block| block.text.starts_with(NEEDS)) {
        for line in block.text.lines() {
            let words = line.split_whitespace().skip_while(|word| word.contains('='));
            let words: Vec<_> = words.take_while(|word| !["#", "--"].contains(word)).collect();
            let (program, arguments) = match &words[..] {
                ["cargo", "xtask", rest @ ..] => (env!("CARGO_BIN_EXE_xtask").into(), rest),
                [rock, rest @ ..] if Path::new(rock).ends_with("rock") => {
                    (dist().join("bin/rock"), rest)
                }
                _ => continue,
            };
            let output = Command::new(program).args(arguments).arg("--help").output().unwrap();
            assert!(output.status.success(), "{}: {line}\n{output:?}", block.place);
            checked += 1;
        }
    }
    assert!(checked > 0);
}
