//! With the feature `source`, compiles the kernels for `ROCK_GFX` into one offload bundle.

#[cfg(feature = "source")]
#[path = "src/catalog/mod.rs"]
#[allow(
    dead_code,
    unreachable_pub,
    unused_imports,
    reason = "the costs, and NVIDIA's table, serve only at run time"
)]
mod catalog;

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

fn main() -> Result {
    // The headers are included in this script, so Cargo runs it again when they change.
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(built_in_kernels)");
    #[cfg(feature = "source")]
    compile_bundle()?;
    Ok(())
}

#[cfg(feature = "source")]
fn compile_bundle() -> Result {
    use std::path::PathBuf;
    use std::{env, fs};

    let Some(targets) = rock_build::configured_targets()? else { return Ok(()) };
    let compiler = rock_build::DeviceCompiler::new()?;
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo did not set OUT_DIR")?);
    for (name, text) in catalog::HEADERS {
        fs::write(folder.join(name), text)?;
    }
    let (source, object) = (folder.join("gemm.hip"), folder.join("gemm.co"));
    let mut objects = Vec::new();
    for id in targets.iter() {
        let table = |&input| catalog::built_in(&catalog::amd::table(Some(id.target()), input));
        let tables: Vec<_> = catalog::DataType::INPUTS.iter().map(table).collect();
        let kernels = tables.iter().flat_map(catalog::Table::kernels);
        fs::write(&source, catalog::translation_unit(kernels))?;
        let options: Vec<_> = catalog::options(id.target()).iter().map(|&o| o.to_owned()).collect();
        compiler.compile(&source, id, &options, &object)?;
        objects.push((*id, fs::read(&object)?));
    }
    fs::write(folder.join("kernels.fatbin"), rock_core::fatbin::write(&objects))?;
    println!("cargo::rustc-cfg=built_in_kernels");
    Ok(())
}
