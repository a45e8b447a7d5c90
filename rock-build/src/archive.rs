//! Unpacks tar archives, and Debian and conda packages.
//!
//! A pin shows that a file is the one that was meant, not that it is sound. So nothing is written
//! outside the destination, and what is unpacked has limits.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::error::{Cause, IoContext, Result};
use crate::tree;

const MAX_BYTES: u64 = 64 << 30;
const MAX_MEMBERS: usize = 1 << 20;
/// The tar crate reads long names and extended headers whole, whatever size they claim.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// Four times what `xz -9` asks for. zstd refuses a window over 128 MiB by itself.
const MAX_XZ_KIB: u32 = 256 << 10;

/// Unpacks a Debian or conda package, or a tar archive in gzip, xz or zstd, into `folder`.
///
/// The format is read from the bytes, not from the name. An archive may unpack to 64 GiB, in
/// 1,048,576 members whose headers have 1 MiB each.
pub fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    if begins_with(archive, b"PK\x03\x04")? {
        tree::create(folder)?;
        return unpack_conda(archive, "pkg-", folder, &|_| true);
    }
    unpack_where(archive, folder, &|_| true)
}

/// Unpacks the licences among a conda package's metadata, as `info/licenses` in `folder`.
pub fn unpack_licenses(package: &Path, folder: &Path) -> Result<()> {
    unpack_conda(package, "info-", folder, &|path| path.starts_with("info/licenses"))
}

/// Unpacks a source into `folder`, less its top folder if it is a tar archive and less `skip`.
pub(crate) fn unpack_source(archive: &Path, folder: &Path, skip: &[String]) -> Result<()> {
    let skipped = |path: &Path| skip.iter().any(|skip| path.starts_with(skip));
    if is_debian_package(archive)? {
        return unpack_where(archive, folder, &|path| !skipped(path));
    }
    let outer = folder.with_added_extension("unpacking");
    unpack_where(archive, &outer, &|path| {
        !skipped(&path.iter().skip(1).collect::<std::path::PathBuf>())
    })?;
    let top: Vec<_> =
        fs::read_dir(&outer).and_then(Iterator::collect::<io::Result<_>>).at("list", &outer)?;
    // Patches and the recipe's files would be written wherever a link leads.
    let is_folder = |top: &fs::DirEntry| top.file_type().is_ok_and(|kind| kind.is_dir());
    let top = match &top[..] {
        [top] if is_folder(top) => top,
        _ => {
            return Err(Cause::invalid(
                archive,
                "a source archive must hold exactly one top folder",
            ));
        }
    };
    fs::rename(top.path(), folder).at("create", folder)?;
    tree::remove(&outer)
}

/// [`unpack`], for the members of a Debian package or a tar archive that `keep` accepts.
pub fn unpack_where(archive: &Path, folder: &Path, keep: &dyn Fn(&Path) -> bool) -> Result<()> {
    tree::create(folder)?;
    let file = File::open(archive).at("read", archive)?;
    if !is_debian_package(archive)? {
        return untar(file, folder, keep).at("unpack into", folder);
    }
    let mut members = ar::Archive::new(file);
    while let Some(member) = members.next_entry() {
        let member = member.at("read", archive)?;
        if member.header().identifier().starts_with(b"data.tar") {
            return untar(member, folder, keep).at("unpack into", folder);
        }
    }
    Err(Cause::invalid(archive, "this Debian package has no data.tar member"))
}

/// A .conda file is a zip of two zstd tar archives, `info-*` and `pkg-*`.
pub(crate) fn unpack_conda(
    archive: &Path,
    start: &str,
    folder: &Path,
    keep: &dyn Fn(&Path) -> bool,
) -> Result<()> {
    let invalid = |error| Cause::invalid(archive, error);
    let mut zip =
        zip::ZipArchive::new(File::open(archive).at("read", archive)?).map_err(invalid)?;
    for index in 0..zip.len() {
        let member = zip.by_index(index).map_err(invalid)?;
        if member.name_raw().starts_with(start.as_bytes()) {
            return untar(member, folder, keep).at("unpack into", folder);
        }
    }
    Err(Cause::invalid(archive, format!("this conda package has no {start}* member")))
}

fn is_debian_package(archive: &Path) -> Result<bool> {
    begins_with(archive, b"!<arch>\n")
}

fn begins_with(archive: &Path, magic: &[u8]) -> Result<bool> {
    let mut reader = BufReader::new(File::open(archive).at("read", archive)?);
    Ok(reader.fill_buf().at("read", archive)?.starts_with(magic))
}

/// Unpacks the members of a compressed tar stream for whose paths `keep` holds.
fn untar(stream: impl Read, folder: &Path, keep: &dyn Fn(&Path) -> bool) -> io::Result<()> {
    let (left, mut total) = (Cell::new(MAX_HEADER_BYTES), 0_u64);
    let mut archive = tar::Archive::new(Rationed { inner: decompress(stream)?, left: &left });
    for (number, member) in archive.entries()?.enumerate() {
        let mut member = member?;
        total = total.saturating_add(member.size());
        if total > MAX_BYTES || number == MAX_MEMBERS {
            let limits = format!("{} GiB or {MAX_MEMBERS} members", MAX_BYTES >> 30);
            return Err(io::Error::other(format!("the archive holds over {limits}")));
        }
        left.set(member.size() + MAX_HEADER_BYTES);
        let path = member.path()?.into_owned();
        if keep(path.strip_prefix(".").unwrap_or(&path)) && !member.unpack_in(folder)? {
            return Err(io::Error::other(format!("`{}` leads outside it", path.display())));
        }
    }
    Ok(())
}

/// A reader that fails once it has given as many bytes as are `left`.
struct Rationed<'a, R> {
    inner: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let over = || io::Error::other(format!("a member's headers pass {MAX_HEADER_BYTES} bytes"));
        self.left.set(self.left.get().checked_sub(count as u64).ok_or_else(over)?);
        Ok(count)
    }
}

fn decompress<'a>(stream: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut stream = BufReader::with_capacity(1 << 16, stream);
    Ok(match stream.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(stream)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            Box::new(lzma_rust2::XzReader::new_mem_limit(stream, true, MAX_XZ_KIB))
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::with_buffer(stream)?),
        _ => return Err(io::Error::other("the archive is in none of gzip, xz and zstd")),
    })
}

#[cfg(test)]
mod tests {
    use tar::{EntryType, Header};

    use super::*;

    /// Why a source of one member, which claims this size and is followed by zeros, is refused.
    fn refusal(kind: EntryType, size: u64) -> String {
        let mut header = Header::new_gnu();
        header.set_path("top").and_then(|()| header.set_link_name("..")).unwrap();
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_mtime(0);
        header.set_cksum();
        let folder = tempfile::tempdir().unwrap();
        let (archive, tar) = (folder.path().join("a"), header.as_bytes().chain(io::repeat(0)));
        fs::write(&archive, zstd::encode_all(tar.take(4 << 20), 1).unwrap()).unwrap();
        unpack_source(&archive, &folder.path().join("out"), &[]).unwrap_err().to_string()
    }

    #[test]
    fn an_archive_past_a_limit_or_with_a_link_for_its_top_is_refused() {
        for (kind, size, words) in [
            (EntryType::Regular, MAX_BYTES + 1, "over 64 GiB"),
            (EntryType::GNULongName, 1 << 40, "headers pass 1048576"),
            (EntryType::Symlink, 0, "exactly one top folder"),
        ] {
            let message = refusal(kind, size);
            assert!(message.contains(words), "{message}");
        }
    }
}
