//! The libraries of other people's ROCm trees, which have no manifest to describe them.
//!
//! The audit, the doctor and the importer all read this one table.

/// One of ROCm's libraries.
#[derive(Debug)]
pub struct Library {
    /// Its file name up to `.so`.
    pub stem: &'static str,
    /// The name that selects it in `rock import --only`. A component needs its first library.
    pub component: Option<&'static str>,
    /// Where its kernels are.
    pub kernels: Kernels,
    /// The number in its soname, with the major version of ROCm that has it.
    pub sonames: &'static [(u32, u32)],
    /// Files that it uses outside the folders of its own name. `*` matches any text.
    pub data: &'static [&'static str],
}

/// Where a library's kernels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernels {
    /// In the library, which is useless without them.
    Linked,
    /// Nowhere: it runs on the host, or compiles them at run time.
    None,
    /// Compiled at run time, beside optional linked ones for some targets.
    PartlyLinked,
    /// In a folder of its own name. Its callers work without it.
    InOptionalFiles,
}

use Kernels::{InOptionalFiles, Linked, PartlyLinked};

const HOST: Kernels = Kernels::None;

/// Every library that rock knows by name.
#[rustfmt::skip]
pub const LIBRARIES: &[Library] = &[
    row("libamdhip64",             "hip",     HOST,            &[(5, 5), (6, 6), (7, 7)], &[]),
    row("libhiprtc",               "hip",     HOST,            &[], &[]),
    row("libhiprtc-builtins",      "hip",     HOST,            &[], &[]),
    row("libamd_comgr",            "hip",     HOST,            &[], &["amdgcn/bitcode", "lib/llvm/amdgcn/bitcode"]),
    row("librocblas",              "blas",    Linked,          &[(3, 5), (4, 6), (5, 7)], &[]),
    row("libhipblas",              "hipblas", HOST,            &[(1, 5), (2, 6), (3, 7)], &["include/hipblas-common"]),
    row("libhipblaslt",            "blaslt",  InOptionalFiles, &[], &[]),
    row("librocsolver",            "solver",  Linked,          &[], &[]),
    row("librocsparse",            "sparse",  Linked,          &[], &[]),
    row("libhipsparse",            "sparse",  HOST,            &[], &[]),
    row("librocfft",               "fft",     HOST,            &[], &[]),
    row("libhipfft",               "fft",     HOST,            &[], &[]),
    row("librocrand",              "rand",    Linked,          &[], &[]),
    row("libhiprand",              "rand",    HOST,            &[], &[]),
    row("libMIOpen",               "miopen",  PartlyLinked,    &[], &["include/rocrand", "lib/libMIOpenCK*"]),
    row("librccl",                 "rccl",    Linked,          &[], &[]),
    row("libhipsolver",            "",        HOST,            &[], &[]),
    row("libhipsparselt",          "",        InOptionalFiles, &[], &[]),
    row("libhsa-runtime64",        "",        HOST,            &[], &[]),
    row("librocprofiler-register", "",        HOST,            &[], &[]),
];

/// What belongs to a component beside its libraries and their data, by paths in the tree.
pub const PATHS: &[(&str, &[&str])] = &[
    ("hip", &[".info", "include/hip", "share/hip", "lib/rocm_sysdeps/share"]),
    (
        "compiler",
        &[
            "bin/hipcc",
            "bin/hipcc.bin",
            "bin/hipcc.pl",
            "bin/hipconfig",
            "bin/hipconfig.bin",
            "bin/hipconfig.pl",
            "bin/hipvars.pm",
            "bin/amdclang",
            "bin/amdclang++",
            "bin/rocm_agent_enumerator",
            "bin/rocminfo",
            "include",
            "lib/cmake",
            "lib/llvm",
            "llvm",
        ],
    ),
];

/// How the names of all ROCm's libraries begin, listed or not.
pub const PREFIXES: &[&str] =
    &["libamd_", "libamdhip", "libhip", "libhsa", "libroc", "libMIOpen", "librccl"];

const fn row(
    stem: &'static str,
    component: &'static str,
    kernels: Kernels,
    sonames: &'static [(u32, u32)],
    data: &'static [&'static str],
) -> Library {
    let component = if component.is_empty() { None } else { Some(component) };
    Library { stem, component, kernels, sonames, data }
}

/// The library of this stem.
pub fn library(stem: &str) -> Option<&'static Library> {
    LIBRARIES.iter().find(|library| library.stem == stem)
}

/// The stems of the libraries that need kernels for a target to work on it.
pub fn with_kernels() -> impl Iterator<Item = &'static str> {
    LIBRARIES.iter().filter(|library| library.kernels == Linked).map(|library| library.stem)
}
