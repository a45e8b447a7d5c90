//! Reading another machine's tree, and telling why it offers no GPU.

use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use rock_core::kfd;
use rock_core::machine::{Machine, Obstacle, ObstacleKind};
use tempfile::TempDir;

const NODES: &str = "/sys/class/kfd/kfd/topology/nodes";

/// A file tree that stands for a machine. Its methods take that machine's paths.
pub(crate) struct Tree(TempDir);

impl Tree {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        let path = self.0.path().join(path.trim_start_matches('/'));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(path), bytes).unwrap();
        self
    }

    pub(crate) fn link(&self, path: &str, to: &str) -> &Self {
        symlink(to, self.path(path)).unwrap();
        self
    }

    pub(crate) fn machine(&self, variables: &[(&str, &str)]) -> Machine {
        Machine::at(self.0.path()).unwrap().with_variables(variables.iter().copied())
    }

    fn forbid(&self, path: &str) -> &Self {
        fs::set_permissions(self.path(path), Permissions::from_mode(0o000)).unwrap();
        self
    }

    fn with_cpu(&self) -> &Self {
        self.write("/dev/kfd", "").write(&format!("{NODES}/0/properties"), "simd_count 0\n")
    }

    fn with_gpu(&self, node: u32, version: u32) -> &Self {
        let minor = 127 + node;
        let text =
            format!("simd_count 4\ngfx_target_version {version}\ndrm_render_minor {minor}\n");
        self.write(&format!("{NODES}/{node}/properties"), text);
        self.write(&format!("/dev/dri/renderD{minor}"), "")
    }

    fn obstacle(&self) -> Obstacle {
        self.machine(&[]).obstacle().unwrap()
    }
}

/// Runs `work` on a thread that file modes bind, even if the tests run as root.
fn without_privilege<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let bound = || {
        let mut header = [0x2008_0522_u32, 0];
        let none = [0_u32; 6];
        // SAFETY: version 3 of `capset` reads this header and two records of three words. It
        // changes only the calling thread.
        assert_eq!(unsafe { libc::syscall(libc::SYS_capset, &raw mut header, &raw const none) }, 0);
        work()
    };
    std::thread::scope(|scope| scope.spawn(bound).join().unwrap())
}

#[test]
fn links_never_lead_out_of_the_tree() {
    let tree = Tree::new();
    tree.write("/etc/real", "inside").link("/a/absolute", "/etc/real");
    tree.link("/a/climbing", "../../../../../etc/real").link("/a/outside", "/proc/self/status");
    tree.link("/a/loop", "/a/loop").link("/b/folder", "/etc");
    let machine = tree.machine(&[]);
    for path in ["/a/absolute", "/a/climbing", "/b/folder/../etc/./real", "/../etc/real"] {
        assert_eq!(machine.canonical(path).unwrap(), Path::new("/etc/real"), "{path}");
        assert_eq!(machine.text(path).unwrap(), "inside");
    }
    assert_eq!(machine.text("/a/outside").unwrap_err().kind(), ErrorKind::NotFound);
    assert!(machine.text("/a/loop").unwrap_err().to_string().contains("too many levels"));
    assert!(machine.text("/etc").unwrap_err().to_string().contains("not a regular file"));
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn whatever_links_a_tree_has_a_located_file_is_in_it(
        links in prop::collection::vec("/?((a|b|c|d|etc|\\.\\.)/){0,4}(a|b|c|d|etc|\\.\\.)", 3),
    ) {
        let tree = Tree::new();
        tree.write("/d/etc", "").link("/a", &links[0]).link("/b", &links[1]).link("/d/c", &links[2]);
        let machine = tree.machine(&[]);
        for found in ["/a", "/b/..", "/d/c", "/a/etc"].iter().flat_map(|path| machine.locate(path)) {
            prop_assert!(found.canonicalize().unwrap().starts_with(machine.root().unwrap()));
        }
    }
}

