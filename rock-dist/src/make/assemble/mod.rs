//! Gathers what a dist will hold: each file with its origin and part, and the works in them.

mod place;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rock_build::{Component, Series, Toolchain};
use rock_core::TargetSet;
use rock_core::manifest::{self, Contents, Download, File, Manifest};
use sha2::{Digest, Sha256};

pub(super) use self::place::check_replaceable;
use super::parts::{Built, Part};
use super::works::Work;

/// What a component installs for building the next one. It names paths in the cache.
const BUILD_ONLY: [&str; 4] = ["lib/cmake", "lib/pkgconfig", "lib/libhsakmt.a", "lib/.hipInfo"];

/// What only builds against the dist read. clang takes HIP's version from the last.
const HEADERS: [&str; 5] = [".info", "include", "lib/cmake", "lib/pkgconfig", "share/hip/version"];

pub(super) struct Assembly {
    series: Series,
    pub(super) manifest: Manifest,
    /// Each file's entry and where it comes from, by its path in the dist.
    files: BTreeMap<PathBuf, (File, Origin)>,
    /// Each work that the dist holds, with the components that hold it.
    pub(super) credits: Vec<(Work, Vec<String>)>,
    /// The main target of each CMake package so far.
    pub(super) cmake_targets: BTreeMap<String, String>,
}

enum Origin {
    Copy(PathBuf),
    /// Made here. A link's is empty.
    Text(Vec<u8>),
}

impl Assembly {
    pub(super) fn new(series: &Series, targets: &TargetSet) -> Self {
        let mut manifest = Manifest::new(series.name(), targets.clone());
        manifest.toolchain =
            series.toolchain().map(|pin| Download::new(pin.file(), pin.sha256())).collect();
        let (files, credits, cmake_targets) = Default::default();
        Self { series: series.clone(), manifest, files, credits, cmake_targets }
    }

    pub(super) fn add_component(&mut self, component: &Component) {
        for origin in &component.manifest().components {
            if !self.manifest.components.contains(origin) {
                self.manifest.components.push(origin.clone());
            }
        }
        for file in &component.manifest().files {
            if !BUILD_ONLY.iter().any(|path| file.path.starts_with(path)) {
                self.insert(file.clone(), Origin::Copy(component.prefix().join(&file.path)));
            }
        }
    }

    pub(super) fn add_part(
        &mut self,
        part: &Part,
        built: &Built,
        toolchain: &Toolchain,
    ) -> Result<()> {
        let origin =
            manifest::Component::new(part.name, env!("CARGO_PKG_VERSION"), &self.manifest.line);
        self.manifest.components.push(origin);
        let path = Path::new(part.path);
        self.add_file(part.name, path, &built.file)?.device_code = part.device_code;
        for alias in part.aliases {
            self.add_link(
                part.name,
                path.with_file_name(alias),
                path.file_name().unwrap_or_default(),
            );
        }
        let is_missing = |soname: &String| !self.has(Path::new("lib").join(soname));
        let comgr = part.opens_comgr.then(|| self.series.compiler.comgr.clone());
        let opens = comgr.into_iter().filter(is_missing).collect();
        for (soname, file) in toolchain.libraries(opens)? {
            self.add_file(part.name, &Path::new("lib").join(soname), &file)?;
        }
        self.move_to_part(part.name, part.shipped_with);
        built.crates.iter().for_each(|work| self.credit(part.name, work.clone()));
        Ok(())
    }

    pub(super) fn add_file(
        &mut self,
        component: &str,
        path: &Path,
        from: &Path,
    ) -> Result<&mut File> {
        let described = File::describe(Path::new(""), from, component);
        let mut file = described.with_context(|| format!("cannot read {}", from.display()))?;
        file.path = path.to_owned();
        Ok(self.insert(file, Origin::Copy(from.to_owned())))
    }

    pub(super) fn add_text(
        &mut self,
        component: &str,
        path: impl Into<PathBuf>,
        text: impl Into<Vec<u8>>,
    ) -> &mut File {
        let text = text.into();
        let contents = Contents::Regular { sha256: sha256(&text), size: text.len() as u64 };
        self.insert(entry(component, path.into(), contents), Origin::Text(text))
    }

    pub(super) fn add_link(
        &mut self,
        component: &str,
        path: impl Into<PathBuf>,
        target: impl Into<PathBuf>,
    ) -> &mut File {
        let contents = Contents::Link { link: target.into() };
        self.insert(entry(component, path.into(), contents), Origin::Text(Vec::new()))
    }

    fn insert(&mut self, mut file: File, origin: Origin) -> &mut File {
        let is_linker_name = matches!(file.contents, Contents::Link { .. })
            && file.path.parent() == Some("lib".as_ref())
            && file.path.extension() == Some("so".as_ref());
        if is_linker_name || HEADERS.iter().any(|folder| file.path.starts_with(folder)) {
            file.part = manifest::Part::Headers;
        }
        &mut self.files.entry(file.path.clone()).insert_entry((file, origin)).into_mut().0
    }

    pub(super) fn move_to_part(&mut self, component: &str, part: manifest::Part) {
        let files = self.files.values_mut().filter(|(file, _)| file.component == component);
        files.for_each(|(file, _)| file.part = part);
    }

    /// Notes that a component holds a work's code.
    pub(super) fn credit(&mut self, component: &str, work: Work) {
        match self.credits.iter_mut().find(|(known, _)| *known == work) {
            Some((_, holders)) if holders.iter().any(|holder| holder == component) => {}
            Some((_, holders)) => holders.push(component.to_owned()),
            None => self.credits.push((work, vec![component.to_owned()])),
        }
    }

    pub(super) fn has(&self, path: impl AsRef<Path>) -> bool {
        self.files.contains_key(path.as_ref())
    }

    pub(super) fn file(&mut self, path: &Path) -> Option<&mut File> {
        self.files.get_mut(path).map(|(file, _)| file)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &File> {
        self.files.values().map(|(file, _)| file)
    }
}

fn entry(component: &str, path: PathBuf, contents: Contents) -> File {
    let mut file = File::default();
    (file.path, file.component, file.contents) = (path, component.to_owned(), contents);
    file
}

pub(super) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
