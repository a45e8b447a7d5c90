//! What Cargo knows of this workspace: its packages, and which of them hold a recipe.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::{DependencyKind, MetadataCommand, Package};
use rock_build::Recipe;

pub(crate) struct Workspace {
    pub(crate) root: PathBuf,
    pub(crate) target: PathBuf,
    pub(crate) packages: Vec<String>,
    /// Each after all that it depends on.
    pub(crate) components: Vec<Sys>,
}

/// A -sys crate that can build its library from source.
pub(crate) struct Sys {
    pub(crate) package: String,
    pub(crate) folder: PathBuf,
    pub(crate) recipe: Recipe,
    /// The components that it is built on, as indices into [`Workspace::components`].
    pub(crate) needs: Vec<usize>,
}

impl Workspace {
    pub(crate) fn read() -> Result<Self> {
        let metadata =
            MetadataCommand::new().no_deps().exec().context("cannot read the workspace")?;
        let with_recipe =
            metadata.packages.iter().filter(|package| folder(package).join("recipe.toml").exists());
        let with_recipe: BTreeMap<&str, &Package> =
            with_recipe.map(|package| (package.name.as_str(), package)).collect();
        let mut components = Vec::new();
        for package in with_recipe.values() {
            place(package, &with_recipe, &mut components)?;
        }
        Ok(Self {
            root: metadata.workspace_root.clone().into(),
            target: metadata.target_directory.clone().into(),
            packages: metadata.packages.iter().map(|package| package.name.to_string()).collect(),
            components,
        })
    }

    /// The Cargo that started us, in the workspace's root.
    pub(crate) fn cargo(&self) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.current_dir(&self.root);
        // `cargo run` describes xtask in these. A build script that watches one would rebuild each
        // time its caller changes between a shell and us.
        for (name, _) in env::vars_os() {
            if name.to_str().is_some_and(|name| {
                name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
            }) {
                cargo.env_remove(name);
            }
        }
        cargo
    }
}

fn folder(package: &Package) -> &Path {
    package.manifest_path.as_std_path().parent().expect("a manifest lies in a folder")
}

/// Puts `package` in `order` after its dependencies, and returns its index. Cargo has no cycles.
fn place(package: &Package, all: &BTreeMap<&str, &Package>, order: &mut Vec<Sys>) -> Result<usize> {
    if let Some(index) = order.iter().position(|sys| sys.package == package.name.as_str()) {
        return Ok(index);
    }
    let linked =
        package.dependencies.iter().filter(|dependency| dependency.kind == DependencyKind::Normal);
    let needs = linked.filter_map(|dependency| all.get(dependency.name.as_str()));
    let needs = needs.map(|needed| place(needed, all, order)).collect::<Result<_>>()?;
    order.push(Sys {
        package: package.name.to_string(),
        folder: folder(package).to_owned(),
        recipe: Recipe::load(folder(package))?,
        needs,
    });
    Ok(order.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_and_their_order_come_from_cargos_graph() {
        let components = Workspace::read().unwrap().components;
        let index = |name| components.iter().position(|sys| sys.recipe.name() == name).unwrap();
        assert!(index("hip") < index("blas"));
        assert_eq!(components[index("blas")].needs, [index("hip")]);
    }
}
