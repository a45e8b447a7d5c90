//! The places that are asked for a pinned file, in order.

use std::fmt;
use std::path::{Path, PathBuf};

use rattler_conda_types::ChannelConfig;

use super::{Pin, apt};

/// Every file that Debian ever published, by SHA-1. It serves machines that have no apt sources.
const DEBIAN_ARCHIVE: &str = "https://snapshot.debian.org/file";

/// The roots that a pin's relative places hang from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    pub(crate) mirror: Option<String>,
    pub(crate) debian_mirror: Option<String>,
    pub(crate) debian_archive: Option<String>,
    pub(crate) conda_channel: Option<String>,
}

pub(super) struct Place {
    pub(super) address: Address,
    pub(super) sha256: String,
}

pub(super) enum Address {
    Url(String),
    File(PathBuf),
}

impl Places {
    pub(crate) fn of_this_machine(mirror: Option<String>) -> Self {
        let conda = ChannelConfig::default_with_root_dir(PathBuf::new()).channel_alias;
        Self {
            mirror,
            debian_mirror: apt::debian_mirror(Path::new("/etc/apt")),
            debian_archive: Some(DEBIAN_ARCHIVE.to_owned()),
            conda_channel: Some(join(conda.as_str(), "conda-forge")),
        }
    }

    pub(super) fn of(&self, pin: &Pin) -> Vec<Place> {
        let under = |root: &Option<String>, path: Option<String>| {
            let address = Address::from(join(root.as_deref()?, &path?));
            Some(Place { address, sha256: pin.sha256.clone() })
        };
        let debian = pin.debian.as_ref();
        let upstream = pin.upstream.as_ref().map(|upstream| Place {
            address: upstream.url.clone().into(),
            sha256: upstream.sha256.as_ref().unwrap_or(&pin.sha256).clone(),
        });
        [
            under(&self.mirror, Some(pin.file.clone())),
            under(&self.conda_channel, pin.conda.as_ref().map(|folder| join(folder, &pin.file))),
            under(&self.debian_mirror, debian.map(|debian| join(&debian.folder, &pin.file))),
            upstream,
            under(&self.debian_archive, debian.map(|debian| debian.sha1.clone())),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

fn join(root: &str, path: &str) -> String {
    format!("{}/{path}", root.trim_end_matches('/'))
}

impl From<String> for Address {
    fn from(text: String) -> Self {
        match text.split_once("://") {
            Some(("file", path)) => Self::File(path.into()),
            Some(_) => Self::Url(text),
            None => Self::File(text.into()),
        }
    }
}

/// Leaves out a user name and password, since addresses go into messages and logs.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Url(url) => {
                let (scheme, rest) = url.split_once("://").unwrap_or_default();
                let host_end = rest.find('/').unwrap_or(rest.len());
                let host_start = rest[..host_end].rfind('@').map_or(0, |at| at + 1);
                write!(f, "{scheme}://{}", &rest[host_start..])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirrors_password_is_not_shown() {
        let shown = Address::from("https://me:secret@mirror.test/a@b".to_owned()).to_string();
        assert_eq!(shown, "https://mirror.test/a@b");
    }
}
