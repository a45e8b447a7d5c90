//! Lists, paths and text files, as people type and save them.

use std::env;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The words of a list, separated by commas, semicolons or white space, without quotes or brackets.
pub fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c.is_whitespace() || ",;\"'[]".contains(c)).filter(|word| !word.is_empty())
}

/// Expands a leading `~`, which a shell leaves alone in `--out=~/dists` and in quotes.
pub fn path(text: impl AsRef<Path>) -> PathBuf {
    path_under(env::home_dir(), text.as_ref())
}

/// [`path`], for a user whose home folder is `home`.
pub(crate) fn path_under(home: Option<PathBuf>, text: &Path) -> PathBuf {
    match (text.strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}

/// UTF-8 text without a byte-order mark, and with Unix line ends. Invalid bytes become U+FFFD.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// The [`text`] of a file, which must be valid UTF-8 of at most `limit` bytes.
pub fn read(file: &Path, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    if File::open(file)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            limit >> 20
        )));
    }
    if str::from_utf8(&bytes).is_err() || bytes.contains(&0) {
        return Err(io::Error::other("it is not UTF-8 text; save it as UTF-8"));
    }
    Ok(text(&bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_the_same_however_it_is_divided() {
        for list in ["a,b", " a, b,", "a;b\r\n", "\"a\"\t'b'", "a\u{a0}b"] {
            assert_eq!(Vec::from_iter(words(list)), ["a", "b"], "{list:?}");
        }
    }

    #[test]
    fn only_a_leading_tilde_by_itself_is_the_home() {
        assert_eq!(path("~/a"), env::home_dir().unwrap().join("a"));
        assert_eq!([path("~a"), path("a/~")], ["~a", "a/~"].map(PathBuf::from));
    }

    #[test]
    fn a_file_saved_on_windows_is_read_and_another_encoding_or_an_endless_file_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read_back = |bytes: &[u8]| {
            std::fs::write(&file, bytes).unwrap();
            read(file.path(), 1 << 20).map_err(|error| error.to_string())
        };
        assert_eq!(read_back(b"\xef\xbb\xbfa\r\nb").unwrap(), "a\nb");
        for other in [&b"\xff\xfea\0"[..], b"a\0b\0", b"caf\xe9"] {
            assert!(read_back(other).unwrap_err().contains("save it as UTF-8"));
        }
        assert!(read("/dev/zero".as_ref(), 1 << 20).unwrap_err().to_string().contains("1 MiB"));
    }
}
