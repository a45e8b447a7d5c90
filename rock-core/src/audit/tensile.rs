//! Whether a stock rocBLAS, and the libraries like it, have the kernels that lie outside them.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::binary::Binary;
use super::memory::Memory;
use super::report::counted;
use super::{Check, Finding, polaris, roles};
use crate::code_object::CodeObject;
use crate::fatbin::{self, Bundle};
use crate::machine::Machine;
use crate::stock::Kernels;
use crate::tensile::{self, Status};
use crate::{FormatError, Target, TargetSet};

const SUBJECT: &str = "Tensile file";

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) findings: Vec<Finding>,
    /// The files of code that the findings cover.
    pub(super) files: Vec<PathBuf>,
}

pub(super) fn check(library: &Path, targets: Option<&TargetSet>, memory: Memory) -> Outcome {
    let asked = targets.map(|targets| {
        let mut chips: Vec<_> = targets.iter().map(|id| id.target()).collect();
        chips.dedup();
        chips
    });
    match roles::library_name(library) {
        Some("librocblas") => check_rocblas(library, asked, memory),
        Some(name) if roles::kernels_of(library) == Some(Kernels::InOptionalFiles) => {
            let folder = library.with_file_name(&name["lib".len()..]);
            let lacks = |target: &&Target| check_optional(library, &folder, target);
            Outcome { findings: asked.iter().flatten().filter_map(lacks).collect(), files: vec![] }
        }
        _ => Outcome::default(),
    }
}

/// Unless some are asked for, each target is checked that the folder in use or the library's own
/// has any file for.
fn check_rocblas(library: &Path, asked: Option<Vec<&Target>>, memory: Memory) -> Outcome {
    let (machine, mut outcome) = (Machine::this(), Outcome::default());
    if !tensile::is_used(&machine, library).unwrap_or(false) {
        return outcome;
    }
    let without_variable = machine.clone().with_variables::<&str, &str>([]);
    let has_any = |target: &&Target| {
        [&machine, &without_variable].iter().any(|it| tensile::has_any(it, library, target.name()))
    };
    let was_asked = asked.is_some();
    let targets = asked.unwrap_or_else(|| Target::all().iter().filter(has_any).collect());
    if targets.is_empty() {
        let message = "its Tensile files; name a target with --gfx";
        outcome.findings.push(Check::Tensile.not_checked(library, message));
    }
    for target in targets {
        let (folder, mut problems) = match tensile::files(&machine, library, target.name()) {
            Status::Ready(folder) => (folder, Vec::new()),
            Status::Missing(it) => (it.folder.clone(), vec![Check::Tensile.failed(library, it)]),
            Status::Unused => continue,
        };
        let mut names = machine.names(&folder).unwrap_or_default();
        names.retain(|it| tensile::code_stem(it).is_some() && tensile::is_for(it, target.name()));
        let files = names.iter().filter_map(|name| folder.join(name).canonicalize().ok());
        let files: Vec<_> = files.collect();

        let (mut total, mut polaris_kernels) = (0, Vec::new());
        for file in &files {
            match kernels(file, target, memory) {
                Ok(kernels) => {
                    total += kernels.len();
                    polaris_kernels
                        .extend(kernels.into_iter().filter(|_| target.name() == polaris::TARGET));
                }
                Err(error) if error.is_unsupported() => {
                    problems.push(Check::Tensile.not_checked(file, error));
                }
                Err(error) => problems
                    .push(Check::Tensile.failed(file, format!("unusable for {target}: {error}"))),
            }
        }
        if problems.is_empty() {
            let (kernels, files) =
                (counted(total, "kernel", "kernels"), counted(files.len(), "file", "files"));
            let message = format!("Tensile files for {target}: {kernels} in {files} of code");
            outcome.findings.push(Check::Tensile.passed(library, message));
        }
        if !polaris_kernels.is_empty() {
            outcome.findings.push(polaris::check(library, &polaris_kernels, was_asked));
        }
        outcome.findings.extend(problems);
        outcome.files.extend(files);
    }
    outcome
}

fn check_optional(library: &Path, folder: &Path, target: &Target) -> Option<Finding> {
    let mut entries = WalkDir::new(folder).into_iter().flatten();
    let has_any =
        entries.any(|it| tensile::is_for(&it.file_name().to_string_lossy(), target.name()));
    let message = format!("no kernels for {target}: `{}` has no file of it", folder.display());
    (!has_any).then(|| Check::Tensile.warning(library, message))
}

/// The names of the kernels that a code object, or a bundle of them, has for the target.
fn kernels(file: &Path, target: &Target, memory: Memory) -> Result<Vec<String>, FormatError> {
    let names = |bytes: &[u8]| {
        let code = CodeObject::parse(bytes)?;
        let real = code.target_id()?;
        if !serves(real.target(), target) {
            return Err(FormatError::damaged(SUBJECT, format!("it was compiled for {real}")));
        }
        Ok(code.kernels()?.into_iter().map(|kernel| kernel.name).collect::<Vec<_>>())
    };
    let binary = match Binary::open(file).map_err(|it| FormatError::unsupported(SUBJECT, it))? {
        Some(binary) => binary,
        None if file.metadata().is_ok_and(|it| it.len() == 0) => {
            return Err(FormatError::damaged(SUBJECT, "it is empty"));
        }
        None => return Err(FormatError::unsupported(SUBJECT, "it is no code object or bundle")),
    };
    if !fatbin::is_bundle(binary.bytes()) {
        return names(binary.bytes());
    }
    let bundle = Bundle::parse(binary.bytes())?;
    if !memory.holds(&bundle) {
        return Err(FormatError::unsupported(SUBJECT, "it is too large for the memory allowed"));
    }
    let unpacked = bundle.unpack()?;
    let mut entries = unpacked.entries();
    match entries.find(|entry| entry.target_id().is_some_and(|id| serves(id.target(), target))) {
        Some(entry) => names(entry.data),
        None => Err(FormatError::damaged(SUBJECT, "it holds code for other targets only")),
    }
}

fn serves(code: &Target, chip: &Target) -> bool {
    code == chip || chip.generic().is_some_and(|generic| generic == code)
}
