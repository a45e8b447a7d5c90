//! Laying one layer's entries over the tree of those below it.
//!
//! A whiteout hides only what lower layers hold, wherever it stands among its own layer's entries.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path};

use super::{File, Folder, Node, Place, Slot, Tree, names};
use crate::oci::ErrorKind;
use crate::oci::entries::{Entry, Kind, Stop};

const WHITEOUT: &[u8] = b".wh.";
const OPAQUE: &[u8] = b".wh..wh..opq";

const PATH_LIMIT: usize = 4096;
const DEPTH_LIMIT: usize = 256;
const ENTRY_LIMIT: usize = 1 << 20;
const TEXT_LIMIT: usize = 64 << 20;

pub(crate) struct Builder<T> {
    pub(crate) tree: Tree<T>,
    spent: Spent,
}

/// What the tree has been made to hold so far.
#[derive(Default)]
struct Spent {
    entries: usize,
    text: usize,
}

impl<T: Clone> Builder<T> {
    pub(crate) fn new() -> Self {
        Self { tree: Tree { root: Node::empty_folder() }, spent: Spent::default() }
    }

    pub(crate) fn apply(
        &mut self,
        layer: u32,
        entry: Entry<'_>,
        note: impl FnOnce(u64, &mut dyn Read) -> io::Result<T>,
    ) -> Result<(), Stop> {
        let path = &entry.path;
        check(path, path)?;
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
        if let Some(hidden) = name.as_bytes().strip_prefix(WHITEOUT) {
            self.spent.add(0)?;
            // Nothing lower lies beneath a link, or in a folder that does not exist.
            let real = self.tree.resolve(parent);
            if let Some(Node::Folder(_)) = real.and_then(|real| self.tree.get(real)) {
                let hidden = (name.as_bytes() != OPAQUE).then(|| OsStr::from_bytes(hidden));
                self.folder(layer, parent, path)?.hide(layer, hidden);
            }
            return Ok(());
        }
        let node = match entry.kind {
            Kind::Folder => Node::empty_folder(),
            Kind::File { size, is_executable } => {
                let place = Place { layer, entry: entry.number };
                let note = note(size, entry.contents).map_err(Stop::Failed)?;
                Node::File(File { place, size, is_executable, note })
            }
            Kind::Link(target) if (1..=PATH_LIMIT).contains(&target.as_os_str().len()) => {
                Node::Link(target.into())
            }
            Kind::Link(_) => return Err(refused(path, "is a link with no usable target")),
            Kind::HardLink(target) => self.twin(&target, path)?,
            Kind::Special => Node::Special,
        };
        let target = if let Node::Link(target) = &node { target.as_os_str().len() } else { 0 };
        self.spent.add(name.len() + target)?;
        let Folder { entries, .. } = self.folder(layer, parent, path)?;
        match (entries.get_mut(name), node) {
            (Some(old @ Slot { node: Node::Folder(_), .. }), Node::Folder(_)) => old.layer = layer,
            (_, node) => _ = entries.insert(name.into(), Slot { layer, node }),
        }
        Ok(())
    }

    /// A second name for what lies at `target` now. A later layer may change either alone.
    fn twin(&self, target: &Path, entry: &Path) -> Result<Node<T>, Stop> {
        check(target, entry)?;
        let real = || Some(self.tree.resolve(target.parent()?)?.join(target.file_name()?));
        match real().and_then(|real| self.tree.get(real)) {
            Some(Node::File(file)) => Ok(Node::File(file.clone())),
            Some(Node::Link(link)) => Ok(Node::Link(link.clone())),
            Some(Node::Special) => Ok(Node::Special),
            _ => Err(refused(
                entry,
                &format!("is a hard link to {}, which is no file of the image", target.display()),
            )),
        }
    }

    /// The folder that `path` leads to. Those on the way are made if the layer left them out.
    fn folder(&mut self, layer: u32, path: &Path, entry: &Path) -> Result<&mut Folder<T>, Stop> {
        let real = self
            .tree
            .resolve(path)
            .ok_or_else(|| refused(entry, "lies in a link loop, or behind too many links"))?;
        check(&real, entry)?;
        let mut node = &mut self.tree.root;
        for name in names(&real) {
            let Folder { entries, .. } = node.make_folder();
            if !entries.contains_key(name) {
                self.spent.add(name.len())?;
            }
            let slot = entries.entry(name.into()).or_insert(Slot { layer, node: Node::Special });
            slot.layer = layer;
            node = &mut slot.node;
        }
        Ok(node.make_folder())
    }
}

impl<T> Node<T> {
    fn empty_folder() -> Self {
        Self::Folder(Folder { entries: BTreeMap::new(), floor: 0 })
    }

    fn make_folder(&mut self) -> &mut Folder<T> {
        match self {
            Self::Folder(folder) => folder,
            other => {
                *other = Self::empty_folder();
                other.make_folder()
            }
        }
    }
}

impl<T> Folder<T> {
    /// Removes what layers below `layer` put at one name, or at all names.
    fn hide(&mut self, layer: u32, name: Option<&OsStr>) {
        let stays = |slot: &mut Slot<T>| {
            if let Node::Folder(folder) = &mut slot.node {
                folder.hide(layer, None);
            }
            slot.layer == layer
        };
        match name {
            // Else a layer could have its own files gone through again for each of its whiteouts.
            None if self.floor == layer => {}
            None => {
                self.entries.retain(|_, slot| stays(slot));
                self.floor = layer;
            }
            Some(name) if self.entries.get_mut(name).is_some_and(stays) => {}
            Some(name) => _ = self.entries.remove(name),
        }
    }
}

impl Spent {
    fn add(&mut self, text: usize) -> Result<(), Stop> {
        self.entries += 1;
        self.text += text;
        if self.entries > ENTRY_LIMIT || self.text > TEXT_LIMIT {
            let problem =
                format!("the image passes {ENTRY_LIMIT} entries or {TEXT_LIMIT} bytes of names");
            return Err(Stop::Refused(ErrorKind::Unsupported, problem));
        }
        Ok(())
    }
}

/// An absolute path is sound: some builders write them, and they start at the image's root too.
fn check(path: &Path, entry: &Path) -> Result<(), Stop> {
    if path.components().any(|part| part == Component::ParentDir) {
        return Err(refused(entry, "may lead outside the image, by a `..`"));
    }
    if path.as_os_str().len() > PATH_LIMIT || names(path).count() > DEPTH_LIMIT {
        return Err(refused(entry, &format!("passes {PATH_LIMIT} bytes or {DEPTH_LIMIT} folders")));
    }
    Ok(())
}

fn refused(entry: &Path, problem: &str) -> Stop {
    let entry = entry.to_string_lossy();
    Stop::Refused(ErrorKind::Corrupt, format!("the entry `{entry:.300}` {problem}"))
}
