//! Layers: their compression, their digests, and the file system that they add up to.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use proptest::prelude::*;
use rock_dist::oci::ErrorKind::{Corrupt, Unsupported};
use rock_dist::oci::{Node, Result};
use serde_json::json;
use tar::EntryType;

use crate::{assert_fails, open, read, seeded};
use rock_harness::image::{Layout, Packing, Tar, noise, sha256, with};

const PACKINGS: [Packing; 3] = [Packing::Plain, Packing::Gzip, Packing::Zstd];

/// Each file of the image, with its text.
fn files(layers: &[Vec<u8>]) -> Result<BTreeMap<String, String>> {
    let layout = Layout::new();
    let image = layout.document(&layout.manifest(layers, Packing::Plain, |_| ()));
    let tree = open(&layout.reference(&image))?.tree_with(|_, contents| {
        let mut bytes = Vec::new();
        contents.read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned())
    })?;
    let file = |(path, node): (std::path::PathBuf, &Node<String>)| match node {
        Node::File(file) => Some((path.display().to_string(), file.note.clone())),
        _ => None,
    };
    Ok(tree.walk("/").filter_map(file).collect())
}

fn listing(layers: &[Tar]) -> Result<String> {
    let files = files(&layers.iter().map(Tar::bytes).collect::<Vec<_>>())?;
    Ok(files.iter().map(|(path, text)| format!("{path}={text}")).collect::<Vec<_>>().join(" "))
}

#[test]
fn every_compression_is_read_in_any_number_of_frames_whatever_its_label() {
    let (layout, contents) = (Layout::new(), noise(300_000));
    let tar = Tar::default().file("a", &contents).bytes();
    for packing in PACKINGS {
        let mut manifest = layout.manifest(std::slice::from_ref(&tar), Packing::Gzip, |_| ());
        let frames: Vec<_> = tar.chunks(100_000).flat_map(|part| packing.pack(part)).collect();
        let label = manifest["layers"][0]["mediaType"].as_str().unwrap();
        manifest["layers"][0] = layout.blob(label, &frames);
        let reference = layout.reference(&layout.document(&manifest));
        assert!(read(&reference, "a").unwrap() == contents, "{packing:?}");

        let (image, mut raw) = (open(&reference).unwrap(), Vec::new());
        image.blob(&image.layers()[0]).unwrap().read_to_end(&mut raw).unwrap();
        assert!(raw == frames);
    }
}

#[test]
fn a_changed_cut_or_lengthened_layer_is_refused() {
    let tars = [Tar::default().file("a", noise(5000)).bytes()];
    type Damage = fn(&mut Vec<u8>);
    let damages: [(Damage, &str); 5] = [
        (|bytes| bytes[20] ^= 1, "has the wrong digest"),
        (|bytes| bytes[3000] ^= 1, "has the wrong digest"),
        (|bytes| *bytes.last_mut().unwrap() ^= 1, "has the wrong digest"),
        (|bytes| bytes.truncate(3000), "was cut after 3000 of"),
        (|bytes| bytes.push(0), "is longer than"),
    ];
    for (packing, (damage, words)) in PACKINGS.into_iter().flat_map(|p| damages.map(|d| (p, d))) {
        let layout = Layout::new();
        let manifest = layout.manifest(&tars, packing, |_| ());
        let image = open(&layout.reference(&layout.document(&manifest))).unwrap();
        let tree = image.tree().unwrap();
        // What was sound in one pass is not trusted in the next.
        layout.damage(&manifest["layers"][0], damage);
        assert_fails(image.read(tree.file("a").unwrap(), 5000), Corrupt, words);
        assert_fails(image.tree(), Corrupt, words);
    }
}

#[test]
fn a_layer_that_was_published_unsound_is_refused() {
    let layout = Layout::new();
    let tar = Tar::default().file("a", noise(5000)).bytes();
    let tars = std::slice::from_ref(&tar);
    let tree = |manifest| open(&layout.reference(&layout.document(&manifest))).unwrap().tree();

    let other =
        |config: &mut serde_json::Value| config["rootfs"]["diff_ids"] = json!([sha256(b"")]);
    assert_fails(tree(layout.manifest(tars, Packing::Gzip, other)), Corrupt, "it unpacks to");
    let manifest = layout.manifest(tars, Packing::Gzip, |_| ());
    let label = manifest["layers"][0]["mediaType"].as_str().unwrap();
    let cut = layout.blob(label, &Packing::Gzip.pack(&tar)[..3000]);
    assert_fails(tree(with(&manifest, "layers", json!([cut]))), Corrupt, "does not decompress");
    assert_fails(files(&[tar[..3000].to_vec()]), Corrupt, "ends in the middle of a");
    assert_fails(files(&[noise(5000)]), Corrupt, "no sound tar archive");
}

#[test]
fn whiteouts_hide_lower_layers_only() {
    let lower = Tar::default().file("d/old", "1").file("d/sub/old", "1").file("e/f", "1");
    let upper = |tar: Tar| listing(&[lower.clone(), tar]).unwrap();
    assert_eq!(upper(Tar::default().file("d/.wh.sub", "").file(".wh.e", "")), "/d/old=1");
    let new = Tar::default().file("./d/sub/new", "2");
    assert_eq!(upper(new.clone().file("d/.wh..wh..opq", "")), "/d/sub/new=2 /e/f=1");
    assert_eq!(upper(new.file(".wh.d", "")), "/d/sub/new=2 /e/f=1");
    assert_eq!(upper(Tar::default().folder("e").file("d", "2")), "/d=2 /e/f=1");
}

