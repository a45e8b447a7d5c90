//! The parts of a dist that are this workspace's own Rust, linked against the pinned sysroot.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Context, Result, bail, ensure};
use rock_build::{Builder, DeviceCompiler, Settings, Toolchain};
use rock_core::{TargetSet, manifest};

use super::crates;
use super::works::Work;
use crate::workspace::Workspace;

/// Naming a target keeps our flags away from build scripts, which must run on this machine.
const TRIPLE: &str = "x86_64-unknown-linux-gnu";

pub(super) struct Part {
    /// Its name in `--only` and in the manifest.
    pub(super) name: &'static str,
    pub(super) package: &'static str,
    features: &'static str,
    /// Its path in the dist. Cargo's output has the same file name, unless `exports` is set.
    pub(super) path: &'static str,
    /// A version script in the workspace. rustc gives a shared library its own, so such a part is
    /// built as a static library and linked here.
    exports: Option<&'static str>,
    /// Other names for it, as links in the same folder.
    pub(super) aliases: &'static [&'static str],
    /// Whether it opens comgr at run time, to disassemble.
    pub(super) opens_comgr: bool,
    /// Whether it holds kernels, compiled for the dist's targets.
    pub(super) device_code: bool,
    /// Whether it prints the scripts with which shells complete its arguments.
    pub(super) completes: bool,
    /// Whether it is in every dist, whatever `--only` says.
    pub(super) always: bool,
    /// One that goes with the headers comes with HIP, and has no name in `--only`.
    pub(super) shipped_with: manifest::Part,
}

pub(super) struct Built {
    pub(super) file: PathBuf,
    /// Others' crates that are linked into it.
    pub(super) crates: Vec<Work>,
}

pub(super) const PARTS: &[Part] = &[
    Part {
        name: "rock",
        package: "rock-cli",
        features: "",
        path: "bin/rock",
        exports: None,
        aliases: &[],
        opens_comgr: false,
        device_code: false,
        completes: true,
        always: true,
        shipped_with: manifest::Part::Runtime,
    },
    Part {
        name: "emu",
        package: "rock-emu",
        features: "",
        // Outside the loader's path, so that nothing runs on the CPU unasked.
        path: "lib/rock/emu/libamdhip64.so.6",
        exports: Some("rock-emu/libamdhip64.map"),
        aliases: &["libamdhip64.so", "librock_emu.so"],
        opens_comgr: true,
        device_code: false,
        completes: false,
        always: true,
        shipped_with: manifest::Part::Runtime,
    },
    Part {
        name: "driver",
        package: "rock-emu-driver",
        features: "",
        path: "lib/rock/driver/librock_driver.so",
        exports: None,
        aliases: &[],
        opens_comgr: true,
        device_code: false,
        completes: false,
        always: true,
        shipped_with: manifest::Part::Runtime,
    },
    Part {
        name: "shim",
        package: "rock-shim",
        features: "rock-kernels/built-in",
        path: "lib/librock_shim.so",
        exports: None,
        aliases: &[],
        opens_comgr: false,
        device_code: true,
        completes: false,
        always: false,
        shipped_with: manifest::Part::Runtime,
    },
    Part {
        name: "hipconfig",
        package: "rock-hipcc",
        features: "",
        path: "bin/hipconfig",
        exports: None,
        aliases: &["rocm_agent_enumerator"],
        opens_comgr: false,
        device_code: false,
        completes: false,
        always: false,
        shipped_with: manifest::Part::Headers,
    },
];

impl Part {
    pub(super) fn build(
        &self,
        workspace: &Workspace,
        settings: &Settings,
        targets: &TargetSet,
        builder: &Builder,
        log: &Path,
    ) -> Result<Built> {
        let mut cargo = workspace.cargo();
        let toolchain = &builder.toolchain()?;
        cargo.args(["build", "--release", "--target", TRIPLE]);
        // The parts of every dist are selected together, and so share one build of their
        // dependencies. Any other is selected alone, so that its features reach none of them.
        let alike = PARTS.iter().filter(|part| part.always && self.always);
        let alike = alike.chain([self]);
        cargo.args(alike.flat_map(|part| ["--package", part.package]));
        cargo
            .arg(self.path.strip_prefix("bin/").map_or("--lib".into(), |it| format!("--bin={it}")));
        cargo.args(["--features", self.features, "--color", "never"]);
        cargo.arg("--message-format=json-render-diagnostics");
        cargo.args(settings.jobs.map(|jobs| format!("--jobs={jobs}")));
        cargo.envs(settings.offline.then_some(("CARGO_NET_OFFLINE", "true")));
        // These replace the user's flags, with which a dist might run only on this machine.
        cargo.env("CARGO_ENCODED_RUSTFLAGS", rustflags(toolchain).join("\x1f"));
        cargo.envs(c_compiler(toolchain));
        // A dist must not remember where this machine keeps a ROCm.
        cargo.env("PKG_CONFIG", "false");
        cargo
            .env("ROCK_DIST_COMPILERS", device_compilers(builder, targets)?)
            .env("ROCK_CACHE", &settings.cache);

        let errors =
            File::create(log).with_context(|| format!("cannot write {}", log.display()))?;
        let Output { status, stdout: messages, .. } =
            cargo.stderr(errors).output().context("cannot start cargo")?;
        if !status.success() {
            let text = fs::read_to_string(log).unwrap_or_default();
            let cause = cause(&text).map_or(status.to_string(), String::from);
            bail!("compiling {} failed: {cause}\nlog: {}", self.package, log.display());
        }
        let file = Path::new(self.path).file_name().context("a part is a file")?;
        let output = workspace.target.join(TRIPLE);
        let built = output.join("release").join(file);
        if let Some(script) = self.exports {
            let archive = built.with_file_name(format!("lib{}.a", self.package.replace('-', "_")));
            link(toolchain, &archive, &workspace.root.join(script), &built)?;
        }
        Ok(Built { file: built, crates: crates::linked(&messages, &output)? })
    }
}

