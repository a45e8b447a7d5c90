//! Why a process cannot compute on an AMD GPU, and what to do about it.

use std::fs::{Metadata, OpenOptions};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{fmt, io};

use super::Machine;
use super::kfd::{self, TopologyError};

const KFD: &str = "/dev/kfd";
/// What opening a device gives when a container's or a service's rules deny it.
const EPERM: i32 = 1;

/// What keeps a process from every AMD GPU. It prints as the problem, then the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obstacle {
    /// Which kind it is.
    pub kind: ObstacleKind,
    /// What was found.
    pub problem: String,
    /// What to do, which differs inside a container.
    pub remedy: String,
}

/// The kinds of [`Obstacle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObstacleKind {
    /// A device file, or the driver's list of GPUs, does not exist.
    Absent,
    /// One of them may not be opened.
    Denied,
    /// The driver lists only CPUs.
    OnlyCpus,
    /// The kernel is too old to name the GPU's target.
    OldKernel,
    /// The machine is Windows's WSL, which has no amdgpu driver.
    Wsl,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.problem, self.remedy)
    }
}

impl std::error::Error for Obstacle {}

impl Machine {
    /// Whether it is a container, by the marks that Docker, Podman and their kin leave.
    pub fn is_container(&self) -> bool {
        const MARKS: [&str; 4] =
            ["/.dockerenv", "/run/.containerenv", "/run/systemd/container", "/.singularity.d"];
        const CGROUPS: [&str; 4] = ["/docker", "kubepods", "libpod", "/lxc"];
        let cgroup = self.text("/proc/1/cgroup").unwrap_or_default();
        // The variables describe where this process runs, which says nothing of another tree.
        let is_set = |name| self.root.is_none() && self.variable(name).is_some();
        MARKS.iter().any(|mark| self.has(mark))
            || CGROUPS.iter().any(|name| cgroup.contains(name))
            || ["container", "KUBERNETES_SERVICE_HOST"].into_iter().any(is_set)
    }

    /// Whether it is Windows's WSL, or a container in that.
    fn is_wsl(&self) -> bool {
        let kernel = self.text("/proc/sys/kernel/osrelease").unwrap_or_default();
        self.has("/dev/dxg") || kernel.to_lowercase().contains("microsoft")
    }

    /// The first thing that keeps this process from all of the machine's AMD GPUs, if any does.
    pub fn obstacle(&self) -> Option<Obstacle> {
        if !self.has(KFD) && self.is_wsl() {
            return Some(Obstacle {
                kind: ObstacleKind::Wsl,
                problem: format!("this is WSL, which offers GPUs through /dev/dxg and has no {KFD}"),
                remedy: "A dist's runtime needs Linux's amdgpu driver, so boot Linux itself. Or \
                         install AMD's ROCm for WSL, if it lists the card, and set ROCM_PATH to it; \
                         `rock verify` then tells whether it works."
                    .to_owned(),
            });
        }
        self.device_obstacle(KFD).or_else(|| match kfd::gpus_of(self) {
            Ok(gpus) => {
                if let Some(gpu) = gpus.iter().find(|gpu| self.stops_the_runtime(gpu)) {
                    return self.gpu_obstacle(gpu);
                }
                let each: Option<Vec<_>> = gpus.iter().map(|gpu| self.gpu_obstacle(gpu)).collect();
                each?.into_iter().next()
            }
            Err(error) => Some(self.topology_obstacle(&error)),
        })
    }

    /// ROCr passes over a GPU whose render node is absent or is denied by a container's rules. Any
    /// other failure to open one, such as for its mode, keeps it from every GPU.
    fn stops_the_runtime(&self, gpu: &kfd::Gpu) -> bool {
        let error = render_node(gpu).and_then(|node| self.try_device(&node).err());
        error.is_some_and(|it| {
            it.kind() != io::ErrorKind::NotFound && it.raw_os_error() != Some(EPERM)
        })
    }

    /// What keeps this process from the render node of one GPU, which the runtime opens too.
    pub fn gpu_obstacle(&self, gpu: &kfd::Gpu) -> Option<Obstacle> {
        self.device_obstacle(&render_node(gpu)?)
    }

    fn device_obstacle(&self, device: &str) -> Option<Obstacle> {
        let error = self.try_device(device).err()?;
        Some(match error.kind() {
            io::ErrorKind::NotFound => self.explain(
                ObstacleKind::Absent,
                format!("{device} does not exist"),
                "Load the driver with `sudo modprobe amdgpu`; if it is loaded, `sudo dmesg | grep \
                 -iE 'amdgpu|kfd'` says why it offers no device.",
            ),
            io::ErrorKind::PermissionDenied => {
                let group = self.group_of(device).and_then(|gid| self.group_name(gid));
                // Joining root's group is no remedy; such a file has missed its udev rule.
                let remedy = match group.as_deref().unwrap_or("render") {
                    "root" => format!(
                        "Give it to the group render with `sudo chgrp render {device}` and `sudo \
                         chmod g+rw {device}`, join that with `sudo usermod -aG render $USER`, \
                         then log in again."
                    ),
                    group => format!(
                        "Join its group with `sudo usermod -aG {group} $USER`, then log in again."
                    ),
                };
                let problem = format!("{device} exists, but permission to open it is denied");
                self.explain(ObstacleKind::Denied, problem, &remedy)
            }
            _ => self.explain(
                ObstacleKind::Denied,
                format!("{device} cannot be opened: {error}"),
                "`sudo dmesg | grep -iE 'amdgpu|kfd'` says what the driver objects to.",
            ),
        })
    }

