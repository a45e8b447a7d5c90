//! One image for one platform: its manifest, its configuration and passes over its layers.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Read};

use crate::oci::blob::{Watcher, require_sha256};
use crate::oci::document;
use crate::oci::entries::{self, Stop};
use crate::oci::source::{self, Source};
use crate::oci::spec::{Descriptor, Digest, ImageConfiguration, MediaType, RootFs};
use crate::oci::tree::Builder;
use crate::oci::{Blob, ErrorKind, File, Layer, Place, Reference, Result, Tree};

const CONFIG_LIMIT: u64 = 16 << 20;
/// Docker stops at 127, and overlayfs at 500.
const LAYER_LIMIT: usize = 1024;
const DOCKER_CONFIG: &str = "application/vnd.docker.container.image.v1+json";

/// An image for linux/amd64, whose manifest and configuration have been read and verified.
///
/// Layers are fetched anew each time that they are read.
pub struct Image {
    source: Source,
    digest: Digest,
    layers: Vec<Descriptor>,
    config: ImageConfiguration,
    config_bytes: Vec<u8>,
    watcher: Box<Watcher>,
}

impl Image {
    /// Opens the image that a digest names, or the linux/amd64 image of the index that it names.
    ///
    /// A reference without a digest is refused as [`ErrorKind::Unpinned`].
    pub fn open(reference: &Reference) -> Result<Self> {
        Self::open_with(reference, |_| ())
    }

    /// [`open`](Self::open), and whenever the registry asks for a wait, `on_wait` is given a line
    /// for the user.
    pub fn open_with(reference: &Reference, on_wait: fn(&str)) -> Result<Self> {
        let source = Source::open(&reference.store, on_wait)?;
        let Some(digest) = reference.digest() else {
            let unpinned = format!("{reference} has no digest, so what it names may change");
            return Err(match source.find(reference.tag()) {
                Ok(digest) => ErrorKind::Unpinned
                    .because(format!("{unpinned}; at present it is {}", reference.pinned(digest))),
                Err(error) => error.kind().because(format!(
                    "{unpinned}; add @sha256:.. to it. Looking that up failed: {error}"
                )),
            });
        };
        let (digest, manifest) = source.manifest(digest)?;

        let stated = manifest.config();
        let kind = stated.media_type();
        if *kind != MediaType::ImageConfig && kind.as_ref() != DOCKER_CONFIG {
            let message = format!("{reference} is no container image, but an artifact of {kind}");
            return Err(ErrorKind::Unsupported.because(message));
        }
        let subject = "the image's configuration";
        document::within(stated.size(), CONFIG_LIMIT, subject)?;
        let mut config_bytes = Vec::new();
        Blob::new(source.blob(stated)?, stated.clone(), &|_, _| ())
            .read_to_end(&mut config_bytes)?;
        let config: ImageConfiguration = document::parse(&config_bytes, CONFIG_LIMIT, subject)?;
        let (os, architecture) = (config.os(), config.architecture());
        if !source::is_ours(os, architecture) {
            let message = format!("the image is for {os}/{architecture}, not for linux/amd64");
            return Err(ErrorKind::Unsupported.because(message));
        }

        let layers = manifest.layers().iter().map(as_oci).collect::<Result<Vec<_>>>()?;
        let (listed, described) = (layers.len(), config.rootfs().diff_ids().len());
        if listed != described {
            let message = format!("the manifest has {listed} layers, but {subject} {described}");
            return Err(ErrorKind::Corrupt.because(message));
        }
        if listed > LAYER_LIMIT {
            let message = format!("the image has {listed} layers, and the limit is {LAYER_LIMIT}");
            return Err(ErrorKind::Unsupported.because(message));
        }
        check_rootfs(config.rootfs())?;
        let watcher = Box::new(|_: &Descriptor, _| ());
        Ok(Self { source, digest, layers, config, config_bytes, watcher })
    }

    /// Has `watcher` told, as any blob is read, how many of its bytes have come.
    pub fn watch(&mut self, watcher: impl Fn(&Descriptor, u64) + Send + Sync + 'static) {
        self.watcher = Box::new(watcher);
    }

    /// The digest of its own manifest, which is not the reference's if that named an index.
    pub fn digest(&self) -> &Digest {
        &self.digest
    }

    /// Its configuration.
    pub fn config(&self) -> &ImageConfiguration {
        &self.config
    }

    /// Its configuration as published, with any fields that OCI does not define.
    pub fn config_bytes(&self) -> &[u8] {
        &self.config_bytes
    }

