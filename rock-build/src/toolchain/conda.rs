//! Installs one conda package into a prefix.
//!
//! The packages are pinned, so nothing is solved and none of their scripts runs. rattler's own
//! installer would bring an asynchronous HTTP stack into every build script.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{fs, io};

use memchr::memmem;
use rattler_conda_types::package::{FileMode, PackageFile, PathsJson};

use crate::archive::unpack_conda;
use crate::error::{Cause, IoContext, Result};
use crate::series::Package;
use crate::tree;

/// Unpacks `archive` into `prefix`, which will be renamed to `home`.
pub(super) fn install(
    archive: &Path,
    Package { only, strings, .. }: &Package,
    prefix: &Path,
    home: &Path,
    scratch: &Path,
) -> Result<()> {
    let keep = |path: &Path| {
        let path = path.as_os_str().as_bytes();
        only.is_empty() || only.iter().any(|start| path.starts_with(start.as_bytes()))
    };
    tree::reset(scratch)?;
    unpack_conda(archive, "info-", scratch, &|path| path == PathsJson::package_path())?;
    unpack_conda(archive, "pkg-", prefix, &keep)?;
    for entry in PathsJson::from_package_directory(scratch).at("read", archive)?.paths {
        let path = prefix.join(&entry.relative_path);
        let Some(placeholder) = entry.prefix_placeholder else { continue };
        if !keep(&entry.relative_path) || path.is_symlink() {
            continue;
        }
        // Shared libraries may travel in a dist, so they must not name this machine's cache. They
        // find each other by $ORIGIN.
        let travels = entry.relative_path.parent() == Some(Path::new("lib"));
        let bytes = fs::read(&path).at("read", &path)?;
        let (old, home) = (placeholder.placeholder.as_bytes(), home.as_os_str().as_bytes());
        let mut fitted = match placeholder.file_mode {
            FileMode::Text => replace(&bytes, old, &spelling(home, &entry.relative_path)),
            FileMode::Binary => {
                replace_in_c_strings(bytes, old, if travels { b"/usr" } else { home }).ok_or_else(
                    || Cause::Usage("the cache's path is too long; shorten ROCK_CACHE".into()),
                )?
            }
        };
        for (old, new) in strings.iter().filter(|_| travels) {
            fitted = replace_in_c_strings(fitted, old.as_bytes(), new.as_bytes())
                .ok_or_else(|| Cause::invalid(archive, format!("{new} is longer than {old}")))?;
        }
        overwrite(&path, &fitted).at("write", &path)?;
    }
    Ok(())
}

/// How the text file `file` names `home`. Two kinds of file that builds read end a word at a space.
fn spelling(home: &[u8], file: &Path) -> Vec<u8> {
    match file.extension().filter(|_| home.contains(&b' ')).and_then(|end| end.to_str()) {
        Some("cfg") => replace(home, b" ", b"\\ "),
        // Upstream splits pkg-config's answers again. This way they go through the cache's alias.
        Some("pc") => {
            format!("${{pcfiledir}}{}", "/..".repeat(file.components().count() - 1)).into()
        }
        _ => home.into(),
    }
}

/// Some files are read-only, and some are hard links of others that are fitted in their turn.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mode = path.metadata()?.permissions().mode();
    fs::remove_file(path)?;
    fs::write(path, bytes)?;
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}

fn replace(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let (mut result, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for at in memmem::find_iter(bytes, old) {
        result.extend_from_slice(&bytes[copied..at]);
        result.extend_from_slice(new);
        copied = at + old.len();
    }
    result.extend_from_slice(&bytes[copied..]);
    result
}

/// Pads each changed string with NULs, so that no offset moves. `None` if `new` does not fit.
fn replace_in_c_strings(mut bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Option<Vec<u8>> {
    old.len().checked_sub(new.len())?;
    let mut from = 0;
    while let Some(start) = memmem::find(&bytes[from..], old).map(|at| from + at) {
        from = memchr::memchr(0, &bytes[start..]).map_or(bytes.len(), |length| start + length);
        let mut string = replace(&bytes[start..from], old, new);
        string.resize(from - start, 0);
        bytes[start..from].copy_from_slice(&string);
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_binary_keeps_its_length_and_its_other_strings() {
        let fitted =
            replace_in_c_strings(b"a\0/place/x:/place/y\0b\0/place".to_vec(), b"/place", b"/p");
        assert_eq!(fitted.unwrap(), b"a\0/p/x:/p/y\0\0\0\0\0\0\0\0\0b\0/p\0\0\0\0");
    }

    #[test]
    fn a_space_in_the_prefix_ends_no_word_of_clangs_or_pkg_configs() {
        let spelt = |home: &str, file: &str| spelling(home.as_bytes(), file.as_ref());
        assert_eq!(spelt("/my home", "bin/clang.cfg"), br"/my\ home");
        assert_eq!(spelt("/my home", "lib/pkgconfig/z.pc"), b"${pcfiledir}/../..");
        assert_eq!(spelt("/my home", "lib/Config.pm"), b"/my home");
        assert_eq!(spelt("/home", "lib/pkgconfig/z.pc"), b"/home");
    }

    #[test]
    fn a_prefix_longer_than_the_placeholder_is_refused() {
        assert_eq!(replace_in_c_strings(b"/p\0".to_vec(), b"/p", b"/long"), None);
    }
}
