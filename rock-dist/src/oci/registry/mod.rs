//! Anonymous pulls by the OCI distribution protocol: tokens, redirects and retries.

mod address;
mod challenge;
mod download;

use std::io::Read;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rock_core::retry::Delay;
use serde::Deserialize;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use self::address::Address;
pub(crate) use self::address::Origin;
pub(crate) use self::download::Download;
use self::download::{Miss, Patience};
use crate::oci::document::DOCUMENTS;
use crate::oci::{ErrorKind, Result};

const REDIRECT_LIMIT: usize = 10;
/// For the body of a token or of a refusal.
const ANSWER_LIMIT: u64 = 1 << 20;

/// One repository of one registry.
pub(crate) struct Registry {
    agent: Agent,
    origin: Origin,
    repository: String,
    token: Mutex<Option<String>>,
    on_wait: fn(&str),
}

impl Registry {
    pub(crate) fn new(origin: &Origin, repository: &str, on_wait: fn(&str)) -> Self {
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum secrecy, which public, pinned images do not need"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider)
            .build();
        let config = Agent::config_builder()
            .tls_config(tls)
            .user_agent(concat!("rock/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_resolve(Some(Duration::from_secs(20)))
            .timeout_connect(Some(Duration::from_secs(20)))
            .timeout_per_read(Some(Duration::from_secs(120)));
        let config = if origin.is_loopback { config.proxy(None) } else { config };
        Self {
            agent: config.build().into(),
            origin: origin.clone(),
            repository: repository.to_owned(),
            token: Mutex::new(None),
            on_wait,
        }
    }

    /// The manifest or index of a tag or a digest, or its first `limit` bytes.
    pub(crate) fn manifest(&self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let path = format!("manifests/{name}");
        let mut patience = Patience::default();
        loop {
            match self.get(&path, 0).and_then(|response| body(response, limit)) {
                Ok(bytes) => return Ok(bytes),
                Err(miss) => patience.bear(miss, self, &path)?,
            }
        }
    }

    /// How the message about a failed request begins.
    fn failed(&self, path: &str) -> String {
        format!("cannot get {}/{path} from {}", self.repository, self.origin.authority)
    }

    /// One attempt at a successful response, with a new token if the registry asks for one.
    fn get(&self, path: &str, from: u64) -> Result<Response<Body>, Miss> {
        let path = format!("/v2/{}/{path}", self.repository);
        let address = Address { origin: self.origin.clone(), path };
        let mut token = self.token.lock().unwrap_or_else(PoisonError::into_inner);
        let (end, response) = self.follow(address.clone(), token.as_deref(), from)?;
        if response.status() == 400 && end.origin == self.origin && self.origin.is_plain {
            let why = "HTTP 400; if this registry has TLS, write https:// before its name";
            return Err(Miss::Final(ErrorKind::Transfer, why.to_owned()));
        }
        if response.status() != 401 || end.origin != self.origin {
            return successful(response);
        }
        let challenges = response.headers().get_all("www-authenticate").iter();
        let realm = challenges
            .filter_map(|header| challenge::token_address(header.to_str().ok()?, &self.repository))
            .next();
        let Some(realm) = realm else { return successful(response) };
        *token = Some(self.anonymous_token(address.join(&realm).map_err(misled)?)?);
        successful(self.follow(address, token.as_deref(), from)?.1)
    }

    fn anonymous_token(&self, realm: Address) -> Result<String, Miss> {
        #[derive(Deserialize)]
        struct Grant {
            token: Option<String>,
            access_token: Option<String>,
        }

        let answer = body(successful(self.follow(realm, None, 0)?.1)?, ANSWER_LIMIT)?;
        let grant = serde_json::from_slice::<Grant>(&answer).ok();
        let mut tokens = grant.into_iter().flat_map(|it| [it.token, it.access_token]).flatten();
        tokens
            .find(|token| !token.is_empty())
            .ok_or_else(|| Miss::Final(ErrorKind::Denied, "its token service gave no token".into()))
    }

    /// The first response that is no redirect, and where it came from.
    fn follow(
        &self,
        mut address: Address,
        token: Option<&str>,
        from: u64,
    ) -> Result<(Address, Response<Body>), Miss> {
        let accept = DOCUMENTS.join(", ") + ", */*";
        for _ in 0..=REDIRECT_LIMIT {
            let mut request = self.agent.get(address.to_string()).header("Accept", &accept);
            if let Some(token) = token.filter(|_| address.origin == self.origin) {
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            if from > 0 {
                request = request.header("Range", format!("bytes={from}-"));
            }
            let response = request.call().map_err(|error| {
                use ureq::Error::{ConnectionFailed, HostNotFound, Io, Timeout};
                let why = match address.origin == self.origin {
                    true => error.to_string(),
                    false => format!("{}: {error}", address.origin.authority),
                };
                match error {
                    Io(_) | Timeout(_) | ConnectionFailed | HostNotFound => Miss::passing(why),
                    _ => Miss::Final(ErrorKind::Transfer, why),
                }
            })?;
            match header(&response, "location").filter(|_| response.status().is_redirection()) {
                Some(location) => address = address.join(location).map_err(misled)?,
                None => return Ok((address, response)),
            }
        }
        Err(misled(format!("it redirects more than {REDIRECT_LIMIT} times")))
    }
}

fn misled(why: String) -> Miss {
    Miss::Final(ErrorKind::Transfer, why)
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn body(response: Response<Body>, limit: u64) -> Result<Vec<u8>, Miss> {
    let mut bytes = Vec::new();
    let read = response.into_body().into_reader().take(limit).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|error| Miss::passing(format!("the answer was cut: {error}")))
}

fn successful(response: Response<Body>) -> Result<Response<Body>, Miss> {
    let status = response.status();
    if matches!(status.as_u16(), 200 | 206) {
        return Ok(response);
    }
    let delay = Delay::asked(status.as_u16(), |name| header(&response, name));
    let answer = body(response, ANSWER_LIMIT).unwrap_or_default();
    let answer: serde_json::Value = serde_json::from_slice(&answer).unwrap_or_default();
    let why = match answer["errors"][0]["message"].as_str() {
        Some(message) => format!("HTTP {status} ({message:.300})"),
        None => format!("HTTP {status}"),
    };
    Err(match status.as_u16() {
        _ if let Some(delay) = delay => Miss::Busy(why, delay),
        408 | 500..=599 => Miss::Passing(why),
        404 => {
            Miss::Final(ErrorKind::NotFound, format!("{why}; check the image's name and digest"))
        }
        401 | 403 => Miss::Final(
            ErrorKind::Denied,
            format!(
                "{why}; either no image has this name, or it needs a login: then copy it with \
                 `skopeo copy docker://IMAGE oci:FOLDER`, and name the folder"
            ),
        ),
        _ => Miss::Final(ErrorKind::Transfer, why),
    })
}
