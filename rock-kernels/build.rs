//! With the feature `source`, compiles the kernels for `ROCK_GFX` into one offload bundle.
//!
//! `cargo xtask dist` has the compiler at hand, and uses the feature `built-in` alone. That spares it
//! a second build of rock-build and its downloader.

#[cfg(feature = "built-in")]
#[path = "src/catalog/mod.rs"]
#[allow(
    dead_code,
    unreachable_pub,
    unused_imports,
    reason = "the costs, and NVIDIA's table, serve only at run time"
)]
mod catalog;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    // The headers are included in this script, so Cargo runs it again when they change.
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(built_in_kernels)");
    #[cfg(feature = "built-in")]
    compile_bundle()?;
    Ok(())
}

#[cfg(feature = "built-in")]
fn compile_bundle() -> Result {
    use std::path::PathBuf;
    use std::{env, fs};

    use rock_core::cache::Entry;

    let compilers = compilers()?;
    if compilers.is_empty() {
        return Ok(());
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo did not set OUT_DIR")?);
    for (name, text) in catalog::HEADERS {
        fs::write(folder.join(name), text)?;
    }
    let (source, object) = (folder.join("gemm.hip"), folder.join("gemm.co"));
    let cache = rock_core::cache::root()?.join("kernels-v1");
    let mut objects = Vec::new();
    for (id, mut clang) in compilers {
        let table = |&input| catalog::amd::table(Some(id.target()), input);
        let tables: Vec<_> = catalog::DataType::INPUTS.iter().map(table).collect();
        let unit = catalog::translation_unit(tables.iter().flat_map(catalog::Table::kernels));
        clang.arg(catalog::AMD_OPTION);

        // Cargo runs this anew for each profile and set of features, and a target takes minutes.
        let inputs =
            format!("{:?}", (clang.get_program(), clang.get_args(), catalog::HEADERS, &unit));
        let entry = Entry::for_inputs(&cache, inputs.as_bytes());
        if let Some(code) = entry.read() {
            objects.push((id, code));
            continue;
        }
        fs::write(&source, unit)?;
        let status = clang.arg("-o").args([&object, &source]).status()?;
        if !status.success() {
            return Err(format!("compiling gemm.hip for {id} failed: {status}").into());
        }
        let code = fs::read(&object)?;
        // A cache that cannot be written only costs time.
        let _ = entry.write(&code);
        objects.push((id, code));
    }
    fs::write(folder.join("kernels.fatbin"), rock_core::fatbin::write(&objects))?;
    println!("cargo::rustc-cfg=built_in_kernels");
    Ok(())
}

/// A compiler for each target. `ROCK_DIST_COMPILERS` has a line for each: the target, the program
/// and its options, separated by the ASCII unit separator.
#[cfg(feature = "built-in")]
fn compilers() -> Result<Vec<(rock_core::TargetId, std::process::Command)>> {
    println!("cargo::rerun-if-env-changed=ROCK_DIST_COMPILERS");
    let given = std::env::var("ROCK_DIST_COMPILERS").unwrap_or_default();
    #[cfg(feature = "source")]
    if let Some(targets) = rock_build::configured_targets()? {
        let compiler = rock_build::DeviceCompiler::new()?;
        return Ok(targets.iter().map(|id| (*id, compiler.command(id))).collect());
    }
    let parse = |line: &str| {
        let mut words = line.split('\x1f');
        let id = words.next().unwrap_or_default().parse()?;
        let mut clang = std::process::Command::new(words.next().ok_or("no compiler is named")?);
        clang.env_clear().args(words);
        Ok((id, clang))
    };
    given.lines().map(parse).collect()
}
