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

    use rock_core::cache::Entry;

    let Some(targets) = rock_build::configured_targets()? else { return Ok(()) };
    let compiler = rock_build::DeviceCompiler::new()?;
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo did not set OUT_DIR")?);
    for (name, text) in catalog::HEADERS {
        fs::write(folder.join(name), text)?;
    }
    let (source, object) = (folder.join("gemm.hip"), folder.join("gemm.co"));
    let cache = rock_core::cache::root()?.join("kernels-v1");
    let mut objects = Vec::new();
    for id in targets.iter() {
        let table = |&input| catalog::amd::table(Some(id.target()), input);
        let tables: Vec<_> = catalog::DataType::INPUTS.iter().map(table).collect();
        let unit = catalog::translation_unit(tables.iter().flat_map(catalog::Table::kernels));
        let options = [catalog::AMD_OPTION.to_owned()];

        // Cargo runs this anew for each profile and set of features, and a target takes minutes.
        let inputs = format!("{:?}", (&compiler, id, &options, catalog::HEADERS, &unit));
        let entry = Entry::for_inputs(&cache, inputs.as_bytes());
        if let Some(code) = entry.read() {
            objects.push((*id, code));
            continue;
        }
        fs::write(&source, unit)?;
        compiler.compile(&source, id, &options, &object)?;
        let code = fs::read(&object)?;
        // A cache that cannot be written only costs time.
        let _ = entry.write(&code);
        objects.push((*id, code));
    }
    fs::write(folder.join("kernels.fatbin"), rock_core::fatbin::write(&objects))?;
    println!("cargo::rustc-cfg=built_in_kernels");
    Ok(())
}
