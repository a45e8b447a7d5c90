//! Compiles a HIP source file to a code object with the pinned compiler.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use rock_core::TargetId;

use crate::builder::Builder;
use crate::error::{Cause, IoContext, Result};
use crate::toolchain::Toolchain;

/// The pinned clang, set up for device code. It needs no ROCm and no HIP headers.
#[derive(Clone, Debug)]
pub struct DeviceCompiler {
    toolchain: Toolchain,
    /// The option that tells clang of it.
    hip_version: String,
}

impl DeviceCompiler {
    /// Takes the toolchain from the cache, and downloads it if it is not there.
    pub fn new() -> Result<Self> {
        Self::of(&crate::script::builder()?)
    }

    /// Takes the toolchain from `builder`.
    pub fn of(builder: &Builder) -> Result<Self> {
        let hip_version = format!("--hip-version={}", builder.series.compiler.hip_version);
        Ok(Self { toolchain: builder.toolchain()?, hip_version })
    }

    /// The folder of the headers that come with clang.
    pub(crate) fn own_headers(&self) -> Result<PathBuf> {
        let mut clang = self.toolchain.command("clang++");
        let output = clang.arg("-print-resource-dir").output();
        let output = output.at("start", Path::new(clang.get_program()))?;
        Ok(Path::new(String::from_utf8_lossy(&output.stdout).trim_end()).join("include"))
    }

    /// Compiles `source` for `target` into one plain code object at `out`.
    ///
    /// The file is optimised, and linked with the device libraries. `flags` come last, so they
    /// can override that. The error of a failed compile holds the compiler's output.
    pub fn compile(
        &self,
        source: &Path,
        target: &TargetId,
        flags: &[String],
        out: &Path,
    ) -> Result<()> {
        self.run(source, source, target, flags, out).map(drop)
    }

    /// The compiler with its options for `target`. It still needs `-o` and a source file.
    pub fn command(&self, target: &TargetId) -> Command {
        let prefix = self.toolchain.prefix();
        let path_flag = |flag: &str, path: &Path| {
            [flag.as_ref(), path.as_os_str()].into_iter().collect::<OsString>()
        };
        let mut clang = self.toolchain.command("clang++");
        clang.args(["-x", "hip", "-std=c++17", "-O3", "-nogpuinc", &self.hip_version]);
        clang.args(["--offload-device-only", "--no-gpu-bundle-output", "-fuse-cuid=none"]);
        clang.arg(format!("--offload-arch={target}")).arg(path_flag("--rocm-path=", prefix));
        clang.arg(path_flag("--rocm-device-lib-path=", &prefix.join("lib/amdgcn/bitcode")));
        // clang's default is 6, which only generic targets need, and ROCm before 6.3 cannot load.
        clang.args((!target.target().is_generic()).then_some("-mcode-object-version=5"));
        clang
    }

    /// Returns the compiler's warnings. An error calls the source `shown`.
    pub(crate) fn run(
        &self,
        source: &Path,
        shown: &Path,
        target: &TargetId,
        flags: &[String],
        out: &Path,
    ) -> Result<String> {
        let mut clang = self.command(target);
        clang.args(flags).arg("-o").arg(out).arg(std::path::absolute(source).at("read", source)?);
        let output = clang.output().at("start", Path::new(clang.get_program()))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stderr).into_owned());
        }
        let step = format!("compiling {} for {target}", shown.display());
        let diagnosis = format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
        Err(Cause::Command { step, diagnosis }.into())
    }
}
