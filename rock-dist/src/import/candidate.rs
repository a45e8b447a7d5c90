//! What an extracted tree is: its version, its manifest, and the targets that it lacks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::oci::{Image, Reference};
use anyhow::{Context, Result};
use rock_core::manifest::{self, Download, Manifest};
use rock_core::tensile::{self, Status};
use rock_core::{Generation, TargetId, TargetSet, audit};

use super::binary::{DeviceCode, File};
use super::components::Component;
use super::install::{Install, RUNTIME, name};
use super::mentions::stem;
use super::{labels, selection};
use crate::terminal;

/// The manifest's one component.
const COMPONENT: &str = "rocm";

pub(super) struct Candidate<'a> {
    pub(super) root: &'a Path,
    pub(super) install: &'a Install<'a>,
    pub(super) files: &'a BTreeMap<PathBuf, &'a File>,
    pub(super) links: &'a BTreeMap<PathBuf, PathBuf>,
}

/// Targets, each with the reason why the tree does not serve it.
pub(super) type Gaps = BTreeMap<TargetId, String>;

impl Candidate<'_> {
    /// The targets that it can quickly be told not to serve. A library's code for a named target is
    /// left to the audit.
    pub(super) fn gaps(&self, targets: &TargetSet) -> Result<Gaps> {
        let mut gaps = Gaps::new();
        let unnamed: Vec<_> = targets.iter().filter(|id| !targets.is_named(id)).copied().collect();
        let mut is_packed = false;
        for (path, file) in self.files {
            let Some(tables) = file.note.as_ref().and_then(|it| it.tables.get()) else { continue };
            let (name, full) = (name(path), self.root.join(path));
            is_packed |= matches!(tables.device_code, DeviceCode::Packed(_));
            if matches!(tables.device_code, DeviceCode::Inside) && !labels::has_label(&name) {
                let lacking = lacking_code(&full, &unnamed)?.into_iter();
                gaps.extend(lacking.map(|id| (id, format!("{name} has no code for it"))));
            }
            if stem(&name) == Some("librocblas") {
                let lacking = lacking_tensile(&full, &unnamed)?.into_iter();
                gaps.extend(lacking.map(|id| (id, "rocBLAS lacks its Tensile files".to_owned())));
            }
        }

        let paths = || self.files.keys().chain(self.links.keys());
        let archives: Vec<_> =
            paths().filter(|it| selection::is_archive(it)).map(|it| name(it)).collect();
        let major = |path: &PathBuf| name(path).split('.').nth(2)?.parse::<u32>().ok();
        let hip = self.install.libraries(RUNTIME).iter().filter_map(major).max();
        for id in targets {
            if id.target().generation() == Generation::Gcn3 && hip >= Some(7) {
                let why =
                    "ROCm 7 and later refuse it; `cargo xtask dist` builds a ROCm that does not";
                gaps.insert(*id, why.to_owned());
            } else if is_packed && !archives.iter().any(|name| labels::serves(name, id.target())) {
                gaps.insert(
                    *id,
                    "its device code lies in kpack files, and none is for it".to_owned(),
                );
            }
        }
        Ok(gaps)
    }

    pub(super) fn manifest(
        &self,
        reference: &Reference,
        image: &Image,
        only: Option<&[&Component]>,
        targets: TargetSet,
    ) -> Result<Manifest> {
        let version = self.version();
        let line = version.split(['.', '-']).take(2).collect::<Vec<_>>().join(".");
        let mut component = manifest::Component::new(COMPONENT, version, &line);
        component.prebuilt = true;
        for (number, layer) in (1..).zip(image.layers()) {
            component
                .sources
                .push(Download::new(format!("layer {number}"), layer.digest().digest()));
        }
        let names = only.map(|only| only.iter().map(|it| it.name).collect::<Vec<_>>().join(","));
        component.options.extend(names.map(|names| ("only".to_owned(), names)));

        let mut manifest = Manifest::new(line, targets);
        manifest.image = Some(reference.to_string());
        manifest.components.push(component);
        for path in self.files.keys().chain(self.links.keys()) {
            let cannot = || format!("cannot list {} in the manifest", path.display());
            path.to_str().context("its name is not UTF-8").with_context(cannot)?;
            manifest
                .files
                .push(manifest::File::describe(self.root, path, COMPONENT).with_context(cannot)?);
        }
        manifest.files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(manifest)
    }

    /// What ROCm says of itself, or else its folder's name.
    fn version(&self) -> String {
        let path = self.install.relative(&self.install.home).join(".info/version");
        let is_short = self.files.get(&path).is_some_and(|file| file.size < 100);
        let text = is_short.then(|| std::fs::read_to_string(self.root.join(path)).ok()).flatten();
        let is_version = |text: &&str| text.starts_with(|c: char| c.is_ascii_digit());
        let stated =
            text.as_deref().and_then(|text| text.split_whitespace().next()).filter(is_version);
        terminal::one_line(stated.or(self.install.version.as_deref()).unwrap_or("unknown"))
    }
}

/// A library with code for none of them tells nothing: it needs no kernels, or the audit fails it.
fn lacking_code(library: &Path, targets: &[TargetId]) -> Result<Vec<TargetId>> {
    let mut lacking = Vec::new();
    for id in targets {
        if !audit::sample(library, &id.to_string().parse()?)?.passed() {
            lacking.push(*id);
        }
    }
    Ok(if lacking.len() == targets.len() { Vec::new() } else { lacking })
}

fn lacking_tensile(rocblas: &Path, targets: &[TargetId]) -> Result<Vec<TargetId>> {
    let mut lacking = Vec::new();
    for id in targets {
        match tensile::status(rocblas, id.target().name())? {
            Status::Unused => break,
            Status::Missing(_) => lacking.push(*id),
            _ => {}
        }
    }
    Ok(lacking)
}
