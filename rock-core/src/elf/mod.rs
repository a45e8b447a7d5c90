//! Reading ELF files: sections, needed libraries, run paths and symbols.
//!
//! Only 64-bit little-endian files with a section table are read, which covers ROCm's host
//! libraries and its code objects. Names must be UTF-8. Damaged input is an error, never a panic.
//!
//! A file may have 65,536 symbol versions. Its segments, its sections and each table's names may
//! add up to 64 times its size, which only those that overlap can.

mod version;

use std::fmt;

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};

pub use self::version::Version;
use crate::FormatError;
use crate::format::{Cursor, OVERLAP_LIMIT};

/// The first four bytes of every ELF file.
pub const MAGIC: &[u8; 4] = b"\x7fELF";

const SUBJECT: &str = "ELF file";

/// A view of an ELF file in memory. Each method reads only the part that it needs.
///
/// ```
/// use rock_core::elf::Elf;
///
/// let bytes = std::fs::read(std::env::current_exe()?)?;
/// let program = Elf::parse(&bytes)?;
/// assert!(program.section(".text")?.is_some());
/// println!("needs {:?}", program.dynamic()?.needed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Elf<'a> {
    bytes: &'a [u8],
    header: &'a FileHeader64<LE>,
    sections: SectionTable<'a, FileHeader64<LE>>,
}

/// One section of an ELF file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Section<'a> {
    /// Its name, such as `.hip_fatbin`.
    pub name: &'a str,
    /// Its address once loaded, relative to the file's base.
    pub address: u64,
    /// Its size once loaded.
    pub size: u64,
    /// Its contents; `None` for a `NOBITS` section, which has none in the file.
    pub data: Option<&'a [u8]>,
}

/// What a file tells the dynamic loader. All of it is empty for a static file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dynamic<'a> {
    /// `DT_SONAME`.
    pub soname: Option<&'a str>,
    /// Each `DT_NEEDED`, in order.
    pub needed: Vec<&'a str>,
    /// `DT_RPATH`, which outranks `LD_LIBRARY_PATH` and is inherited by dependencies.
    pub rpath: Option<&'a str>,
    /// `DT_RUNPATH`, which does neither, and disables `rpath`.
    pub runpath: Option<&'a str>,
    /// `DT_FILTER`: the library in which the loader looks up this one's symbols.
    pub filter: Option<&'a str>,
}

/// A global or weak entry of the dynamic symbol table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol<'a> {
    /// Its name, without a version.
    pub name: &'a str,
    /// Its version, such as `hip_4.2`.
    pub version: Option<&'a str>,
    /// Its address relative to the file's base; 0 for an import.
    pub address: u64,
    /// Its size in bytes.
    pub size: u64,
    /// Whether it is a function, rather than data.
    pub is_function: bool,
    /// Whether its binding is weak.
    pub is_weak: bool,
}

