//! Choosing the files to keep: the components' libraries, and all that those lead to.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rock_core::{TargetSet, audit, manifest};

use super::binary::{Binary, DeviceCode, File, Node};
use super::components::{self, Component};
use super::install::{Install, Lead, name};
use super::labels;
use super::mentions::stem;

/// Where a kpack file's name has its target.
const PLACEHOLDER: &str = "@GFXARCH@";
const LICENCES: [&str; 4] = ["license", "licence", "notice", "copying"];

pub(super) struct Selection<'i, 'a> {
    install: &'i Install<'a>,
    targets: Option<&'i TargetSet>,
    /// The first binary of each name in the install, wherever it lies.
    anywhere: HashMap<OsString, PathBuf>,
    archives: Vec<PathBuf>,
    /// Each pattern for kpack files that has been followed, and whether it led to any.
    patterns: HashMap<PathBuf, bool>,
    ahead: Vec<PathBuf>,
}

impl<'i, 'a> Selection<'i, 'a> {
    pub(super) fn new(install: &'i Install<'a>, targets: Option<&'i TargetSet>) -> Self {
        let (mut anywhere, mut archives) = (HashMap::new(), Vec::new());
        for (path, _) in install.walk() {
            if is_archive(&path) {
                archives.push(path);
            } else if install.tree.file(&path).is_some_and(|file| file.note.is_some()) {
                anywhere.entry(path.file_name().unwrap_or_default().to_owned()).or_insert(path);
            }
        }
        Self { install, targets, anywhere, archives, patterns: HashMap::new(), ahead: Vec::new() }
    }

    /// The files of these components, or of the whole tree, by their paths in the result.
    pub(super) fn of(mut self, only: Option<&[&Component]>) -> Result<BTreeMap<PathBuf, &'a File>> {
        let install = self.install;
        match only {
            Some(components) => components.iter().try_for_each(|it| self.add_component(it))?,
            None => self.ahead.push(install.root.clone()),
        }
        self.add_licences();

