//! Adds the toolchain's clang, in the folders where ROCm keeps its own.
//!
//! It comes without the toolchain's sysroot. Users' programs link their machine's other libraries,
//! and hipBLAS, so they take the C and C++ headers and runtimes from their machine too.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rock_build::{Series, Toolchain};
use rock_core::elf::Elf;
use rock_core::manifest::{Component, Download, Part};
use walkdir::WalkDir;

use super::carried;
use crate::make::assemble::Assembly;

const NAME: &str = "clang";
const ROOT: &str = "lib/llvm";
/// The driver, and all that it starts for HIP, with `-fgpu-rdc` and static libraries too.
const PROGRAMS: [&str; 6] =
    ["clang", "clang-offload-bundler", "lld", "llvm-ar", "llvm-mc", "llvm-objcopy"];

const LINKS: [(&str, &str); 5] = [
    ("llvm", ROOT),
    ("lib/llvm/bin/clang++", "clang"),
    ("lib/llvm/bin/ld.lld", "lld"),
    ("lib/llvm/bin/llvm-ranlib", "llvm-ar"),
    ("lib/llvm/bin/amdgpu-arch", "../../../bin/hipcc"),
];

/// Of compiler-rt, what every link needs: 16-bit floats, which older libgccs lack.
const RUNTIMES: [&str; 3] =
    ["libclang_rt.builtins-x86_64.a", "clang_rt.crtbegin-x86_64.o", "clang_rt.crtend-x86_64.o"];

/// How the names of the large headers for other processors and languages begin.
const FOREIGN_HEADERS: [&str; 11] = [
    "altivec",
    "arm",
    "hexagon",
    "hvx",
    "lasx",
    "lsx",
    "opencl",
    "ppc",
    "vecintrin",
    "velintrin",
    "wasm",
];

/// Only clang++ reads a file of this name. hipRTC would read `clang.cfg` through `ROCM_PATH`, and
/// then compile differently with this part than without.
const CONFIGURATION: (&str, &str) = (
    "lib/llvm/bin/clang++.cfg",
    "\
# This dist, whatever ROCM_PATH and HIP_PATH say, and before any HIP in /usr/include.
--rocm-path=<CFGDIR>/../../..
--hip-path=<CFGDIR>/../../..
-isystem <CFGDIR>/../../../include
-fuse-ld=lld
--rtlib=compiler-rt
--unwindlib=libgcc
",
);

pub(super) fn add(assembly: &mut Assembly, series: &Series, toolchain: &Toolchain) -> Result<()> {
    let (prefix, root) = (toolchain.prefix(), Path::new(ROOT));
    let (packages, resources) = (&series.compiler.packages, &series.compiler.resources);
    let mut origin =
        Component::new(NAME, carried::pinned(series, &packages[0])?.1, &assembly.manifest.line);
    origin.prebuilt = true;
    for package in packages {
        let (pin, _) = carried::pinned(series, package)?;
        origin.sources.push(Download::new(pin.file(), pin.sha256()));
    }
    assembly.manifest.components.push(origin);

    let mut needed = BTreeSet::new();
    for program in PROGRAMS.map(|name| Path::new("bin").join(name)) {
        let context = || format!("cannot read the toolchain's {}", program.display());
        let file = prefix.join(&program).canonicalize().with_context(context)?;
        let bytes = fs::read(&file).with_context(context)?;
        needed.extend(Elf::parse(&bytes)?.dynamic()?.needed.into_iter().map(String::from));
        assembly.add_file(NAME, &root.join(program), &file)?;
    }
    for (soname, file) in toolchain.libraries(needed.into_iter().collect())? {
        let path = root.join("lib").join(&soname);
        match assembly.has(Path::new("lib").join(&soname)) {
            true => assembly.add_link(NAME, path, Path::new("../..").join(soname)),
            false => assembly.add_file(NAME, &path, &file)?,
        };
    }
    for runtime in RUNTIMES.map(|name| Path::new(resources).join("lib/linux").join(name)) {
        assembly.add_file(NAME, &root.join(&runtime), &prefix.join(runtime))?;
    }
    let headers = Path::new(resources).join("include");
    add_folder(assembly, &prefix.join(&headers), &root.join(headers), &FOREIGN_HEADERS)?;
    add_folder(assembly, &prefix.join("lib/amdgcn"), "amdgcn".as_ref(), &[])?;
    for (path, target) in LINKS {
        assembly.add_link(NAME, path, target);
    }
    assembly.add_text(NAME, CONFIGURATION.0, CONFIGURATION.1);
    let targets: String = assembly.manifest.targets.iter().map(|id| format!("{id}\n")).collect();
    assembly.add_text(NAME, "bin/target.lst", targets);
    assembly.move_to_part(NAME, Part::Compiler);
    Ok(())
}

/// Leaves out paths that begin with one of `skip`, and links, which lead to packages that we lack.
fn add_folder(assembly: &mut Assembly, from: &Path, to: &Path, skip: &[&str]) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let path = entry.path().strip_prefix(from)?;
        let is_skipped = skip.iter().any(|start| path.to_string_lossy().starts_with(start));
        if entry.file_type().is_file() && !is_skipped {
            assembly.add_file(NAME, &to.join(path), entry.path())?;
        }
    }
    Ok(())
}
