//! Sound input, as real tools write it: the pinned clang and its bundler, tar, and this workspace.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rock_build::{Builder, DeviceCompiler, Settings};
use rock_core::manifest::{self, Component, File, Manifest};
use rock_emu_isa::Disassembler;

const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// One for each family of encodings.
pub(super) const CHIPS: [&str; 5] = ["gfx803", "gfx942", "gfx1036", "gfx1100", "gfx1200"];
/// Small libraries of the toolchain.
const LIBRARIES: [&str; 2] = ["libdrm_amdgpu.so.1", "libnuma.so.1"];

/// A folder of samples, in a folder for each kind.
pub(super) struct Samples {
    folder: PathBuf,
    pub(super) disassembler: Disassembler,
    /// For each of [`CHIPS`], a code object whose kernel does nothing.
    pub(super) blanks: Vec<Vec<u8>>,
}

impl Samples {
    pub(super) fn make(folder: &Path) -> Result<()> {
        let toolchain =
            Builder::new(rock_build::Series::built_in(), Settings::from_env()?).toolchain()?;
        symlink(toolchain.prefix().join("lib"), folder.join("toolchain"))?;
        for kind in ["code", "blank", "bundle", "library", "tar", "manifest", "tree/lib/empty"] {
            fs::create_dir_all(folder.join(kind))?;
        }
        let run = |command: &mut Command| {
            let output = command.current_dir(folder).output().context("cannot start a tool")?;
            ensure!(
                output.status.success(),
                "{command:?}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            Ok(())
        };

        let (compiler, workspace) = (DeviceCompiler::new()?, Path::new(WORKSPACE));
        let kernels = workspace.join("rock-emu/isa/tests/isa/kernels");
        let prelude = ["-w".into(), format!("-include{}", kernels.join("prelude.h").display())];
        let blank = workspace.join("tests/stress/src/fuzz/blank.hip");
        for (index, chip) in CHIPS.into_iter().enumerate() {
            let (id, out) = (chip.parse()?, |kind: &str| folder.join(format!("{kind}/{index}")));
            compiler.compile(&kernels.join("features.hip"), &id, &prelude, &out("code"))?;
            compiler.compile(&blank, &id, &["-nogpulib".into()], &out("blank"))?;
        }
        for (name, options) in [("plain", &[][..]), ("packed", &["-compress"])] {
            let mut bundler = toolchain.command("clang-offload-bundler");
            bundler.args(["-type=o", "-input=/dev/null", "-input=blank/0", "-input=blank/2"]);
            bundler.arg(format!(
                "-targets=host-x86_64-unknown-linux-gnu,{AMD}{},{AMD}{}",
                CHIPS[0],
                CHIPS[2],
                AMD = "hipv4-amdgcn-amd-amdhsa--"
            ));
            run(bundler.args(options).arg(format!("-output=bundle/{name}")))?;
            let mut objcopy = toolchain.command("llvm-objcopy");
            objcopy.arg(format!("--add-section=.hip_fatbin=bundle/{name}"));
            run(objcopy.args([format!("toolchain/{}", LIBRARIES[0]), format!("library/{name}")]))?;
        }
        for name in LIBRARIES {
            fs::copy(folder.join("toolchain").join(name), folder.join("library").join(name))?;
        }

        let tree = folder.join("tree");
        let long = format!("lib/{}", "long".repeat(40));
        let files = ["lib/liba.so.1", "lib/.wh.old", ".wh..wh..opq", &long];
        files.iter().try_for_each(|path| fs::write(tree.join(path), path))?;
        fs::hard_link(tree.join(files[0]), tree.join("lib/twin"))?;
        symlink("liba.so.1", tree.join("lib/liba.so"))?;
        symlink("lib", tree.join("lib64"))?;
        fs::File::create(tree.join("holes"))?.set_len(4096)?;
        for (name, option) in [("gnu", "--sparse"), ("pax", "--pax-option=delete=?time")] {
            let mut tar = Command::new("tar");
            tar.args([
                "-b1",
                "--sort=name",
                "--mtime=@0",
                "--numeric-owner",
                "--owner=0",
                "--group=0",
            ]);
            run(tar.args([
                "--format",
                name,
                option,
                "-cf",
                &format!("tar/{name}"),
                "-C",
                "tree",
                ".",
            ]))?;
        }

        let mut listed = Manifest::new("6.4", "gfx90a:xnack-,gfx1036".parse()?);
        listed.components.push(Component::new("hip", "6.4.3", "6.4"));
        for path in [files[0], "lib/liba.so"] {
            listed.files.push(File::describe(&tree, path, "hip")?);
        }
        let dist = env::var_os("ROCM_PATH").and_then(|dist| Manifest::read(dist.as_ref()).ok());
        for (index, mut sample) in [listed].into_iter().chain(dist).enumerate() {
            sample.files.truncate(20);
            sample.write(&tree)?;
            fs::rename(tree.join(manifest::PATH), folder.join(format!("manifest/{index}")))?;
        }
        Ok(())
    }

    pub(super) fn open(folder: &Path) -> Result<Self> {
        let disassembler = Disassembler::search([folder.join("toolchain")]);
        Ok(Self {
            folder: folder.to_owned(),
            disassembler,
            blanks: read_all(&folder.join("blank"))?,
        })
    }

    pub(super) fn of(&self, kind: &str) -> Result<Vec<Vec<u8>>> {
        read_all(&self.folder.join(kind))
    }
}

/// The file at this path, or those in the folder, of each -sys crate that has it.
pub(super) fn of_components(path: &str) -> Result<Vec<Vec<u8>>> {
    let mut found = Vec::new();
    for path in sorted(WORKSPACE.as_ref())?.iter().map(|package| package.join("sys").join(path)) {
        if path.is_dir() {
            found.extend(read_all(&path)?);
        } else if path.is_file() {
            found.push(fs::read(path)?);
        }
    }
    Ok(found)
}

fn read_all(folder: &Path) -> Result<Vec<Vec<u8>>> {
    sorted(folder)?.iter().map(|path| Ok(fs::read(path)?)).collect()
}

fn sorted(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
