//! Fat binaries: the offload bundles in which host files carry their device code.
//!
//! A library's `.hip_fatbin` section holds one [`Bundle`] for each source file, and a bundle holds
//! one code object for each target. A bundle is plain or compressed (`CCOB` versions 1 to 3, with
//! zlib or zstd). Nothing is decompressed before [`Bundle::unpack`], except that version 1 states
//! no length and must be decoded to find its end.
//!
//! A bundle may have 4,096 entries and labels of 1,024 bytes, and may unpack to 4 GiB. Entries
//! that overlap may add up to 64 times its size. Damaged input is an error, never a panic.
//!
//! ```
//! use rock_core::fatbin;
//!
//! let section = fatbin::write(&[("gfx906:xnack-".parse()?, b"code")]);
//! let device = "gfx906:sramecc+:xnack-".parse()?;
//! for bundle in fatbin::bundles(&section) {
//!     assert_eq!(bundle?.unpack()?.best_for(&device).unwrap().data, b"code");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compressed;
mod plain;

use std::borrow::Cow;
use std::{fmt, iter};

pub use plain::write;

use crate::format::Cursor;
use crate::{FormatError, TargetId, elf};

/// The sections that hold bundles: clang's, and the one for rock's own kernels.
pub const SECTIONS: [&str; 2] = [".hip_fatbin", ".rock_fatbin"];

const SUBJECT: &str = "offload bundle";

/// One offload bundle whose extent is known, but whose contents have not been read.
#[derive(Clone, Copy)]
pub struct Bundle<'a> {
    bytes: &'a [u8],
}

/// The contents of a bundle.
#[derive(Clone)]
pub struct Unpacked<'a> {
    bytes: Cow<'a, [u8]>,
    slots: Vec<plain::Slot>,
}

/// One file in a bundle.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// What the bundle says it is, such as `hipv4-amdgcn-amd-amdhsa--gfx1036`.
    pub label: &'a str,
    /// The file: usually a code object, and empty for the host.
    pub data: &'a [u8],
}

/// Clang starts each bundle on a page, and ends it with one NUL.
const PAGE: usize = 4096;

/// Each bundle of a section, skipping the padding between them. An error ends the iteration.
///
/// Zeros that reach into a page of their own are no padding: a bundle has been wiped out there.
pub fn bundles(section: &[u8]) -> impl Iterator<Item = Result<Bundle<'_>, FormatError>> {
    let mut rest = section;
    iter::from_fn(move || {
        let end = section.len() - rest.len();
        let padding = if end == 0 { PAGE - 1 } else { (end + 1).next_multiple_of(PAGE) - end };
        let zeros = rest.iter().take(padding + 1).take_while(|&&byte| byte == 0).count();
        rest = &rest[zeros..];
        let bundle = match zeros > padding {
            true => Err(FormatError::damaged(
                SUBJECT,
                format_args!("zero bytes at offset {end}, where a bundle should be"),
            )),
            false if rest.is_empty() => return None,
            false => Bundle::parse(rest),
        };
        rest = bundle.as_ref().map_or(&[], |bundle| &rest[bundle.bytes.len()..]);
        Some(bundle)
    })
}

/// Whether the bytes begin as a bundle does, plain or compressed.
pub fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(plain::MAGIC) || bytes.starts_with(compressed::MAGIC)
}

/// The bundle or ELF file at an address, as HIP's C interface passes them: without a length.
///
/// The image's own headers give its length, and no byte beyond that is read.
///
/// # Safety
///
/// `start` must point to at least four readable bytes. If they begin a bundle or an ELF file, all
/// of it, as far as its headers claim, must be readable and must stay unchanged during `'a`.
pub unsafe fn image_at<'a>(start: *const u8) -> Result<&'a [u8], FormatError> {
    // SAFETY: measuring asks for four bytes, and then only for those that the headers name.
    let mut cursor = unsafe { Cursor::at_address(start, SUBJECT) };
    let is_elf = cursor.prefix(4)? == elf::MAGIC;
    let length = if is_elf { elf::measure(&mut cursor)? } else { measure(&mut cursor)? };
    cursor.prefix(length)
}

