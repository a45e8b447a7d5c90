//! The version script, which decides what the library exports.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.')
        .filter(|word| !word.is_empty())
}

#[test]
fn the_version_script_lists_exactly_the_entry_points() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let is_function =
        |word: &&str| word.trim_start_matches('_').starts_with("hip") && !word.contains('.');
    let mut defined = BTreeSet::new();
    for file in fs::read_dir(root.join("src/ffi")).unwrap() {
        let source = fs::read_to_string(file.unwrap().path()).unwrap();
        let plain = source.split("extern \"C\" fn ").skip(1).filter_map(|rest| words(rest).next());
        let is_listed = |word: &&str| word.ends_with("_spt") || word.starts_with("hiprtc");
        let listed = words(&source).filter(|word| is_listed(word) && *word != "hiprtcResult");
        defined.extend(plain.chain(listed).filter(is_function).map(String::from));
    }
    let script = fs::read_to_string(root.join("libamdhip64.map")).unwrap();
    let listed: BTreeSet<_> = words(&script).filter(is_function).map(String::from).collect();
    assert!(listed.contains("hipMalloc"));
    assert_eq!(listed.symmetric_difference(&defined).collect::<Vec<_>>(), [""; 0]);
}
