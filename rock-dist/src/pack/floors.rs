//! The C and C++ runtimes that a tree needs, where its manifest does not say: an imported one's.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use memmap2::Mmap;
use rock_core::elf::Elf;
use rock_core::manifest::{Contents, Manifest};

/// Raises the manifest's floors to the newest symbol versions that the files under `root` need.
pub(super) fn measure(root: &Path, manifest: &mut Manifest) -> Result<()> {
    for entry in manifest.files.iter().filter(|it| matches!(it.contents, Contents::Regular { .. }))
    {
        let path = root.join(&entry.path);
        // SAFETY: the map is only read, and a tree is not rewritten in place while it is packed.
        let bytes = File::open(&path).and_then(|file| unsafe { Mmap::map(&file) });
        let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
        // Most files are of another kind, and a damaged one is the audit's to report.
        let Ok(elf) = Elf::parse(&bytes) else { continue };
        let floors = [&mut manifest.glibc_floor, &mut manifest.glibcxx_floor];
        for (floor, series) in floors.into_iter().zip(["GLIBC", "GLIBCXX"]) {
            *floor = floor.take().max(elf.highest_version(series).ok().flatten());
        }
    }
    Ok(())
}