#[test]
fn the_three_ways_to_have_no_gpu_each_have_a_message_and_a_remedy() {
    let tree = Tree::new();
    let absent = tree.obstacle();
    assert_eq!((absent.kind, &*absent.problem), (ObstacleKind::Absent, "/dev/kfd does not exist"));
    assert!(absent.remedy.contains("modprobe amdgpu"), "{absent}");

    let cpus = tree.with_cpu().obstacle();
    assert_eq!(cpus.kind, ObstacleKind::OnlyCpus);
    assert!(cpus.problem.contains("only CPUs") && cpus.remedy.contains("newer kernel"), "{cpus}");

    assert_eq!(tree.with_gpu(1, 100306).machine(&[]).obstacle(), None);

    let gid = tree.path("/dev/kfd").metadata().unwrap().gid();
    let denied =
        tree.write("/etc/group", format!("gpus:x:{gid}:\r\n")).forbid("/dev/kfd").obstacle();
    assert_eq!(denied.kind, ObstacleKind::Denied);
    assert!(denied.problem.contains("permission"), "{denied}");
    assert!(denied.remedy.contains("usermod -aG gpus $USER"), "{denied}");
    let odd = tree.write("/etc/group", format!("a;b:x:{gid}:\n")).obstacle();
    assert!(odd.remedy.contains("usermod -aG render $USER"), "{odd}");
}

#[test]
fn in_a_container_each_remedy_is_the_missing_flags() {
    for (mark, text) in
        [("/.dockerenv", ""), ("/run/.containerenv", ""), ("/proc/1/cgroup", "0::/kubepods/x")]
    {
        let tree = Tree::new();
        let obstacles = [
            tree.write(mark, text).obstacle(),
            tree.with_cpu().obstacle(),
            tree.with_gpu(1, 100306).forbid("/dev/kfd").obstacle(),
        ];
        let kinds = obstacles.each_ref().map(|obstacle| obstacle.kind);
        assert_eq!(kinds, [ObstacleKind::Absent, ObstacleKind::OnlyCpus, ObstacleKind::Denied]);
        for Obstacle { remedy, .. } in obstacles {
            assert!(
                remedy.contains("--device /dev/kfd --device /dev/dri --group-add "),
                "{remedy}"
            );
            assert!(!remedy.contains("sudo"), "{remedy}");
        }
    }
}

#[test]
fn an_absent_render_node_loses_one_gpu_and_a_forbidden_one_all() {
    let tree = Tree::new();
    tree.with_cpu().with_gpu(1, 100306).with_gpu(2, 110000).with_gpu(3, 110000);
    fs::remove_file(tree.machine(&[]).locate("/dev/dri/renderD128").unwrap()).unwrap();
    assert_eq!(tree.machine(&[]).obstacle(), None);
    let obstacle = tree.forbid("/dev/dri/renderD130").obstacle();
    assert!(obstacle.problem.starts_with("/dev/dri/renderD130 exists, but"), "{obstacle}");
}

#[test]
fn wsl_is_not_told_to_load_a_driver_that_it_cannot_have() {
    for (mark, text) in [("/dev/dxg", ""), ("/proc/sys/kernel/osrelease", "6.6-microsoft-WSL2")] {
        let tree = Tree::new();
        let obstacle = tree.write(mark, text).write("/.dockerenv", "").obstacle();
        assert!(obstacle.kind == ObstacleKind::Wsl && obstacle.remedy.contains("ROCm for WSL"));
    }
}

#[test]
fn a_node_that_may_not_be_read_is_left_out_or_is_the_obstacle() {
    let tree = Tree::new();
    tree.with_cpu().with_gpu(1, 100306).with_gpu(2, 90010).forbid(&format!("{NODES}/1/properties"));
    let gpus = without_privilege(|| kfd::gpus_of(&tree.machine(&[])).unwrap());
    assert_eq!(gpus.iter().map(kfd::Gpu::target_name).collect::<Vec<_>>(), ["gfx90a"]);

    let obstacle = without_privilege(|| tree.forbid(&format!("{NODES}/2/properties")).obstacle());
    assert_eq!(obstacle.kind, ObstacleKind::Denied);
    assert!(obstacle.problem.contains("nodes/2/properties: Permission denied"), "{obstacle}");
}
