//! Whether an extracted tree is fit to use: the audit must pass, and a kernel must compile.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::{fmt, io};

use anyhow::{Context, Result};
use rock_core::manifest::{Contents, Manifest};
use rock_core::{TargetSet, audit};

use super::candidate::Gaps;
use super::progress::say;
use super::trial;

/// The most device code that the audit may unpack at once.
const AUDIT_MEMORY: u64 = 96 << 20;
/// The size from which a file is worth dropping from the page cache.
const LARGE: u64 = 32 << 20;

/// The image was read, and what it holds failed a check.
#[derive(Debug)]
pub(super) struct Rejection(String);

/// Checks the tree, and writes its manifest for the targets that it serves.
///
/// `is_asked` is whether the user chose the manifest's targets, and so is told of each one lost.
pub(super) fn accept(
    root: &Path,
    manifest: &mut Manifest,
    gaps: &Gaps,
    is_asked: bool,
) -> Result<()> {
    manifest.targets = narrow(&manifest.targets, gaps, is_asked)?;
    manifest.write(root)?;
    let report = audit::check_within(root, None, AUDIT_MEMORY)?;
    say(&report);
    if !report.passed() {
        return Err(Rejection("the audit failed".to_owned()).into());
    }

    release_memory(root, manifest).context("cannot write the result to disk")?;
    let unknown = trial::unknown_targets(root, &manifest.targets)
        .map_err(|error| Rejection(format!("{error:#}")))?;
    let gaps = unknown.into_iter().map(|id| (id, "its compiler does not know it".to_owned()));
    manifest.targets = narrow(&manifest.targets, &gaps.collect(), is_asked)?;
    say(format_args!("its hipRTC compiles a kernel for {}", manifest.targets));
    Ok(manifest.write(root)?)
}

/// A target that was named must be served. Of a family, one is enough.
fn narrow(targets: &TargetSet, gaps: &Gaps, is_asked: bool) -> Result<TargetSet, Rejection> {
    let reject = |id| Rejection(format!("it does not serve {id}: {}", gaps[id]));
    if let Some(id) = gaps.keys().find(|id| targets.is_named(id)) {
        return Err(reject(id));
    }
    for (id, why) in gaps.iter().filter(|_| is_asked) {
        say(format_args!("leaving out {id}: {why}"));
    }
    let last = targets.iter().next_back().expect("a set of targets is never empty");
    targets.filter(|id| !gaps.contains_key(id)).ok_or_else(|| reject(last))
}

/// The trial's LLVM takes most of the memory that an import may use, so nothing else may linger.
fn release_memory(root: &Path, manifest: &Manifest) -> io::Result<()> {
    // Linux caches a file that was just written in large pieces, and maps each piece whole.
    for entry in &manifest.files {
        if matches!(entry.contents, Contents::Regular { size: LARGE.., .. }) {
            let file = File::open(root.join(&entry.path))?;
            file.sync_data()?;
            // SAFETY: the file is open, and the advice changes none of its bytes.
            unsafe { libc::posix_fadvise(file.as_raw_fd(), 0, 0, libc::POSIX_FADV_DONTNEED) };
        }
    }
    #[cfg(target_env = "gnu")]
    // SAFETY: it only hands free pages back to the kernel.
    unsafe {
        libc::malloc_trim(0);
    }
    Ok(())
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the image's ROCm was not imported: {}", self.0.trim_end())
    }
}

impl std::error::Error for Rejection {}
