//! The name of an image, read as loosely as people type it and printed in one form.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::oci::registry::Origin;
use crate::oci::spec::Digest;
use crate::oci::{Error, ErrorKind};

const LENGTH_LIMIT: usize = 4096;
const HUB: &str = "docker.io";
const HUB_ALIASES: [&str; 3] = [HUB, "index.docker.io", "registry-1.docker.io"];
/// skopeo's other ways to name an image.
const TRANSPORTS: [&str; 5] =
    ["docker-archive:", "oci-archive:", "docker-daemon:", "containers-storage:", "dir:"];

/// An image in a registry, or in an OCI layout folder.
///
/// | form | |
/// |---|---|
/// | `[docker://][HOST[:PORT]/]NAME[:TAG][@sha256:HEX]` | a registry; Docker Hub without a host |
/// | `https://HOST[:PORT]/NAME..` | the same, with TLS even on loopback |
/// | `oci:FOLDER[:TAG][@sha256:HEX]` | a folder; `oci:` may be left out before `/`, `./` or `../` |
///
/// Blanks and quotes around it are ignored, and so is case in all but a tag and a folder. Beside
/// a digest, a tag is only a remark.
///
/// ```
/// let reference: rock_dist::oci::Reference = " docker://Debian:12 ".parse()?;
/// assert_eq!(reference.to_string(), "docker.io/library/debian:12");
/// # Ok::<(), rock_dist::oci::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub(crate) store: Store,
    tag: Option<String>,
    digest: Option<Digest>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Store {
    Registry { origin: Origin, repository: String },
    Layout(PathBuf),
}

impl Reference {
    /// The digest that pins it.
    pub fn digest(&self) -> Option<&Digest> {
        self.digest.as_ref()
    }

    /// Its tag.
    pub fn tag(&self) -> Option<&str> {
        self.tag.as_deref()
    }

    /// Whether it names a folder, so that reading it needs no network.
    pub fn is_local(&self) -> bool {
        matches!(self.store, Store::Layout(_))
    }

    pub(crate) fn pinned(&self, digest: Digest) -> Self {
        Self { digest: Some(digest), ..self.clone() }
    }
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.len() > LENGTH_LIMIT {
            let message = format!("an image's name has at most {LENGTH_LIMIT} bytes");
            return Err(ErrorKind::Reference.because(message));
        }
        let text = text.trim_matches(|c| char::is_whitespace(c) || "\"'`‘’“”".contains(c));
        parse(text).map_err(|why| ErrorKind::Reference.because(format!("`{text}`: {why}")))
    }
}

fn parse(text: &str) -> Result<Reference, String> {
    if let Some(transport) = TRANSPORTS.iter().find(|it| after(text, it).is_some()) {
        // `dir:5000/name` and `dir:1.0` are a registry's.
        if !text[transport.len()..].starts_with(|c: char| c.is_ascii_digit()) {
            return Err(format!(
                "`{transport}` is not read; copy the image with `skopeo copy {text} oci:FOLDER`"
            ));
        }
    }
    if after(text, "oci://").is_some_and(|rest| !rest.starts_with('/')) {
        return Err("write `oci:FOLDER` for a folder, or `HOST/NAME` for a registry".into());
    }
    if after(text, "sha256:").is_some() {
        return Err("a digest needs the image's name before it, as in NAME@sha256:..".into());
    }
    let is_path =
        ["/", "./", "../"].iter().any(|it| text.starts_with(it)) && !text.starts_with("//");
    let folder = after(text, "oci:").or(is_path.then_some(text));

    let rest = folder.unwrap_or(text);
    // A folder's name may have an `@` of its own.
    let is_digest = |end: &str| {
        let is_hex = end.len() >= 32 && end.chars().all(|c| c.is_ascii_hexdigit());
        let is_labelled = after(end.trim_start_matches(char::is_whitespace), "sha").is_some();
        folder.is_none() || is_hex || (is_labelled && end.contains(':') && !end.contains('/'))
    };
    let (rest, digest) = match rest.rsplit_once('@').filter(|(_, end)| is_digest(end)) {
        Some((rest, end)) => (rest.trim_end_matches(char::is_whitespace), Some(digest(end)?)),
        None => (rest, None),
    };
    let (name, tag) = match rest.rsplit_once(':').filter(|(_, end)| !end.contains('/')) {
        Some((name, _)) if name.to_ascii_lowercase().ends_with(":sha256") => {
            return Err("a digest follows an `@`, as in NAME@sha256:..".into());
        }
        Some((name, end)) => (name, Some(tag(end)?)),
        None => (rest, None),
    };
    let store = match folder {
        Some(_) => layout(name)?,
        None => registry(name)?,
    };
    Ok(Reference { store, tag, digest })
}

