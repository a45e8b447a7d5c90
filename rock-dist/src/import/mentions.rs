//! Finding the names of libraries in a binary as it streams by: all that it can hand to `dlopen`.

use std::collections::BTreeSet;
use std::io::{self, Read};

use memchr::memmem;

/// The longest name of a file, and its NUL.
const NAME_LIMIT: usize = 256;
/// Real binaries hold some tens.
const COUNT_LIMIT: usize = 4096;

/// A reader that notes each C string of the form `lib*.so[.N..]`, alone or at the end of a path.
pub(super) struct Mentions<R> {
    inner: R,
    /// The bytes just read, after enough of the earlier ones to hold a name that straddles both.
    window: Vec<u8>,
    pub(super) names: BTreeSet<Box<str>>,
}

impl<R> Mentions<R> {
    pub(super) fn new(inner: R) -> Self {
        Self { inner, window: Vec::new(), names: BTreeSet::new() }
    }
}

impl<R: Read> Read for Mentions<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.window.drain(..self.window.len().saturating_sub(NAME_LIMIT));
        let old = self.window.len();
        self.window.extend_from_slice(&buffer[..count]);
        for at in memmem::find_iter(&self.window, ".so") {
            // A name counts in the window that brings its end, which also holds its beginning.
            if let Some((name, end)) = name_around(&self.window, at)
                && end >= old
                && self.names.len() < COUNT_LIMIT
            {
                self.names.insert(name.into());
            }
        }
        Ok(count)
    }
}

/// The name whose `.so` lies at `at`, and where its NUL lies.
fn name_around(bytes: &[u8], at: usize) -> Option<(&str, usize)> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._+-".contains(byte);
    let start = at - bytes[..at].iter().rev().take(NAME_LIMIT).take_while(is_in_name).count();
    let end = at + bytes[at..].iter().take(NAME_LIMIT).take_while(is_in_name).count();
    let word = str::from_utf8(&bytes[start..end]).ok().filter(|_| bytes.get(end) == Some(&0))?;
    // Other data may run straight into a string.
    let name = &word[word.find("lib")?..];
    stem(name).map(|_| (name, end))
}

/// `librocblas` for `librocblas.so` and for `librocblas.so.5.1-abc`; `None` for other files.
pub(super) fn stem(name: &str) -> Option<&str> {
    let (stem, version) = name.rsplit_once(".so")?;
    let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    let is_version =
        version.strip_prefix('.').is_some_and(|it| it.split('.').all(starts_with_digit));
    (version.is_empty() || is_version).then_some(stem)
}
