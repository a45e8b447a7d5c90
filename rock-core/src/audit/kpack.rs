//! Recognising libraries whose device code was moved to kpack archives, which are not opened.

use std::path::Path;

use serde::Deserialize;

use super::report::joined;
use super::{Check, Finding};
use crate::elf::Section;
use crate::{TargetSet, fatbin};

const SECTION_PREFIX: &str = ".rocm_kpack";
const PLACEHOLDER: &str = "@GFXARCH@";

/// The contents of `.rocm_kpack_ref`.
#[derive(Deserialize)]
struct Reference {
    /// Relative to the library's folder.
    kpack_search_paths: Vec<String>,
}

/// Whether a library shows by itself that its device code was moved out.
pub(super) fn is_likely(sections: &[Section<'_>]) -> bool {
    let is_emptied = |it: &Section<'_>| fatbin::SECTIONS.contains(&it.name) && it.data.is_none();
    sections.iter().any(|section| section.name.starts_with(SECTION_PREFIX) || is_emptied(section))
}

/// The finding for a library that says where its archives are, naming those that are absent.
pub(super) fn referenced(
    library: &Path,
    sections: &[Section<'_>],
    targets: Option<&TargetSet>,
) -> Option<Finding> {
    let section = sections.iter().find(|section| section.name.starts_with(SECTION_PREFIX))?;
    let mut reader = rmp_serde::Deserializer::from_read_ref(section.data.unwrap_or_default());
    reader.set_max_depth(16);
    let patterns = Reference::deserialize(&mut reader).map_or(Vec::new(), |r| r.kpack_search_paths);

    let folder = library.canonicalize().ok()?.with_file_name("");
    let describe = |archive: String| {
        let absent = !archive.contains(PLACEHOLDER) && !folder.join(&archive).exists();
        if absent { format!("{archive} (not there)") } else { archive }
    };
    let mut archives = Vec::new();
    for pattern in patterns {
        match targets {
            Some(targets) => archives
                .extend(targets.iter().map(|id| pattern.replace(PLACEHOLDER, id.target().name()))),
            None => archives.push(pattern),
        }
    }
    archives.dedup();
    let list = joined(archives.into_iter().map(describe));
    let colon = if list.is_empty() { "" } else { ": " };
    Some(
        Check::DeviceCode
            .not_checked(library, format!("its device code lies in kpack files{colon}{list}")),
    )
}

/// The finding for a library without such a reference, if archives lie where ROCm keeps them.
pub(super) fn nearby(library: &Path) -> Option<Finding> {
    let real = library.canonicalize().ok()?;
    let folders =
        real.ancestors().skip(1).take(2).flat_map(|folder| [folder.join(".kpack"), folder.into()]);
    let mut files = folders.flat_map(|folder| folder.read_dir()).flatten().flatten();
    let archive = files.find(|file| file.path().extension().is_some_and(|end| end == "kpack"))?;
    let message = format!(
        "its device code may lie in kpack files, such as {}",
        archive.file_name().display()
    );
    Some(Check::DeviceCode.not_checked(library, message))
}
