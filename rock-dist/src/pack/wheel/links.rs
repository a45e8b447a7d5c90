//! A copy of a dist with no symbolic links, which a wheel cannot hold.
//!
//! | link to | becomes |
//! |---|---|
//! | a library, by its soname | the library itself |
//! | a library, by another name | a [filter](super::filter) |
//! | a program in another folder | a script, since programs find their files by their real path |
//! | any other file | a copy |
//! | a folder | nothing |

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rock_build::Toolchain;
use rock_core::audit;
use rock_core::elf::Elf;
use rock_core::manifest::{Contents, File};

use super::filter;
use crate::pack::parcel::{Dist, is_executable};

/// Fills the new folder `root`, and audits it against a manifest of its own.
pub(super) fn copy_without(
    dist: &Dist,
    root: &Path,
    toolchain: &dyn Fn() -> Result<Toolchain>,
) -> Result<()> {
    let old = dist.root.canonicalize()?;
    // The names of each file, by its real path. A part that is not unpacked stays listed.
    let (mut names, mut listed) = (BTreeMap::<PathBuf, Vec<&File>>::new(), Vec::new());
    for file in &dist.manifest.files {
        match old.join(&file.path).canonicalize() {
            Ok(real) if real.is_dir() => {}
            Ok(real) => names.entry(real.strip_prefix(&old)?.to_owned()).or_default().push(file),
            Err(_) => listed.push(file.clone()),
        }
    }

    for (real, names) in names {
        let from = old.join(&real);
        let bytes = if names.len() > 1 { fs::read(&from)? } else { Vec::new() };
        let elf = Elf::parse(&bytes).ok();
        let soname = elf.as_ref().map(Elf::dynamic).transpose()?.and_then(|it| it.soname);
        let by_soname = soname.map(|soname| real.with_file_name(soname));
        let home = by_soname.filter(|path| names.iter().any(|it| it.path == *path));
        let home = home.unwrap_or_else(|| real.clone());
        let has_code = names.iter().any(|it| it.device_code);

        for name in names.into_iter().filter(|it| it.path == home || it.path != real) {
            let to = root.join(&name.path);
            fs::create_dir_all(to.parent().unwrap_or(root))?;
            let target = relative(&name.path, &home)?;
            let is_elsewhere = name.path.parent() != home.parent();
            match elf.as_ref().zip(soname) {
                Some((elf, soname)) if name.path != home => {
                    // The emulator's libraries are only ever loaded.
                    let is_for_linking = !name.path.starts_with("lib/rock");
                    filter::write(&toolchain()?, elf, soname, &target, &to, is_for_linking)?;
                }
                None if is_elsewhere && is_executable(from.metadata()?) => script(&target, &to)?,
                _ => fs::copy(&from, &to).map(drop)?,
            }
            let mut file = name.clone();
            file.device_code = has_code && name.path == home;
            if matches!(name.contents, Contents::Link { .. }) {
                file.contents = File::describe(root, &name.path, "")?.contents;
            }
            listed.push(file);
        }
    }
    let mut manifest = dist.manifest.clone();
    listed.sort_by(|a, b| a.path.cmp(&b.path));
    manifest.files = listed;
    manifest.write(root)?;
    Ok(audit::check(root, None)?.into_result().map(drop)?)
}

/// The path to `file` from the folder of `name`.
fn relative(name: &Path, file: &Path) -> Result<String> {
    let folder = name.parent().unwrap_or(name);
    let shared = folder.iter().zip(file).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| "..".as_ref());
    let path: PathBuf = up.chain(file.iter().skip(shared)).collect();
    path.to_str().map(String::from).context("a path is not UTF-8")
}

/// The program is told the script's name, in its own folder, since it may act by either.
fn script(target: &str, to: &Path) -> Result<()> {
    let target = target.replace('\'', r"'\''");
    let text = format!(
        "#!/bin/bash\nprogram=$(dirname \"$(readlink -f \"$0\")\")/'{target}'\n\
         exec -a \"${{program%/*}}/${{0##*/}}\" \"$program\" \"$@\"\n"
    );
    fs::write(to, text)?;
    Ok(fs::set_permissions(to, fs::Permissions::from_mode(0o755))?)
}
