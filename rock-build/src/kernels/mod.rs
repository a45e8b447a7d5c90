//! Compiles a crate's own kernels from its build script, for `rock_hip::include_kernels!`.

#[cfg(feature = "compile")]
mod bundle;
mod sources;

use std::env;
use std::path::{Path, PathBuf};

use self::sources::Sources;
use crate::error::{Cause, Result};
use crate::tree;

/// Is given each instruction for Cargo.
pub(crate) type Tell<'a> = &'a mut dyn FnMut(String);

/// Compiles a main file into an offload bundle, using a scratch folder.
pub(crate) type Compile<'a> = &'a dyn Fn(&Path, &Path, Tell<'_>) -> Result<Vec<u8>>;

/// A file of HIP kernels, to be compiled for `ROCK_GFX` and embedded in the program.
///
/// Its source is embedded too, and compiled at run time for any other device, NVIDIA's among them.
/// With `ROCK_GFX` unset only the source is embedded, and nothing is downloaded. So it is with
/// `default-features = false`, which spares the build the downloader and its dependencies.
///
/// ```no_run
/// // build.rs
/// fn main() -> rock_build::Result<()> {
///     rock_build::Kernels::new("kernels/saxpy.hip").define("BLOCK", 256).compile("saxpy")
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing happens before `compile`"]
pub struct Kernels {
    file: PathBuf,
    folders: Vec<PathBuf>,
    options: Vec<String>,
    amd_options: Vec<String>,
}

impl Kernels {
    /// The kernels in `file`. Relative paths start at the crate's folder.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into(),
            folders: Vec::new(),
            options: Vec::new(),
            amd_options: Vec::new(),
        }
    }

    /// Adds a folder in which `#include` looks.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// Defines a macro.
    pub fn define(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.options.push(format!("-D{name}={value}"));
        self
    }

    /// Adds one of clang's options, such as `-ffast-math`. NVIDIA's compiler is not given it.
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        self.amd_options.push(flag.into());
        self
    }

    /// Compiles the file, and leaves the result for `include_kernels!(name)`.
    ///
    /// Cargo runs the script again when `ROCK_GFX`, the file or one of its headers changes. The
    /// compiler's warnings become Cargo's, and its errors are in the `Err`.
    pub fn compile(&self, name: &str) -> Result<()> {
        let out = env::var_os("OUT_DIR").ok_or_else(|| {
            Cause::Usage("OUT_DIR is unset; call Kernels::compile from a build script".to_owned())
        })?;
        let mut tell = |line: String| println!("cargo::{line}");
        #[cfg(feature = "compile")]
        if let Some(targets) =
            crate::script::targets_or_warn("kernels are compiled only when the program runs")?
        {
            let builder = crate::script::builder()?;
            let compile: Compile<'_> =
                &|main, folder, tell| self.bundle(main, folder, &targets, &builder, tell);
            return self.emit(name, out.as_ref(), Some(compile), &mut tell);
        }
        self.emit(name, out.as_ref(), None, &mut tell)
    }

    pub(crate) fn emit(
        &self,
        name: &str,
        out: &Path,
        compile: Option<Compile<'_>>,
        tell: Tell<'_>,
    ) -> Result<()> {
        self.check(name)?;
        let sources = Sources::gather(&self.file, &self.folders)?;
        sources.paths().for_each(|path| tell(format!("rerun-if-changed={}", path.display())));
        let folder = out.join("rock-kernels").join(name);
        tree::reset(&folder)?;
        sources
            .files()
            .try_for_each(|(file, text)| tree::write(&folder.join("src").join(file), text))?;

        let mut bundle = None;
        match compile {
            Some(compile) => {
                let main = folder.join("src").join(sources.main());
                bundle = Some(compile(&main, &folder, tell)?);
            }
            // No compiler is here to say whether these matter, so Cargo must notice if they appear.
            None => {
                for path in &sources.absent {
                    tell(format!("warning=the included file {} does not exist", path.display()));
                    tell(format!("rerun-if-changed={}", path.display()));
                }
            }
        }
        bundle.iter().try_for_each(|bytes| tree::write(&folder.join("bundle"), bytes))?;
        tree::write(&folder.join("embedded.rs"), self.expression(&sources, bundle.map(|b| b.len())))
    }

    fn check(&self, name: &str) -> Result<()> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let reads_files = |flag: &&String| ["-I", "-i"].iter().any(|it| flag.starts_with(it));
        let names_target =
            |flag: &&String| flag.contains("offload-arch") || flag.starts_with("-mcpu");
        let problem = if name.is_empty() || !name.chars().all(is_plain) {
            format!("{name:?} cannot name kernels; use letters, digits, `_` and `-`")
        } else if let Some(flag) = self.amd_options.iter().find(reads_files) {
            format!("the files of `{flag}` would be missing at run time; use Kernels::include")
        } else if let Some(flag) = self.amd_options.iter().find(names_target) {
            format!("`{flag}` names a target; set ROCK_GFX instead")
        } else {
            return Ok(());
        };
        Err(Cause::Usage(problem).into())
    }

    /// Rust for an `Embedded`. `rock audit` finds device code in the section that it names.
    fn expression(&self, sources: &Sources, bundle_size: Option<usize>) -> String {
        let bundle = bundle_size.map_or("&[]".to_owned(), |size| {
            format!(
                "{{ #[unsafe(link_section = \".rock_fatbin\")] \
                 static BUNDLE: [u8; {size}] = *include_bytes!(\"bundle\"); &BUNDLE }}"
            )
        });
        let file = |(name, _): (&str, _)| format!("({name:?}, include_str!(\"src/{name}\")),");
        let files: String = sources.files().map(file).collect();
        format!(
            "Embedded::v1({bundle}, &[{files}], &{:?}, &{:?})\n",
            self.options, self.amd_options
        )
    }
}
