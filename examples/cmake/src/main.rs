//! Prints HIP's version, as C code that CMake built sees it.

// SAFETY: the signature is that of native/version.c.
unsafe extern "C" {
    safe fn hip_version() -> i32;
}

fn main() {
    println!("{}", hip_version());
}