    fn topology_obstacle(&self, error: &TopologyError) -> Obstacle {
        let (kind, remedy) = match error {
            TopologyError::NoDriver(_) => {
                (ObstacleKind::Absent, "Mount /sys, and load the driver: `sudo modprobe amdgpu`.")
            }
            TopologyError::OnlyCpus(_) => (
                ObstacleKind::OnlyCpus,
                "The driver took no GPU: `sudo dmesg | grep -iE 'amdgpu|kfd'` says why. A new card \
                 needs a newer kernel and firmware, and gfx803 a slot with PCIe atomics.",
            ),
            TopologyError::Unreadable(..) => (
                ObstacleKind::Denied,
                "Allow this process the GPU: a service's DeviceAllow= or a job's limits may hide it.",
            ),
            TopologyError::Unnamed(_) => {
                let remedy = "Install a newer Linux kernel on the host.".to_owned();
                return Obstacle {
                    kind: ObstacleKind::OldKernel,
                    problem: error.to_string(),
                    remedy,
                };
            }
        };
        self.explain(kind, error.to_string(), remedy)
    }

    /// `remedy` holds outside a container. Inside one, nothing helps but starting it otherwise.
    fn explain(&self, kind: ObstacleKind, problem: String, remedy: &str) -> Obstacle {
        if !self.is_container() {
            return Obstacle { kind, problem, remedy: remedy.to_owned() };
        }
        // A group's name means another number in the container than on the host.
        let nodes = self.names("/dev/dri").unwrap_or_default();
        let render = nodes.iter().filter(|name| name.starts_with("renderD"));
        let devices = render.map(|name| format!("/dev/dri/{name}")).chain([KFD.to_owned()]);
        let mut gids: Vec<u32> = devices.filter_map(|device| self.group_of(&device)).collect();
        gids.retain(|&gid| gid != 0);
        gids.sort_unstable();
        gids.dedup();
        let groups = match gids.as_slice() {
            [] => " --group-add $(stat -c %g /dev/kfd)".to_owned(),
            gids => gids.iter().map(|gid| format!(" --group-add {gid}")).collect(),
        };
        let remedy = format!(
            "This is a container: start it with `--device /dev/kfd --device /dev/dri{groups}`, on a \
             host where `rock doctor` finds the GPU."
        );
        Obstacle { kind, problem, remedy }
    }

    /// Opens a device of this machine. One in another tree is judged by its mode alone.
    fn try_device(&self, device: &str) -> io::Result<()> {
        let file = self.locate(device)?;
        if self.root.is_none() {
            return OpenOptions::new().read(true).write(true).open(file).map(drop);
        }
        match may_read_and_write(&file.metadata()?) {
            true => Ok(()),
            false => Err(io::ErrorKind::PermissionDenied.into()),
        }
    }

    /// Whether this process's user may make files in a folder.
    pub fn try_folder(&self, folder: &Path) -> io::Result<()> {
        let folder = self.locate(folder)?;
        if self.root.is_none() {
            let probe = folder.join(format!(".rock-{}", std::process::id()));
            return std::fs::create_dir(&probe).and_then(|()| std::fs::remove_dir(&probe));
        }
        match folder.metadata()? {
            found if !found.is_dir() => Err(io::ErrorKind::NotADirectory.into()),
            found if !may_read_and_write(&found) => Err(io::ErrorKind::PermissionDenied.into()),
            _ => Ok(()),
        }
    }

    fn group_of(&self, device: &str) -> Option<u32> {
        Some(self.locate(device).ok()?.metadata().ok()?.gid())
    }

    /// Only a plain name, since it becomes part of a command.
    fn group_name(&self, gid: u32) -> Option<String> {
        let is_plain = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        self.text("/etc/group").ok()?.lines().find_map(|line| {
            let mut fields = line.split(':');
            let name = fields.next()?;
            (fields.nth(1)?.parse() == Ok(gid) && is_plain(name)).then(|| name.to_owned())
        })
    }
}

fn render_node(gpu: &kfd::Gpu) -> Option<String> {
    Some(format!("/dev/dri/renderD{}", gpu.render_minor?))
}

/// What the mode grants this process's user and groups. Root's privilege is left out, because the
/// programs of the other machine will not have it.
fn may_read_and_write(file: &Metadata) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let lists = |field: &str, id: u32| {
        let line = status.lines().find_map(|line| line.strip_prefix(field));
        line.is_some_and(|ids| ids.split_whitespace().any(|listed| listed.parse() == Ok(id)))
    };
    let shift = if lists("Uid:", file.uid()) {
        6
    } else if lists("Gid:", file.gid()) || lists("Groups:", file.gid()) {
        3
    } else {
        0
    };
    file.mode() >> shift & 0o6 == 0o6
}
