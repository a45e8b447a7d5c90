//! A small sound dist, for tests to break.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rock_core::audit::{self, Report};
use rock_core::manifest::{self, Component, File, Manifest};
use tempfile::TempDir;
use walkdir::WalkDir;

use rock_harness::binaries::{bundle, compile, embed};

pub(crate) const HIP: &str = "lib/libamdhip64.so.6";
pub(crate) const BLAS: &str = "lib/libblas.so.4";
pub(crate) const LINK: &str = "lib/libblas.so";

/// A runtime, and a library with gfx1036 code that needs it.
pub(crate) struct Dist {
    folder: TempDir,
}

impl Dist {
    pub(crate) fn new(run_path: &str) -> Self {
        let dist = Self { folder: TempDir::new().unwrap() };
        compile(&dist.path(HIP), "int getpid(void); int pid(void) { return getpid(); }", &[]);
        let flags = [dist.path(HIP).display().to_string(), format!("-Wl,{run_path}")];
        let source = embed(".hip_fatbin", &bundle(&["gfx1036"], 2));
        compile(&dist.path(BLAS), &source, &[&flags[0], &flags[1]]);
        symlink("libblas.so.4", dist.path(LINK)).unwrap();
        dist.list(|_| {});
        dist
    }

    pub(crate) fn sound() -> Self {
        Self::new("-rpath,$ORIGIN")
    }

    pub(crate) fn root(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.root().join(file)
    }

    /// Writes a manifest of the files as they are now.
    pub(crate) fn list(&self, edit: impl FnOnce(&mut Manifest)) {
        let mut manifest = Manifest::new("6.4", "gfx1036".parse().unwrap());
        manifest.components.push(Component::new("blas", "6.4.4", "6.4"));
        let entries = WalkDir::new(self.root()).sort_by_file_name().into_iter().map(Result::unwrap);
        for entry in
            entries.filter(|it| !it.file_type().is_dir() && it.path() != self.path(manifest::PATH))
        {
            let path = entry.path().strip_prefix(self.root()).unwrap();
            let mut file = File::describe(self.root(), path, "blas").unwrap();
            file.device_code = path == Path::new(BLAS);
            manifest.files.push(file);
        }
        edit(&mut manifest);
        manifest.write(self.root()).unwrap();
    }

    /// Makes a file, and its folder.
    pub(crate) fn write(&self, file: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), bytes).unwrap();
        self.path(file)
    }

    pub(crate) fn without_manifest(self) -> Self {
        fs::remove_dir_all(self.path("share")).unwrap();
        self
    }

    pub(crate) fn audit(&self) -> Report {
        audit::check(self.root(), None).unwrap()
    }
}
