//! Adds a library from Debian's binary packages. Only a missing run path is added to it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rock_build::Builder;
use rock_core::elf::{self, Elf};
use rock_core::manifest::{Component, Download};
use walkdir::WalkDir;

use super::packages;
use crate::make::assemble::Assembly;
use crate::make::description::Prebuilt;
use crate::make::works;

/// Debian's folders, a dist's, and the depth taken. Debian's CMake files name Debian's folders.
const FOLDERS: [(&str, &str, usize); 2] =
    [("usr/include", "include", usize::MAX), ("usr/lib/x86_64-linux-gnu", "lib", 1)];

pub(super) fn add(assembly: &mut Assembly, library: &Prebuilt, builder: &Builder) -> Result<()> {
    let name = &library.name;
    let mut origin = Component::new(name, &library.version, &assembly.manifest.line);
    origin.prebuilt = true;
    let mut roots = BTreeMap::new();
    for (deb, pin) in &library.debs {
        let root = builder.unpacked(deb, pin)?;
        origin.sources.push(Download::new(pin.file(), pin.sha256()));
        for (theirs, ours, depth) in FOLDERS {
            let folder = root.join(theirs);
            for entry in
                WalkDir::new(&folder).max_depth(depth).into_iter().filter(|_| folder.exists())
            {
                let entry = entry?;
                if entry.file_type().is_dir() {
                    continue;
                }
                let path = Path::new(ours).join(entry.path().strip_prefix(&folder)?);
                assembly.add_file(name, &path, entry.path())?;
                let bytes = entry.file_type().is_file().then(|| fs::read(entry.path()));
                if let Some(bytes) = bytes.transpose()?.filter(|it| it.starts_with(elf::MAGIC)) {
                    let elf = Elf::parse(&bytes)?;
                    origin.glibc_floor =
                        origin.glibc_floor.take().max(elf.highest_version("GLIBC")?);
                    let dynamic = elf.dynamic()?;
                    if dynamic.runpath.or(dynamic.rpath).is_none() {
                        assembly.add_text(name, &path, with_run_path(&bytes)?);
                    }
                }
            }
        }
        roots.insert(deb.as_str(), root);
    }
    assembly.manifest.components.push(origin);

    let pins = library.debs.iter().map(|(deb, pin)| (deb.as_str(), pin)).collect();
    for work in &library.works {
        let read = |text: &str| {
            let (deb, path) = text.split_once('/').context("a licence text is a file")?;
            works::read(&roots[deb].join(path))
        };
        assembly.credit(name, work.resolve(&library.version, &pins, read)?);
    }
    packages::add(assembly, name, &library.packages)
}

/// A program's own run path does not reach what its libraries need.
fn with_run_path(library: &[u8]) -> Result<Vec<u8>> {
    let (mut rewriter, mut bytes) = (object_rewrite::Rewriter::read(library)?, Vec::new());
    rewriter.elf_set_runpath(b"$ORIGIN".to_vec())?;
    rewriter.write(&mut bytes)?;
    Ok(bytes)
}
