//! A registry and a folder behind one face, and the way from a digest to one platform's manifest.

use std::io::Read;

use serde::Deserialize;
use serde::de::IgnoredAny;
use sha2::{Digest as _, Sha256};

use crate::oci::blob::{digest_of, require_sha256};
use crate::oci::document::{DOCUMENTS, MANIFEST_LIMIT, parse, within};
use crate::oci::layout::Layout;
use crate::oci::reference::Store;
use crate::oci::registry::{Download, Registry};
use crate::oci::spec::{Arch, Descriptor, Digest, ImageIndex, ImageManifest, Os};
use crate::oci::{ErrorKind, Result};

const NESTING_LIMIT: usize = 4;

pub(crate) enum Source {
    Registry(Registry),
    Layout(Layout),
}

/// Enough of a document to tell what it is. Its `mediaType` is optional, and so is no guide.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outline {
    schema_version: u32,
    manifests: Option<IgnoredAny>,
    layers: Option<IgnoredAny>,
}

impl Source {
    pub(crate) fn open(store: &Store, on_wait: fn(&str)) -> Result<Self> {
        Ok(match store {
            Store::Registry { origin, repository } => {
                Self::Registry(Registry::new(origin, repository, on_wait))
            }
            Store::Layout(folder) => Self::Layout(Layout::open(folder)?),
        })
    }

    /// The digest that a tag stands for at present.
    pub(crate) fn find(&self, tag: Option<&str>) -> Result<Digest> {
        match self {
            Self::Layout(layout) => layout.find(tag),
            Self::Registry(registry) => {
                let bytes = registry.manifest(tag.unwrap_or("latest"), MANIFEST_LIMIT + 1)?;
                parse::<Outline>(&bytes, MANIFEST_LIMIT, "the registry's manifest")?;
                Ok(digest_of(Sha256::new_with_prefix(bytes)))
            }
        }
    }

    /// The manifest for linux/amd64 that a digest leads to, and its own digest.
    pub(crate) fn manifest(&self, digest: &Digest) -> Result<(Digest, ImageManifest)> {
        let (mut digest, mut size) = (digest.clone(), None);
        for _ in 0..=NESTING_LIMIT {
            let bytes = self.document(&digest, size)?;
            let subject = format!("the manifest {digest}");
            let outline: Outline = parse(&bytes, MANIFEST_LIMIT, &subject)?;
            if outline.schema_version != 2 {
                let message = format!("{subject} has schema {}, not 2", outline.schema_version);
                return Err(ErrorKind::Unsupported.because(message));
            }
            if outline.manifests.is_none() {
                return Ok((digest, parse(&bytes, MANIFEST_LIMIT, &subject)?));
            }
            // Tools that go by a registry's label would take one digest for two images.
            if outline.layers.is_some() {
                let message = format!("{subject} is both an index and an image's manifest");
                return Err(ErrorKind::Corrupt.because(message));
            }
            let index: ImageIndex = parse(&bytes, MANIFEST_LIMIT, &subject)?;
            let chosen = choose(index.manifests())?;
            (digest, size) = (chosen.digest().clone(), Some(chosen.size()));
        }
        Err(ErrorKind::Unsupported.because(format!("its indexes nest over {NESTING_LIMIT} deep")))
    }

    /// A blob's bytes, not yet verified.
    pub(crate) fn blob(&self, blob: &Descriptor) -> Result<Box<dyn Read + '_>> {
        require_sha256(blob.digest())?;
        Ok(match self {
            Self::Registry(registry) => Box::new(Download::new(registry, blob)),
            Self::Layout(layout) => Box::new(layout.blob(blob.digest())?),
        })
    }

    fn document(&self, digest: &Digest, size: Option<u64>) -> Result<Vec<u8>> {
        require_sha256(digest)?;
        let bytes = match self {
            Self::Registry(registry) => registry.manifest(digest.as_ref(), MANIFEST_LIMIT + 1),
            Self::Layout(layout) => layout.manifest(digest, MANIFEST_LIMIT + 1),
        }?;
        let (found, length) = (digest_of(Sha256::new_with_prefix(&bytes)), bytes.len() as u64);
        within(length, MANIFEST_LIMIT, format_args!("the manifest {digest}"))?;
        let problem = match size {
            _ if found != *digest => format!("has the wrong digest: its bytes give {found}"),
            Some(size) if size != length => format!("has {length} bytes; its index says {size}"),
            _ => return Ok(bytes),
        };
        Err(ErrorKind::Corrupt.because(format!("the manifest {digest} {problem}")))
    }
}

/// The entry for any x86-64 Linux, else for a later level of x86-64, else one that names none.
fn choose(entries: &[Descriptor]) -> Result<&Descriptor> {
    let is_image = |entry: &&Descriptor| {
        let mut remarks = entry.annotations().iter().flatten();
        let is_attestation = remarks.any(|(key, _)| key == "vnd.docker.reference.type");
        let is_config =
            |kind: &str| kind.contains("image.config") || kind.contains("container.image");
        DOCUMENTS.contains(&entry.media_type().as_ref())
            && !is_attestation
            && entry.artifact_type().iter().all(|kind| is_config(kind.as_ref()))
    };
    let rank = |entry: &Descriptor| match entry.platform() {
        Some(it) if is_ours(it.os(), it.architecture()) => Some((false, it.variant().clone())),
        Some(_) => None,
        None => Some((true, None)),
    };
    let images = || entries.iter().filter(is_image);
    images().filter(|it| rank(it).is_some()).min_by_key(|it| rank(it)).ok_or_else(|| {
        let platforms = images().flat_map(Descriptor::platform).take(20);
        let held: Vec<_> =
            platforms.map(|it| format!("{}/{}", it.os(), it.architecture())).collect();
        let held = if held.is_empty() { "no platform".to_owned() } else { held.join(", ") };
        ErrorKind::Unsupported.because(format!("the image is for {held}, not for linux/amd64"))
    })
}

pub(crate) fn is_ours(os: &Os, architecture: &Arch) -> bool {
    *os == Os::Linux && *architecture == Arch::Amd64
}
