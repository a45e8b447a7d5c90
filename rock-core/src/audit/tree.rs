//! Auditing a folder: a dist that rock built, or any other tree of ROCm.
//!
//! An imported tree is of the second kind, with a manifest to hold its files to.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::binary::{self, Binary};
use super::memory::Memory;
use super::report::{counted, joined};
use super::roles::{self, Role};
use super::{
    AuditError, Check, Finding, Report, build_paths, files, linking, listing, parallel, patches,
    series, tensile, versions,
};
use crate::elf::{Elf, Version};
use crate::manifest::{self, Component, Manifest, ManifestError};
use crate::{FormatError, TargetSet};

/// An audit under way. Its paths are canonical until the report is made.
struct Audit<'a> {
    root: &'a Path,
    has_manifest: bool,
    /// The manifest, if rock built the tree.
    dist: Option<&'a Manifest>,
    targets: Option<&'a TargetSet>,
    memory: Memory,
    listed: HashMap<PathBuf, Listed<'a>>,
    /// A file or sound link of each name.
    names: HashMap<&'a OsStr, &'a Path>,
    is_pytorch_without_rocm: bool,
    findings: Vec<Finding>,
    binaries: usize,
    loose_code_objects: HashSet<PathBuf>,
    /// Those of them that were read as a library's Tensile files.
    tensile_files: HashSet<PathBuf>,
    expected_of_system: BTreeSet<String>,
    newest_glibc: Option<(Version, PathBuf)>,
    line: series::Evidence,
}

/// What a manifest says of a file.
#[derive(Default)]
struct Listed<'a> {
    device_code: bool,
    component: Option<&'a Component>,
}

/// Audits the folder at a canonical path. Links in it are not followed.
///
/// An entry of the cache is not shipped as it is: it may name the cache, and lack a patch.
pub(super) fn check(
    root: &Path,
    targets: Option<&TargetSet>,
    memory: Memory,
    is_cache_entry: bool,
) -> Result<Report, AuditError> {
    root.read_dir().map_err(|error| AuditError::Unreadable(root.into(), error))?;
    let mut findings = Vec::new();
    let manifest = read_manifest(root, &mut findings)?;
    let manifest = manifest.as_ref();
    let dist = manifest.filter(|manifest| manifest.image.is_none());

    let mut entries = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name() {
        match entry {
            Ok(entry) => entries.push(entry),
            Err(error) => {
                findings.push(Check::DeviceCode.not_checked(error.path().unwrap_or(root), &error));
            }
        }
    }
    findings.extend(entries.iter().filter_map(|entry| listing::inner_dist(root, entry.path())));
    if let Some(manifest) = manifest {
        findings.extend(listing::check(root, manifest));
        findings.extend(series::check_components(root, manifest));
    }
    if let Some(dist) = dist.filter(|_| !is_cache_entry) {
        findings.extend(patches::check_record(root, dist));
        let files: Vec<_> = entries.iter().filter(|entry| entry.file_type().is_file()).collect();
        let paths = parallel::map(&files, |file| build_paths::check_contents(file.path()));
        findings.extend(paths.into_iter().flatten());
    }

    let sound = entries.iter().filter(|entry| !entry.path_is_symlink() || entry.path().exists());
    let names = sound.map(|entry| (entry.file_name(), entry.path())).collect();
    let mut audit = Audit {
        root,
        has_manifest: manifest.is_some(),
        dist,
        targets: targets.or(manifest.map(|manifest| &manifest.targets)),
        memory,
        listed: manifest.map(|manifest| listed(root, manifest)).unwrap_or_default(),
        is_pytorch_without_rocm: is_pytorch_without_rocm(&names),
        names,
        findings,
        binaries: 0,
        loose_code_objects: HashSet::new(),
        tensile_files: HashSet::new(),
        expected_of_system: BTreeSet::new(),
        newest_glibc: None,
        line: series::Evidence::default(),
    };
    entries.iter().for_each(|entry| audit.visit(entry));
    let is_runtime = |name: &&OsStr| roles::library_name(name.as_ref()) == Some("libamdhip64");
    let has_runtime = audit.has_manifest || audit.names.keys().any(is_runtime);
    audit.finish().map(|report| if has_runtime { report } else { report.allow_siblings() })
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
    findings.push(Check::Manifest.failed(&path, problem));
    Ok(None)
}

fn listed<'a>(root: &Path, manifest: &'a Manifest) -> HashMap<PathBuf, Listed<'a>> {
    let mut listed = HashMap::<_, Listed<'_>>::new();
    let components: HashMap<_, _> =
        manifest.components.iter().rev().map(|it| (&it.name, it)).collect();
    for file in &manifest.files {
        let path = root.join(&file.path);
        let Ok(real) = path.canonicalize() else { continue };
        // The code expected of a link is expected of the file that it leads to.
        let entry = listed.entry(real).or_default();
        entry.device_code |= file.device_code;
        if !path.is_symlink() {
            entry.component = components.get(&file.component).copied();
        }
    }
    listed
}

