//! Tensile's kernels that return wrong numbers on gfx803, by the reports of that chip's users.
//!
//! A kernel's name lists its parameters: `WGM` is the workgroup mapping, and `GSU` the split-K
//! factor. Only 1 is safe for each.

use std::path::Path;

use super::{Check, Finding, Verdict};

pub(super) const TARGET: &str = "gfx803";

/// Unless someone asked about gfx803, a tree does not fail for it.
pub(super) fn check(library: &Path, kernels: &[String], was_asked: bool) -> Finding {
    let count = |test: &dyn Fn(&str) -> bool| kernels.iter().filter(|name| test(name)).count();
    let differs = |name: &str, parameter| value(name, parameter).is_some_and(|it| it != "1");
    let mapped = count(&|name| differs(name, "WGM"));
    let by_eight = count(&|name| value(name, "WGM") == Some("8"));
    let split = count(&|name| differs(name, "GSU"));
    let total = kernels.len();
    if mapped + split == 0 {
        let message = format!(
            "none of its {total} Tensile kernels for {TARGET} has a workgroup mapping other than \
             1, or splits K"
        );
        return Check::Gfx803.passed(library, message);
    }
    let message = format!(
        "of its {total} Tensile kernels for {TARGET}, {mapped} have a workgroup mapping other than \
         1 ({by_eight} are _WGM8) and {split} split K; these are reported to return wrong numbers, \
         so use a dist's rocBLAS or preload its librock_shim.so"
    );
    let verdict = if was_asked { Verdict::Failed } else { Verdict::Warning };
    Check::Gfx803.finds(verdict, library, message)
}

/// `8` for `WGM` in `.._WGM8`. Tensile writes a minus as `n`.
fn value<'a>(kernel: &'a str, parameter: &str) -> Option<&'a str> {
    let mut values = kernel.split('_').filter_map(|word| word.strip_prefix(parameter));
    values.find(|value| value.strip_prefix('n').unwrap_or(value).parse::<u32>().is_ok())
}
