//! Tells a library that was cut short. `dlopen` maps past the end of one, and the process then
//! dies of SIGBUS.

use std::ffi::CStr;
use std::fs::File;
use std::io::Read;
use std::mem::offset_of;
use std::os::unix::fs::FileExt;
use std::path::Path;

use libc::{Elf64_Ehdr, Elf64_Phdr};

/// A little-endian ELF file of 64 bits.
const MAGIC: u64 = u64::from_le_bytes(*b"\x7fELF\x02\x01\0\0");

/// Why a file cannot be loaded as a library, as far as its length and its first bytes tell.
pub fn damage(path: &Path) -> Option<String> {
    if !path.metadata().ok()?.is_file() {
        return Some("it is not a regular file".to_owned());
    }
    let mut header = Vec::new();
    let read = |file: File| file.take(size_of::<Elf64_Ehdr>() as u64).read_to_end(&mut header);
    match File::open(path).and_then(read) {
        Err(error) => Some(format!("it cannot be read: {error}")),
        Ok(0) => Some("it is empty".to_owned()),
        Ok(length) if length < size_of::<Elf64_Ehdr>() || !header.starts_with(b"\x7fELF") => {
            Some("it has no ELF header".to_owned())
        }
        Ok(_) => shortfall(path),
    }
}

/// Why the file is too short to load. Whatever else is wrong with it is for `dlopen` to say.
fn shortfall(path: &Path) -> Option<String> {
    Image::open(path)?.shortfall()
}

/// An ELF file, of which only a few fields are read.
pub(super) struct Image {
    file: File,
    length: u64,
}

pub(super) struct Segment {
    pub(super) kind: u32,
    pub(super) start: u64,
    pub(super) address: u64,
    pub(super) size: u64,
}

impl Image {
    pub(super) fn open(path: &Path) -> Option<Self> {
        let length = path.metadata().ok().filter(|found| found.is_file())?.len();
        let image = Self { file: File::open(path).ok()?, length };
        (image.number(0, 0, 6)? == MAGIC).then_some(image)
    }

    pub(super) fn number(&self, record: u64, field: usize, size: usize) -> Option<u64> {
        let mut bytes = [0; 8];
        self.file.read_exact_at(&mut bytes[..size], record.checked_add(field as u64)?).ok()?;
        Some(u64::from_le_bytes(bytes))
    }

    /// The C string at `offset`, if it is no longer than a path may be.
    pub(super) fn text(&self, offset: u64) -> Option<String> {
        let mut bytes = [0; 4096];
        let read = self.file.read_at(&mut bytes, offset).ok()?;
        Some(CStr::from_bytes_until_nul(&bytes[..read]).ok()?.to_str().ok()?.to_owned())
    }

    /// Where the table of segments begins, and how many it lists.
    fn table(&self) -> Option<(u64, u64)> {
        let start = self.number(0, offset_of!(Elf64_Ehdr, e_phoff), 8)?;
        Some((start, self.number(0, offset_of!(Elf64_Ehdr, e_phnum), 2)?))
    }

    pub(super) fn segments(&self) -> impl Iterator<Item = Segment> {
        let (table, count) = self.table().unwrap_or_default();
        (0..count).filter_map(move |index| {
            let record = table.checked_add(index * size_of::<Elf64_Phdr>() as u64)?;
            Some(Segment {
                kind: self.number(record, offset_of!(Elf64_Phdr, p_type), 4)? as u32,
                start: self.number(record, offset_of!(Elf64_Phdr, p_offset), 8)?,
                address: self.number(record, offset_of!(Elf64_Phdr, p_vaddr), 8)?,
                size: self.number(record, offset_of!(Elf64_Phdr, p_filesz), 8)?,
            })
        })
    }

    pub(super) fn shortfall(&self) -> Option<String> {
        let ((table, count), length) = (self.table()?, self.length);
        let table_end = table.saturating_add(count * size_of::<Elf64_Phdr>() as u64);
        let mapped = self.segments().filter(|segment| segment.kind == libc::PT_LOAD);
        let needed = mapped.map(|it| it.start.saturating_add(it.size)).fold(table_end, u64::max);
        (needed > length)
            .then(|| format!("it is cut short: it has {length} bytes, and needs {needed}"))
    }
}
