//! Asks pkg-config for the library.
//! With the feature `source-miopen`, compiles the recipe beside this file for `ROCK_GFX`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    rock_probe::system(&["miopen"]);
    #[cfg(feature = "source-miopen")]
    rock_build::build_recipe()?;
    #[cfg(all(feature = "source", not(feature = "source-miopen")))]
    println!("cargo::warning=`source` builds HIP but no MIOpen; `source-miopen` builds that");
    Ok(())
}
