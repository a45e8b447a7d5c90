//! Asks pkg-config for the library.
//! With the feature `source`, compiles the recipe beside this file for `ROCK_GFX`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    // AMD's own packages have only the last of these; distributions add the others.
    rock_probe::system(&["hip", "amdhip64", "libamdhip64", "rocm", "hsa-runtime64", "libhsakmt"]);
    #[cfg(feature = "source")]
    rock_build::build_recipe()?;
    Ok(())
}
