//! The manifest's stored format.

use std::fs;

use rock_core::manifest::{self, Contents, File, Manifest, ManifestError, Part};
use serde_json::{Value, json};
use tempfile::TempDir;

const ABC_SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// Format 1 before it had parts. Dists in this form exist, so this must always be readable.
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

fn written(manifest: &Manifest) -> Value {
    let dist = TempDir::new().unwrap();
    manifest.write(dist.path()).unwrap();
    serde_json::from_slice(&fs::read(dist.path().join(manifest::PATH)).unwrap()).unwrap()
}

#[test]
fn format_1_is_written_back_as_it_was_read() {
    assert_eq!(written(&read(&format_1()).unwrap()), format_1());
}

/// The first release's manifest for gfx1036, with one file of each kind.
#[test]
fn a_released_manifest_opens_and_loses_nothing() {
    let released: Value = serde_json::from_str(include_str!("manifest-1.json")).unwrap();
    assert_eq!(written(&read(&released).unwrap()), released);
}

#[test]
fn a_manifest_without_parts_is_all_runtime_and_built_from_source() {
    let manifest = read(&format_1()).unwrap();
    assert!(manifest.files.iter().all(|file| file.part == Part::Runtime));
    let blas = &manifest.components[0];
    assert_eq!((blas.prebuilt, &blas.glibc_floor, &blas.license), (false, &None, &None));
}

#[test]
fn parts_and_the_origins_of_prebuilt_files_are_kept() {
    let mut json = format_1();
    json["image"] = json!("example.test/rocm@sha256:06");
    json["files"][0]["part"] = json!("compiler");
    json["files"][1]["part"] = json!("headers");
    json["components"][0]["prebuilt"] = json!(true);
    json["components"][0]["glibc_floor"] = json!("2.34");
    json["components"][0]["license"] = json!("MIT AND NCSA");
    let manifest = read(&json).unwrap();
    assert_eq!([manifest.files[0].part, manifest.files[1].part], [Part::Compiler, Part::Headers]);
    assert!(manifest.components[0].glibc_floor > manifest.glibc_floor);
    assert_eq!(written(&manifest), json);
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
