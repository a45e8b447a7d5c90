//! Where rock keeps what it downloads and compiles.

#[cfg(feature = "cache")]
mod entry;

use std::env;
use std::ffi::OsString;
use std::path::{self, PathBuf};

#[cfg(feature = "cache")]
pub use self::entry::Entry;

/// No variable names a folder for the cache.
#[derive(Debug, thiserror::Error)]
#[error(
    "no folder for rock's cache: ROCK_CACHE, XDG_CACHE_HOME and HOME are unset; set ROCK_CACHE"
)]
#[non_exhaustive]
pub struct NoCacheFolder;

/// The cache's root: `ROCK_CACHE`, else `$XDG_CACHE_HOME/rock`, else `~/.cache/rock`.
///
/// The path is absolute and may not exist yet. An empty variable counts as unset.
pub fn root() -> Result<PathBuf, NoCacheFolder> {
    root_from(|name| env::var_os(name))
}

fn root_from(variable: impl Fn(&str) -> Option<OsString>) -> Result<PathBuf, NoCacheFolder> {
    let folder = |name| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    folder("ROCK_CACHE")
        .map(|path| crate::typed::path_under(folder("HOME"), &path))
        .or_else(|| Some(folder("XDG_CACHE_HOME").filter(|path| path.is_absolute())?.join("rock")))
        .or_else(|| Some(folder("HOME")?.join(".cache/rock")))
        .and_then(|root| path::absolute(root).ok())
        .ok_or(NoCacheFolder)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(variables: &[(&str, &str)]) -> Option<PathBuf> {
        root_from(|name| variables.iter().find(|v| v.0 == name).map(|v| v.1.into())).ok()
    }

    #[test]
    fn the_most_specific_variable_wins() {
        let all = [("ROCK_CACHE", "/r"), ("XDG_CACHE_HOME", "/x"), ("HOME", "/h")];
        assert_eq!(with(&all), Some("/r".into()));
        assert_eq!(with(&all[1..]), Some("/x/rock".into()));
        assert_eq!(with(&all[2..]), Some("/h/.cache/rock".into()));
        assert_eq!(with(&[]), None);
    }

    #[test]
    fn an_empty_variable_is_unset_and_a_tilde_is_home() {
        assert_eq!(with(&[("ROCK_CACHE", ""), ("HOME", "/h")]), Some("/h/.cache/rock".into()));
        assert_eq!(with(&[("ROCK_CACHE", "~/c"), ("HOME", "/h")]), Some("/h/c".into()));
    }
}
