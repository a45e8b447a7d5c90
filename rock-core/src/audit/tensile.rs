//! Whether a stock rocBLAS has the Tensile files that lie outside it.

use std::path::Path;

use super::{Finding, Verdict, roles};
use crate::machine::Machine;
use crate::tensile::{self, Status};
use crate::{Target, TargetSet};

/// Without `targets`, each target is checked that the folder in use or the library's own has any
/// file for.
pub(super) fn check(library: &Path, targets: Option<&TargetSet>) -> Vec<Finding> {
    let machine = Machine::this();
    if !roles::is_rocblas(library) || !tensile::is_used(&machine, library).unwrap_or(false) {
        return Vec::new();
    }
    let without_variable = machine.clone().with_variables::<&str, &str>([]);
    let has_any = |target: &&Target| {
        [&machine, &without_variable].iter().any(|it| tensile::has_any(it, library, target.name()))
    };
    let targets: Vec<&Target> = match targets {
        Some(targets) => targets.iter().map(|id| id.target()).collect(),
        None => Target::all().iter().filter(has_any).collect(),
    };
    if targets.is_empty() {
        return vec![
            Verdict::NotChecked.of(library, "its Tensile files; name a target with --gfx"),
        ];
    }
    let finding = |target: &Target| match tensile::files(&machine, library, target.name()) {
        Status::Missing(missing) => Verdict::Failed.of(library, missing),
        _ => Verdict::Passed.of(library, format!("Tensile files for {target}")),
    };
    targets.into_iter().map(finding).collect()
}
