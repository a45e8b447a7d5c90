//! Whether a dist's components were built with the patches that they need.
//!
//! The manifest lists the patches that each recipe requires, and those that the build applied. The
//! two lists are compared, and each library is searched for the traces of its patches.

use std::path::Path;

use super::report::counted;
use super::{Check, Finding, roles};
use crate::FormatError;
use crate::elf::Elf;
use crate::manifest::{self, Component, Manifest, Trace};
use crate::tensile::find;

/// The option under which a component lists the patches that were left out on purpose.
const LEFT_OUT: &str = "--without-patch";

/// Compares the patches that each component was built with to those that it requires.
pub(super) fn check_record(root: &Path, manifest: &Manifest) -> Vec<Finding> {
    let path = root.join(manifest::PATH);
    let mut findings = Vec::new();
    for component in &manifest.components {
        let (name, before) = (&component.name, findings.len());
        let Some(required) = &component.required_patches else {
            let message = format!("{name} was built by an earlier rock, and lacks later fixes");
            let is_patched = !component.patches.is_empty();
            findings.extend(is_patched.then(|| Check::Patches.warning(&path, message)));
            continue;
        };
        let is_missing = |patch: &&String| component.patches.iter().all(|it| it.name != **patch);
        for patch in required.iter().filter(is_missing) {
            let lack = format!("{name} was built without the patch {patch}");
            findings.push(match was_left_out(component, patch) {
                true => Check::Patches.warning(&path, format!("{lack}, as {LEFT_OUT} asked")),
                false => Check::Patches.failed(&path, format!("{lack}; make the dist again")),
            });
        }
        if findings.len() == before && !required.is_empty() {
            let patches = counted(required.len(), "patch", "patches");
            let message = format!("{name} was built with the {patches} that it needs");
            findings.push(Check::Patches.passed(&path, message));
        }
    }
    findings
}

fn was_left_out(component: &Component, patch: &str) -> bool {
    let list = component.options.get(LEFT_OUT);
    list.is_some_and(|list| list.split(',').any(|name| name == patch))
}

/// Looks in one of a component's libraries for the traces of its patches.
pub(super) fn check_library(
    component: &Component,
    path: &Path,
    elf: &Elf<'_>,
) -> Result<Vec<Finding>, FormatError> {
    if roles::is_second_name(path, elf)? {
        return Ok(Vec::new());
    }
    let is_this = |library: &str| roles::library_name(path) == Some(library);
    let mut findings = Vec::new();
    for patch in &component.patches {
        let (is_there, what) = match &patch.trace {
            Some(Trace::Export { library, export }) if is_this(library) => {
                (elf.exports()?.iter().any(|it| it.name == export), export)
            }
            Some(Trace::Text { library, text }) if is_this(library) => {
                let constants = elf.section(".rodata")?.and_then(|section| section.data);
                (constants.is_some_and(|bytes| find(bytes, text).is_some()), text)
            }
            _ => continue,
        };
        let name = &patch.name;
        findings.push(match is_there {
            true => Check::Patches.passed(path, format!("has `{what}`, from the patch {name}")),
            false => Check::Patches.failed(
                path,
                format!("lacks `{what}`, though the manifest lists the patch {name}"),
            ),
        });
    }
    Ok(findings)
}
