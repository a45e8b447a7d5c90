//! The crates as a stranger meets them: as a registry's packages, or from a git repository.
//!
//! Each project lies in a lasting folder whose path has a space. It has the workspace's lock file,
//! profile and build folder, so Cargo compiles again only rock's own crates, and only once.

mod applications;
mod packages;
mod unpacked;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use toml::Table;

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("my projects").join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Makes the project in `folder` a workspace of its own.
fn write_project(folder: &Path, mut manifest: Table) {
    let ours: Table = fs::read_to_string(workspace().join("Cargo.toml")).unwrap().parse().unwrap();
    manifest.insert("profile".into(), ours["profile"].clone());
    manifest.entry("workspace").or_insert(Table::new().into());
    update(&folder.join("Cargo.toml"), manifest.to_string().as_bytes());
    fs::copy(workspace().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
}

/// Cargo goes by times, so a file's must move when its contents change, and never otherwise.
fn update(path: &Path, contents: &[u8]) {
    if !fs::read(path).is_ok_and(|present| present == contents) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
}

/// Cargo in `folder`, with no word of ROCm.
fn cargo(folder: &Path, arguments: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder).args(arguments.split(' '));
    cargo.env("CARGO_TARGET_DIR", folder.join("target"));
    cargo.env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    crate::as_from_a_new_shell(&mut cargo);
    cargo
}

/// What a command prints. It must succeed.
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}\n{errors}");
    eprintln!("{command:?}\n{errors}");
    String::from_utf8(output.stdout).unwrap()
}
