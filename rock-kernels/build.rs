//! With the feature `source`, compiles the kernels for `ROCK_GFX` into one offload bundle.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(built_in_kernels)");
}
