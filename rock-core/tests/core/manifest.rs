//! The manifest's stored format.

use std::fs;

use rock_core::manifest::{self, Contents, File, Manifest, ManifestError};
use serde_json::{Value, json};
use tempfile::TempDir;

const ABC_SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// Format 1 with every field set. Dists in this form exist, so this must always be readable.
fn format_1() -> Value {
    json!({
        "format": 1, "rock_version": "0.1.0", "line": "6.4",
        "targets": ["gfx90a:xnack-", "gfx1036"],
        "glibc_floor": "2.28", "glibcxx_floor": "3.4.30",
        "toolchain": [{ "file": "clang.conda", "sha256": "01" }],
        "components": [{
            "name": "blas", "version": "6.4.4", "line": "6.4", "cache_key": "02",
            "sources": [{ "file": "rocblas.tar.gz", "sha256": "03" }],
            "patches": [{ "name": "hook.patch", "marker": "rock: hook", "sha256": "04" }],
            "options": { "BUILD_WITH_TENSILE": "OFF" },
        }],
        "files": [
            { "path": "lib/a.so.4", "component": "blas", "sha256": "05", "size": 3, "device_code": true },
            { "path": "lib/a.so", "component": "blas", "link": "a.so.4" },
        ],
    })
}

fn read(json: &Value) -> Result<Manifest, ManifestError> {
    let dist = TempDir::new().unwrap();
    fs::create_dir_all(dist.path().join("share/rock")).unwrap();
    fs::write(dist.path().join(manifest::PATH), json.to_string()).unwrap();
    Manifest::read(dist.path())
}

#[test]
fn format_1_is_written_back_as_it_was_read() {
    let dist = TempDir::new().unwrap();
    read(&format_1()).unwrap().write(dist.path()).unwrap();
    let written = fs::read(dist.path().join(manifest::PATH)).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&written).unwrap(), format_1());
}

#[test]
fn unknown_fields_are_ignored_at_every_level() {
    let mut later = format_1();
    for place in ["", "/components/0", "/components/0/patches/0", "/files/0", "/files/1"] {
        later.pointer_mut(place).unwrap()["added_later"] = json!([1]);
    }
    assert_eq!(read(&later).unwrap(), read(&format_1()).unwrap());
}

#[test]
fn a_bad_field_is_refused_with_its_reason() {
    for (place, value, reason) in [
        ("/format", json!(2), "has format 2, but this rock reads only up to 1"),
        ("/format", json!(0), "no format 0"),
        ("/targets/0", json!("native"), "unknown GPU target"),
        ("/targets", json!([]), "no GPU target"),
        ("/glibc_floor", json!("new"), "not a version"),
        ("/files/0/path", json!("../a"), "inside the dist"),
        ("/files/0/path", json!("/a"), "inside the dist"),
        ("/files/0/size", json!(null), "needs either"),
    ] {
        let mut json = format_1();
        *json.pointer_mut(place).unwrap() = value;
        let message = read(&json).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_file_is_described_by_its_hash_and_a_link_by_its_text() {
    let dist = TempDir::new().unwrap();
    fs::write(dist.path().join("file"), "abc").unwrap();
    std::os::unix::fs::symlink("file", dist.path().join("link")).unwrap();
    let contents = |path| File::describe(dist.path(), path, "hip").unwrap().contents;
    assert_eq!(contents("file"), Contents::Regular { sha256: ABC_SHA256.into(), size: 3 });
    assert_eq!(contents("link"), Contents::Link { link: "file".into() });
}
