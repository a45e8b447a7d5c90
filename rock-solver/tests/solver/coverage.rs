//! The manual lists exactly the C routines that no safe method names as its alias.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const HEADING: &str = "## C routines without a safe form";

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).to_owned()
}

/// Every routine, without its element type and the endings of its batched and 64-bit forms.
fn routines() -> BTreeSet<String> {
    let bindings = fs::read_to_string(folder().join("sys/src/functions.rs")).unwrap();
    let names: BTreeSet<_> =
        bindings.split("pub fn rocsolver_").skip(1).filter_map(|s| s.split('(').next()).collect();
    let routine = |name: &&str| {
        let (kind, rest) = name.split_at(1);
        let twin =
            [("s", "d"), ("d", "s"), ("c", "z"), ("z", "c")].into_iter().find(|k| k.0 == kind);
        let is_typed = twin.is_some_and(|(_, twin)| names.contains(&*format!("{twin}{rest}")));
        let endings = ["_64", "_batched", "_strided", "_ptr", "_interleaved"];
        let bare = endings.iter().fold(rest, |rest, ending| rest.trim_end_matches(ending));
        is_typed.then(|| bare.to_owned())
    };
    names.iter().filter_map(routine).collect()
}

fn aliases() -> BTreeSet<String> {
    let files = fs::read_dir(folder().join("src")).unwrap().map(|entry| entry.unwrap().path());
    let code: String =
        files.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap()).collect();
    let attributes = code.split("#[doc(alias").skip(1).filter_map(|rest| rest.split(']').next());
    attributes.flat_map(|list| list.split('"').skip(1).step_by(2)).map(str::to_owned).collect()
}

#[test]
fn the_manual_lists_the_routines_without_a_safe_form() {
    let (routines, aliases) = (routines(), aliases());
    assert!(routines.contains("getrf") && aliases.contains("getrf"));
    let manual = fs::read_to_string(folder().join("../docs/solver.md")).unwrap();
    let section = manual.split_once(HEADING).expect(HEADING).1.split("\n## ").next().unwrap();
    let table: String = section.lines().filter(|line| line.starts_with('|')).collect();
    let listed: BTreeSet<_> = table.split('`').skip(1).step_by(2).map(str::to_owned).collect();

    let missing = &routines - &aliases;
    let (add, remove) = (&missing - &listed, &listed - &missing);
    assert!(
        add.is_empty() && remove.is_empty(),
        "in docs/solver.md, add {add:?}, remove {remove:?}"
    );
}
