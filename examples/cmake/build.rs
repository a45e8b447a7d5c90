//! Builds `native/` with CMake, against the HIP that rock-hip-sys built or found.

fn main() {
    println!("cargo::rerun-if-changed=native");
    #[cfg(feature = "source")]
    if let Ok(lib) = std::env::var("DEP_ROCK_AMDHIP64_LIB") {
        let built = cmake::Config::new("native").register_dep("ROCK_AMDHIP64").build();
        println!("cargo::rustc-link-search={}", built.join("lib").display());
        println!("cargo::rustc-link-search={lib}");
        println!("cargo::rustc-link-lib=static=version");
        println!("cargo::rustc-link-lib=amdhip64");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{lib}");
    }
}
