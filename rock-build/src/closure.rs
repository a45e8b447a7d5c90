//! Brings the toolchain's libraries that a prefix needs at run time into that prefix.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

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
    let mut wanted = Vec::new();
    for file in
        tree::files(&lib)?.iter().map(|file| lib.join(file)).filter(|file| !file.is_symlink())
    {
        wanted.extend(needed(&file)?);
    }
    // One that the toolchain lacks too is left to the audit, which names the library that asks.
    wanted.retain(|soname| toolchain.prefix().join("lib").join(soname).exists());
    wanted.extend_from_slice(opens);
    wanted.retain(|soname| !lib.join(soname).exists());
    for (soname, file) in toolchain.libraries(wanted)? {
        if !lib.join(&soname).exists() {
            tree::share(&file, &lib.join(soname))?;
        }
    }
    Ok(())
}

impl Toolchain {
    /// The files of these libraries and of all that they need, by soname. The C and C++ runtimes
    /// are left out. A library that the toolchain lacks is an error.
    pub fn libraries(&self, mut wanted: Vec<String>) -> Result<BTreeMap<String, PathBuf>> {
        let mut found = BTreeMap::new();
        while let Some(soname) = wanted.pop() {
            let link = self.prefix().join("lib").join(&soname);
            if !audit::is_system_library(&soname) && !found.contains_key(&soname) {
                let file = link.canonicalize().at("find the toolchain's", &link)?;
                wanted.extend(needed(&file)?);
                found.insert(soname, file);
            }
        }
        Ok(found)
    }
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
