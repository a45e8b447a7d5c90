//! The programs that HIP's build systems call, as one file that acts by the name it is given.
//!
//! Each serves the dist that it lies in, whatever `ROCM_PATH` says.

mod config;
mod dist;
mod driver;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use crate::dist::Dist;

/// Every failure here is one of usage or of the dist; a compiler's own status is passed on.
type Result<T> = std::result::Result<T, String>;

fn main() -> ExitCode {
    let mut arguments = env::args_os();
    let called = PathBuf::from(arguments.next().unwrap_or_default());
    let name = called.file_name().unwrap_or_default().to_string_lossy();
    let arguments: Vec<OsString> = arguments.collect();
    let outcome = Dist::around_this_program().and_then(|dist| match &*name {
        "hipconfig" => config::run(&dist, &arguments),
        // CMake takes its default targets from this. Like upstream's, it prefers target.lst.
        "rocm_agent_enumerator" => print(dist.targets()?.join("\n") + "\n"),
        // clang asks this for --offload-arch=native.
        "amdgpu-arch" => exec(Command::new(dist.root.join("bin/rock")).args(["targets", "native"])),
        _ => driver::run(&dist, &arguments),
    });
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("{name}: error: {error}");
    ExitCode::from(2)
}

fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write: {error}"))
        }
        _ => Ok(()),
    }
}

/// Returns only on failure: the command takes this process's place.
fn exec(command: &mut Command) -> Result<()> {
    let error = command.exec();
    Err(format!("cannot run {}: {error}", command.get_program().display()))
}
