//! Auditing a folder: a dist, which has a manifest, or any other tree of ROCm.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::binary::{self, Binary};
use super::report::{counted, joined};
use super::roles::{self, Role};
use super::{AuditError, Finding, Report, Verdict, linking, listing, tensile};
use crate::elf::Elf;
use crate::manifest::{self, Manifest, ManifestError};
use crate::{FormatError, TargetSet};

/// An audit under way. Its paths are canonical until the report is made.
struct Audit<'a> {
    root: &'a Path,
    manifest: Option<&'a Manifest>,
    targets: Option<&'a TargetSet>,
    /// The files that the manifest lists, and whether each must hold device code.
    listed: HashMap<PathBuf, bool>,
    /// The name of every file and every sound link.
    names: HashSet<&'a OsStr>,
    findings: Vec<Finding>,
    binaries: usize,
    loose_code_objects: usize,
    expected_of_system: BTreeSet<String>,
}

/// Audits the folder at a canonical path. Links in it are not followed.
pub(super) fn check(root: &Path, targets: Option<&TargetSet>) -> Result<Report, AuditError> {
    root.read_dir().map_err(|error| AuditError::Unreadable(root.into(), error))?;
    let mut findings = Vec::new();
    let manifest = read_manifest(root, &mut findings)?;
    let manifest = manifest.as_ref();
    let targets = targets.or(manifest.map(|manifest| &manifest.targets));
    findings.extend(manifest.into_iter().flat_map(|manifest| listing::check(root, manifest)));

    let mut entries = Vec::new();
    for entry in WalkDir::new(root) {
        match entry {
            Ok(entry) => entries.push(entry),
            Err(error) => {
                findings.push(Verdict::NotChecked.of(error.path().unwrap_or(root), &error))
            }
        }
    }
    let mut listed = HashMap::new();
    for file in manifest.iter().flat_map(|manifest| &manifest.files) {
        // What is expected of a link is expected of the file that it leads to.
        if let Ok(real) = root.join(&file.path).canonicalize() {
            *listed.entry(real).or_default() |= file.device_code;
        }
    }
    let sound = entries.iter().filter(|entry| !entry.path_is_symlink() || entry.path().exists());
    let mut audit = Audit {
        root,
        manifest,
        targets,
        listed,
        names: sound.map(DirEntry::file_name).collect(),
        findings,
        binaries: 0,
        loose_code_objects: 0,
        expected_of_system: BTreeSet::new(),
    };
    for entry in entries.iter().filter(|entry| entry.file_type().is_file()) {
        audit.visit(entry.path());
    }
    audit.finish()
}

/// A dist that has lost its manifest fails, and is then audited as any other tree.
fn read_manifest(root: &Path, findings: &mut Vec<Finding>) -> Result<Option<Manifest>, AuditError> {
    let path = root.join(manifest::PATH);
    if !path.parent().is_some_and(Path::exists) {
        return Ok(None);
    }
    let problem = match path.is_file().then(|| Manifest::read(root)) {
        Some(Ok(manifest)) => return Ok(Some(manifest)),
        Some(Err(ManifestError::Invalid { reason, .. })) => format!("is damaged: {reason}"),
        Some(Err(error)) => return Err(error.into()),
        None => "is missing".to_owned(),
    };
    findings.push(Verdict::Failed.of(&path, problem));
    Ok(None)
}

impl Audit<'_> {
    fn visit(&mut self, path: &Path) {
        let required = self.listed.get(path) == Some(&true);
        let role = if required { Role::DeviceCode } else { Role::in_tree(path) };
        match Binary::open(path) {
            Ok(Some(binary)) => {
                if let Err(error) = self.visit_binary(&binary, role) {
                    self.findings.push(binary::unreadable(path, &error, self.targets));
                }
            }
            Ok(None) if role != Role::DeviceCode => {}
            Ok(None) => self.findings.push(Verdict::Failed.of(path, binary::NOT_A_BINARY)),
            Err(error) => self.findings.push(Verdict::NotChecked.of(path, error)),
        }
    }

    fn visit_binary(&mut self, binary: &Binary<'_>, role: Role) -> Result<(), FormatError> {
        let elf = match binary.host_elf() {
            // A compiler's folder holds runtimes for other word sizes.
            Err(error)
                if error.is_unsupported() && self.manifest.is_none() && role == Role::Any =>
            {
                return Ok(());
            }
            other => other?,
        };
        match elf {
            // Tensile and MIOpen keep a file for each target, so no one of them serves all.
            None if role == Role::Any => {
                self.loose_code_objects += 1;
                return Ok(());
            }
            Some(elf) if role != Role::DeviceCode && !is_runnable(&elf)? => return Ok(()),
            Some(elf) => self.check_needs(binary.path, &elf)?,
            None => {}
        }
        self.binaries += 1;
        self.findings.extend(binary.check_device_code(self.targets, role));
        self.findings.extend(tensile::check(binary.path, self.targets));
        if self.manifest.is_some() && !self.listed.contains_key(binary.path) {
            self.findings.push(Verdict::Warning.of(binary.path, "is not in the manifest"));
        }
        Ok(())
    }

    fn check_needs(&mut self, path: &Path, elf: &Elf<'_>) -> Result<(), FormatError> {
        if let Some(manifest) = self.manifest {
            self.findings.extend(linking::check_in_dist(self.root, manifest, path, elf)?);
            return Ok(());
        }
        for name in linking::unmet(&self.names, path, elf)? {
            if roles::is_rocm_library(name) {
                let message = format!("needs {name}, which is missing from this tree");
                self.findings.push(Verdict::Failed.of(path, message));
            } else {
                self.expected_of_system.insert(name.to_owned());
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Report, AuditError> {
        if self.binaries + self.loose_code_objects == 0 && self.findings.is_empty() {
            return Err(AuditError::NoLibrary(self.root.into()));
        }
        let mut unchecked = Vec::new();
        if self.loose_code_objects > 0 {
            let count = counted(self.loose_code_objects, "file", "files");
            unchecked
                .push(format!("{count} of device code outside libraries; audit each by its path"));
        } else if self.findings.is_empty() {
            unchecked.push("no library here holds device code".to_owned());
        }
        if !self.expected_of_system.is_empty() {
            unchecked.push(format!("the system must supply {}", joined(&self.expected_of_system)));
        }
        self.findings.extend(unchecked.iter().map(|text| Verdict::NotChecked.of(self.root, text)));

        for finding in &mut self.findings {
            let relative = finding.path.strip_prefix(self.root).unwrap_or(&finding.path);
            finding.path =
                if relative.as_os_str().is_empty() { ".".into() } else { relative.into() };
        }
        Ok(Report::new(self.findings, self.binaries, self.targets))
    }
}

/// Neither an input to the linker, nor a file of debug information, whose code is left out.
fn is_runnable(elf: &Elf<'_>) -> Result<bool, FormatError> {
    Ok(elf.is_loadable() && elf.section(".text")?.is_none_or(|text| text.data.is_some()))
}
