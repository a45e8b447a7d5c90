//! Checking that a shim takes over every one of rocBLAS's GEMM symbols.
//!
//! A symbol that it lacks goes to rocBLAS without a word, and is wrong on the cards that need the
//! shim. So each must have its marker, which only our own definition emits, and be exported.

use std::path::Path;

use super::report::first_and_others;
use super::{Check, Finding};
use crate::FormatError;
use crate::elf::Elf;

const SECTION: &str = ".rock_takeovers";
const MARKER: &[u8] = b"rock-shim takes over ";

/// All that the first release took over. It had no markers.
const FIRST_RELEASE: [&str; 2] = ["rocblas_sgemm", "rocblas_sgemm_strided_batched"];

/// One symbol that a shim must have.
struct Takeover {
    /// What people call it.
    name: String,
    /// How the mangled name of a C++ function begins.
    mangled: Option<String>,
}

impl Takeover {
    fn is(&self, symbol: &str) -> bool {
        self.mangled.as_ref().map_or(symbol == self.name, |start| symbol.starts_with(start))
    }
}

/// The hook, the 36 C functions that hipBLAS calls, and the 16 C++ templates that rocSOLVER does.
fn expected() -> Vec<Takeover> {
    let mut functions = vec!["rock_gemm_hook_v1".to_owned()];
    let mut templates = Vec::new();
    for wide in ["", "_64"] {
        for batch in ["", "_batched", "_strided_batched"] {
            functions.extend("hsdcz".chars().map(|it| format!("rocblas_{it}gemm{batch}{wide}")));
            functions.push(format!("rocblas_gemm{batch}_ex{wide}"));
        }
        for batch in ["", "_batched"] {
            let name = format!("rocblas_internal_gemm{batch}_template{wide}");
            let types = [
                ("f32", "f"),
                ("f64", "d"),
                ("c32", "19rocblas_complex_numIf"),
                ("c64", "19rocblas_complex_numId"),
            ];
            templates.extend(types.map(|(element, code)| Takeover {
                name: format!("{name}<{element}>"),
                mangled: Some(format!("_Z{}{name}I{code}E", name.len())),
            }));
        }
    }
    functions.into_iter().map(|name| Takeover { name, mangled: None }).chain(templates).collect()
}

/// Finds nothing in a file that is neither named nor marked as the shim.
pub(super) fn check(path: &Path, elf: &Elf<'_>) -> Result<Vec<Finding>, FormatError> {
    let section = elf.section(SECTION)?.and_then(|section| section.data);
    if section.is_none() && path.file_name().is_none_or(|name| name != "librock_shim.so") {
        return Ok(Vec::new());
    }
    let exports = elf.exports()?;
    let mut exports: Vec<_> =
        exports.iter().filter(|it| it.is_function).map(|it| it.name).collect();
    exports.sort_unstable();
    if section.is_none() && exports == FIRST_RELEASE {
        let message = "is an early shim, which takes over SGEMM alone; make the dist again";
        return Ok(vec![Check::Shim.warning(path, message)]);
    }
    let texts = section.unwrap_or_default().split(|&byte| byte == 0);
    let marked: Vec<_> =
        texts.filter_map(|text| str::from_utf8(text.strip_prefix(MARKER)?).ok()).collect();

    let (expected, mut unmarked, mut unexported) = (expected(), Vec::new(), Vec::new());
    for takeover in &expected {
        match marked.iter().find(|symbol| takeover.is(symbol)) {
            None => unmarked.push(&takeover.name),
            Some(symbol) if !exports.contains(symbol) => unexported.push(&takeover.name),
            Some(_) => {}
        }
    }
    let failure = |(problem, names): (&str, Vec<&String>)| {
        let message = format!("{problem} {}; make the dist again", first_and_others(&names)?);
        Some(Check::Shim.failed(path, message))
    };
    let problems = [("has no marker for", unmarked), ("does not export", unexported)];
    let failures: Vec<_> = problems.into_iter().filter_map(failure).collect();
    let passed = format!("marks and exports all {} GEMM symbols of a shim", expected.len());
    Ok(if failures.is_empty() { vec![Check::Shim.passed(path, passed)] } else { failures })
}
