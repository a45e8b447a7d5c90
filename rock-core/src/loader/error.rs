//! The error for a library or symbol that is missing.

use std::ffi::CStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const ROCM_REMEDY: &str = "Install ROCm or build a dist (`cargo xtask dist --gfx TARGET`), and set \
                           ROCM_PATH to the folder that holds its lib/.";

/// A library could not be opened, or lacks a symbol. The message lists every place tried.
// One pointer wide, as every bound function returns it in a `Result`.
#[derive(Clone)]
pub struct LoadError(Arc<Missing>);

enum Missing {
    Library {
        name: &'static str,
        sonames: &'static [&'static str],
        attempts: Vec<Attempt>,
        remedy: &'static str,
    },
    Symbol {
        library: &'static str,
        path: PathBuf,
        symbol: &'static CStr,
    },
}

/// One place that was tried, and why it did not serve.
pub(super) struct Attempt {
    place: String,
    reason: String,
    /// A file was there, and would not load.
    is_broken: bool,
}

impl Attempt {
    pub(super) fn new(place: impl fmt::Display, reason: impl Into<String>) -> Self {
        Self { place: place.to_string(), reason: reason.into(), is_broken: false }
    }

    pub(super) fn broken(place: impl fmt::Display, reason: String) -> Self {
        Self { is_broken: true, ..Self::new(place, reason) }
    }
}

impl LoadError {
    pub(super) fn no_library(
        name: &'static str,
        sonames: &'static [&'static str],
        attempts: Vec<Attempt>,
        remedy: Option<&'static str>,
    ) -> Self {
        let remedy = remedy.unwrap_or(ROCM_REMEDY);
        Self(Arc::new(Missing::Library { name, sonames, attempts, remedy }))
    }

    pub(super) fn no_symbol(library: &'static str, path: &Path, symbol: &'static CStr) -> Self {
        Self(Arc::new(Missing::Symbol { library, path: path.to_owned(), symbol }))
    }

    /// Why the first file that was found would not load; `None` if no file was, or a symbol is
    /// what is missing.
    pub fn broken_file(&self) -> Option<&str> {
        let Missing::Library { attempts, .. } = &*self.0 else { return None };
        attempts.iter().find(|attempt| attempt.is_broken).map(|attempt| &*attempt.reason)
    }

    /// The symbol that is missing, or `None` if the whole library is.
    pub fn symbol(&self) -> Option<&'static CStr> {
        match *self.0 {
            Missing::Library { .. } => None,
            Missing::Symbol { symbol, .. } => Some(symbol),
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Missing::Library { name, sonames, attempts, remedy } => {
                writeln!(f, "cannot load {name} ({}). Looked in:", sonames.join(", "))?;
                for Attempt { place, reason, .. } in attempts {
                    writeln!(f, "  {place}: {reason}")?;
                }
                f.write_str(remedy)
            }
            Missing::Symbol { library, path, symbol } => write!(
                f,
                "{library}, loaded from {}, has no {}; this call needs another release of it",
                path.display(),
                symbol.to_string_lossy()
            ),
        }
    }
}

// `unwrap` and a `main` that returns an error print this, and their reader needs the message.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}
