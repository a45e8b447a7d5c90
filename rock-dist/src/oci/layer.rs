//! A layer's tar stream: its blob decompressed, and checked against the image's configuration.

use std::fmt;
use std::io::{self, BufReader, Chain, Cursor, Read};

use flate2::bufread::MultiGzDecoder;
use sha2::{Digest as _, Sha256};

use crate::oci::blob::digest_of;
use crate::oci::{Blob, Error, ErrorKind, Result};

/// A window of 128 MiB, the most that zstd uses without being told to.
const WINDOW_LOG_LIMIT: u32 = 27;

/// A layer may unpack to this many bytes, and to [`RATIO_LIMIT`] more for each that is stored.
pub(crate) const FREE_BYTES: u64 = 1 << 30;
/// Twice what gzip makes of nothing but zeros.
const RATIO_LIMIT: u64 = 2048;

type Input<'a> = BufReader<Chain<Cursor<Vec<u8>>, Blob<'a>>>;

/// A layer as a tar stream. Like a [`Blob`], it ends only once it has proved right.
pub struct Layer<'a> {
    decoder: Decoder<'a>,
    name: String,
    diff_id: &'a str,
    hasher: Sha256,
    limit: u64,
    done: u64,
}

enum Decoder<'a> {
    Plain(Input<'a>),
    Gzip(Box<MultiGzDecoder<Input<'a>>>),
    Zstd(zstd::Decoder<'static, Input<'a>>),
}

impl<'a> Layer<'a> {
    /// The compression is read from the bytes, since tools mislabel it.
    pub(crate) fn new(mut blob: Blob<'a>, name: String, diff_id: &'a str) -> Result<Self> {
        let limit = blob.size().saturating_mul(RATIO_LIMIT).saturating_add(FREE_BYTES);
        let mut magic = Vec::new();
        blob.by_ref().take(4).read_to_end(&mut magic)?;
        let input = BufReader::with_capacity(1 << 17, Cursor::new(magic.clone()).chain(blob));
        let decoder = match magic[..] {
            [0x1f, 0x8b, ..] => Decoder::Gzip(Box::new(MultiGzDecoder::new(input))),
            // The second is a frame that decoders skip.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                let mut decoder = zstd::Decoder::with_buffer(input)?;
                decoder.window_log_max(WINDOW_LOG_LIMIT)?;
                Decoder::Zstd(decoder)
            }
            _ => Decoder::Plain(input),
        };
        Ok(Self { decoder, name, diff_id, hasher: Sha256::new(), limit, done: 0 })
    }

    /// The most bytes that it may unpack to.
    pub(crate) fn limit(&self) -> u64 {
        self.limit
    }

    /// The error for contents that make no sense. If the blob is not the one that was published,
    /// that is the cause and is told instead, so the rest of it is read.
    pub(crate) fn refusal(&mut self, kind: ErrorKind, problem: impl fmt::Display) -> Error {
        let error = kind.because(format!("{}: {problem}", self.name));
        self.finish_blob().err().unwrap_or(error)
    }

    fn finish_blob(&mut self) -> Result<()> {
        let input = match &mut self.decoder {
            Decoder::Plain(input) => input,
            Decoder::Gzip(decoder) => decoder.get_mut(),
            Decoder::Zstd(decoder) => decoder.get_mut(),
        };
        io::copy(input, &mut io::sink())?;
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.finish_blob()?;
        let (found, stated) = (digest_of(self.hasher.clone()), self.diff_id);
        if found.as_ref() == stated {
            return Ok(());
        }
        let problem = format!("it unpacks to {found}, but the configuration gives {stated}");
        Err(self.refusal(ErrorKind::Corrupt, problem))
    }
}

impl Read for Layer<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        let read = match &mut self.decoder {
            Decoder::Plain(input) => input.read(buffer),
            Decoder::Gzip(decoder) => decoder.read(buffer),
            Decoder::Zstd(decoder) => decoder.read(buffer),
        };
        let count = read.map_err(|error| {
            self.refusal(ErrorKind::Corrupt, format_args!("it does not decompress: {error}"))
        })?;
        self.done += count as u64;
        if self.done > self.limit {
            return Err(self.refusal(ErrorKind::Unsupported, too_large(self.limit)).into());
        }
        self.hasher.update(&buffer[..count]);
        if count == 0 {
            self.finish()?;
        }
        Ok(count)
    }
}

pub(crate) fn too_large(limit: u64) -> String {
    format!("it unpacks to over {limit} bytes, the limit for a layer of its size")
}

impl fmt::Debug for Layer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Layer({})", self.name)
    }
}
