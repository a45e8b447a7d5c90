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
/// The driver, all that it starts for HIP, and the tools for its IR and its code objects.
const PROGRAMS: [&str; 13] = [
    "clang",
    "clang-offload-bundler",
    "llc",
    "lld",
    "llvm-ar",
    "llvm-as",
    "llvm-dis",
    "llvm-link",
    "llvm-mc",
    "llvm-nm",
    "llvm-objcopy",
    "llvm-objdump",
    "llvm-readobj",
];

/// Other names of programs, in the same folder.
const ALIASES: [(&str, &str); 6] = [
    ("amdgpu-arch", "../../../bin/hipconfig"),
    ("clang++", "clang"),
    ("ld.lld", "lld"),
    ("llvm-ranlib", "llvm-ar"),
    ("llvm-readelf", "llvm-readobj"),
    ("llvm-strip", "llvm-objcopy"),
];

const LINKS: [(&str, &str); 4] = [
    ("bin/amdclang", "../lib/llvm/bin/clang"),
    ("bin/amdclang++", "../lib/llvm/bin/clang"),
    ("bin/hipcc", "hipconfig"),
    ("llvm/lib", "../lib/llvm/lib"),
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

/// What `clang.cfg` and `clang++.cfg` hold.
const CONFIGURATION: &str = "\
# This dist, whatever ROCM_PATH and HIP_PATH say, and before any HIP in /usr/include.
--rocm-path=<CFGDIR>/../../..
--hip-path=<CFGDIR>/../../..
-isystem <CFGDIR>/../../../include
-fuse-ld=lld
--rtlib=compiler-rt
--unwindlib=libgcc
# A program linked with --hip-link finds the dist's runtime.
-frtlib-add-rpath
";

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
    for (name, target) in ALIASES {
        assembly.add_link(NAME, root.join("bin").join(name), target);
    }
    // ROCm's older place for them. It is no link to the folder, since hipRTC would read
    // `llvm/bin/clang.cfg`, and so compile differently with this part than without.
    for name in PROGRAMS.into_iter().chain(ALIASES.map(|(name, _)| name)) {
        assembly.add_link(NAME, format!("llvm/bin/{name}"), format!("../../{ROOT}/bin/{name}"));
    }
    for name in ["clang", "clang++"] {
        assembly.add_text(NAME, root.join(format!("bin/{name}.cfg")), CONFIGURATION);
    }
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
