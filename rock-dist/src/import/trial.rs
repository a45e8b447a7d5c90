//! Compiling a kernel with an imported tree's own hipRTC, which needs no GPU.
//!
//! That runs the image's code, and may crash, so `rock` starts itself again to do it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use rock_core::code_object::CodeObject;
use rock_core::{TargetId, TargetSet};
use rock_hip::{ErrorKind, Source};

use crate::terminal;

const KERNEL: &str = "rock_import_trial";
/// The square root comes from the device libraries, and `threadIdx` from hipRTC's own header.
const BODY: &str = "(float* x) { x[threadIdx.x] = sqrtf(x[threadIdx.x]); }";
const SECONDS_FOR_EACH: u32 = 300;
/// How the libraries' names begin that must be the tree's and no other ROCm's.
const OWN: [&str; 3] = ["libamdhip64", "libhiprtc", "libamd_comgr"];

/// The child process of `rock import`
#[derive(clap::Args, Debug)]
pub struct Args {
    root: PathBuf,
    targets: Vec<TargetId>,
}

/// Compiles for each target. Returns those that the tree's compiler does not know.
pub(super) fn unknown_targets(root: &Path, targets: &TargetSet) -> Result<BTreeSet<TargetId>> {
    let mut folders = root.join("lib").into_os_string();
    // The system's libraries may lie there.
    if let Some(inherited) = env::var_os("LD_LIBRARY_PATH").filter(|it| !it.is_empty()) {
        folders.extend([":".into(), inherited]);
    }
    let output = Command::new(env::current_exe()?)
        .arg("import-trial")
        .arg(root)
        .args(targets.iter().map(TargetId::to_string))
        .env_clear()
        .envs(env::var_os("TMPDIR").map(|folder| ("TMPDIR", folder)))
        .env("ROCM_PATH", root)
        .env("LD_LIBRARY_PATH", folders)
        .env("AMD_COMGR_CACHE", "0")
        .stdin(Stdio::null())
        .output()
        .context("cannot start rock again")?;

    let said = String::from_utf8_lossy(&output.stdout);
    let says = |word: &str, id: &TargetId| said.lines().any(|line| line == format!("{word} {id}"));
    if let Some(id) = targets.iter().find(|id| !says("compiled", id) && !says("unknown", id)) {
        let errors = String::from_utf8_lossy(&output.stderr);
        let errors = errors.trim().trim_start_matches("error: ");
        bail!("its hipRTC compiles no kernel for {id} ({})\n{errors}", output.status);
    }
    Ok(targets.iter().filter(|id| says("unknown", id)).copied().collect())
}

/// Compiles for each target, and prints the outcome for the parent process.
pub fn run(args: &Args) -> Result<ExitCode> {
    let text = format!(r#"extern "C" __global__ void {KERNEL}{BODY}"#);
    let source = Source::new("trial.hip", text).cache(None);
    for id in &args.targets {
        // SAFETY: it only sets a timer, whose signal ends a compiler that hangs.
        unsafe { libc::alarm(SECONDS_FOR_EACH) };
        let compiled = source.compile(&id.to_string().parse()?);
        require_own(&args.root)?;
        match compiled {
            Err(error) if error.kind() == ErrorKind::UnknownTarget => {
                terminal::print(format_args!("unknown {id}\n"))?;
            }
            compiled => {
                require_kernel(compiled?.bytes(), id).context("it reports success")?;
                terminal::print(format_args!("compiled {id}\n"))?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn require_kernel(bytes: &[u8], id: &TargetId) -> Result<()> {
    let code = CodeObject::parse(bytes)?;
    let made_for = code.target_id()?;
    ensure!(id.runs(&made_for), "the code is for {made_for}");
    ensure!(code.kernels()?.iter().any(|kernel| kernel.name == KERNEL), "the code has no kernel");
    Ok(())
}

/// Where the tree's copy does not load, the loader goes on to any other ROCm on the machine.
fn require_own(root: &Path) -> Result<()> {
    let root = root.canonicalize()?;
    let maps = fs::read("/proc/self/maps").context("cannot read /proc/self/maps")?;
    let (maps, root) = (String::from_utf8_lossy(&maps), root.to_string_lossy());
    for path in maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..]))) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        ensure!(
            path.starts_with(&*root) || !OWN.iter().any(|own| name.starts_with(own)),
            "the tree's own {name} does not load, and {} took its place",
            path.display()
        );
    }
    Ok(())
}