impl<'a> Bundle<'a> {
    /// The bundle at the start of `bytes`, which may go on past its end.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let mut cursor = Cursor::new(bytes, SUBJECT);
        let length = measure(&mut cursor)?;
        Ok(Self { bytes: cursor.prefix(length)? })
    }

    /// The bundle as it is stored.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Whether unpacking it means decompressing it.
    pub fn is_compressed(&self) -> bool {
        self.bytes.starts_with(compressed::MAGIC)
    }

    /// Its size once unpacked.
    pub fn unpacked_size(&self) -> u64 {
        let stated = self.is_compressed().then(|| compressed::unpacked_size(self.bytes).ok());
        stated.flatten().unwrap_or(self.bytes.len() as u64)
    }

    /// The labels of its entries. Only a few megabytes are decompressed, so no hash is checked.
    pub fn labels(&self) -> Result<Vec<String>, FormatError> {
        let start = if self.is_compressed() {
            Cow::Owned(compressed::decompress_start(self.bytes, plain::TABLE_LIMIT)?)
        } else {
            Cow::Borrowed(self.bytes)
        };
        let rows = plain::read_rows(&mut Cursor::new(&start, SUBJECT))?;
        Ok(rows.into_iter().map(|row| row.label).collect())
    }

    /// Reads its contents. A compressed bundle is checked against its hash; a plain one is borrowed.
    pub fn unpack(&self) -> Result<Unpacked<'a>, FormatError> {
        let bytes = if self.is_compressed() {
            Cow::Owned(compressed::decompress(self.bytes)?)
        } else {
            Cow::Borrowed(self.bytes)
        };
        let (slots, _) = plain::read_table(&mut Cursor::new(&bytes, SUBJECT))?;
        Ok(Unpacked { bytes, slots })
    }
}

impl Unpacked<'_> {
    /// Its entries in order, the host's included.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.slots
            .iter()
            .map(|slot| Entry { label: &slot.label, data: &self.bytes[slot.range.clone()] })
    }

    /// The entry that a device should run, as [`TargetId::choose`] ranks them.
    pub fn best_for(&self, device: &TargetId) -> Option<Entry<'_>> {
        device.choose(self.entries(), Entry::target_id)
    }
}

impl<'a> Entry<'a> {
    /// Whether it is the placeholder for the host's code.
    pub fn is_host(&self) -> bool {
        self.label.starts_with("host-")
    }

    /// The AMD GPU target ID in its label, whether or not the table knows it.
    pub fn target_name(&self) -> Option<&'a str> {
        // Releases of clang differ in how many parts of the triple they write before the ID.
        let (_, rest) = self.label.split_once("-amdgcn-")?;
        Some(&rest[rest.find("gfx")?..])
    }

    /// The target in its label; `None` for the host, for SPIR-V and for unknown targets.
    pub fn target_id(&self) -> Option<TargetId> {
        self.target_name()?.parse().ok()
    }
}

fn measure(cursor: &mut Cursor<'_>) -> Result<u64, FormatError> {
    if cursor.prefix(4)? == compressed::MAGIC {
        compressed::measure(cursor)
    } else {
        Ok(plain::read_table(cursor)?.1)
    }
}

fn damaged(detail: impl fmt::Display) -> FormatError {
    FormatError::damaged(SUBJECT, detail)
}

impl fmt::Debug for Bundle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bundle")
            .field("size", &self.bytes.len())
            .field("compressed", &self.is_compressed())
            .finish()
    }
}

impl fmt::Debug for Unpacked<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entries()).finish()
    }
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry").field("label", &self.label).field("size", &self.data.len()).finish()
    }
}
