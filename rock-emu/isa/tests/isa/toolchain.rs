//! Compiles test sources for a GPU or for the host.

use std::path::{Path, PathBuf};
use std::process::Command;

/// A processor and a wave size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gpu(pub &'static str, pub u32);

pub(crate) const GFX803: Gpu = Gpu("gfx803", 64);
pub(crate) const GFX900: Gpu = Gpu("gfx900", 64);
pub(crate) const GFX90A: Gpu = Gpu("gfx90a", 64);
pub(crate) const GFX942: Gpu = Gpu("gfx942", 64);
pub(crate) const GFX950: Gpu = Gpu("gfx950", 64);
pub(crate) const GFX1036: Gpu = Gpu("gfx1036", 32);
pub(crate) const GFX1100: Gpu = Gpu("gfx1100", 32);
pub(crate) const GFX1200: Gpu = Gpu("gfx1200", 32);

impl Gpu {
    pub(crate) const fn wave64(self) -> Self {
        Self(self.0, 64)
    }
}

pub(crate) fn prefix() -> PathBuf {
    rock_harness::toolchain()
}

fn compile(source: &str, folder: &Path, flags: &[&str]) -> PathBuf {
    let (input, output) = (folder.join("source"), folder.join("output"));
    std::fs::write(&input, source).unwrap();
    let result = Command::new(prefix().join("bin/clang++"))
        .args(["-std=c++17", "-O2", "-w", "-ffp-contract=off", "-include"])
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/isa/kernels/prelude.h"))
        .args(flags)
        .arg(input)
        .arg("-o")
        .arg(&output)
        .output()
        .unwrap();
    assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
    output
}

/// One plain code object.
pub(crate) fn for_gpu(source: &str, Gpu(processor, wave): Gpu, extra: &[&str]) -> Vec<u8> {
    let arch = format!("--offload-arch={processor}");
    let libraries = format!("--rocm-device-lib-path={}/lib/amdgcn/bitcode", prefix().display());
    let mut flags = vec!["-xhip", "--offload-device-only", "--no-gpu-bundle-output", "-nogpuinc"];
    flags.extend([&arch, &libraries, "-fno-gpu-flush-denormals-to-zero"]);
    flags.extend((wave == 64).then_some("-mwavefrontsize64"));
    flags.extend(extra);
    let folder = tempfile::tempdir().unwrap();
    std::fs::read(compile(source, folder.path(), &flags)).unwrap()
}

pub(crate) fn for_host(source: &str) -> libloading::Library {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["-xc++", "-O1", "-shared", "-fPIC", "-fexcess-precision=16", "-fuse-ld=lld"];
    // SAFETY: the test sources have no initialisers.
    unsafe { libloading::Library::new(compile(source, folder.path(), &flags)) }.unwrap()
}
