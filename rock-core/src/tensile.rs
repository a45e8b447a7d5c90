//! Whether a rocBLAS will find its Tensile kernels for a target.
//!
//! A stock rocBLAS keeps its GEMM kernels in files beside itself, and aborts the process at the
//! first GEMM if the device has none. This looks where rocBLAS looks, without loading anything.
//!
//! ```no_run
//! use rock_core::tensile::{self, Status};
//!
//! if let Status::Missing(missing) = tensile::status("/opt/rocm/lib/librocblas.so.4".as_ref(), "gfx1036")? {
//!     eprintln!("{missing}");
//! }
//! # Ok::<(), std::io::Error>(())
//! ```

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::machine::Machine;

/// The variable that sends rocBLAS to another folder. rocBLAS obeys it even when it is empty.
pub const VARIABLE: &str = "ROCBLAS_TENSILE_LIBPATH";

/// Only a build with Tensile holds these. The first is an export, and so lies near the file's start.
const MARKS: [&str; 2] = ["tensile_is_initialized", VARIABLE];
/// How the files begin that a lazily loaded index refers to.
const PART: &str = "TensileLibrary_Type_";
const TABLE_ENDINGS: [&str; 3] = [".dat", ".dat.zlib", ".yaml"];
/// The most bytes read of an index, before and after inflating. Real ones are under 1 MiB.
const INDEX_LIMIT: usize = 16 << 20;

/// What a rocBLAS has for one target.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It was built without Tensile, as rock's is, and needs no files.
    Unused,
    /// It uses Tensile, and this folder has the target's files. Their contents are not checked.
    Ready(PathBuf),
    /// It uses Tensile, and a GEMM would abort the process or fail.
    Missing(Missing),
}

impl Status {
    /// Whether this rocBLAS may be asked for a GEMM on the target.
    pub fn is_safe(&self) -> bool {
        !matches!(self, Self::Missing(_))
    }
}

/// The Tensile files that a target lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Missing {
    /// The target, without features.
    pub target: String,
    /// The folder in which rocBLAS looks.
    pub folder: PathBuf,
    /// Whether [`VARIABLE`] chose that folder.
    pub overridden: bool,
    /// The names that it lacks: at least one.
    pub files: Vec<String>,
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 5;
        let Self { target, folder, overridden, files } = self;
        write!(f, "rocBLAS lacks Tensile files for {target}: `{}`", folder.display())?;
        if *overridden {
            write!(f, ", which {VARIABLE} names,")?;
        }
        write!(f, " has no {}", files[..files.len().min(SHOWN)].join(", "))?;
        if files.len() > SHOWN {
            write!(f, " and {} more", files.len() - SHOWN)?;
        }
        Ok(())
    }
}

impl std::error::Error for Missing {}

/// What the rocBLAS in the file `library` has for `target`, such as `gfx90a` or `gfx90a:xnack-`.
///
/// This reads the library, all of it if it has no Tensile, so keep the answer.
pub fn status(library: &Path, target: &str) -> io::Result<Status> {
    status_on(&Machine::this(), library, target)
}

/// [`status`] for a library of another machine.
pub fn status_on(machine: &Machine, library: &Path, target: &str) -> io::Result<Status> {
    Ok(if is_used(machine, library)? { files(machine, library, target) } else { Status::Unused })
}

/// The status of a library that uses Tensile.
pub(crate) fn files(machine: &Machine, library: &Path, target: &str) -> Status {
    let id = target.trim().to_ascii_lowercase();
    let (folder, target) = (folder(machine, library, &id), chip(&id).to_owned());
    let (files, overridden) =
        (lacking(machine, &folder, &target), machine.variable(VARIABLE).is_some());
    match files.is_empty() {
        true => Status::Ready(folder),
        false => Status::Missing(Missing { target, folder, overridden, files }),
    }
}

/// Whether the library's folder has any file of the target's.
#[cfg(feature = "audit")]
pub(crate) fn has_any(machine: &Machine, library: &Path, target: &str) -> bool {
    let names = machine.names(folder(machine, library, target)).unwrap_or_default();
    names.iter().any(|name| is_for(name, target))
}

/// Whether a file's name says that it is the target's.
#[cfg(feature = "audit")]
pub(crate) fn is_for(name: &str, target: &str) -> bool {
    name.split(['_', '-', '.']).any(|word| word == target)
}

fn chip(id: &str) -> &str {
    id.split(':').next().unwrap_or(id)
}

fn folder(machine: &Machine, library: &Path, id: &str) -> PathBuf {
    let folder = match machine.variable(VARIABLE) {
        Some(chosen) if chosen.is_empty() => return "/".into(),
        Some(chosen) => machine.own_path(chosen.as_ref()),
        None => own_folder(machine, library),
    };
    // rocBLAS tries `gfx90a-xnack-`, then `gfx90a`. An ID that leaves the mode open takes any.
    let chip = chip(id);
    let own = match id.split(':').find(|feature| feature.starts_with("xnack")) {
        Some(mode) => vec![format!("{chip}-{mode}"), chip.to_owned()],
        None => ["", "-xnack-", "-xnack+"].map(|mode| format!("{chip}{mode}")).to_vec(),
    };
    own.iter().map(|name| folder.join(name)).find(|own| machine.has(own)).unwrap_or(folder)
}

pub(crate) fn is_used(machine: &Machine, library: &Path) -> io::Result<bool> {
    const CHUNK: u64 = 1 << 18;
    let mut library = machine.open(library)?;
    let mut window = Vec::new();
    while library.by_ref().take(CHUNK).read_to_end(&mut window)? > 0 {
        if MARKS.iter().any(|mark| find(&window, mark).is_some()) {
            return Ok(true);
        }
        // A mark may straddle two chunks.
        window.drain(..window.len().saturating_sub(VARIABLE.len()));
    }
    Ok(false)
}