    /// Its layers, lowest first, with OCI's media types in place of Docker's.
    pub fn layers(&self) -> &[Descriptor] {
        &self.layers
    }

    /// A blob as it is stored.
    pub fn blob(&self, descriptor: &Descriptor) -> Result<Blob<'_>> {
        Ok(Blob::new(self.source.blob(descriptor)?, descriptor.clone(), &*self.watcher))
    }

    /// The tar stream of one of [`layers`](Self::layers).
    pub fn layer(&self, index: usize) -> Result<Layer<'_>> {
        let absent = || ErrorKind::NotFound.because(format!("no layer has the index {index}"));
        let descriptor = self.layers.get(index).ok_or_else(absent)?;
        let name = format!("layer {} ({})", index + 1, descriptor.digest());
        Layer::new(self.blob(descriptor)?, name, &self.config.rootfs().diff_ids()[index])
    }

    /// Its file system, found by reading every layer once.
    pub fn tree(&self) -> Result<Tree> {
        self.tree_with(|_, _| Ok(()))
    }

    /// As [`tree`](Self::tree), with a note on each file that `note` makes from its size and as
    /// much of its contents as it cares to read.
    pub fn tree_with<T: Clone>(
        &self,
        mut note: impl FnMut(u64, &mut dyn Read) -> io::Result<T>,
    ) -> Result<Tree<T>> {
        let mut builder = Builder::new();
        for (layer, index) in (0..).zip(0..self.layers.len()) {
            entries::visit(self.layer(index)?, |entry| builder.apply(layer, entry, &mut note))?;
        }
        Ok(builder.tree)
    }

    /// Hands the contents at each place to `take`, in one pass over the layers that hold any.
    ///
    /// The contents are verified only once this returns `Ok`; otherwise discard them all.
    pub fn extract(
        &self,
        places: impl IntoIterator<Item = Place>,
        mut take: impl FnMut(Place, &mut dyn Read) -> io::Result<()>,
    ) -> Result<()> {
        let mut places: BTreeSet<_> = places.into_iter().collect();
        let layers: BTreeSet<_> = places.iter().map(|place| place.layer).collect();
        for layer in layers {
            entries::visit(self.layer(layer as usize)?, |entry| {
                let place = Place { layer, entry: entry.number };
                match places.remove(&place) {
                    true => take(place, entry.contents).map_err(Stop::Failed),
                    false => Ok(()),
                }
            })?;
        }
        match places.is_empty() {
            true => Ok(()),
            false => Err(ErrorKind::NotFound.because("a file of another image was asked for")),
        }
    }

    /// The contents of one file of at most `limit` bytes, found by reading its layer once.
    pub fn read<T>(&self, file: &File<T>, limit: u64) -> Result<Vec<u8>> {
        document::within(file.size, limit, "the file")?;
        let mut bytes = Vec::new();
        self.extract([file.place], |_, contents| {
            contents.take(file.size).read_to_end(&mut bytes).map(drop)
        })?;
        Ok(bytes)
    }
}

fn check_rootfs(rootfs: &RootFs) -> Result<()> {
    if rootfs.typ() != "layers" {
        let message =
            format!("the image's rootfs is of type `{:.100}`, not `layers`", rootfs.typ());
        return Err(ErrorKind::Unsupported.because(message));
    }
    rootfs.diff_ids().iter().try_for_each(|id| {
        let malformed = |_| ErrorKind::Corrupt.because(format!("`{id:.100}` is no layer's digest"));
        require_sha256(&id.parse().map_err(malformed)?)
    })
}

fn as_oci(layer: &Descriptor) -> Result<Descriptor> {
    let name: &str = layer.media_type().as_ref();
    let families = ["application/vnd.oci.image.layer.", "application/vnd.docker.image.rootfs."];
    let is_layer = families.iter().any(|family| name.starts_with(family));
    let kind = match name.rsplit_once(".tar").map(|(_, compression)| compression) {
        Some("") if is_layer => MediaType::ImageLayer,
        Some("+gzip" | ".gzip") if is_layer => MediaType::ImageLayerGzip,
        Some("+zstd" | ".zstd") if is_layer => MediaType::ImageLayerZstd,
        _ => {
            let message = format!("a layer is {name}; only tar, in gzip, zstd or plain, is read");
            return Err(ErrorKind::Unsupported.because(message));
        }
    };
    let mut layer = layer.clone();
    layer.set_media_type(kind);
    Ok(layer)
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({})", self.digest)
    }
}