impl<'a> Elf<'a> {
    /// Reads the file's header and tables. The bytes may have any alignment.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        check_identity(&mut Cursor::new(bytes, SUBJECT))?;
        let header = FileHeader64::<LE>::parse(bytes).map_err(damaged)?;
        let mut segments = Allowance::new(bytes, "segments");
        for segment in header.program_headers(LE, bytes).map_err(damaged)? {
            let (offset, size) = segment.file_range(LE);
            if size > 0 {
                Cursor::new(bytes, SUBJECT).prefix(offset.saturating_add(size))?;
            }
            segments.spend(size)?;
        }
        let sections = header.sections(LE, bytes).map_err(damaged)?;
        if sections.is_empty() {
            return Err(FormatError::unsupported(SUBJECT, "it has no section table"));
        }
        let mut contents = Allowance::new(bytes, "sections");
        for section in sections.iter() {
            // One that leaves the file is an error for whoever reads it.
            contents.spend(section.data(LE, bytes).map_or(0, <[u8]>::len) as u64)?;
            contents.spend(sections.section_name(LE, section).map_err(damaged)?.len() as u64)?;
        }
        Ok(Self { bytes, header, sections })
    }

    /// Its `e_machine`: 62 for x86-64, 224 for an AMD GPU.
    pub fn machine(&self) -> u16 {
        self.header.e_machine(LE).0
    }

    /// Whether it is a code object for an AMD GPU.
    pub(crate) fn is_amdgpu(&self) -> bool {
        self.header.e_machine(LE) == elf::EM_AMDGPU
    }

    /// Whether it is a program or a shared object, rather than an input to the linker.
    #[cfg(feature = "audit")]
    pub(crate) fn is_loadable(&self) -> bool {
        [elf::ET_EXEC, elf::ET_DYN].contains(&self.header.e_type(LE))
    }

    /// Every section, in the order of the section table.
    pub fn sections(&self) -> Result<Vec<Section<'a>>, FormatError> {
        self.sections.iter().skip(1).map(|header| self.read_section(header)).collect()
    }

    /// The first section of this name.
    pub fn section(&self, name: &str) -> Result<Option<Section<'a>>, FormatError> {
        let found = self.sections.section_by_name(LE, name.as_bytes());
        found.map(|(_, header)| self.read_section(header)).transpose()
    }

    /// Its soname, needed libraries and run paths.
    pub fn dynamic(&self) -> Result<Dynamic<'a>, FormatError> {
        let table = self.sections.dynamic_table(LE, self.bytes).map_err(damaged)?;
        let (mut dynamic, mut names) = (Dynamic::default(), self.names());
        for entry in table.iter() {
            let mut value = || names.text(table.string(entry));
            match entry.tag {
                elf::DT_SONAME => dynamic.soname = Some(value()?),
                elf::DT_NEEDED => dynamic.needed.push(value()?),
                elf::DT_RPATH => dynamic.rpath = Some(value()?),
                elf::DT_RUNPATH => dynamic.runpath = Some(value()?),
                elf::DT_FILTER => dynamic.filter = Some(value()?),
                _ => {}
            }
        }
        Ok(dynamic)
    }

    /// The symbols that it defines for other files.
    pub fn exports(&self) -> Result<Vec<Symbol<'a>>, FormatError> {
        self.symbols(true)
    }

    /// The symbols that it expects from other files.
    pub fn imports(&self) -> Result<Vec<Symbol<'a>>, FormatError> {
        self.symbols(false)
    }

    pub(crate) fn header(&self) -> &'a FileHeader64<LE> {
        self.header
    }

    /// The contents of every note with this owner and type.
    pub(crate) fn notes(&self, owner: &str, kind: u32) -> Result<Vec<&'a [u8]>, FormatError> {
        let mut found = Vec::new();
        for section in self.sections.iter() {
            for note in section.notes(LE, self.bytes).map_err(damaged)?.into_iter().flatten() {
                let note = note.map_err(damaged)?;
                if note.name() == owner.as_bytes() && note.n_type(LE).0 == kind {
                    found.push(note.desc());
                }
            }
        }
        Ok(found)
    }

    fn names(&self) -> Allowance {
        Allowance::new(self.bytes, "names")
    }

    fn read_section(&self, header: &SectionHeader64<LE>) -> Result<Section<'a>, FormatError> {
        let in_file = header.sh_type(LE) != elf::SHT_NOBITS;
        Ok(Section {
            name: text(self.sections.section_name(LE, header))?,
            address: header.sh_addr(LE),
            size: header.sh_size(LE),
            data: in_file.then(|| header.data(LE, self.bytes)).transpose().map_err(damaged)?,
        })
    }

    fn symbols(&self, defined: bool) -> Result<Vec<Symbol<'a>>, FormatError> {
        let table = self.sections.symbols(LE, self.bytes, elf::SHT_DYNSYM).map_err(damaged)?;
        // `versions` reads these two lists with no limit.
        self.needed_versions().and_then(|_| self.defined_versions())?;
        let versions = self.sections.versions(LE, self.bytes).map_err(damaged)?.unwrap_or_default();
        let (mut symbols, mut names) = (Vec::new(), self.names());
        for (index, symbol) in table.enumerate() {
            if symbol.is_local() || symbol.is_undefined(LE) == defined {
                continue;
            }
            let name = names.text(table.symbol_name(LE, symbol))?;
            let version =
                versions.version(versions.version_index(LE, index).index()).map_err(damaged)?;
            let version = version.map(|version| names.text(Ok(version.name()))).transpose()?;
            // GNU ld also lists each version that a library defines as a symbol.
            if version == Some(name) && symbol.is_absolute(LE) {
                continue;
            }
            symbols.push(Symbol {
                name,
                version,
                address: symbol.st_value(LE),
                size: symbol.st_size(LE),
                is_function: [elf::STT_FUNC, elf::STT_GNU_IFUNC].contains(&symbol.st_type()),
                is_weak: symbol.is_weak(),
            });
        }
        Ok(symbols)
    }
}