        let (mut files, mut seen) = (BTreeMap::new(), HashSet::new());
        while let Some(path) = self.ahead.pop() {
            let (real, node) = match install.lead(&path) {
                Lead::Inside(real, node) if seen.insert(real.clone()) => (real, node),
                Lead::Inside(..) | Lead::Nowhere => continue,
                Lead::Outside(real) => bail!(
                    "the link {} leads outside {}, to {}, so it would lead outside the output \
                     folder; an --only that does not need it leaves it out",
                    path.display(),
                    install.root.display(),
                    real.display()
                ),
            };
            match node {
                Node::Folder(_) => self.add_entries(&real, |_| true),
                Node::File(file) => {
                    if let Some(binary) = &file.note {
                        self.add_needs(&real, binary);
                    }
                    files.insert(install.relative(&real), file);
                }
                _ => {}
            }
        }
        files.retain(|path, _| !is_reserved(path));
        Ok(files)
    }

    fn add_component(&mut self, component: &Component) -> Result<()> {
        let Install { tree, home, .. } = self.install;
        let (first, is_there) = match (&component.libraries[..], component.paths) {
            ([library, ..], _) => (library, !self.install.libraries(library).is_empty()),
            (_, paths) => (&paths[0], tree.file(home.join(paths[0])).is_some()),
        };
        ensure!(is_there, "--only {}: {} has no {first}", component.name, home.display());
        self.ahead.extend(component.libraries.iter().flat_map(|it| self.install.libraries(it)));
        self.ahead.extend(component.paths.iter().map(|path| home.join(path)));
        Ok(())
    }

    fn add_licences(&mut self) {
        let Install { tree, home, root, .. } = self.install;
        let is_licence = |path: &PathBuf| {
            let name = name(path).to_ascii_lowercase();
            path.starts_with(root) && LICENCES.iter().any(|word| name.contains(word))
        };
        let files = tree.walk(home.join("share/doc")).filter(|it| matches!(it.1, Node::File(_)));
        self.ahead.extend(files.map(|(path, _)| path).filter(is_licence));
    }

    /// Adds the entries of a folder that `is_wanted` names, but for those of other targets.
    fn add_entries(&mut self, folder: &Path, is_wanted: impl Fn(&str) -> bool) {
        for (path, node) in self.install.tree.children(folder) {
            let is_folder = matches!(node, Node::Folder(_));
            if path.starts_with(&self.install.root)
                && is_wanted(&name(&path))
                && labels::stays(&self.install.relative(&path), is_folder, self.targets)
            {
                self.ahead.push(path);
            }
        }
    }

    /// Adds what a path leads to. One `wildcard` in its last part stands for any text.
    fn add_matches(&mut self, pattern: &Path, wildcard: &str) {
        let last = name(pattern);
        let Some(folder) = pattern.parent() else { return };
        match last.split_once(wildcard) {
            Some((start, end)) => self.add_entries(folder, |name| {
                name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
            }),
            None => self.ahead.extend(self.entry(folder, &last)),
        }
    }

    fn add_needs(&mut self, path: &Path, binary: &Binary) {
        let Install { tree, home, .. } = self.install;
        let (origin, lib) = (path.parent().unwrap_or(path), home.join("lib"));
        let expand = |text: &str| {
            let text = text.replace("${ORIGIN}", "$ORIGIN");
            match text.strip_prefix("$ORIGIN") {
                Some(rest) => origin.join(rest.trim_start_matches('/')),
                None => text.into(),
            }
        };
        let tables = binary.tables.get();
        let run_path = tables.iter().flat_map(|tables| tables.run_path.split(':')).map(expand);
        // `rock run` puts lib/ on the library path, and plug-ins are looked for beside their host.
        let folders = run_path.filter(|it| it.is_absolute()).chain([lib.clone(), origin.into()]);
        let mut folders: Vec<_> = folders.filter_map(|folder| tree.resolve(folder)).collect();
        let mut seen = HashSet::new();
        folders.retain(|folder| tree.get(folder).is_some() && seen.insert(folder.clone()));
        let find = |name: &str| folders.iter().find_map(|folder| self.entry(folder, name));

        let mut found = Vec::new();
        for need in tables.iter().flat_map(|tables| &tables.needed) {
            found.extend(match expand(need) {
                _ if audit::is_system_library(need) => None,
                path if need.contains('/') => {
                    path.parent().and_then(|it| self.entry(it, &name(&path)))
                }
                // The image's ld.so.conf, or another library's DT_RPATH, may name any folder.
                path => find(need).or_else(|| self.anywhere.get(path.as_os_str()).cloned()),
            });
        }
        let mentions = binary.mentions.iter().filter(|name| !audit::is_system_library(name));
        found.extend(mentions.filter_map(|name| find(name)));
        self.ahead.append(&mut found);

        if let Some(DeviceCode::Packed(patterns)) = tables.map(|tables| &tables.device_code) {
            self.add_archives(origin, patterns);
        }
        if let Some(stem) =
            stem(&name(path)).filter(|_| tree.resolve(&lib).is_some_and(|it| it == origin))
        {
            for pattern in components::data(stem) {
                self.add_matches(&home.join(pattern), "*");
            }
        }
    }

    /// Adds the kpack files that a binary names. If it names none, or a list of them, any may do.
    fn add_archives(&mut self, origin: &Path, patterns: &[String]) {
        let mut is_served = false;
        for pattern in patterns.iter().map(|pattern| origin.join(pattern)) {
            if !self.patterns.contains_key(&pattern) {
                let before = self.ahead.len();
                self.add_matches(&pattern, PLACEHOLDER);
                let has_any = self.ahead[before..].iter().any(|path| is_archive(path));
                self.patterns.insert(pattern.clone(), has_any);
            }
            is_served |= self.patterns[&pattern];
        }
        if !is_served {
            let stays = |path: &PathBuf| labels::stays(path, false, self.targets);
            self.ahead.extend(std::mem::take(&mut self.archives).into_iter().filter(stays));
        }
    }

    /// The entry of this name, if it is in the install and does not dangle there. What lies
    /// outside is the system's to supply.
    fn entry(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let path = self.install.tree.resolve(folder)?.join(name);
        let is_there =
            path.starts_with(&self.install.root) && self.install.tree.get(&path).is_some();
        (is_there && !matches!(self.install.lead(&path), Lead::Nowhere)).then_some(path)
    }
}

pub(super) fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "kpack")
}

/// Whether a file or a link at this path of the result would be in the manifest's way.
pub(super) fn is_reserved(path: &Path) -> bool {
    let manifest = Path::new(manifest::PATH);
    manifest.starts_with(path)
        || path.starts_with(manifest)
        || path.starts_with(manifest.with_extension("partial"))
}
