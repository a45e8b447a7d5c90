//! The JSON documents of an image: their kinds and their size limit.

use std::fmt::Display;

use serde::de::DeserializeOwned;

use crate::oci::{ErrorKind, Result};

pub(crate) const MANIFEST_LIMIT: u64 = 4 << 20;
/// The media types of indexes and manifests. An index's entry of any other is passed over.
pub(crate) const DOCUMENTS: [&str; 4] = [
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
    "application/vnd.docker.distribution.manifest.v2+json",
];

pub(crate) fn within(size: u64, limit: u64, subject: impl Display) -> Result<()> {
    match size <= limit {
        true => Ok(()),
        false => Err(ErrorKind::Unsupported.because(format!("{subject} has over {limit} bytes"))),
    }
}

pub(crate) fn parse<T: DeserializeOwned>(
    json: &[u8],
    limit: u64,
    subject: impl Display,
) -> Result<T> {
    within(json.len() as u64, limit, &subject)?;
    serde_json::from_slice(json)
        .map_err(|error| ErrorKind::Corrupt.because(format!("{subject} is malformed: {error}")))
}
