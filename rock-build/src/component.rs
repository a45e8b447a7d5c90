//! A built component: a prefix in the cache, described by a manifest as a dist is.
//!
//! The prefix also holds hard links to all that the component depends on, so it loads by itself.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rock_core::manifest::{self, File, Manifest};
use rock_core::{TargetSet, audit};

use crate::cache::Lease;
use crate::error::{Cause, IoContext, Result};
use crate::recipe::Recipe;
use crate::tree;

/// The audited result of a [`Recipe`].
#[derive(Clone, Debug)]
pub struct Component {
    prefix: PathBuf,
    manifest: Manifest,
    _lease: Lease,
}

impl Component {
    pub(crate) fn open(prefix: &Path) -> Result<Self> {
        let lease = Lease::take(prefix);
        let manifest = Manifest::read(prefix).map_err(|error| {
            Cause::invalid(prefix, format!("{error}; delete this folder to have it built again"))
        })?;
        Ok(Self { prefix: prefix.to_owned(), manifest, _lease: lease })
    }

    /// The folder that holds `lib` and `include`.
    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// The component's files and origins, after those of its dependencies.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub(crate) fn key(&self) -> Option<&str> {
        self.manifest.components.last()?.cache_key.as_deref()
    }

    /// Stops a build of `recipe` on this prefix if anything in it is of another release series.
    pub(crate) fn check_line(&self, recipe: &Recipe) -> Result<()> {
        match self.manifest.components.iter().find(|other| other.line != recipe.line) {
            None => Ok(()),
            Some(other) => Err(Cause::MixedLines {
                component: recipe.name.clone(),
                line: recipe.line.clone(),
                other: other.name.clone(),
                other_line: other.line.clone(),
                prefix: self.prefix.clone(),
            }
            .into()),
        }
    }

    /// Makes this component's files appear in `prefix`.
    pub(crate) fn lend_to(&self, prefix: &Path) -> Result<()> {
        let mut paths = self.manifest.files.iter().map(|file| &file.path);
        paths.try_for_each(|path| tree::share(&self.prefix.join(path), &prefix.join(path)))
    }
}

/// Writes the manifest of a finished prefix, and audits the prefix against it.
pub(crate) fn write_manifest_and_audit(
    prefix: &Path,
    recipe: &Recipe,
    origin: manifest::Component,
    targets: &TargetSet,
    dependencies: &[Component],
) -> Result<()> {
    let wrong = |findings: String| Cause::Audit { component: recipe.name.clone(), findings };
    let mut promised = recipe.result.libraries.iter().chain(&recipe.result.device_code);
    if let Some(absent) = promised.find(|path| !prefix.join(path).is_file()) {
        return Err(wrong(format!("  {absent}: it was not installed")).into());
    }
    let real = |path: &Path| prefix.join(path).canonicalize().ok();
    let device_code: Vec<_> =
        recipe.result.device_code.iter().map(|path| real(path.as_ref())).collect();

    let mut manifest = Manifest::new(&recipe.line, targets.clone());
    let mut listed = BTreeSet::from([PathBuf::from(manifest::PATH)]);
    for theirs in dependencies.iter().map(Component::manifest) {
        let new =
            theirs.components.iter().filter(|component| !manifest.components.contains(component));
        manifest.components.extend(new.cloned().collect::<Vec<_>>());
        manifest
            .files
            .extend(theirs.files.iter().filter(|file| listed.insert(file.path.clone())).cloned());
    }
    manifest.components.push(origin);
    for path in tree::files(prefix)?.into_iter().filter(|path| !listed.contains(path)) {
        let mut file =
            File::describe(prefix, &path, &recipe.name).at("read", &prefix.join(&path))?;
        file.device_code = !prefix.join(&path).is_symlink() && device_code.contains(&real(&path));
        manifest.files.push(file);
    }
    manifest.write(prefix).map_err(|error| match error {
        manifest::ManifestError::Io { path, error, .. } => Cause::io("write", &path, error),
        error => Cause::invalid(prefix, error),
    })?;

    let report =
        audit::check(prefix, Some(targets)).map_err(|error| wrong(format!("  {error}")))?;
    let failures: Vec<String> = report.failures().map(|finding| format!("  {finding}")).collect();
    if failures.is_empty() { Ok(()) } else { Err(wrong(failures.join("\n")).into()) }
}
