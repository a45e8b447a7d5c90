//! Tells a library that was cut short. `dlopen` maps past the end of one, and the process then
//! dies of SIGBUS.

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
pub(super) fn shortfall(path: &Path) -> Option<String> {
    let length = path.metadata().ok().filter(|found| found.is_file())?.len();
    let file = File::open(path).ok()?;
    let number = |record: u64, field: usize, size: usize| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes[..size], record.checked_add(field as u64)?).ok()?;
        Some(u64::from_le_bytes(bytes))
    };
    number(0, 0, 6).filter(|&magic| magic == MAGIC)?;
    let table = number(0, offset_of!(Elf64_Ehdr, e_phoff), 8)?;
    let end = |index: u64| {
        let segment = table.checked_add(index * size_of::<Elf64_Phdr>() as u64)?;
        let kind = number(segment, offset_of!(Elf64_Phdr, p_type), 4)?;
        let start = number(segment, offset_of!(Elf64_Phdr, p_offset), 8)?;
        let size = number(segment, offset_of!(Elf64_Phdr, p_filesz), 8)?;
        (kind == u64::from(libc::PT_LOAD)).then(|| start.saturating_add(size))
    };
    let count = number(0, offset_of!(Elf64_Ehdr, e_phnum), 2)?;
    let table_end = table.saturating_add(count * size_of::<Elf64_Phdr>() as u64);
    let needed = (0..count).filter_map(end).fold(table_end, u64::max);
    (needed > length).then(|| format!("it is cut short: it has {length} bytes, and needs {needed}"))
}
