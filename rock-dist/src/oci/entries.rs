//! Going through a layer's tar entries in bounded memory, and on to the layer's verified end.

use std::cell::Cell;
use std::io::{self, Read};
use std::path::PathBuf;

use tar::EntryType;

use crate::oci::layer::{FREE_BYTES, too_large};
use crate::oci::{Error, ErrorKind, Layer, Result};

/// The tar crate reads long names and extended headers whole, whatever size they claim.
const HEADER_LIMIT: u64 = 1 << 20;

pub(crate) struct Entry<'a> {
    /// Its position in the layer.
    pub(crate) number: u32,
    /// As it is written, and so not to be trusted.
    pub(crate) path: PathBuf,
    pub(crate) kind: Kind,
    pub(crate) contents: &'a mut dyn Read,
}

pub(crate) enum Kind {
    Folder,
    File { size: u64, is_executable: bool },
    Link(PathBuf),
    HardLink(PathBuf),
    Special,
}

/// Why a pass ended early.
pub(crate) enum Stop {
    /// The layer is at fault.
    Refused(ErrorKind, String),
    /// The caller's own work failed.
    Failed(io::Error),
}

/// A reader that may be told to stop after so many bytes, while something else owns it.
struct Rationed<'a, R> {
    inner: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let too_long = || io::Error::other(format!("an entry's headers pass {HEADER_LIMIT} bytes"));
        self.left.set(self.left.get().checked_sub(count as u64).ok_or_else(too_long)?);
        Ok(count)
    }
}

pub(crate) fn visit(
    mut layer: Layer<'_>,
    visitor: impl FnMut(Entry<'_>) -> Result<(), Stop>,
) -> Result<()> {
    match each(&mut layer, visitor) {
        Ok(()) => Ok(io::copy(&mut layer, &mut io::sink()).map(drop)?),
        Err(Stop::Refused(kind, problem)) => Err(layer.refusal(kind, problem)),
        Err(Stop::Failed(error)) => Err(error.into()),
    }
}

fn each(
    layer: &mut Layer<'_>,
    mut visitor: impl FnMut(Entry<'_>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (left, limit, mut sparse) = (Cell::new(HEADER_LIMIT), layer.limit(), 0_u64);
    let mut archive = tar::Archive::new(Rationed { inner: layer, left: &left });
    for (number, entry) in (0..=u32::MAX).zip(archive.entries().map_err(malformed)?) {
        let mut entry = entry.map_err(malformed)?;
        left.set(u64::MAX);
        let (size, path) = (entry.size(), entry.path().map_err(malformed)?.into_owned());
        // Holes take no room in the stream, so no count of its bytes would ever stop them.
        if entry.header().entry_type() == EntryType::GNUSparse {
            sparse = sparse.saturating_add(size);
        }
        let shown = path.display();
        if sparse > FREE_BYTES {
            return Err(unsupported(format!(
                "its sparse files pass {FREE_BYTES} bytes at {shown}"
            )));
        } else if size > limit {
            return Err(unsupported(format!("with {shown}, {}", too_large(limit))));
        } else if is_pax_sparse(&mut entry) {
            return Err(unsupported(format!("{shown} is a sparse file in pax's form")));
        }
        let kind = kind(&entry).map_err(malformed)?;
        let mut contents = entry.by_ref().take(size);
        if let Some(kind) = kind {
            visitor(Entry { number, path: path.clone(), kind, contents: &mut contents })?;
        }
        io::copy(&mut contents, &mut io::sink()).map_err(malformed)?;
        if contents.limit() > 0 {
            let problem = format!("it ends in the middle of {shown}");
            return Err(Stop::Refused(ErrorKind::Corrupt, problem));
        }
        left.set(HEADER_LIMIT);
    }
    Ok(())
}

/// `None` for an entry that stands for no file.
fn kind(entry: &tar::Entry<'_, impl Read>) -> io::Result<Option<Kind>> {
    let target = || io::Result::Ok(entry.link_name()?.unwrap_or_default().into_owned());
    Ok(Some(match entry.header().entry_type() {
        EntryType::XGlobalHeader => return Ok(None),
        EntryType::Directory => Kind::Folder,
        // The oldest tar marks a folder by its last character alone.
        EntryType::Regular if entry.path_bytes().ends_with(b"/") => Kind::Folder,
        EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
            Kind::File { size: entry.size(), is_executable: entry.header().mode()? & 0o111 != 0 }
        }
        EntryType::Symlink => Kind::Link(target()?),
        EntryType::Link => Kind::HardLink(target()?),
        _ => Kind::Special,
    }))
}

/// The tar crate would give such a file under another name, and without its holes.
fn is_pax_sparse(entry: &mut tar::Entry<'_, impl Read>) -> bool {
    // Asking a header of pax's own would read it whole.
    entry.header().entry_type() == EntryType::Regular
        && (entry.pax_extensions().into_iter().flatten().flatten().flatten())
            .any(|record| record.key_bytes().starts_with(b"GNU.sparse."))
}

fn unsupported(problem: String) -> Stop {
    Stop::Refused(ErrorKind::Unsupported, problem)
}

fn malformed(error: io::Error) -> Stop {
    match Error::inside(&error) {
        Some(_) => Stop::Failed(error),
        None => Stop::Refused(ErrorKind::Corrupt, format!("it is no sound tar archive: {error}")),
    }
}
