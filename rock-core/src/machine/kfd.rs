//! The AMD GPUs of a machine, as the kernel's compute driver (KFD) lists them. Needs no ROCm.

use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::Machine;

const NODES: &str = "/sys/class/kfd/kfd/topology/nodes";
/// Where the link at `sys/class/kfd/kfd` leads; a copied tree may hold only this.
const DEVICE_NODES: &str = "/sys/devices/virtual/kfd/kfd/topology/nodes";

/// A GPU in the driver's topology.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gpu {
    /// Its node's number, which counts CPUs too.
    pub node: u32,
    /// Major, minor and stepping as two decimal digits each: 100306 for gfx1036.
    pub gfx_target_version: u32,
    /// The number in the name of its `/dev/dri/renderD*`.
    pub render_minor: Option<u32>,
    /// What its UUID is made of, or 0 if it has none.
    pub unique_id: u64,
    /// How many nodes before it are denied to this process, and so are not counted by the runtime.
    pub denied_before: u32,
}

impl Gpu {
    /// The name of its target, whether or not the table has it.
    pub fn target_name(&self) -> String {
        let version = self.gfx_target_version;
        format!("gfx{}{:x}{:x}", version / 10_000, version / 100 % 100, version % 100)
    }
}

/// Why the topology yields no GPU.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TopologyError {
    /// There is no topology at this path.
    #[error("{} does not exist, so the amdgpu driver is not loaded", .0.display())]
    NoDriver(PathBuf),
    /// The topology at this path has CPU nodes only.
    #[error("{} lists only CPUs", .0.display())]
    OnlyCpus(PathBuf),
    /// This file describes a GPU without naming its target, as old kernels do.
    #[error("{} has no gfx_target_version, so the kernel is too old to name the GPU", .0.display())]
    Unnamed(PathBuf),
    /// This file or folder could not be read.
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
}

/// The GPUs of the file tree at `root` (`/` for this machine), in the driver's order: at least one.
///
/// A container is denied the nodes of GPUs that it was not given, so those are left out.
pub fn gpus(root: &Path) -> Result<Vec<Gpu>, TopologyError> {
    let no_tree = |_| TopologyError::NoDriver(root.join(NODES.trim_start_matches('/')));
    gpus_of(&Machine::at(root).map_err(no_tree)?)
}

/// [`gpus`] for a machine.
pub fn gpus_of(machine: &Machine) -> Result<Vec<Gpu>, TopologyError> {
    let shown = |path: &Path| machine.outer(path);
    let folder = [NODES, DEVICE_NODES].map(Path::new).into_iter().find(|path| machine.has(path));
    let folder = folder.ok_or_else(|| TopologyError::NoDriver(shown(NODES.as_ref())))?;
    let names = machine.names(folder).map_err(|e| TopologyError::Unreadable(shown(folder), e))?;
    let mut nodes: Vec<u32> = names.iter().filter_map(|name| name.parse().ok()).collect();
    nodes.sort_unstable();

    let mut gpus = Vec::new();
    let (mut denied, mut denied_before) = (None, 0);
    for node in nodes {
        let path = folder.join(node.to_string()).join("properties");
        let (read, path) = (machine.text(&path), shown(&path));
        let text = match read {
            Ok(text) => text,
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                denied = Some(TopologyError::Unreadable(path, error));
                denied_before += 1;
                continue;
            }
            Err(error) => return Err(TopologyError::Unreadable(path, error)),
        };
        match (property(&text, "gfx_target_version"), property::<u32>(&text, "simd_count")) {
            (0, 0) => {}
            (0, _) => return Err(TopologyError::Unnamed(path)),
            (gfx_target_version, _) => {
                let render_minor = Some(property(&text, "drm_render_minor")).filter(|&n| n != 0);
                let unique_id = property(&text, "unique_id");
                gpus.push(Gpu { node, gfx_target_version, render_minor, unique_id, denied_before });
            }
        }
    }
    if gpus.is_empty() {
        Err(denied.unwrap_or(TopologyError::OnlyCpus(shown(folder))))
    } else {
        Ok(gpus)
    }
}

/// The value on the line `name value`, or 0, which is also how the driver says "none".
fn property<T: FromStr + Default>(text: &str, name: &str) -> T {
    let value = |line: &str| line.strip_prefix(name)?.strip_prefix(' ')?.trim().parse().ok();
    text.lines().find_map(value).unwrap_or_default()
}