impl Audit<'_> {
    fn visit(&mut self, entry: &DirEntry) {
        if let Some(finding) = files::check(entry) {
            return self.findings.push(finding);
        }
        if !entry.file_type().is_file() {
            return;
        }
        let path = entry.path();
        let required = self.listed.get(path).is_some_and(|listed| listed.device_code);
        let role = if required { Role::DeviceCode } else { Role::in_tree(path) };
        match Binary::open(path) {
            Ok(Some(binary)) => {
                if let Err(error) = self.visit_binary(&binary, role) {
                    self.findings.push(binary::unreadable(path, &error, self.targets));
                }
            }
            Ok(None) if role != Role::DeviceCode => self.line.add_if_version_file(path),
            Ok(None) => self.findings.push(Check::DeviceCode.failed(path, binary::NOT_A_BINARY)),
            Err(error) => self.findings.push(Check::DeviceCode.not_checked(path, error)),
        }
    }

    fn visit_binary(&mut self, binary: &Binary<'_>, role: Role) -> Result<(), FormatError> {
        let path = binary.path;
        let elf = match binary.host_elf() {
            // A compiler's folder holds runtimes for other word sizes.
            Err(error) if error.is_unsupported() && self.dist.is_none() && role == Role::Any => {
                return Ok(());
            }
            other => other?,
        };
        match elf {
            // Tensile and MIOpen keep a file for each target, so no one of them serves all.
            None if role == Role::Any => {
                self.loose_code_objects.insert(path.to_owned());
                return Ok(());
            }
            Some(elf) if role != Role::DeviceCode && !is_runnable(&elf)? => return Ok(()),
            Some(elf) => {
                self.line.add_binary(path, &elf.dynamic()?);
                match self.dist {
                    Some(dist) => self.check_in_dist(dist, path, &elf)?,
                    None => self.check_in_tree(path, &elf)?,
                }
            }
            None => {}
        }
        self.binaries += 1;
        let targets = match roles::only_chip(path).filter(|_| self.dist.is_none()) {
            Some(chip) => self.targets.and_then(|all| all.filter(|id| id.target() == chip)),
            None => self.targets.cloned(),
        };
        self.findings.extend(binary.check_device_code(targets.as_ref(), role, self.memory));
        let tensile = tensile::check(path, self.targets, self.memory);
        self.findings.extend(tensile.findings);
        self.tensile_files.extend(tensile.files);
        if self.has_manifest && !self.listed.contains_key(path) {
            self.findings.push(Check::Manifest.warning(path, "is not in the manifest"));
        }
        Ok(())
    }

    fn check_in_dist(
        &mut self,
        dist: &Manifest,
        path: &Path,
        elf: &Elf<'_>,
    ) -> Result<(), FormatError> {
        let component = self.listed.get(path).and_then(|listed| listed.component);
        let is_prebuilt = component.is_some_and(|component| component.prebuilt);
        self.findings.extend(linking::check_in_dist(self.root, is_prebuilt, path, elf)?);
        self.findings.extend(versions::check_floors(dist, component, path, elf)?);
        if let Some(component) = component {
            self.findings.extend(patches::check_library(component, path, elf)?);
        }
        Ok(())
    }

    fn check_in_tree(&mut self, path: &Path, elf: &Elf<'_>) -> Result<(), FormatError> {
        for (name, provider) in linking::resolve_in_tree(&self.names, path, elf)? {
            match provider {
                Some(file) => {
                    self.findings.extend(versions::check_provider(path, elf, name, &file)?)
                }
                None if roles::is_rocm_library(name) && !self.is_pytorch_without_rocm => {
                    let message = format!("needs {name}, which is missing from this tree");
                    self.findings.push(Check::Closure.failed(path, message));
                }
                None => _ = self.expected_of_system.insert(name.to_owned()),
            }
        }
        self.findings.extend(build_paths::check_run_path(self.root, path, &elf.dynamic()?));
        let glibc = versions::newest(elf, "GLIBC")?.map(|(version, _)| (version, path.to_owned()));
        self.newest_glibc = self.newest_glibc.take().max(glibc);
        Ok(())
    }

    fn finish(mut self) -> Result<Report, AuditError> {
        let root = self.root;
        if self.binaries + self.loose_code_objects.len() == 0 && self.findings.is_empty() {
            return Err(AuditError::NoLibrary(root.into()));
        }
        let is_repeat =
            |it: &Finding| it.check == Check::DeviceCode && self.tensile_files.contains(&it.path);
        self.findings.retain(|finding| !is_repeat(finding));
        let unread = self.loose_code_objects.difference(&self.tensile_files).count();
        if unread > 0 {
            let count = counted(unread, "file", "files");
            let message =
                format!("{count} of device code outside libraries; audit each by its path");
            self.findings.push(Check::DeviceCode.not_checked(root, message));
        } else if !self.has_manifest && self.findings.iter().all(|it| it.check != Check::DeviceCode)
        {
            self.findings
                .push(Check::DeviceCode.not_checked(root, "no library here holds device code"));
        }
        if !self.expected_of_system.is_empty() {
            let message = format!("the system must supply {}", joined(&self.expected_of_system));
            self.findings.push(Check::Closure.not_checked(root, message));
        }
        // A whole root file system brings its own glibc.
        if let Some((version, path)) = &self.newest_glibc
            && !self.names.contains_key(OsStr::new("libc.so.6"))
        {
            self.findings.extend(versions::check_this_machine(path, version));
        }
        self.findings.extend(self.line.judge(root, self.dist));

        for finding in &mut self.findings {
            let relative = finding.path.strip_prefix(root).unwrap_or(&finding.path);
            finding.path =
                if relative.as_os_str().is_empty() { ".".into() } else { relative.into() };
        }
        Ok(Report::new(self.findings, self.binaries, self.targets))
    }
}

/// Some builds of PyTorch carry a ROCm in their own folder, and others use an installed one.
fn is_pytorch_without_rocm(names: &HashMap<&OsStr, &Path>) -> bool {
    let has =
        |library| names.keys().any(|name| roles::library_name(name.as_ref()) == Some(library));
    has("libtorch_hip") && !has("libamdhip64")
}

/// Neither an input to the linker, nor a file of debug information, whose code is left out.
fn is_runnable(elf: &Elf<'_>) -> Result<bool, FormatError> {
    Ok(elf.is_loadable() && elf.section(".text")?.is_none_or(|text| text.data.is_some()))
}
