//! Which of rocBLAS's functions have no safe form, and that the manual says so.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// The names after `rocblas_` in the lines of `text` that start with `lead`.
fn names(text: &str, lead: &str) -> Vec<String> {
    let lines = text.lines().filter(|line| line.trim_start().starts_with(lead));
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words.filter_map(|word| word.strip_prefix("rocblas_")).map(str::to_owned).collect()
}

/// A safe routine stands for its 64-bit and strided-batched forms too.
fn routine(name: &str) -> String {
    name.trim_end_matches("_64").replace("_strided_batched", "")
}

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn functions() -> BTreeSet<String> {
    let bindings = read("sys/src/functions.rs");
    let heads = bindings.lines().filter_map(|line| line.split('(').next());
    heads.flat_map(|head| names(head, "pub fn")).collect()
}

fn routines_source() -> String {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = ["call", "level1", "level2", "level3"]
        .map(|level| fs::read_dir(source.join(level)).unwrap());
    let texts = files.into_iter().flatten().map(|file| fs::read_to_string(file.unwrap().path()));
    texts.map(Result::unwrap).collect()
}

fn aliases() -> BTreeSet<String> {
    names(&routines_source(), "#[doc(alias").into_iter().collect()
}

/// The functions that `rocblas!` calls, from its lists: `[F32: sgemv, ..]` and `[_: gemm ex]`.
fn called() -> BTreeSet<String> {
    let source = routines_source();
    let lists = source.split("rocblas!(").skip(1).filter_map(|call| {
        let mut lists = call.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
        lists.find(|list| list.contains(": "))
    });
    let entries = lists.flat_map(|list| list.split(',')).filter_map(|it| it.split_once(": "));
    entries.map(|(_, name)| name.trim().replace(' ', "_")).collect()
}

#[test]
fn every_alias_is_a_c_function() {
    let unknown: Vec<_> = aliases().difference(&functions()).cloned().collect();
    assert_eq!(unknown, [""; 0]);
}

#[test]
fn the_manual_lists_exactly_the_functions_without_a_safe_form() {
    let safe = called();
    // The manual speaks of the forms that take arrays of pointers all at once.
    let all = functions().into_iter().map(|name| routine(&name).replace("_batched", ""));
    let missing: BTreeSet<_> = all.filter(|name| !safe.contains(name)).collect();

    let manual = read("../docs/blas.md");
    let (_, section) = manual.split_once("## C functions with no safe form").unwrap();
    let rows = section.lines().take_while(|line| !line.starts_with("## "));
    let cells = rows.filter_map(|line| line.strip_prefix("| `")?.split_once("` |"));
    let listed = cells.flat_map(|(names, _)| names.split("`, `")).map(str::to_owned).collect();
    assert_eq!(missing, listed);
}
