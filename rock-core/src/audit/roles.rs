//! What is expected of a library, judged by its name where no manifest says.

use std::path::Path;

use crate::elf::Elf;
use crate::stock::{self, Kernels};
use crate::{FormatError, Target, tensile};

/// The system's C and C++ runtimes, but for the loader, whose name differs by processor.
const SYSTEM: &[&str] =
    &["libc", "libm", "libdl", "librt", "libpthread", "libutil", "libstdc++", "libgcc_s"];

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
        match kernels_of(path)? {
            Kernels::Linked => Some(Self::DeviceCode),
            Kernels::None | Kernels::PartlyLinked => Some(Self::Host),
            Kernels::InOptionalFiles => None,
        }
    }
}

/// Whether a soname is that of the system's C or C++ runtime, which a dist leaves to the system.
pub fn is_system_library(soname: &str) -> bool {
    !soname.contains('/') && (soname.starts_with("ld-linux") || is_one_of(SYSTEM, soname.as_ref()))
}

/// Where a known library's kernels are.
pub(super) fn kernels_of(path: &Path) -> Option<Kernels> {
    Some(stock::library(library_name(path)?)?.kernels)
}

pub(super) fn is_rocm_library(soname: &str) -> bool {
    stock::PREFIXES.iter().any(|prefix| soname.starts_with(prefix))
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

/// Whether it is an ELF filter that stands for a link, as a wheel's `librocblas.so` does. The code
/// is then in the file beside it whose name adds a version, which is audited in its own right.
pub(super) fn is_second_name(path: &Path, elf: &Elf<'_>) -> Result<bool, FormatError> {
    let target = elf.dynamic()?.filter.and_then(|filter| filter.strip_prefix("$ORIGIN/"));
    let own = path.file_name().and_then(|name| name.to_str());
    Ok(target.zip(own).is_some_and(|(target, own)| {
        target.len() > own.len()
            && library_name(target.as_ref()) == library_name(path)
            && path.with_file_name(target).is_file()
    }))
}

fn is_one_of(names: &[&str], path: &Path) -> bool {
    library_name(path).is_some_and(|name| names.contains(&name))
}

/// `librocblas` for `librocblas.so` and `librocblas.so.4.4`, but not for `librocblas.so.4.debug`.
pub(super) fn library_name(path: &Path) -> Option<&str> {
    let (name, version) = path.file_name()?.to_str()?.split_once(".so")?;
    version.chars().all(|c| c == '.' || c.is_ascii_digit()).then_some(name)
}
