//! Lists and paths, as people type them in an option.

use std::env;
use std::path::{Path, PathBuf};

/// The words of a list, whatever divides them, and without quotes that no shell took away.
pub fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c.is_whitespace() || ",;\"'".contains(c)).filter(|word| !word.is_empty())
}

/// A shell leaves the `~` in `blas=~/rocBLAS` and in `--out=~/dists` as it is.
pub fn path(text: impl AsRef<Path>) -> PathBuf {
    match (text.as_ref().strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.as_ref().into(),
    }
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
}