fn digest(text: &str) -> Result<Digest, String> {
    let text = text.replace(char::is_whitespace, "").to_ascii_lowercase();
    match text.split_once(':') {
        Some(("sha256", hex)) if hex.len() != 64 => {
            Err(format!("a digest has 64 hexadecimal digits, and this one has {}", hex.len()))
        }
        Some(("sha256", _)) => text.parse().map_err(|_| "its digest is not hexadecimal".into()),
        _ => Err("`@` must be followed by `sha256:` and 64 hexadecimal digits".into()),
    }
}

fn tag(text: &str) -> Result<String, String> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let fits = text.len() <= 128 && text.chars().all(|c| is_word(c) || c == '.' || c == '-');
    if !fits || !text.starts_with(is_word) {
        return Err(format!(
            "`{text}` is no tag: one has 1 to 128 letters, digits, `_`, `.` or `-`"
        ));
    }
    Ok(text.to_owned())
}

fn layout(folder: &str) -> Result<Store, String> {
    let folder = folder.trim_start_matches(char::is_whitespace);
    if folder.is_empty() {
        return Err("it names no folder".into());
    }
    Ok(Store::Layout(rock_core::typed::path(folder)))
}

fn registry(name: &str) -> Result<Store, String> {
    let name = name.to_ascii_lowercase();
    let (scheme, name) = name.split_once("://").unwrap_or(("docker", &name));
    if name.contains(char::is_whitespace) {
        return Err("an image's name has no blank in it".into());
    }
    let is_host = |first: &str| first.contains(['.', ':']) || first == "localhost";
    let (host, path) = name.split_once('/').filter(|(it, _)| is_host(it)).unwrap_or((HUB, name));
    let is_hub = HUB_ALIASES.contains(&host);
    let mut origin = Origin::new(if is_hub { HUB_ALIASES[2] } else { host })
        .ok_or_else(|| format!("`{host}` is not a host's name, with or without a port"))?;
    match scheme {
        "docker" => {}
        "https" => origin.is_plain = false,
        "http" if origin.is_plain => {}
        "http" => return Err("plain HTTP is used only on loopback; leave out `http://`".into()),
        _ => return Err(format!("`{scheme}://` is not read; write HOST/NAME or oci:FOLDER")),
    }
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    let is_part = |part: &str| {
        let joins = |it: &str| matches!(it, "." | "_" | "__") || it.bytes().all(|c| c == b'-');
        let fits = part.split(is_edge).all(joins);
        fits && part.starts_with(is_edge) && part.ends_with(is_edge)
    };
    if path.len() > 255 || !path.split('/').all(is_part) {
        return Err("an image's name is words of letters, digits, `.`, `_` and `-`, joined by \
                    `/`, as in rocm/dev-ubuntu-24.04@sha256:.."
            .into());
    }
    let library = if is_hub && !path.contains('/') { "library/" } else { "" };
    Ok(Store::Registry { origin, repository: format!("{library}{path}") })
}

/// What follows a prefix that is written in either case.
fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.store {
            Store::Layout(folder) => write!(f, "oci:{}", folder.display())?,
            Store::Registry { origin, repository } => {
                let scheme = if origin.is_loopback && !origin.is_plain { "https://" } else { "" };
                let host = origin.authority.as_str();
                let host = if HUB_ALIASES.contains(&host) { HUB } else { host };
                write!(f, "{scheme}{host}/{repository}")?;
            }
        }
        self.tag.iter().try_for_each(|tag| write!(f, ":{tag}"))?;
        self.digest.iter().try_for_each(|digest| write!(f, "@{digest}"))
    }
}
