//! An image's file system as a container would see it, without the files' contents.

mod apply;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

pub(crate) use apply::Builder;

/// As many links as Linux follows in one path.
const LINK_LIMIT: usize = 40;
/// As many parts as the longest path has. A path and its links share them.
const PART_LIMIT: usize = 2048;

/// Every path of an image, after all of its layers. Each file carries a note of type `T`.
///
/// Paths start at the image's root. No link and no `..` leads out of it.
#[derive(Debug)]
pub struct Tree<T = ()> {
    root: Node<T>,
}

/// What lies at a path.
#[derive(Debug)]
#[non_exhaustive]
pub enum Node<T = ()> {
    /// A folder.
    Folder(Folder<T>),
    /// An ordinary file.
    File(File<T>),
    /// A symbolic link, as it is written.
    Link(Box<Path>),
    /// A device or a pipe.
    Special,
}

/// A folder, whose entries [`Tree::children`] lists.
#[derive(Debug)]
pub struct Folder<T = ()> {
    entries: BTreeMap<Box<OsStr>, Slot<T>>,
    /// It holds nothing, at any depth, from a layer below this one.
    floor: u32,
}

#[derive(Debug)]
struct Slot<T> {
    /// The last layer that wrote this, or anything in it.
    layer: u32,
    node: Node<T>,
}

/// An ordinary file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File<T = ()> {
    /// Where its contents lie. Hard links share one place.
    pub place: Place,
    /// Its size in bytes.
    pub size: u64,
    /// Whether anyone may execute it.
    pub is_executable: bool,
    /// What [`Image::tree_with`](crate::oci::Image::tree_with) learnt from its contents.
    pub note: T,
}

/// One entry of one layer, by which [`Image::extract`](crate::oci::Image::extract) finds it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub(crate) layer: u32,
    pub(crate) entry: u32,
}

impl<T> Tree<T> {
    /// Where a path leads once every link in it is followed, whether or not anything is there.
    ///
    /// The result is absolute. It is `None` if the links go round in a circle, or lead through
    /// more than 2,048 folders.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        let mut real = PathBuf::from("/");
        let mut ahead: Vec<_> = path.as_ref().components().rev().collect();
        // What lies at each part of `real`, if anything does.
        let mut nodes = Vec::new();
        let (mut links, mut parts) = (0, ahead.len());
        while let Some(part) = ahead.pop() {
            if links > LINK_LIMIT || parts > PART_LIMIT {
                return None;
            }
            match part {
                Component::RootDir => (real, nodes) = ("/".into(), Vec::new()),
                Component::ParentDir => _ = (real.pop(), nodes.pop()),
                Component::Normal(name) => {
                    let folder = nodes.last().copied().unwrap_or(Some(&self.root));
                    match folder.and_then(|folder| folder.child(name)) {
                        Some(Node::Link(target)) => {
                            let before = ahead.len();
                            ahead.extend(target.components().rev());
                            (links, parts) = (links + 1, parts + ahead.len() - before);
                        }
                        node => {
                            real.push(name);
                            nodes.push(node);
                        }
                    }
                }
                Component::CurDir | Component::Prefix(_) => {}
            }
        }
        Some(real)
    }

    /// What lies at exactly this path. No link is followed.
    pub fn get(&self, path: impl AsRef<Path>) -> Option<&Node<T>> {
        names(path.as_ref()).try_fold(&self.root, Node::child)
    }

    /// The file that a path leads to, through any links.
    pub fn file(&self, path: impl AsRef<Path>) -> Option<&File<T>> {
        match self.get(self.resolve(path)?)? {
            Node::File(file) => Some(file),
            _ => None,
        }
    }

    /// The entries of the folder that a path leads to, in order, each with its real path.
    pub fn children(&self, folder: impl AsRef<Path>) -> Vec<(PathBuf, &Node<T>)> {
        let Some(real) = self.resolve(folder) else { return Vec::new() };
        let Some(Node::Folder(Folder { entries, .. })) = self.get(&real) else { return Vec::new() };
        entries.iter().map(|(name, slot)| (real.join(&**name), &slot.node)).collect()
    }

    /// As [`children`](Self::children), with each folder followed by all that it holds.
    pub fn walk<P: AsRef<Path>>(
        &self,
        folder: P,
    ) -> impl Iterator<Item = (PathBuf, &Node<T>)> + use<'_, T, P> {
        let mut ahead = self.children(folder);
        ahead.reverse();
        std::iter::from_fn(move || {
            let (path, node) = ahead.pop()?;
            if matches!(node, Node::Folder(_)) {
                ahead.extend(self.children(&path).into_iter().rev());
            }
            Some((path, node))
        })
    }
}

impl<T> Node<T> {
    fn child(&self, name: &OsStr) -> Option<&Self> {
        let Self::Folder(folder) = self else { return None };
        Some(&folder.entries.get(name)?.node)
    }
}

fn names(path: &Path) -> impl Iterator<Item = &OsStr> {
    let is_name = |part: &Component<'_>| !matches!(part, Component::RootDir | Component::CurDir);
    path.components().filter(is_name).map(Component::as_os_str)
}