/// The first of rocBLAS's own choices that exists. It starts from the name it was loaded by.
fn own_folder(machine: &Machine, library: &Path) -> PathBuf {
    let beside = library.parent().unwrap_or(library);
    let usual = beside.join("rocblas/library");
    let upstream = ["../../Tensile/library", "library", "../rocblas/library"];
    let mut choices = upstream.map(|folder| beside.join(folder)).to_vec();
    choices.push(usual.clone());
    // Debian has a folder for each version, so that two sonames can be installed together.
    let name = library.file_name().unwrap_or_default().to_string_lossy();
    let major = name.split_once(".so.").and_then(|(_, version)| version.split('.').next());
    let mut versions = machine.names(beside.join("rocblas")).unwrap_or_default();
    versions.sort_by_key(|version| version.split('.').next() != major);
    choices.extend(versions.iter().map(|name| beside.join("rocblas").join(name).join("library")));
    choices.into_iter().find(|folder| machine.has(folder)).unwrap_or(usual)
}

fn lacking(machine: &Machine, folder: &Path, target: &str) -> Vec<String> {
    let mut names = machine.names(folder).unwrap_or_default();
    // Other targets' files, thousands of them, need not be tested for dangling links.
    names.retain(|name| name.contains(target) || !name.contains("gfx"));
    names.retain(|name| machine.has(folder.join(name)));
    let coded: BTreeSet<_> = names.iter().filter_map(|name| code_stem(name)).collect();
    let names: BTreeSet<_> = names.iter().collect();
    let table = |stem: &str| {
        TABLE_ENDINGS.iter().map(|end| format!("{stem}{end}")).find(|name| names.contains(name))
    };
    let has_code = |stem: &str| coded.contains(stem);

    let lazy = format!("TensileLibrary_lazy_{target}");
    let indexes = [&lazy, &format!("TensileLibrary_{target}"), "TensileLibrary"];
    let Some(index) = indexes.into_iter().find_map(table) else { return vec![lazy + ".dat"] };

    let mut lacking = Vec::new();
    let helpers = format!("Kernels.so-000-{target}");
    if !has_code(&helpers) {
        lacking.push(helpers + ".hsaco");
    }
    // Half of a pair is evidence for the other half, and the index for pairs that are wholly gone.
    let mut parts: BTreeSet<_> = names.iter().filter_map(|name| part_of(name, target)).collect();
    if index.starts_with(&lazy) {
        match parts_named_in(machine, &folder.join(&index)) {
            Ok(named) => parts.extend(named.iter().map(|name| part_named(name, target))),
            Err(_) => lacking.push(format!("readable {index}")),
        }
    }
    for part in parts {
        // A fallback has code for each target. Its table serves all, or from ROCm 7.14 only one.
        let (code, ending) = match part.contains("fallback") {
            true => (format!("{part}_{target}"), "hsaco"),
            false => (part.clone(), "co"),
        };
        if table(&part).or_else(|| table(&code)).is_none() {
            let is_each = names.iter().any(|name| name.contains(&format!("fallback_{target}.dat")));
            lacking.push(format!("{}.dat", if is_each { &code } else { &part }));
        }
        if !has_code(&code) {
            lacking.push(format!("{code}.{ending}"));
        }
    }
    lacking
}

/// The name of a code object, without its ending and its XNACK mode.
pub(crate) fn code_stem(name: &str) -> Option<&str> {
    let stem = name.strip_suffix(".co").or_else(|| name.strip_suffix(".hsaco"))?;
    Some(stem.split_once("-xnack").map_or(stem, |(stem, _)| stem))
}

/// The part that a file is the table or the code of, if the file is the target's.
fn part_of(name: &str, target: &str) -> Option<String> {
    let table_stem = || TABLE_ENDINGS.iter().find_map(|end| name.strip_suffix(end));
    let stem = code_stem(name).or_else(table_stem).filter(|stem| stem.starts_with(PART))?;
    stem.ends_with(&format!("_{target}")).then(|| part_named(stem, target))
}

/// A fallback is known by its name without the target.
fn part_named(stem: &str, target: &str) -> String {
    let common = stem.strip_suffix(&format!("_{target}"));
    common.filter(|common| common.contains("fallback")).unwrap_or(stem).to_owned()
}

/// An index is MessagePack, in which such a name is a `str 8`: 0xd9, its length, its text.
fn parts_named_in(machine: &Machine, index: &Path) -> io::Result<BTreeSet<String>> {
    let mut bytes = Vec::new();
    machine.open(index)?.take(INDEX_LIMIT as u64).read_to_end(&mut bytes)?;
    if index.extension().is_some_and(|end| end == "zlib") && !bytes.is_empty() {
        bytes = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&bytes, INDEX_LIMIT)
            .map_err(|_| io::ErrorKind::InvalidData)?;
    }
    let name_at = |start: usize| {
        let &[.., 0xd9, length] = &bytes[..start] else { return None };
        String::from_utf8(bytes[start..].get(..length.into())?.to_vec()).ok()
    };
    let next = |&start: &usize| Some(start + 1 + find(&bytes[start + 1..], PART)?);
    Ok(std::iter::successors(find(&bytes, PART), next).filter_map(name_at).collect())
}

/// The C library's search is as quick in a debug build as in a release.
pub(crate) fn find(bytes: &[u8], text: &str) -> Option<usize> {
    // SAFETY: each pointer comes with its slice's length, and both are only read.
    let found = unsafe {
        libc::memmem(bytes.as_ptr().cast(), bytes.len(), text.as_ptr().cast(), text.len())
    };
    (!found.is_null()).then(|| found.addr() - bytes.as_ptr().addr())
}
