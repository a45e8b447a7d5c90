//! One blob as one stream, however many responses it takes.

use std::io::{self, Read};
use std::thread;
use std::time::Duration;

use rock_core::retry::{self, Delay, Waits};
use ureq::BodyReader;

use super::{Registry, header};
use crate::oci::spec::Descriptor;
use crate::oci::{ErrorKind, Result};

/// Attempts in a row that may bring no new byte.
const FRUITLESS_TRIES: u32 = 5;
/// The wait after the first of them, which then doubles.
const FIRST_WAIT: Duration = Duration::from_millis(250);

/// Why an attempt failed.
pub(super) enum Miss {
    /// Another may succeed.
    Passing(String),
    /// The server says when to make another.
    Busy(String, Delay),
    Final(ErrorKind, String),
}

impl Miss {
    pub(super) fn passing(why: impl ToString) -> Self {
        Self::Passing(why.to_string())
    }
}

#[derive(Default)]
pub(super) struct Patience {
    failures: u32,
    waits: Waits,
}

impl Patience {
    /// Waits until it is time for another attempt at `path`, or gives up.
    pub(super) fn bear(&mut self, miss: Miss, registry: &Registry, path: &str) -> Result<()> {
        let fail = |kind: ErrorKind, why| kind.because(format!("{}: {why}", registry.failed(path)));
        let time = match miss {
            Miss::Final(kind, why) => return Err(fail(kind, why)),
            Miss::Passing(why) => {
                self.failures += 1;
                if self.failures == FRUITLESS_TRIES {
                    let why = format!("{why}; tried {FRUITLESS_TRIES} times");
                    return Err(fail(ErrorKind::Transfer, why));
                }
                FIRST_WAIT * (1 << (self.failures - 1))
            }
            Miss::Busy(why, delay) => {
                let granted = self.waits.grant(delay);
                let time =
                    granted.map_err(|end| fail(ErrorKind::Transfer, format!("{why}; {end}")))?;
                (registry.on_wait)(&retry::notice(&why.replace(char::is_control, " "), time));
                time
            }
        };
        thread::sleep(time);
        Ok(())
    }
}

/// A blob's bytes, not yet verified.
pub(crate) struct Download<'a> {
    registry: &'a Registry,
    path: String,
    size: u64,
    done: u64,
    body: Option<BodyReader<'static>>,
}

impl<'a> Download<'a> {
    pub(crate) fn new(registry: &'a Registry, blob: &Descriptor) -> Self {
        let path = format!("blobs/{}", blob.digest());
        Self { registry, path, size: blob.size(), done: 0, body: None }
    }

    fn attempt(&mut self, buffer: &mut [u8]) -> Result<usize, Miss> {
        let mut body = match self.body.take() {
            Some(body) => body,
            None => self.resume()?,
        };
        let why = match body.read(buffer) {
            Ok(count @ 1..) => {
                self.done += count as u64;
                self.body = Some(body);
                return Ok(count);
            }
            // Whether what came is right is for the digest to say.
            _ if self.done >= self.size => return Ok(0),
            Ok(_) => String::new(),
            Err(error) => format!(" ({error})"),
        };
        Err(Miss::passing(format!("it was cut after {} of {} bytes{why}", self.done, self.size)))
    }

    /// A body that begins at the first byte that is still missing.
    fn resume(&self) -> Result<BodyReader<'static>, Miss> {
        let Self { done, size, .. } = *self;
        let response = self.registry.get(&self.path, done).map_err(|miss| match miss {
            Miss::Final(kind, why) if done > 0 => {
                Miss::Final(kind, format!("it was cut after {done} of {size} bytes, then {why}"))
            }
            miss => miss,
        })?;
        // A server may ignore the range, and begin earlier.
        let start = match response.status().as_u16() {
            206 => header(&response, "content-range")
                .and_then(|range| range.strip_prefix("bytes ")?.split('-').next()?.parse().ok()),
            _ => Some(0),
        };
        let surplus = start.and_then(|start| done.checked_sub(start));
        let surplus =
            surplus.ok_or_else(|| Miss::passing("it sent another range than was asked"))?;
        let mut body = response.into_body().into_reader();
        match io::copy(&mut body.by_ref().take(surplus), &mut io::sink()) {
            Ok(skipped) if skipped == surplus => Ok(body),
            _ => Err(Miss::passing(format!("it was cut after {done} of {size} bytes"))),
        }
    }
}

impl Read for Download<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut patience = Patience::default();
        loop {
            match self.attempt(buffer) {
                Ok(count) => return Ok(count),
                Err(miss) => patience.bear(miss, self.registry, &self.path)?,
            }
        }
    }
}
