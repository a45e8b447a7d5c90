//! The choices that a user makes for a build. None of them changes its result.

use std::env;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::error::{Cause, Result};

/// Where and how hard to build.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The cache's root.
    pub cache: PathBuf,
    /// The most compilers to run at once. `None` takes Cargo's jobserver in a build script, and
    /// elsewhere one for each core. Either way no more run than the memory holds.
    pub jobs: Option<NonZeroUsize>,
    /// Use no network: a file that is in neither the cache nor a local mirror is an error.
    pub offline: bool,
    /// An address or a folder that holds pinned files under their own names; it is asked first.
    pub mirror: Option<String>,
    /// sccache, by its name or its path, to send every compile of a recipe through it.
    pub launcher: Option<PathBuf>,
}

impl Settings {
    /// Reads `ROCK_CACHE`, `ROCK_MIRROR` and `CARGO_NET_OFFLINE`.
    pub fn from_env() -> Result<Self> {
        Ok(Self {
            cache: rock_core::cache::root().map_err(|error| Cause::Usage(error.to_string()))?,
            jobs: None,
            offline: variable("CARGO_NET_OFFLINE").map_or(Ok(false), |value| offline(&value))?,
            mirror: variable("ROCK_MIRROR"),
            launcher: None,
        })
    }
}

/// A variable's value without the blanks around it; an empty one is unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name)?;
    Some(value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

fn offline(value: &str) -> Result<bool> {
    match value.to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => {
            Err(Cause::Usage(format!("CARGO_NET_OFFLINE is `{value}`; write true or false")).into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unclear_offline_switch_is_refused_rather_than_read_as_online() {
        assert!(offline("TRUE").unwrap() && offline("1").unwrap() && !offline("false").unwrap());
        assert!(offline("maybe").unwrap_err().is_usage());
    }
}
