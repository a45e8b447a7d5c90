//! What one bundle really holds, going by its code objects' own headers and not by its labels.

use crate::code_object::CodeObject;
use crate::fatbin::{Bundle, Entry};
use crate::{FormatError, TargetId};

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// One entry of device code.
pub(super) struct Code {
    /// Its target as people write it, whether or not the table knows it.
    pub(super) name: String,
    pub(super) reach: Reach,
    /// `None` if the entry is of a kind that rock cannot look into.
    pub(super) kernels: Option<usize>,
    /// Whether its bundle was too large to unpack.
    pub(super) is_label_only: bool,
}

/// The known devices that an entry may serve.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// Those that run this target's code.
    Target(TargetId),
    /// None: it is for a chip that the table lacks.
    Nothing,
    /// Perhaps any: it is SPIR-V, or for a generic target that the table lacks.
    Unknown,
}

/// The bundle's device code, or the first thing wrong with it.
pub(super) fn summarise(bundle: &Bundle<'_>) -> Result<Vec<Code>, FormatError> {
    let unpacked = bundle.unpack()?;
    let device_entries = unpacked.entries().filter(|entry| !entry.is_host());
    device_entries.map(|entry| of_entry(&entry)).collect()
}

/// What the bundle's table says that it holds.
pub(super) fn skim(bundle: &Bundle<'_>) -> Result<Vec<Code>, FormatError> {
    let labels = bundle.labels()?;
    let entries = labels.iter().map(|label| Entry { label, data: &[] });
    let device_entries = entries.filter(|entry| !entry.is_host());
    Ok(device_entries.map(|entry| Code { is_label_only: true, ..labelled(&entry) }).collect())
}

/// A code object that stands alone, as if it were a bundle.
pub(super) fn of_code_object(bytes: &[u8]) -> Result<Vec<Code>, FormatError> {
    let code = CodeObject::parse(bytes)?;
    let target = code.target_id()?;
    Ok(vec![Code {
        name: target.to_string(),
        reach: Reach::Target(target),
        kernels: count_kernels(&code)?,
        is_label_only: false,
    }])
}

fn labelled(entry: &Entry<'_>) -> Code {
    let name = entry.target_name().unwrap_or(entry.label).to_owned();
    let reach = match (entry.target_id(), entry.target_name()) {
        (Some(target), _) => Reach::Target(target),
        (None, Some(name)) if name.contains("generic") => Reach::Unknown,
        (None, None) if entry.label.contains("spirv") => Reach::Unknown,
        (None, _) => Reach::Nothing,
    };
    Code { name, reach, kernels: None, is_label_only: false }
}

fn of_entry(entry: &Entry<'_>) -> Result<Code, FormatError> {
    let claimed = labelled(entry);
    let name = &claimed.name;
    let damaged = |detail: String| FormatError::damaged("entry", format!("{name}'s {detail}"));
    if entry.data.is_empty() {
        return Err(damaged("code object is empty".to_owned()));
    }
    if entry.target_name().is_none() || entry.data.starts_with(BITCODE_MAGIC) {
        return Ok(claimed);
    }

    let unsound = |error: FormatError| damaged(format!("bytes are no sound code object ({error})"));
    let code = CodeObject::parse(entry.data).map_err(unsound)?;
    let built_for = code.target_id().ok();
    let agrees = match (entry.target_id(), built_for) {
        // Before version 4, a header sets every feature, whether or not the code relies on it.
        (Some(label), Some(real)) if code.version() < 4 => label.target() == real.target(),
        (Some(label), Some(real)) => label.runs(&real),
        (None, Some(real)) => name.split(':').next() == Some(real.target().name()),
        (label, None) => label.is_none(),
    };
    if !agrees {
        let real = built_for.map_or("an unknown processor".to_owned(), |real| real.to_string());
        return Err(damaged(format!("code was really compiled for {real}")));
    }
    let kernels = count_kernels(&code).map_err(unsound)?;
    Ok(Code { kernels, ..claimed })
}

fn count_kernels(code: &CodeObject<'_>) -> Result<Option<usize>, FormatError> {
    match code.kernels() {
        Ok(kernels) => Ok(Some(kernels.len())),
        Err(error) if error.is_unsupported() => Ok(None),
        Err(error) => Err(error),
    }
}
