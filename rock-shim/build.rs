//! Gives the library an entry point, so that it can run as the helper of src/helper.rs.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-cdylib=-Wl,--entry=rock_helper_start");
}
