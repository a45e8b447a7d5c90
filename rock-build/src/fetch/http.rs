//! Downloads one address into a file, continuing from what the file already holds.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use rock_core::retry::{self, Delay, Waits};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use super::Miss;
use crate::error::IoContext;
use crate::log::Log;
use crate::progress::Event;

/// Requests in a row that may bring no new byte before the place is given up.
const FRUITLESS_TRIES: u32 = 3;
/// No pinned file is near this size; a server that sends more is not sending ours.
const MAX_BYTES: u64 = 4 << 30;

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum secrecy, which public, pinned files do not need"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider)
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .user_agent(concat!("rock-build/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .timeout_resolve(Some(Duration::from_secs(20)))
        .timeout_connect(Some(Duration::from_secs(20)))
        .timeout_recv_response(Some(Duration::from_secs(300)))
        // This ends a stalled transfer. A slow one is simply continued by the next request.
        .timeout_recv_body(Some(Duration::from_secs(300)))
        .build()
        .into()
});

/// How many responses a file's bytes came from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pieces {
    One,
    Several,
}

enum Outcome {
    Complete(Pieces),
    /// Worth asking again.
    Interrupted(String),
    /// The server says when to ask again.
    Busy(String, Delay),
}

pub(super) fn get(url: &str, file: &str, part: &Path, log: &Log<'_>) -> Result<Pieces, Miss> {
    let size = || part.metadata().map_or(0, |found| found.len());
    let (mut furthest, mut fruitless, mut waits) = (size(), 0, Waits::default());
    loop {
        let why = match request(url, file, part, size(), log)? {
            Outcome::Complete(pieces) => return Ok(pieces),
            Outcome::Interrupted(why) => why,
            Outcome::Busy(why, delay) => {
                let time =
                    waits.grant(delay).map_err(|end| Miss::Remote(format!("{why}; {end}")))?;
                log.step(&retry::notice(&why, time));
                thread::sleep(time);
                continue;
            }
        };
        log.line(&why);
        fruitless += 1;
        if size() > furthest {
            (furthest, fruitless, waits) = (size(), 0, Waits::default());
        }
        if fruitless == FRUITLESS_TRIES {
            return Err(Miss::Remote(why));
        }
        thread::sleep(Duration::from_millis(400) * fruitless);
    }
}

fn request(url: &str, file: &str, part: &Path, held: u64, log: &Log<'_>) -> Result<Outcome, Miss> {
    let mut request = AGENT.get(url);
    if held > 0 {
        request = request.header("Range", format!("bytes={held}-"));
    }
    let response = match request.call() {
        Ok(response) => response,
        Err(error @ (ureq::Error::Io(_) | ureq::Error::Timeout(_))) => {
            return Ok(Outcome::Interrupted(error.to_string()));
        }
        Err(error) => return Err(Miss::Remote(error.to_string())),
    };
    let status = response.status();
    let header = |name: &str| response.headers().get(name)?.to_str().ok();
    if let Some(delay) = Delay::asked(status.as_u16(), header) {
        return Ok(Outcome::Busy(format!("HTTP {status}"), delay));
    }
    let mut done = match status.as_u16() {
        200 => 0,
        206 => held,
        // Nothing lies past what we hold; the checksum decides whether that is the file.
        416 if held > 0 => return Ok(Outcome::Complete(Pieces::Several)),
        408 | 500..=599 => return Ok(Outcome::Interrupted(format!("HTTP {status}"))),
        _ => return Err(Miss::Remote(format!("HTTP {status}"))),
    };
    let pieces = if done == 0 { Pieces::One } else { Pieces::Several };
    let total = response.body().content_length().map(|length| length.saturating_add(done));
    let mut options = File::options();
    options.create(true).write(true).append(done > 0).truncate(done == 0);
    let mut output = options.open(part).at("write", part)?;
    let mut body = response.into_body().into_reader();
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = match body.read(&mut buffer) {
            Ok(0) => return Ok(Outcome::Complete(pieces)),
            Ok(length) => length,
            Err(error) => {
                let of = total.map_or(String::new(), |total| format!(" of {total}"));
                let why = format!("the download was cut after {done}{of} bytes ({error})");
                return Ok(Outcome::Interrupted(why));
            }
        };
        output.write_all(&buffer[..length]).at("write", part)?;
        done += length as u64;
        if done > MAX_BYTES {
            crate::tree::remove(part)?;
            return Err(Miss::Remote(format!("more than {} GiB", MAX_BYTES >> 30)));
        }
        log.tell(Event::Downloading { file, done, total });
    }
}
