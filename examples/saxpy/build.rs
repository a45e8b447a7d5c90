//! Compiles the kernel for `ROCK_GFX`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    #[cfg(feature = "source")]
    rock_build::Kernels::new("kernels/saxpy.hip").define("REAL", "float").compile("saxpy")?;
    Ok(())
}
