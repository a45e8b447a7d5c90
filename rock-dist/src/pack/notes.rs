//! What someone who ships the packed files would otherwise take for granted, and wrongly.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rock_core::manifest;
use walkdir::WalkDir;

use super::parcel::Dist;

/// About the files in the dist's folder that its manifest does not list.
pub(super) fn unlisted(dist: &Dist) -> Option<String> {
    let listed = dist.manifest.files.iter().map(|file| file.path.as_path());
    let listed: HashSet<_> = listed.chain([Path::new(manifest::PATH)]).collect();
    let entries = WalkDir::new(&dist.root).sort_by_file_name().into_iter().flatten();
    let mut others = entries.filter(|entry| {
        let path = entry.path().strip_prefix(&dist.root);
        !entry.file_type().is_dir() && path.is_ok_and(|path| !listed.contains(path))
    });
    let first = others.next()?;
    let more = match others.count() {
        0 => String::new(),
        count => format!(", and {count} more like it"),
    };
    let first = first.path().display();
    Some(format!("only what the manifest lists is packed, which leaves out {first}{more}"))
}

/// About a file beside the dist that this run has not packed, if an earlier dist left it.
pub(super) fn outdated(dist: &Dist, packed: PathBuf) -> Option<String> {
    let time = |path: &Path| path.metadata().and_then(|found| found.modified()).ok();
    (time(&packed)? < time(&dist.root.join(manifest::PATH))?)
        .then(|| format!("{} is older than this dist, and was not packed again", packed.display()))
}