impl fmt::Debug for Elf<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Elf")
            .field("machine", &self.machine())
            .field("size", &self.bytes.len())
            .finish_non_exhaustive()
    }
}

/// How many more bytes one table may point at.
struct Allowance {
    left: u64,
    things: &'static str,
}

impl Allowance {
    fn new(file: &[u8], things: &'static str) -> Self {
        Self { left: OVERLAP_LIMIT.saturating_mul(file.len() as u64), things }
    }

    fn spend(&mut self, bytes: u64) -> Result<(), FormatError> {
        let things = self.things;
        let over =
            || damaged(format!("its {things} add up to over {OVERLAP_LIMIT} times its size"));
        self.left = self.left.checked_sub(bytes).ok_or_else(over)?;
        Ok(())
    }

    fn text<'a>(&mut self, bytes: object::Result<&'a [u8]>) -> Result<&'a str, FormatError> {
        let text = text(bytes)?;
        self.spend(text.len() as u64).map(|()| text)
    }
}

/// The length of the ELF file at the cursor: the furthest byte that any of its tables names.
pub(crate) fn measure(cursor: &mut Cursor<'_>) -> Result<u64, FormatError> {
    check_identity(cursor)?;
    let header_size = size_of::<FileHeader64<LE>>() as u64;
    let header = FileHeader64::<LE>::parse(cursor.prefix(header_size)?).map_err(damaged)?;
    let end = |(offset, size): (u64, u64)| if size == 0 { 0 } else { offset.saturating_add(size) };
    let table = |offset, count: u16, size: u16| end((offset, u64::from(count) * u64::from(size)));
    let tables_end = header_size
        .max(table(header.e_phoff(LE), header.e_phnum(LE), header.e_phentsize(LE)))
        .max(table(header.e_shoff(LE), header.e_shnum(LE), header.e_shentsize(LE)));
    let tables = cursor.prefix(tables_end)?;
    let segments = header.program_headers(LE, tables).map_err(damaged)?.iter();
    let sections = header.section_headers(LE, tables).map_err(damaged)?.iter();
    let ranges = (segments.map(|segment| segment.file_range(LE)))
        .chain(sections.filter_map(|section| section.file_range(LE)));
    Ok(ranges.map(end).fold(tables_end, u64::max))
}

fn check_identity(cursor: &mut Cursor<'_>) -> Result<(), FormatError> {
    if cursor.prefix(4)? != MAGIC {
        return Err(damaged("it does not begin with ELF's magic number"));
    }
    match cursor.prefix(6)?[4..] {
        [2, 1] => Ok(()),
        [1 | 2, 1 | 2] => Err(FormatError::unsupported(SUBJECT, "it is 32-bit or big-endian")),
        _ => Err(damaged("it states no valid word size and byte order")),
    }
}

fn text(bytes: object::Result<&[u8]>) -> Result<&str, FormatError> {
    str::from_utf8(bytes.map_err(damaged)?).map_err(|_| damaged("a name in it is not UTF-8"))
}

fn damaged(detail: impl fmt::Display) -> FormatError {
    FormatError::damaged(SUBJECT, detail)
}
