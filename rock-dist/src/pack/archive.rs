//! A `.tar.zst` that unpacks into the dist's folder, anywhere.

use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::parcel::Parcel;

const LEVEL: i32 = 12;

/// 128 MiB, the widest window that zstd unpacks without being told to.
const WINDOW_LOG: u32 = 27;

/// The development archive has the manifest too, so it can be unpacked over a dist that was made
/// without a compiler.
pub(super) fn write(parcel: &Parcel<'_>, out: &mut dyn Write) -> Result<()> {
    let mut zstd = zstd::Encoder::new(out, LEVEL)?;
    zstd.include_checksum(true)?;
    zstd.long_distance_matching(true)?;
    zstd.window_log(WINDOW_LOG)?;
    parcel.write_tar(&parcel.with_manifest(), Path::new(&parcel.dist.name), zstd)?.finish()?;
    Ok(())
}
