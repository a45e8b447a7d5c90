//! Where a request goes, and where a registry may send it on to.

use std::fmt;
use std::net::IpAddr;

use ureq::http::uri::{Authority, PathAndQuery};

/// A server. A token goes to the one that asked for it, and to no other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    /// Its host, and its port if it has one, in lower case.
    pub(crate) authority: String,
    pub(crate) is_loopback: bool,
    /// Whether it is spoken to without TLS.
    pub(crate) is_plain: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Address {
    pub(super) origin: Origin,
    /// From the first `/` on, with the query.
    pub(super) path: String,
}

impl Origin {
    /// A server that is spoken to with TLS unless it is on loopback.
    pub(crate) fn new(text: &str) -> Option<Self> {
        let authority: Authority = text.parse().ok()?;
        let host = authority.host();
        let port = text.strip_prefix(host)?;
        let ip = host.trim_matches(['[', ']']).parse::<IpAddr>();
        let is_label = |label: &str| {
            !label.is_empty()
                && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        let is_loopback =
            ip.as_ref().is_ok_and(IpAddr::is_loopback) || host.eq_ignore_ascii_case("localhost");
        let is_sound = (ip.is_ok() || host.split('.').all(is_label))
            && (port.is_empty() || authority.port_u16().is_some());
        let authority = text.to_ascii_lowercase();
        is_sound.then_some(Self { authority, is_loopback, is_plain: is_loopback })
    }
}

impl Address {
    /// Where a `Location` or a token's realm leads from here.
    pub(super) fn join(&self, location: &str) -> Result<Self, String> {
        let malformed = || "it names a malformed address".to_owned();
        let location = location.split('#').next().unwrap_or_default();
        let scheme = location.split_once("//").filter(|(start, _)| {
            start.is_empty() || (start.ends_with(':') && !start.contains(['/', '?']))
        });
        let (origin, path) = match scheme {
            Some((scheme, rest)) => {
                let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
                let mut origin = Origin::new(authority).ok_or_else(malformed)?;
                origin.is_plain = match scheme.to_ascii_lowercase().as_str() {
                    "" => self.origin.is_plain,
                    "http:" => true,
                    "https:" => false,
                    _ => return Err(malformed()),
                };
                (origin, format!("/{}", path.strip_prefix('/').unwrap_or(path)))
            }
            None if location.starts_with('/') => (self.origin.clone(), location.to_owned()),
            None => {
                let own = self.path.split('?').next().unwrap_or_default();
                let base = match location.starts_with('?') {
                    true => own,
                    false => own.trim_end_matches(|c| c != '/'),
                };
                (self.origin.clone(), format!("{base}{location}"))
            }
        };
        if origin.is_loopback && !self.origin.is_loopback {
            return Err(format!("it leads to this machine's own {}", origin.authority));
        }
        if origin.is_plain && !origin.is_loopback {
            return Err(format!("it leads to {} by plain HTTP", origin.authority));
        }
        path.parse::<PathAndQuery>().map_err(|_| malformed())?;
        Ok(Self { origin, path })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.origin.is_plain { "http" } else { "https" };
        write!(f, "{scheme}://{}{}", self.origin.authority, self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn join(host: &str, location: &str) -> Result<String, String> {
        let from = Address { origin: Origin::new(host).unwrap(), path: "/v2/a/b?x=/y".into() };
        from.join(location).map(|address| address.to_string())
    }

    #[test]
    fn a_location_is_read_relative_to_the_request() {
        for (location, right) in [
            ("HTTPS://Store.invalid/c?s=1#f", "https://store.invalid/c?s=1"),
            ("https://store.invalid?s=1", "https://store.invalid/?s=1"),
            ("//store.invalid:444/c", "https://store.invalid:444/c"),
            ("/c?back=https://x", "https://registry.invalid/c?back=https://x"),
            ("c", "https://registry.invalid/v2/a/c"),
            ("?s=1", "https://registry.invalid/v2/a/b?s=1"),
        ] {
            assert_eq!(join("registry.invalid", location).as_deref(), Ok(right));
        }
    }

    #[test]
    fn only_loopback_is_plain_and_only_loopback_leads_there() {
        assert!(join("localhost:5000", "http://[::1]:6000/c").is_ok());
        for (host, location, words) in [
            ("localhost:5000", "http://store.invalid/c", "plain HTTP"),
            ("localhost:5000", "//store.invalid/c", "plain HTTP"),
            ("localhost:5000", "http://localhost@store.invalid/c", "malformed"),
            ("registry.invalid", "http://registry.invalid/c", "plain HTTP"),
            ("registry.invalid", "http://127.0.0.1/c", "this machine's own"),
            ("registry.invalid", "file:///c", "malformed"),
        ] {
            assert!(join(host, location).unwrap_err().contains(words), "{location}");
        }
    }
}
