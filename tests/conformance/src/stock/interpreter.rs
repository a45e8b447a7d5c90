//! Gives a program another dynamic loader.
//!
//! Debian's libraries need Debian's C library, and so its loader. Naming that loader on the command
//! line would not do, since tests and `rock` start their own file again.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result};
use object::LittleEndian as LE;
use object::read::elf::{FileHeader, ProgramHeader};

/// Appends the loader's path to a 64-bit little-endian ELF file, and points `PT_INTERP` at it.
pub(super) fn replace(program: &mut Vec<u8>, loader: &Path) -> Result<()> {
    let header = find(program).context("it is no dynamically linked program")?;
    let (offset, path) = (program.len(), loader.as_os_str().as_bytes());
    program.extend(path.iter().chain(&[0]));
    // p_offset and p_filesz, which are all that the kernel reads.
    for (at, value) in [(8, offset), (32, path.len() + 1)] {
        program[header + at..][..8].copy_from_slice(&(value as u64).to_le_bytes());
    }
    Ok(())
}

/// The offset of the `PT_INTERP` header, all of which lies in the file.
fn find(program: &[u8]) -> Option<usize> {
    let file = object::elf::FileHeader64::<LE>::parse(program).ok()?;
    let headers = file.program_headers(LE, program).ok()?;
    let index = headers.iter().position(|header| header.p_type(LE) == object::elf::PT_INTERP)?;
    Some(file.e_phoff(LE) as usize + index * size_of_val(&headers[0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_names_the_new_loader_and_other_files_are_refused() {
        let mut program = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        replace(&mut program, Path::new("/a much longer path than the usual one/ld.so")).unwrap();
        let header = &program[find(&program).unwrap()..];
        let field = |at: usize| u64::from_le_bytes(header[at..][..8].try_into().unwrap()) as usize;
        let named = &program[field(8)..][..field(32)];
        assert_eq!(named, b"/a much longer path than the usual one/ld.so\0");
        assert!(replace(&mut b"#!/bin/sh\n".to_vec(), Path::new("/ld.so")).is_err());
    }
}
