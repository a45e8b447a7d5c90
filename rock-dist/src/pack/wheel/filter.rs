//! An ELF filter: a library that only lists another's symbols, and gives that one a second name.
//!
//! The linker reads the list and the soname. The loader follows `DT_FILTER` to the library itself,
//! so a process holds one HIP whichever name it opens. With a copy it would hold two.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rock_build::Toolchain;
use rock_core::elf::Elf;

/// Writes a filter at `to` for `library`, which lies at `target` from its folder.
///
/// It lists symbols only if it `is_for_linking`. A preloaded library that wraps a function of libc's
/// would find the filter's empty entry with `RTLD_NEXT`.
pub(super) fn write(
    toolchain: &Toolchain,
    library: &Elf<'_>,
    soname: &str,
    target: &str,
    to: &Path,
    is_for_linking: bool,
) -> Result<()> {
    // The first version that a library defines is its own name.
    let defined = library.defined_versions()?.into_iter().filter(|it| *it != soname);
    let mut versions: BTreeMap<&str, String> = defined.map(|it| (it, String::new())).collect();
    let (mut code, mut seen) = (String::new(), BTreeSet::new());
    let is_word =
        |text: &str| text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.$".contains(&it));
    for symbol in library.exports()?.into_iter().filter(|_| is_for_linking) {
        let name = symbol.name;
        // The linker would make these the filter's own constructor and destructor.
        let is_hook = ["_init", "_fini"].contains(&name);
        if is_hook || !is_word(name) || versions.contains_key(name) || !seen.insert(name) {
            continue;
        }
        let (section, kind) =
            if symbol.is_function { (".text", "function") } else { (".bss", "object") };
        let size = if symbol.is_function { 1 } else { symbol.size };
        writeln!(code, "{section}\n.globl {name}\n.type {name},@{kind}\n.size {name},{size}")?;
        writeln!(
            code,
            "{}{name}: .zero {size}",
            if symbol.is_function { "" } else { ".balign 16\n" }
        )?;
        if let Some(names) = symbol.version.and_then(|version| versions.get_mut(version)) {
            write!(names, "{name}; ")?;
        }
    }
    ensure!(versions.keys().all(|it| is_word(it)), "{soname} has a version with an odd name");
    let script: String =
        versions.iter().map(|(it, names)| format!("{it} {{ {names}}};\n")).collect();

    let work = tempfile::tempdir()?;
    fs::write(work.path().join("symbols.s"), code)?;
    fs::write(work.path().join("versions"), &script)?;
    let mut clang = toolchain.command("clang");
    clang.current_dir(work.path()).args([
        "--no-default-config",
        "-shared",
        "-nostdlib",
        "-fuse-ld=lld",
        "-s",
    ]);
    clang.args((!script.is_empty()).then_some("-Wl,--version-script=versions"));
    for option in [format!("-soname={soname}"), format!("--filter=$ORIGIN/{target}")] {
        clang.arg("-Xlinker").arg(option);
    }
    let output = clang.args(["symbols.s", "-o"]).arg(to).output().context("cannot start clang")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "cannot write {}:\n{errors}", to.display());
    Ok(())
}
