//! The emulated machine's files: where they are stored, and which paths lead to them.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::settings::Settings;
use crate::topology::{self, DRM_MAJOR, Files, Host};

/// The paths that belong to the driver, and where each lies in the machine's folder.
const MOUNTS: &[(&str, &str)] = &[
    ("/dev/kfd", "/dev/kfd"),
    ("/dev/dri", "/dev/dri"),
    ("/sys/class/kfd", "/sys/devices/virtual/kfd"),
    ("/sys/devices/virtual/kfd", "/sys/devices/virtual/kfd"),
    ("/sys/module/amdgpu", "/sys/module/amdgpu"),
    ("/sys/dev/char/226:", "/sys/dev/char/226:"),
];

/// Linux allots KFD its major number at boot.
const KFD_MAJOR: u32 = 238;

/// A device file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Node {
    Kfd,
    /// That of the card with this index.
    Render(usize),
}

#[derive(Debug)]
pub(crate) struct Machine {
    pub(crate) settings: Settings,
    root: PathBuf,
    /// The device files, each with its file system and inode.
    nodes: Vec<(Node, (u64, u64))>,
}

impl Machine {
    /// Stores the machine's files in `folder`. They are named by their content, so that processes
    /// share them, and one that is killed leaves nothing of its own behind.
    pub(crate) fn new(settings: Settings, folder: &Path) -> io::Result<Self> {
        let files = topology::files(host()?, &settings.cards);
        let root = folder.join(format!("{:x}", md5::compute(format!("{files:?}"))));
        if !root.exists() {
            store(&files, folder, &root)?;
        }
        let identify = |(node, path): (Node, String)| {
            let file = fs::metadata(root.join(path))?;
            Ok((node, (file.dev(), file.ino())))
        };
        let renders = settings.cards.iter().map(|card| {
            (Node::Render(card.index), format!("dev/dri/renderD{}", card.render_minor()))
        });
        let nodes = renders.chain([(Node::Kfd, "dev/kfd".to_owned())]).map(identify);
        Ok(Self { nodes: nodes.collect::<io::Result<_>>()?, settings, root })
    }

    /// Whether a path belongs to the driver.
    pub(crate) fn owns(path: &[u8]) -> bool {
        mounted(path).is_some()
    }

    /// Where a path that belongs to the driver is stored.
    pub(crate) fn locate(&self, path: &[u8]) -> Option<Vec<u8>> {
        let (mount, rest) = mounted(path)?;
        Some([self.root.as_os_str().as_bytes(), mount.as_bytes(), rest].concat())
    }

    pub(crate) fn node(&self, file_system: u64, inode: u64) -> Option<Node> {
        self.nodes.iter().find(|it| it.1 == (file_system, inode)).map(|it| it.0)
    }

    /// The device file that is open under this descriptor.
    pub(crate) fn node_of(&self, descriptor: i32) -> Option<Node> {
        // SAFETY: any bytes are a `stat`, and the system call checks the descriptor.
        let file = unsafe {
            let mut file: libc::stat = std::mem::zeroed();
            (libc::syscall(libc::SYS_fstat, descriptor, &raw mut file) == 0).then_some(file)?
        };
        self.node(file.st_dev, file.st_ino)
    }

    /// The major and minor number.
    pub(crate) fn device_number(&self, node: Node) -> (u32, u32) {
        match node {
            Node::Kfd => (KFD_MAJOR, 0),
            Node::Render(index) => (DRM_MAJOR, self.settings.cards[index].render_minor()),
        }
    }
}

fn mounted(path: &[u8]) -> Option<(&'static str, &[u8])> {
    MOUNTS.iter().find_map(|&(prefix, mount)| {
        let rest = path.strip_prefix(prefix.as_bytes())?;
        (prefix.ends_with(':') || matches!(rest, [] | [b'/', ..])).then_some((mount, rest))
    })
}

fn store(files: &Files, folder: &Path, root: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let draft = tempfile::tempdir_in(folder)?;
    for (path, text) in files {
        let (parent, name) = path.rsplit_once('/').unwrap_or_default();
        fs::create_dir_all(draft.path().join(parent))?;
        if !name.is_empty() {
            fs::write(draft.path().join(path), text)?;
        }
    }
    // Another process may have been quicker.
    fs::rename(draft.path(), root).or_else(|error| if root.exists() { Ok(()) } else { Err(error) })
}

fn host() -> io::Result<Host> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let ids = processors.lines().filter_map(|line| line.strip_prefix("apicid")?.split(':').nth(1));
    let ids: Vec<u64> = ids.filter_map(|id| id.trim().parse().ok()).collect();
    Ok(Host {
        cores: ids.len().max(1) as u64,
        first_core: ids.first().copied().unwrap_or(0),
        memory: host_memory(),
    })
}

pub(crate) fn host_memory() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) as u64 * crate::memory::PAGE }
}
