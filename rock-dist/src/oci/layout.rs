//! An OCI image layout: a folder of `index.json` and `blobs/`.

use rock_core::typed;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::oci::document::{MANIFEST_LIMIT, parse};
use crate::oci::spec::{ANNOTATION_REF_NAME, Descriptor, Digest, ImageIndex};
use crate::oci::{ErrorKind, Result};

pub(crate) struct Layout {
    folder: PathBuf,
    images: Vec<Descriptor>,
}

impl Layout {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("index.json");
        if folder.is_file() {
            return Err(ErrorKind::Unsupported.because(format!(
                "{} is a file; if it is the archive of an OCI folder, unpack it first",
                folder.display()
            )));
        }
        let absent = || format!("{} is no OCI folder: it has no index.json", folder.display());
        let bytes = start_of(open(&path, absent)?, MANIFEST_LIMIT + 1)?;
        check_version(folder)?;
        let index: ImageIndex =
            parse(typed::text(&bytes).as_bytes(), MANIFEST_LIMIT, path.display())?;
        Ok(Self { folder: folder.to_owned(), images: index.manifests().clone() })
    }

    /// The digest of the image with this tag; without one, of the only image or of `latest`.
    pub(crate) fn find(&self, tag: Option<&str>) -> Result<Digest> {
        let wanted = tag.unwrap_or("latest");
        // Some tools write the whole reference where the tag belongs.
        let is_wanted = |name: &str| name.rsplit(':').next() == Some(wanted);
        let found = match (tag, &self.images[..]) {
            (None, [only]) => Some(only),
            _ => self.images.iter().find(|image| name(image).is_some_and(is_wanted)),
        };
        let absent = || ErrorKind::NotFound.because(self.lacks(&format!("image `{wanted}`")));
        found.map(|image| image.digest().clone()).ok_or_else(absent)
    }

    /// A manifest or an index, or its first `limit` bytes.
    pub(crate) fn manifest(&self, digest: &Digest, limit: u64) -> Result<Vec<u8>> {
        start_of(open(&self.path(digest), || self.lacks(&format!("image {digest}")))?, limit)
    }

    pub(crate) fn blob(&self, digest: &Digest) -> Result<File> {
        open(&self.path(digest), || format!("{} lacks the blob {digest}", self.folder.display()))
    }

    /// A digest's grammar admits no `/`, so this stays in the folder.
    fn path(&self, digest: &Digest) -> PathBuf {
        self.folder.join("blobs").join(digest.algorithm().as_ref()).join(digest.digest())
    }

    fn lacks(&self, what: &str) -> String {
        let spell = |image| format!("{}@{}", name(image).unwrap_or_default(), image.digest());
        let held: Vec<_> = self.images.iter().take(10).map(spell).collect();
        let held = if held.is_empty() { "nothing".to_owned() } else { held.join(", ") };
        format!("{} has no {what}; it lists {held}", self.folder.display())
    }
}

/// A folder that does not state its version is taken to be of the first.
fn check_version(folder: &Path) -> Result<()> {
    let file = open(&folder.join("oci-layout"), String::new);
    let bytes = file.and_then(|file| start_of(file, MANIFEST_LIMIT)).unwrap_or_default();
    let marker: serde_json::Value =
        serde_json::from_slice(typed::text(&bytes).as_bytes()).unwrap_or_default();
    match marker["imageLayoutVersion"].as_str().filter(|it| !it.starts_with("1.")) {
        Some(version) => Err(ErrorKind::Unsupported.because(format!(
            "{} is an OCI folder of version {version:.100}, and only version 1 is read",
            folder.display()
        ))),
        None => Ok(()),
    }
}

fn name(image: &Descriptor) -> Option<&str> {
    Some(image.annotations().as_ref()?.get(ANNOTATION_REF_NAME)?)
}

fn open(path: &Path, absent: impl Fn() -> String) -> Result<File> {
    // Opening a pipe would block.
    let opened = path.metadata().and_then(|found| match found.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("it is not a file")),
    });
    opened.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => ErrorKind::NotFound.because(absent()),
        _ => ErrorKind::Io.because(format!("cannot read {}: {error}", path.display())),
    })
}

fn start_of(file: File, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
