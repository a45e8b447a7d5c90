//! Images in OCI folders, written without the code under test.
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tar::EntryType;
use tempfile::TempDir;

pub const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
pub const INDEX: &str = "application/vnd.oci.image.index.v1+json";

/// A layer's entries. Their names are written as given, however unsound.
#[derive(Clone, Default)]
pub struct Tar(Vec<u8>);

impl Tar {
    pub fn file(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        self.entry(EntryType::Regular, 0o644, path, "", contents.as_ref())
    }

    pub fn folder(self, path: &str) -> Self {
        self.entry(EntryType::Directory, 0o755, path, "", &[])
    }

    pub fn link(self, path: &str, target: &str) -> Self {
        self.entry(EntryType::Symlink, 0o777, path, target, &[])
    }

    pub fn hard_link(self, path: &str, target: &str) -> Self {
        self.entry(EntryType::Link, 0o644, path, target, &[])
    }

    pub fn entry(
        mut self,
        kind: EntryType,
        mode: u32,
        path: &str,
        target: &str,
        contents: &[u8],
    ) -> Self {
        for (long, text) in [(EntryType::GNULongName, path), (EntryType::GNULongLink, target)] {
            if text.len() > 100 {
                self = self.entry(long, 0, "././@LongLink", "", text.as_bytes());
            }
        }
        let mut header = tar::Header::new_gnu();
        let fields = header.as_old_mut();
        for (field, text) in [(&mut fields.name, path), (&mut fields.linkname, target)] {
            field.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
        }
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(contents.len() as u64);
        header.set_cksum();
        self.0.extend(header.as_bytes());
        self.0.extend(contents);
        self.0.resize(self.0.len().next_multiple_of(512), 0);
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        [&self.0[..], &[0; 1024]].concat()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Packing {
    Plain,
    Gzip,
    Zstd,
}

impl Packing {
    pub fn pack(self, tar: &[u8]) -> Vec<u8> {
        match self {
            Self::Plain => tar.to_vec(),
            Self::Gzip => {
                let mut encoder =
                    flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
                encoder.write_all(tar).unwrap();
                encoder.finish().unwrap()
            }
            Self::Zstd => zstd::encode_all(tar, 1).unwrap(),
        }
    }

    fn media_type(self) -> String {
        let ending = ["", "+gzip", "+zstd"][self as usize];
        format!("application/vnd.oci.image.layer.v1.tar{ending}")
    }
}

/// An OCI layout. Its methods return descriptors.
pub struct Layout(pub TempDir);

impl Layout {
    pub fn new() -> Self {
        let layout = Self(tempfile::Builder::new().prefix("oci folder").tempdir().unwrap());
        fs::create_dir_all(layout.0.path().join("blobs/sha256")).unwrap();
        fs::write(layout.0.path().join("oci-layout"), r#"{"imageLayoutVersion":"1.0.0"}"#).unwrap();
        layout.tag(&[]);
        layout
    }

    pub fn blob(&self, media_type: &str, bytes: &[u8]) -> Value {
        let descriptor =
            json!({"mediaType": media_type, "digest": sha256(bytes), "size": bytes.len()});
        fs::write(self.path(&descriptor), bytes).unwrap();
        descriptor
    }

    pub fn document(&self, document: &Value) -> Value {
        self.blob(document["mediaType"].as_str().unwrap(), document.to_string().as_bytes())
    }

    pub fn image(&self, layers: &[Tar]) -> Value {
        let layers: Vec<_> = layers.iter().map(Tar::bytes).collect();
        self.document(&self.manifest(&layers, Packing::Gzip, |_| ()))
    }

    /// Stores layers and a configuration that `edit` has changed. Returns their manifest.
    pub fn manifest(
        &self,
        tars: &[Vec<u8>],
        packing: Packing,
        edit: impl FnOnce(&mut Value),
    ) -> Value {
        let store = |tar: &Vec<u8>| self.blob(&packing.media_type(), &packing.pack(tar));
        let diff_ids: Vec<_> = tars.iter().map(|tar| sha256(tar)).collect();
        let mut config = json!({
            "architecture": "amd64", "os": "linux",
            "config": {"Env": ["PATH=/usr/bin"], "Cmd": null, "Volumes": null, "Labels": null},
            "rootfs": {"type": "layers", "diff_ids": diff_ids},
        });
        edit(&mut config);
        let config = config.to_string();
        json!({
            "schemaVersion": 2, "mediaType": MANIFEST,
            "config": self.blob("application/vnd.oci.image.config.v1+json", config.as_bytes()),
            "layers": tars.iter().map(store).collect::<Vec<_>>(),
        })
    }

    pub fn index(&self, entries: &[Value]) -> Value {
        self.document(&json!({"schemaVersion": 2, "mediaType": INDEX, "manifests": entries}))
    }

    /// Lists these images in `index.json`.
    pub fn tag(&self, images: &[(&str, &Value)]) {
        let tagged = |&(tag, image): &(&str, &Value)| {
            with(image, "annotations", json!({"org.opencontainers.image.ref.name": tag}))
        };
        let entries: Vec<_> = images.iter().map(tagged).collect();
        let index = json!({"schemaVersion": 2, "manifests": entries});
        fs::write(self.0.path().join("index.json"), index.to_string()).unwrap();
    }

    pub fn path(&self, descriptor: &Value) -> PathBuf {
        self.0.path().join("blobs").join(digest(descriptor).replace(':', "/"))
    }

    /// The descriptor of an image's layer.
    pub fn layer(&self, image: &Value, index: usize) -> Value {
        let manifest: Value = serde_json::from_slice(&fs::read(self.path(image)).unwrap()).unwrap();
        manifest["layers"][index].clone()
    }

    /// Changes a stored blob, and leaves its name.
    pub fn damage(&self, descriptor: &Value, change: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = fs::read(self.path(descriptor)).unwrap();
        change(&mut bytes);
        fs::write(self.path(descriptor), bytes).unwrap();
    }

    pub fn name(&self) -> String {
        format!("oci:{}", self.0.path().display())
    }

    pub fn reference(&self, image: &Value) -> String {
        format!("{}@{}", self.name(), digest(image))
    }
}

pub fn digest(descriptor: &Value) -> &str {
    descriptor["digest"].as_str().unwrap()
}

pub fn with(object: &Value, key: &str, value: Value) -> Value {
    let mut object = object.clone();
    object[key] = value;
    object
}

pub fn on(image: &Value, os: &str, architecture: &str) -> Value {
    with(image, "platform", json!({"os": os, "architecture": architecture}))
}

pub fn sha256(bytes: &[u8]) -> String {
    let hex: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{hex}")
}

/// Bytes that do not compress.
pub fn noise(length: usize) -> Vec<u8> {
    (0_u32..).flat_map(|block| Sha256::digest(block.to_le_bytes())).take(length).collect()
}
