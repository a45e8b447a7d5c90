//! What a dist holds beside what was built for it: prebuilt libraries, CMake and pkg-config
//! packages, the compiler, completions, licences and the bill of materials.

mod carried;
mod compiler;
pub(super) mod completions;
mod licenses;
mod packages;
mod prebuilt;
mod sbom;

use anyhow::{Context, Result, ensure};
use rock_build::{Builder, Pin, Recipe, Series};
use rock_core::manifest::Part;

use super::assemble::Assembly;
use super::choice::Choice;
use super::description::Description;
use super::works;
use crate::workspace::Workspace;

/// The downloads that [`complete`] reads, beside the components' sources.
pub(super) fn downloads<'a>(series: &'a Series, choice: &'a Choice) -> Vec<&'a Pin> {
    let mut pins: Vec<&Pin> = carried::downloads(series).collect();
    pins.extend(choice.prebuilt.iter().flat_map(|library| library.debs.values()));
    pins
}

/// Adds all that to an assembly that has its components and our own parts.
pub(super) fn complete(
    assembly: &mut Assembly,
    workspace: &Workspace,
    choice: &Choice,
    builder: &Builder,
) -> Result<()> {
    let toolchain = builder.toolchain()?;
    for &index in &choice.components {
        let (sys, description) = (&workspace.components[index], &choice.descriptions[index]);
        let (recipe, sources) = (&sys.recipe, builder.sources(&sys.recipe)?);
        let mut add = || {
            record_patches(assembly, recipe, description)?;
            // A pin that a checkout stood in for is not where the code came from.
            let origins = &assembly.manifest.components;
            let used: Vec<_> = origins.iter().flat_map(|origin| &origin.sources).collect();
            let is_used = |pin: &Pin| used.iter().any(|source| source.sha256 == pin.sha256());
            let pins = recipe.sources().filter(|(_, pin)| is_used(pin)).collect();
            for link in &description.opened {
                let missing = || format!("`opened` names {}, which is missing", link.display());
                assembly.file(link).with_context(missing)?.part = Part::Runtime;
            }
            for (path, text) in &description.files {
                assembly.add_text(recipe.name(), path, text.as_str());
            }
            for work in &description.works {
                let read = |text: &str| works::read(&sources.join(text));
                assembly.credit(recipe.name(), work.resolve(recipe.version(), &pins, read)?);
            }
            packages::add(assembly, recipe.name(), &description.packages)
        };
        add().with_context(|| description.path.display().to_string())?;
    }
    for library in &choice.prebuilt {
        prebuilt::add(assembly, library, builder)
            .with_context(|| format!("cannot add {}", library.name))?;
    }
    if choice.has_compiler {
        compiler::add(assembly, builder.series(), &toolchain).context("cannot add the compiler")?;
    }
    for part in &choice.parts {
        if part.shipped_with == Part::Headers {
            let targets = assembly.manifest.targets.iter().map(|id| format!("{id}\n"));
            let targets: String = targets.collect();
            assembly.add_text(part.name, "bin/target.lst", targets).part = Part::Headers;
        }
        for work in works::of_every_part(&workspace.root)? {
            assembly.credit(part.name, work);
        }
    }
    carried::credit(assembly, builder, &toolchain)?;
    licenses::add(assembly);
    sbom::add(assembly)
}

/// Tells the audit, through the manifest, which patches a component needs and what they leave.
fn record_patches(assembly: &mut Assembly, recipe: &Recipe, said: &Description) -> Result<()> {
    let required = recipe.required_patches(&assembly.manifest.targets);
    for name in said.traces.keys() {
        ensure!(recipe.has_patch(name), "[traces] names {name}, which is not in patches/");
    }
    let mut components = assembly.manifest.components.iter_mut();
    let origin = components.find(|it| it.name == recipe.name()).context("it was not built")?;
    origin.required_patches = Some(required);
    for patch in &mut origin.patches {
        patch.trace = said.traces.get(&patch.name).cloned();
    }
    Ok(())
}
