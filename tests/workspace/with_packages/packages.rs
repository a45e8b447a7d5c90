//! What each package holds, and that it and its docs build from that alone.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::unpacked::PACKAGES;
use super::{cargo, folder, output, workspace};

const REGISTRYS_LIMIT: u64 = 10_000_000;

/// What stands before the name of a file that rustc reads.
const INCLUDES: [&str; 4] = ["include!(", "include_str!(", "include_bytes!(", "#[path ="];

#[test]
#[ignore = "packages the workspace"]
fn each_is_small_and_holds_the_licences_and_all_of_its_folder_but_the_tests() {
    assert!(PACKAGES.iter().any(|package| package.original.name == "rock-cli"));
    for package in PACKAGES.iter() {
        let name = &package.original.name;
        assert!(package.archive.metadata().unwrap().len() < REGISTRYS_LIMIT, "{name}");
        let holds = |root: &Path, file: &Path| {
            let found = fs::read(package.folder.join(file)).ok();
            assert!(found == Some(fs::read(root.join(file)).unwrap()), "{name}: {file:?}");
        };
        for file in ["LICENSE-APACHE", "LICENSE-MIT", "README.md"] {
            holds(workspace(), file.as_ref());
        }
        let own = package.original.manifest_path.parent().unwrap().as_std_path();
        let is_left_out = |path: &Path| {
            ["Cargo.toml", "benches", "tests"].iter().any(|name| path == own.join(name))
                || path.file_name().unwrap().as_encoded_bytes().starts_with(b".")
                || path.join("Cargo.toml").exists()
        };
        let walk = WalkDir::new(own).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| !is_left_out(entry.path())).map(Result::unwrap) {
            if entry.file_type().is_file() {
                holds(own, entry.path().strip_prefix(own).unwrap());
            }
        }
    }
}

/// Unit tests and examples count too, though nothing here compiles them.
#[test]
#[ignore = "packages the workspace"]
fn none_includes_a_file_from_outside_itself() {
    let mut checked = 0;
    for package in PACKAGES.iter() {
        let root = package.folder.canonicalize().unwrap();
        let files = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
        for file in files.filter(|file| file.extension() == Some("rs".as_ref())) {
            let text = fs::read_to_string(&file).unwrap();
            let rests = INCLUDES.iter().flat_map(|start| text.split(start).skip(1));
            for (name, _) in rests.flat_map(|it| it.trim_start().strip_prefix('"')?.split_once('"'))
            {
                let found = file.with_file_name(name).canonicalize();
                assert!(found.is_ok_and(|it| it.starts_with(&root)), "{file:?} includes {name}");
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
}

/// `DOCS_RS` must keep even a build with `source` and a target from downloading.
#[test]
#[ignore = "packages the workspace"]
fn each_builds_with_every_feature_and_has_its_docs_as_docs_rs_makes_them() {
    let libraries = PACKAGES.iter().filter(|package| package.original.name != "rock-cli");
    let scratch = tempfile::tempdir().unwrap();
    let (root, cache) = (folder("packages"), scratch.path().join("cache"));
    let as_docs_rs = |arguments: &str| {
        let mut cargo = cargo(&root, arguments);
        cargo.envs([("DOCS_RS", "1"), ("CARGO_NET_OFFLINE", "true"), ("ROCK_GFX", "gfx1036")]);
        output(cargo.env("ROCK_CACHE", &cache).env("RUSTDOCFLAGS", "--cfg docsrs -D warnings"));
        assert!(!cache.exists(), "{arguments}");
    };
    for package in libraries {
        let (name, asked) = (&package.original.name, &package.original.metadata["docs"]["rs"]);
        // Its other default targets are Windows's and macOS's.
        assert_eq!(asked["targets"], serde_json::json!(["x86_64-unknown-linux-gnu"]), "{name}");
        let mut arguments = format!("rustdoc --lib --package {name}");
        for feature in asked["features"].as_array().into_iter().flatten() {
            arguments += &format!(" --features {}", feature.as_str().unwrap());
        }
        if asked["all-features"] == true {
            arguments += " --all-features";
        }
        as_docs_rs(&arguments);
        // Cargo lists a package's library first.
        let library = &package.original.targets[0].name;
        assert!(root.join(format!("target/doc/{library}/index.html")).exists(), "{name}");
    }
    as_docs_rs("check --workspace --all-features");
}
