//! `dist` on a workspace of made-up parts, small enough to be run to its end again and again.

mod with_toolchain;

use std::collections::BTreeMap;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use sha2::{Digest, Sha256};
use tempfile::TempDir;
use walkdir::WalkDir;

/// It installs a comgr of its own, so that the dist does without LLVM.
const UPSTREAM: [(&str, &str); 4] = [
    (
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(demo C)\n\
         add_library(amd_comgr SHARED a.c b.c)\nset_target_properties(amd_comgr PROPERTIES SOVERSION 3)\n\
         install(TARGETS amd_comgr)\ninstall(FILES LICENSE DESTINATION include)\n",
    ),
    ("a.c", "int a(void) { return 1; }\n"),
    ("b.c", "const char b[200000] = {1};\n"),
    ("LICENSE", "MIT\n"),
];

const PATCH: &str = "Reason: r\nTargets: all\nChecked: c\nMarker: rock: mended\n\n\
    --- a/src/a.c\n+++ b/src/a.c\n@@ -1 +1 @@\n-int a(void) { return 1; }\n\
    +int a(void) { return 2; } // rock: mended\n";

/// Each file under a folder: its mode, and its hash or where it leads.
type Files = BTreeMap<PathBuf, (u32, String)>;

/// The workspace, and beside it `disk/`, which holds the cache and the results.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        let mut tar = tar::Builder::new(Vec::new());
        for (name, text) in UPSTREAM {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            header.set_mode(0o644);
            header.set_mtime(1_000_000_000);
            tar.append_data(&mut header, format!("top/{name}"), text.as_bytes()).unwrap();
        }
        let archive = zstd::encode_all(&tar.into_inner().unwrap()[..], 1).unwrap();
        let recipe = format!(
            "format = 1\nname = 'demo'\nversion = '1'\nline = '6.4'\n\
             cost = {{ disk_mb = 0, memory_mb = 1 }}\nproject = [{{ source = 'src' }}]\n\
             source = [{{ name = 'src', pin = {{ file = 'demo.tar.zst', sha256 = '{}' }} }}]\n\
             result.libraries = ['lib/libamd_comgr.so.3']\n",
            sha256(&archive)
        );
        let package =
            |name, target| format!("[package]\nname = '{name}'\nedition = '2024'\n{target}");
        let work = "{ name = 'demo', source = 'src', license = 'MIT', texts = ['src/LICENSE'] }";
        site.write("mirror/demo.tar.zst", archive);
        for (path, text) in [
            (
                "Cargo.toml",
                "[workspace]\nresolver = '3'\nmembers = ['cli', 'rock-emu', 'rock-emu/driver', 'sys']",
            ),
            ("LICENSE-APACHE", "Apache"),
            ("LICENSE-MIT", "MIT"),
            ("cli/Cargo.toml", &package("rock-cli", "[[bin]]\nname = 'rock'\npath = 'main.rs'")),
            ("cli/main.rs", "fn main() {}"),
            ("rock-emu/Cargo.toml", &package("rock-emu", "[lib]\ncrate-type = ['staticlib']")),
            ("rock-emu/src/lib.rs", ""),
            ("rock-emu/libamdhip64.map", "{ local: *; };"),
            (
                "rock-emu/driver/Cargo.toml",
                &package("rock-emu-driver", "[lib]\nname = 'rock_driver'\ncrate-type = ['cdylib']"),
            ),
            ("rock-emu/driver/src/lib.rs", ""),
            ("sys/Cargo.toml", &package("demo-sys", "")),
            ("sys/src/lib.rs", ""),
            ("sys/recipe.toml", &recipe),
            ("sys/patches/mend.patch", PATCH),
            ("sys/dist.toml", &format!("format = 1\nwork = [{work}]")),
        ] {
            site.write(path, text);
        }
        fs::create_dir(site.path("disk")).unwrap();
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Leaves no result, and in the cache only links to the real toolchain and its packages.
    fn reset(&self) {
        for entry in fs::read_dir(self.path("disk")).unwrap() {
            fs::remove_dir_all(entry.unwrap().path()).unwrap();
        }
        let toolchain = rock_harness::toolchain();
        let downloads = fs::read_dir(toolchain.join("../../downloads")).unwrap();
        let downloads = downloads.map(|entry| ("downloads", entry.unwrap().path()));
        for (shelf, real) in downloads.chain([("toolchains", toolchain.clone())]) {
            let shelf = self.path("disk/cache/v1").join(shelf);
            fs::create_dir_all(&shelf).unwrap();
            symlink(&real, shelf.join(real.file_name().unwrap())).unwrap();
        }
    }

    fn dist(&self) -> Command {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        xtask.args(["dist", "--gfx=gfx1036", "--only=demo", "--format=tar,oci,deb"]);
        xtask.args(["--offline", "--out=disk/out"]).current_dir(&self.0);
        xtask.env("ROCK_CACHE", self.path("disk/cache")).env("ROCK_MIRROR", self.path("mirror"));
        xtask.env("CARGO_TARGET_DIR", self.path("target"));
        xtask
    }

    /// Runs `dist` to its end.
    #[track_caller]
    fn finish(&self, after: &str) -> Files {
        let output = self.dist().output().unwrap();
        assert!(output.status.success(), "after {after}: {}", said(&output));
        files(&self.path("disk/out"))
    }
}

fn files(folder: &Path) -> Files {
    let describe = |entry: walkdir::DirEntry| {
        let contents = match entry.path().read_link() {
            Ok(link) => link.display().to_string(),
            Err(_) if entry.file_type().is_dir() => String::new(),
            Err(_) => sha256(&fs::read(entry.path()).unwrap()),
        };
        let mode = entry.metadata().unwrap().permissions().mode();
        (entry.path().strip_prefix(folder).unwrap().to_owned(), (mode, contents))
    };
    WalkDir::new(folder).into_iter().map(Result::unwrap).map(describe).collect()
}

#[track_caller]
fn assert_same(found: &Files, right: &Files, after: &str) {
    let mut paths = found.keys().chain(right.keys());
    assert_eq!(paths.find(|path| found.get(*path) != right.get(*path)), None, "after {after}");
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
