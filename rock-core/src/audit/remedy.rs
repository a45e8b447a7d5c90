//! What to do about a finding.

use super::{Check, Finding, Verdict};
use crate::TargetSet;

impl Finding {
    /// What would help, if it is a failure or a warning. `targets` are those of its report.
    pub fn remedy(&self, targets: Option<&TargetSet>) -> Option<String> {
        let targets = targets.map_or("TARGET".to_owned(), ToString::to_string);
        let dist = format!("`cargo xtask dist --gfx {targets}`");
        let again = "Unpack or install it again.";
        Some(match self.check {
            _ if self.verdict < Verdict::Warning => return None,
            Check::DeviceCode if self.sibling.is_some() => format!(
                "Run it on the runtime of {dist}, with `rock run --`; that loads a sibling's code."
            ),
            Check::DeviceCode => format!(
                "If the file is damaged, install it again. Otherwise compile it for {targets}; \
                 {dist} does so for ROCm's own libraries."
            ),
            Check::Tensile | Check::Gfx803 => format!(
                "Serve GEMM with rock's kernels: build {dist}, and use its rocBLAS or preload its \
                 lib/librock_shim.so."
            ),
            Check::Closure => "Install the library that is named, from the same release.".into(),
            Check::SymbolVersions => {
                format!("Use a newer system or libraries of one release, or build {dist}.")
            }
            Check::Line => "Keep each release of ROCm in a folder of its own.".into(),
            Check::Links | Check::EmptyFiles | Check::Manifest => again.into(),
            Check::BuildPaths | Check::Patches | Check::Shim => {
                format!("Make the dist again with this release of rock: {dist}.")
            }
        })
    }
}
