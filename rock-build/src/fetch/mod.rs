//! Gets a pinned file into the cache, from the first place that has the right bytes.

mod apt;
mod http;
mod pin;
mod places;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

pub use pin::Pin;
pub(crate) use places::Places;

use crate::cache::{Cache, Entry, Shelf, Workshop};
use crate::digest::sha256_file;
use crate::error::{Cause, Error, IoContext, Result};
use crate::log::Log;
use crate::progress::Observer;
use crate::tree;
use http::Pieces;
use places::{Address, Place};

/// Why one place did not give the file.
enum Miss {
    /// The place is at fault; another may do better.
    Remote(String),
    /// This machine is at fault, whichever place is asked.
    Local(Error),
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        Self::Local(error)
    }
}

pub(crate) struct Fetcher<'a> {
    pub(crate) cache: &'a Cache,
    pub(crate) places: &'a Places,
    pub(crate) offline: bool,
    pub(crate) observer: &'a Observer,
}

impl Fetcher<'_> {
    /// The cached file. Its bytes match one of the pin's hashes, however long it has lain there.
    pub(crate) fn fetch(&self, pin: &Pin) -> Result<PathBuf> {
        pin.check().map_err(|reason| Cause::Usage(format!("the pin of {}: {reason}", pin.file)))?;
        let entry = self.entry(pin);
        if entry.hold() && !pin.accepts(&sha256_file(entry.path())?) {
            tree::remove(entry.path())?;
        }
        entry.fill(self.observer, |workshop| self.download(pin, workshop))?;
        Ok(entry.path().to_owned())
    }

    /// The pin must have passed its check.
    pub(crate) fn entry(&self, pin: &Pin) -> Entry {
        self.cache.entry(Shelf::Downloads, &pin.file, &pin.sha256[..32])
    }

    fn download(&self, pin: &Pin, workshop: &Workshop<'_>) -> Result<PathBuf> {
        let mut attempts = String::new();
        for place in self.places.of(pin) {
            if self.offline && matches!(place.address, Address::Url(_)) {
                continue;
            }
            // Places that hold the same bytes continue one another's partial file.
            let part = workshop.folder.join(&place.sha256);
            workshop.log.line(&format!("get {}", place.address));
            match receive(pin, &place, &part, workshop.log) {
                Ok(()) => return Ok(part),
                Err(Miss::Local(error)) => return Err(error),
                Err(Miss::Remote(why)) => {
                    workshop.log.line(&why);
                    let _ = write!(attempts, "\n  {}: {why}", place.address);
                }
            }
        }
        let file = pin.file.clone();
        Err(match self.offline && attempts.is_empty() {
            true => Cause::Offline { file }.into(),
            false => Cause::Download { file, attempts }.into(),
        })
    }
}

/// Completes `part` from one place, and checks it. A part that fails the check is not kept.
fn receive(pin: &Pin, place: &Place, part: &Path, log: &Log<'_>) -> std::result::Result<(), Miss> {
    let mut is_retry = false;
    loop {
        let pieces = match &place.address {
            Address::Url(url) => http::get(url, &pin.file, part, log)?,
            Address::File(path) if path.is_file() => {
                fs::copy(path, part).at("write", part).map(|_| Pieces::One)?
            }
            Address::File(_) => return Err(Miss::Remote("no such file".to_owned())),
        };
        let found = sha256_file(part)?;
        if pin.accepts(&found) {
            return Ok(());
        }
        tree::remove(part)?;
        // The bad bytes may be those of an earlier piece, so such a place gets one clean start.
        if pieces == Pieces::One || std::mem::replace(&mut is_retry, true) {
            let expected = &place.sha256;
            return Err(Miss::Remote(format!(
                "wrong checksum: sha256 {found}, expected {expected}"
            )));
        }
    }
}