#[test]
fn a_hard_link_keeps_its_contents_when_its_twin_goes() {
    let lower = Tar::default().file("a", "1").hard_link("b", "./a").hard_link("c", "b");
    let upper = Tar::default().hard_link("d", "/a").file("a", "2").file(".wh.b", "");
    assert_eq!(listing(&[lower, upper]).unwrap(), "/a=2 /c=1 /d=1");
}

#[test]
fn links_are_followed_inside_the_image() {
    let layout = Layout::new();
    let lower = Tar::default().link("lib", "usr/lib").link("up", "../../..").link("loop", "loop");
    let upper = Tar::default().file("/lib/libc.so.6", "libc").link("etc/c", "/up/lib/libc.so.6");
    let image = open(&layout.reference(&layout.image(&[lower, upper]))).unwrap();
    let tree = image.tree().unwrap();
    assert_eq!(tree.resolve("etc/c").unwrap(), Path::new("/usr/lib/libc.so.6"));
    assert_eq!(tree.resolve("lib/../absent").unwrap(), Path::new("/usr/absent"));
    assert_eq!(tree.resolve("loop/x"), None);
    assert_eq!(image.read(tree.file("/etc/c").unwrap(), 4).unwrap(), b"libc");
    assert_fails(image.read(tree.file("/etc/c").unwrap(), 3), Unsupported, "over 3 bytes");
}

#[test]
fn unsound_entries_are_refused() {
    let new = Tar::default;
    for (tar, words) in [
        (new().file("../a", ""), "`../a` may lead outside"),
        (new().file("a/../../.wh.b", ""), "may lead outside"),
        (new().hard_link("a", "../b"), "`a` may lead outside"),
        (new().hard_link("a", "/etc/passwd"), "no file of the image"),
        (new().link("a", ""), "no usable target"),
        (new().link("a", "a").file("a/b", ""), "link loop"),
        (new().folder(&"a/".repeat(300)), "256 folders"),
        (new().entry(EntryType::XHeader, 0, "x", "", &[0; 2 << 20]), "headers pass 1048576"),
    ] {
        assert_fails(listing(&[tar]), Corrupt, words);
    }
}

#[derive(Clone, Debug)]
enum Change {
    Write(String),
    Whiteout(String, String),
    Opaque(String),
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        4 => "(/[ab]){1,3}".prop_map(Change::Write),
        2 => ("(/[ab]){0,2}", "[ab]").prop_map(|(folder, name)| Change::Whiteout(folder, name)),
        1 => "(/[ab]){0,2}".prop_map(Change::Opaque),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    /// The reference is the specification's rule on a flat list: a layer's whiteouts come first.
    #[test]
    fn layers_add_up_as_specified(
        layers in prop::collection::vec(prop::collection::vec(change(), 0..6), 1..4),
    ) {
        let (mut right, mut tars) = (BTreeMap::<String, String>::new(), Vec::new());
        let is_in = |path: &str, folder: &str| path.starts_with(&format!("{folder}/"));
        for (layer, changes) in layers.iter().enumerate() {
            let mut tar = Tar::default();
            for change in changes {
                tar = match change {
                    Change::Write(path) => tar.file(&path[1..], layer.to_string()),
                    Change::Whiteout(folder, name) => {
                        let gone = format!("{folder}/{name}");
                        right.retain(|path, _| *path != gone && !is_in(path, &gone));
                        tar.file(&format!(".{folder}/.wh.{name}"), "")
                    }
                    Change::Opaque(folder) => {
                        right.retain(|path, _| !is_in(path, folder));
                        tar.file(&format!(".{folder}/.wh..wh..opq"), "")
                    }
                };
            }
            for change in changes {
                if let Change::Write(new) = change {
                    right.retain(|path, _| !is_in(path, new) && !is_in(new, path));
                    right.insert(new.clone(), layer.to_string());
                }
            }
            tars.push(tar.bytes());
        }
        prop_assert_eq!(files(&tars).unwrap(), right);
    }

    #[test]
    fn a_mangled_archive_is_refused_or_stays_inside_the_image(
        at in 0..3_usize, edits in prop::collection::vec((0..260_usize, "[./a0-7xLS\0]"), 1..6),
    ) {
        let mut tar = Tar::default().link("a", "b/c").file("a/d", "").hard_link("e", "a/d").bytes();
        let header = &mut tar[at * 512..][..512];
        for (offset, text) in edits {
            // Half of the edits fall on the name, and on the type.
            let offset = [offset, offset, offset % 4, 156][offset % 4];
            header[offset] = text.as_bytes()[0];
        }
        let mut summed = tar::Header::from_byte_slice(header).clone();
        summed.set_cksum();
        header.copy_from_slice(summed.as_bytes());
        match files(&[tar]) {
            Ok(files) => prop_assert!(files.keys().all(|it| it.split('/').all(|part| part != ".."))),
            // An edit of a size can make it claim gigabytes.
            Err(error) if error.to_string().contains("the limit for a layer") => {
                prop_assert_eq!(error.kind(), rock_dist::oci::ErrorKind::Unsupported);
            }
            Err(error) => prop_assert_eq!(error.kind(), Corrupt),
        }
    }
}
