//! Images and archives. Their checksums and digests are recomputed, so that damage gets past them.

use std::fs;
use std::io::{self, Read};
use std::path::Component;

use anyhow::Result;
use rock_dist::oci::{Image, Node};
use serde_json::{Value, json};

use super::{Samples, folder_of};
use rock_harness::image::{Layout, Packing, Tar, on, sha256};

pub(super) fn tars(samples: &Samples) -> Result<Vec<Vec<u8>>> {
    let mut tars = samples.of("tar")?;
    let packed = [Packing::Gzip, Packing::Zstd].map(|packing| packing.pack(&tars[0]));
    // Damage to a compressed stream seldom reaches tar's headers.
    tars.extend_from_within(..);
    tars.extend(packed);
    Ok(tars)
}

/// What a compressed input unpacks to, as far as it does.
fn decompressed(input: &[u8]) -> Option<Vec<u8>> {
    let decoder: Box<dyn Read> = match input {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(input)),
        [0x28, 0xb5, ..] => Box::new(zstd::Decoder::new(input).ok()?),
        _ => return None,
    };
    let mut bytes = Vec::new();
    let _ = decoder.take(1 << 24).read_to_end(&mut bytes);
    Some(bytes)
}

fn with_checksums(tar: &[u8]) -> Vec<u8> {
    let mut tar = tar.to_vec();
    for block in tar.chunks_exact_mut(512).filter(|block| block[257..].starts_with(b"ustar")) {
        let mut header = tar::Header::from_byte_slice(block).clone();
        header.set_cksum();
        block.copy_from_slice(header.as_bytes());
    }
    tar
}

pub(super) fn archive(input: &[u8], _: &Samples) -> Result<String> {
    let packed = match decompressed(input) {
        Some(_) => input.to_vec(),
        None => Packing::Gzip.pack(&with_checksums(input)),
    };
    let folder = folder_of(&[("archive", &packed)]);
    let outcome = rock_build::unpack(&folder.path().join("archive"), &folder.path().join("in/out"));
    let count = |path: &str| fs::read_dir(folder.path().join(path)).unwrap().count();
    assert_eq!([count(""), count("in")], [2, 1], "something was written outside");
    outcome?;
    Ok("an archive".into())
}

/// The input lies over a layer of files for it to hide, and of links for it to go through.
pub(super) fn layer(input: &[u8], _: &Samples) -> Result<String> {
    let lower = Tar::default().file("lib/old", "").link("up", "../..").link("loop", "loop");
    let (layout, plain) = (Layout::new(), decompressed(input));
    let upper = if plain.is_some() { input.to_vec() } else { with_checksums(input) };
    let manifest = layout.manifest(&[lower.bytes(), upper], Packing::Plain, |config| {
        plain.iter().for_each(|plain| config["rootfs"]["diff_ids"][1] = sha256(plain).into());
    });
    let image = Image::open(&layout.reference(&layout.document(&manifest)).parse()?)?;
    let (tree, mut places) = (image.tree()?, Vec::new());
    for (path, node) in tree.walk("/") {
        let real = tree.resolve(&path).unwrap_or_default();
        assert!(
            [path, real].iter().flat_map(|it| it.components()).all(|it| it != Component::ParentDir)
        );
        if let Node::File(file) = node {
            places.push(file.place);
        }
    }
    image.extract(places, |_, contents| io::copy(contents, &mut io::sink()).map(drop)).unwrap();
    Ok("a layer".into())
}

/// A folder with an image, and that image's index and manifest.
fn sound() -> (Layout, Value, Value) {
    let layout = Layout::new();
    let manifest = layout.manifest(&[Tar::default().file("a", "").bytes()], Packing::Plain, |_| ());
    let image = layout.document(&manifest);
    let index = layout.index(&[on(&image, "linux", "arm64"), on(&image, "linux", "amd64")]);
    (layout, index, manifest)
}

pub(super) fn documents(_: &Samples) -> Result<Vec<Vec<u8>>> {
    let (layout, index, manifest) = sound();
    let stored = |descriptor| fs::read(layout.path(descriptor));
    Ok(vec![stored(&index)?, manifest.to_string().into(), stored(&manifest["config"])?])
}

/// The input is tried as a folder's list, as an index or a manifest, and as a configuration.
pub(super) fn document(input: &[u8], _: &Samples) -> Result<String> {
    let (layout, _, mut manifest) = sound();
    let open = |name: String| anyhow::Ok(Image::open(&name.parse()?)?.tree().map(drop)?);
    let blob = layout.blob("application/vnd.oci.image.config.v1+json", input);
    let as_manifest = open(layout.reference(&blob));
    manifest["config"] = json!(blob);
    let as_config = open(layout.reference(&layout.document(&manifest)));
    fs::write(layout.0.path().join("index.json"), input)?;
    assert!(open(layout.name()).is_err(), "a name without a digest was opened");
    match (as_manifest, as_config) {
        (Err(first), Err(second)) => Err(second.context(first)),
        _ => Ok("an image".into()),
    }
}
