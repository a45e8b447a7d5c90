//! Unpacks tar archives, and Debian and conda packages.
//!
//! Only files whose hash matched a pin come here, so their size is trusted. Their paths are not:
//! nothing is written outside the destination.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::error::{Cause, IoContext, Result};
use crate::tree;

/// Unpacks a Debian or conda package, or a tar archive in gzip, xz or zstd, into `folder`.
///
/// The format is read from the bytes, not from the name.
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
    let [top] = &top[..] else {
        return Err(Cause::invalid(archive, "a source archive must hold exactly one top folder"));
    };
    fs::rename(top.path(), folder).at("create", folder)?;
    tree::remove(&outer)
}

fn unpack_where(archive: &Path, folder: &Path, keep: &dyn Fn(&Path) -> bool) -> Result<()> {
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
    let mut archive = tar::Archive::new(decompress(stream)?);
    for member in archive.entries()? {
        let mut member = member?;
        let path = member.path()?.into_owned();
        if keep(path.strip_prefix(".").unwrap_or(&path)) && !member.unpack_in(folder)? {
            return Err(io::Error::other(format!("`{}` leads outside it", path.display())));
        }
    }
    Ok(())
}

fn decompress<'a>(stream: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut stream = BufReader::with_capacity(1 << 16, stream);
    Ok(match stream.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(stream)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Box::new(lzma_rust2::XzReader::new(stream, true)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::with_buffer(stream)?),
        _ => return Err(io::Error::other("the archive is in none of gzip, xz and zstd")),
    })
}
