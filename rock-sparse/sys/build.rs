//! Asks pkg-config for the library.
//! With the feature `source`, compiles the recipe beside this file for `ROCK_GFX`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    rock_probe::system(&["rocsparse"]);
    #[cfg(feature = "source")]
    rock_build::build_recipe()?;
    Ok(())
}
