//! A dist as its users meet it: in another folder, and with nothing in the environment.

mod with_dist;

use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rock_core::manifest::{self, Contents, Manifest, Part};
use tempfile::TempDir;

/// Some parts of the dist under test, in a folder whose name has a space.
struct Moved {
    scratch: TempDir,
    root: PathBuf,
    manifest: Manifest,
}

impl Moved {
    fn with(parts: &[Part]) -> Self {
        let dist = rock_harness::dist();
        // Likely on the dist's file system, where hard links can stand in for copies.
        let scratch = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let root = scratch.path().canonicalize().unwrap().join("moved dist");
        let manifest = Manifest::read(&dist).unwrap();
        for part in parts {
            let has_part = manifest.files.iter().any(|file| file.part == *part);
            assert!(has_part, "the dist has no {part:?} part; make it with --dev");
        }
        for file in manifest.files.iter().filter(|file| parts.contains(&file.part)) {
            let (from, to) = (dist.join(&file.path), root.join(&file.path));
            fs::create_dir_all(to.parent().unwrap()).unwrap();
            match &file.contents {
                Contents::Link { link } => symlink(link, &to),
                _ => fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop)),
            }
            .unwrap();
        }
        fs::copy(dist.join(manifest::PATH), root.join(manifest::PATH)).unwrap();
        Self { scratch, root, manifest }
    }

    /// Leaves what a machine has that only runs programs.
    fn keep_only_runtime(&self) {
        for file in self.manifest.files.iter().filter(|file| file.part != Part::Runtime) {
            let _ = fs::remove_file(self.root.join(&file.path));
        }
    }

    /// A command with an empty environment, in the scratch folder.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.scratch.path());
        command
    }

    /// Likewise, but with the dist's programs and the system's on the path.
    fn build_tool(&self, program: impl AsRef<OsStr>) -> Command {
        let path = env::join_paths([self.root.join("bin"), "/usr/bin".into(), "/bin".into()]);
        let mut command = self.command(program);
        command.env("PATH", path.unwrap());
        command
    }

    /// Builds the project in one language, and returns its program.
    fn cmake(&self, language: &str, options: &[String]) -> PathBuf {
        let mut cmake = self.build_tool(tool("cmake"));
        cmake.arg("-S").arg(project("")).args(["-B", "build", "-GNinja"]).args(options);
        cmake.arg(format!("-DCMAKE_MAKE_PROGRAM={}", tool("ninja").display()));
        output(cmake.arg(format!("-DLANGUAGE={language}")));
        output(self.build_tool(tool("cmake")).args(["--build", "build"]));
        self.scratch.path().join("build/program")
    }

    /// What a program computes on the emulator. It must also find its libraries by itself.
    fn emulate(&self, program: &Path) -> String {
        let mut loader = self.command(self.scratch.path().join(program));
        let loaded = output(loader.env("LD_TRACE_LOADED_OBJECTS", "1"));
        let hip = format!("libamdhip64.so.6 => {}/", self.root.display());
        assert!(loaded.contains(&hip) && !loaded.contains("not found"), "{loaded}");

        let mut rock = self.command(self.root.join("bin/rock"));
        output(rock.args(["run", "--emulate", "gfx1036", "--"]).arg(program).arg("compute"))
    }
}

fn tool(name: &str) -> PathBuf {
    let toolchain = rock_harness::toolchain();
    Path::new(&toolchain).join("bin").join(name)
}

fn project(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/workspace/contents/project").join(file)
}

/// What a command prints. It must succeed, with no warning.
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [text, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    let has_warning = format!("{text}{errors}").to_lowercase().contains("warning");
    assert!(output.status.success() && !has_warning, "{command:?}\n{text}\n{errors}");
    text
}
