//! The source lines that an instruction came from, by a code object's DWARF.

use std::collections::HashMap;

use addr2line::gimli::{self, Dwarf, EndianSlice, LittleEndian, SectionId};
use addr2line::{Context, Location};
use object::{Object, ObjectSection};

/// The most inlined calls that a report lists.
const MAX_DEPTH: usize = 32;

/// The DWARF sections of a code object. They are parsed only after a fault.
#[derive(Debug, Default)]
pub(crate) struct DebugInfo(HashMap<&'static str, Vec<u8>>);

impl DebugInfo {
    /// Empty if the code object was compiled without `-g`.
    pub(crate) fn copy_from<'a>(code_object: &impl Object<'a>) -> Self {
        let mut sections = HashMap::new();
        let _ = gimli::DwarfSections::load(|id| {
            let data = code_object.section_by_name(id.name()).and_then(|it| it.data().ok());
            sections.extend(data.map(|data| (id.name(), data.to_vec())));
            Ok::<_, ()>(())
        });
        Self(sections)
    }

    /// `file:line` for the instruction at `offset`, and then for each call that it was inlined
    /// into. Damaged DWARF gives none.
    pub(crate) fn lines(&self, offset: u64) -> Vec<String> {
        self.look_up(offset).unwrap_or_default()
    }

    fn look_up(&self, offset: u64) -> gimli::Result<Vec<String>> {
        let section = |id: SectionId| {
            let bytes = self.0.get(id.name()).map_or(&[][..], Vec::as_slice);
            gimli::Result::Ok(EndianSlice::new(bytes, LittleEndian))
        };
        let context = Context::from_dwarf(Dwarf::load(section)?)?;
        let mut frames = context.find_frames(offset).skip_all_loads()?;
        let mut lines = Vec::new();
        while let Some(frame) = frames.next()?.filter(|_| lines.len() < MAX_DEPTH) {
            lines.extend(frame.location.as_ref().and_then(describe));
        }
        Ok(lines)
    }
}

/// An instruction that the compiler merged from several lines has only a file.
fn describe(location: &Location<'_>) -> Option<String> {
    let file = location.file?;
    Some(location.line.map_or_else(|| file.to_owned(), |line| format!("{file}:{line}")))
}
