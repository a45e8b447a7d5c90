//! Where an image keeps its ROCm, and where a path in that leads.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::oci::spec::ImageConfiguration;
use anyhow::{Result, bail};

use super::binary::{Node, Tree};
use super::mentions::stem;

pub(super) const RUNTIME: &str = "libamdhip64";
const ALTERNATIVES: &str = "/etc/alternatives";
/// How ROCm 10 names the folder of one version.
const CORE: &str = "core-";
/// Prefixes that hold a whole system, so that ROCm has no tree of its own there.
const SHARED: [&str; 3] = ["/", "/usr", "/usr/local"];

/// One ROCm in an image. Its paths are the image's, and have no links in them.
pub(super) struct Install<'a> {
    pub(super) tree: &'a Tree,
    /// The folder that becomes the result, such as `/opt/rocm`.
    pub(super) root: PathBuf,
    /// The folder of `lib/` and `include/`: the root, or such as `/opt/rocm/core-10.0`.
    pub(super) home: PathBuf,
    /// As its folder's name gives it.
    pub(super) version: Option<String>,
}

/// Where a path ends once its links are followed.
pub(super) enum Lead<'a> {
    Inside(PathBuf, &'a Node),
    Outside(PathBuf),
    /// It dangles, goes round in a circle, or leads to another version of ROCm.
    Nowhere,
}

impl<'a> Install<'a> {
    pub(super) fn find(tree: &'a Tree, config: &ImageConfiguration) -> Result<Self> {
        let variables = config.config().iter().flat_map(|config| config.env()).flatten();
        let named = variables.filter_map(|it| it.strip_prefix("ROCM_PATH=")).map(PathBuf::from);
        let prefixes = [PathBuf::from("/opt/rocm")].into_iter().chain(named);
        let prefixes = prefixes.chain(newest_first(tree, "/opt".as_ref(), "rocm-"));
        let (roots, mut seen) =
            (prefixes.filter_map(|prefix| tree.resolve(prefix)), HashSet::new());
        for root in roots.filter(|root| seen.insert(root.clone())) {
            let homes = [root.clone()].into_iter().chain(newest_first(tree, &root, CORE));
            let folders = homes.filter_map(|home| tree.resolve(home.join("lib")));
            let mut homes = folders.filter_map(|folder| Some(folder.parent()?.to_owned()));
            let mut tried = HashSet::new();
            let has_runtime = |home: &PathBuf| {
                home.starts_with(&root)
                    && tried.insert(home.clone())
                    && !libraries(tree, home, RUNTIME).is_empty()
            };
            if let Some(home) = homes.find(has_runtime)
                && !SHARED.iter().any(|shared| root == Path::new(shared))
            {
                let name = name(&home);
                let version = [CORE, "rocm-"].iter().find_map(|start| name.strip_prefix(start));
                let version = version.map(String::from);
                return Ok(Self { tree, root, home, version });
            }
        }
        let places = "/opt/rocm, /opt/rocm-* or its ROCM_PATH";
        match tree.walk("/").find(|(path, _)| stem(&name(path)) == Some(RUNTIME)) {
            Some((path, _)) => bail!(
                "the image has no ROCm tree in {places}. It has {}, but a ROCm that a \
                 distribution's or Python's packages installed cannot be imported",
                path.display()
            ),
            None => bail!("the image has no ROCm: there is no lib/{RUNTIME}.so in {places}"),
        }
    }

    /// Every name of a library such as `librocblas` that leads to a file.
    pub(super) fn libraries(&self, wanted: &str) -> Vec<PathBuf> {
        libraries(self.tree, &self.home, wanted)
    }

    pub(super) fn lead(&self, path: &Path) -> Lead<'a> {
        let Some(real) = self.tree.resolve(path) else { return Lead::Nowhere };
        match self.tree.get(&real) {
            None if real.starts_with(ALTERNATIVES) => Lead::Nowhere,
            _ if !real.starts_with(&self.root) => Lead::Outside(real),
            Some(node) if !self.is_other_version(&real) => Lead::Inside(real, node),
            _ => Lead::Nowhere,
        }
    }

    /// Everything in it, but for other versions.
    pub(super) fn walk(&self) -> impl Iterator<Item = (PathBuf, &'a Node)> + use<'a, '_> {
        self.tree.walk(self.root.clone()).filter(|(path, _)| !self.is_other_version(path))
    }

    /// The path in the result of a path inside the root.
    pub(super) fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).expect("only paths inside the root are kept").to_owned()
    }

    /// Whether it lies in a `core-X.Y` beside the chosen one.
    fn is_other_version(&self, path: &Path) -> bool {
        let top = path.ancestors().find(|folder| folder.parent() == Some(&self.root));
        top.is_some_and(|top| {
            name(top).starts_with(CORE)
                && !self.home.starts_with(top)
                && matches!(self.tree.get(top), Some(Node::Folder(_)))
        })
    }
}

pub(super) fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

fn libraries(tree: &Tree, home: &Path, wanted: &str) -> Vec<PathBuf> {
    let paths = tree.children(home.join("lib")).into_iter().map(|(path, _)| path);
    paths.filter(|path| stem(&name(path)) == Some(wanted) && tree.file(path).is_some()).collect()
}

/// The entries of `folder` that are named `start` and a version.
fn newest_first(tree: &Tree, folder: &Path, start: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> = tree.children(folder).into_iter().map(|(path, _)| path).collect();
    paths.retain(|path| name(path).starts_with(start));
    paths.sort_by_cached_key(|path| {
        let name = name(path);
        let numbers = name[start.len()..].split(['.', '-']).map_while(|it| it.parse::<u64>().ok());
        Reverse(numbers.collect::<Vec<_>>())
    });
    paths
}
