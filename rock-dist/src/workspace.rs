//! This workspace: its packages, its release series, and its components in build order.
//!
//! A component is a folder with a `recipe.toml`. It is either a -sys crate, whose dependencies
//! Cargo knows, or a folder in `components/`, whose `dist.toml` lists them under `needs`.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use cargo_metadata::{DependencyKind, MetadataCommand, Package};
use rock_build::{Recipe, Series};
use rock_core::typed;
use serde::Deserialize;

/// A checkout of rock.
#[derive(Debug)]
pub struct Workspace {
    /// Its top folder.
    pub root: PathBuf,
    /// Cargo's target folder.
    pub target: PathBuf,
    /// The names of its Cargo packages.
    pub packages: Vec<String>,
    /// Those of them that go to the registry.
    pub published: Vec<String>,
    /// The ROCm release series that it builds.
    pub series: Series,
    /// Each after all that it depends on.
    pub components: Vec<Component>,
    /// The folders in `components/` that have only prebuilt libraries, with what each needs.
    pub(crate) prebuilt: Vec<(PathBuf, Vec<usize>)>,
}

/// A part of ROCm that is built from source.
#[derive(Debug)]
pub struct Component {
    /// The folder of its recipe, patches and `dist.toml`.
    pub folder: PathBuf,
    /// How it is built.
    pub recipe: Recipe,
    /// The components that it is built on, as indices into [`Workspace::components`].
    pub needs: Vec<usize>,
}

/// A component whose needs are still names.
struct Found {
    folder: PathBuf,
    recipe: Recipe,
    needs: Vec<String>,
}

impl Component {
    /// Its outermost folder: that of its safe crate, if it has one.
    pub fn home(&self) -> &Path {
        self.folder.parent().filter(|_| self.folder.ends_with("sys")).unwrap_or(&self.folder)
    }
}

impl Workspace {
    /// The workspace around the current folder.
    pub fn read() -> Result<Self> {
        Self::with_components_in("components".as_ref())
    }

    /// The same, with `extra` in the place of its `components/`.
    pub fn with_components_in(extra: &Path) -> Result<Self> {
        let metadata =
            MetadataCommand::new().no_deps().exec().context("cannot read the workspace")?;
        let root = PathBuf::from(metadata.workspace_root.clone());
        let (mut found, mut prebuilt) = (sys_crates(&metadata.packages)?, Vec::new());
        let extra = root.join(extra);
        let listed = extra.exists().then(|| extra.read_dir()).transpose();
        let listed = listed.with_context(|| format!("cannot list {}", extra.display()))?;
        let mut folders: Vec<_> =
            listed.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        folders.sort();
        for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
            let needs = needs_of(&folder)?;
            match folder.join("recipe.toml").exists() {
                true => found.push(Found { recipe: Recipe::load(&folder)?, folder, needs }),
                false => prebuilt.push((folder, needs)),
            }
        }
        let components = in_build_order(found)?;
        let resolve = |(folder, needs): (PathBuf, Vec<String>)| match indices(&needs, &components) {
            Some(needs) => Ok((folder, needs)),
            None => bail!("{} needs {needs:?}, which are not all components", folder.display()),
        };
        Ok(Self {
            root,
            target: metadata.target_directory.clone().into(),
            packages: metadata.packages.iter().map(|package| package.name.to_string()).collect(),
            published: (metadata.packages.iter().filter(|package| package.publish.is_none()))
                .map(|package| package.name.to_string())
                .collect(),
            series: Series::built_in(),
            prebuilt: prebuilt.into_iter().map(resolve).collect::<Result<_>>()?,
            components,
        })
    }

    /// The Cargo that started us, in the workspace's root.
    pub fn cargo(&self) -> Command {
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

fn sys_crates(packages: &[Package]) -> Result<Vec<Found>> {
    let mut crates = BTreeMap::new();
    for package in packages {
        let folder = package.manifest_path.parent().context("a manifest lies in a folder")?;
        if folder.join("recipe.toml").exists() {
            crates.insert(package.name.as_str(), (package, folder, Recipe::load(folder)?));
        }
    }
    let found = crates.values().map(|(package, folder, recipe)| {
        let linked = package.dependencies.iter().filter(|it| it.kind == DependencyKind::Normal);
        let needs = linked.filter_map(|it| Some(crates.get(it.name.as_str())?.2.name().to_owned()));
        Found { folder: folder.into(), recipe: recipe.clone(), needs: needs.collect() }
    });
    Ok(found.collect())
}

fn needs_of(folder: &Path) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Header {
        #[serde(default)]
        needs: Vec<String>,
    }
    let path = folder.join("dist.toml");
    let read = || anyhow::Ok(toml::from_str::<Header>(&typed::read(&path, 1 << 20)?)?.needs);
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn indices(names: &[String], among: &[Component]) -> Option<Vec<usize>> {
    names.iter().map(|name| among.iter().position(|it| it.recipe.name() == name)).collect()
}

fn in_build_order(mut waiting: Vec<Found>) -> Result<Vec<Component>> {
    let mut order: Vec<Component> = Vec::new();
    while let Some(first) = waiting.first() {
        let ready = |(at, it): (usize, &Found)| Some((at, indices(&it.needs, &order)?));
        let Some((at, needs)) = waiting.iter().enumerate().find_map(ready) else {
            let (folder, needs) = (first.folder.display(), &first.needs);
            bail!("{folder} needs {needs:?}; one of those is no component, or needs this one");
        };
        let Found { folder, recipe, .. } = waiting.remove(at);
        if order.iter().any(|it| it.recipe.name() == recipe.name()) {
            bail!("{}: another component is named {} too", folder.display(), recipe.name());
        }
        order.push(Component { folder, recipe, needs });
    }
    Ok(order)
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

    #[test]
    fn a_need_that_is_no_component_is_named() {
        let extra = tempfile::tempdir().unwrap();
        std::fs::create_dir(extra.path().join("demo")).unwrap();
        std::fs::write(extra.path().join("demo/dist.toml"), "needs = ['hipp']").unwrap();
        let message = Workspace::with_components_in(extra.path()).unwrap_err().to_string();
        assert!(message.contains("demo needs [\"hipp\"]"), "{message}");
    }
}
