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
    let mut wanted = opens.to_vec();
    for file in
        tree::files(&lib)?.iter().map(|file| lib.join(file)).filter(|file| !file.is_symlink())
    {
        wanted.extend(needed(&file)?);
    }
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
    /// are left out, and so is a library that the toolchain lacks: an audit names that one,
    /// together with the library that asks for it.
    pub fn libraries(&self, mut wanted: Vec<String>) -> Result<BTreeMap<String, PathBuf>> {
        let mut found = BTreeMap::new();
        while let Some(soname) = wanted.pop() {
            let link = self.prefix().join("lib").join(&soname);
            if !audit::is_system_library(&soname) && !found.contains_key(&soname) && link.exists() {
                let file = link.canonicalize().at("read", &link)?;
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
