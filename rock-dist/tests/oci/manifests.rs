//! From a reference to one platform's verified image.

use std::fs;

use rock_dist::oci::ErrorKind::{Corrupt, NotFound, Unpinned, Unsupported};
use rock_dist::oci::spec::MediaType;
use serde_json::{Value, json};

use crate::{assert_fails, open, read};
use rock_harness::image::{Layout, Packing, Tar, digest, on, sha256, with};

fn saying(layout: &Layout, text: &str) -> Value {
    layout.image(&[Tar::default().file("name", text)])
}

#[test]
fn an_index_leads_to_linux_amd64_past_attestations_and_other_platforms() {
    let layout = Layout::new();
    let (right, wrong) = (saying(&layout, "right"), saying(&layout, "wrong"));
    let others = [
        with(&wrong, "annotations", json!({"vnd.docker.reference.type": "attestation-manifest"})),
        with(&on(&wrong, "linux", "amd64"), "artifactType", json!("application/spdx+json")),
        with(&on(&wrong, "linux", "amd64"), "mediaType", json!("application/x.later+json")),
        on(&wrong, "unknown", "unknown"),
        on(&wrong, "linux", "arm64"),
        on(&wrong, "windows", "amd64"),
    ];
    let newer = json!({"os": "linux", "architecture": "amd64", "variant": "v3"});
    let ours = [with(&wrong, "platform", newer), on(&right, "linux", "amd64")];
    let index = layout.index(&[&others[..], &ours].concat());
    let nested = layout.index(std::slice::from_ref(&index));
    for top in [index, nested] {
        assert_eq!(read(&layout.reference(&top), "name").unwrap(), b"right");
        assert_eq!(open(&layout.reference(&top)).unwrap().digest().as_ref(), digest(&right));
    }
    let without = layout.reference(&layout.index(&others));
    assert_fails(open(&without), Unsupported, "linux/arm64, windows/amd64, not for linux/amd64");
}

#[test]
fn dockers_media_types_are_read_and_handed_on_as_ocis() {
    let layout = Layout::new();
    let tar = Tar::default().file("name", "docker").bytes();
    let mut manifest = layout.manifest(&[tar], Packing::Gzip, |_| ());
    manifest["mediaType"] = json!("application/vnd.docker.distribution.manifest.v2+json");
    manifest["config"]["mediaType"] = json!("application/vnd.docker.container.image.v1+json");
    manifest["layers"][0]["mediaType"] = json!("application/vnd.docker.image.rootfs.diff.tar.gzip");
    let list = layout.document(&json!({
        "schemaVersion": 2,
        "mediaType": "application/vnd.docker.distribution.manifest.list.v2+json",
        "manifests": [on(&layout.document(&manifest), "linux", "amd64")],
    }));
    assert_eq!(read(&layout.reference(&list), "name").unwrap(), b"docker");
    let image = open(&layout.reference(&list)).unwrap();
    assert_eq!(*image.layers()[0].media_type(), MediaType::ImageLayerGzip);
    assert_eq!(sha256(image.config_bytes()), digest(&manifest["config"]));
}

#[test]
fn a_tag_is_refused_with_the_digest_to_use() {
    let layout = Layout::new();
    let (old, new) = (saying(&layout, "old"), saying(&layout, "new"));
    layout.tag(&[("9", &old)]);
    assert_fails(open(&layout.name()), Unpinned, &layout.reference(&old));

    layout.tag(&[("9", &old), ("10", &new)]);
    let pinned = format!("{}:10@{}", layout.name(), digest(&new));
    assert_fails(open(&format!("{}:10", layout.name())), Unpinned, &pinned);
    assert_eq!(read(&pinned, "name").unwrap(), b"new");
    assert_eq!(read(&pinned.replace(":10@", ":9@"), "name").unwrap(), b"new");
    assert_fails(open(&layout.name()), NotFound, &format!("it lists 9@{}, 10@", digest(&old)));
}

#[test]
fn a_changed_manifest_or_configuration_is_refused() {
    let layout = Layout::new();
    let manifest = layout.manifest(&[], Packing::Gzip, |_| ());
    let image = layout.document(&manifest);
    let lying = layout.index(&[with(&image, "size", json!(7))]);
    assert_fails(open(&layout.reference(&lying)), Corrupt, "its index says 7");
    for part in [&manifest["config"], &image] {
        layout.damage(part, |bytes| bytes[5] ^= 1);
        let words = format!("{} has the wrong digest", digest(part));
        assert_fails(open(&layout.reference(&image)), Corrupt, &words);
    }
}

#[test]
fn what_is_no_usable_image_is_named_for_what_it_is() {
    let layout = Layout::new();
    let tars = [Tar::default().bytes()];
    let edited = |pointer: &str, value: Value| {
        let mut manifest = layout.manifest(&tars, Packing::Gzip, |_| ());
        *manifest.pointer_mut(pointer).unwrap() = value;
        open(&layout.reference(&layout.document(&manifest)))
    };
    let encrypted = json!("application/vnd.oci.image.layer.v1.tar+gzip+encrypted");
    assert_fails(edited("/layers/0/mediaType", encrypted), Unsupported, "+encrypted");
    assert_fails(edited("/config/mediaType", json!("x/helm")), Unsupported, "artifact of x/helm");
    assert_fails(edited("/config/size", json!(1_u64 << 40)), Unsupported, "over 16777216 bytes");
    assert_fails(edited("/config/digest", json!("sha256:../../x")), Corrupt, "malformed");
    assert_fails(edited("/config/digest", json!("md5:00")), Unsupported, "not a SHA-256");
    assert_fails(edited("/schemaVersion", json!(1)), Unsupported, "schema 1");
    assert_fails(edited("/layers", json!([])), Corrupt, "has 0 layers");

    let arm = layout.manifest(&tars, Packing::Gzip, |it| it["architecture"] = json!("arm64"));
    assert_fails(open(&layout.reference(&layout.document(&arm))), Unsupported, "linux/arm64");
    for (pointer, value, kind, words) in [
        ("/rootfs/type", "layers+base".to_owned(), Unsupported, "not `layers`"),
        ("/rootfs/diff_ids/0", format!("sha512:{}", "0".repeat(128)), Unsupported, "not a SHA-256"),
        ("/rootfs/diff_ids/0", "none".to_owned(), Corrupt, "`none` is no layer's digest"),
    ] {
        let edit = |config: &mut Value| *config.pointer_mut(pointer).unwrap() = json!(value);
        let manifest = layout.manifest(&tars, Packing::Gzip, edit);
        assert_fails(open(&layout.reference(&layout.document(&manifest))), kind, words);
    }
    let both = with(&arm, "manifests", json!([saying(&layout, "")]));
    assert_fails(open(&layout.reference(&layout.document(&both))), Corrupt, "both an index and");
    let huge = layout.blob("", &vec![b' '; (4 << 20) + 1]);
    assert_fails(open(&layout.reference(&huge)), Unsupported, "over 4194304 bytes");
    let deep = (0..5).fold(saying(&layout, ""), |inner, _| layout.index(&[inner]));
    assert_fails(open(&layout.reference(&deep)), Unsupported, "nest over 4 deep");

    fs::write(layout.0.path().join("oci-layout"), r#"{"imageLayoutVersion":"2.0.0"}"#).unwrap();
    assert_fails(open(&layout.reference(&deep)), Unsupported, "of version 2.0.0");
    fs::remove_file(layout.0.path().join("index.json")).unwrap();
    assert_fails(open(&layout.reference(&deep)), NotFound, "is no OCI folder");
}
