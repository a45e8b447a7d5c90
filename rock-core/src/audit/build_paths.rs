//! Finding paths of the machine that built a tree.
//!
//! The audit may run on any other machine, so such a path is known by its shape. The paths of
//! those who built the toolchain's own packages are the same in every dist, and do not count.

use std::fs::File;
use std::io::{self, Read};
use std::iter;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::{Check, Finding, Verdict};
use crate::elf::Dynamic;
use crate::tensile::find;

const CHUNK: u64 = 1 << 20;
/// The most bytes of a path on each side of its landmark. Chunks overlap by twice as much.
const REACH: usize = 160;

/// Where an absolute run path may lead, whoever built the file.
const SYSTEM_FOLDERS: [&str; 4] = ["/usr", "/lib", "/lib64", "/opt"];

/// A kind of path.
struct Shape {
    /// Text that every such path holds.
    landmark: &'static str,
    /// Whether the text before and after a landmark makes it such a path.
    fits: fn(before: &str, after: &str) -> bool,
    verdict: Verdict,
}

/// An entry of rock's cache: `v1/SHELF/NAME-KEY`.
const CACHE: Shape = Shape {
    landmark: "/v1/",
    fits: |_, after| after.split('/').nth(1).is_some_and(|entry| has_hash(entry, 32)),
    verdict: Verdict::Failed,
};

/// Rust's sources reach a program only as the text of panic messages.
const IN_ANY_FILE: [Shape; 3] = [
    CACHE,
    Shape {
        landmark: "/.cargo/registry/src/",
        fits: |_, after| after.split('/').next().is_some_and(|index| has_hash(index, 16)),
        verdict: Verdict::Warning,
    },
    Shape {
        landmark: "/.rustup/toolchains/",
        fits: |_, after| {
            after.split('/').next().is_some_and(|name| name.contains("-unknown-linux-"))
        },
        verdict: Verdict::Warning,
    },
];

/// A build that reads a CMake or pkg-config file goes to the folders that it names.
const IN_BUILD_FILES: [Shape; 4] =
    [private("/home/"), private("/root/"), private("/tmp/"), private("/build/")];

const fn private(landmark: &'static str) -> Shape {
    Shape {
        landmark,
        fits: |before, _| matches!(before, "" | "-I" | "-L"),
        verdict: Verdict::Failed,
    }
}

/// Whether the path lies in an entry of rock's cache, which may name the others.
pub(super) fn is_in_cache(path: &Path) -> bool {
    search(path.as_os_str().as_bytes(), &CACHE).is_some()
}

/// The worst path that a file of a dist holds.
pub(super) fn check_contents(path: &Path) -> Option<Finding> {
    let is_build_file = path.extension().is_some_and(|end| end == "cmake" || end == "pc");
    let extra: &[Shape] = if is_build_file { &IN_BUILD_FILES } else { &[] };
    Some(match scan(path, &IN_ANY_FILE.iter().chain(extra).collect::<Vec<_>>()) {
        Ok(found) => {
            let (verdict, text) = found?;
            Check::BuildPaths.finds(
                verdict,
                path,
                format!("names `{text}`, a path of the build machine"),
            )
        }
        Err(error) => Check::BuildPaths.not_checked(path, format!("cannot be read: {error}")),
    })
}

/// Of anybody else's build machine, only run paths are recognised.
pub(super) fn check_run_path(root: &Path, path: &Path, dynamic: &Dynamic<'_>) -> Option<Finding> {
    let mut folders = dynamic.runpath.or(dynamic.rpath)?.split(':').map(Path::new);
    let foreign = folders.find(|folder| {
        folder.is_absolute()
            && !folder.canonicalize().is_ok_and(|real| real.starts_with(root))
            && !SYSTEM_FOLDERS.iter().any(|system| folder.starts_with(system))
    })?;
    let message =
        format!("looks for libraries in `{}`, a path of the build machine", foreign.display());
    Some(Check::BuildPaths.warning(path, message))
}

fn scan(path: &Path, shapes: &[&Shape]) -> io::Result<Option<(Verdict, String)>> {
    let mut file = File::open(path)?;
    let (mut window, mut worst) = (Vec::new(), None);
    while file.by_ref().take(CHUNK).read_to_end(&mut window)? > 0 {
        for shape in shapes {
            if worst.as_ref().is_none_or(|(verdict, _)| *verdict < shape.verdict)
                && let Some(text) = search(&window, shape)
            {
                worst = Some((shape.verdict, text));
            }
        }
        window.drain(..window.len().saturating_sub(2 * REACH));
    }
    Ok(worst)
}

/// The first path of this shape.
fn search(bytes: &[u8], shape: &Shape) -> Option<String> {
    let landmark = shape.landmark;
    let in_path = |byte: &&u8| byte.is_ascii_alphanumeric() || b"/._-+})>@".contains(byte);
    let next = |&at: &usize| Some(at + 1 + find(&bytes[at + 1..], landmark)?);
    iter::successors(find(bytes, landmark), next).find_map(|at| {
        let (before, after) = (&bytes[..at], &bytes[at + landmark.len()..]);
        let start = at - before.iter().rev().take(REACH).take_while(in_path).count();
        let length = after.iter().take(REACH).take_while(in_path).count();
        let before = String::from_utf8_lossy(&before[start..]);
        let after = String::from_utf8_lossy(&after[..length]);
        let from_root = before.find('/').map_or("", |slash| &before[slash..]);
        (shape.fits)(&before, &after).then(|| format!("{from_root}{landmark}{after}"))
    })
}

/// Whether a name holds a dash, and then this many hexadecimal digits.
fn has_hash(name: &str, digits: usize) -> bool {
    let is_hash = |word: &str| word.bytes().take_while(u8::is_ascii_hexdigit).count() >= digits;
    name.split('-').skip(1).any(is_hash)
}
