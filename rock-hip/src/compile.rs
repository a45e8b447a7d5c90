//! Compiling kernel source at run time, with hipRTC or NVRTC.

mod cache;
pub mod helper;
mod hiprtc;
mod loader;
#[cfg(feature = "nvidia")]
mod nvrtc;
mod standard;

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_int};
use std::fmt;
use std::path::{Component, Path, PathBuf};

use rock_core::cache::Entry;

use crate::{Arch, Error, ErrorKind, Platform, Result};

/// HIP C++ source, with its headers and options. Compiling it needs no GPU.
///
/// The language is C++17, and HIP's built-in names need no `#include`. The usual C and C++
/// headers, such as `<cstdint>`, `<cmath>` and `<type_traits>`, are supplied. Results are cached on disk
/// for each target, by all that is given here and by the compiler's file. An option that names
/// files on disk, such as `-I`, turns the cache off, since those files may change. So do hipRTC's
/// variables that add options, such as `HIPRTC_COMPILE_OPTIONS_APPEND`.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    /// The main file, then the headers: each a name and a text.
    files: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    options: Vec<Cow<'a, str>>,
    cache: Option<PathBuf>,
}

/// The output of [`Source::compile`], for [`Module::load`](crate::Module::load).
#[derive(Clone, PartialEq, Eq)]
pub struct Code {
    bytes: Vec<u8>,
}

/// A vendor's run-time compiler.
trait Compiler {
    /// Loads the compiler, and returns its file.
    fn library(&self) -> Result<&'static Path>;
    /// Only called once `library` has succeeded.
    fn compile(&self, input: &Input, arch: &Arch) -> Result<Vec<u8>>;
}

/// A [`Source`] as C strings. The main file comes first.
struct Input {
    names: Vec<CString>,
    texts: Vec<CString>,
    options: Vec<CString>,
}

