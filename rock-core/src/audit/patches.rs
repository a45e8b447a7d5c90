//! Whether a dist's components were built with the patches that they need.
//!
//! A patch's marker is a comment in the source. The build finds it there, and records it in the
//! manifest. So the record is compared with what each pinned source needs, and a library with the
//! record wherever a patch changes something that shows from outside.

use std::path::Path;

use super::report::counted;
use super::{Check, Finding, roles};
use crate::FormatError;
use crate::elf::Elf;
use crate::manifest::{self, Component, Manifest};
use crate::tensile::find;

/// A patch's name, the chips that need it, and its marker. A test compares these with the patches.
type Needed = (&'static str, &'static [&'static str], &'static str);

const ALL: &[&str] = &[];

/// The option under which a component lists the patches that were left out on purpose.
const LEFT_OUT: &str = "--without-patch";

/// By the download that a component is built from. Somebody's own checkout needs none.
const SOURCES: [(&str, &[Needed]); 3] = [
    ("rocm-hipamd_6.4.3.orig.tar.gz", HIP),
    ("rocblas_6.4.4.orig.tar.gz", BLAS),
    ("rocsolver_6.4.3.orig.tar.gz", SOLVER),
];

const HIP: &[Needed] = &[
    ("clr-comgr-2", ALL, "rock: comgr 2.8 serves"),
    ("clr-gfx8-cache-flush", ALL, "rock: gfx8 flushes its L2 cache by PM4"),
    ("clr-hiprtc-generic-targets", ALL, "rock: hipRTC compiles for generic targets"),
    ("clr-mixed-devices", ALL, "rock: a device without code spoils no other"),
    ("clr-no-opengl-library", ALL, "rock: OpenGL is loaded at run time"),
    ("clr-package-without-hipcc", ALL, "rock: no hipcc is built"),
    ("clr-printf-string-width", ALL, "rock: a string's size is not its printed width"),
    ("clr-sibling-code", ALL, "rock: a sibling's code serves where it is valid"),
    ("clr-unbundle-generic-code", ALL, "rock: generic code is known by its ELF header"),
    ("rocr-ipc-through-dma-buf", ALL, "rock: processes share memory through dma-buf"),
    ("rocr-targets-of-llvm-19", ALL, "rock: only targets that LLVM 19 knows"),
];

/// The patches that the first release made its dists with. To lack any other is only a warning.
const IN_EVERY_DIST: &[&str] = &[
    "clr-comgr-2",
    "clr-no-opengl-library",
    "clr-package-without-hipcc",
    "rocr-targets-of-llvm-19",
    "gemm-ex-alignment",
    "gemm-hook",
    "gemm-null-arguments",
    "know-every-target",
    "no-roctracer",
    "bdsqr-bounds",
    "bdsqr-shift",
    "potf2-barrier",
    "stebz-barrier",
    "syevj-barriers",
    "sytf2-barriers",
    "sytrf-bounds",
];

const BLAS: &[Needed] = &[
    ("complex-division", ALL, "rock: a divisor at either end of the range is scaled first"),
    ("gemm-ex-alignment", ALL, "rock: a matrix is aligned as its elements are"),
    ("gemm-hook", ALL, "rock: the GEMM hook"),
    ("gemm-null-arguments", ALL, "rock: a query computes nothing"),
    ("know-every-target", ALL, "rock: every RDNA target has its number"),
    ("no-roctracer", ALL, "rock: no roctracer"),
    ("nrm2-scaling", ALL, "rock: squares are scaled by a power of two"),
    ("products-of-16-bits", ALL, "rock: a product has the type of its sum"),
    ("rotation-ranges", ALL, "rock: the larger one is the scale"),
    ("sizes-of-64-bits", ALL, "rock: alpha belongs to the item, not the chunk"),
    ("subnormal-numbers", &["gfx803"], "rock: subnormal numbers count"),
    ("trsm-substitution", ALL, "rock: the diagonal is conjugated too"),
    ("trtri-whole-result", ALL, "rock: these scalars are on the host"),
];

const SOLVER: &[Needed] = &[
    ("bdsqr-bounds", ALL, "rock: E has n - 1 elements"),
    ("bdsqr-shift", ALL, "rock: the ratio is squared, not the shift"),
    ("block-helpers", ALL, "rock: what the patches share"),
    ("driver-scaling", ALL, "rock: the matrix is reduced at a safe scale"),
    ("gels-singular-items", ALL, "rock: the reflectors' scalars are kept apart"),
    ("getf2-extreme-pivots", ALL, "rock: a pivot with no good reciprocal divides"),
    ("larfg-scaling", ALL, "rock: a reflector is made at a safe scale"),
    ("potf2-barrier", ALL, "rock: every wave has read the diagonal"),
    ("stebz-barrier", ALL, "rock: every wave has found its offset"),
    ("stedc-scaling", ALL, "rock: the tolerances below assume a norm near 1"),
    ("steqr-scaling", ALL, "rock: a block is brought to a norm near 1"),
    ("subnormal-numbers", &["gfx803"], "rock: subnormal numbers count"),
    ("subset-solvers", ALL, "rock: eigenvalues are chosen by their rank"),
    ("svd-refinement", ALL, "rock: what squaring lost is recovered"),
    ("syevj-barriers", ALL, "rock: every wave has summed the residual"),
    ("syevj-scaling", ALL, "rock: the copy has a norm near 1"),
    ("sytf2-barriers", ALL, "rock: the first wave has finished reducing"),
    ("sytrf-bounds", ALL, "rock: as the workspace was sized"),
];

/// What a patch, known by its marker, leaves in a library.
const TRACES: [(&str, &str, Trace); 2] = [
    ("rock: comgr 2.8 serves", "libamdhip64", Trace::Text("libamd_comgr.so.2")),
    ("rock: the GEMM hook", "librocblas", Trace::Export("rock_register_gemm_hook_v1")),
];

#[derive(Clone, Copy)]
enum Trace {
    Export(&'static str),
    /// Among the library's constants.
    Text(&'static str),
}

/// Compares the patches that a manifest records with those that its sources and targets need.
pub(super) fn check_record(root: &Path, manifest: &Manifest) -> Vec<Finding> {
    let path = root.join(manifest::PATH);
    let applies = |(_, chips, _): &&Needed| {
        chips.is_empty() || manifest.targets.iter().any(|id| chips.contains(&id.target().name()))
    };
    let mut findings = Vec::new();
    for component in &manifest.components {
        let is_built_from = |file: &str| component.sources.iter().any(|it| it.file == file);
        let sources = SOURCES.iter().filter(|(file, _)| is_built_from(file));
        let needed: Vec<_> = sources.flat_map(|(_, patches)| *patches).filter(applies).collect();
        let is_recorded = |marker: &str| component.patches.iter().any(|it| it.marker == marker);
        let (name, before) = (&component.name, findings.len());
        for (patch, ..) in needed.iter().filter(|(_, _, marker)| !is_recorded(marker)) {
            let lack = format!("{name} was built without the patch {patch}");
            findings.push(match was_left_out(component, patch) {
                true => Check::Patches.warning(&path, format!("{lack}, as {LEFT_OUT} asked")),
                false if !IN_EVERY_DIST.contains(patch) => {
                    Check::Patches.warning(&path, format!("{lack}, which is newer than the dist"))
                }
                false => Check::Patches.failed(&path, format!("{lack}; make the dist again")),
            });
        }
        if findings.len() == before && !needed.is_empty() {
            let patches = counted(needed.len(), "patch", "patches");
            let message = format!("{name} was built with the {patches} that it needs");
            findings.push(Check::Patches.passed(&path, message));
        }
    }
    findings
}

fn was_left_out(component: &Component, patch: &str) -> bool {
    let list = component.options.get(LEFT_OUT);
    list.is_some_and(|list| list.split(',').any(|name| name == patch))
}

/// Looks in one of a component's libraries for what its recorded patches leave there.
pub(super) fn check_library(
    component: &Component,
    path: &Path,
    elf: &Elf<'_>,
) -> Result<Vec<Finding>, FormatError> {
    let mut findings = Vec::new();
    for (marker, library, trace) in TRACES {
        let Some(patch) = component.patches.iter().find(|it| it.marker == marker) else { continue };
        if roles::library_name(path) != Some(library) {
            continue;
        }
        let (is_there, what) = match trace {
            Trace::Export(name) => (elf.exports()?.iter().any(|it| it.name == name), name),
            Trace::Text(text) => {
                let constants = elf.section(".rodata")?.and_then(|section| section.data);
                (constants.is_some_and(|bytes| find(bytes, text).is_some()), text)
            }
        };
        let name = &patch.name;
        findings.push(match is_there {
            true => Check::Patches.passed(path, format!("has `{what}`, from the patch {name}")),
            false => Check::Patches.failed(
                path,
                format!("lacks `{what}`, though the manifest lists the patch {name}"),
            ),
        });
    }
    Ok(findings)
}
