//! The environment in which a program runs on a dist's libraries, with the emulator or the shim preloaded.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use rock_core::manifest::{self, Manifest};
use rock_core::{TargetId, TargetSet, typed};

use crate::terminal;

/// By a name that no real HIP has, so that looking the bare name up can find nothing else.
const EMULATOR: &str = "lib/rock/emu/librock_emu.so";
const DRIVER: &str = "lib/rock/driver/librock_driver.so";
const SHIM: &str = "lib/librock_shim.so";

/// A command that starts `program` on the dist.
///
/// `emulate` holds lists of the targets to emulate, and is empty for real GPUs. `driver` chooses the
/// emulated kernel driver over the emulated HIP, and `shim` preloads the shim.
pub fn command(program: &OsStr, emulate: &[String], driver: bool, shim: bool) -> Result<Command> {
    let devices = (!emulate.is_empty()).then(|| devices(emulate)).transpose()?;
    let dist = find_dist()?;
    let mut command = Command::new(program);
    command.env("ROCM_PATH", &dist);

    let (mut folders, mut preloads) = (Vec::new(), Vec::new());
    if let Some(devices) = &devices {
        let (path, component) = if driver { (DRIVER, "driver") } else { (EMULATOR, "emu") };
        // An imported tree has no driver, but its runtime runs on that of this program's dist.
        let own = own_dist().filter(|_| driver && is_import(&dist));
        let emulator = part(own.as_ref().unwrap_or(&dist), path, component)?;
        // The folder serves programs that open HIP as libamdhip64.so, which no preload answers to.
        folders.extend(emulator.parent().map(OsString::from));
        preloads.push(preload_name(&emulator));
        command.env("ROCK_EMULATE", devices);
    }
    if shim {
        preloads.push(preload_name(&part(&dist, SHIM, "shim")?));
    }
    folders.push(dist.join("lib").into());
    // Programs that compile kernels as they run ask `hipconfig` for the headers.
    let tools = Some(dist.join("bin")).filter(|bin| bin.join("hipconfig").exists());
    let lists = [
        ("LD_LIBRARY_PATH", folders),
        ("LD_PRELOAD", preloads),
        ("PATH", Vec::from_iter(tools.map(Into::into))),
    ];
    for (variable, entries) in lists {
        prepend(&mut command, variable, entries, devices.is_some());
    }
    Ok(command)
}

/// Unlike a set of targets, a list of devices keeps its order and its repeats.
fn devices(lists: &[String]) -> Result<String> {
    let names = lists.iter().flat_map(|list| typed::words(list));
    let chip = |name: &str| {
        const ONE: &str = "--emulate takes one chip for each device";
        let id = name.parse::<TargetId>();
        let is_set = || name.eq_ignore_ascii_case("native") || TargetSet::resolve(name).is_ok();
        ensure!(id.is_ok() || !is_set(), "{ONE}; `rock targets {name}` lists those of `{name}`");
        let id = id.context(ONE)?;
        ensure!(!id.target().is_generic(), "--emulate: {id} stands for several chips; name one");
        Ok(id.to_string())
    };
    let chips = names.map(chip).collect::<Result<Vec<_>>>()?;
    ensure!(!chips.is_empty(), "--emulate names no target; give one, such as gfx1036");
    Ok(chips.join(","))
}

/// The dist that this program lies in, or else the one that `ROCM_PATH` names. An imported tree
/// has no `rock` of its own to run, so naming one is enough.
fn find_dist() -> Result<PathBuf> {
    let is_dist = |folder: &PathBuf| folder.join(manifest::PATH).is_file();
    let named = env::var_os("ROCM_PATH").filter(|path| !path.is_empty()).map(PathBuf::from);
    let own = own_dist().filter(|own| is_dist(own) && !named.as_deref().is_some_and(is_import));
    let Some(dist) = own.into_iter().chain(named.clone()).find(is_dist) else {
        let variable = named.map_or("ROCM_PATH is not set".to_owned(), |path| {
            format!("ROCM_PATH is {}, which has no {}", path.display(), manifest::PATH)
        });
        bail!(
            "found no dist: this program does not lie in one, and {variable}\n\
             make one with `cargo xtask dist --gfx gfx1036` (add `--only emu` for just the \
             emulator), then use its bin/rock or set ROCM_PATH to it"
        );
    };
    let is_other = |named: &PathBuf| named.canonicalize().ok() != dist.canonicalize().ok();
    if let Some(named) = named.filter(is_dist).filter(is_other) {
        terminal::tell(format_args!(
            "note: this uses {}, the dist that rock lies in; for ROCM_PATH's, run {}",
            dist.display(),
            named.join("bin/rock").display()
        ));
    }
    let dist = path::absolute(&dist).with_context(|| format!("cannot find {}", dist.display()))?;
    ensure!(
        !dist.to_string_lossy().contains([':', ';']),
        "the dist's path {} has a `:` or `;`, which would split a library path; move the dist",
        dist.display()
    );
    Ok(dist)
}

/// The folder above this program's, which may be no dist.
fn own_dist() -> Option<PathBuf> {
    Some(env::current_exe().ok()?.parent()?.parent()?.to_owned())
}

fn is_import(folder: &Path) -> bool {
    Manifest::read(folder).is_ok_and(|manifest| manifest.image.is_some())
}

/// The loader only warns of a missing preload, and would run the program without it.
fn part(dist: &Path, path: &str, component: &str) -> Result<PathBuf> {
    let file = dist.join(path);
    ensure!(
        file.is_file() || !is_import(dist),
        "{} was imported from an image, and so has no {path}; unset ROCM_PATH to use a dist's",
        dist.display()
    );
    ensure!(
        file.is_file(),
        "the dist {} has no {path}; make it again with `cargo xtask dist`, \
         and name `{component}` if you pass --only",
        dist.display()
    );
    Ok(file)
}

/// `LD_PRELOAD` cannot hold a space. A bare name is then looked up in the library path, which can.
fn preload_name(file: &Path) -> OsString {
    let has_space = file.to_string_lossy().contains(' ');
    file.file_name().filter(|_| has_space).unwrap_or(file.as_os_str()).to_owned()
}

/// An empty entry would stand for the current folder, so none is ever added. With `emulates`, the
/// entries of an outer `rock run --emulate` go, since the other front end would get in the way.
fn prepend(command: &mut Command, variable: &str, mut entries: Vec<OsString>, emulates: bool) {
    let is_emulators = |entry: &Path| {
        [EMULATOR, DRIVER].map(Path::new).iter().any(|part| {
            entry.file_name() == part.file_name()
                || part.parent().is_some_and(|it| entry.ends_with(it))
        })
    };
    if !entries.is_empty() {
        let old = env::var_os(variable).filter(|old| !old.is_empty());
        let kept =
            old.iter().flat_map(env::split_paths).filter(|it| !(emulates && is_emulators(it)));
        entries.extend(kept.map(Into::into));
        command.env(variable, entries.join(OsStr::new(":")));
    }
}
