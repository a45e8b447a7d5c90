//! The manual lists exactly the C routines that the crate never calls.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const HEADING: &str = "## C routines without a safe form";

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).to_owned()
}

/// The routines that `file` names, without their element types and the endings of their batched and
/// 64-bit forms.
fn routines(file: &str) -> BTreeSet<String> {
    let code = fs::read_to_string(folder().join(file)).unwrap();
    let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    let names: BTreeSet<_> = words.filter_map(|word| word.strip_prefix("rocsolver_")).collect();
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

#[test]
fn the_manual_lists_the_routines_without_a_safe_form() {
    let (routines, called) = (routines("sys/src/functions.rs"), routines("src/routines.rs"));
    assert!(routines.contains("getrf") && called.contains("getrf"));
    let manual = fs::read_to_string(folder().join("../docs/solver.md")).unwrap();
    let section = manual.split_once(HEADING).expect(HEADING).1.split("\n## ").next().unwrap();
    let table: String = section.lines().filter(|line| line.starts_with('|')).collect();
    let listed: BTreeSet<_> = table.split('`').skip(1).step_by(2).map(str::to_owned).collect();

    let missing = &routines - &called;
    let (add, remove) = (&missing - &listed, &listed - &missing);
    assert!(
        add.is_empty() && remove.is_empty(),
        "in docs/solver.md, add {add:?}, remove {remove:?}"
    );
}