impl<'a> Source<'a> {
    /// Source `text`, which the compiler's log calls `name`.
    pub fn new(name: impl Into<Cow<'a, str>>, text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            files: vec![(name.into(), text.into())],
            options: Vec::new(),
            cache: rock_core::cache::root().ok(),
        }
    }

    /// Adds a header for `#include "name"` to find.
    #[must_use]
    pub fn header(mut self, name: impl Into<Cow<'a, str>>, text: impl Into<Cow<'a, str>>) -> Self {
        self.files.push((name.into(), text.into()));
        self
    }

    /// Adds one option of the compiler, such as `-DTILE=16`.
    #[must_use]
    pub fn option(mut self, option: impl Into<Cow<'a, str>>) -> Self {
        self.options.push(option.into());
        self
    }

    /// Instantiates a kernel template, such as `scale<float>`, for
    /// [`Module::function`](crate::Module::function) to find under that name.
    #[must_use]
    pub fn instantiate(mut self, kernel: &str) -> Self {
        let text = self.files[0].1.to_mut();
        *text += &format!("\ntemplate __global__ decltype({kernel}) {kernel};");
        self
    }

    /// Caches under `folder` instead of rock's cache (`ROCK_CACHE`), or with `None` nowhere.
    #[must_use]
    pub fn cache(mut self, folder: Option<&Path>) -> Self {
        self.cache = folder.map(Path::to_owned);
        self
    }

    /// Compiles for `arch`, or reads the result from the cache. A cache that cannot be read or
    /// written only costs time.
    pub fn compile(&self, arch: &Arch) -> Result<Code> {
        let input = self.input(arch)?;
        let compiler: &dyn Compiler = match arch.platform() {
            Platform::Hip => &hiprtc::HipRtc,
            #[cfg(feature = "nvidia")]
            Platform::Cuda => &nvrtc::Nvrtc,
            #[cfg(not(feature = "nvidia"))]
            Platform::Cuda => return Err(crate::backend::without_nvidia()),
        };
        let library = compiler.library()?;
        let entry =
            self.cache.as_deref().and_then(|root| cache::entry(root, library, arch, &input));
        if let Some(bytes) = entry.as_ref().and_then(Entry::read) {
            return Ok(Code { bytes });
        }
        let bytes = compiler.compile(&input, arch)?;
        if bytes.is_empty() {
            let reason = b"an option asks for code that is still to be linked, as `-fgpu-rdc` does";
            return Err(input.failure(arch, c"no code", reason));
        }
        if let Some(entry) = entry {
            let _ = entry.write(&bytes);
        }
        Ok(Code { bytes })
    }

    fn input(&self, arch: &Arch) -> Result<Input> {
        let invalid = |reason: String| {
            Error::new(
                ErrorKind::InvalidInput,
                format!("cannot compile {}: {reason}", self.files[0].0),
            )
        };
        let c_string = |what: &str, text: &str| {
            CString::new(text).map_err(|_| invalid(format!("{what} holds a NUL character")))
        };
        let mut input = Input { names: Vec::new(), texts: Vec::new(), options: Vec::new() };
        for (name, text) in &standard::complete(&self.files) {
            // hipRTC writes each file into a temporary folder under this name.
            let mut parts = Path::new(&**name).components();
            if name.is_empty() || !parts.all(|part| matches!(part, Component::Normal(_))) {
                return Err(invalid(format!("{name:?} must be a relative name, without `..`")));
            }
            input.names.push(c_string("a file's name", name)?);
            // hipRTC refuses an empty text.
            input.texts.push(c_string(name, &format!("{text}\n"))?);
        }
        let names_target = |option: &&Cow<'_, str>| {
            let option = option.trim_start_matches('-');
            ["offload-arch", "gpu-architecture", "arch", "mcpu"]
                .iter()
                .any(|o| option.starts_with(o))
        };
        if let Some(option) = self.options.iter().find(names_target) {
            return Err(invalid(format!(
                "`{option}` names a target; pass that to `compile` instead"
            )));
        }
        let target = match arch.platform() {
            Platform::Hip => format!("--offload-arch={arch}"),
            // Every device that runs `sm_90` has Hopper's own instructions too.
            Platform::Cuda if arch.sm() == Some(90) => "--gpu-architecture=sm_90a".to_owned(),
            Platform::Cuda => format!("--gpu-architecture={arch}"),
        };
        let names_standard =
            self.options.iter().any(|o| o.trim_start_matches('-').starts_with("std"));
        let ours = [&*target].into_iter().chain((!names_standard).then_some("-std=c++17"));
        for option in ours.chain(self.options.iter().map(|option| &**option)) {
            input.options.push(c_string("an option", option)?);
        }
        Ok(input)
    }
}

impl Input {
    fn failure(&self, arch: &Arch, status: &CStr, log: &[u8]) -> Error {
        let (name, status) = (self.names[0].to_string_lossy(), status.to_string_lossy());
        let log = String::from_utf8_lossy(log);
        let log = log.trim_end_matches(['\0', '\n']);
        Error::new(
            ErrorKind::Compile,
            format!("cannot compile {name} for {arch} ({status}):\n{log}"),
        )
    }
}

/// `strings` as C takes them: a count and an array, which is null when empty.
fn with_array<R>(strings: &[CString], call: impl FnOnce(c_int, *mut *const c_char) -> R) -> R {
    let mut pointers: Vec<_> = strings.iter().map(|string| string.as_ptr()).collect();
    let array = if pointers.is_empty() { std::ptr::null_mut() } else { pointers.as_mut_ptr() };
    call(c_int::try_from(pointers.len()).unwrap_or(c_int::MAX), array)
}

impl Code {
    /// A code object on AMD, a cubin on NVIDIA.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Code({} bytes)", self.bytes.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_that_c_would_cut_short_or_misplace_is_refused() {
        let good = Source::new("a.hip", "");
        let bad = [
            Source::new("a.hip", "int a;\0 int b;"),
            Source::new("", ""),
            good.clone().header("../a.h", ""),
            good.clone().header("/a.h", ""),
            good.clone().option("-DA=\0"),
            good.clone().option("--offload-arch=gfx9999"),
        ];
        let arch = "gfx1036".parse().unwrap();
        assert!(good.header("folder/a.h", "").input(&arch).is_ok());
        for source in bad {
            assert_eq!(source.compile(&arch).unwrap_err().kind(), ErrorKind::InvalidInput);
        }
    }
}
