//! The result's links. Each is relative and leads straight to something that was kept, whatever
//! way it took in the image, so none leaves the result and the result can be moved.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rock_core::TargetSet;

use super::binary::{File, Node};
use super::install::{Install, Lead};
use super::labels;
use super::selection::is_reserved;

/// What ROCm 10's packages link from `/opt/rocm` into `core-X.Y`. A small install lacks the links.
const USUAL: [&str; 7] = ["amdgcn", "bin", "include", "lib", "libexec", "llvm", "share"];

/// Each link's path in the result, and its text.
pub(super) fn plan(
    install: &Install<'_>,
    files: &BTreeMap<PathBuf, &File>,
    targets: Option<&TargetSet>,
) -> BTreeMap<PathBuf, PathBuf> {
    let kept: HashSet<_> = files.keys().flat_map(|path| path.ancestors()).collect();
    let destination = |path: &Path| match install.lead(path) {
        Lead::Inside(real, _) => Some(install.relative(&real)).filter(|it| kept.contains(&**it)),
        _ => None,
    };
    let mut links = BTreeMap::new();
    for (path, _) in install.walk().filter(|(_, node)| matches!(node, Node::Link(_))) {
        let link = install.relative(&path);
        if labels::stays(&link, false, targets) {
            links.extend(destination(&path).map(|to| (link, to)));
        }
    }
    for name in USUAL.map(Path::new) {
        let is_taken = kept.contains(name) || links.keys().any(|link| link.starts_with(name));
        links.extend(
            destination(&install.home.join(name)).filter(|_| !is_taken).map(|to| (name.into(), to)),
        );
    }

    // The manifest needs a real share/, so that becomes a folder of links.
    if let Some(share) = links.remove(Path::new("share")) {
        for (path, _) in install.tree.children(install.root.join(share)) {
            let link = Path::new("share").join(path.file_name().unwrap_or_default());
            links.extend(destination(&path).map(|to| (link, to)));
        }
    }
    links.retain(|link, _| !is_reserved(link));
    links.into_iter().map(|(link, to)| (link.clone(), way(&link, &to))).collect()
}

/// The text of a link that leads from one path of the result to another.
fn way(link: &Path, to: &Path) -> PathBuf {
    let from = link.parent().unwrap_or(link);
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let up = from.iter().skip(shared).map(|_| "..".as_ref());
    let way: PathBuf = up.chain(to.iter().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}
