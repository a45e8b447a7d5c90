//! A file named by its hash, with the places that publish it.

use serde::{Deserialize, Serialize};

/// One file to download. It is read from TOML:
///
/// ```toml
/// file = "rocblas_6.4.4.orig.tar.gz"
/// sha256 = "bc37..."
/// debian = { folder = "pool/main/r/rocblas", sha1 = "e123..." }
/// upstream = { url = "https://...", sha256 = "..." }  # sha256 only where the bytes differ
/// conda = "linux-64"                                  # a conda-forge package's platform
/// ```
///
/// Only the hashes enter cache keys, so a new place for the same bytes rebuilds nothing.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub(crate) file: String,
    pub(crate) sha256: String,
    #[serde(skip_serializing)]
    pub(crate) debian: Option<Debian>,
    #[serde(skip_serializing)]
    pub(crate) upstream: Option<Upstream>,
    #[serde(skip_serializing)]
    pub(crate) conda: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Debian {
    /// The file's folder on a mirror, which it leaves when it is superseded.
    pub(crate) folder: String,
    /// Its name in the permanent archive. The bytes are still checked by SHA-256.
    pub(crate) sha1: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Upstream {
    pub(crate) url: String,
    pub(crate) sha256: Option<String>,
}

impl Pin {
    /// The file's name.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The file's SHA-256, in hexadecimal.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    fn hashes(&self) -> impl Iterator<Item = &String> {
        let upstream = self.upstream.as_ref().and_then(|upstream| upstream.sha256.as_ref());
        std::iter::once(&self.sha256).chain(upstream)
    }

    pub(crate) fn accepts(&self, sha256: &str) -> bool {
        self.hashes().any(|pinned| pinned.eq_ignore_ascii_case(sha256))
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if self.file.contains('/') || !crate::tree::stays_inside(&self.file) {
            return Err(format!("`{}` is not a plain file name", self.file));
        }
        let is_hash = |text: &str| text.len() == 64 && text.bytes().all(|b| b.is_ascii_hexdigit());
        match self.hashes().find(|hash| !is_hash(hash)) {
            Some(hash) => Err(format!("sha256 `{hash}` is not 64 hexadecimal digits")),
            None => Ok(()),
        }
    }
}
