//! A blob's bytes, checked against its descriptor as they are read.

use std::fmt;
use std::io::{self, Read};

use sha2::{Digest as _, Sha256};

use crate::oci::spec::{Descriptor, Digest, DigestAlgorithm};
use crate::oci::{Error, ErrorKind, Result};

/// Is told how many bytes of a blob have been read.
pub(crate) type Watcher = dyn Fn(&Descriptor, u64) + Send + Sync;

/// A blob as it is stored. It ends only once its size and digest have proved right, so what was
/// read is not to be trusted before that. After a failure, every read fails alike.
pub struct Blob<'a> {
    bytes: Box<dyn Read + 'a>,
    descriptor: Descriptor,
    watcher: &'a Watcher,
    hasher: Sha256,
    done: u64,
    outcome: Option<Result<()>>,
}

impl<'a> Blob<'a> {
    pub(crate) fn new(
        bytes: Box<dyn Read + 'a>,
        descriptor: Descriptor,
        watcher: &'a Watcher,
    ) -> Self {
        Self { bytes, descriptor, watcher, hasher: Sha256::new(), done: 0, outcome: None }
    }

    /// The size that its descriptor states.
    pub(crate) fn size(&self) -> u64 {
        self.descriptor.size()
    }

    fn advance(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = loop {
            match self.bytes.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                other => break other?,
            }
        };
        self.hasher.update(&buffer[..count]);
        self.done += count as u64;
        let (digest, size, done) = (self.descriptor.digest(), self.descriptor.size(), self.done);
        let problem = if done > size {
            format!("is longer than the {size} bytes that its manifest gives")
        } else if count > 0 {
            (self.watcher)(&self.descriptor, done);
            return Ok(count);
        } else if done < size {
            format!("was cut after {done} of {size} bytes")
        } else {
            match digest_of(self.hasher.clone()) {
                found if found == *digest => return Ok(0),
                found => format!("has the wrong digest: its bytes give {found}"),
            }
        };
        Err(ErrorKind::Corrupt.because(format!("the blob {digest} {problem}")))
    }
}

impl Read for Blob<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.outcome.is_none() && !buffer.is_empty() {
            match self.advance(buffer) {
                Ok(count @ 1..) => return Ok(count),
                end => self.outcome = Some(end.map(drop)),
            }
        }
        self.outcome.clone().transpose()?;
        Ok(0)
    }
}

impl fmt::Debug for Blob<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Blob({}, at {})", self.descriptor.digest(), self.done)
    }
}

pub(crate) fn digest_of(hasher: Sha256) -> Digest {
    let hex: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{hex}").parse().expect("SHA-256 gives 64 digits")
}

pub(crate) fn require_sha256(digest: &Digest) -> Result<(), Error> {
    match digest.algorithm() {
        DigestAlgorithm::Sha256 => Ok(()),
        _ => Err(ErrorKind::Unsupported.because(format!("{digest} is not a SHA-256 digest"))),
    }
}
