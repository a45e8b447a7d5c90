//! Brings the toolchain's libraries that a prefix needs at run time into that prefix.

use std::fs;
use std::path::Path;

use rock_core::audit;
use rock_core::elf::{self, Elf};

use crate::error::{Cause, IoContext, Result};
use crate::toolchain::Toolchain;
use crate::tree;

/// Completes `prefix/lib` with `opens` and with all that its libraries need, each under its
/// soname. The C and C++ runtimes stay the system's: a copy of ours would lose to one that the
/// process had already loaded.
pub(crate) fn complete(prefix: &Path, opens: &[String], toolchain: &Toolchain) -> Result<()> {
    let lib = prefix.join("lib");
    tree::create(&lib)?;
    let mut wanted = opens.to_vec();
    for file in
        tree::files(&lib)?.iter().map(|file| lib.join(file)).filter(|file| !file.is_symlink())
    {
        wanted.extend(needed(&file)?);
    }
    while let Some(soname) = wanted.pop() {
        let (ours, theirs) = (lib.join(&soname), toolchain.prefix().join("lib").join(&soname));
        // One that neither has is left for the audit, which names it with the library that asks.
        if audit::is_system_library(&soname) || ours.exists() || !theirs.exists() {
            continue;
        }
        tree::share(&theirs.canonicalize().at("read", &theirs)?, &ours)?;
        wanted.extend(needed(&ours)?);
    }
    Ok(())
}

fn needed(file: &Path) -> Result<Vec<String>> {
    let bytes = fs::read(file).at("read", file)?;
    if !bytes.starts_with(elf::MAGIC) {
        return Ok(Vec::new());
    }
    let dynamic = Elf::parse(&bytes).and_then(|elf| elf.dynamic());
    let dynamic = dynamic.map_err(|error| Cause::invalid(file, error))?;
    Ok(dynamic.needed.into_iter().map(String::from).collect())
}
