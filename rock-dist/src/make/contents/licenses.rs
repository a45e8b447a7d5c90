//! Writes the licences of the works in a dist.

use std::path::Path;

use crate::make::assemble::Assembly;
use crate::make::works::{FOLDER, all_of};

/// Adds every credited work's texts, and gives each component its licence expression.
pub(super) fn add(assembly: &mut Assembly) {
    let credits = assembly.credits.clone();
    for (work, components) in &credits {
        for (name, text) in &work.texts {
            let path = Path::new(FOLDER).join(&work.folder).join(name);
            assembly.add_text(&components[0], path, text.clone()).part = work.part;
        }
    }
    for component in &mut assembly.manifest.components {
        let held = credits.iter().filter(|(_, holders)| holders.contains(&component.name));
        component.license = all_of(held.map(|(work, _)| work.license.as_deref()));
    }
}
