//! What is expected of a library, judged by its name where no manifest says.

use std::path::Path;

use crate::{Target, tensile};

/// Libraries that are useless without kernels of their own.
const WITH_DEVICE_CODE: &[&str] =
    &["librocblas", "librocsolver", "librocsparse", "librocrand", "librccl"];

/// Libraries that run on the host, or that compile their kernels at run time.
const WITHOUT_DEVICE_CODE: &[&str] = &[
    "libamdhip64",
    "libamd_comgr",
    "libhsa-runtime64",
    "libhiprtc",
    "libhiprtc-builtins",
    "libhipblas",
    "libhipfft",
    "libhiprand",
    "libhipsolver",
    "libhipsparse",
    "libMIOpen",
    "librocfft",
    "librocprofiler-register",
];

/// The system's C and C++ runtimes, but for the loader, whose name differs by processor.
const SYSTEM: &[&str] =
    &["libc", "libm", "libdl", "librt", "libpthread", "libutil", "libstdc++", "libgcc_s"];

/// How the names of ROCm's own libraries begin.
const ROCM_PREFIXES: &[&str] =
    &["libamd_", "libamdhip", "libhip", "libhsa", "libroc", "libMIOpen", "librccl"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It must hold device code.
    DeviceCode,
    /// Whatever device code it holds is checked, but it may hold none.
    Any,
    /// It needs no kernels, so it may even have the bundles that clang makes of sources without any.
    Host,
}

impl Role {
    /// For one file among many, most of which are not GPU libraries.
    pub(super) fn in_tree(path: &Path) -> Self {
        Self::by_name(path).unwrap_or(Self::Any)
    }

    /// For a file that someone asked about, presumably because it should hold device code.
    pub(super) fn alone(path: &Path) -> Self {
        Self::by_name(path).unwrap_or(Self::DeviceCode)
    }

    fn by_name(path: &Path) -> Option<Self> {
        let lists = [(WITH_DEVICE_CODE, Self::DeviceCode), (WITHOUT_DEVICE_CODE, Self::Host)];
        lists.into_iter().find_map(|(names, role)| is_one_of(names, path).then_some(role))
    }
}

/// Whether a soname is that of the system's C or C++ runtime, which a dist leaves to the system.
pub fn is_system_library(soname: &str) -> bool {
    !soname.contains('/') && (soname.starts_with("ld-linux") || is_one_of(SYSTEM, soname.as_ref()))
}

/// MIOpen links kernels of Composable Kernel that exist for some chips only, and has others for all.
pub(super) fn has_optional_kernels(path: &Path) -> bool {
    library_name(path) == Some("libMIOpen")
}

pub(super) fn is_rocm_library(soname: &str) -> bool {
    ROCM_PREFIXES.iter().any(|prefix| soname.starts_with(prefix))
}

/// The chip that a plug-in is named for, as `libMIOpenCKGroupedConv_gfx1100.so` is.
pub(super) fn only_chip(path: &Path) -> Option<&'static Target> {
    let name = library_name(path)?;
    Target::all().iter().find(|chip| tensile::is_for(name, chip.name()))
}

/// Whether the name promises a library or a code object, whatever the file holds.
pub(super) fn is_named_as_binary(path: &Path) -> bool {
    library_name(path).is_some()
        || path.extension().is_some_and(|end| end == "co" || end == "hsaco")
}

fn is_one_of(names: &[&str], path: &Path) -> bool {
    library_name(path).is_some_and(|name| names.contains(&name))
}

/// `librocblas` for `librocblas.so` and `librocblas.so.4.4`, but not for `librocblas.so.4.debug`.
pub(super) fn library_name(path: &Path) -> Option<&str> {
    let (name, version) = path.file_name()?.to_str()?.split_once(".so")?;
    version.chars().all(|c| c == '.' || c.is_ascii_digit()).then_some(name)
}
