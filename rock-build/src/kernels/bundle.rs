//! Compiles a kernel file ahead of time, into an offload bundle.

use std::path::Path;

use rock_core::{TargetSet, fatbin};

use super::{Kernels, Tell};
use crate::builder::Builder;
use crate::device::DeviceCompiler;
use crate::error::{IoContext, Result};

impl Kernels {
    pub(crate) fn bundle(
        &self,
        main: &Path,
        folder: &Path,
        targets: &TargetSet,
        builder: &Builder,
        tell: Tell<'_>,
    ) -> Result<Vec<u8>> {
        let compiler = DeviceCompiler::of(builder)?;
        let headers = builder
            .unpacked("hip-headers", &builder.series.compiler.hip_headers)?
            .join("usr/include");
        let wrappers = compiler.own_headers()?.join("cuda_wrappers");
        // What hipcc's clang would add, so that HIP's names need no `#include`, as in hipRTC.
        let mut flags = vec!["-D__HIP_PLATFORM_AMD__".to_owned()];
        flags.extend([headers, wrappers].map(|path| format!("-isystem{}", path.display())));
        let first = ["-include", "__clang_hip_runtime_wrapper.h", "-include", "hip/hip_runtime.h"];
        flags.extend(first.map(String::from));
        flags.extend(self.options.iter().chain(&self.amd_options).cloned());

        let (mut objects, mut warned) = (Vec::new(), String::new());
        let object = folder.join("object");
        for target in targets {
            let warnings = compiler.run(main, &self.file, target, &flags, &object)?;
            if warned.is_empty() {
                warned = warnings;
            }
            objects.push((*target, std::fs::read(&object).at("read", &object)?));
        }
        warned.lines().for_each(|line| tell(format!("warning={line}")));
        Ok(fatbin::write(&objects))
    }
}
