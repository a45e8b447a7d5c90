//! What a program or a library needs, learnt from a stream that cannot seek, in bounded memory.
//!
//! Linkers put the names of needed libraries near a file's start and the section table at its
//! end, so those two stretches are held, with the dynamic segment wherever it lies.

use std::cell::OnceCell;
use std::fs;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{LittleEndian as LE, ReadCache, ReadRef};
use rock_core::fatbin;
use serde::Deserialize;

use super::mentions::Mentions;

const HEAD: u64 = 16 << 20;
const TAIL: u64 = 8 << 20;
/// For the dynamic segment, and for a reference to kpack files.
const TABLE_LIMIT: u64 = 64 << 10;
/// For the names that one binary's tables hold, and for those of all binaries together.
const TEXT_LIMIT: usize = 1 << 20;
const SURVEY_LIMIT: usize = 48 << 20;
/// About what the allocator takes beside each name.
const NAME_COST: usize = 48;

/// A file of the image has a note if it is a program or a library for x86-64.
pub(super) type Note = Option<Rc<Binary>>;
pub(super) type File = crate::oci::File<Note>;
pub(super) type Node = crate::oci::Node<Note>;
pub(super) type Tree = crate::oci::Tree<Note>;

pub(super) struct Binary {
    /// Every library's name that it holds anywhere.
    pub(super) mentions: Vec<Box<str>>,
    /// Unset until [`complete`](Self::complete), if they lay outside what was held of the stream.
    pub(super) tables: OnceCell<Tables>,
}

#[derive(Default)]
pub(super) struct Tables {
    pub(super) needed: Vec<String>,
    pub(super) run_path: String,
    pub(super) device_code: DeviceCode,
}

#[derive(Default)]
pub(super) enum DeviceCode {
    #[default]
    None,
    Inside,
    /// In kpack files, at these paths from the binary's folder if it tells them.
    Packed(Vec<String>),
}

/// The contents of `.rocm_kpack_ref`.
#[derive(Deserialize)]
struct KpackReference {
    kpack_search_paths: Vec<String>,
}

/// The notes on one image's files.
#[derive(Default)]
pub(super) struct Survey {
    spent: usize,
}

impl Survey {
    pub(super) fn note(&mut self, size: u64, contents: &mut dyn Read) -> io::Result<Note> {
        let mut start = Vec::new();
        contents.take(20).read_to_end(&mut start)?;
        // 64-bit and little-endian; a program or a shared object; for x86-64.
        if !matches!(start[..], [0x7f, b'E', b'L', b'F', 2, 1, .., 2 | 3, 0, 62, 0]) {
            return Ok(None);
        }
        let mut stream = Mentions::new(start.chain(contents));
        let tables = Tables::read(&Stretches::hold(&mut stream, size)?);
        self.spent += stream.names.iter().map(|name| name.len() + NAME_COST).sum::<usize>();
        self.spent += tables.as_ref().map_or(0, Tables::cost);
        if self.spent > SURVEY_LIMIT {
            let message = format!("the image's binaries hold over {SURVEY_LIMIT} bytes of names");
            return Err(io::Error::other(message));
        }
        Ok(Some(Rc::new(Binary {
            mentions: stream.names.into_iter().collect(),
            tables: tables.map_or_else(OnceCell::new, OnceCell::from),
        })))
    }
}

impl Binary {
    /// Reads from the extracted file what the stream did not give. Damage is the audit's to report.
    pub(super) fn complete(&self, path: &Path) -> io::Result<()> {
        if self.tables.get().is_none() {
            let file = ReadCache::new(fs::File::open(path)?);
            self.tables.get_or_init(|| Tables::read(&file).unwrap_or_default());
        }
        Ok(())
    }
}

