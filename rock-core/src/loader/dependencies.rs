//! Follows a library's dependencies as the dynamic loader will, to find one that is cut short
//! before `dlopen` maps it.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Opened;
use super::length::Image;
use crate::machine::Machine;

const DT_NEEDED: u64 = 1;
const DT_STRTAB: u64 = 5;
const DT_RPATH: u64 = 15;
const DT_RUNPATH: u64 = 29;

/// The most entries of a dynamic section that are read.
const MOST_ENTRIES: usize = 4096;

/// Why `library`, a path or a soname, or a file that it needs is too short to load.
pub(super) fn shortfall(machine: &Machine, library: &Path) -> Option<String> {
    let outer = |folders: Vec<PathBuf>| Vec::from_iter(folders.iter().map(|it| machine.outer(it)));
    let chosen = outer(machine.paths_in("LD_LIBRARY_PATH"));
    let system = LazyCell::new(|| outer(machine.configured_folders()));
    // Each name, with the folders that come before and after `LD_LIBRARY_PATH` for it.
    let mut waiting = vec![(library.to_owned(), Vec::new(), Vec::new())];
    let mut seen = BTreeSet::new();
    while let Some((name, before, after)) = waiting.pop() {
        // Joining an absolute path gives that path.
        let open = |folder: &PathBuf| Some((Image::open(&folder.join(&name))?, folder.join(&name)));
        let found = before.iter().chain(&chosen).chain(&after).find_map(open);
        let Some((image, path)) = found.or_else(|| system.iter().find_map(open)) else { continue };
        if let Some(reason) = image.shortfall() {
            return Some(format!("{}: {reason}", path.display()));
        }
        let origin = path.parent()?.to_string_lossy();
        let folders = |tag: u64| -> Vec<PathBuf> {
            let list = texts(&image, tag).join(":").replace("${ORIGIN}", "$ORIGIN");
            let folders = list.split(':').filter(|folder| !folder.is_empty());
            folders.map(|folder| folder.replace("$ORIGIN", &origin).into()).collect()
        };
        let after = folders(DT_RUNPATH);
        let before = if after.is_empty() { [folders(DT_RPATH), before].concat() } else { vec![] };
        for needed in texts(&image, DT_NEEDED) {
            if seen.insert(needed.clone())
                && Opened::new(needed.as_ref(), libc::RTLD_NOLOAD).is_err()
            {
                waiting.push((needed.into(), before.clone(), after.clone()));
            }
        }
    }
    None
}

/// The strings that the dynamic section has under `tag`.
fn texts(image: &Image, tag: u64) -> Vec<String> {
    let dynamic = image.segments().filter(|segment| segment.kind == libc::PT_DYNAMIC);
    let entries: Vec<(u64, u64)> = dynamic
        .flat_map(|it| (it.start..it.start.saturating_add(it.size)).step_by(16))
        .map_while(|at| Some((image.number(at, 0, 8)?, image.number(at, 8, 8)?)))
        .take(MOST_ENTRIES)
        .collect();
    let values = |tag: u64| entries.iter().filter(move |entry| entry.0 == tag).map(|it| it.1);
    let table = values(DT_STRTAB).next().and_then(|address| {
        image.segments().filter(|segment| segment.kind == libc::PT_LOAD).find_map(|segment| {
            let within = address.checked_sub(segment.address).filter(|&it| it < segment.size)?;
            segment.start.checked_add(within)
        })
    });
    values(tag).filter_map(|offset| image.text(table?.checked_add(offset)?)).collect()
}