/// What rock-kernels' build script reads.
fn device_compilers(builder: &Builder, targets: &TargetSet) -> Result<String> {
    let compiler = DeviceCompiler::of(builder)?;
    let line = |id| {
        let clang = compiler.command(id);
        let words = [clang.get_program()].into_iter().chain(clang.get_args());
        words.fold(id.to_string(), |line, word| format!("{line}\x1f{}", word.display())) + "\n"
    };
    Ok(targets.iter().map(line).collect())
}

/// The line of Cargo's output that says most. Its own first error may only say that a tool failed.
fn cause(output: &str) -> Option<&str> {
    let with = |text: &str| output.lines().find(|line| line.contains(text));
    let cargos = || output.lines().find(|line| line.starts_with("error"));
    with("No space left on device")
        .or(with(": error: "))
        .or(with("Error: "))
        .or_else(cargos)
        .map(str::trim)
}

/// Links a shared library whose soname is its file's name.
fn link(toolchain: &Toolchain, archive: &Path, script: &Path, library: &Path) -> Result<()> {
    let mut clang = toolchain.command("clang");
    clang.args(["-shared", "-fuse-ld=lld", "--sysroot"]).arg(toolchain.sysroot());
    // It is never unloaded, because its threads and its exit handler outlive any `dlclose`.
    clang.arg("-Wl,--gc-sections,--strip-all,-Bsymbolic,-z,defs,-z,now,-z,nodelete");
    clang.args(["-Xlinker", "--version-script", "-Xlinker"]).arg(script);
    clang.args(["-Xlinker", "-soname", "-Xlinker"]).args(library.file_name());
    clang.arg("-Wl,--whole-archive").arg(archive).arg("-Wl,--no-whole-archive,--as-needed");
    clang.args(["-lgcc_s", "-lpthread", "-lm", "-ldl", "-o"]).arg(library);
    let output = clang.output().context("cannot start the toolchain's clang")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "linking {} failed:\n{errors}", library.display());
    Ok(())
}

fn rustflags(toolchain: &Toolchain) -> Vec<String> {
    let mut flags = vec![
        format!("-Clinker={}", toolchain.prefix().join("bin/clang").display()),
        format!("-Clink-arg=--sysroot={}", toolchain.sysroot().display()),
        "-Clink-arg=-fuse-ld=lld".to_owned(),
        "-Cstrip=symbols".to_owned(),
    ];
    // Panic messages name source files, and those of dependencies lie in the user's home.
    flags.extend(cargo_home().map(|home| format!("--remap-path-prefix={}=cargo", home.display())));
    flags
}

/// For the C in our dependencies. A newer glibc's headers name symbols that the sysroot lacks.
fn c_compiler(toolchain: &Toolchain) -> [(String, String); 4] {
    let tool = |name: &str| toolchain.prefix().join("bin").join(name).display().to_string();
    let mut flags = vec![format!("--sysroot={}", toolchain.sysroot().display())];
    flags.extend(cargo_home().map(|home| format!("-ffile-prefix-map={}=cargo", home.display())));
    let quoted: Vec<_> =
        flags.iter().map(|flag| format!("'{}'", flag.replace('\'', r"'\''"))).collect();
    let for_target = |name: &str| format!("{name}_{}", TRIPLE.replace('-', "_"));
    [
        (for_target("CC"), tool("clang")),
        (for_target("AR"), tool("llvm-ar")),
        (for_target("CFLAGS"), quoted.join(" ")),
        ("CC_SHELL_ESCAPED_FLAGS".to_owned(), "1".to_owned()),
    ]
}

fn cargo_home() -> Option<PathBuf> {
    env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tools_own_error_outranks_cargos_report_that_it_failed() {
        let failed = "error: failed to run custom build command for `rock-kernels`";
        assert_eq!(cause(&format!("   Compiling x\n{failed}\n")), Some(failed));
        for inner in ["tiles.h:3:1: error: expected ';'", "ld: No space left on device"] {
            assert_eq!(cause(&format!("{failed}\n  {inner}\n")), Some(inner));
        }
    }
}