impl Tables {
    fn read<'a>(bytes: impl ReadRef<'a>) -> Option<Self> {
        let sections = FileHeader64::<LE>::parse(bytes).ok()?.sections(LE, bytes).ok()?;
        let mut tables = Self::default();
        // Whatever is read counts, since a table may point at one long text again and again.
        let mut left = TEXT_LIMIT;
        let mut spend = |read: &'a [u8]| {
            left = left.checked_sub(read.len() + NAME_COST)?;
            Some(read)
        };
        for section in sections.iter() {
            let name = spend(sections.section_name(LE, section).ok()?)?;
            let name = str::from_utf8(name).unwrap_or_default();
            let is_reference = name == ".rocm_kpack_ref";
            let is_table = is_reference || section.sh_type(LE) == elf::SHT_DYNAMIC;
            if is_table && section.sh_size(LE) > TABLE_LIMIT {
                return None;
            }
            if is_reference {
                let mut reader =
                    rmp_serde::Deserializer::from_read_ref(spend(section.data(LE, bytes).ok()?)?);
                reader.set_max_depth(16);
                let paths =
                    KpackReference::deserialize(&mut reader).map(|it| it.kpack_search_paths);
                tables.device_code = DeviceCode::Packed(paths.unwrap_or_default());
            } else if fatbin::SECTIONS.contains(&name)
                && matches!(tables.device_code, DeviceCode::None)
            {
                tables.device_code = match section.sh_type(LE) == elf::SHT_NOBITS {
                    true => DeviceCode::Packed(Vec::new()),
                    false => DeviceCode::Inside,
                };
            }
        }

        let dynamic = sections.dynamic_table(LE, bytes).ok()?;
        for entry in dynamic.iter() {
            let mut text =
                || Some(String::from_utf8_lossy(spend(dynamic.string(entry).ok()?)?).into_owned());
            match entry.tag {
                elf::DT_NEEDED => tables.needed.push(text()?),
                elf::DT_RUNPATH => tables.run_path = text()?,
                elf::DT_RPATH if tables.run_path.is_empty() => tables.run_path = text()?,
                _ => {}
            }
        }
        Some(tables)
    }

    fn cost(&self) -> usize {
        let archives =
            if let DeviceCode::Packed(paths) = &self.device_code { &paths[..] } else { &[] };
        let texts = self.needed.iter().chain(archives).chain([&self.run_path]);
        texts.map(|text| text.len() + NAME_COST).sum()
    }
}

/// Some stretches of a file, each with its offset.
struct Stretches {
    size: u64,
    held: Vec<(u64, Vec<u8>)>,
}

impl Stretches {
    /// Reads the whole stream.
    fn hold(stream: &mut impl Read, size: u64) -> io::Result<Self> {
        let mut at = 0;
        let mut hold = |range: Range<u64>| {
            let start = range.start.max(at);
            io::copy(&mut stream.by_ref().take(start - at), &mut io::sink())?;
            at = range.end.max(start);
            let mut bytes = Vec::with_capacity((at - start) as usize);
            stream.by_ref().take(at - start).read_to_end(&mut bytes)?;
            io::Result::Ok((start, bytes))
        };
        if size <= HEAD + TAIL {
            return Ok(Self { size, held: vec![hold(0..size)?] });
        }
        let mut held = vec![hold(0..HEAD)?];
        let tail = size - TAIL;
        if let Some(dynamic) = dynamic_segment(&held[0].1).filter(|range| range.end <= tail) {
            held.push(hold(dynamic)?);
        }
        held.push(hold(tail..size)?);
        Ok(Self { size, held })
    }

    /// What is held from an offset on.
    fn rest(&self, offset: u64) -> Result<&[u8], ()> {
        let (start, bytes) = self.held.iter().rfind(|(start, _)| *start <= offset).ok_or(())?;
        bytes.get(usize::try_from(offset - start).map_err(drop)?..).ok_or(())
    }
}

fn dynamic_segment(head: &[u8]) -> Option<Range<u64>> {
    let segments = FileHeader64::<LE>::parse(head).ok()?.program_headers(LE, head).ok()?;
    let (offset, size) =
        segments.iter().find(|it| it.p_type(LE) == elf::PT_DYNAMIC)?.file_range(LE);
    Some(offset..offset.checked_add(size.min(TABLE_LIMIT))?)
}

impl<'a> ReadRef<'a> for &'a Stretches {
    fn len(self) -> Result<u64, ()> {
        Ok(self.size)
    }

    fn read_bytes_at(self, offset: u64, size: u64) -> Result<&'a [u8], ()> {
        self.rest(offset)?.read_bytes_at(0, size)
    }

    fn read_bytes_at_until(self, range: Range<u64>, delimiter: u8) -> Result<&'a [u8], ()> {
        let rest = self.rest(range.start)?;
        let length = range.end.saturating_sub(range.start).min(<[u8]>::len(rest) as u64);
        rest.read_bytes_at_until(0..length, delimiter)
    }
}
