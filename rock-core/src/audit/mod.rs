//! Checking that a dist, a ROCm tree or one library holds what it should. Nothing in it is run.
//!
//! ```no_run
//! use std::path::Path;
//!
//! let report = rock_core::audit::check(Path::new("/opt/rocm"), Some(&"gfx1100".parse()?))?;
//! print!("{report}");
//! assert!(report.passed());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binary;
mod build_paths;
mod bundle;
mod coverage;
mod files;
mod kpack;
mod linking;
mod listing;
mod memory;
mod parallel;
mod patches;
mod polaris;
mod remedy;
mod report;
mod roles;
mod series;
mod takeovers;
mod tensile;
mod tree;
mod versions;

use std::io;
use std::path::{Path, PathBuf};

pub use report::{Check, Finding, Report, Verdict};
pub use roles::is_system_library;

use self::binary::Binary;
use self::memory::Memory;
use self::roles::Role;
use crate::TargetSet;
use crate::manifest::{self, Manifest, ManifestError};

/// An audit that could not be made, or, from [`library`] and [`Report::into_result`], that failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AuditError {
    /// This path could not be read.
    #[error("cannot audit {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    /// This path is, or holds, no library, program or code object.
    #[error("cannot audit {}: no library is there; name a dist, a ROCm folder or a library", .0.display())]
    NoLibrary(PathBuf),
    /// The manifest could not be read, or is of a newer format.
    #[error(transparent)]
    Manifest(#[from] ManifestError),
    /// The audit was made, and failed. The message lists the failures.
    #[error("the audit failed:{}", .0.failures().map(|f| format!("\n  {f}")).collect::<String>())]
    Failed(Report),
}

/// Audits a dist, any other folder of ROCm, or one library, code object or bundle.
///
/// Without `targets`, those of the dist's manifest are used. Outside a dist, device code is then
/// only checked to be present and sound. What is wrong is in the report; an `Err` means that no
/// audit was made.
///
/// The memory that it takes does not grow with a library's size, but a compressed bundle takes
/// twice what it unpacks to. [`check_within`] bounds that too.
pub fn check(path: &Path, targets: Option<&TargetSet>) -> Result<Report, AuditError> {
    audit(path, targets, Memory::default())
}

/// [`check`], with at most about `bytes` of device code in memory at once.
///
/// Of a compressed bundle that needs more, only the labels are read. It still fails if they lack
/// a target, and is otherwise reported as not checked.
pub fn check_within(
    path: &Path,
    targets: Option<&TargetSet>,
    bytes: u64,
) -> Result<Report, AuditError> {
    audit(path, targets, Memory::at_most(bytes))
}

fn audit(path: &Path, targets: Option<&TargetSet>, memory: Memory) -> Result<Report, AuditError> {
    let real = path.canonicalize().map_err(|error| AuditError::Unreadable(path.into(), error))?;
    if real.is_dir() {
        let is_cache_entry = [path, &real].into_iter().any(build_paths::is_in_cache);
        return tree::check(&real, targets, memory, is_cache_entry);
    }
    let Some((dist, dist_targets, entry)) = listed(&real) else {
        return file(path, targets, Role::alone(&real), None, memory).map(Report::allow_siblings);
    };
    let role = if entry.device_code { Role::DeviceCode } else { Role::in_tree(&real) };
    let changed =
        listing::problem(dist, &entry).map(|problem| Check::Manifest.failed(path, problem));
    file(path, Some(targets.unwrap_or(&dist_targets)), role, changed, memory)
}

/// Requires sound device code for every target in a library that was just built.
///
/// Unlike [`check`], a failed audit is an `Err`, which names the library and the target.
pub fn library(path: &Path, targets: &TargetSet) -> Result<Report, AuditError> {
    file(path, Some(targets), Role::DeviceCode, None, Memory::default())?.into_result()
}

/// Tells quickly whether a library was built for the targets, by its first bundle with kernels.
///
/// The counts in the report are that bundle's, and nothing outside the file is checked.
pub fn sample(path: &Path, targets: &TargetSet) -> Result<Report, AuditError> {
    let binary = Binary::open(path).map_err(|error| AuditError::Unreadable(path.into(), error))?;
    let findings = match binary {
        Some(binary) => {
            binary.sampled().check_device_code(Some(targets), Role::DeviceCode, Memory::default())
        }
        None => vec![Check::DeviceCode.failed(path, binary::NOT_A_BINARY)],
    };
    Ok(Report::new(findings, 1, Some(targets)))
}

/// `changed` is what the manifest of the file's dist has to say against it.
fn file(
    path: &Path,
    targets: Option<&TargetSet>,
    role: Role,
    changed: Option<Finding>,
    memory: Memory,
) -> Result<Report, AuditError> {
    let binary = Binary::open(path).map_err(|error| AuditError::Unreadable(path.into(), error))?;
    let mut findings = match binary {
        Some(binary) => binary.check_device_code(targets, role, memory),
        None if role == Role::DeviceCode && roles::is_named_as_binary(path) => {
            vec![Check::DeviceCode.failed(path, binary::NOT_A_BINARY)]
        }
        None => return Err(AuditError::NoLibrary(path.into())),
    };
    findings.extend(tensile::check(path, targets, memory).findings);
    findings.extend(changed);
    let none_needed =
        || vec![Check::DeviceCode.passed(path, "holds no device code, and needs none")];
    Ok(Report::new(if findings.is_empty() { none_needed() } else { findings }, 1, targets))
}

/// The dist that a file lies in, its targets, and the file's entry in its manifest.
fn listed(file: &Path) -> Option<(&Path, TargetSet, manifest::File)> {
    let dist = file.ancestors().find(|folder| folder.join(manifest::PATH).is_file())?;
    let manifest = Manifest::read(dist).ok()?;
    let entry = manifest.files.into_iter().find(|entry| dist.join(&entry.path) == file)?;
    Some((dist, manifest.targets, entry))
}
